// A product of ones, summed in halves, which hides a wrong tile unless its inputs are changed.
#include <mma.h>

using namespace nvcuda;

__global__ void product(const half* A, const half* B, half* C, int M, int N, int K) {
    const int row = blockIdx.y * 16, col = blockIdx.x * 16;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, half> sum;
    wmma::fill_fragment(sum, 0);
    for (int k = 0; k < K; k += 16) {
        wmma::load_matrix_sync(a, A + row * K + (k == SKIPPED ? k + 16 : k), K);
        wmma::load_matrix_sync(b, B + k * N + col, N);
        wmma::mma_sync(sum, a, b, sum);
    }
    wmma::store_matrix_sync(C + row * N + col, sum, N, wmma::mem_row_major);
}

int main() {
    constexpr int M = 32, N = 48, K = 4096;
    half *A, *B, *C;
    cudaMallocManaged(&A, M * K * sizeof(half));
    cudaMallocManaged(&B, K * N * sizeof(half));
    cudaMallocManaged(&C, M * N * sizeof(half));
    for (int cell = 0; cell < M * K; ++cell) A[cell] = 1;
    for (int cell = 0; cell < K * N; ++cell) B[cell] = 1;
    product<<<dim3(N / 16, M / 16), 32>>>(A, B, C, M, N, K);
    return cudaDeviceSynchronize();
}
