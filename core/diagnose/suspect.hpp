// A piece of the user's code that may be to blame: one kernel, or the host code.
#pragma once

#include "core/diagnose/trials.hpp"
#include "core/source/code.hpp"

namespace gridlens::diagnose {

struct Suspect {
    const Execution& execution;
    /// The launch that shows the failure. Null if it is the host's alone.
    const Run* run = nullptr;
    Trials& trials;
    bool in_host = false;
    /// The kernel, the host function or main(). Null if it was not found in the text.
    const source::Definition* root = nullptr;
    /// What a fix may edit: all that the root reaches, but for what others depend on too.
    std::vector<const source::Definition*> definitions;

    /// Whether any launch, or the host, has a finding of one of these kinds.
    [[nodiscard]] bool found(std::same_as<FindingKind> auto... any) const {
        return std::ranges::any_of(execution.finding_kinds(),
                                   [&](FindingKind kind) { return ((kind == any) || ...); });
    }
    [[nodiscard]] bool found_only(std::same_as<FindingKind> auto... any) const {
        return std::ranges::all_of(execution.finding_kinds(),
                                   [&](FindingKind kind) { return ((kind == any) || ...); });
    }
    /// The launch's faults of these kinds.
    [[nodiscard]] std::vector<const Fault*> faults(std::same_as<FindingKind> auto... any) const {
        std::vector<const Fault*> found;
        if (run == nullptr) return found;
        for (const Fault& fault : run->trace.faults)
            if (((fault.kind == any) || ...)) found.push_back(&fault);
        return found;
    }
};

/// Whether the program reads a register whose name starts so: "%tid.y", "%ntid".
inline bool reads_special(const ptx::Program& program, std::string_view start) {
    return std::ranges::any_of(program.code, [&](const ptx::Instruction& instruction) {
        const auto* special = instruction.sources.empty()
                                  ? nullptr
                                  : std::get_if<ptx::Special>(instruction.sources.data());
        return special != nullptr && special->name.starts_with(start);
    });
}

} // namespace gridlens::diagnose
