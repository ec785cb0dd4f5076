// Reads the arrays that numpy.save() writes.
#pragma once

#include "core/case/case.hpp"
#include "core/trace/launch.hpp"

namespace gridlens {

/// The array as the content of `buffer`: in its type and layout, with zero in the padding. Throws
/// Error, at the line that names the file, if it is no array of numbers, has another shape, or has
/// a value that the type cannot hold.
SharedArray<std::byte> load_array(const NamedFile& file, const Buffer& buffer);

} // namespace gridlens
