// The other forms of cuBLAS, each on the result of the one before.
#include <cstdio>
#include <cublas_v2.h>
#include <initializer_list>

int main() {
    const int n = 4;
    const float one = 1, zero = 0;
    float *a, *b, *c, *d, *e, *y;
    for (float** matrix : {&a, &b, &c}) cudaMallocManaged(matrix, 2 * n * n * sizeof(float));
    for (float** matrix : {&d, &e}) cudaMallocManaged(matrix, n * n * sizeof(float));
    cudaMallocManaged(&y, n * sizeof(float));
    for (int i = 0; i < 2 * n * n; ++i) a[i] = i % 5, b[i] = i % 3;
    const cublasOperation_t plain = CUBLAS_OP_N, turned = CUBLAS_OP_T;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSgemmStridedBatched(handle, plain, turned, n, n, n, &one, a, n, n * n, b, n, n * n, &zero,
                              c, n, n * n, 2);
    cublasSgeam(handle, turned, plain, n, n, &one, c, n, &one, c + n * n, n, d, n);
    cublasGemmEx(handle, plain, plain, n, n, n, &one, d, CUDA_R_32F, n, b, CUDA_R_32F, n, &zero, e,
                 CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cublasSgemv(handle, turned, n, n, &one, e, n, b, 2, &zero, y, 1);
    cudaDeviceSynchronize();
    std::printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
    cublasDestroy(handle);
}
