#include "core/inspect/thread_table.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/inspect/traffic.hpp"

namespace gridlens::inspect {
namespace {

using Value = std::optional<std::int64_t>;

/// Threads between two looks at the stop token.
constexpr std::size_t table_stride = 1 << 16;

struct Row : ThreadRecord {
    std::int64_t id = 0;
    std::int64_t in_block = 0;
    Cell cell; ///< of its first store

    [[nodiscard]] Value if_stored(std::int64_t value) const { return stores > 0 ? value : Value{}; }
};

struct RecordColumn {
    std::string_view name;
    Value (*of)(const Row& row);
};

constexpr auto record_columns = std::to_array<RecordColumn>({
    {"thread", [](const Row& row) -> Value { return row.id; }},
    {"blockIdx.x", [](const Row& row) -> Value { return row.block_x; }},
    {"blockIdx.y", [](const Row& row) -> Value { return row.block_y; }},
    {"blockIdx.z", [](const Row& row) -> Value { return row.block_z; }},
    {"threadIdx.x", [](const Row& row) -> Value { return row.thread_x; }},
    {"threadIdx.y", [](const Row& row) -> Value { return row.thread_y; }},
    {"threadIdx.z", [](const Row& row) -> Value { return row.thread_z; }},
    {"warp", [](const Row& row) -> Value { return row.in_block / warp_lanes; }},
    {"lane", [](const Row& row) -> Value { return row.in_block % warp_lanes; }},
    {"stores", [](const Row& row) -> Value { return row.stores; }},
    {"store.row", [](const Row& row) { return row.if_stored(row.cell.row); }},
    {"store.column", [](const Row& row) { return row.if_stored(row.cell.column); }},
    {"store.index", [](const Row& row) { return row.if_stored(row.element); }},
    {"stray.read", [](const Row& row) -> Value { return (row.deeds & deed::stray_read) != 0; }},
    {"stray.write", [](const Row& row) -> Value { return (row.deeds & deed::stray_write) != 0; }},
});

struct Relation {
    std::string_view sign;
    bool if_less, if_equal, if_greater;
};

/// The longer signs come first, so that "<=" is not taken for "<".
constexpr auto relations = std::to_array<Relation>({
    {"==", false, true, false},
    {"!=", true, false, true},
    {"<=", true, true, false},
    {">=", false, true, true},
    {"<", true, false, false},
    {">", false, false, true},
    {"=", false, true, false},
});

/// One side of a comparison: a column, or else a number.
struct Side {
    std::optional<std::size_t> column;
    std::int64_t number = 0;
};

struct Comparison {
    Side left;
    Relation relation;
    Side right;
};

Side parse_side(std::string_view text, const std::vector<std::string>& columns) {
    text = trimmed(text);
    Side side;
    if (const auto number = number_from<std::int64_t>(text)) return {.number = *number};
    const auto column = std::ranges::find(columns, text);
    if (column == columns.end())
        throw Error(fmt::format("`{}` is not a column or a whole number.{}", text,
                                suggestion(text, columns, "columns")));
    return {static_cast<std::size_t>(column - columns.begin())};
}

std::vector<Comparison> parse_filter(std::string_view filter,
                                     const std::vector<std::string>& columns) {
    std::vector<Comparison> comparisons;
    for (const std::string_view text : split(filter, '&')) {
        if (trimmed(text).empty()) continue;
        const auto relation = std::ranges::find_if(
            relations, [&](const Relation& one) { return text.find(one.sign) != text.npos; });
        if (relation == relations.end())
            throw Error(
                fmt::format("`{}` is not a comparison, such as stores == 0", trimmed(text)));
        const std::size_t at = text.find(relation->sign);
        comparisons.push_back({parse_side(text.substr(0, at), columns), *relation,
                               parse_side(text.substr(at + relation->sign.size()), columns)});
    }
    return comparisons;
}

/// A comparison with a missing value does not hold.
bool holds(const Comparison& comparison, const ThreadTable& table, ThreadId thread) {
    const auto value_of = [&](const Side& side) {
        return side.column ? table.value(thread, *side.column) : side.number;
    };
    const Value left = value_of(comparison.left);
    const Value right = value_of(comparison.right);
    if (!left || !right) return false;
    if (*left == *right) return comparison.relation.if_equal;
    return *left < *right ? comparison.relation.if_less : comparison.relation.if_greater;
}

} // namespace

ThreadTable::ThreadTable(const Launch& launch, const Trace& trace)
    : grid_(launch.grid), block_(launch.block), records_(trace.threads) {
    for (const Buffer& buffer : launch.buffers) layouts_.push_back(buffer.layout);
    for (const RecordColumn& column : record_columns) names_.emplace_back(column.name);
    for (const VariableTrace& variable : trace.variables) {
        std::string name = variable.name;
        while (std::ranges::count(names_, name) > 0)
            name += fmt::format("@{}", variable.declared.line);
        names_.push_back(std::move(name));
        variables_.push_back(variable.values);
    }
}

bool ThreadTable::unused(std::size_t column) const {
    const std::array extents{grid_.x, grid_.y, grid_.z, block_.x, block_.y, block_.z};
    return column >= 1 && column <= extents.size() && extents[column - 1] == 1;
}

std::optional<std::int64_t> ThreadTable::value(ThreadId thread, std::size_t column) const {
    if (column < record_columns.size()) {
        const ThreadRecord& record = records_[thread];
        const Cell cell =
            record.stores > 0 ? layouts_[record.buffer].cell_at(record.element) : Cell{};
        return record_columns[column].of({record, thread, thread % block_.count(), cell});
    }
    const std::int64_t held = variables_[column - record_columns.size()][thread];
    return held == unassigned ? Value{} : held;
}

std::vector<ThreadId> ThreadTable::rows(std::string_view filter, TableOrder order,
                                        const Control& control) const {
    const std::vector<Comparison> comparisons = parse_filter(filter, names_);
    std::vector<ThreadId> threads;
    for (ThreadId thread = 0; thread < records_.size(); ++thread) {
        if (thread % table_stride == 0) control.throw_if_stopped();
        const auto passes = [&](const Comparison& one) { return holds(one, *this, thread); };
        if (std::ranges::all_of(comparisons, passes)) threads.push_back(thread);
    }
    if (order == TableOrder{} || order.column >= names_.size()) return threads;

    // Either way, missing values go last, and equal ones stay in the order of their threads.
    std::vector<std::pair<std::int64_t, ThreadId>> keyed;
    keyed.reserve(threads.size());
    for (const ThreadId thread : threads) {
        const Value key = value(thread, order.column);
        keyed.emplace_back(key ? (order.descending ? ~*key : *key) : INT64_MAX, thread);
    }
    control.throw_if_stopped();
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, threads.begin(), [](const auto& entry) { return entry.second; });
    return threads;
}

std::string ThreadTable::to_csv(std::span<const ThreadId> rows, const Control& control) const {
    std::string csv = fmt::format("{}\n", fmt::join(names_, ","));
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (row % table_stride == 0) control.throw_if_stopped();
        for (std::size_t column = 0; column < names_.size(); ++column) {
            if (const Value held = value(rows[row], column)) csv += fmt::format_int(*held).c_str();
            csv += column + 1 < names_.size() ? ',' : '\n';
        }
    }
    return csv;
}

} // namespace gridlens::inspect
