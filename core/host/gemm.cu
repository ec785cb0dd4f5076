// What runs in place of cublasSgemm and cublasDgemm: the same contract, one thread for each cell.
template <typename T>
__device__ void gemm_cell(int transa, int transb, int m, int n, int k, T alpha, const T* a, int lda,
                          const T* b, int ldb, T beta, T* c, int ldc) {
    const long row = blockIdx.x * blockDim.x + threadIdx.x;
    const long column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;
    const T* from_a = a + (transa ? row * lda : row);
    const T* from_b = b + (transb ? column : column * ldb);
    const long step_a = transa ? 1 : lda;
    const long step_b = transb ? ldb : 1;
    // A factor of zero means that its matrices need not hold anything.
    const int terms = alpha == 0 ? 0 : k;
    T sum = 0;
    for (int p = 0; p < terms; ++p) sum += from_a[p * step_a] * from_b[p * step_b];
    T* cell = c + row + column * ldc;
    *cell = beta == 0 ? alpha * sum : alpha * sum + beta * *cell;
}

extern "C" __global__ void cublasSgemm(int transa, int transb, int m, int n, int k, float alpha,
                                       const float* A, int lda, const float* B, int ldb, float beta,
                                       float* C, int ldc) {
    gemm_cell(transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc);
}

extern "C" __global__ void cublasDgemm(int transa, int transb, int m, int n, int k, double alpha,
                                       const double* A, int lda, const double* B, int ldb,
                                       double beta, double* C, int ldc) {
    gemm_cell(transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc);
}
