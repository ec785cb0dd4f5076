#include "core/ptx/code_map.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace gridlens::ptx {
namespace {

using CodeIndices = std::vector<CodeIndex>;

bool is_branch(const Instruction& instruction) { return instruction.is(Opcode::bra, Opcode::exit); }

std::vector<CodeIndices> predecessors_in(const std::vector<Instruction>& code) {
    std::vector<CodeIndices> before(code.size() + 1);
    for (CodeIndex at = 0; at < code.size(); ++at) {
        if (code[at].is(Opcode::bra)) before[code[at].target].push_back(at);
        if (!is_branch(code[at]) || code[at].guard) before[at + 1].push_back(at);
    }
    return before;
}

/// Those of a register's `assignments` whose value can still be there at `at`.
CodeIndices reaching(const std::vector<Instruction>& code,
                     const std::vector<CodeIndices>& predecessors, const CodeIndices& assignments,
                     CodeIndex at) {
    if (assignments.size() == 1) return {assignments.front()};
    CodeIndices found;
    std::vector<bool> seen(code.size());
    for (CodeIndices pending = predecessors[at]; !pending.empty();) {
        const CodeIndex place = pending.back();
        pending.pop_back();
        if (seen[place]) continue;
        seen[place] = true;
        const bool assigns = std::ranges::binary_search(assignments, place);
        if (assigns) found.push_back(place);
        if (!assigns || code[place].guard)
            pending.insert(pending.end(), predecessors[place].begin(), predecessors[place].end());
    }
    std::ranges::sort(found);
    return found;
}

} // namespace

bool is_integer(const Instruction& instruction) {
    const std::string_view type = instruction.type();
    return type.size() == 3 && type[0] != 'f';
}

bool is_floating(const Instruction& instruction) {
    return instruction.type() == "f32" || instruction.type() == "f64";
}

std::optional<std::size_t> region_at(const Program& program, std::uint64_t address) {
    const std::size_t region = window_of(address) - std::size_t{first_region_window};
    return region < program.regions.size() ? std::optional(region) : std::nullopt;
}

CodeMap::CodeMap(const Program& program)
    : program_(program), parameters_(program.parameters), definitions_(size()), readers_(size()),
      namings_(size()), variable_by_holder_(program.register_bits.size()) {
    for (const Parameter& parameter : program.parameters)
        parameters_.insert(parameters_.end(), parameter.members.begin(), parameter.members.end());
    for (std::size_t variable = 0; variable < program.variables.size(); ++variable)
        variable_by_holder_[program.variables[variable].holder.index] = variable;
    for (CodeIndex at = 0; at < size(); ++at)
        if (is_branch(program.code[at])) branches_.push_back(at);
    find_definitions();
    find_names();
}

void CodeMap::find_definitions() {
    const auto& code = program_.code;
    const std::vector<CodeIndices> predecessors = predecessors_in(code);
    std::vector<CodeIndices> assignments(program_.register_bits.size());
    for (CodeIndex at = 0; at < size(); ++at)
        for (const Register result : code[at].results) assignments[result.index].push_back(at);

    for (CodeIndex at = 0; at < size(); ++at) {
        const std::size_t count = code[at].sources.size();
        definitions_[at].resize(count + 1);
        if (const auto& guard = code[at].guard)
            definitions_[at][count] =
                reaching(code, predecessors, assignments[guard->predicate.index], at);
        for (std::size_t source = 0; source < count; ++source) {
            const auto* reg = std::get_if<Register>(&code[at].sources[source]);
            if (!reg) continue;
            definitions_[at][source] = reaching(code, predecessors, assignments[reg->index], at);
            if (records_variable(at)) continue;
            for (const CodeIndex from : definitions_[at][source])
                readers_[from].push_back({at, source});
        }
    }
}

void CodeMap::find_names() {
    for (CodeIndex at = 0; at < size(); ++at) {
        if (!records_variable(at)) continue;
        const std::size_t variable = *variable_by_holder_[program_.code[at].results[0].index];
        for (const CodeIndex from : definitions({at, 0})) namings_[from].push_back({variable, at});
    }
    // The constant that a loop counter starts from is named only by what later joins it.
    for (CodeIndex at = 0; at < size(); ++at) {
        if (!namings_[at].empty() || !program_.code[at].is(Opcode::mov)) continue;
        for (const Use reader : readers_[at])
            for (const CodeIndex other : definitions(reader))
                if (namings_[at].empty() && !namings_[other].empty())
                    namings_[at].push_back({namings_[other].front().variable, at});
    }
}

