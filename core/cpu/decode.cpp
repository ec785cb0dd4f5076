// Turns the instructions of a program into ops, and refuses what the engine cannot run.
#include <algorithm>
#include <map>

#include "core/cpu/code.hpp"
#include "core/cpu/warp_wide.hpp"
#include "core/ptx/polling.hpp"
#include "core/ptx/streamline.hpp"

namespace gridlens::cpu {
namespace {

using ptx::Instruction;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

std::size_t operand_count(const std::array<std::uint8_t, Operation::max_operands>& bits) {
    return static_cast<std::size_t>(std::ranges::find(bits, 0) - bits.begin());
}

/// Null if the engine cannot compute it. Its own modifiers are added to `modifiers`.
const Operation* operation_for(const Instruction& instruction, std::string modifiers = {}) {
    if (instruction.is(Opcode::mov) && instruction.sources.size() > 1)
        modifiers += ".pack" + std::to_string(instruction.sources.size());
    if (instruction.is(Opcode::mov) && instruction.results.size() > 1)
        modifiers += ".unpack" + std::to_string(instruction.results.size());
    for (const std::string& modifier : instruction.modifiers)
        if (!ptx::is_order_or_scope(modifier) && !is_one_of(modifier, {"v2", "v4"}))
            modifiers += '.' + modifier;
    return find_operation(instruction.is(Opcode::red) ? Opcode::atom : instruction.opcode,
                          modifiers);
}

/// For an instruction with one result, whose registers are as wide as its types.
Growth growth_of(const Instruction& instruction) {
    const auto is_index_type = [](std::string_view word) {
        return is_one_of(word, {"s32", "u32", "b32", "s64", "u64", "b64"});
    };
    const std::vector<std::string>& modifiers = instruction.modifiers;
    if (!is_index_type(instruction.type()) || instruction.sources.size() > 3) return Growth::none;
    const bool plain = std::ranges::all_of(modifiers, is_index_type);
    const auto has_only = [&](std::initializer_list<std::string_view> modes) {
        return modifiers.size() == 2 && is_one_of(modifiers[0], modes);
    };
    switch (instruction.opcode) {
    case Opcode::mov: return instruction.sources.size() == 1 ? Growth::sum : Growth::none;
    case Opcode::add:
    case Opcode::sub:
    case Opcode::cvt: return plain ? Growth::sum : Growth::none;
    case Opcode::mul:
    case Opcode::mad: return has_only({"lo", "wide"}) ? Growth::product : Growth::none;
    case Opcode::shl: return Growth::shift;
    case Opcode::setp: return has_only({"lt", "le", "gt", "ge"}) ? Growth::bound : Growth::none;
    case Opcode::div:
    case Opcode::rem:
    case Opcode::shr:
    case Opcode::bit_and:
    case Opcode::bit_or:
    case Opcode::bit_xor: return Growth::any;
    default: return Growth::none;
    }
}

class Decoder {
public:
    explicit Decoder(const ptx::Program& program)
        : program_(program), reads_(program.register_bits.size()), is_target_(program.code.size()) {
        for (const std::uint8_t bits : program.register_bits) code_.slots.push_back({.bits = bits});
        carry_ = add_slot({.bits = 1});
        for (const Instruction& instruction : program.code) {
            if (instruction.is(Opcode::bra)) is_target_[instruction.target] = true;
            for (const ptx::Operand& source : instruction.sources)
                if (const auto* reg = std::get_if<ptx::Register>(&source)) ++reads_[reg->index];
        }
    }

