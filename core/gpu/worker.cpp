// The worker: the only process that holds a CUDA context, so the only one that a kernel can ruin.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <list>
#include <string>
#include <thread>

#include <sys/socket.h>
#include <unistd.h>

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/gpu/driver.hpp"
#include "core/gpu/gpu_engine.hpp"
#include "core/gpu/protocol.hpp"

namespace gridlens::gpu {
namespace {

Reply with_text(Reply reply, std::string_view text) {
    text.copy(reply.text.data(), reply.text.size() - 1);
    return reply;
}

class Worker {
public:
    Worker() {
        CUdevice device = 0;
        cuda_.check(cuda_.cuDeviceGet(&device, 0), "be found");
        CUcontext context = nullptr;
        cuda_.check(cuda_.cuDevicePrimaryCtxRetain(&context, device), "start");
        device_ = {device, cuda_.cuDevicePrimaryCtxRelease};
        cuda_.check(cuda_.cuCtxSetCurrent(context), "start");

        const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        if (major * 10 + minor < 75)
            throw Error(fmt::format("the GPU is too old: {} has compute capability {}.{}, and "
                                    "gridlens needs 7.5. Use --engine cpu.",
                                    name(), major, minor));

        kernels_ = make_stream();
        copies_ = make_stream();
        // Where pages cannot be pinned, the copies still work and are only slower.
        if (cuda_.cuMemHostRegister(staging_.data(), staging_bytes, 0) == CUDA_SUCCESS)
            pinned_ = {staging_.data(), cuda_.cuMemHostUnregister};
    }

    Reply operator()(const request::Describe&) const {
        return with_text({.value = static_cast<std::uint64_t>(max_shared_bytes())},
                         fmt::format("{}, compute capability {}.{}, driver for CUDA {}", name(),
                                     attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                     attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                                     cuda_.version()));
    }

    Reply operator()(const request::Identify&) const {
        return {.value = static_cast<std::uint64_t>(
                    10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                    attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))};
    }

    Reply operator()(const request::Pitch& pitch) const {
        CUdeviceptr address = 0;
        std::size_t pitch_bytes = 0;
        cuda_.check(cuda_.cuMemAllocPitch(&address, &pitch_bytes, pitch.line_bytes, 1, 4),
                    "allocate a pitched buffer");
        const Owned<CUdeviceptr> probe(address, cuda_.cuMemFree);
        return {.value = pitch_bytes};
    }

    Reply operator()(const request::Load& load) {
        constexpr std::size_t kept_modules = 32;
        const std::string_view text(staging_.data(), load.text_bytes);
        const auto known = std::ranges::find(modules_, text, &Module::text);
        if (known != modules_.end())
            modules_.splice(modules_.begin(), modules_, known);
        else
            modules_.push_front(compile(std::string(text)));
        if (modules_.size() > kept_modules) modules_.pop_back();
        return {.value = modules_.front().plan};
    }

    Reply operator()(const request::Occupancy& block) const {
        int blocks = 0;
        cuda_.check(cuda_.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                        &blocks, modules_.front().kernel, block.block_threads, block.shared_bytes),
                    "size the launch");
        blocks *= attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        return {.value = static_cast<std::uint64_t>(blocks)};
    }

    Reply operator()(const request::Reserve& reserve) {
        // Small launches share one allocation; a large one is not kept from other programs.
        constexpr std::size_t least_bytes = 2 << 20;
        constexpr std::size_t most_spare_bytes = 256 << 20;
        if (reserve.bytes > reserved_bytes_ || reserved_bytes_ - reserve.bytes > most_spare_bytes) {
            reserved_ = {};
            reserved_bytes_ = std::max(reserve.bytes, least_bytes);
            CUdeviceptr address = 0;
            cuda_.check(
                cuda_.cuMemAlloc(&address, reserved_bytes_),
                fmt::format("hold the buffers and their records ({} MiB)", reserved_bytes_ >> 20));
            reserved_ = {address, cuda_.cuMemFree};
        }
        return {.value = reserved_.get()};
    }

    Reply operator()(const request::Fill& fill) const {
        cuda_.check(fill.lines == 1
                        ? cuda_.cuMemsetD8Async(fill.to, fill.value, fill.line_bytes, copies_.get())
                        : cuda_.cuMemsetD2D8Async(fill.to, fill.pitch_bytes, fill.value,
                                                  fill.line_bytes, fill.lines, copies_.get()),
                    "clear memory");
        return {};
    }

    Reply operator()(const request::Upload& upload) const {
        finish(cuda_.cuMemcpyHtoDAsync(upload.to, staging_.data(), upload.bytes, copies_.get()));
        return {};
    }

