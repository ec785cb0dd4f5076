#include "core/ptx/lower/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

bool is_jump(const Instruction& instruction) {
    return instruction.is(Opcode::bra) && !instruction.guard;
}

/// A branch to an `exit` becomes one, at the line of the last jump on the way: for a `return`
/// statement that is its own line, rather than the kernel's closing brace.
bool thread_branches(Code& code) {
    bool changed = false;
    for (Instruction& branch : code) {
        if (!branch.is(Opcode::bra)) continue;
        std::uint32_t target = branch.target;
        Location last_jump = branch.location;
        std::size_t hops = 0;
        for (; is_jump(code[target]) && hops < code.size(); ++hops) {
            last_jump = code[target].location;
            target = code[target].target;
        }
        if (hops == code.size()) continue; // an empty endless loop
        changed |= target != branch.target;
        branch.target = target;
        if (code[target].is(Opcode::exit) && !code[target].guard) {
            const bool closing_brace = code[target].location == code.back().location;
            branch.opcode = Opcode::exit;
            branch.target = 0;
            branch.location = closing_brace ? last_jump : code[target].location;
            changed = true;
        }
    }
    return changed;
}

std::vector<bool> branch_targets(const Code& code) {
    std::vector<bool> targets(code.size());
    for (const Instruction& instruction : code)
        if (instruction.is(Opcode::bra)) targets[instruction.target] = true;
    return targets;
}

/// -G writes an `if` as: not q, p; @q bra else; bra then. That is: @!p bra else.
bool simplify_conditions(Program& program) {
    Code& code = program.code;
    const std::vector<bool> targets = branch_targets(code);
    std::vector<bool> needless(code.size());
    bool changed = false;
    for (std::size_t index = 0; index < code.size(); ++index) {
        Instruction& branch = code[index];
        if (branch.guard && index > 0 && !targets[index]) {
            const Instruction& before = code[index - 1];
            const bool negates = before.is(Opcode::bit_not) && !before.guard &&
                                 before.sources.size() == 1 &&
                                 before.results == std::vector{branch.guard->predicate};
            const Register* plain =
                negates ? std::get_if<Register>(before.sources.data()) : nullptr;
            if (plain != nullptr && *plain != branch.guard->predicate) {
                branch.guard = {*plain, !branch.guard->negated};
                changed = true;
            }
        }
        if (!branch.is(Opcode::bra)) continue;
        needless[index] = branch.target == index + 1;
        if (branch.guard && branch.target == index + 2 && !targets[index + 1] &&
            !falls_through(code[index + 1])) {
            code[index + 1].guard = {branch.guard->predicate, !branch.guard->negated};
            needless[index++] = true;
        }
    }
    return remove_marked(program, needless) || changed;
}

bool drop_unreachable(Program& program) {
    const Code& code = program.code;
    std::vector<bool> unreachable(code.size(), true);
    for (std::vector<std::size_t> pending{0}; !pending.empty();) {
        std::size_t index = pending.back();
        pending.pop_back();
        for (; unreachable[index]; ++index) {
            unreachable[index] = false;
            if (code[index].is(Opcode::bra)) pending.push_back(code[index].target);
            if (!falls_through(code[index])) break;
        }
    }
    return remove_marked(program, unreachable);
}

} // namespace

bool fold_jumps(Program& program) {
    bool changed = thread_branches(program.code);
    changed |= drop_unreachable(program);
    changed |= simplify_conditions(program);
    return changed;
}

} // namespace gridlens::ptx::lower
