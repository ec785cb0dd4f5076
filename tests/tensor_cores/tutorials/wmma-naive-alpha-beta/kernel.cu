#include <mma.h>
using namespace nvcuda;

const int WMMA_M = 16;
const int WMMA_N = 16;
const int WMMA_K = 16;

// C = alpha * A * B + beta * C, one warp per 16x16 tile. A and C are row-major, B is column-major.
__global__ void wmma_gemm(half *a, half *b, float *c, int M, int N, int K, float alpha, float beta) {
    int lda = K;
    int ldb = K;
    int ldc = N;

    int tileRow = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * WMMA_M;
    int tileCol = (blockIdx.y * blockDim.y + threadIdx.y) * WMMA_N;
    if (tileRow >= M || tileCol >= N) return;

    wmma::fragment<wmma::matrix_a, WMMA_M, WMMA_N, WMMA_K, half, wmma::row_major> a_frag;
    wmma::fragment<wmma::matrix_b, WMMA_M, WMMA_N, WMMA_K, half, wmma::col_major> b_frag;
    wmma::fragment<wmma::accumulator, WMMA_M, WMMA_N, WMMA_K, float> ab_frag, c_frag;
    wmma::fill_fragment(ab_frag, 0.0f);

    for (int k = 0; k < K; k += WMMA_K) {
        wmma::load_matrix_sync(a_frag, a + tileRow * lda + k, lda);
        wmma::load_matrix_sync(b_frag, b + tileCol * ldb + k, ldb);
        wmma::mma_sync(ab_frag, a_frag, b_frag, ab_frag);
    }

    // Both accumulators have the same layout, so they can be combined element by element.
    float *out = c + tileRow * ldc + tileCol;
    wmma::load_matrix_sync(c_frag, out, ldc, wmma::mem_row_major);
#pragma unroll
    for (int i = 0; i < c_frag.num_elements; i++) {
        c_frag.x[i] = alpha * ab_frag.x[i] + beta * c_frag.x[i];
    }
    wmma::store_matrix_sync(out, c_frag, ldc, wmma::mem_row_major);
}
