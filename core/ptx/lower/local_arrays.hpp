// Takes the arrays out of a function's frame, so that each has its own bounds and alignment.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "core/ptx/lower/draft.hpp"
#include "core/ptx/source.hpp"

namespace gridlens::ptx::lower {

class LocalArrays {
public:
    /// Adds a region for each array that the debug information places in `frame`.
    void add(const Source& source, const syntax::Declaration& frame, Draft& draft);

    /// If the operation names a place in one of them by its offset in the frame: the same with the
    /// array's own name.
    [[nodiscard]] std::optional<syntax::Operation>
    redirected(const syntax::Operation& operation) const;

    /// The address that such a name stands for.
    [[nodiscard]] std::optional<Register> find(std::string_view name) const;

private:
    struct Array {
        std::uint64_t start_byte = 0, end_byte = 0;
        std::string name;
        Register address;
    };

    std::deque<Array> arrays_;
};

} // namespace gridlens::ptx::lower
