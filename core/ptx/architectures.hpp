// Which GPUs have an instruction. nvcc leaves that to ptxas, which gridlens does not always run.
#pragma once

#include <optional>
#include <string_view>

#include "core/ptx/syntax.hpp"
#include "core/trace/architecture.hpp"

namespace gridlens::ptx {

/// 90 for "sm_90" and "sm_90a".
std::optional<Architecture> architecture_of(std::string_view target);

/// For the instructions of tensor cores, copies and mbarriers. Zero if all GPUs have it.
Architecture least_architecture(const syntax::Operation& operation);

} // namespace gridlens::ptx
