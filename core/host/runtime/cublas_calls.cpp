// cuBLAS's products, and the copies that come with them. A program brings the real header, but one
// that needs no cuBLAS must build without it, so its enumerations are plain numbers here.
#include <cstddef>

#include "errors.hpp"

namespace {

using gridlens::host::BlasCall;
using gridlens::host::Direction;
using gridlens::host::Status;
using Kind = BlasCall::Kind;
using Type = BlasCall::Type;

struct Handle {
    cudaStream_t stream = nullptr;
    int pointer_mode = 0; ///< 1 if alpha and beta lie on the device
    int math_mode = 0;
};

enum BlasStatus : int { // NOLINT(performance-enum-size): as wide as cublasStatus_t
    succeeded = 0,
    not_initialized = 1,
    invalid_value = 7,
    execution_failed = 13,
    not_supported = 15,
};

struct StatusWords {
    int status;
    const char* name;
    const char* text;
};

constexpr StatusWords status_words[]{
    {succeeded, "CUBLAS_STATUS_SUCCESS", "success"},
    {not_initialized, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
    {invalid_value, "CUBLAS_STATUS_INVALID_VALUE",
     "an unsupported value or parameter was passed to the function"},
    {execution_failed, "CUBLAS_STATUS_EXECUTION_FAILED",
     "the function failed to launch on the GPU"},
    {not_supported, "CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
};

StatusWords words_of_status(int status) {
    for (const StatusWords& words : status_words)
        if (words.status == status) return words;
    return {status, "<unknown>", "<unknown>"};
}

int blas_status(const Answer& answer) {
    switch (answer.status) {
    case Status::success: return succeeded;
    case Status::invalid_value:
    case Status::invalid_pitch: return invalid_value;
    case Status::not_supported: return not_supported;
    default: return execution_failed;
    }
}

int copy_columns(const char* name, Direction direction, long rows, long columns, long element_bytes,
                 const void* from, long from_ld, void* to, long to_ld) {
    if (rows < 0 || columns < 0 || element_bytes < 1 || from_ld < 1 || to_ld < 1)
        return invalid_value;
    if (const long bytes = rows * columns * element_bytes; rows == 1 && from_ld == 1 && to_ld == 1)
        return blas_status(
            ask(name, Service::copy, to, bytes, from, bytes, bytes, 1, direction, false));
    return blas_status(ask(name, Service::copy, to, to_ld * element_bytes, from,
                           from_ld * element_bytes, rows * element_bytes, columns, direction,
                           true));
}

int compute(const char* name, const Handle* handle, BlasCall call) {
    if (handle == nullptr) return not_initialized;
    call.scalars_on_device = handle->pointer_mode;
    return blas_status(exchange(name, queued_in(handle->stream, call_for(Service::blas, &call))));
}

/// From a cublasComputeType_t.
Type type_of_scalars(int computed_as) {
    if (computed_as == 64 || computed_as == 65) return Type::float16;
    if (computed_as == 70 || computed_as == 71) return Type::float64;
    return computed_as == 72 || computed_as == 73 ? Type::int32 : Type::float32;
}

template <typename T>
int put(Handle* handle, T Handle::* setting, T value) {
    if (handle == nullptr) return not_initialized;
    handle->*setting = value;
    return succeeded;
}

template <typename T>
int get(const Handle* handle, T Handle::* setting, T* value) {
    if (handle == nullptr) return not_initialized;
    *value = handle->*setting;
    return succeeded;
}

} // namespace

extern "C" {

int cublasCreate_v2(Handle** handle) {
    *handle = new Handle;
    return succeeded;
}

int cublasDestroy_v2(Handle* handle) {
    if (handle == nullptr) return not_initialized;
    delete handle;
    return blas_status(ask("cublasDestroy", Service::synchronize));
}

int cublasSetStream_v2(Handle* handle, cudaStream_t stream) {
    return put(handle, &Handle::stream, stream);
}
int cublasGetStream_v2(Handle* handle, cudaStream_t* stream) {
    return get(handle, &Handle::stream, stream);
}
int cublasSetMathMode(Handle* handle, int mode) { return put(handle, &Handle::math_mode, mode); }
int cublasGetMathMode(Handle* handle, int* mode) { return get(handle, &Handle::math_mode, mode); }
int cublasSetPointerMode_v2(Handle* handle, int mode) {
    return mode == 0 || mode == 1 ? put(handle, &Handle::pointer_mode, mode) : invalid_value;
}
int cublasGetPointerMode_v2(Handle* handle, int* mode) {
    return get(handle, &Handle::pointer_mode, mode);
}

const char* cublasGetStatusName(int status) { return words_of_status(status).name; }
const char* cublasGetStatusString(int status) { return words_of_status(status).text; }

int cublasSetVector(int count, int element_bytes, const void* from, int from_step, void* to,
                    int to_step) {
    return copy_columns(__func__, Direction::to_device, 1, count, element_bytes, from, from_step,
                        to, to_step);
}

int cublasGetVector(int count, int element_bytes, const void* from, int from_step, void* to,
                    int to_step) {
    return copy_columns(__func__, Direction::to_host, 1, count, element_bytes, from, from_step, to,
                        to_step);
}

int cublasSetMatrix(int rows, int columns, int element_bytes, const void* from, int from_ld,
                    void* to, int to_ld) {
    return copy_columns(__func__, Direction::to_device, rows, columns, element_bytes, from, from_ld,
                        to, to_ld);
}

int cublasGetMatrix(int rows, int columns, int element_bytes, const void* from, int from_ld,
                    void* to, int to_ld) {
    return copy_columns(__func__, Direction::to_host, rows, columns, element_bytes, from, from_ld,
                        to, to_ld);
}

int cublasGemmEx(Handle* handle, int transa, int transb, int m, int n, int k, const void* alpha,
                 const void* a, int a_type, int lda, const void* b, int b_type, int ldb,
                 const void* beta, void* c, int c_type, int ldc, int computed_as,
                 int /*algorithm*/) {
    return compute(__func__, handle,
                   {Kind::gemm,
                    m,
                    n,
                    k,
                    {a, Type{a_type}, lda, transa},
                    {b, Type{b_type}, ldb, transb},
                    {c, Type{c_type}, ldc},
                    alpha,
                    beta,
                    type_of_scalars(computed_as)});
}

int cublasGemmStridedBatchedEx(Handle* handle, int transa, int transb, int m, int n, int k,
                               const void* alpha, const void* a, int a_type, int lda, long a_stride,
                               const void* b, int b_type, int ldb, long b_stride, const void* beta,
                               void* c, int c_type, int ldc, long c_stride, int batches,
                               int computed_as, int /*algorithm*/) {
    return compute(__func__, handle,
                   {Kind::batched_gemm,
                    m,
                    n,
                    k,
                    {a, Type{a_type}, lda, transa, a_stride},
                    {b, Type{b_type}, ldb, transb, b_stride},
                    {c, Type{c_type}, ldc, 0, c_stride},
                    alpha,
                    beta,
                    type_of_scalars(computed_as),
                    batches});
}

#define GRIDLENS_GEMM(name, suffix, type)                                                          \
    int name##suffix(Handle* handle, int transa, int transb, int m, int n, int k,                  \
                     const void* alpha, const void* a, int lda, const void* b, int ldb,            \
                     const void* beta, void* c, int ldc) {                                         \
        return compute(#name, handle,                                                              \
                       {Kind::gemm,                                                                \
                        m,                                                                         \
                        n,                                                                         \
                        k,                                                                         \
                        {a, type, lda, transa},                                                    \
                        {b, type, ldb, transb},                                                    \
                        {c, type, ldc},                                                            \
                        alpha,                                                                     \
                        beta,                                                                      \
                        type});                                                                    \
    }                                                                                              \
    int name##StridedBatched(Handle* handle, int transa, int transb, int m, int n, int k,          \
                             const void* alpha, const void* a, int lda, long a_stride,             \
                             const void* b, int ldb, long b_stride, const void* beta, void* c,     \
                             int ldc, long c_stride, int batches) {                                \
        return compute(__func__, handle,                                                           \
                       {Kind::batched_gemm,                                                        \
                        m,                                                                         \
                        n,                                                                         \
                        k,                                                                         \
                        {a, type, lda, transa, a_stride},                                          \
                        {b, type, ldb, transb, b_stride},                                          \
                        {c, type, ldc, 0, c_stride},                                               \
                        alpha,                                                                     \
                        beta,                                                                      \
                        type,                                                                      \
                        batches});                                                                 \
    }

#define GRIDLENS_GEMV(name, type)                                                                  \
    int name##_v2(Handle* handle, int trans, int m, int n, const void* alpha, const void* a,       \
                  int lda, const void* x, int incx, const void* beta, void* y, int incy) {         \
        return compute(#name, handle,                                                              \
                       {Kind::gemv,                                                                \
                        m,                                                                         \
                        n,                                                                         \
                        0,                                                                         \
                        {a, type, lda, trans},                                                     \
                        {x, type, incx},                                                           \
                        {y, type, incy},                                                           \
                        alpha,                                                                     \
                        beta,                                                                      \
                        type});                                                                    \
    }

#define GRIDLENS_GEAM(name, type)                                                                  \
    int name(Handle* handle, int transa, int transb, int m, int n, const void* alpha,              \
             const void* a, int lda, const void* beta, const void* b, int ldb, void* c, int ldc) { \
        return compute(#name, handle,                                                              \
                       {Kind::geam,                                                                \
                        m,                                                                         \
                        n,                                                                         \
                        0,                                                                         \
                        {a, type, lda, transa},                                                    \
                        {b, type, ldb, transb},                                                    \
                        {c, type, ldc},                                                            \
                        alpha,                                                                     \
                        beta,                                                                      \
                        type});                                                                    \
    }

GRIDLENS_GEMM(cublasSgemm, _v2, Type::float32)
GRIDLENS_GEMM(cublasDgemm, _v2, Type::float64)
GRIDLENS_GEMM(cublasHgemm, , Type::float16)
GRIDLENS_GEMV(cublasSgemv, Type::float32)
GRIDLENS_GEMV(cublasDgemv, Type::float64)
GRIDLENS_GEAM(cublasSgeam, Type::float32)
GRIDLENS_GEAM(cublasDgeam, Type::float64)
}