    Reply operator()(const request::Download& download) const {
        finish(
            cuda_.cuMemcpyDtoHAsync(staging_.data(), download.from, download.bytes, copies_.get()));
        return {};
    }

    Reply operator()(const request::Start& start) {
        finish(CUDA_SUCCESS);
        const auto& [grid, block, shared_bytes] = start;
        cuda_.check(cuda_.cuLaunchKernel(modules_.front().kernel, grid[0], grid[1], grid[2],
                                         block[0], block[1], block[2], shared_bytes, kernels_.get(),
                                         nullptr, nullptr),
                    "launch the kernel");
        started_ = Clock::now();
        return {};
    }

    Reply operator()(const request::Wait&) const {
        using namespace std::chrono_literals;
        const auto until = Clock::now() + 10ms;
        do {
            const CUresult state = cuda_.cuStreamQuery(kernels_.get());
            if (state != CUDA_ERROR_NOT_READY) {
                cuda_.check(state, "run the kernel");
                return {.value = static_cast<std::uint64_t>((Clock::now() - started_) / 1ns) + 1};
            }
            std::this_thread::sleep_for(50us);
        } while (Clock::now() < until);
        return {};
    }

private:
    using Clock = std::chrono::steady_clock;

    struct Module {
        std::string text;
        Owned<CUmodule> handle;
        CUfunction kernel = nullptr;
        CUdeviceptr plan = 0;
    };

    [[nodiscard]] int attribute(CUdevice_attribute which) const {
        int value = 0;
        cuda_.check(cuda_.cuDeviceGetAttribute(&value, which, device_.get()), "describe itself");
        return value;
    }

    [[nodiscard]] int max_shared_bytes() const {
        return attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    }

    [[nodiscard]] std::string name() const {
        std::array<char, 256> text{};
        cuda_.check(cuda_.cuDeviceGetName(text.data(), text.size(), device_.get()),
                    "describe itself");
        return text.data();
    }

    [[nodiscard]] Owned<CUstream> make_stream() const {
        CUstream stream = nullptr;
        cuda_.check(cuda_.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "start");
        return {stream, cuda_.cuStreamDestroy};
    }

    [[nodiscard]] Module compile(std::string text) const {
        std::array<char, 512> log{};
        std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers as pointers
        std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
        CUmodule handle = nullptr;
        const CUresult loaded = cuda_.cuModuleLoadDataEx(&handle, text.c_str(), options.size(),
                                                         options.data(), values.data());
        cuda_.check(loaded, log[0] == 0 ? "compile the kernel"
                                        : fmt::format("compile the kernel ({})", log.data()));

        Module module{std::move(text), {handle, cuda_.cuModuleUnload}};
        const auto check = [&](CUresult result) { cuda_.check(result, "load the kernel"); };
        check(cuda_.cuModuleGetFunction(&module.kernel, handle, kernel_symbol));
        check(cuda_.cuModuleGetGlobal(&module.plan, nullptr, handle, plan_symbol));
        check(cuda_.cuFuncSetAttribute(
            module.kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, max_shared_bytes()));
        return module;
    }

    /// Waits for a copy that was just queued, and for the fills before it.
    void finish(CUresult queued) const {
        cuda_.check(queued, "copy memory");
        cuda_.check(cuda_.cuStreamSynchronize(copies_.get()), "copy memory");
    }

    Driver cuda_;
    Staging staging_{worker_staging};
    Owned<CUdevice> device_;
    Owned<CUstream> kernels_;
    Owned<CUstream> copies_;
    Owned<void*> pinned_;
    Owned<CUdeviceptr> reserved_;
    std::size_t reserved_bytes_ = 0;
    std::list<Module> modules_; ///< the most recently used first
    Clock::time_point started_;
};

} // namespace

std::optional<int> serve_if_worker(int argc, const char* const* argv) {
    if (argc != 2 || argv[1] != worker_flag) return std::nullopt;
    std::optional<Worker> worker;
    Request request;
    while (TEMP_FAILURE_RETRY(recv(worker_socket, &request, sizeof request, 0)) == sizeof request) {
        Reply reply;
        try {
            if (!worker) worker.emplace();
            reply = std::visit(*worker, request);
        } catch (const std::exception& error) {
            reply = with_text({.failed = true}, error.what());
        }
        TEMP_FAILURE_RETRY(send(worker_socket, &reply, sizeof reply, MSG_NOSIGNAL));
        if (reply.failed) return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

} // namespace gridlens::gpu
