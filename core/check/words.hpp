// The one place where findings become words, for the terminal, the JSON and the window alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/check/report.hpp"
#include "core/ptx/program.hpp"

namespace gridlens {

/// "out-of-bounds-read", as the JSON and the manual spell it.
std::string_view name_of(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);

/// "Read outside a buffer"
std::string_view title_of(FindingKind kind);

/// What usually mends a finding of this kind. A Cause, where there is one, says it better.
std::string_view advice_for(FindingKind kind);

/// "right"
std::string_view name_of(CellState state);

/// "unchecked"
std::string_view name_of(Verdict verdict);

/// What stands beside a pass whose values the user waived, wherever it is shown.
inline constexpr std::string_view accesses_only = "accesses only";

/// "4,096"
std::string number_words(std::int64_t number);

/// "1 cell", "4,096 cells". The plural of `noun` must be regular.
std::string counted(std::int64_t count, std::string_view noun);

/// The fewest digits that tell `value` from its neighbours in `type`.
std::string value_words(Number value, ElementType type);

/// "C", but "`a`" and "`out`": in a sentence, a lower-case name would pass for a word.
std::string name_words(std::string_view name);

/// "C[3][16]", with an index for each dimension. The row comes before the column in either order.
std::string cell_words(const Buffer& buffer, Cell cell);

/// "columns 16 to 28": where the cells in `state` lie, or nothing if they form no simple pattern.
std::string region_words(const Layout& layout, const CellResults& cells, CellState state);

/// "block (1, 2)", from its linear index.
std::string block_words(const Launch& launch, std::int64_t block);

/// "thread (3, 0) of block (1, 2)", with as many axes as the launch uses.
std::string thread_words(const Launch& launch, ThreadId thread);

/// "208 right, 169 unwritten"
std::string tally_words(const CellResults& cells);

/// "no findings; cells: 377 right", or "2 findings; cells: 208 right, 169 unwritten"
std::string summary_of(const Report& report);

/// What a finding's words may draw on.
struct Evidence {
    const Launch& launch;
    const Trace& trace;
    const Report& report;                  ///< with its results
    const ptx::Program* program = nullptr; ///< gives the shapes of shared and local arrays
};

/// What happened and where, with the first example: the text of Finding::message.
std::string message_for(const Finding& finding, const Evidence& evidence);

} // namespace gridlens
