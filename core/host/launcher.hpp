// Has the host code's launches examined, or repeats the effect of one that ran on equal data.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/host/binding.hpp"
#include "core/host/machine.hpp"

namespace gridlens::host {

struct Kernel {
    std::shared_ptr<const ptx::Program> program;
    Variables* variables = nullptr;
    std::shared_ptr<const Compilation> compilation;
    bool library = false; ///< it stands in for cuBLAS
};

/// What the program gets to know of a launch.
struct Outcome {
    Status refusal = Status::success;
    Status fault = Status::success; ///< one after which a real GPU fails every call
    bool cut_short = false;
};

class Launcher {
public:
    Launcher(Machine& machine, const Examiner& examine, Control control)
        : machine_(machine), examine_(examine), control_(std::move(control)) {}

    /// `launch` has all but its memory. Throws Error if the kernel cannot be run.
    Outcome launch(const Call& call, const Kernel& kernel, Launch launch);

private:
    /// What one launch did to one allocation.
    struct Effect {
        AllocationPointer allocation;
        std::shared_ptr<const Content> before;
        std::shared_ptr<const Content> after;
        bool read = true;
        std::optional<Writer> writer; ///< set if the launch stored to it
    };
    struct Precedent {
        std::shared_ptr<const ptx::Program> program;
        SourceLine where;
        Launch launch; ///< without its memory
        std::vector<Effect> effects;
        Footprints footprints;
        std::string printed;
        Outcome outcome;
        std::optional<std::size_t> entry;
    };

    [[nodiscard]] bool would_recur(const Precedent& precedent);
    Precedent run_anew(const Call& call, const Kernel& kernel, Precedent precedent);
    void note_effects(Precedent& precedent, const Run& run);

    Machine& machine_;
    const Examiner& examine_;
    Control control_;
    std::deque<Precedent> precedents_; ///< the latest first
};

} // namespace gridlens::host
