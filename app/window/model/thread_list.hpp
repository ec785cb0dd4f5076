// The table of thread records, as the user has filtered and sorted it.
#pragma once

#include <string>
#include <vector>

#include "app/shown/outcome.hpp"
#include "core/inspect/thread_table.hpp"

namespace gridlens::window {

struct ThreadQuery {
    std::string filter;
    inspect::TableOrder order;

    bool operator==(const ThreadQuery&) const = default;
};

struct ThreadList {
    SharedOutcome outcome;
    inspect::ThreadTable table;
    std::vector<ThreadId> rows;
};

/// Throws Error for a filter that cannot be read.
inline ThreadList list_threads(SharedOutcome outcome, const ThreadQuery& query,
                               const Control& control) {
    inspect::ThreadTable table(outcome->run.launch, outcome->run.trace);
    std::vector<ThreadId> rows = table.rows(query.filter, query.order, control);
    return {std::move(outcome), std::move(table), std::move(rows)};
}

} // namespace gridlens::window
