// One warp computes each 16 by 16 tile of C. It never says which lane holds which element.
#include <mma.h>

using namespace nvcuda;

__global__ void wmma_product(const half* A, const half* B, float* C, int M, int N, int K) {
    // The warps of a block take tiles side by side. All lanes of a warp agree on the tile.
    int row = blockIdx.y * 16;
    int col = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16;
    if (col >= N) return;

    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0.0f);
    for (int k = 0; k < K; k += 16) {
        wmma::load_matrix_sync(a, A + row * K + k, K);
        wmma::load_matrix_sync(b, B + k * N + col, N);
        wmma::mma_sync(sum, a, b, sum);
    }
    wmma::store_matrix_sync(C + row * N + col, sum, N, wmma::mem_row_major);
}
