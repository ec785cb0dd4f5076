// Mistakes in calls of the CUDA runtime: a size that is not in bytes, a grid that is too small,
// or a call that is missing.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/fixes/generators.hpp"
#include "core/inspect/arguments.hpp"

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

/// The launch's integer arguments, and products of two, that had this value.
std::vector<source::Spelling> arguments_equal_to(const Node& call, const Run& run,
                                                 std::int64_t wanted) {
    const std::vector<ptx::Parameter>& parameters = run.program->parameters;
    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, run.launch);
    std::vector<std::pair<source::Spelling, std::int64_t>> sizes;
    for (std::size_t at = 0; at < std::min(parameters.size(), call[1].parts.size()); ++at) {
        const auto passed =
            std::ranges::find(arguments, &parameters[at], &LaunchArgument::parameter);
        if (passed != arguments.end() && passed->is_integer() && call[1][at].sort == Sort::integer)
            sizes.emplace_back(spelling_of(call[1][at]),
                               static_cast<std::int32_t>(passed->integer));
    }
    std::vector<source::Spelling> found;
    for (const auto& [spelling, value] : sizes)
        if (value == wanted) found.push_back(spelling);
    for (auto one = sizes.begin(); one != sizes.end() && found.empty(); ++one)
        for (auto other = one; other != sizes.end(); ++other)
            if (one->second * other->second == wanted)
                found.push_back(operation(one->first, "*", other->first));
    return found;
}

/// One thread for each cell of the output, with x along its rows or down its columns.
std::vector<std::string> grids_for(const Node& call, const Run& run) {
    const Layout& layout = run.launch.buffers[*run.launch.output].layout;
    const Dim3 block = run.launch.block;
    const auto blocks = [](const source::Spelling& size, std::int64_t threads) {
        return fmt::format("({} + {}) / {}", size.text, threads - 1, threads);
    };
    std::vector<std::string> grids;
    for (const auto& [x, y] :
         {std::pair{layout.columns(), layout.rows()}, {layout.rows(), layout.columns()}})
        for (const source::Spelling& across : arguments_equal_to(call, run, x))
            for (const source::Spelling& down : arguments_equal_to(call, run, y))
                grids.push_back(
                    fmt::format("dim3({}, {})", blocks(across, block.x), blocks(down, block.y)));
    if (block.y == 1)
        for (const source::Spelling& cells : arguments_equal_to(call, run, layout.cells()))
            grids.insert(grids.begin(), blocks(cells, block.x));
    return grids;
}

} // namespace

void host_grids(const Clues& clues, Ranking& out) {
    const Run* run = clues.suspect.run;
    // More blocks would only hide the bug of a kernel that strides by its grid.
    if (run == nullptr || !run->launch.output || !clues.suspect.found(FindingKind::unwritten) ||
        reads_special(*run->program, "%nctaid"))
        return;
    for (const Node* statement : clues.statements_on(run->origin.where))
        for (const Node* call : nodes_in(*statement)) {
            if (!call->is(Kind::call) || call->parts.size() < 3 || (*call)[2].parts.empty() ||
                !clues.may_edit(*call))
                continue;
            // A slip in the author's own formula comes first.
            const bool has_formula =
                std::ranges::any_of(nodes_in((*call)[2][0]),
                                    [](const Node* part) { return part->variable != nullptr; });
            for (double cost = has_formula ? 5.5 : 2;
                 const std::string& grid : grids_for(*call, *run))
                out.add({Mistake::small_grid,
                         cost += 0.1,
                         {{(*call)[2][0].text, grid}},
                         {name_words(run->launch.buffers[*run->launch.output].name)}});
        }
}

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