    Code decode(Detail detail) && {
        std::vector<bool> is_dropped(program_.register_bits.size());
        for (const ptx::Variable& variable : program_.variables) {
            if (detail != Detail::accesses)
                code_.holders.push_back(variable.holder.index);
            else
                is_dropped[variable.holder.index] = true;
        }
        std::vector<std::uint32_t> op_at(program_.code.size());
        code_.ops.reserve(program_.code.size());
        for (std::uint32_t index = 0; index < program_.code.size(); ++index) {
            op_at[index] = static_cast<std::uint32_t>(code_.ops.size());
            const auto fused = detail == Detail::steps ? std::nullopt : fused_indexing(index);
            if (fused) index += 2;
            const Instruction& instruction = fused ? *fused : program_.code[index];
            if (!instruction.results.empty() && is_dropped[instruction.results[0].index]) continue;
            Op& op = code_.ops.emplace_back();
            op.instruction = index;
            op.turns = instruction.turns;
            if (!translate(instruction, op)) throw ptx::unsupported(program_, instruction);
            const bool fences = op.kind == Op::Kind::fence || op.memory.releases;
            code_.has_fences |= fences;
            code_.fences_device |= fences && op.memory.scope == ptx::Scope::device;
            code_.observes |= op.memory.observes;
            code_.has_atomics |= op.memory.atomic || op.memory.atomic_after_fence();
        }
        for (Op& op : code_.ops) op.target = op_at[op.target];
        allocate_slots(code_);
        return std::move(code_);
    }

private:
    /// -G widens an index, scales it and adds it to a pointer in three instructions, which are most
    /// of an inner loop. If those start at `index`, this is one that does the same.
    [[nodiscard]] std::optional<Instruction> fused_indexing(std::size_t index) const {
        const auto& code = program_.code;
        if (index + 2 >= code.size() || !code[index].is(Opcode::cvt) ||
            !code[index + 2].is(Opcode::add))
            return std::nullopt;
        const Instruction& widen = code[index];
        const Instruction& scale = code[index + 1];
        const Instruction& add = code[index + 2];
        const bool shifts = scale.is_exactly(Opcode::shl, {"b64"});
        const bool widens = widen.is_exactly(Opcode::cvt, {"s64", "s32"}) ||
                            widen.is_exactly(Opcode::cvt, {"u64", "u32"});
        if (!widens || !(shifts || scale.is_exactly(Opcode::mul, {"lo", "s64"})) ||
            !add.is_exactly(Opcode::add, {"s64"}) || widen.guard || scale.guard || add.guard ||
            is_target_[index + 1] || is_target_[index + 2])
            return std::nullopt;
        const auto only_feeds = [&](const Instruction& from, const Instruction& to,
                                    std::size_t source) {
            return from.results.size() == 1 && reads_[from.results[0].index] == 1 &&
                   to.sources.size() == 2 && to.sources[source] == ptx::Operand(from.results[0]);
        };
        if (widen.sources.size() != 1 || !only_feeds(widen, scale, 0) || !only_feeds(scale, add, 1))
            return std::nullopt;
        const auto* amount = std::get_if<ptx::Immediate>(&scale.sources[1]);
        if (amount == nullptr || amount->bits > (shifts ? 30 : INT32_MAX)) return std::nullopt;
        const ptx::Immediate factor{shifts ? std::uint64_t{1} << amount->bits : amount->bits};
        return Instruction{.opcode = Opcode::mad,
                           .modifiers = {"wide", std::string(widen.type())},
                           .results = add.results,
                           .sources = {widen.sources[0], factor, add.sources[0]}};
    }

    Slot add_slot(const SlotInfo& info) {
        code_.slots.push_back(info);
        return static_cast<Slot>(code_.slots.size() - 1);
    }

    Slot constant(std::uint64_t value, std::uint8_t bits) {
        if (bits < 64) value &= (std::uint64_t{1} << bits) - 1;
        const auto [entry, is_new] = constants_.try_emplace({value, bits});
        if (is_new) entry->second = add_slot({SlotInfo::Role::constant, bits, value});
        return entry->second;
    }

    /// `bits` is the width at which the instruction reads it.
    void add_source(Op& op, const Instruction& instruction, std::size_t index, std::uint8_t bits) {
        const ptx::Operand& operand = instruction.sources[index];
        if (const auto* reg = std::get_if<ptx::Register>(&operand)) {
            op.sources.push_back(reg->index);
        } else if (const auto* immediate = std::get_if<ptx::Immediate>(&operand)) {
            op.sources.push_back(constant(immediate->bits, bits));
        } else {
            const std::string& name = std::get<ptx::Special>(operand).name;
            const SpecialRegister* special = find_special(name);
            if (special == nullptr)
                throw ptx::unsupported(program_, instruction.location, "the register " + name);
            const auto [entry, is_new] = specials_.try_emplace({special->name, bits});
            if (is_new) entry->second = add_slot({SlotInfo::Role::special, bits, 0, special});
            op.sources.push_back(entry->second);
        }
    }

