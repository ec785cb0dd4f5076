#include "core/ptx/lower/async_copy.hpp"

#include <string>

namespace gridlens::ptx::lower {
namespace {

class CopyWriter {
public:
    CopyWriter(Program& program, const AsyncCopy& copy)
        : program_(program), copy_(copy),
          type_(copy.bytes == 4 ? ".b32" : ".v" + std::to_string(copy.bytes / 4) + ".b32") {
        while (words_.size() < copy.bytes / 4) words_.push_back(new_register(program, 32));
    }

    void write() {
        if (!copy_.source_bytes || *copy_.source_bytes == Operand{Immediate{copy_.bytes}})
            emit("ld" + type_, words_, {copy_.from});
        else
            load_first(*copy_.source_bytes);
        std::vector<Operand> stored{copy_.to};
        stored.insert(stored.end(), words_.begin(), words_.end());
        emit("st.pending" + type_, {}, std::move(stored));
    }

private:
    Instruction& emit(const std::string& name, std::vector<Register> results,
                      std::vector<Operand> sources) {
        return program_.code.emplace_back(
            make(name, std::move(results), std::move(sources), copy_.location));
    }

    Register computed(const char* name, int bits, std::vector<Operand> sources) {
        const Register result = new_register(program_, bits);
        emit(name, {result}, std::move(sources));
        return result;
    }

    void load_if(Register test, const std::string& type, std::vector<Register> into,
                 const Operand& from, std::uint64_t byte_offset) {
        Instruction& load = emit("ld" + type, std::move(into), {from});
        load.guard = Guard{test};
        load.byte_offset = static_cast<std::int64_t>(byte_offset);
        if (from == copy_.from && byte_offset == 0) load.alignment_bytes = copy_.bytes;
    }

    /// The bytes after the last whole word, as one word.
    Register load_tail(const Operand& count) {
        const Register odd = computed("and.b32", 32, {count, Immediate{3}});
        const Register even = computed("sub.u32", 32, {count, odd});
        const Register from =
            computed("add.s64", 64, {copy_.from, computed("cvt.u64.u32", 64, {even})});
        Register tail = computed("mov.b32", 32, {Immediate{}});
        for (std::uint64_t at = 0; at < 3; ++at) {
            const Register byte = computed("mov.b32", 32, {Immediate{}});
            load_if(computed("setp.gt.u32", 1, {odd, Immediate{at}}), ".u8", {byte}, from, at);
            tail =
                computed("or.b32", 32, {tail, computed("shl.b32", 32, {byte, Immediate{8 * at}})});
        }
        return tail;
    }

    void load_first(const Operand& count) {
        const Register tail = load_tail(count);
        const Register whole_words = computed("shr.u32", 32, {count, Immediate{2}});
        for (std::uint64_t at = 0; const Register word : words_) {
            const Register ends_here = computed("setp.eq.u32", 1, {whole_words, Immediate{at}});
            emit("selp.b32", {word}, {tail, Immediate{}, ends_here});
            load_if(computed("setp.gt.u32", 1, {whole_words, Immediate{at}}), ".b32", {word},
                    copy_.from, 4 * at);
            ++at;
        }
    }

    Program& program_;
    const AsyncCopy& copy_;
    std::string type_;
    std::vector<Register> words_;
};

} // namespace

void append_copy(Program& program, const AsyncCopy& copy) { CopyWriter(program, copy).write(); }

} // namespace gridlens::ptx::lower
