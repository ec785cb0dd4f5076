// A launch line taken apart, so that a repair can change one part and write it back.
#pragma once

#include <string>
#include <vector>

#include "core/case/case.hpp"

namespace gridlens {

/// Every part is the text of an expression. The call of a host function has no grid and no block.
struct LaunchLine {
    std::string kernel;
    std::vector<std::string> template_arguments;
    std::vector<std::string> grid; ///< one to three extents, whether or not dim3() was written
    std::vector<std::string> block;
    std::string shared_bytes; ///< empty if the line asks for none
    std::vector<std::string> arguments;

    [[nodiscard]] bool calls_host_function() const { return grid.empty(); }
};

/// Throws Error for bad syntax. Names are not looked up.
LaunchLine parse_launch_line(const Phrase& line);

/// As a person would write it: dim3() only around several extents.
std::string to_string(const LaunchLine& line);

} // namespace gridlens
