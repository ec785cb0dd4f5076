// The names from core/ptx that every recognizer reads a kernel's code with.
#pragma once

#include "core/ptx/code_map.hpp"

namespace gridlens::infer::edits {

using ptx::CodeIndex;
using ptx::CodeMap;
using ptx::Loop;
using ptx::Memory;
using ptx::Opcode;
using ptx::Use;

} // namespace gridlens::infer::edits
