#include "core/infer/edits/lexicon.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace gridlens::infer::edits {
namespace {

/// Past this many instructions the first ones alone are considered, which bounds the lists.
constexpr CodeIndex max_considered = 2000;

Leaves all_specials() { return specials({"%tid", "%ntid", "%ctaid", "%nctaid"}); }

bool steps_pointer(const CodeMap& code, CodeIndex at) {
    return code[at].is(Opcode::add) && code.number_in({at, 1}) && forms_address(code, at) &&
           code.definitions({at, 0}).size() > 1;
}

} // namespace

std::vector<std::int64_t> tile_constants(const CodeMap& code) {
    std::set<std::int64_t> numbers;
    for (CodeIndex at = 0; at < code.size(); ++at) {
        if (ptx::bits_of(code[at].type()) != 32 ||
            !code[at].is(Opcode::add, Opcode::mul, Opcode::div, Opcode::rem, Opcode::setp))
            continue;
        for (std::size_t source = 0; source < code[at].sources.size(); ++source)
            if (const auto number = code.number_in({at, source}); number && *number > 1)
                numbers.insert(*number);
    }
    return {numbers.begin(), numbers.end()};
}

Leaves operator+(Leaves left, const Leaves& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

Leaves specials(std::initializer_list<std::string_view> families) {
    Leaves found;
    for (const std::string_view family : families)
        for (const char* axis : {".x", ".y"}) found.push_back(special(std::string(family) + axis));
    return found;
}

Lexicon::Lexicon(const CodeMap& code_map) : code(code_map) {
    for (CodeIndex at = 0; at < std::min(code.size(), max_considered); ++at) {
        if (code.records_variable(at) || code.parameter_loaded_by(at) || code[at].is(Opcode::mad) ||
            (code[at].results.empty() && !stores(code[at])))
            continue;
        const bool plumbing = forms_address(code, at) || code[at].accesses_memory();
        if (!plumbing && code[at].results.size() == 1 && !code[at].is(Opcode::shfl))
            operations.push_back(at);
        if (steps_pointer(code, at)) pointer_steps.push_back(at);
        for (std::size_t source = 0; source < code[at].sources.size(); ++source)
            note({at, source}, plumbing);
    }
    for (const std::int64_t tile : tile_constants(code)) tiles.push_back(number(tile));
    sizes = parameters({ptx::Type::Kind::signed_int, ptx::Type::Kind::unsigned_int});
    // Of sizes that would do equally well, one that the kernel never uses is the one it meant.
    std::ranges::stable_partition(sizes, [&](const Leaf& size) {
        return std::ranges::count(integers, size, &Mention::leaf) == 0;
    });
}

Leaves Lexicon::parameters(std::initializer_list<ptx::Type::Kind> kinds) const {
    Leaves found;
    for (std::size_t index = 0; index < code.parameters().size(); ++index)
        if (const ptx::Type& type = code.parameters()[index].type;
            type.size_bytes >= 4 && std::ranges::count(kinds, type.kind) > 0)
            found.push_back({.kind = Leaf::Kind::parameter, .value = std::int64_t(index)});
    return found;
}

Leaves Lexicon::variables(CodeIndex at) const {
    std::multimap<std::uint32_t, std::string, std::greater<>> by_register;
    for (const auto& [name, set] : variables_at(code, at))
        by_register.emplace(code[set.at].results[0].index, name);
    Leaves found;
    for (const auto& [index, name] : by_register) found.push_back({Leaf::Kind::variable, name});
    return found;
}

Leaves Lexicon::arrays() const {
    Leaves found;
    for (std::size_t index = 0; index < code.program().regions.size(); ++index)
        if (code.program().regions[index].space == Space::shared)
            found.push_back(
                {.kind = Leaf::Kind::memory, .value = std::int64_t(ptx::region_address(index))});
    return found;
}

void Lexicon::note(Use use, bool plumbing) {
    const std::optional<Leaf> leaf = leaf_at(code, use);
    if (!leaf) return;
    const bool pointer =
        leaf->kind == Leaf::Kind::memory ||
        (leaf->kind == Leaf::Kind::parameter &&
         code.parameters()[std::size_t(leaf->value)].type.kind == ptx::Type::Kind::pointer);
    if (pointer)
        pointers.push_back({use, *leaf});
    else if (is_floating(code[use.at]))
        floats.push_back({use, *leaf});
    else if (is_integer(code[use.at]) && !(plumbing && leaf->kind == Leaf::Kind::number) &&
             !(code[use.at].is(Opcode::shfl) && use.source > 1) &&
             !(code[use.at].is(Opcode::selp) && use.source > 1))
        integers.push_back({use, *leaf});
}

Leaves kin_of(const Lexicon& words, const Mention& mention) {
    const Leaf& leaf = mention.leaf;
    if (leaf.kind == Leaf::Kind::parameter) return words.sizes;
    if (leaf.kind == Leaf::Kind::variable) return words.variables(mention.use.at);
    if (leaf.kind == Leaf::Kind::special) {
        const std::string family = leaf.name.substr(0, leaf.name.find('.'));
        const std::string axis = leaf.name.substr(family.size());
        const std::string start = family.starts_with("%n") ? "%n" : "%";
        return specials({family}) +
               Leaves{special(start + (family.ends_with("tid") ? "ctaid" : "tid") + axis)};
    }
    return Leaves{number(leaf.value - 1), number(leaf.value + 1), number(0)} + words.tiles;
}

Leaves strangers_of(const Lexicon& words, const Mention& mention) {
    const Leaf& leaf = mention.leaf;
    const Leaves extents = specials({"%ntid", "%nctaid"});
    switch (leaf.kind) {
    case Leaf::Kind::parameter: return words.tiles + words.variables(mention.use.at) + extents;
    case Leaf::Kind::variable:
        return all_specials() + words.sizes + words.tiles + Leaves{number(0)};
    case Leaf::Kind::special:
        return Leaves{number(0)} + all_specials() + words.tiles + words.variables(mention.use.at) +
               words.sizes;
    default:
        return extents + words.sizes +
               Leaves{number(2 * leaf.value), number(leaf.value / 2), number(1)} +
               words.variables(mention.use.at) + specials({"%tid"});
    }
}

} // namespace gridlens::infer::edits
