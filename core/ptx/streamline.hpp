// Makes a program quicker to run, for a launch that is long enough to repay that.
#pragma once

#include "core/ptx/program.hpp"

namespace gridlens::ptx {

/// Unrolls loops with constant bounds, keeps local arrays in registers where every index is then
/// known, and works out each address once. Every access that could be a finding is still made, in
/// the same order, and Instruction::origin names its instruction in `program`.
Program streamlined(const Program& program);

} // namespace gridlens::ptx
