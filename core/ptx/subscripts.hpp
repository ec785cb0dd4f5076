// PTX keeps no trace of the array that a constant index went past: `a[4]` is just a place in the
// frame. nvcc's front end does see it, so its warnings travel with the PTX, as comments.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "core/ptx/syntax.hpp"

namespace gridlens::ptx {

/// nvcc keeps quiet about these subscripts unless it is asked.
inline constexpr const char* warn_of_wild_subscripts = "--diag-warn=175";

/// The comments to add to the PTX of a compilation that printed `nvcc_output`.
std::string wild_subscript_comments(std::string_view nvcc_output);

/// The lines that have a constant index out of range. They may well be dead code.
class WildSubscripts {
public:
    /// `file` is parsed from `text`, which must outlive this.
    WildSubscripts(std::string_view text, const syntax::File& file);

    /// The words on such a line, after macros are expanded. Null for any other line.
    [[nodiscard]] const std::set<std::string_view>* words_at(syntax::Position position) const;

private:
    std::map<std::pair<std::int64_t, int>, std::set<std::string_view>> lines_;
};

} // namespace gridlens::ptx
