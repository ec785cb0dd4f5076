// Copies the code in order, with what is known at each place. A loop is copied turn after turn for
// as long as that decides its test.
#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "core/ptx/lower/evaluate.hpp"
#include "core/ptx/memory_order.hpp"
#include "core/ptx/streamline/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

// Longer code would fall out of the caches, and keep a GPU's driver compiling for many seconds.
constexpr int most_turns = 64;
constexpr std::size_t most_loop_instructions = 1 << 14, most_added_instructions = 1 << 15;
constexpr std::ptrdiff_t most_loop_accesses = 256;

/// What holds on every way to a place.
struct Known {
    std::map<std::uint32_t, Bits> values; ///< by register
    std::uint32_t turns = 0;              ///< unrolled, since the last that were counted

    void meet(const Known& other) {
        std::erase_if(values, [&](const auto& entry) {
            const auto found = other.values.find(entry.first);
            return found == other.values.end() || found->second != entry.second;
        });
        turns = std::min(turns, other.turns);
    }
};

/// The copied branches that wait for the place they go to.
struct Arrivals {
    Known known;
    std::vector<std::size_t> branches;
};

/// From each loop's first instruction to its last. Empty unless all nest, and are entered at the
/// top.
std::map<std::uint32_t, std::uint32_t> nested_loops(const Code& code) {
    std::map<std::uint32_t, std::uint32_t> loops;
    for (std::uint32_t index = 0; index < code.size(); ++index)
        if (code[index].is(Opcode::bra) && code[index].target <= index)
            loops[code[index].target] = index;
    for (std::uint32_t index = 0; index < code.size(); ++index) {
        if (!code[index].is(Opcode::bra)) continue;
        const std::uint32_t target = code[index].target;
        for (const auto [first, last] : loops)
            if (first < target && target <= last && (index < first || index > last)) return {};
    }
    return loops;
}

/// The order in which threads come to it matters, and an engine chooses that by the loops.
bool is_a_signal(const Instruction& instruction) {
    return instruction.is(Opcode::atom, Opcode::mbarrier, Opcode::nanosleep, Opcode::activemask) ||
           instruction.is_fence() || instruction.has("volatile") ||
           std::ranges::any_of(instruction.modifiers, is_order_or_scope);
}

class Unroller {
public:
    explicit Unroller(const Program& program)
        : program_(program), code_(program.code), loops_(nested_loops(code_)),
          lasting_(lasting_registers(program)), decided_(code_.size()) {}

    Code run() && {
        if (loops_.empty()) return code_;
        copy(0, static_cast<std::uint32_t>(code_.size() - 1));
        return std::move(out_);
    }

private:
    void copy(std::uint32_t first, std::uint32_t last) {
        for (std::uint32_t index = first; index <= last; ++index) {
            arrive_at(index);
            const auto loop = loops_.find(index);
            if (loop == loops_.end()) {
                copy_instruction(index);
                continue;
            }
            if (known_ && !unroll(index, loop->second)) keep_loop(index, loop->second);
            index = loop->second;
        }
    }

    void copy_turn(std::uint32_t first, std::uint32_t last) {
        copy_instruction(first);
        copy(first + 1, last);
    }

    void arrive_at(std::uint32_t index) {
        auto arrivals = waiting_.extract(index);
        if (!arrivals) return;
        auto& [known, branches] = arrivals.mapped();
        for (const std::size_t branch : branches)
            out_[branch].target = static_cast<std::uint32_t>(out_.size());
        if (known_) known.meet(*known_);
        known_ = std::move(known);
    }

    void keep_loop(std::uint32_t first, std::uint32_t last) {
        for (std::uint32_t index = first; index <= last; ++index)
            for (const Register result : code_[index].results) known_->values.erase(result.index);
        known_->turns = 0;
        kept_starts_[first] = static_cast<std::uint32_t>(out_.size());
        copy_turn(first, last);
        kept_starts_.erase(first);
    }

    /// Copies nothing if it returns false. A loop is given up only once, or else each turn of the
    /// loops around it would try again, in time that is exponential in their depth.
    bool unroll(std::uint32_t first, std::uint32_t last) {
        if (given_up_.contains(first) ||
            std::ranges::any_of(std::span(code_).subspan(first, last - first + 1), is_a_signal))
            return false;
        const std::size_t start = out_.size();
        auto before = std::pair(known_, waiting_);
        for (int turn = 0; turn <= most_turns; ++turn) {
            copy_turn(first, last);
            if (!is_worth_keeping(std::span(out_).subspan(start))) break;
            if (!waiting_.contains(first)) return true;
            if (!test_was_decided(first, last)) break;
            // The way on from the loop's last instruction has to pass the turns to come.
            if (known_) jump(make("bra", {}, {}, code_[last].location), last + 1);
            arrive_at(first);
            ++known_->turns;
        }
        given_up_.insert(first);
        out_.resize(start);
        std::tie(known_, waiting_) = std::move(before);
        return false;
    }

