#include "core/ptx/lower/guesses.hpp"

#include <algorithm>

namespace gridlens::ptx::lower {
namespace {

/// `operand`, and every operand that it may be a copy of.
std::vector<Operand> copy_origins(const Program& program, const Operand& operand) {
    std::vector<Operand> origins{operand};
    for (std::size_t next = 0; next < origins.size(); ++next)
        for (const Instruction& copy : program.code)
            if (copy.is(Opcode::mov) && copy.results.size() == 1 && copy.sources.size() == 1 &&
                origins[next] == Operand{copy.results[0]} &&
                std::ranges::count(origins, copy.sources[0]) == 0)
                origins.push_back(copy.sources[0]);
    return origins;
}

bool share_an_origin(const std::vector<Operand>& some, const std::vector<Operand>& others) {
    return std::ranges::find_first_of(some, others) != some.end();
}

} // namespace

void mark_swap_guesses(Program& program) {
    for (const Instruction& swap : program.code) {
        if (!swap.is(Opcode::atom) || !swap.has("cas") || swap.sources.size() < 2) continue;
        const std::vector<Operand> address = copy_origins(program, swap.sources[0]);
        const std::vector<Operand> guess = copy_origins(program, swap.sources[1]);
        for (Instruction& load : program.code)
            if (load.is(Opcode::ld) && load.modifiers.size() == 1 && load.results.size() == 1 &&
                load.byte_offset == swap.byte_offset &&
                std::ranges::count(guess, Operand{load.results[0]}) > 0 &&
                share_an_origin(address, copy_origins(program, load.sources[0])))
                load.modifiers.insert(load.modifiers.begin(), "volatile");
    }
}

} // namespace gridlens::ptx::lower
