// The memory of a case: how each buffer lies, and what it holds at the start.
#pragma once

#include <optional>
#include <vector>

#include "core/base/control.hpp"
#include "core/case/formula.hpp"
#include "core/engine/engine.hpp"

namespace gridlens {

/// Over all the buffers of one case.
inline constexpr std::int64_t max_case_elements = std::int64_t{1} << 30;

/// Each byte of an uninitialized buffer. As any type, it is finite and far from random inputs.
inline constexpr std::byte junk_byte{0xCD};

/// At these sizes there is nothing to compute, so a sweep passes them over.
class EmptyShape : public Error {
public:
    using Error::Error;
};

/// Names and layouts only: nothing is allocated. Throws EmptyShape, and Error for a shape that is
/// beyond the limits or at odds with the buffer's `values`.
std::vector<Buffer> lay_out_buffers(const Case& of, Engine& engine);

/// Nothing unless the case has one. Throws Error.
std::optional<Formula> formula_of(const Case& of, std::span<const Buffer> buffers);

/// Gives those buffers their roles and their content. A random cell depends on nothing but the
/// buffer's name, type and range and the cell's indices, so a change of shape or pitch leaves it as
/// it was.
void fill_buffers(std::vector<Buffer>& buffers, const Case& of, const Control& control);

} // namespace gridlens
