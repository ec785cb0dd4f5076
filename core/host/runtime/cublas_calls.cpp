// cuBLAS's matrix products, and the copies that come with them.
#include "errors.hpp"
#include "include/cublas_v2.h"

struct cublasContext {
    cudaStream_t stream;
};

namespace {

using gridlens::host::Direction;
using gridlens::host::Status;

cublasStatus_t blas_status(const Answer& answer) {
    if (answer.status == Status::success) return CUBLAS_STATUS_SUCCESS;
    return answer.status == Status::invalid_value ? CUBLAS_STATUS_INVALID_VALUE
                                                  : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t copy_columns(const char* name, Direction direction, long rows, long columns,
                            long element_bytes, const void* from, long from_ld, void* to,
                            long to_ld) {
    if (rows < 0 || columns < 0 || element_bytes < 1 || from_ld < 1 || to_ld < 1)
        return CUBLAS_STATUS_INVALID_VALUE;
    return blas_status(ask(name, Service::copy, to, to_ld * element_bytes, from,
                           from_ld * element_bytes, rows * element_bytes, columns, direction,
                           true));
}

template <typename... Words>
cublasStatus_t gemm(const char* name, cublasHandle_t handle, Words... words) {
    if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
    return blas_status(
        exchange(name, queued_in(handle->stream, call_for(Service::gemm, words...))));
}

} // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
    *handle = new cublasContext{};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    delete handle;
    return blas_status(ask("cublasDestroy", Service::synchronize));
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusName(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "CUBLAS_STATUS_SUCCESS";
    case CUBLAS_STATUS_INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
    default: return "CUBLAS_STATUS_EXECUTION_FAILED";
    }
}

const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }

cublasStatus_t cublasSetVector(int count, int element_bytes, const void* from, int from_step,
                               void* to, int to_step) {
    return copy_columns(__func__, Direction::to_device, 1, count, element_bytes, from, from_step,
                        to, to_step);
}

cublasStatus_t cublasGetVector(int count, int element_bytes, const void* from, int from_step,
                               void* to, int to_step) {
    return copy_columns(__func__, Direction::to_host, 1, count, element_bytes, from, from_step, to,
                        to_step);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int element_bytes, const void* from,
                               int from_ld, void* to, int to_ld) {
    return copy_columns(__func__, Direction::to_device, rows, columns, element_bytes, from, from_ld,
                        to, to_ld);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int element_bytes, const void* from,
                               int from_ld, void* to, int to_ld) {
    return copy_columns(__func__, Direction::to_host, rows, columns, element_bytes, from, from_ld,
                        to, to_ld);
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k, const float* alpha,
                           const float* a, int lda, const float* b, int ldb, const float* beta,
                           float* c, int ldc) {
    return gemm("cublasSgemm", handle, sizeof(float), transa, transb, m, n, k, alpha, a, lda, b,
                ldb, beta, c, ldc);
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k, const double* alpha,
                           const double* a, int lda, const double* b, int ldb, const double* beta,
                           double* c, int ldc) {
    return gemm("cublasDgemm", handle, sizeof(double), transa, transb, m, n, k, alpha, a, lda, b,
                ldb, beta, c, ldc);
}
