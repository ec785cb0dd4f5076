// The kernels of a bare source file, and a case drafted for one of them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/draft/draft.hpp"

namespace gridlens::window {

struct Proposal {
    std::vector<ListedKernel> kernels;
    std::optional<Draft> draft; ///< unset if the chosen kernel has a problem
    std::filesystem::path file; ///< where the case would be saved
};

inline Proposal propose(const Case& blank, std::size_t kernel, const Control& control) {
    Proposal proposal{.kernels = list_kernels(blank, control), .file = blank.file};
    if (kernel >= proposal.kernels.size() || !proposal.kernels[kernel].problem.empty())
        return proposal;
    std::vector<ListedKernel> others = proposal.kernels;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(kernel));
    proposal.draft = draft_case(blank, proposal.kernels[kernel], others, control);
    return proposal;
}

} // namespace gridlens::window