const Operand& CodeMap::operand(Use use) const { return program_.code[use.at].sources[use.source]; }

const std::vector<CodeIndex>& CodeMap::definitions(Use use) const {
    return definitions_[use.at][use.source];
}

std::optional<CodeIndex> CodeMap::definition(Use use) const {
    const CodeIndices& all = definitions(use);
    return all.size() == 1 ? std::optional(all.front()) : std::nullopt;
}

const std::vector<CodeIndex>& CodeMap::conditions_of(CodeIndex branch) const {
    return definitions_[branch].back();
}

std::set<CodeIndex> CodeMap::fed_by(CodeIndex at,
                                    const std::function<bool(CodeIndex)>& passes) const {
    std::set fed{at};
    for (std::vector pending{at}; !pending.empty();) {
        const CodeIndex from = pending.back();
        pending.pop_back();
        for (const Use& use : readers(from))
            if (fed.insert(use.at).second && passes(use.at)) pending.push_back(use.at);
    }
    return fed;
}

std::optional<CodeIndex> CodeMap::first_use(CodeIndex at) const {
    const auto copies = [&](CodeIndex one) { return program_.code[one].is(Opcode::mov); };
    for (const CodeIndex use : fed_by(at, copies))
        if (use != at && !copies(use)) return use;
    return std::nullopt;
}

bool CodeMap::records_variable(CodeIndex at) const {
    const auto& results = program_.code[at].results;
    return results.size() == 1 && variable_by_holder_[results[0].index];
}

std::vector<CodeIndex> CodeMap::recordings_of(const Variable& variable) const {
    CodeIndices found;
    for (CodeIndex at = 0; at < size(); ++at)
        if (records_variable(at) && program_.code[at].results[0] == variable.holder)
            found.push_back(at);
    return found;
}

const Variable* CodeMap::variable_set_by(CodeIndex at, CodeIndex seen_from) const {
    const int call = program_.code[seen_from].location.called_from_line;
    for (const Naming& naming : namings_[at])
        if (program_.code[naming.recorded_at].location.called_from_line == call)
            return &program_.variables[naming.variable];
    return nullptr;
}

const Variable* CodeMap::variable_in(Use use) const {
    // A loop's counter may share a register with the variable it starts from; its step names it.
    for (const CodeIndex from : definitions(use) | std::views::reverse)
        if (const Variable* variable = variable_set_by(from, use.at)) return variable;
    return nullptr;
}

std::optional<std::size_t> CodeMap::parameter_loaded_by(CodeIndex at, std::size_t result) const {
    const Instruction& load = program_.code[at];
    if (!load.is(Opcode::ld)) return std::nullopt;
    const auto* address = std::get_if<Immediate>(load.sources.data());
    const auto region = address ? region_at(program_, address->bits) : std::nullopt;
    if (!region || program_.regions[*region].space != Space::parameter) return std::nullopt;
    const std::int64_t byte_offset = byte_offset_of(address->bits) + load.byte_offset +
                                     static_cast<std::int64_t>(result) * bits_of(load.type()) / 8;
    for (std::size_t index = 0; index < parameters_.size(); ++index) {
        const Parameter& parameter = parameters_[index];
        if (parameter.byte_offset == byte_offset && parameter.type.kind != Type::Kind::other)
            return index;
    }
    return std::nullopt;
}

std::optional<std::size_t> CodeMap::parameter_in(Use use) const {
    const auto from = definition(use);
    if (!from) return std::nullopt;
    const auto& results = program_.code[*from].results;
    const auto result = std::ranges::find(results, std::get<Register>(operand(use)));
    return parameter_loaded_by(*from, static_cast<std::size_t>(result - results.begin()));
}

