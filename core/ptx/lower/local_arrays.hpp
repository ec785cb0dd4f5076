// Takes the arrays out of a function's frame, so that each has its own bounds and alignment.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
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
    /// array's own symbol.
    [[nodiscard]] std::optional<syntax::Operation> redirected(const syntax::Operation& operation,
                                                              const WildSubscripts& wild) const;

    /// The address that such a symbol stands for.
    [[nodiscard]] std::optional<Register> find(std::string_view symbol) const;

private:
    struct Variable {
        std::int64_t start_byte = 0, end_byte = 0;
        std::string name;
        std::string symbol;              ///< of an array only
        std::optional<Register> address; ///< of an array only
    };

    /// `wild` holds the line's words if it has a constant index out of range.
    [[nodiscard]] const Variable* owner(std::int64_t byte_offset,
                                        const std::set<std::string_view>* wild) const;

    std::deque<Variable> variables_;
};

} // namespace gridlens::ptx::lower
