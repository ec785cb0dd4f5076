// The CUDA runtime's device queries. There is one device, with the limits of
// an H100 and few multiprocessors, so that grids which are sized by them stay small.
#include <cstring>

#include "errors.hpp"

namespace {

cudaDeviceProp device_properties() {
    cudaDeviceProp device{};
    std::strcpy(device.name, "gridlens stand-in");
    device.major = 9;
    device.multiProcessorCount = 4;
    device.warpSize = 32;
    device.maxThreadsPerBlock = device.maxThreadsDim[0] = device.maxThreadsDim[1] = 1024;
    device.maxThreadsDim[2] = 64;
    device.maxGridSize[0] = INT32_MAX;
    device.maxGridSize[1] = device.maxGridSize[2] = 65535;
    device.maxThreadsPerMultiProcessor = 2048;
    device.maxBlocksPerMultiProcessor = 32;
    device.regsPerBlock = device.regsPerMultiprocessor = 1 << 16;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerBlockOptin = gridlens::host::optional_shared_bytes;
    device.sharedMemPerMultiprocessor = 228 << 10;
    device.totalGlobalMem = gridlens::host::device_memory_bytes;
    device.totalConstMem = 64 << 10;
    device.memPitch = INT32_MAX;
    device.textureAlignment = 512;
    device.l2CacheSize = 50 << 20;
    device.memoryBusWidth = 5120;
    device.asyncEngineCount = device.concurrentKernels = device.canMapHostMemory = 1;
    device.unifiedAddressing = device.managedMemory = device.concurrentManagedAccess = 1;
    return device;
}

int device_attribute(cudaDeviceAttr attribute) {
    const cudaDeviceProp device = device_properties();
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return device.major;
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
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return gridlens::host::optional_shared_bytes;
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
    return device == 0 ? give(value, device_attribute(attribute)) : noted(cudaErrorInvalidDevice);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*,
                                                                   int threads, size_t, unsigned) {
    const cudaDeviceProp device = device_properties();
    if (threads < 1) return noted(cudaErrorInvalidValue);
    const int fit = device.maxThreadsPerMultiProcessor / threads;
    const int most = device.maxBlocksPerMultiProcessor;
    return give(blocks, fit < most ? fit : most);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
    cudaFuncAttributes kernel{};
    kernel.maxThreadsPerBlock = device_properties().maxThreadsPerBlock;
    return give(attributes, kernel);
}

cudaError_t cudaDeviceReset() { return noted(ask(__func__, Service::reset)); }
cudaError_t cudaDeviceSynchronize() { return noted(ask(__func__, Service::synchronize)); }
