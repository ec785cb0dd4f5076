#include "core/ptx/vectors.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "core/ptx/source.hpp"

namespace gridlens::ptx {
namespace {

/// Scalar loads or stores of one width from one pointer, at adjoining offsets in ascending order.
using Row = std::vector<std::size_t>;

/// A register's value as a constant distance from the result of some instruction.
struct Pointer {
    std::size_t origin = 0;
    std::uint64_t byte_offset = 0;
};

/// By instruction: where each scalar load or store through a register goes.
std::map<std::size_t, Pointer> scalar_targets(const Program& program) {
    std::map<std::size_t, Pointer> targets;
    std::vector<Pointer> pointers(program.register_bits.size());
    std::size_t origins = 0;
    for (std::size_t index = 0; index < program.code.size(); ++index) {
        const Instruction& step = program.code[index];
        const auto* base =
            step.sources.empty() ? nullptr : std::get_if<Register>(step.sources.data());
        const bool scalar =
            step.is(Opcode::ld, Opcode::st) && step.results.size() + step.sources.size() == 2;
        const bool made_by_lowering = step.has("copied") || step.has("pending") ||
                                      step.has("fragment") || step.has("mbarrier");
        if (scalar && !made_by_lowering && base != nullptr) {
            targets[index] = pointers[base->index];
            targets[index].byte_offset += static_cast<std::uint64_t>(step.byte_offset);
        }
        const bool adds = step.is(Opcode::add) && step.sources.size() == 2 && base != nullptr;
        const auto* distance = adds ? std::get_if<Immediate>(&step.sources[1]) : nullptr;
        for (const Register result : step.results) {
            pointers[result.index] =
                distance != nullptr && result != *base
                    ? Pointer{pointers[base->index].origin,
                              pointers[base->index].byte_offset + distance->bits}
                    : Pointer{++origins};
        }
    }
    return targets;
}

std::vector<Row> adjoining_scalars(const Program& program,
                                   const std::map<std::size_t, Pointer>& targets, bool by_line) {
    using Family = std::tuple<std::size_t, int, Opcode, std::uint32_t>;
    std::map<Family, std::map<std::int64_t, std::size_t>> families;
    for (const auto& [index, target] : targets) {
        const Instruction& access = program.code[index];
        families[{target.origin, by_line ? access.location.line : 0, access.opcode,
                  access.access_bytes()}]
            .emplace(static_cast<std::int64_t>(target.byte_offset), index);
    }
    std::vector<Row> rows;
    for (const auto& [family, members] : families) {
        std::optional<std::uint64_t> next_offset;
        for (const auto& [byte_offset, index] : members) {
            const auto offset = static_cast<std::uint64_t>(byte_offset);
            if (next_offset != offset) rows.emplace_back();
            rows.back().push_back(index);
            next_offset = offset + program.code[index].access_bytes();
        }
    }
    std::erase_if(rows, [](const Row& row) { return row.size() < 2; });
    return rows;
}

struct VectorAccess {
    SourceLine where;
    Opcode opcode{};
    std::uint32_t bytes = 0;

    auto operator<=>(const VectorAccess&) const = default;
};

/// Global and shared ones only: the optimizer makes vectors of local arrays, which it aligns
/// itself.
std::set<VectorAccess> vector_accesses(const Source& optimized, std::string_view kernel) {
    std::set<VectorAccess> found;
    for (const syntax::Function& function : optimized.file.functions) {
        // Not by symbol: that of an anonymous namespace differs from one compile to the next.
        if (function.entry && plain_name(function.name) != plain_name(kernel)) continue;
        for (const syntax::Statement& statement : function.body) {
            const auto* operation = std::get_if<syntax::Operation>(&statement);
            if (operation == nullptr ||
                (operation->opcode != Opcode::ld && operation->opcode != Opcode::st))
                continue;
            const Instruction access{
                .modifiers = {operation->modifiers.begin(), operation->modifiers.end()}};
            if (!(access.has("v2") || access.has("v4")) || access.has("local") ||
                access.has("param"))
                continue;
            for (const syntax::Position position : {operation->position, operation->inlined_at})
                if (const std::optional<Location> at = optimized.user_location(position))
                    found.insert({{optimized.user_files[at->file], at->line},
                                  operation->opcode,
                                  access.access_bytes()});
        }
    }
    return found;
}

/// Marks the vectors that make up a row, and says whether it had any.
bool mark_vectors(Program& program, const Row& row, const std::set<VectorAccess>& vectors) {
    bool marked = false;
    for (const std::uint32_t bytes : {16U, 8U}) {
        // In a row that is no whole number of vectors, nothing says where one starts.
        const std::size_t parts = bytes / program.code[row[0]].access_bytes();
        if (parts < 2 || row.size() % parts != 0) continue;
        const auto is_vector_there = [&](std::size_t index) {
            const Instruction& access = program.code[index];
            return vectors.contains({program.source_line(access.location), access.opcode, bytes});
        };
        for (std::size_t first = 0; first < row.size(); first += parts) {
            if (std::ranges::none_of(std::span(row).subspan(first, parts), is_vector_there))
                continue;
            std::uint32_t& alignment = program.code[row[first]].alignment_bytes;
            alignment = std::max(alignment, bytes);
            marked = true;
        }
    }
    return marked;
}

} // namespace

bool may_hide_vectors(const Program& program) {
    return !adjoining_scalars(program, scalar_targets(program), false).empty();
}

void restore_vector_alignment(Program& program, const Compiled& optimized) {
    const Source source(optimized);
    const std::set<VectorAccess> vectors = vector_accesses(source, program.symbol);
    std::map<std::size_t, Pointer> targets = scalar_targets(program);
    // Most vectors stand on one line, which sets them apart from the scalars beside them. The rest
    // are assigned member by member, over several.
    for (const bool by_line : {true, false})
        for (const Row& row : adjoining_scalars(program, targets, by_line))
            if (mark_vectors(program, row, vectors))
                for (const std::size_t index : row) targets.erase(index);
}

std::set<std::size_t> later_vector_parts(const Program& program) {
    const std::map<std::size_t, Pointer> targets = scalar_targets(program);
    std::set<std::size_t> parts;
    for (const auto& [first, start] : targets) {
        const Instruction& vector = program.code[first];
        const std::uint32_t part_bytes = vector.access_bytes();
        for (std::uint32_t byte = part_bytes; byte < vector.alignment_bytes; byte += part_bytes) {
            // Of several accesses to that place, the nearest.
            std::optional<std::size_t> part;
            const auto distance = [&](std::size_t index) {
                return std::max(index, first) - std::min(index, first);
            };
            for (const auto& [index, target] : targets) {
                if (target.origin != start.origin || target.byte_offset != start.byte_offset + byte)
                    continue;
                const Instruction& other = program.code[index];
                if (other.opcode == vector.opcode && other.access_bytes() == part_bytes &&
                    !parts.contains(index) && (!part || distance(index) < distance(*part)))
                    part = index;
            }
            if (part) parts.insert(*part);
        }
    }
    return parts;
}

} // namespace gridlens::ptx
