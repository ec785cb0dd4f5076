#include <cstdint>
#include <cuda_fp16.h>

constexpr int BM = 64, BN = 32, BK = 32, LD = BK + 8, QSIZE = 3, CONSUMERS = 4;

struct SMem {
    alignas(128) half A[QSIZE][BM][LD];
    alignas(128) half B[QSIZE][BN][LD];
    alignas(8) uint64_t full[QSIZE], empty[QSIZE];
};

__device__ static inline uint32_t smem_u32(const void* p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }

__device__ static inline void mbar_init(uint64_t* bar, uint32_t count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_u32(bar)), "r"(count) : "memory");
}
__device__ static inline void mbar_expect(uint64_t* bar, uint32_t bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_u32(bar)), "r"(bytes) : "memory");
}
__device__ static inline void mbar_arrive(uint64_t* bar) {
    asm volatile("mbarrier.arrive.release.cta.shared::cta.b64 _, [%0];" ::"r"(smem_u32(bar)) : "memory");
}
__device__ static inline void mbar_wait(uint64_t* bar, uint32_t parity) {
    asm volatile("{\n"
                 ".reg .pred ready;\n"
                 "RETRY:\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 ready, [%0], %1;\n"
                 "@ready bra DONE;\n"
                 "bra RETRY;\n"
                 "DONE:\n"
                 "}\n" ::"r"(smem_u32(bar)), "r"(parity) : "memory");
}
__device__ static inline void bulk_load(void* dst, const void* src, uint32_t bytes, uint64_t* bar) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(smem_u32(dst)), "l"(src), "r"(bytes), "r"(smem_u32(bar)) : "memory");
}
__device__ static inline uint32_t pair(const half& first) { return reinterpret_cast<const uint32_t&>(first); }

// Warp 0 copies rows into a queue of tiles; each other warp multiplies 16 of them. B is column-major.
__global__ void __launch_bounds__(32 * (CONSUMERS + 1))
matmulSpecialised(int M, int N, int K, const half* A, const half* B, float* C) {
    extern __shared__ __align__(128) uint8_t raw[];
    SMem& s = *reinterpret_cast<SMem*>(raw);
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int m0 = blockIdx.y * BM, n0 = blockIdx.x * BN;

    if (threadIdx.x == 0) {
        for (int q = 0; q < QSIZE; ++q) {
            mbar_init(&s.full[q], 1);
            mbar_init(&s.empty[q], CONSUMERS);
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();

    int q = 0, phase = 0;
    if (warp == 0) {
        for (int k0 = 0; k0 < K; k0 += BK) {
            if (lane == 0) {
                mbar_wait(&s.empty[q], phase ^ 1);  // passes at once on a fresh barrier
                mbar_expect(&s.full[q], (BM + BN) * BK * sizeof(half));
            }
            __syncwarp();
            for (int r = lane; r < BM; r += 32) bulk_load(s.A[q][r], &A[(m0 + r) * K + k0], BK * sizeof(half), &s.full[q]);
            bulk_load(s.B[q][lane], &B[(n0 + lane) * K + k0], BK * sizeof(half), &s.full[q]);
            if (++q == QSIZE) { q = 0; phase ^= 1; }
        }
    } else {
        const int group = lane >> 2, col = (lane & 3) * 2, row = (warp - 1) * 16 + group;
        float d[BN / 8][4] = {};
        for (int k0 = 0; k0 < K; k0 += BK) {
            mbar_wait(&s.full[q], phase);
            __syncwarp();
#pragma unroll
            for (int kk = 0; kk < BK; kk += 16) {
                const int k = kk + col;
                const uint32_t a0 = pair(s.A[q][row][k]), a1 = pair(s.A[q][row + 8][k]);
                const uint32_t a2 = pair(s.A[q][row][k + 8]), a3 = pair(s.A[q][row + 8][k + 8]);
#pragma unroll
                for (int j = 0; j < BN / 8; ++j)
                    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                                 : "+f"(d[j][0]), "+f"(d[j][1]), "+f"(d[j][2]), "+f"(d[j][3])
                                 : "r"(a0), "r"(a1), "r"(a2), "r"(a3),
                                   "r"(pair(s.B[q][j * 8 + group][k])), "r"(pair(s.B[q][j * 8 + group][k + 8])));
            }
            __syncwarp();
            if (lane == 0) mbar_arrive(&s.empty[q]);
            if (++q == QSIZE) { q = 0; phase ^= 1; }
        }
#pragma unroll
        for (int j = 0; j < BN / 8; ++j) {
            float* out = &C[(m0 + row) * N + n0 + j * 8 + col];
            *reinterpret_cast<float2*>(out) = make_float2(d[j][0], d[j][1]);
            *reinterpret_cast<float2*>(out + 8 * N) = make_float2(d[j][2], d[j][3]);
        }
    }
}
