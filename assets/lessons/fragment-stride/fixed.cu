#include <mma.h>
using namespace nvcuda::wmma;

// One warp computes a 16 by 16 tile of C.
__global__ void product(const half* A, const half* B,
                        float* C, int M, int N, int K) {
    int top = blockIdx.y * 16, left = blockIdx.x * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int k = 0; k < K; k += 16) {
        load_matrix_sync(a, A + top * K + k, K);
        load_matrix_sync(b, B + k * N + left, N);
        mma_sync(sum, a, b, sum);
    }
    store_matrix_sync(C + top * N + left, sum, N, mem_row_major);
}
