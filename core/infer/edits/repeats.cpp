#include "core/infer/edits/repeats.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace gridlens::infer::edits {
namespace {

/// The same edit in the other calls of the device function that it is in.
Correction in_every_call(const CodeMap& code, const Correction& correction) {
    Correction all = correction;
    for (const Edit& edit : correction) {
        const ptx::Instruction& original = code[edit.use.at];
        if (original.location.called_from_line == 0) continue;
        std::map<int, std::vector<CodeIndex>> by_call;
        for (CodeIndex at = 0; at < code.size(); ++at)
            if (code.line(at) == original.location.line && code[at].name() == original.name())
                by_call[code[at].location.called_from_line].push_back(at);
        const std::vector<CodeIndex>& own = by_call[original.location.called_from_line];
        const auto nth =
            static_cast<std::size_t>(std::ranges::find(own, edit.use.at) - own.begin());
        for (const auto& [call, places] : by_call) {
            if (&places == &own || places.size() != own.size()) continue;
            const auto known = [&](const Leaf& leaf) {
                return leaf.kind != Leaf::Kind::variable ||
                       variables_at(code, places[nth]).contains(leaf.name);
            };
            if (known(edit.leaf)) all.emplace_back(edit).use.at = places[nth];
        }
    }
    return all;
}

/// A counter that lacks a factor lacks it in every sum, its own step aside. Only the first of those
/// sums gets the whole correction, so that it is tried once.
Correction in_every_sum(const CodeMap& code, const Edit& edit) {
    const ptx::Variable* variable = code.variable_in(edit.use);
    if (!variable || edit.kind != Edit::Kind::extend || edit.operation != Opcode::mul) return {};
    std::set<Use> sums;
    for (const CodeIndex from : code.definitions(edit.use))
        for (const Use use : code.readers(from))
            if (code[use.at].is(Opcode::add) && code.variable_in(use) == variable &&
                code.variable_set_by(use.at, use.at) != variable)
                sums.insert(use);
    if (sums.empty() || *sums.begin() != edit.use) return {};
    Correction all;
    for (const Use use : sums) all.emplace_back(edit).use = use;
    return all;
}

/// Whether `y` computes from the y axis just what `x` does from the x axis.
bool mirrors(const CodeMap& code, CodeIndex x, CodeIndex y) {
    if (x == y || code[x].opcode != code[y].opcode || code[x].accesses_memory() ||
        code[x].sources.size() != code[y].sources.size())
        return false;
    bool has_axis = false;
    for (std::size_t source = 0; source < code[x].sources.size(); ++source) {
        const ptx::Operand& one = code.operand({x, source});
        const ptx::Operand& other = code.operand({y, source});
        if (std::holds_alternative<ptx::Immediate>(one) && one == other) continue;
        const auto* name = std::get_if<ptx::Special>(&one);
        const auto from_x = code.definition({x, source});
        const auto from_y = code.definition({y, source});
        has_axis = name ? name->name.ends_with(".x") &&
                              other == ptx::Operand{ptx::Special{other_axis(name->name)}}
                        : from_x && from_y && *from_x < x && mirrors(code, *from_x, *from_y);
        if (!has_axis) break;
    }
    return has_axis;
}

/// For each step of an index along x, the nearest step that does the same along y.
std::map<CodeIndex, CodeIndex> twins_in(const CodeMap& code) {
    constexpr CodeIndex reach = 48;
    std::map<CodeIndex, CodeIndex> twins;
    for (CodeIndex x = 0; x < code.size(); ++x)
        for (CodeIndex apart = 1; apart <= reach && !twins.contains(x); ++apart)
            for (const CodeIndex y : {x - apart, x + apart})
                if (y < code.size() && mirrors(code, x, y)) twins.emplace(x, y);
    return twins;
}

/// The same edit along y, unless it brings in a size or something that is along y already.
std::optional<Edit> along_y(const CodeMap& code, const std::map<CodeIndex, CodeIndex>& twins,
                            Edit edit) {
    const auto twin = twins.find(edit.use.at);
    if (twin == twins.end()) return std::nullopt;
    edit.use.at = twin->second;
    for (Leaf* leaf : {&edit.leaf, edit.factor ? &*edit.factor : nullptr}) {
        if (!leaf || leaf->kind == Leaf::Kind::number) continue;
        if (leaf->kind == Leaf::Kind::variable && edit.kind == Edit::Kind::replace &&
            code.in_loop(edit.use.at) && variables_at(code, edit.use.at).contains(leaf->name))
            continue;
        if (leaf->kind != Leaf::Kind::special || !leaf->name.ends_with(".x")) return std::nullopt;
        leaf->name = other_axis(leaf->name);
    }
    return edit;
}

} // namespace

Tier with_repeats(const CodeMap& code, const Tier& tier) {
    const std::map<CodeIndex, CodeIndex> twins = twins_in(code);
    Tier longer;
    for (const Correction& correction : tier) {
        if (Correction all = in_every_call(code, correction); all.size() > correction.size())
            longer.push_back(std::move(all));
        longer.push_back(correction);
        if (correction.size() > 1) continue;
        if (Correction all = in_every_sum(code, correction.front()); all.size() > 1)
            longer.push_back(std::move(all));
        if (const auto twin = along_y(code, twins, correction.front()))
            std::ranges::sort(longer.emplace_back(Correction{correction.front(), *twin}), {},
                              &Edit::use);
    }
    return longer;
}

} // namespace gridlens::infer::edits
