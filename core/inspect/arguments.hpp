// A launch's arguments, read back from its bytes with the help of the debug information.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/case/launch_line.hpp"
#include "core/ptx/program.hpp"

namespace gridlens {

/// A scalar or a pointer: a parameter, or a member of one.
struct LaunchArgument {
    std::string name; ///< an identifier: "a_cells" for a.cells
    const ptx::Parameter* parameter = nullptr;
    std::int64_t integer = 0; ///< of an integer or a pointer
    double real = 0;

    [[nodiscard]] bool is(ptx::Type::Kind kind) const { return parameter->type.kind == kind; }
    [[nodiscard]] bool is_integer() const {
        return is(ptx::Type::Kind::signed_int) || is(ptx::Type::Kind::unsigned_int);
    }
    [[nodiscard]] std::uint64_t address() const { return static_cast<std::uint64_t>(integer); }
    /// For a pointer that came from one of the launch's buffers.
    [[nodiscard]] std::optional<std::size_t> buffer(const Launch& launch) const;
};

/// They point into `program`.
std::vector<LaunchArgument> arguments_of(const ptx::Program& program, const Launch& launch);

/// As C would write it: "13", "0.5", "a + 64".
std::string argument_text(const LaunchArgument& argument, const Launch& launch);

/// With the grid and the block as numbers, and each argument in the words of `text_of`.
LaunchLine launch_line_of(const ptx::Program& program, const Launch& launch,
                          const std::function<std::string(const LaunchArgument&)>& text_of);

/// With every argument as its value: "product<<<dim3(4, 2), dim3(8, 8)>>>(a, b, c, 13, 29, 7)"
std::string launch_words(const ptx::Program& program, const Launch& launch);

/// Gives an integer argument another value.
void set_argument(Launch& launch, const LaunchArgument& argument, std::int64_t value);

/// The integer arguments that could be sizes, in their order.
std::vector<Size> sizes_among(const std::vector<LaunchArgument>& arguments);

bool is_size(std::span<const Size> sizes, std::int64_t value);

} // namespace gridlens
