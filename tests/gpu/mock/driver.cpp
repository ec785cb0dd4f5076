// A stand-in for libcuda. Its GPU is the emulator, and it goes wrong as $MOCK_TROUBLE says.
#include <cstdlib>
#include <cstring>
#include <list>
#include <string_view>

#include <cuda.h>
#include <unistd.h>

#include "tests/gpu/emulator.hpp"

namespace {

constexpr CUresult fine = CUDA_SUCCESS;

constexpr CUdeviceptr plan_address = 1 << 20;

gridlens::gpu::EmulatedGpu gpu;
std::list<std::string> modules;

std::byte* bytes_at(CUdeviceptr address) {
    return address == plan_address ? gpu.plan.data() : &gpu.memory.at(address - gpu.memory_address);
}

bool has(std::string_view trouble) {
    const char* const chosen = std::getenv("MOCK_TROUBLE");
    return chosen != nullptr && chosen == trouble;
}

template <typename T>
CUresult answer(T* to, T value) {
    *to = value;
    return fine;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style
CUresult cuDriverGetVersion(int* version) {
    return answer(version, has("old driver") ? 11040 : 13000);
}
CUresult cuInit(unsigned) { return has("no device") ? CUDA_ERROR_NO_DEVICE : fine; }
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "mock failure"); }

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
    std::strncpy(name, "Mock GPU", static_cast<std::size_t>(size));
    return fine;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        return answer(value, has("old gpu") ? 6 : 9);
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return answer(value, 0);
    return answer(value,
                  which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 1 << 16 : 1);
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
    if (has("no memory")) return CUDA_ERROR_OUT_OF_MEMORY;
    gpu.memory.assign(bytes, std::byte{0xCD});
    return answer(address, CUdeviceptr{gpu.memory_address});
}

CUresult cuMemAllocPitch(CUdeviceptr*, std::size_t* pitch, std::size_t width, std::size_t,
                         unsigned) {
    return answer(pitch, (width + 127) / 128 * 128);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* text, unsigned, CUjit_option*, void**) {
    if (has("crash")) _exit(EXIT_FAILURE);
    if (has("stuck driver")) pause();
    return answer(
        module, reinterpret_cast<CUmodule>(&modules.emplace_back(static_cast<const char*>(text))));
}

CUresult cuModuleGetFunction(CUfunction* kernel, CUmodule module, const char*) {
    return answer(kernel, reinterpret_cast<CUfunction>(module));
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t*, CUmodule, const char*) {
    return answer(address, plan_address);
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream, void**, void**) {
    gridlens_emulate(gpu, *reinterpret_cast<const std::string*>(kernel), {grid_x, grid_y, grid_z},
                     {block_x, block_y, block_z}, shared_bytes);
    return fine;
}

CUresult cuStreamQuery(CUstream) {
    if (has("hang")) return CUDA_ERROR_NOT_READY;
    return has("fault") ? CUDA_ERROR_ILLEGAL_ADDRESS : fine;
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream) {
    std::memcpy(to, bytes_at(from), bytes);
    return fine;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream) {
    std::memcpy(bytes_at(to), from, bytes);
    return fine;
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, std::size_t pitch, unsigned char value,
                           std::size_t width, std::size_t lines, CUstream) {
    for (std::size_t line = 0; line < lines; ++line)
        std::memset(bytes_at(to + line * pitch), value, width);
    return fine;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream stream) {
    return cuMemsetD2D8Async(to, 0, value, bytes, 1, stream);
}

CUresult cuCtxSetCurrent(CUcontext) { return fine; }
CUresult cuDeviceGet(CUdevice*, int) { return fine; }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return fine; }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) { return fine; }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return fine; }
CUresult cuMemFree(CUdeviceptr) { return fine; }
CUresult cuMemHostRegister(void*, std::size_t, unsigned) { return fine; }
CUresult cuMemHostUnregister(void*) { return fine; }
CUresult cuModuleUnload(CUmodule) { return fine; }
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int*, CUfunction, int, std::size_t) {
    return fine;
}
CUresult cuStreamCreate(CUstream*, unsigned) { return fine; }
CUresult cuStreamDestroy(CUstream) { return fine; }
CUresult cuStreamSynchronize(CUstream) { return fine; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
