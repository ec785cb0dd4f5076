#include <cstdint>
#include <mma.h>

#define MMA_M 32
#define MMA_N 8
#define MMA_K 16

#define BLOCK_M 64
#define BLOCK_N 32
#define K_SLICES 2
#define WARP_TILES_N 2

using namespace nvcuda::wmma;

// B is column-major. Shared memory holds slices that are 16 bytes deep, so every fragment is contiguous.
extern "C" __global__ void igemm_wmma(const int8_t *A, const int8_t *B, int32_t *C, int M, int N, int K) {
    __shared__ __align__(32) signed char shA[K_SLICES][BLOCK_M][MMA_K];
    __shared__ __align__(32) signed char shB[K_SLICES][BLOCK_N][MMA_K];

    const int tid = threadIdx.y * 32 + threadIdx.x;
    const int warpRow = (threadIdx.y / 2) * MMA_M;
    const int warpCol = (threadIdx.y % 2) * MMA_N * WARP_TILES_N;
    const size_t blockRow = blockIdx.y * BLOCK_M, blockCol = blockIdx.x * BLOCK_N;

    fragment<accumulator, MMA_M, MMA_N, MMA_K, int> acc[WARP_TILES_N];
#pragma unroll
    for (int j = 0; j < WARP_TILES_N; j++) fill_fragment(acc[j], 0);

    for (int k0 = 0; k0 < K; k0 += K_SLICES * MMA_K) {
        const int line = tid / K_SLICES, slice = tid % K_SLICES;
        *(int4 *)shA[slice][line] = *((const int4 *)(A + (blockRow + line) * K + k0) + slice);
        if (line < BLOCK_N) *(int4 *)shB[slice][line] = *((const int4 *)(B + (blockCol + line) * K + k0) + slice);
        __syncthreads();

#pragma unroll
        for (int s = 0; s < K_SLICES; s++) {
            fragment<matrix_a, MMA_M, MMA_N, MMA_K, signed char, row_major> a;
            load_matrix_sync(a, shA[s][warpRow], MMA_K);
#pragma unroll
            for (int j = 0; j < WARP_TILES_N; j++) {
                fragment<matrix_b, MMA_M, MMA_N, MMA_K, signed char, col_major> b;
                load_matrix_sync(b, shB[s][warpCol + j * MMA_N], MMA_K);
                mma_sync(acc[j], a, b, acc[j]);
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int j = 0; j < WARP_TILES_N; j++)
        store_matrix_sync(C + (blockRow + warpRow) * N + blockCol + warpCol + j * MMA_N, acc[j], N, mem_row_major);
}