    [[nodiscard]] bool test_was_decided(std::uint32_t first, std::uint32_t last) const {
        for (std::uint32_t index = first; index <= last; ++index)
            if (const Instruction& test = code_[index];
                decided_[index] && test.does(effect::diverts) &&
                (test.target <= first || test.target > last))
                return true;
        return false;
    }

    [[nodiscard]] bool is_worth_keeping(std::span<const Instruction> turns) const {
        const auto is_checked = [](const Instruction& one) {
            return one.accesses_memory() && std::holds_alternative<Register>(one.sources[0]);
        };
        // Threads that part may meet at one barrier in different turns, which would then be two.
        const auto parts = [](const Instruction& one) { return one.is(Opcode::bra) && one.guard; };
        const auto waits = [](const Instruction& one) { return one.does(effect::waits); };
        return turns.size() <= most_loop_instructions &&
               out_.size() <= code_.size() + most_added_instructions &&
               std::ranges::count_if(turns, is_checked) <= most_loop_accesses &&
               !(std::ranges::any_of(turns, parts) && std::ranges::any_of(turns, waits));
    }

    [[nodiscard]] std::optional<Bits> value_of(const Operand& operand) const {
        if (const auto* immediate = std::get_if<Immediate>(&operand)) return immediate->bits;
        const auto* reg = std::get_if<Register>(&operand);
        const auto found = reg != nullptr ? known_->values.find(reg->index) : known_->values.end();
        return found != known_->values.end() ? std::optional(found->second) : std::nullopt;
    }

    void copy_instruction(std::uint32_t index) {
        decided_[index] = false;
        if (!known_) return;
        Instruction instruction = code_[index];
        if (const auto test =
                instruction.guard ? value_of(instruction.guard->predicate) : std::nullopt) {
            decided_[index] = true;
            if (((*test & 1) != 0) == instruction.guard->negated) return;
            instruction.guard.reset();
        }
        if (instruction.is(Opcode::bra)) return jump(instruction, instruction.target);
        fold(instruction);
        if (!falls_through(instruction)) known_.reset();
        out_.push_back(std::move(instruction));
    }

    void jump(Instruction branch, std::uint32_t target) {
        if (const auto kept = kept_starts_.find(target); kept != kept_starts_.end()) {
            branch.target = kept->second;
            branch.turns += known_->turns;
        } else {
            std::erase_if(known_->values, [&](const auto& one) { return !lasting_[one.first]; });
            const auto [entry, is_first] = waiting_.try_emplace(target, Arrivals{*known_});
            if (!is_first) entry->second.known.meet(*known_);
            entry->second.branches.push_back(out_.size());
        }
        if (!branch.guard) known_.reset();
        out_.push_back(std::move(branch));
    }

    void fold(Instruction& instruction) {
        std::vector<Bits> values;
        for (Operand& source : instruction.sources) {
            const std::optional<Bits> value = value_of(source);
            if (value) values.push_back(*value);
            const auto* reg = std::get_if<Register>(&source);
            if (value && reg != nullptr && program_.register_bits[reg->index] > 1 &&
                takes_literals(instruction))
                source = Immediate{*value};
        }
        for (const Register result : instruction.results) known_->values.erase(result.index);
        if (instruction.guard || !is_pure(instruction) ||
            values.size() < instruction.sources.size())
            return;
        if (const std::optional<Bits> value = evaluated_further(instruction, values)) {
            const Register result = instruction.results[0];
            const int bits = program_.register_bits[result.index];
            const Bits held = known_->values[result.index] = extended(*value, bits, bits > 1);
            instruction = make_copy(program_, result, Immediate{held}, instruction.location);
        }
    }

    const Program& program_;
    const Code& code_;
    std::map<std::uint32_t, std::uint32_t> loops_;
    std::vector<bool> lasting_;
    std::vector<bool> decided_;        ///< by instruction: its guard, when it was last copied
    std::set<std::uint32_t> given_up_; ///< the starts of loops that did not unroll
    Code out_;
    std::optional<Known> known_ = Known{};               ///< nothing where no thread comes
    std::map<std::uint32_t, Arrivals> waiting_;          ///< by the instruction that they go to
    std::map<std::uint32_t, std::uint32_t> kept_starts_; ///< of the loops around that stay loops
};

bool drop_jumps_to_next(Program& program) {
    std::vector<bool> needless(program.code.size());
    for (std::size_t index = 0; index < needless.size(); ++index)
        needless[index] =
            program.code[index].is(Opcode::bra) && program.code[index].target == index + 1;
    return remove_marked(program, needless);
}

} // namespace

void unroll_loops(Program& program) {
    program.code = Unroller(program).run();
    while (drop_jumps_to_next(program)) {
    }
}

} // namespace gridlens::ptx::lower
