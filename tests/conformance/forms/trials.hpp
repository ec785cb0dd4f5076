// The kernels whose results are recorded: one for each form of forms.hpp, and those below.
#pragma once

#include "tests/conformance/forms/forms.hpp"

namespace gridlens::conformance {

/// A kernel `form(in, out)` for one block. Both buffers are as long as `operands`.
struct Trial {
    std::string name;
    std::string ptx;
    Words operands;
    std::size_t threads = 0;
};

Trial trial_of(const Form& form);

/// Those of all forms, and the two kinds below.
std::vector<Trial> all_trials();

/// Every form of `mma`, `wmma`, `ldmatrix`, `stmatrix` and `movmatrix` that gridlens runs.
std::vector<Trial> matrix_trials();
/// Asynchronous copies and mbarriers.
std::vector<Trial> copy_trials();

/// `body` finds the buffers in %in and %out, and its own `thread_words` words of each in %own_in
/// and %own_out. It has 4 KiB of shared memory at `tile`, and registers %r, %d and %p.
std::string trial_ptx(const std::string& body, std::size_t thread_words);

} // namespace gridlens::conformance
