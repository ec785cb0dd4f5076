// Runs a kernel of kernels.cu on the CPU engine.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/check/run.hpp"

namespace gridlens::test {

using Kinds = std::set<FindingKind>;

inline constexpr std::string_view zeroed_buffers = R"(
out = { shape = "4096", type = "int", fill = 0 }
in = { shape = "4096", type = "int", fill = 0 })";

/// `launch` is "name<<<1, 32>>>"; the arguments are `out` and `in`, as `buffers` describes them.
Run prepare_kernel(const std::string& launch, std::string_view buffers = zeroed_buffers,
                   const std::string& source = "kernels.cu");

/// Runs with one worker and with several, and checks that the traces agree.
Trace run_prepared(const Run& prepared, const Recording& recording = {});

Trace run_kernel(const std::string& launch, std::string_view buffers = zeroed_buffers);

Kinds kinds_of(const Trace& trace);

/// The first cells of `out`.
std::vector<int> output_of(const Trace& trace, std::size_t cells);

} // namespace gridlens::test
