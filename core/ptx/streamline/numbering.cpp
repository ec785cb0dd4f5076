// Value numbering within straight runs. What it makes needless is left for drop_dead_code().
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "core/ptx/streamline/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

/// What a register holds between two assignments.
struct Held {
    Register reg;
    std::uint32_t assignments = 0;
};

struct Displaced {
    Held base;
    std::uint64_t bytes = 0;
};

class RunNumbering {
public:
    RunNumbering(Program& program, std::span<Instruction> run,
                 const std::set<std::uint32_t>& holders)
        : program_(program), run_(run), holders_(holders) {}

    void rename(const std::vector<bool>& lasting) {
        std::vector<bool> is_passing(run_.size());
        std::set<std::uint32_t> set_later;
        for (std::size_t index = run_.size(); index-- > 0;) {
            const Instruction& instruction = run_[index];
            // Variables are recorded at a store, and where a thread is left waiting.
            if (instruction.does(effect::writes | effect::waits))
                std::erase_if(set_later, [&](std::uint32_t reg) { return holders_.contains(reg); });
            if (!sets_outright(instruction)) continue;
            const std::uint32_t result = instruction.results[0].index;
            is_passing[index] = !set_later.insert(result).second || !lasting[result];
        }
        std::map<std::uint32_t, Register> names;
        const auto respell = [&](Register& reg) {
            if (const auto name = names.find(reg.index); name != names.end()) reg = name->second;
        };
        for (std::size_t index = 0; index < run_.size(); ++index) {
            Instruction& instruction = run_[index];
            for_each_read(instruction, respell);
            if (sets_outright(instruction)) {
                const Register result = instruction.results[0];
                names[result.index] =
                    is_passing[index] ? new_register(program_, width_of(result)) : result;
            }
            for (Register& result : instruction.results) respell(result);
        }
    }

    void reuse() {
        for (Instruction& instruction : run_) {
            for_each_read(instruction, [&](Register& reg) {
                if (const auto copy = copies_.find(reg.index);
                    copy != copies_.end() && is_current(copy->second))
                    reg = copy->second.reg;
            });
            if (instruction.accesses_memory()) displace(instruction);
            if (!instruction.guard && is_pure(instruction))
                number(instruction);
            else
                for (const Register result : instruction.results) assign(result);
        }
    }

private:
    /// The instruction's name, its result's width, and its operands.
    using Computation =
        std::tuple<std::string, int, std::vector<std::pair<std::uint64_t, std::int64_t>>>;

    [[nodiscard]] int width_of(Register reg) const { return program_.register_bits[reg.index]; }
    Held now(Register reg) { return {reg, assignments_[reg.index]}; }
    bool is_current(const Held& held) { return assignments_[held.reg.index] == held.assignments; }

    void assign(Register reg) {
        ++assignments_[reg.index];
        copies_.erase(reg.index);
        displaced_.erase(reg.index);
    }

    void displace(Instruction& access) {
        for (auto* address = std::get_if<Register>(access.sources.data()); address != nullptr;) {
            const auto sum = displaced_.find(address->index);
            if (sum == displaced_.end() || !is_current(sum->second.base)) return;
            *address = sum->second.base.reg;
            access.byte_offset = static_cast<std::int64_t>(
                static_cast<std::uint64_t>(access.byte_offset) + sum->second.bytes);
        }
    }

    Computation computation_of(const Instruction& instruction) {
        Computation computation{instruction.name(), width_of(instruction.results[0]), {}};
        for (const Operand& source : instruction.sources)
            if (const auto* reg = std::get_if<Register>(&source))
                std::get<2>(computation).emplace_back(reg->index, assignments_[reg->index]);
            else
                std::get<2>(computation).emplace_back(std::get<Immediate>(source).bits, -1);
        return computation;
    }

    std::optional<Displaced> as_displaced(const Instruction& instruction) {
        if (!instruction.is_exactly(Opcode::add, {"s64"})) return std::nullopt;
        for (const std::size_t side : {0U, 1U}) {
            const auto* base = std::get_if<Register>(&instruction.sources[side]);
            const auto* bytes = std::get_if<Immediate>(&instruction.sources[1 - side]);
            if (base != nullptr && bytes != nullptr) return Displaced{now(*base), bytes->bits};
        }
        return std::nullopt;
    }

    void number(Instruction& instruction) {
        const Register result = instruction.results[0];
        const Computation computation = computation_of(instruction);
        if (const auto earlier = computed_.find(computation);
            earlier != computed_.end() && is_current(earlier->second))
            instruction = make_copy(program_, result, earlier->second.reg, instruction.location);

        const auto* from = instruction.is(Opcode::mov) && instruction.sources.size() == 1
                               ? std::get_if<Register>(instruction.sources.data())
                               : nullptr;
        if (from != nullptr && width_of(*from) == width_of(result)) {
            const Held original = now(*from);
            assign(result);
            copies_[result.index] = original;
            return;
        }
        const std::optional<Displaced> sum = as_displaced(instruction);
        assign(result);
        if (sum) displaced_[result.index] = *sum;
        if (!holders_.contains(result.index)) computed_[computation] = now(result);
    }

    Program& program_;
    std::span<Instruction> run_;
    const std::set<std::uint32_t>& holders_; ///< of variables, which no instruction may read
    std::map<std::uint32_t, std::uint32_t> assignments_; ///< by register, as are the next two
    std::map<std::uint32_t, Held> copies_;
    std::map<std::uint32_t, Displaced> displaced_;
    std::map<Computation, Held> computed_;
};

} // namespace

void number_values(Program& program) {
    const std::vector<bool> starts = run_starts(program.code);
    const std::vector<bool> lasting = lasting_registers(program);
    std::set<std::uint32_t> holders;
    for (const Variable& variable : program.variables) holders.insert(variable.holder.index);
    for (std::size_t first = 0, end = 1; end < starts.size(); ++end) {
        if (!starts[end]) continue;
        RunNumbering run(program, std::span(program.code).subspan(first, end - first), holders);
        run.rename(lasting);
        run.reuse();
        first = end;
    }
}

} // namespace gridlens::ptx::lower
