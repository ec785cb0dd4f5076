// The part of the source that decides where an access goes, and whether it happens.
#pragma once

#include <unordered_set>

#include "core/source/syntax.hpp"

namespace gridlens::diagnose {

/// The tests of the branches, loops and choices round a node, and of the jumps that lead past it.
/// The nearest come first.
std::vector<const source::Node*> tests_before(const source::Node& node);

/// Whether the statement is an `if` that only returns, breaks or continues.
bool is_exit(const source::Node& statement);

/// It goes by names alone, so it errs on the side of too much.
class Slice {
public:
    /// `nodes` are all of the code, and must outlive the slice.
    explicit Slice(std::span<const source::Node* const> nodes) : nodes_(nodes) {}

    void add(const source::Node& start);
    [[nodiscard]] bool has(const source::Node& node) const { return marked_.contains(&node); }
    [[nodiscard]] bool empty() const { return marked_.empty(); }

private:
    void follow(const source::Variable& variable);
    void follow_calls(const source::Node& function);

    std::span<const source::Node* const> nodes_;
    std::unordered_set<const void*> marked_; ///< nodes, and the variables that were followed
    std::vector<const source::Node*> pending_;
};

} // namespace gridlens::diagnose
