// What runs in place of cuBLAS: the same contracts, with one thread for each cell of the result.
// A factor of zero means that what it multiplies need not hold anything.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <typename In, typename Out, typename Sum>
__device__ void product_cell(long row, long column, int transa, int transb, int k, Sum alpha,
                             const In* a, long lda, const In* b, long ldb, Sum beta, Out* c,
                             long ldc) {
    const In* from_a = a + (transa ? row * lda : row);
    const In* from_b = b + (transb ? column : column * ldb);
    const long step_a = transa ? 1 : lda;
    const long step_b = transb ? ldb : 1;
    const int terms = alpha == 0 ? 0 : k;
    Sum sum = 0;
    for (int p = 0; p < terms; ++p) sum += Sum(from_a[p * step_a]) * Sum(from_b[p * step_b]);
    Out* cell = c + row + column * ldc;
    *cell = Out(beta == 0 ? alpha * sum : alpha * sum + beta * Sum(*cell));
}

template <typename In, typename Out, typename Sum>
__global__ void gemm(int transa, int transb, int m, int n, int k, Sum alpha, const In* A, int lda,
                     const In* B, int ldb, Sum beta, Out* C, int ldc) {
    const long row = blockIdx.x * blockDim.x + threadIdx.x;
    const long column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && column < n)
        product_cell(row, column, transa, transb, k, alpha, A, lda, B, ldb, beta, C, ldc);
}

template <typename In, typename Out, typename Sum>
__global__ void batched_gemm(int transa, int transb, int m, int n, int k, Sum alpha, const In* A,
                             int lda, long strideA, const In* B, int ldb, long strideB, Sum beta,
                             Out* C, int ldc, long strideC, int batchCount) {
    const long row = blockIdx.x * blockDim.x + threadIdx.x;
    const long column = blockIdx.y * blockDim.y + threadIdx.y;
    for (long batch = blockIdx.z; batch < batchCount && row < m && column < n; batch += gridDim.z)
        product_cell(row, column, transa, transb, k, alpha, A + batch * strideA, lda,
                     B + batch * strideB, ldb, beta, C + batch * strideC, ldc);
}

/// A vector with a negative increment starts at its far end.
template <typename In, typename Out, typename Sum>
__global__ void gemv(int trans, int m, int n, Sum alpha, const In* A, int lda, const In* x,
                     int incx, Sum beta, Out* y, int incy) {
    const long row = blockIdx.x * blockDim.x + threadIdx.x;
    const long rows = trans ? n : m, terms = trans ? m : n;
    if (row >= rows) return;
    product_cell(0, 0, trans, 1, terms, alpha, A + (trans ? row * lda : row), lda,
                 x + (incx < 0 ? (1 - terms) * incx : 0), incx, beta,
                 y + (incy < 0 ? row + 1 - rows : row) * incy, 0);
}

template <typename In, typename Out, typename Sum>
__global__ void geam(int transa, int transb, int m, int n, Sum alpha, const In* A, int lda,
                     Sum beta, const In* B, int ldb, Out* C, int ldc) {
    const long row = blockIdx.x * blockDim.x + threadIdx.x;
    const long column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;
    Sum sum = 0;
    if (alpha != 0) sum = alpha * A[transa ? column + row * lda : row + column * lda];
    if (beta != 0) sum += beta * B[transb ? column + row * ldb : row + column * ldb];
    C[row + column * ldc] = sum;
}

#define GRIDLENS_GEMMS(...) (void*)gemm<__VA_ARGS__>, (void*)batched_gemm<__VA_ARGS__>
#define GRIDLENS_ALL(T) GRIDLENS_GEMMS(T, T, T), (void*)gemv<T, T, T>, (void*)geam<T, T, T>

/// The types that are supported.
void* instances[]{
    GRIDLENS_ALL(float),
    GRIDLENS_ALL(double),
    GRIDLENS_GEMMS(__half, __half, float),
    GRIDLENS_GEMMS(__half, float, float),
    GRIDLENS_GEMMS(__nv_bfloat16, __nv_bfloat16, float),
    GRIDLENS_GEMMS(__nv_bfloat16, float, float),
    GRIDLENS_GEMMS(signed char, int, int),
    GRIDLENS_GEMMS(signed char, float, float),
};
