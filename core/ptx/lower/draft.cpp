#include "core/ptx/lower/draft.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

namespace gridlens::ptx::lower {

Register Draft::address_register(Address address) {
    const Register reg = new_register(program, 64);
    addresses[reg.index] = address;
    return reg;
}

std::optional<Address> Draft::address_in(const Operand& operand) const {
    const auto* reg = std::get_if<Register>(&operand);
    const auto found = reg != nullptr ? addresses.find(reg->index) : addresses.end();
    return found != addresses.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Address> Draft::safe_target(const Instruction& instruction) const {
    if (!instruction.accesses_memory()) return std::nullopt;
    std::optional<Address> target = address_in(instruction.sources[0]);
    if (!target || !target->generic) return std::nullopt;
    const std::int64_t bytes = instruction.access_bytes();
    const std::int64_t room_bytes = program.regions[target->region].size_bytes - bytes;
    if (__builtin_add_overflow(target->byte_offset, instruction.byte_offset, &target->byte_offset))
        return std::nullopt;
    const std::int64_t offset = target->byte_offset;
    const bool is_aligned =
        offset % std::max<std::int64_t>(bytes, instruction.alignment_bytes) == 0;
    return offset >= 0 && offset <= room_bytes && is_aligned ? target : std::nullopt;
}

Register new_register(Program& program, int bits) {
    program.register_bits.push_back(static_cast<std::uint8_t>(bits));
    return {static_cast<std::uint32_t>(program.register_bits.size() - 1)};
}

Instruction make(std::string_view name, std::vector<Register> results, std::vector<Operand> sources,
                 Location location) {
    Instruction made{
        .results = std::move(results), .sources = std::move(sources), .location = location};
    made.rename(name);
    if (made.accesses_memory()) made.alignment_bytes = made.access_bytes();
    return made;
}

Instruction make_copy(const Program& program, Register to, Operand from, Location location) {
    const int bits = program.register_bits[to.index];
    return make(bits == 1 ? "mov.pred" : "mov.b" + std::to_string(bits), {to}, {std::move(from)},
                location);
}

void rewrite(Program& program,
             const std::function<void(std::size_t index, Instruction&&, Code& out)>& expand) {
    Code old = std::move(program.code);
    Code code;
    code.reserve(old.size());
    std::vector<std::uint32_t> moved_to(old.size());
    for (std::size_t index = 0; index < old.size(); ++index) {
        moved_to[index] = static_cast<std::uint32_t>(code.size());
        expand(index, std::move(old[index]), code);
    }
    for (Instruction& instruction : code)
        if (instruction.is(Opcode::bra)) instruction.target = moved_to[instruction.target];
    program.code = std::move(code);
}

void prepend(Program& program, Code start) {
    for (Instruction& instruction : program.code)
        if (instruction.is(Opcode::bra))
            instruction.target += static_cast<std::uint32_t>(start.size());
    program.code.insert(program.code.begin(), std::move_iterator(start.begin()),
                        std::move_iterator(start.end()));
}

bool remove_marked(Program& program, const std::vector<bool>& marked) {
    if (std::ranges::count(marked, true) == 0) return false;
    rewrite(program, [&](std::size_t index, Instruction&& instruction, Code& out) {
        if (!marked[index]) out.push_back(std::move(instruction));
    });
    return true;
}

bool in_space(const Instruction& test, Space space) {
    switch (space) {
    case Space::shared: return test.has("shared");
    case Space::local: return test.has("local");
    case Space::constant: return test.has("const");
    case Space::parameter: return test.has("param") || test.has("global");
    default: return test.has("global");
    }
}

bool falls_through(const Instruction& instruction) {
    return instruction.guard || !instruction.is(Opcode::bra, Opcode::exit);
}

} // namespace gridlens::ptx::lower
