#include "core/ptx/program.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "core/base/text.hpp"

namespace gridlens::ptx {

int bits_of(std::string_view type) {
    static constexpr auto types = std::to_array<std::pair<std::string_view, int>>({
        {"pred", 1},  {"b8", 8},     {"u8", 8},      {"s8", 8},     {"b16", 16},   {"u16", 16},
        {"s16", 16},  {"f16", 16},   {"bf16", 16},   {"b32", 32},   {"u32", 32},   {"s32", 32},
        {"f32", 32},  {"b64", 64},   {"u64", 64},    {"s64", 64},   {"f64", 64},   {"b128", 128},
        {"tf32", 32}, {"f16x2", 32}, {"bf16x2", 32}, {"u16x2", 32}, {"s16x2", 32},
    });
    for (const auto& [name, bits] : types)
        if (name == type) return bits;
    return 0;
}

bool Instruction::is_exactly(Opcode wanted, std::initializer_list<std::string_view> with) const {
    return opcode == wanted && std::ranges::equal(modifiers, with);
}

bool Instruction::has(std::string_view modifier) const {
    return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::string_view Instruction::type() const {
    for (const std::string& modifier : modifiers | std::views::reverse)
        if (bits_of(modifier) != 0) return modifier;
    return {};
}

std::uint32_t Instruction::access_bytes() const {
    int components = 1;
    if (has("v2")) components = 2;
    if (has("v4")) components = 4;
    if (has("v8")) components = 8;
    return static_cast<std::uint32_t>(components * bits_of(type()) / 8);
}

std::string Instruction::name() const {
    std::string whole(name_of(opcode));
    for (const std::string& modifier : modifiers) whole += "." + modifier;
    return whole;
}

void Instruction::rename(std::string_view name) {
    const std::vector<std::string_view> words = split(name, '.');
    opcode = opcode_named(words.front());
    modifiers = std::vector<std::string>(words.begin() + 1, words.end());
}

Program placed_at(Program program, const SourceLine& where) {
    program.files = {where.file};
    program.declared = {0, where.line};
    for (Instruction& instruction : program.code) instruction.location = program.declared;
    for (Variable& variable : program.variables) variable.declared = program.declared;
    return program;
}

Error reason_to_give_up(const Program& program, const Instruction& give_up) {
    if (!give_up.modifiers.empty())
        return unsupported(program, give_up.location, give_up.modifiers[0]);
    return {program.source_line(give_up.location), "the kernel's recursion goes deeper than the " +
                                                       std::to_string(max_call_depth) +
                                                       " calls that gridlens can follow"};
}

Error unsupported(const Program& program, const Instruction& instruction) {
    return unsupported(program, instruction.location, "the instruction " + instruction.name());
}

Error unsupported(const Program& program, Location location, const std::string& what) {
    const bool from_library =
        what.starts_with("the instruction cvt") &&
        (what.find("e4m3") != std::string::npos || what.find("e5m2") != std::string::npos);
    return {program.source_line(location),
            "the kernel can reach " + what + ", which gridlens cannot run or trace" +
                (from_library && program.target != "sm_75"
                     ? ". With --arch sm_75, CUDA's headers do without it."
                     : "")};
}

} // namespace gridlens::ptx
