// The CUDA runtime's device queries. There is one device, with the limits of the architecture that
// the program was compiled for, and few multiprocessors, so that grids which are sized by them stay
// small.
#include <algorithm>
#include <cstring>

#include "errors.hpp"

namespace {

int device_architecture() {
    static const auto known = static_cast<int>(ask("", Service::architecture).first);
    return known;
}

cudaDeviceProp device_properties() {
    const auto multiprocessor = gridlens::host::multiprocessor_of(device_architecture());
    cudaDeviceProp device{};
    std::strcpy(device.name, "gridlens stand-in");
    device.major = device_architecture() / 10;
    device.minor = device_architecture() % 10;
    device.multiProcessorCount = 4;
    device.warpSize = 32;
    device.maxThreadsPerBlock = device.maxThreadsDim[0] = device.maxThreadsDim[1] = 1024;
    device.maxThreadsDim[2] = 64;
    device.maxGridSize[0] = INT32_MAX;
    device.maxGridSize[1] = device.maxGridSize[2] = 65535;
    device.maxThreadsPerMultiProcessor = multiprocessor.threads;
    device.maxBlocksPerMultiProcessor = multiprocessor.blocks;
    device.regsPerBlock = device.regsPerMultiprocessor = 1 << 16;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerBlockOptin = multiprocessor.block_bytes();
    device.reservedSharedMemPerBlock = multiprocessor.reserved_bytes;
    device.sharedMemPerMultiprocessor = multiprocessor.shared_bytes;
    device.totalGlobalMem = gridlens::host::device_memory_bytes;
    device.totalConstMem = 64 << 10;
    device.memPitch = INT32_MAX;
    device.textureAlignment = 512;
    device.l2CacheSize = 50 << 20;
    device.memoryBusWidth = 5120;
    device.asyncEngineCount = device.concurrentKernels = device.canMapHostMemory = 1;
    device.unifiedAddressing = device.managedMemory = device.concurrentManagedAccess = 1;
    device.memoryPoolsSupported = device.hostRegisterSupported = 1;
    device.streamPrioritiesSupported = device.cooperativeLaunch = 1;
    return device;
}

int device_attribute(cudaDeviceAttr attribute) {
    const cudaDeviceProp device = device_properties();
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return device.major;
    case cudaDevAttrComputeCapabilityMinor: return device.minor;
    case cudaDevAttrMaxPitch: return static_cast<int>(device.memPitch);
    case cudaDevAttrTextureAlignment: return static_cast<int>(device.textureAlignment);
    case cudaDevAttrReservedSharedMemoryPerBlock:
        return static_cast<int>(device.reservedSharedMemPerBlock);
    case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
    case cudaDevAttrWarpSize: return device.warpSize;
    case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return device.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device.maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return device.regsPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlock: return static_cast<int>(device.sharedMemPerBlock);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return static_cast<int>(device.sharedMemPerBlockOptin);
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        return static_cast<int>(device.sharedMemPerMultiprocessor);
    case cudaDevAttrTotalConstantMemory: return static_cast<int>(device.totalConstMem);
    case cudaDevAttrL2CacheSize: return device.l2CacheSize;
    case cudaDevAttrGlobalMemoryBusWidth: return device.memoryBusWidth;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return 1'000'000;
    case cudaDevAttrAsyncEngineCount:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrConcurrentManagedAccess: return 1;
    default: return 0;
    }
}

} // namespace

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* device) { return give(device, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
    return noted(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return device == 0 ? give(properties, device_properties()) : noted(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    if (attribute < 1 || attribute >= cudaDevAttrMax) return noted(cudaErrorInvalidValue);
    return device == 0 ? give(value, device_attribute(attribute)) : noted(cudaErrorInvalidDevice);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads,
                                                                   size_t dynamic_bytes, unsigned) {
    gridlens::host::KernelFacts facts{};
    const cudaError_t error = noted(ask(__func__, Service::describe_kernel, kernel, &facts));
    if (error != cudaSuccess) return error;
    if (threads < 1) return noted(cudaErrorInvalidValue);
    if (threads > facts.max_block_threads ||
        dynamic_bytes > static_cast<size_t>(facts.max_dynamic_bytes))
        return give(blocks, 0);
    const auto room = gridlens::host::multiprocessor_of(device_architecture());
    const int lanes = (threads + 31) / 32 * 32;
    const int bytes =
        facts.static_shared_bytes + static_cast<int>(dynamic_bytes) + room.reserved_bytes;
    return give(blocks, std::min({room.blocks, room.threads / lanes, facts.resident_threads / lanes,
                                  room.shared_bytes / std::max(bytes, 1)}));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t dynamic_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                  dynamic_bytes, 0);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    gridlens::host::KernelFacts facts{};
    const cudaError_t error = noted(ask(__func__, Service::describe_kernel, kernel, &facts));
    cudaFuncAttributes known{};
    known.numRegs = facts.registers;
    known.maxThreadsPerBlock = facts.max_block_threads;
    known.sharedSizeBytes = facts.static_shared_bytes;
    known.maxDynamicSharedSizeBytes = facts.max_dynamic_bytes;
    known.ptxVersion = known.binaryVersion = device_architecture();
    return error != cudaSuccess ? error : give(attributes, known);
}

cudaError_t cudaDeviceReset() { return noted(ask(__func__, Service::reset)); }
cudaError_t cudaDeviceSynchronize() { return noted(ask(__func__, Service::synchronize)); }
