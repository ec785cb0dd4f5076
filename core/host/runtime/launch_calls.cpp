// The calls that nvcc generates: those that register a file's kernels and variables, and those
// that stand for <<<...>>>.
#include <cstring>
#include <utility>

#include "errors.hpp"

namespace {

struct Configuration {
    dim3 grid;
    dim3 block;
    size_t shared_bytes;
    cudaStream_t stream;
    const char* caller;
};

/// A launch's arguments may launch kernels of their own, so configurations nest.
constexpr unsigned max_nesting = 16;
thread_local Configuration configurations[max_nesting];
thread_local unsigned nesting = 0;
/// Where <<<...>>> stands. The stack at the launch would name the kernel's own line first.
thread_local const char* launch_caller = nullptr;

/// Files register in the order in which they were linked, so a count tells them apart.
std::uint64_t units = 0;

} // namespace

extern "C" {

void** __cudaRegisterFatBinary(void*) { return pointer_to<void*>(units++); }

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void**) {}

char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void** unit, const char* kernel, char*, const char* symbol, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
    ask(__func__, Service::register_kernel, unit, kernel, symbol, std::strlen(symbol));
}

void __cudaRegisterVar(void** unit, char* variable, char*, const char* symbol, int, size_t bytes,
                       int, int) {
    ask(__func__, Service::register_variable, unit, variable, symbol, std::strlen(symbol), bytes,
        false);
}

void __cudaRegisterManagedVar(void** unit, void** pointer, char*, const char* symbol, int,
                              size_t bytes, int, int) {
    *pointer = pointer_to(ask(__func__, Service::register_variable, unit, pointer, symbol,
                              std::strlen(symbol), bytes, true)
                              .first);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    const char* caller = static_cast<const char*>(__builtin_return_address(0)) - 1;
    configurations[nesting++ % max_nesting] = {grid, block, shared_bytes, stream, caller};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
    const Configuration& top = configurations[--nesting % max_nesting];
    *grid = top.grid;
    *block = top.block;
    *shared_bytes = top.shared_bytes;
    *stream = top.stream;
    launch_caller = top.caller;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
    *handle = kernel;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    Call call = call_for(Service::launch, kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                         shared_bytes, arguments);
    call.stack.frames[0] = reinterpret_cast<std::uint64_t>(std::exchange(launch_caller, nullptr));
    const auto error =
        static_cast<cudaError_t>(exchange("The launch", queued_in(stream, call)).status);
    const bool renamed = CUDART_VERSION >= 13000 && error == cudaErrorInvalidConfiguration;
    return noted(renamed ? cudaErrorInvalidValue : error);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel,
                                void** arguments) {
    for (unsigned at = 0; at < launch->numAttrs; ++at)
        if (const cudaLaunchAttributeID id = launch->attrs[at].id;
            id == cudaLaunchAttributeClusterDimension || id == cudaLaunchAttributeCooperative)
            return noted(ask("a launch in clusters or a cooperative one", Service::unsupported));
    return cudaLaunchKernel(kernel, launch->gridDim, launch->blockDim, arguments,
                            launch->dynamicSmemBytes, launch->stream);
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout && (value < -1 || value > 100))
        return noted(cudaErrorInvalidValue);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    return noted(ask(__func__, Service::allow_shared, kernel, value));
}