    /// For the ops whose operands all have one width.
    bool simple(const Instruction& instruction, Op& op, Op::Kind kind, std::size_t sources,
                std::uint8_t bits = 64) {
        op.kind = kind;
        if (instruction.sources.size() != sources) return false;
        for (std::size_t index = 0; index < sources; ++index)
            add_source(op, instruction, index, bits);
        return true;
    }

    bool translate(const Instruction& instruction, Op& op) {
        using enum Op::Kind;
        for (const ptx::Register result : instruction.results) op.results.push_back(result.index);
        op.result_is_read =
            std::ranges::any_of(op.results, [&](Slot slot) { return reads_[slot] > 0; });
        if (instruction.guard) {
            op.guard = instruction.guard->predicate.index;
            op.guard_negated = instruction.guard->negated;
        }
        if (instruction.accesses_memory()) return translate_access(instruction, op);
        if (instruction.is_barrier()) return translate_barrier(instruction, op);
        if (instruction.is_warp_wide()) return translate_warp_wide(instruction, op);
        if (const auto rules = ptx::rules_of_mbarrier(instruction)) {
            op.mbarrier = *rules;
            return simple(instruction, op, mbarrier, instruction.sources.size());
        }
        if (instruction.is_fence()) {
            op.memory.scope = ptx::scope_of(instruction);
            return !instruction.has("proxy") && simple(instruction, op, fence, 0);
        }
        switch (instruction.opcode) {
        case Opcode::bra: op.target = instruction.target; return simple(instruction, op, branch, 0);
        case Opcode::copies:
            if (instruction.has("size")) return simple(instruction, op, copy_size, 2);
            return instruction.has("commit") ? simple(instruction, op, commit, 0)
                                             : simple(instruction, op, await, 1);
        case Opcode::exit: return simple(instruction, op, exit, 0);
        case Opcode::nanosleep: return simple(instruction, op, sleep, 1);
        case Opcode::activemask: return simple(instruction, op, active_mask, 0);
        case Opcode::printf: return simple(instruction, op, print, 2);
        case Opcode::assertfail: return simple(instruction, op, assertion, 4);
        case Opcode::trap:
        case Opcode::brkpt: return simple(instruction, op, assertion, 0);
        case Opcode::give_up: return simple(instruction, op, give_up, 0);
        default: break;
        }
        if (reads_clock(instruction)) {
            op.kind = clock;
            return true;
        }
        return translate_operation(instruction, op);
    }

    static bool reads_clock(const Instruction& instruction) {
        if (instruction.sources.empty()) return false;
        const auto* special = std::get_if<ptx::Special>(&instruction.sources.front());
        return special != nullptr &&
               is_one_of(special->name, {"%clock", "%clock64", "%globaltimer"});
    }

    bool translate_operation(const Instruction& instruction, Op& op) {
        const bool plain_pair = instruction.is(Opcode::setp) && instruction.results.size() == 2 &&
                                instruction.sources.size() == 2;
        const Operation* operation = operation_for(instruction, plain_pair ? ".and" : "");
        if (operation == nullptr) return false;
        op.operation = *operation;

        const bool collective = operation->collective != nullptr;
        const std::size_t sources = operand_count(operation->source_bits);
        op.kind = collective ? Op::Kind::collective : Op::Kind::compute;
        if (instruction.sources.size() > Operation::max_operands) return false;
        for (std::size_t index = 0; index < instruction.sources.size(); ++index)
            add_source(op, instruction, index,
                       index < sources ? operation->source_bits[index] : 32);
        if (plain_pair) op.sources.push_back(constant(1, 1));
        if (instruction.is(Opcode::addc, Opcode::subc, Opcode::madc)) op.sources.push_back(carry_);
        if (instruction.has("cc")) op.results.push_back(carry_);
        if (op.sources.size() != sources + (collective ? 1 : 0) || op.results.empty() ||
            op.results.size() > operand_count(operation->result_bits))
            return false;

        // A register may be wider than the type that it is used as, which the vector loop is not.
        const auto fits = [&](Slot slot, std::uint8_t bits) {
            return code_.slots[slot].lane_bytes() == SlotInfo{.bits = bits}.lane_bytes();
        };
        if (!std::equal(op.sources.begin(), op.sources.begin() + sources,
                        operation->source_bits.begin(), fits) ||
            !fits(op.results[0], operation->result_bits[0]))
            op.operation.lanes = nullptr;
        else if (op.results.size() == 1)
            op.growth = growth_of(instruction);
        return true;
    }

