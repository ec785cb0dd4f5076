#include "core/ptx/lower/async_copy.hpp"

#include <algorithm>
#include <string>

#include "core/ptx/memory_order.hpp"

namespace gridlens::ptx::lower {
namespace {

using Arguments = std::span<const syntax::Argument>;

/// One piece of a copy, of 4, 8 or 16 bytes, between generic addresses.
class CopyWriter {
public:
    CopyWriter(Operands& operands, Operand from, std::uint32_t bytes, std::string kind = "")
        : operands_(operands), from_(std::move(from)), bytes_(bytes), kind_(std::move(kind)),
          type_(bytes == 4 ? ".b32" : ".v" + std::to_string(bytes / 4) + ".b32") {
        while (words_.size() < bytes / 4) words_.push_back(new_register(operands.program(), 32));
    }

    /// Zeros take the place of what lies past `source_bytes`.
    void write(const Operand& to, const Operand& source_bytes) {
        if (source_bytes == Operand{Immediate{bytes_}})
            operands_.emit("ld.copied" + kind_ + type_, words_, {from_});
        else
            load_first(source_bytes);
        std::vector<Operand> stored{to};
        stored.insert(stored.end(), words_.begin(), words_.end());
        operands_.emit("st.pending" + kind_ + type_, {}, std::move(stored));
    }

private:
    Register word(const char* name, std::vector<Operand> sources) {
        return operands_.computed(name, 32, std::move(sources));
    }

    void load_if_above(Register count, std::uint64_t least, const std::string& type, Register into,
                       const Operand& from, std::uint64_t byte_offset) {
        const Register test = operands_.computed("setp.gt.u32", 1, {count, Immediate{least}});
        Instruction& load = operands_.emit("ld.copied" + type, {into}, {from});
        load.guard = Guard{test};
        load.byte_offset = static_cast<std::int64_t>(byte_offset);
        if (from == from_ && byte_offset == 0) load.alignment_bytes = bytes_;
    }

    /// The bytes after the last whole word, as one word.
    Register load_tail(const Operand& count) {
        const Register odd = word("and.b32", {count, Immediate{3}});
        const Register even = word("sub.u32", {count, odd});
        const Register from = operands_.computed(
            "add.s64", 64, {from_, operands_.computed("cvt.u64.u32", 64, {even})});
        Register tail = word("mov.b32", {Immediate{}});
        for (std::uint64_t at = 0; at < 3; ++at) {
            const Register byte = word("mov.b32", {Immediate{}});
            load_if_above(odd, at, ".u8", byte, from, at);
            tail = word("or.b32", {tail, word("shl.b32", {byte, Immediate{8 * at}})});
        }
        return tail;
    }

    void load_first(const Operand& count) {
        const Register tail = load_tail(count);
        const Register whole_words = word("shr.u32", {count, Immediate{2}});
        for (std::uint64_t at = 0; const Register into : words_) {
            const Register ends_here =
                operands_.computed("setp.eq.u32", 1, {whole_words, Immediate{at}});
            operands_.emit("selp.b32", {into}, {tail, Immediate{}, ends_here});
            load_if_above(whole_words, at, ".b32", into, from_, 4 * at);
            ++at;
        }
    }

