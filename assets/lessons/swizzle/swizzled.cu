#include <cuda_fp16.h>

// Two neighbouring halves, as one register.
__device__ unsigned pair(const half* first) {
    return *(const unsigned*)first;
}

__device__ void mma(float* d, unsigned* a, unsigned* b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]),
          "r"(b[0]), "r"(b[1]));
}

__device__ void ldmatrix(unsigned* a, const half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16"
                 " {%0,%1,%2,%3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                 : "l"(__cvta_generic_to_shared(row))
                 : "memory");
}

// One warp computes a 16 by 8 tile of C. B is column-major.
__global__ void product(const half* A, const half* B,
                        float* C, int M, int N, int K) {
    __shared__ __align__(16) half tile[16][64];
    int lane = threadIdx.x;
    int group = lane / 4, place = lane % 4 * 2;
    int top = blockIdx.y * 16, left = blockIdx.x * 8;
    float d[4] = {};
    for (int first = 0; first < K; first += 64) {
        // A chunk is 16 bytes: eight halves.
        for (int r = lane / 8; r < 16; r += 4) {
            int chunk = lane % 8;
            *(int4*)&tile[r][(chunk ^ r % 8) * 8] =
                *(int4*)&A[(top + r) * K + first + chunk * 8];
        }
        __syncwarp();
        for (int k = first; k < first + 64; k += 16) {
            int r = lane % 16, chunk = k % 64 / 8 + lane / 16;
            unsigned a[4];
            ldmatrix(a, &tile[r][(chunk ^ r % 8) * 8]);
            const half* column = B + (left + group) * K + k + place;
            unsigned b[2] = {pair(column), pair(column + 8)};
            mma(d, a, b);
        }
        __syncwarp();
    }
    for (int i = 0; i < 4; ++i) {
        int row = top + group + i / 2 * 8;
        int col = left + place + i % 2;
        C[row * N + col] = d[i];
    }
}
