// A compiled file, parsed once: what every kernel in it is lowered from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ptx/debug_info.hpp"
#include "core/ptx/module.hpp"
#include "core/ptx/subscripts.hpp"
#include "core/ptx/syntax.hpp"

namespace gridlens::ptx {

/// It stays where it is made, since its parts are views of its text.
class Source {
    std::string text_;
    std::map<std::int64_t, std::uint32_t> file_indices_;
    std::map<std::string_view, const syntax::Function*> functions_;

public:
    explicit Source(const Compiled& compiled);
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    /// Nothing for a library's line.
    [[nodiscard]] std::optional<Location> user_location(syntax::Position position) const;

    /// Null if the file does not define it.
    [[nodiscard]] const syntax::Function* function(std::string_view name) const;

    /// The memory that a shared, global or constant declaration stands for, without relocations.
    [[nodiscard]] Region region_for(const syntax::Declaration& variable) const;
    /// Gives it the name and shape that the debug information has for its symbol, if any.
    void describe(Region& region) const;

    syntax::File file;
    DebugInfo debug;
    WildSubscripts wild_subscripts;
    std::vector<std::string> user_files;                ///< what Location::file counts
    std::vector<const syntax::Function*> address_taken; ///< those that a pointer may lead to
};

/// "ops::tiled<16>" for the symbol of `void ops::tiled<16>(float*)`.
std::string plain_name(std::string_view symbol);

} // namespace gridlens::ptx
