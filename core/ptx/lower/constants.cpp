#include <optional>

#include "core/ptx/lower/evaluate.hpp"
#include "core/ptx/lower/liveness.hpp"
#include "core/ptx/lower/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

class Folder {
public:
    explicit Folder(Draft& draft)
        : draft_(draft), program_(draft.program), assignments_(program_.register_bits.size()),
          known_(program_.register_bits.size()), liveness_(program_) {
        for (const Instruction& instruction : program_.code)
            for (const Register result : instruction.results) ++assignments_[result.index];
    }

    bool run() {
        std::vector<bool> never(program_.code.size());
        for (std::size_t index = 0; index < never.size(); ++index) {
            Instruction& instruction = program_.code[index];
            if (const auto holds = guard_holds(instruction)) {
                never[index] = !*holds;
                instruction.guard.reset();
                changed_ = true;
            }
            if (!never[index]) fold(instruction);
        }
        remove_marked(program_, never);
        return changed_;
    }

private:
    /// Null unless it is a register whose value is known.
    [[nodiscard]] const Operand* known_value(const Operand& operand) const {
        const auto* reg = std::get_if<Register>(&operand);
        return reg != nullptr && reg->index < known_.size() && known_[reg->index]
                   ? &*known_[reg->index]
                   : nullptr;
    }

    [[nodiscard]] std::optional<Bits> number_in(const Operand& operand) const {
        const Operand* known = known_value(operand);
        const auto* immediate = std::get_if<Immediate>(known != nullptr ? known : &operand);
        return immediate != nullptr ? std::optional(immediate->bits) : std::nullopt;
    }

    [[nodiscard]] std::optional<bool> guard_holds(const Instruction& instruction) const {
        const auto bits =
            instruction.guard ? number_in(instruction.guard->predicate) : std::nullopt;
        if (!bits) return std::nullopt;
        return ((*bits & 1) != 0) != instruction.guard->negated;
    }

    std::optional<Operand> folded_address(const Instruction& instruction) {
        const std::vector<Operand>& sources = instruction.sources;
        std::optional<Address> address = draft_.address_in(sources[0]);
        if (!address) return std::nullopt;
        const auto* number = sources.size() == 2 ? std::get_if<Immediate>(&sources[1]) : nullptr;
        const Space space = program_.regions[address->region].space;
        const bool whole = !address->generic || bits_of(instruction.type()) == 64;

        if (instruction.is(Opcode::mov) && sources.size() == 1 && whole) return sources[0];
        if (instruction.is_exactly(Opcode::cvt, {"u64", "u32"}) && !address->generic)
            return sources[0];
        if (instruction.is(Opcode::isspacep) && address->generic)
            return Immediate{in_space(instruction, space) ? Bits{1} : Bits{0}};
        if (number != nullptr && number->bits == 0 &&
            (instruction.is_exactly(Opcode::setp, {"eq", "s64"}) ||
             instruction.is_exactly(Opcode::setp, {"ne", "s64"})))
            return Immediate{instruction.has("ne") ? Bits{1} : Bits{0}};
        if (number != nullptr && (instruction.is_exactly(Opcode::add, {"s64"}) ||
                                  instruction.is_exactly(Opcode::add, {"u64"})))
            address->byte_offset =
                static_cast<std::int64_t>(static_cast<Bits>(address->byte_offset) + number->bits);
        else if (instruction.is(Opcode::cvta) && space == Space::shared)
            address->generic = !instruction.has("to");
        else
            return std::nullopt;
        return draft_.address_register(*address);
    }

    std::optional<Operand> folded(const Instruction& instruction) {
        if (instruction.results.size() != 1 || instruction.sources.empty()) return std::nullopt;
        std::vector<Bits> values;
        for (const Operand& source : instruction.sources) {
            const std::optional<Bits> number = number_in(source);
            if (!number) return folded_address(instruction);
            values.push_back(*number);
        }
        const std::optional<Bits> value = evaluated(instruction, values);
        if (!value) return std::nullopt;
        const int bits = program_.register_bits[instruction.results[0].index];
        return Immediate{extended(*value, bits, bits > 1)};
    }

    void fold(Instruction& instruction) {
        for (Operand& source : instruction.sources) {
            const Operand* value = known_value(source);
            if (value == nullptr || program_.register_bits[std::get<Register>(source).index] == 1)
                continue;
            if (!takes_literals(instruction)) continue;
            source = *value;
            changed_ = true;
        }
        const std::optional<Operand> value = folded(instruction);
        if (!value) return;
        const Register result = instruction.results[0];
        const std::optional<Guard> guard = instruction.guard;
        changed_ |= !instruction.is(Opcode::mov);
        instruction = make_copy(program_, result, *value, instruction.location);
        instruction.guard = guard;
        // One that some path reads before it is set holds junk there.
        if (!guard && assignments_[result.index] == 1 && !liveness_.follow(result))
            known_[result.index] = value;
    }

    Draft& draft_;
    Program& program_;
    std::vector<int> assignments_;
    std::vector<std::optional<Operand>> known_; ///< the registers that only ever hold a constant
    Liveness liveness_;
    bool changed_ = false;
};

} // namespace

bool fold_constants(Draft& draft) { return Folder(draft).run(); }

} // namespace gridlens::ptx::lower
