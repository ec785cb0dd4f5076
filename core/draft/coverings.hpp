// The usual ways of laying a grid over an output, as far as a kernel's code allows them.
#pragma once

#include <string>
#include <vector>

#include "core/case/launch_line.hpp"
#include "core/draft/precedents.hpp"
#include "core/ptx/fragments.hpp"

namespace gridlens {

struct Covering {
    LaunchLine line;         ///< only its grid, block and shared bytes
    std::vector<Size> sizes; ///< those that it brings in
    std::string guess;
    /// The most cells that a block covers along an axis, if `sizes` do not tell.
    std::int64_t span = 0;
};

/// Whether the program reads a special register such as "%tid.y".
bool reads_special(const ptx::Program& program, std::string_view name);

/// Nothing for a kernel without tensor cores.
std::optional<ptx::Product> first_product(const ptx::Program& program);

/// The likeliest first, and never none. Those that fit an observed launch come before the rest.
std::vector<Covering> coverings_of(const Reading& reading, const ListedKernel& kernel,
                                   const ptx::Program& program,
                                   const std::optional<draft::Observed>& observed);

} // namespace gridlens
