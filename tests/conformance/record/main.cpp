// record_conformance FILE: runs every form on a GPU of compute capability 9.0 or later, as plain
// PTX through the driver, and writes the record. With `--ptx` it prints the kernels for ptxas
// instead.
#include <array>
#include <iostream>
#include <span>

#include "core/base/error.hpp"
#include "core/gpu/driver.hpp"
#include "tests/conformance/forms/record.hpp"
#include "tests/conformance/forms/trials.hpp"

namespace gridlens::conformance {
namespace {

std::string entry_name(std::size_t index) { return "form" + std::to_string(index); }

/// One module is much quicker for the driver to compile than thousands.
std::string joint_module(const std::vector<Trial>& forms) {
    constexpr std::string_view entry = ".visible .entry form";
    std::string module;
    for (std::size_t index = 0; index < forms.size(); ++index) {
        std::string kernel = forms[index].ptx;
        const std::size_t start = kernel.find(entry);
        kernel.insert(start + entry.size(), std::to_string(index));
        module += kernel.substr(index == 0 ? 0 : start);
    }
    return module;
}

Record record_on_gpu(const std::vector<Trial>& forms) {
    const gpu::Driver cuda;
    CUdevice device = 0;
    CUcontext context = nullptr;
    cuda.check(cuda.cuDeviceGet(&device, 0), "be found");
    cuda.check(cuda.cuDevicePrimaryCtxRetain(&context, device), "start");
    cuda.check(cuda.cuCtxSetCurrent(context), "start");
    CUmodule module = nullptr;
    cuda.check(cuda.cuModuleLoadDataEx(&module, joint_module(forms).c_str(), 0, nullptr, nullptr),
               "compile the forms");
    constexpr std::size_t buffer_bytes = 1 << 20;
    CUdeviceptr in = 0;
    cuda.check(cuda.cuMemAlloc(&in, 2 * buffer_bytes), "allocate");
    CUdeviceptr out = in + buffer_bytes;
    std::array<void*, 2> arguments{&in, &out};

    Record record;
    for (std::size_t index = 0; index < forms.size(); ++index) {
        const std::string what = "run " + forms[index].name;
        Words& words = record[forms[index].name] = forms[index].operands;
        const std::size_t bytes = std::span(words).size_bytes();
        const auto threads = static_cast<unsigned>(forms[index].threads);
        CUfunction kernel = nullptr;
        cuda.check(cuda.cuModuleGetFunction(&kernel, module, entry_name(index).c_str()), what);
        cuda.check(cuda.cuMemcpyHtoDAsync(in, words.data(), bytes, nullptr), what);
        cuda.check(cuda.cuMemsetD8Async(out, 0, bytes, nullptr), what);
        cuda.check(cuda.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments.data(),
                                       nullptr),
                   what);
        cuda.check(cuda.cuMemcpyDtoHAsync(words.data(), out, bytes, nullptr), what);
        cuda.check(cuda.cuStreamSynchronize(nullptr), what);
    }
    return record;
}

} // namespace
} // namespace gridlens::conformance

int main(int argc, char** argv) try {
    namespace conformance = gridlens::conformance;
    if (argc != 2) throw gridlens::Error("usage: record_conformance FILE | --ptx");
    const auto forms = conformance::all_trials();
    if (argv[1] == std::string_view("--ptx"))
        std::cout << conformance::joint_module(forms);
    else
        conformance::write_record(argv[1], conformance::record_on_gpu(forms));
} catch (const gridlens::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
