#include <algorithm>
#include <optional>
#include <utility>

#include "core/ptx/lower/liveness.hpp"
#include "core/ptx/lower/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

/// The register that a plain copy reads.
std::optional<Register> copy_source(const Program& program, const Instruction& instruction) {
    if (!instruction.is(Opcode::mov) || instruction.guard || instruction.results.size() != 1 ||
        instruction.sources.size() != 1)
        return std::nullopt;
    const auto* from = std::get_if<Register>(instruction.sources.data());
    const auto& bits = program.register_bits;
    if (from == nullptr || bits[from->index] != bits[instruction.results[0].index])
        return std::nullopt;
    return *from;
}

/// Whether giving `written` the register of `kept` would destroy a value that is still needed.
bool overwrites(const Program& program, Liveness& liveness, Register written, Register kept) {
    bool followed = false;
    for (const std::uint32_t index : liveness.writes[written.index]) {
        const std::optional<Register> from = copy_source(program, program.code[index]);
        if (from == kept || from == written) continue;
        if (!std::exchange(followed, true)) liveness.follow(kept);
        if (liveness.live_after(index)) return true;
    }
    return false;
}

void merge(Program& program, Liveness& liveness, Register old, Register into) {
    const auto rename = [&](Register& reg) { reg = reg == old ? into : reg; };
    for (std::vector<Indices>* mentions : {&liveness.reads, &liveness.writes}) {
        for (const std::uint32_t index : std::exchange((*mentions)[old.index], {})) {
            for_each_read(program.code[index], rename);
            std::ranges::for_each(program.code[index].results, rename);
            (*mentions)[into.index].push_back(index);
        }
    }
}

} // namespace

void initialize_registers(Program& program) {
    Liveness liveness(program);
    std::erase_if(program.variables, [&](const Variable& variable) {
        return liveness.writes[variable.holder.index].empty();
    });
    Code start;
    const auto begin_as = [&](Register reg, std::uint64_t bits) -> Instruction& {
        return start.emplace_back(make_copy(program, reg, Immediate{bits}, program.declared));
    };
    for (const Variable& variable : program.variables)
        begin_as(variable.holder, static_cast<std::uint64_t>(unassigned));
    constexpr std::uint64_t junk = std::uint64_t{junk_word} << 32 | junk_word;
    for (Register reg; reg.index < program.register_bits.size(); ++reg.index)
        if (liveness.follow(reg))
            begin_as(reg, junk >> (64 - program.register_bits[reg.index])).sets_junk = true;
    prepend(program, std::move(start));
}

void coalesce_copies(Program& program) {
    Liveness liveness(program);
    std::vector<bool> holder(program.register_bits.size());
    for (const Variable& variable : program.variables) holder[variable.holder.index] = true;
    std::vector<bool> needless(program.code.size());
    for (std::size_t index = 0; index < needless.size(); ++index) {
        const std::optional<Register> from = copy_source(program, program.code[index]);
        if (!from) continue;
        const Register to = program.code[index].results[0];
        if (holder[to.index]) continue;
        needless[index] = to == *from || (!overwrites(program, liveness, to, *from) &&
                                          !overwrites(program, liveness, *from, to));
        if (needless[index] && to != *from) merge(program, liveness, to, *from);
    }
    remove_marked(program, needless);
}

void renumber_registers(Program& program) {
    const std::vector<std::uint8_t> old_bits = std::exchange(program.register_bits, {});
    std::vector<std::optional<Register>> renamed(old_bits.size());
    const auto rename = [&](Register& reg) {
        if (!renamed[reg.index]) renamed[reg.index] = new_register(program, old_bits[reg.index]);
        reg = *renamed[reg.index];
    };
    for (Instruction& instruction : program.code) {
        for_each_read(instruction, rename);
        std::ranges::for_each(instruction.results, rename);
    }
    for (Variable& variable : program.variables) rename(variable.holder);
}

} // namespace gridlens::ptx::lower
