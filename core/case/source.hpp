// What a case asks of its source file, whether it launches a kernel or calls a host function.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/case/arguments.hpp"
#include "core/case/launch_line.hpp"
#include "core/compile/compile.hpp"

namespace gridlens {

/// With the case's flags and `defines`.
CompileJob compile_job(const Case& of);

/// Throws Error, at the line that names it, if there is no such file.
void require_source(const Case& of);

/// As C++ with the case's sizes filled in: "16, float".
std::string template_arguments_of(const LaunchLine& line, const Case& of);

/// "tiled<16, float>"
std::string instance_name(const LaunchLine& line, const Case& of);

/// Only the buffers' names and layouts are used. Throws Error.
std::vector<Argument> evaluate_arguments(const LaunchLine& line, const Case& of,
                                         std::span<const Buffer> buffers);

} // namespace gridlens
