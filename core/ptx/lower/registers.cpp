#include <algorithm>
#include <optional>
#include <utility>

#include "core/ptx/lower/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

using Indices = std::vector<std::uint32_t>;

bool assigns(const Instruction& instruction, Register reg) {
    return std::ranges::count(instruction.results, reg) > 0;
}

/// Where each register is live, worked out for one register at a time: nearly all of them live for
/// a few instructions, so that costs far less than a table of all.
class Liveness {
public:
    explicit Liveness(const Program& program)
        : reads(program.register_bits.size()), writes(program.register_bits.size()),
          code_(program.code), predecessors_(code_.size()), live_after_(code_.size()) {
        for (std::uint32_t index = 0; index < code_.size(); ++index) {
            const Instruction& instruction = code_[index];
            if (instruction.is(Opcode::bra)) predecessors_[instruction.target].push_back(index);
            if (falls_through(instruction)) predecessors_[index + 1].push_back(index);
            for_each_read(instruction, [&](Register reg) { reads[reg.index].push_back(index); });
            for (const Register result : instruction.results) writes[result.index].push_back(index);
        }
    }

    /// Makes `reg` the subject of live_after(), and says whether it is live at the kernel's start.
    bool follow(Register reg) {
        ++subject_;
        bool at_start = false;
        for (Indices pending = reads[reg.index]; !pending.empty();) {
            const std::uint32_t index = pending.back();
            pending.pop_back();
            at_start |= index == 0;
            for (const std::uint32_t before : predecessors_[index]) {
                if (std::exchange(live_after_[before], subject_) == subject_) continue;
                if (code_[before].guard || !assigns(code_[before], reg)) pending.push_back(before);
            }
        }
        return at_start;
    }

    [[nodiscard]] bool live_after(std::uint32_t index) const {
        return live_after_[index] == subject_;
    }

    std::vector<Indices> reads, writes; ///< by register

private:
    const Code& code_;
    std::vector<Indices> predecessors_;
    std::vector<std::uint32_t> live_after_;
    std::uint32_t subject_ = 0;
};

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
