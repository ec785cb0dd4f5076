#include "core/infer/edits/rewrites.hpp"

#include <fmt/format.h>

#include "core/infer/edits/patch.hpp"
#include <algorithm>
#include <span>

namespace gridlens::infer::edits {
namespace {

bool adds_data(const CodeMap& code, Use addend) {
    const auto from = code.definition(addend);
    if (!from || *from >= addend.at || code.parameter_loaded_by(*from)) return false;
    return code[*from].is(Opcode::ld) ||
           (code[*from].is(Opcode::mul) && adds_data(code, {*from, 0}));
}

/// Sets the sum to zero on the way into the loop, but not on the way round it.
void zero_before(Patch& patch, const CodeMap& code, const Sum& sum, Loop loop) {
    const auto reg = std::get<ptx::Register>(code.operand(sum.use));
    patch.append(loop.first - 1, fmt::format("mov.b{}", code.program().register_bits[reg.index]),
                 {reg}, {ptx::Immediate{0}});
}

bool cuts_to_int(const ptx::Instruction& instruction) {
    return instruction.is_exactly(Opcode::cvt, {"rzi", "s32", "f32"});
}

/// Each int that is cut from a float keeps the float's bits instead.
ptx::Program with_ints_as_floats(const CodeMap& code) {
    Patch patch(code.program());
    for (CodeIndex at = 0; at < code.size(); ++at)
        if (cuts_to_int(code[at]) || code[at].is_exactly(Opcode::cvt, {"rn", "f32", "s32"}))
            patch.rename(at, "mov.b32");
    return std::move(patch).finish();
}

} // namespace

std::vector<Sum> sums_in(const CodeMap& code) {
    std::vector<Sum> sums;
    for (CodeIndex at = 0; at < code.size(); ++at) {
        if (!code[at].is(Opcode::add, Opcode::fma)) continue;
        const std::vector<Loop> loops = code.loops_around(at);
        if (loops.size() < 2 || !(is_floating(code[at]) || adds_data(code, {at, 1}))) continue;
        for (std::size_t source = 0; source < code[at].sources.size(); ++source)
            if (const auto& from = code.definitions({at, source});
                from.size() > 1 && from.front() < loops.front().first && from.back() >= at)
                sums.push_back({{at, source}, loops});
    }
    return sums;
}

std::optional<CodeIndex> reset_of(const CodeMap& code, const Sum& sum) {
    for (const CodeIndex from : code.definitions(sum.use))
        if (code[from].is(Opcode::mov) &&
            code[from].sources[0] == ptx::Operand{ptx::Immediate{0}} && sum.loops[1].contains(from))
            return from;
    return std::nullopt;
}

ptx::Program with_reset_outside(const CodeMap& code, const Sum& sum, CodeIndex reset) {
    Patch patch(code.program());
    patch[reset].sources = {code.operand(sum.use)};
    zero_before(patch, code, sum, sum.loops[1]);
    return std::move(patch).finish();
}

ptx::Program with_reset_before(const CodeMap& code, const Sum& sum, Loop loop) {
    Patch patch(code.program());
    zero_before(patch, code, sum, loop);
    return std::move(patch).finish();
}

std::optional<std::size_t> region_of(const CodeMap& code, CodeIndex access) {
    const auto memory = code[access].accesses_memory() ? code.memory_of(access) : std::nullopt;
    return memory ? memory->region : std::nullopt;
}

std::vector<CodeIndex> accesses_in(const CodeMap& code, std::size_t region) {
    std::vector<CodeIndex> accesses;
    for (CodeIndex at = 0; at < code.size(); ++at)
        if (region_of(code, at) == region) accesses.push_back(at);
    return accesses;
}

ptx::Program with_indices_exchanged(const CodeMap& code, CodeIndex access, std::size_t region) {
    const ptx::Region& tile = code.program().regions[region];
    const auto cell_bytes = static_cast<std::uint64_t>(tile.element_bytes);
    const auto row_bytes = cell_bytes * static_cast<std::uint64_t>(tile.extents[1]);
    const std::uint64_t start = ptx::region_address(region);
    Patch patch(code.program());
    const auto compute = [&](std::string_view name, const ptx::Operand& left, std::uint64_t right) {
        return patch.compute(access, name, 64, {left, ptx::Immediate{right}});
    };
    const auto offset = compute("sub.s64", code.operand({access, 0}),
                                start - static_cast<std::uint64_t>(code[access].byte_offset));
    const auto row = compute("div.s64", offset, row_bytes);
    const auto column = compute("div.s64", compute("rem.s64", offset, row_bytes), cell_bytes);
    const auto mirrored = patch.compute(
        access, "add.s64", 64,
        {compute("mul.lo.s64", column, row_bytes), compute("mul.lo.s64", row, cell_bytes)});
    const auto address = compute("add.s64", mirrored, start);
    patch[access].sources[0] = address;
    patch[access].byte_offset = 0;
    return std::move(patch).finish();
}

std::vector<Rewrite> rewrites_of(const CodeMap& code) {
    std::vector<Rewrite> all;
    for (const Sum& sum : sums_in(code)) {
        if (const std::optional<CodeIndex> reset = reset_of(code, sum))
            all.push_back({*reset, [=, &code] { return with_reset_outside(code, sum, *reset); }});
        for (const Loop loop : std::span(sum.loops).first(sum.loops.size() - 1))
            all.push_back({sum.use.at, [=, &code] { return with_reset_before(code, sum, loop); }});
    }
    for (std::size_t region = 0; const ptx::Region& tile : code.program().regions) {
        if (tile.space == Space::shared && tile.extents.size() == 2)
            for (const CodeIndex at : accesses_in(code, region))
                all.push_back(
                    {at, [=, &code] { return with_indices_exchanged(code, at, region); }});
        ++region;
    }
    const auto& instructions = code.program().code;
    if (const auto cut = std::ranges::find_if(instructions, cuts_to_int); cut != instructions.end())
        all.push_back({static_cast<CodeIndex>(cut - instructions.begin()),
                       [&code] { return with_ints_as_floats(code); }});
    return all;
}

} // namespace gridlens::infer::edits
