// Mistakes in calls of the CUDA runtime: a size that is not in bytes, or a call that is missing.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/diagnose/fixes/generators.hpp"

namespace gridlens::diagnose {
namespace {

/// "float" for `const float* a`. Empty if the declaration does not show it.
std::string element_type_of(const Variable* pointer) {
    if (pointer == nullptr || pointer->rank == 0) return "";
    std::string_view type = pointer->declarator->parent->word;
    for (const std::string_view qualifier : {"static ", "const "})
        if (type.starts_with(qualifier)) type.remove_prefix(qualifier.size());
    return std::string(type);
}

void add_element_sizes(const Clues& clues, const Node& size, const std::set<std::string>& types,
                       double cost, Ranking& out) {
    std::vector<const Node*> parts = nodes_in(size);
    if (const Node* value =
            size.variable != nullptr ? source::initial_value(*size.variable) : nullptr)
        parts = nodes_in(*value);
    if (!clues.may_edit(*parts[0])) parts = nodes_in(size);
    const auto stated = std::ranges::find(parts, Kind::size_of, &Node::kind);
    for (const std::string& type : types) {
        const std::string bytes = fmt::format("sizeof({})", type);
        const Node& count = *parts[0];
        if (stated != parts.end())
            out.add({Mistake::slip, cost + clues.distance(size), {{(*stated)->text, bytes}}});
        else
            out.add({Mistake::size_in_elements,
                     cost + clues.distance(size),
                     {replacing(count, operation(spelling_of(count), "*", {bytes}))}});
    }
}

} // namespace

void host_sizes(const Clues& clues, Ranking& out) {
    for (const Node* call : clues.nodes(Kind::call)) {
        const std::vector<const Node*>& arguments = (*call)[1].parts;
        std::set<std::string> types;
        for (const Node* argument : arguments) types.insert(element_type_of(base_of(*argument)));
        types.erase("");
        std::size_t size = call->word.starts_with("cudaMalloc") ? 1 : 2;
        if (call->word.ends_with("Pitch")) size = 2;
        if (call->word.starts_with("cudaMemcpy2D")) size = 4;
        if (call->word.starts_with("cudaM") && size < arguments.size())
            add_element_sizes(clues, *arguments[size], types, 2, out);
        // The lines of a host array lie their own width apart.
        if (call->word.starts_with("cudaMemcpy2D") && size < arguments.size())
            for (const Node* pitch : {arguments[1], arguments[3]})
                out.add({Mistake::slip,
                         3 + clues.distance(*pitch),
                         {replacing(*pitch, spelling_of(*arguments[size]))}});

        if (call->parts.size() < 3 || !clues.suspect.found(FindingKind::shared_out_of_bounds))
            continue;
        const std::vector<const Node*>& shape = (*call)[2].parts;
        if (shape.size() > 2) add_element_sizes(clues, *shape[2], types, 2.5, out);
        if (shape.size() != 2) continue;
        std::vector<std::string> counts{std::string(shape[1]->text)};
        if (shape[1]->sort != Sort::integer)
            counts = {fmt::format("{0}.x * {0}.y", shape[1]->text)};
        counts.push_back("2 * " + counts[0]);
        for (const Term& term : clues.terms.sizes_at(*call)) counts.push_back(term.text);
        for (const std::string& type : types)
            for (double cost = 2; const std::string& count : counts)
                out.add({Mistake::shared_request,
                         cost += 0.1,
                         {{source::end_of(shape[1]->text),
                           fmt::format(", {} * sizeof({})", count, type)}},
                         {"none", "little"}});
    }
}

void host_waits(const Clues& clues, Ranking& out) {
    const auto in_block = [](const Node* node) {
        while (node->parent != nullptr && !node->parent->is(Kind::block)) node = node->parent;
        return node->parent != nullptr ? node : nullptr;
    };
    for (const Finding& finding : clues.suspect.execution.host.findings)
        for (const Node* used : clues.statements_on(finding.where))
            // Outside a loop if that will do, since a wait in every turn is slow.
            for (double cost = 3.5; (used = in_block(used)) != nullptr;
                 used = used->parent, cost -= 0.1)
                out.add({Mistake::missing_wait,
                         cost,
                         {inserting_before(clues.code, *used, "cudaDeviceSynchronize();")},
                         {std::to_string(finding.where.line)},
                         {finding.where}});

    if (!clues.suspect.found(FindingKind::uninitialized_read)) return;
    for (const Node* call : clues.nodes(Kind::call)) {
        const Node* statement = in_block(call);
        if (call->word != "cudaMalloc" || (*call)[1].parts.size() != 2 || statement == nullptr)
            continue;
        // Zeros in place of an input that was never copied would hide that.
        const Variable* pointer = base_of((*call)[1][0]);
        const Run* run = clues.suspect.run;
        if (pointer == nullptr || run == nullptr ||
            !std::ranges::all_of(
                clues.suspect.faults(FindingKind::uninitialized_read),
                [&](const Fault* fault) { return fault->buffer == run->launch.output; }))
            continue;
        out.add({Mistake::unset,
                 4,
                 {inserting_after(
                     clues.code, *statement,
                     fmt::format("cudaMemset({}, 0, {});", pointer->name, (*call)[1][1].text))},
                 {std::string(pointer->name)},
                 {run->origin.where, clues.line_of(*call)}});
    }
}

} // namespace gridlens::diagnose
