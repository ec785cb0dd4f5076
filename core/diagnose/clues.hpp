// What the generators of fixes go by: a suspect's code, and which parts of it the findings point
// to.
#pragma once

#include <unordered_map>

#include "core/diagnose/terms.hpp"

namespace gridlens::diagnose {

/// The arguments must outlive it.
class Clues {
public:
    Clues(const source::Code& source, const Suspect& whose, const Control& control);

    const source::Code& code;
    const Suspect& suspect;
    /// The suspect's launch at the smallest shape that fails, where no two sizes are equal by
    /// chance; or else as it was. Null if there is none.
    const Run* const small;
    const std::vector<const Node*> all_nodes;
    const Terms terms;

    /// Those worth an edit. Of a long source, the most suspicious.
    [[nodiscard]] const std::vector<const Node*>& nodes() const { return nodes_; }
    [[nodiscard]] std::vector<const Node*> nodes(std::same_as<Kind> auto... any) const {
        std::vector<const Node*> found = nodes_;
        std::erase_if(found, [&](const Node* node) { return !node->is(any...); });
        return found;
    }

    [[nodiscard]] bool may_edit(const Node& node) const { return distances_.contains(&node); }
    /// What it adds to a fix's cost that the findings do not lead to this node.
    [[nodiscard]] double distance(const Node& node) const;

    [[nodiscard]] SourceLine line_of(const Node& node) const { return code.line_of(node.text); }
    /// The statements on a line, with none that holds another.
    [[nodiscard]] std::vector<const Node*> statements_on(const SourceLine& where) const;
    /// The whole subscripts and dereferences of a buffer or an array, under any name.
    [[nodiscard]] std::vector<const Node*> accesses_to(std::string_view memory) const;
    /// Those on the fault's line.
    [[nodiscard]] std::vector<const Node*> accesses_of(const Fault& fault) const;
    /// In the small launch, of what follows from the kernel's arguments and from constants.
    [[nodiscard]] std::optional<std::int64_t> value_of(const Node& node) const;
    [[nodiscard]] std::optional<std::int64_t> value_of(const Term& term) const;

private:
    [[nodiscard]] std::string_view memory_behind(const Node& pointer) const;
    [[nodiscard]] std::vector<std::vector<const Node*>> leads_in_kernel() const;
    [[nodiscard]] std::vector<std::vector<const Node*>> leads_in_host() const;
    [[nodiscard]] bool states_the_problem(const Node& node) const;
    [[nodiscard]] bool only_switches_off(const Node& node) const;
    [[nodiscard]] double plainness(const Node& node) const;
    void choose_nodes();

    const Control& control_;
    std::map<std::string, std::int64_t, std::less<>> arguments_;
    std::map<std::string, std::string_view, std::less<>> buffers_; ///< by parameter
    std::unordered_map<const Node*, double> distances_;
    std::vector<const Node*> nodes_;
};

/// An address as `row * stride + column`, with the pointer that it starts from left out.
struct RowAndColumn {
    std::optional<source::Spelling> row;
    const Node* stride = nullptr;
    std::optional<source::Spelling> column; ///< all of it, if there is no stride
};

RowAndColumn taken_apart(const Clues& clues, const Node& access);

} // namespace gridlens::diagnose
