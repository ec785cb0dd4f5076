// The thread records of a trace as a table that can be filtered, sorted and saved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/control.hpp"
#include "core/trace/trace.hpp"

namespace gridlens::inspect {

struct TableOrder {
    std::size_t column = 0;
    bool descending = false;

    bool operator==(const TableOrder&) const = default;
};

/// Shares the trace's arrays and reads them on demand, so it is cheap to make and to copy.
class ThreadTable {
public:
    ThreadTable(const Launch& launch, const Trace& trace);

    /// "thread", "blockIdx.x", ..., "store.row", ..., then the kernel's variables. All differ.
    [[nodiscard]] const std::vector<std::string>& columns() const { return names_; }

    /// Whether a column is an axis along which the launch does not extend, and so all zeros.
    [[nodiscard]] bool unused(std::size_t column) const;

    /// Nothing where a thread made no store, or had not assigned the variable.
    [[nodiscard]] std::optional<std::int64_t> value(ThreadId thread, std::size_t column) const;

    /// The threads that pass `filter`: comparisons of columns and numbers, joined by `&&`, as in
    /// "row >= 13 && stores > 0". Empty passes all. Throws Error for a filter that cannot be read.
    [[nodiscard]] std::vector<ThreadId> rows(std::string_view filter, TableOrder order,
                                             const Control& control) const;

    [[nodiscard]] std::string to_csv(std::span<const ThreadId> rows, const Control& control) const;

private:
    std::vector<std::string> names_;
    Dim3 grid_, block_;
    std::vector<Layout> layouts_;
    ThreadRecords records_;
    std::vector<SharedArray<std::int64_t>> variables_;
};

} // namespace gridlens::inspect
