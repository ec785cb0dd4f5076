// The CUDA runtime's copies and memsets. Each takes effect at once, whatever its stream.
#include "errors.hpp"

namespace {

Call plain_copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return call_for(Service::copy, to, bytes, from, bytes, bytes, 1, kind, false);
}

Call pitched_copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t line_bytes,
                  size_t lines, cudaMemcpyKind kind) {
    return call_for(Service::copy, to, to_pitch, from, from_pitch, line_bytes, lines, kind, true);
}

Call symbol_copy(const void* symbol, size_t offset, const void* other, size_t bytes,
                 cudaMemcpyKind kind, bool to_symbol) {
    return call_for(Service::copy_symbol, symbol, offset, other, bytes, kind, to_symbol);
}

Call plain_fill(void* to, int value, size_t bytes) {
    return call_for(Service::fill, to, bytes, value, bytes, 1, false);
}

Call pitched_fill(void* to, size_t pitch, int value, size_t line_bytes, size_t lines) {
    return call_for(Service::fill, to, pitch, value, line_bytes, lines, true);
}

char* slice_of(const cudaPitchedPtr& memory, cudaPos start, size_t slice) {
    const size_t line = (start.z + slice) * memory.ysize + start.y;
    return static_cast<char*>(memory.ptr) + line * memory.pitch + start.x;
}

template <typename CallFor>
cudaError_t slice_by_slice(const char* name, cudaExtent extent, CallFor call_for_slice) {
    cudaError_t error = cudaSuccess;
    for (size_t slice = 0; slice < extent.depth && error == cudaSuccess; ++slice)
        error = noted(exchange(name, call_for_slice(slice)));
    return error;
}

} // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return noted(exchange(__func__, plain_copy(to, from, bytes, kind)));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return noted(exchange(__func__, queued_in(stream, plain_copy(to, from, bytes, kind))));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t line_bytes, size_t lines, cudaMemcpyKind kind) {
    const Call call = pitched_copy(to, to_pitch, from, from_pitch, line_bytes, lines, kind);
    return noted(exchange(__func__, call));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t line_bytes, size_t lines, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    const Call call = pitched_copy(to, to_pitch, from, from_pitch, line_bytes, lines, kind);
    return noted(exchange(__func__, queued_in(stream, call)));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
    if (copy == nullptr) return noted(cudaErrorInvalidValue);
    return slice_by_slice(__func__, copy->extent, [&](size_t slice) {
        return pitched_copy(slice_of(copy->dstPtr, copy->dstPos, slice), copy->dstPtr.pitch,
                            slice_of(copy->srcPtr, copy->srcPos, slice), copy->srcPtr.pitch,
                            copy->extent.width, copy->extent.height, copy->kind);
    });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
    return noted(exchange(__func__, symbol_copy(symbol, offset, from, bytes, kind, true)));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    const Call call = symbol_copy(symbol, offset, from, bytes, kind, true);
    return noted(exchange(__func__, queued_in(stream, call)));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
    return noted(exchange(__func__, symbol_copy(symbol, offset, to, bytes, kind, false)));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    const Call call = symbol_copy(symbol, offset, to, bytes, kind, false);
    return noted(exchange(__func__, queued_in(stream, call)));
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    return noted(exchange(__func__, plain_fill(to, value, bytes)));
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    return noted(exchange(__func__, queued_in(stream, plain_fill(to, value, bytes))));
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t line_bytes, size_t lines) {
    return noted(exchange(__func__, pitched_fill(to, pitch, value, line_bytes, lines)));
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t line_bytes, size_t lines,
                              cudaStream_t stream) {
    const Call call = pitched_fill(to, pitch, value, line_bytes, lines);
    return noted(exchange(__func__, queued_in(stream, call)));
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return slice_by_slice(__func__, extent, [&](size_t slice) {
        return pitched_fill(slice_of(to, {}, slice), to.pitch, value, extent.width, extent.height);
    });
}
