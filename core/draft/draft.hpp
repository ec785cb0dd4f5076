// From a bare source file to a case for its author to confirm.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/control.hpp"
#include "core/case/case.hpp"
#include "core/ptx/module.hpp"

namespace gridlens {

struct ListedKernel {
    ptx::KernelInfo info;  ///< of a template: one instance
    std::string signature; ///< "product(const float* A, int n)"
    std::string call;      ///< what stands before <<< in a launch line: "tiled<TILE, float>"
    std::string instance;  ///< the same with values in place of sizes: "tiled<16, float>"
    std::vector<Size> template_sizes; ///< the sizes in `call`, with guessed values
    /// Why a template could not be instantiated. If set, `info` has only a name and a place.
    std::string problem;
};

/// A case beside `source` that says nothing yet but how to compile it. `flags` are nvcc's, as they
/// are meant in the current folder.
Case blank_case(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// In the order of the source. Throws Error if it does not compile or has no kernel.
std::vector<ListedKernel> list_kernels(const Case& blank, const Control& control);

struct Draft {
    Case proposed;
    std::vector<std::string> guesses; ///< one sentence for each thing that the user should confirm
    std::string outcome;              ///< what came of running the proposal, in a sentence or two
    std::string toml;                 ///< `proposed`, with all of that as comments
};

/// Follows the source's own launch and reference where it has them, and else guesses from the
/// parameters' names. Then tries the usual conventions on the CPU engine, for some seconds at most,
/// for one under which the kernel is right. Host code runs confined. Nothing is written. `others`
/// are named in a comment.
Draft draft_case(const Case& blank, const ListedKernel& kernel,
                 const std::vector<ListedKernel>& others, const Control& control);

} // namespace gridlens
