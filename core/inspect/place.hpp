// From an address to the user's name for it: which buffer or array, and where in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/ptx/program.hpp"
#include "core/trace/launch.hpp"

namespace gridlens::inspect {

struct Place {
    enum class Fit : std::uint8_t { inside, padding, outside };

    Space space = Space::none;         ///< none for a wild pointer
    std::optional<std::size_t> buffer; ///< set for one of the launch's buffers
    std::optional<std::size_t> region; ///< set for one of the program's regions
    std::int64_t byte_offset = 0;
    std::int64_t element_bytes = 1;
    std::int64_t element = 0;
    Cell cell; ///< an array is drawn with its last extent as the columns
    Fit fit = Fit::outside;
};

Place place_of(const ptx::Program& program, const Launch& launch, std::uint64_t address);

/// The number of the shared array that the address points into, or astray of.
std::optional<std::size_t> shared_region_at(const ptx::Program& program, std::uint64_t address);

/// From one row of the memory there to the next, as it lies. An array that has no rows of its own
/// gets rows that span the banks.
std::int64_t row_bytes_at(const ptx::Program& program, const Launch& launch, std::uint64_t address);

/// The line of the kernel's own body. Most kernels wrap a copy, a wait or an `ldmatrix` in a
/// function, whose line would be the same for all.
SourceLine line_in_kernel(const ptx::Program& program, ptx::Location where);

/// "A", "tile".
std::string memory_name(const ptx::Program& program, const Launch& launch, const Place& place);

/// "A[2][5]", "tile[3][0]", "x[7]".
std::string to_string(const ptx::Program& program, const Launch& launch, const Place& place);

/// An array's cells: words if it holds structs or its type is unknown, and 32 to a row unless it
/// has rows of its own.
struct ArrayShape {
    std::int64_t element_bytes = 0;
    std::int64_t elements = 0;
    std::int64_t columns = 0;

    [[nodiscard]] std::int64_t rows() const { return (elements + columns - 1) / columns; }
};

ArrayShape shape_of(const ptx::Region& region, const Launch& launch);

} // namespace gridlens::inspect