std::optional<std::int64_t> CodeMap::number_in(Use use) const {
    const auto* immediate = std::get_if<Immediate>(&operand(use));
    const Instruction& instruction = program_.code[use.at];
    if (!immediate || !is_integer(instruction)) return std::nullopt;
    if (bits_of(instruction.type()) == 64) return static_cast<std::int64_t>(immediate->bits);
    return static_cast<std::int32_t>(immediate->bits);
}

std::optional<Memory> CodeMap::memory_of(CodeIndex access) const {
    std::set<CodeIndex> seen;
    for (std::vector<Use> pending{{access, 0}}; !pending.empty();) {
        const Use use = pending.back();
        pending.pop_back();
        if (const auto* address = std::get_if<Immediate>(&operand(use)))
            if (const auto region = region_at(program_, address->bits))
                return Memory{.name = program_.regions[*region].name, .region = region};
        for (const CodeIndex from : definitions(use)) {
            const auto parameter = parameter_loaded_by(from);
            if (parameter && parameters_[*parameter].type.kind == Type::Kind::pointer)
                return Memory{.name = parameters_[*parameter].name, .parameter = parameter};
            const Instruction& step = program_.code[from];
            const bool moves = step.is(Opcode::add, Opcode::sub, Opcode::mov, Opcode::locate);
            if (!moves || !seen.insert(from).second) continue;
            for (std::size_t source = step.sources.size(); source-- > 0;)
                pending.push_back({from, source});
        }
    }
    return std::nullopt;
}

bool CodeMap::reads_special(std::string_view prefix) const {
    return std::ranges::any_of(program_.code, [&](const Instruction& instruction) {
        if (instruction.sources.empty()) return false;
        const auto* special = std::get_if<Special>(instruction.sources.data());
        return special && special->name.starts_with(prefix);
    });
}

std::vector<CodeIndex> CodeMap::branches_around(CodeIndex at) const {
    CodeIndices around;
    for (const CodeIndex place : branches_) {
        const Instruction& branch = program_.code[place];
        if (!branch.guard) continue;
        const CodeIndex target = branch.is(Opcode::exit) ? size() : branch.target;
        if ((place < at && at < target) || (target <= at && at < place)) around.push_back(place);
    }
    return around;
}

bool CodeMap::ends_loop(CodeIndex branch) const {
    const Instruction& out = program_.code[branch];
    const CodeIndex target = out.is(Opcode::exit) ? size() : out.target;
    return std::ranges::any_of(branches_, [&](CodeIndex place) {
        const Instruction& back = program_.code[place];
        return back.is(Opcode::bra) && back.target <= branch && branch <= place &&
               (place < target || place == branch);
    });
}

std::vector<Loop> CodeMap::loops_around(CodeIndex at) const {
    std::vector<Loop> loops;
    for (const CodeIndex place : branches_)
        if (const Instruction& back = program_.code[place];
            back.is(Opcode::bra) && back.target <= at && at <= place)
            loops.push_back({back.target, place});
    return loops;
}

std::vector<bool> CodeMap::slice(CodeIndex access) const {
    std::vector<bool> inside(size());
    for (CodeIndices pending{access}; !pending.empty();) {
        const CodeIndex at = pending.back();
        pending.pop_back();
        if (inside[at]) continue;
        inside[at] = true;
        const auto add = [&](const CodeIndices& more) {
            pending.insert(pending.end(), more.begin(), more.end());
        };
        if (program_.code[at].accesses_memory())
            add(definitions({at, 0}));
        else
            std::ranges::for_each(definitions_[at], add);
        add(branches_around(at));
    }
    return inside;
}

std::vector<SourceLine> CodeMap::lines(CodeIndex at) const {
    const Location location = program_.code[at].location;
    std::vector<SourceLine> found{program_.source_line(location)};
    int call = location.called_from_line;
    // What nvcc has inlined itself lies above the kernel, and ends where the kernel's lines resume.
    const auto in_body = [&](CodeIndex place) {
        const Location there = program_.code[place].location;
        return there.file == program_.declared.file && there.line >= program_.declared.line;
    };
    for (CodeIndex next = at + 1; call == 0 && !in_body(at) && next < size(); ++next)
        if (in_body(next)) call = line(next);
    if (call != 0) found.push_back({program_.files[program_.declared.file], call});
    return found;
}

} // namespace gridlens::ptx
