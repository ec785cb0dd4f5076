#include "core/ptx/debug_info.hpp"

#include <climits>
#include <ranges>

namespace gridlens::ptx {
namespace {

using dwarf::Attribute;
using dwarf::Entry;
using dwarf::Tag;
using dwarf::Tree;

/// Damaged data can make a type its own pointee.
constexpr int max_type_depth = 32;

struct Unqualified {
    const Entry* entry = nullptr; ///< null for void
    bool is_const = false;
};

/// The type of `owner`, through typedefs and qualifiers.
Unqualified type_entry(const Tree& tree, const Entry& owner) {
    Unqualified type{&owner};
    for (int depth = 0; depth < max_type_depth; ++depth) {
        type.entry = tree.reference(*type.entry, Attribute::type);
        if (type.entry == nullptr) return type;
        switch (type.entry->tag) {
        case Tag::const_type: type.is_const = true; break;
        case Tag::typedef_type:
        case Tag::volatile_type:
        case Tag::restrict_type: break;
        case Tag::unspecified_type: return {nullptr, type.is_const};
        default: return type;
        }
    }
    return {};
}

Type::Kind kind_of_encoding(std::uint64_t encoding) {
    switch (encoding) {
    case 0x02: return Type::Kind::boolean;
    case 0x04: return Type::Kind::floating;
    case 0x05:
    case 0x06: return Type::Kind::signed_int;
    case 0x07:
    case 0x08: return Type::Kind::unsigned_int;
    default: return Type::Kind::other;
    }
}

std::int64_t small_number(const Tree& tree, const Entry& entry, Attribute attribute) {
    return static_cast<std::int64_t>(tree.number(entry, attribute) & INT_MAX);
}

Type described_type(const Tree& tree, const Entry* entry, int depth = 0) {
    if (entry == nullptr || depth == max_type_depth) return {.spelling = "void"};
    Type type{.size_bytes = small_number(tree, *entry, Attribute::byte_size),
              .spelling = std::string(tree.name(*entry))};
    if (entry->tag == Tag::base_type)
        type.kind = kind_of_encoding(tree.number(*entry, Attribute::encoding));
    if (entry->tag == Tag::enumeration_type) type.kind = Type::Kind::signed_int;
    const bool pointer = entry->tag == Tag::pointer_type || entry->tag == Tag::reference_type;
    if (!pointer && entry->tag != Tag::array_type) return type;
    const Unqualified inner = type_entry(tree, *entry);
    const Type element = described_type(tree, inner.entry, depth + 1);
    const std::string spelling = (inner.is_const ? "const " : "") + element.spelling;
    if (pointer) return {Type::Kind::pointer, 8, spelling + "*"};
    // A parameter `float a[][N]` takes the same buffers as a `float*`.
    return {element.kind, element.size_bytes, spelling + "[]"};
}

Parameter described_parameter(const Tree& tree, const Entry& entry) {
    const Entry* type = type_entry(tree, entry).entry;
    Parameter parameter{std::string(tree.name(entry)), described_type(tree, type)};
    if (parameter.type.kind == Type::Kind::pointer) {
        const Unqualified pointee = type_entry(tree, *type);
        if (pointee.entry != nullptr) parameter.pointee = described_type(tree, pointee.entry);
        parameter.pointee_const = parameter.type.spelling.starts_with("const ");
    }
    return parameter;
}

std::vector<Parameter> described_members(const Tree& tree, const Entry& owner) {
    constexpr int max_structs = 256;
    std::vector<Parameter> members;
    std::vector<std::pair<const Entry*, Parameter>> structs{
        {&owner, described_parameter(tree, owner)}};
    for (std::size_t next = 0; next < structs.size() && next < max_structs; ++next) {
        const auto [holder, outer] = structs[next];
        const Entry* type = type_entry(tree, *holder).entry;
        if (type == nullptr) continue;
        for (const Entry* child : type->children) {
            const std::optional<std::uint64_t> offset = tree.member_byte_offset(*child);
            if (child->tag != Tag::member || !offset) continue;
            Parameter member = described_parameter(tree, *child);
            member.name = outer.name + "." + member.name;
            member.byte_offset = outer.byte_offset + static_cast<std::int64_t>(*offset & INT_MAX);
            if (member.type.kind == Type::Kind::other)
                structs.emplace_back(child, member);
            else if (!member.type.spelling.ends_with("[]"))
                members.push_back(member);
        }
    }
    return members;
}

syntax::Position declared_at(const Tree& tree, const Entry& entry) {
    return {small_number(tree, entry, Attribute::decl_file),
            static_cast<int>(small_number(tree, entry, Attribute::decl_line))};
}

std::optional<DebugVariable> described_integer(const Tree& tree, const Entry& entry) {
    const Entry* type_of = type_entry(tree, entry).entry;
    if (type_of == nullptr || type_of->tag != Tag::base_type) return std::nullopt;
    const Type type = described_type(tree, type_of);
    if (type.kind != Type::Kind::signed_int && type.kind != Type::Kind::unsigned_int)
        return std::nullopt;
    if (type.size_bytes != 2 && type.size_bytes != 4 && type.size_bytes != 8) return std::nullopt;
    const char* sign = type.kind == Type::Kind::signed_int ? "s" : "u";
    return DebugVariable{.name = tree.name(entry),
                         .declared = declared_at(tree, entry),
                         .type = sign + std::to_string(8 * type.size_bytes),
                         .places = tree.places(entry)};
}

DebugFunction described_function(const Tree& tree, const Entry& entry) {
    DebugFunction function{declared_at(tree, entry)};
    std::vector<std::pair<const Entry*, bool>> pending{{&entry, true}};
    while (!pending.empty()) {
        const auto [next, outermost] = pending.back();
        pending.pop_back();
        const bool is_parameter = outermost && next->tag == Tag::formal_parameter;
        if (is_parameter) {
            function.parameters.push_back(described_parameter(tree, *next));
            function.parameters.back().members = described_members(tree, *next);
        }
        if (next->tag == Tag::formal_parameter || next->tag == Tag::variable) {
            if (auto integer = described_integer(tree, *next)) {
                integer->is_parameter = is_parameter;
                function.integers.push_back(std::move(*integer));
            }
        }
        const bool own = next == &entry || next->tag == Tag::parameter_pack;
        if (own || next->tag == Tag::lexical_block || next->tag == Tag::inlined_subroutine)
            for (const auto& child : next->children | std::views::reverse)
                pending.emplace_back(child, outermost && own);
    }
    return function;
}

DebugMemory described_memory(const Tree& tree, const Entry& variable) {
    DebugMemory memory{std::string(tree.name(variable))};
    const Entry* type = type_entry(tree, variable).entry;
    for (int depth = 0; type != nullptr && type->tag == Tag::array_type && depth < max_type_depth;
         ++depth) {
        for (const Entry* range : type->children)
            memory.extents.push_back(tree.find(*range, Attribute::upper_bound) != nullptr
                                         ? small_number(tree, *range, Attribute::upper_bound) + 1
                                         : small_number(tree, *range, Attribute::count));
        type = type_entry(tree, *type).entry;
    }
    const Type element = described_type(tree, type);
    memory.element_bytes = element.size_bytes;
    memory.element_type = element_type_named(element.spelling);
    return memory;
}

} // namespace

DebugInfo::DebugInfo(const syntax::File& file) {
    const Tree tree(file);
    for (const auto& [offset, entry] : tree.entries()) {
        if (const dwarf::Value* start = tree.find(entry, Attribute::low_pc);
            start != nullptr && entry.tag == Tag::subprogram)
            functions_[start->text] = described_function(tree, entry);
        if (entry.tag != Tag::variable) continue;
        for (const dwarf::Place& place : tree.places(entry)) {
            if (place.symbol.empty()) continue;
            DebugMemory memory = described_memory(tree, entry);
            if (!place.symbol.starts_with("__local_depot")) {
                memories_[place.symbol] = std::move(memory);
            } else {
                frames_[place.symbol][static_cast<std::int64_t>(place.byte_offset & INT_MAX)] =
                    std::move(memory);
            }
        }
    }
}

const DebugFunction& DebugInfo::of(const syntax::Function& function) const {
    static const DebugFunction unknown;
    for (const syntax::Statement& statement : function.body) {
        if (const auto* label = std::get_if<syntax::Label>(&statement)) {
            const auto found = functions_.find(label->name);
            return found != functions_.end() ? found->second : unknown;
        }
    }
    return unknown;
}

std::map<std::int64_t, DebugMemory> DebugInfo::variables_in(std::string_view frame) const {
    return frames_.contains(frame) ? frames_.at(frame) : std::map<std::int64_t, DebugMemory>();
}

const DebugMemory* DebugInfo::memory(std::string_view symbol) const {
    const auto found = memories_.find(symbol);
    return found != memories_.end() ? &found->second : nullptr;
}

} // namespace gridlens::ptx