    bool translate_access(const Instruction& instruction, Op& op) {
        MemoryUse& use = op.memory = {ptx::rules_of_access(instruction, op.result_is_read)};
        use.byte_offset = instruction.byte_offset;
        use.part_bytes = static_cast<std::uint32_t>(ptx::bits_of(instruction.type()) / 8);
        if (use.part_bytes == 0 || use.part_bytes > 8) return false;
        use.parts = instruction.access_bytes() / use.part_bytes;
        use.alignment_bytes = std::max(instruction.alignment_bytes, use.bytes());
        use.is_signed = instruction.type().starts_with('s');

        std::size_t values = 0;
        if (instruction.is(Opcode::ld)) {
            op.kind = Op::Kind::load;
            if (op.results.size() != use.parts) return false;
        } else if (instruction.is(Opcode::st)) {
            op.kind = Op::Kind::store;
            values = use.parts;
        } else {
            const Operation* operation = operation_for(instruction);
            if (operation == nullptr) return false;
            op.kind = Op::Kind::atomic;
            op.operation = *operation;
            values = use.parts * (operand_count(operation->source_bits) - 1);
        }
        if (instruction.sources.size() != 1 + values) return false;
        add_source(op, instruction, 0, 64);
        for (std::size_t index = 1; index <= values; ++index)
            add_source(op, instruction, index, static_cast<std::uint8_t>(8 * use.part_bytes));
        return true;
    }

    bool translate_barrier(const Instruction& instruction, Op& op) {
        if (instruction.is_warp_barrier())
            return simple(instruction, op, Op::Kind::collective, 1, 32);
        const std::optional<ptx::BarrierRules> rules = ptx::rules_of_barrier(instruction);
        if (!rules) return false;
        op.barrier = *rules;
        return simple(instruction, op, Op::Kind::barrier, instruction.sources.size(), 32);
    }

    bool translate_warp_wide(const Instruction& instruction, Op& op) {
        const auto [entry, is_new] = tables_.try_emplace(instruction.name());
        if (is_new) entry->second = table_for(instruction);
        op.table = entry->second;
        return op.table && simple(instruction, op, Op::Kind::warp_wide, instruction.sources.size());
    }

    const ptx::Program& program_;
    Code code_;
    std::vector<int> reads_;      ///< by register, how many operands name it
    std::vector<bool> is_target_; ///< by instruction
    Slot carry_ = 0;
    std::map<std::pair<std::uint64_t, std::uint8_t>, Slot> constants_;
    std::map<std::pair<std::string_view, std::uint8_t>, Slot> specials_;
    std::map<std::string, std::shared_ptr<const WarpTable>> tables_; ///< by the instruction's name
};

} // namespace

Code decode(const ptx::Program& program, Detail detail) {
    Code code = Decoder(program).decode(detail);
    code.polls = ptx::polling_loads(program);
    return code;
}

Code decode_streamlined(const ptx::Program& program, Detail detail) {
    const ptx::Program quicker = ptx::streamlined(program);
    Code code = Decoder(quicker).decode(detail);
    for (Op& op : code.ops) op.instruction = quicker.code[op.instruction].origin;
    code.polls = ptx::polling_loads(program);
    return code;
}

} // namespace gridlens::cpu
