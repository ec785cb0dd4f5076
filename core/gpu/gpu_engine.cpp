#include "core/gpu/gpu_engine.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>

#include "core/cpu/cpu_engine.hpp"
#include "core/engine/limits.hpp"
#include "core/gpu/arbitrate.hpp"
#include "core/gpu/collect.hpp"
#include "core/gpu/instrument.hpp"

namespace gridlens::gpu {
namespace {

StepBudget step_budget_of(const Launch& launch, const Recording& recording) {
    if (recording.step_budget) return {*recording.step_budget};
    // A launch without buffers has no work, so its budget is the bare allowance.
    const std::uint64_t allowance =
        default_step_budget({.grid = launch.grid, .block = launch.block});
    return {default_step_budget(launch) - allowance, allowance};
}

class GpuEngine final : public Engine {
public:
    GpuEngine() : device_(Control{}), architecture_(device_->architecture()) {}

    [[nodiscard]] Architecture architecture() const override { return architecture_; }

    std::int64_t pitch_bytes(std::int64_t line_bytes) override {
        const std::scoped_lock lock(mutex_);
        const request::Pitch pitch{static_cast<std::size_t>(std::max<std::int64_t>(line_bytes, 1))};
        return static_cast<std::int64_t>(device({}).ask(pitch, {}));
    }

    Trace run(const ptx::Program& program, const Launch& launch, const Recording& recording,
              const Control& control) override {
        if (std::optional<Trace> refused = refused_trace(program, launch))
            return as_own(*std::move(refused), "", control);
        const Job job(program, launch, recording);
        StepBudget budget = step_budget_of(launch, recording);
        std::optional<Trace> judged;
        if (job.survey.has_mbarriers) {
            judged = cpu::make_engine()->run(program, launch, recording, control);
            if (may_hang_a_gpu(*judged))
                return as_own(*std::move(judged), " (run on the CPU, since it could hang a GPU)",
                              control);
            // It is known to end, and here its threads spin for as long as the others take.
            budget = {std::max(budget.after({}), std::uint64_t{1} << 26)};
        }

        const auto lock = take_turn(control);
        Tracking tracking(job, device(control).max_shared_bytes());
        while (true) {
            Device& gpu = device(control);
            const std::string module = instrument(job, tracking, architecture_);
            const Execution execution = execute(gpu, job, module, tracking, budget, control);
            if (execution.deadlock) hung_ = true;
            if (tracking.tighten(execution.stop())) continue;
            Trace trace = collect(gpu, job, execution, control);
            if (hung_) gpu.abandon();
            if (!judged && needs_arbiter(trace, job, execution))
                judged = cpu::make_engine()->run(
                    program, launch, {.variables = false, .step_budget = trace.step_budget},
                    control);
            return judged ? arbitrated(std::move(trace), *judged) : trace;
        }
    }

private:
    /// For a launch that the GPU is not given.
    Trace as_own(Trace trace, const std::string& remark, const Control& control) {
        const auto lock = take_turn(control);
        trace.engine = "gpu";
        trace.device = device(control).name() + remark;
        return trace;
    }

    std::unique_lock<std::timed_mutex> take_turn(const Control& control) {
        // The system clock, because ThreadSanitizer does not follow a lock timed by another.
        const auto soon = [] {
            return std::chrono::system_clock::now() + std::chrono::milliseconds(20);
        };
        std::unique_lock lock(mutex_, std::defer_lock);
        do control.throw_if_stopped();
        while (!lock.try_lock_until(soon()));
        return lock;
    }

    /// Starts a new worker if the last one is lost.
    Device& device(const Control& control) {
        if (std::exchange(hung_, false) || !device_ || !device_->alive()) device_.emplace(control);
        return *device_;
    }

    std::timed_mutex mutex_;
    std::optional<Device> device_;
    Architecture architecture_;
    bool hung_ = false; ///< a kernel that will never end holds the device
};

} // namespace

std::unique_ptr<Engine> make_engine() { return std::make_unique<GpuEngine>(); }

std::string describe_device() { return Device({}).description(); }

} // namespace gridlens::gpu
