// The CUDA runtime's allocations.
#include "errors.hpp"

namespace {

cudaError_t allocate(const char* name, Residence residence, void** pointer, size_t bytes) {
    if (pointer == nullptr) return noted(cudaErrorInvalidValue);
    const Answer answer = ask(name, Service::allocate, residence, bytes);
    *pointer = pointer_to(answer.first);
    return noted(answer);
}

} // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return allocate(__func__, Residence::device, pointer, bytes);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) {
    return allocate(__func__, Residence::device, pointer, bytes);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
        return noted(cudaErrorInvalidValue);
    return allocate(__func__, Residence::managed, pointer, bytes);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return allocate(__func__, Residence::pinned, pointer, bytes);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    constexpr unsigned known =
        cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    if ((flags & ~known) != 0) return noted(cudaErrorInvalidValue);
    return allocate(__func__, Residence::pinned, pointer, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t line_bytes, size_t lines) {
    if (pointer == nullptr || pitch == nullptr) return noted(cudaErrorInvalidValue);
    const Answer answer = ask(__func__, Service::allocate_pitched, line_bytes, lines);
    *pointer = pointer_to(answer.first);
    *pitch = answer.second;
    return noted(answer);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
    if (memory == nullptr) return noted(cudaErrorInvalidValue);
    *memory = {nullptr, 0, extent.width, extent.height};
    return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width,
                           extent.height * extent.depth);
}

cudaError_t cudaFree(void* pointer) {
    return noted(ask(__func__, Service::release, Residence::device, pointer));
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    const Call call = call_for(Service::release, Residence::device, pointer);
    return noted(exchange(__func__, queued_in(stream, call)));
}

cudaError_t cudaFreeHost(void* pointer) {
    return noted(ask(__func__, Service::release, Residence::pinned, pointer));
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned) {
    return noted(ask(__func__, Service::adopt, pointer, bytes));
}

cudaError_t cudaHostUnregister(void* pointer) {
    return noted(ask(__func__, Service::release, Residence::registered, pointer));
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    constexpr cudaMemoryType types[]{cudaMemoryTypeDevice, cudaMemoryTypeManaged,
                                     cudaMemoryTypeHost, cudaMemoryTypeHost};
    const Answer answer = ask(__func__, Service::find_pointer, pointer);
    *attributes = {};
    if (answer.second != 0) {
        attributes->type = types[answer.first];
        attributes->devicePointer = const_cast<void*>(pointer);
    }
    if (attributes->type != cudaMemoryTypeDevice)
        attributes->hostPointer = const_cast<void*>(pointer);
    return noted(answer);
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned) {
    const std::uint64_t address = ask(__func__, Service::find_pointer, host).second;
    return address == 0 ? noted(cudaErrorInvalidValue) : give(device, pointer_to(address));
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    const Answer answer = ask(__func__, Service::free_memory);
    *free = answer.first;
    *total = gridlens::host::device_memory_bytes;
    return noted(answer);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    const Answer answer = ask(__func__, Service::find_symbol, symbol);
    *pointer = pointer_to(answer.first);
    return noted(answer);
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    const Answer answer = ask(__func__, Service::find_symbol, symbol);
    *bytes = answer.second;
    return noted(answer);
}
