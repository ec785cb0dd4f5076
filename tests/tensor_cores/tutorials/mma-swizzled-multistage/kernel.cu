#include <cstdint>
#include <cuda_fp16.h>

constexpr int TILE = 64;  // along M, N and K; a row of a tile is eight chunks of 16 bytes
constexpr int TILE_BYTES = TILE * TILE * sizeof(half);

__device__ __forceinline__ uint32_t swizzle(int row, int chunk) { return row * 128 + ((chunk ^ (row & 7)) << 4); }

__device__ __forceinline__ void cp_async_zfill(uint32_t dst, const void *src, bool valid) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(dst), "l"(src), "r"(valid ? 16 : 0) : "memory");
}
__device__ __forceinline__ void cp_async_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int N> __device__ __forceinline__ void cp_async_wait() {
  asm volatile("cp.async.wait_group %0;" ::"n"(N) : "memory");
}
template <bool TRANS> __device__ __forceinline__ void ldsm4(uint32_t (&r)[4], uint32_t addr) {
  if constexpr (TRANS)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(addr) : "memory");
  else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(addr) : "memory");
}
__device__ __forceinline__ void mma(float *d, const uint32_t *a, const uint32_t *b) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
__device__ __forceinline__ uint32_t pack(const float *v) {
  half2 h = __floats2half2_rn(v[0], v[1]);
  return *reinterpret_cast<uint32_t *>(&h);
}

__device__ __forceinline__ void load_tile(uint32_t dst, const half *src, int row0, int col0, int rows, int cols) {
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const int r = i * 16 + threadIdx.x / 8, chunk = threadIdx.x % 8;
    const bool valid = row0 + r < rows && col0 + chunk * 8 < cols;
    cp_async_zfill(dst + swizzle(r, chunk), valid ? src + (size_t)(row0 + r) * cols + col0 + chunk * 8 : src, valid);
  }
}

template <int STAGES>
__global__ __launch_bounds__(128) void hgemm_multistage(const half *A, const half *B, half *C, int M, int N, int K) {
  extern __shared__ __align__(128) unsigned char smem[];
  const uint32_t base = static_cast<uint32_t>(__cvta_generic_to_shared(smem));
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  const int m0 = blockIdx.y * TILE, n0 = blockIdx.x * TILE, steps = (K + TILE - 1) / TILE;
  const int lane_row = (warp >> 1) * 32 + (lane & 15), lane_chunk = (warp & 1) * 4 + (lane >> 4);

  auto prefetch = [&](int step) {
    if (step < steps) {
      const uint32_t stage = base + step % STAGES * 2 * TILE_BYTES;
      load_tile(stage, A, m0, step * TILE, M, K);
      load_tile(stage + TILE_BYTES, B, step * TILE, n0, K, N);
    }
    cp_async_commit();
  };
  for (int s = 0; s < STAGES - 1; s++) prefetch(s);

  float acc[2][4][4] = {};
  for (int step = 0; step < steps; step++) {
    cp_async_wait<STAGES - 2>();
    __syncthreads();
    prefetch(step + STAGES - 1);
    const uint32_t sa = base + step % STAGES * 2 * TILE_BYTES, sb = sa + TILE_BYTES;
#pragma unroll
    for (int k = 0; k < TILE / 16; k++) {
      uint32_t a[2][4], b[2][4];
#pragma unroll
      for (int i = 0; i < 2; i++) {
        ldsm4<false>(a[i], sa + swizzle(lane_row + i * 16, k * 2 + (lane >> 4)));
        ldsm4<true>(b[i], sb + swizzle(k * 16 + (lane & 15), lane_chunk + i * 2));
      }
#pragma unroll
      for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) mma(acc[i][j], a[i], &b[j / 2][j % 2 * 2]);
    }
  }
  cp_async_wait<0>();
  __syncthreads();

  // The result goes through the first stage, so that it leaves in whole chunks.
#pragma unroll
  for (int i = 0; i < 2; i++)
#pragma unroll
    for (int j = 0; j < 4; j += 2)
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};"
                   ::"r"(base + swizzle(lane_row + i * 16, lane_chunk + j)), "r"(pack(acc[i][j])),
                   "r"(pack(acc[i][j] + 2)), "r"(pack(acc[i][j + 1])), "r"(pack(acc[i][j + 1] + 2)) : "memory");
  __syncthreads();
  for (int r = threadIdx.x / 8, chunk = threadIdx.x % 8; r < TILE; r += 16)
    if (m0 + r < M && n0 + chunk * 8 < N)
      *reinterpret_cast<uint4 *>(C + (size_t)(m0 + r) * N + n0 + chunk * 8) =
          *reinterpret_cast<const uint4 *>(smem + swizzle(r, chunk));
}
