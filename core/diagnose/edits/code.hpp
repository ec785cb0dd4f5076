// The names from core/ptx that every recognizer reads a kernel's code with.
#pragma once

#include "core/ptx/code_map.hpp"

namespace gridlens::diagnose {

using ptx::CodeIndex;
using ptx::CodeMap;
using ptx::Loop;
using ptx::Memory;
using ptx::Opcode;
using ptx::Use;

} // namespace gridlens::diagnose
