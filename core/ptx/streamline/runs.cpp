// What the passes know of straight runs.
#include <algorithm>

#include "core/ptx/streamline/passes.hpp"

namespace gridlens::ptx::lower {

std::vector<bool> run_starts(const Code& code) {
    std::vector<bool> starts(code.size() + 1);
    starts.front() = starts.back() = true;
    for (std::size_t index = 0; index < code.size(); ++index) {
        if (code[index].is(Opcode::bra)) starts[code[index].target] = true;
        if (code[index].does(effect::diverts)) starts[index + 1] = true;
    }
    return starts;
}

std::vector<bool> lasting_registers(const Program& program) {
    const std::vector<bool> starts = run_starts(program.code);
    std::vector<bool> lasting(program.register_bits.size());
    for (const Variable& variable : program.variables) lasting[variable.holder.index] = true;
    std::vector<std::size_t> set_in_run(lasting.size());
    std::size_t run = 0;
    const auto need = [&](Register reg) {
        if (set_in_run[reg.index] != run) lasting[reg.index] = true;
    };
    for (std::size_t index = 0; index < program.code.size(); ++index) {
        const Instruction& instruction = program.code[index];
        if (starts[index]) ++run;
        for_each_read(instruction, need);
        if (sets_outright(instruction))
            set_in_run[instruction.results[0].index] = run;
        else
            std::ranges::for_each(instruction.results, need);
    }
    return lasting;
}

bool is_pure(const Instruction& instruction) {
    const auto is_special = [](const Operand& source) {
        return std::holds_alternative<Special>(source);
    };
    using enum Opcode;
    return instruction.results.size() == 1 && !instruction.does(effect::any) &&
           !instruction.is(addc, subc, madc, activemask) && !instruction.has("cc") &&
           std::ranges::none_of(instruction.sources, is_special);
}

} // namespace gridlens::ptx::lower
