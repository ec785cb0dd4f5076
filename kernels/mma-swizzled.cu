// Four warps compute a 16 by 64 tile of C with mma.sync. They fill their fragments with ldmatrix,
// from shared tiles whose rows are shuffled so that it meets no bank conflict.
#include <cuda_fp16.h>

// A row of 64 halves is eight chunks of 16 bytes, and spans all the banks. Chunk c of row r is kept
// at c ^ r % 8, so the same chunk of eight rows lies in eight different places.
__device__ half* chunk_of(half (*tile)[64], int row, int chunk) {
    return &tile[row][(chunk ^ row % 8) * 8];
}

__global__ void mma_product(const half* A, const half* B, float* C, int M, int N, int K) {
    __shared__ __align__(16) half tile_a[16][64];
    __shared__ __align__(16) half tile_b[64][64];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int top = blockIdx.y * 16, left = blockIdx.x * 64;
    float sum[2][4] = {};

    for (int k = 0; k < K; k += 64) {
        int chunk = threadIdx.x % 8, row = threadIdx.x / 8;
        *(int4*)chunk_of(tile_a, row, chunk) = *(const int4*)&A[(top + row) * K + k + chunk * 8];
        for (int r = row; r < 64; r += 16)
            *(int4*)chunk_of(tile_b, r, chunk) = *(const int4*)&B[(k + r) * N + left + chunk * 8];
        __syncthreads();

        for (int step = 0; step < 4; ++step) {
            // Lanes 8n to 8n + 7 give the rows of the 8 by 8 matrix that lands in register n.
            half* row_a = chunk_of(tile_a, lane % 16, step * 2 + lane / 16);
            half* row_b = chunk_of(tile_b, step * 16 + lane % 16, warp * 2 + lane / 16);
            unsigned a[4], b[4];
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                         : "l"(__cvta_generic_to_shared(row_a))
                         : "memory");
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                         : "l"(__cvta_generic_to_shared(row_b))
                         : "memory");
            for (int n = 0; n < 2; ++n)
                asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                             "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                             : "+f"(sum[n][0]), "+f"(sum[n][1]), "+f"(sum[n][2]), "+f"(sum[n][3])
                             : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * n]),
                               "r"(b[2 * n + 1]));
        }
        __syncthreads();
    }

    // A lane holds two neighbours in row lane / 4, and the two that lie eight rows below them.
    for (int n = 0; n < 2; ++n)
        for (int i = 0; i < 4; ++i) {
            int row = top + lane / 4 + i / 2 * 8;
            int col = left + warp * 16 + n * 8 + lane % 4 * 2 + i % 2;
            C[row * N + col] = sum[n][i];
        }
}