    Operands& operands_;
    Operand from_;
    std::uint32_t bytes_;
    std::string kind_;
    std::string type_;
    std::vector<Register> words_;
};

bool names_shared(const Instruction& written) {
    return std::ranges::any_of(written.modifiers, is_shared_space);
}

/// An operation on a barrier reads its word, and so must lie in bounds and follow its `init`.
void use_barrier(Operands& operands, const Operand& barrier) {
    operands.emit("ld.mbarrier.b64", {new_register(operands.program(), 64)}, {barrier});
}

bool lower_small_copy(Arguments arguments, bool is_cached, Operands& operands) {
    if (arguments.size() != 3 && arguments.size() != 4) return false;
    const std::uint64_t bytes = arguments[2].terms[0].bits;
    const auto to = operands.address(arguments[0], true);
    const auto from = operands.address(arguments[1], false);
    auto source_bytes = operands.source(arguments.back().terms[0], "u32");
    if (!to || !from || !source_bytes ||
        (bytes != 16 && (!is_cached || (bytes != 4 && bytes != 8))))
        return false;
    if (const auto* ignores = std::get_if<Register>(&*source_bytes);
        ignores != nullptr && operands.bits_in(*ignores) == 1)
        source_bytes = operands.computed("selp.u32", 32, {Immediate{}, Immediate{bytes}, *ignores});
    if (*source_bytes != Operand{Immediate{bytes}})
        operands.emit("copies.size", {}, {*source_bytes, Immediate{bytes}});
    CopyWriter(operands, *from, static_cast<std::uint32_t>(bytes)).write(*to, *source_bytes);
    return true;
}

/// A loop over pieces, which the barrier then counts as one copy.
bool lower_bulk_copy(Arguments arguments, Operands& operands) {
    constexpr std::uint32_t piece_bytes = 16;
    if (arguments.size() != 4) return false;
    const auto to = operands.address(arguments[0], true);
    const auto from = operands.address(arguments[1], false);
    const auto bytes = operands.source(arguments[2].terms[0], "u32");
    const auto barrier = operands.address(arguments[3], true);
    if (!to || !from || !bytes || !barrier) return false;

    Code& code = operands.program().code;
    const auto here = [&] { return static_cast<std::uint32_t>(code.size()); };
    const Register end = operands.computed("cvt.u64.u32", 64, {*bytes});
    const Register done = operands.computed("mov.b64", 64, {Immediate{}});
    const std::uint32_t top = here();
    const Guard finished{operands.computed("setp.ge.u64", 1, {done, end})};
    const std::uint32_t way_out = here();
    operands.emit("bra", {}, {}).guard = finished;
    const Register target = operands.computed("add.s64", 64, {*to, done});
    CopyWriter(operands, operands.computed("add.s64", 64, {*from, done}), piece_bytes, ".bulk")
        .write(target, Immediate{piece_bytes});
    operands.emit("add.s64", {done}, {done, Immediate{piece_bytes}});
    operands.emit("bra", {}, {}).target = top;
    code[way_out].target = here();
    use_barrier(operands, *barrier);
    operands.emit("mbarrier.complete_tx.bulk", {}, {*barrier, *bytes});
    return true;
}

bool all_have_one_term(Arguments arguments) {
    return std::ranges::all_of(arguments, [](const auto& one) { return one.terms.size() == 1; });
}

} // namespace

bool lower_copy(const Instruction& written, Arguments arguments, Operands& operands) {
    const std::vector<std::string>& words = written.modifiers;
    if (words.size() < 2 || words[0] != "async" || !all_have_one_term(arguments)) return false;
    if (written.has("L2::cache_hint") && !arguments.empty())
        arguments = arguments.first(arguments.size() - 1);
    const std::string& form = words[1];
    if (form == "ca" || form == "cg") return lower_small_copy(arguments, form == "ca", operands);
    if (form == "bulk") {
        if (words.size() < 4 || written.has("tensor")) return false;
        return written.has("prefetch") || (is_shared_space(words[2]) && words[3] == "global" &&
                                           lower_bulk_copy(arguments, operands));
    }
    if (form == "mbarrier" && arguments.size() == 1) {
        const auto barrier = operands.address(arguments[0], names_shared(written));
        if (!barrier) return false;
        use_barrier(operands, *barrier);
        operands.emit(written.has("noinc") ? "mbarrier.copies.noinc" : "mbarrier.copies", {},
                      {*barrier});
        return true;
    }
    const bool counts = form == "wait_group" && arguments.size() == 1;
    if (!counts && form != "commit_group" && form != "wait_all") return false;
    if (!counts) operands.emit("copies.commit", {}, {});
    if (form != "commit_group")
        operands.emit("copies.wait", {}, {Immediate{counts ? arguments[0].terms[0].bits : 0}});
    return true;
}

bool lower_mbarrier(const Instruction& written, Arguments arguments, Operands& operands) {
    if (written.modifiers.empty() || arguments.empty() || !all_have_one_term(arguments))
        return false;
    const std::string& form = written.modifiers[0];
    const bool arrives = form == "arrive" || form == "arrive_drop";
    const bool waits = form == "test_wait" || form == "try_wait";
    std::vector<Register> results;
    if (arrives || waits || form == "pending_count") {
        const auto result = operands.result(arguments[0].terms[0], 64);
        if (!result || arguments.size() < 2) return false;
        results = {*result};
        arguments = arguments.subspan(1);
    }
    const auto first = form == "pending_count"
                           ? operands.source(arguments[0].terms[0], "b64")
                           : operands.address(arguments[0], names_shared(written));
    if (!first) return false;
    // A wait's last operand, a time limit, only says how long it may block.
    std::vector<Operand> sources{*first};
    if (arguments.size() > 1) {
        const auto number = operands.source(arguments[1].terms[0], "u32");
        if (!number) return false;
        sources.push_back(*number);
    }

    if (form == "init")
        operands.emit("st.mbarrier.b64", {}, {*first, Immediate{live_mbarrier}});
    else if (form != "pending_count")
        use_barrier(operands, *first);
    if (arrives && written.has("expect_tx")) {
        operands.emit("mbarrier.expect_tx", {}, sources);
        sources.resize(1);
    }
    std::string name = "mbarrier." + (waits ? "test_wait" : form);
    for (const std::string kept : {"parity", "noComplete", "relaxed"})
        if (written.has(kept)) name += "." + kept;
    operands.emit(name, std::move(results), std::move(sources));
    return true;
}

} // namespace gridlens::ptx::lower
