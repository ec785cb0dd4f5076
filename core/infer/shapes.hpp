// Which tensor an allocation holds. A program says only how many bytes it wants.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/check/run.hpp"

namespace gridlens::infer {

/// By buffer.
using Layouts = std::map<std::size_t, Layout>;

/// The same memory in this shape, if it can have it. A pitch settles the length of a line.
std::optional<Layout> as_shape(const Layout& memory, const Indices& extents,
                               Order order = Order::row);

/// One row of all its cells, if nothing lies between them.
Layout flattened(const Layout& memory);

/// From the integer arguments and from where neighbouring threads stored. For pictures and words:
/// no finding rests on it.
Layouts guess_shapes(const Run& run, std::span<const Size> sizes);

/// The name that "a=13,7" gives a shape to. Throws Error if it is not of that form.
std::string shaped_name(const Phrase& shape);

/// Those of `shapes` that name a buffer of the launch. Throws Error if one does not fit its memory.
Layouts given_shapes(const Launch& launch, std::span<const Phrase> shapes,
                     std::span<const Size> sizes);

Layouts layouts_of(const Launch& launch);

[[nodiscard]] Run reshaped(Run run, const Layouts& layouts);

/// "a is float[13][7]"
std::string shape_words(const Buffer& buffer);

} // namespace gridlens::infer
