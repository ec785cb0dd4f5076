#include "core/ptx/lower/call_stack.hpp"

#include <algorithm>
#include <set>
#include <string>

namespace gridlens::ptx::lower {
namespace {

constexpr std::int64_t frame_alignment_bytes = 16;
constexpr std::int64_t saved_register_bytes = 8;

std::uint32_t next_index(const Program& program) {
    return static_cast<std::uint32_t>(program.code.size());
}

/// Those of `registers` that some straight run of the code from `first` on reads before it assigns
/// them. The others cannot be live across a call, so a nested activation may overwrite them.
std::vector<Register> outliving_a_run(const Code& code, std::uint32_t first,
                                      std::vector<Register> registers) {
    std::set<std::size_t> run_starts;
    for (std::size_t index = first; index < code.size(); ++index)
        if (code[index].is(Opcode::bra)) run_starts.insert({index + 1, code[index].target});
    std::set<std::uint32_t> assigned;
    std::set<std::uint32_t> outliving;
    for (std::size_t index = first; index < code.size(); ++index) {
        if (run_starts.contains(index)) assigned.clear();
        for_each_read(code[index], [&](Register reg) {
            if (!assigned.contains(reg.index)) outliving.insert(reg.index);
        });
        if (!code[index].guard)
            for (const Register result : code[index].results) assigned.insert(result.index);
    }
    std::erase_if(registers, [&](Register reg) { return !outliving.contains(reg.index); });
    return registers;
}

} // namespace

void CallStack::emit(std::string_view name, std::vector<Register> results,
                     std::vector<Operand> sources) {
    draft_.program.code.push_back(make(name, std::move(results), std::move(sources), location_));
}

Register CallStack::own_register(Subroutine& subroutine, int bits) {
    return subroutine.own.emplace_back(new_register(draft_.program, bits));
}

void CallStack::call(const syntax::Function& function, std::span<const Register> places,
                     Location location) {
    Program& program = draft_.program;
    if (subroutines_.empty()) {
        top_ = new_register(program, 64);
        depth_ = new_register(program, 32);
    }
    auto callee = std::ranges::find(subroutines_, &function, &Subroutine::function);
    if (callee == subroutines_.end()) {
        subroutines_.push_back({&function, location, {}, new_register(program, 32)});
        callee = subroutines_.end() - 1;
        while (callee->passed.size() < places.size())
            callee->passed.push_back(new_register(program, 64));
    }
    location_ = location;
    for (std::size_t index = 0; index < places.size(); ++index)
        emit("mov.b64", {callee->passed[index]}, {places[index]});
    emit("mov.b32", {callee->caller}, {Immediate{callee->calls.size()}});
    callee->calls.push_back(next_index(program));
    emit("bra", {}, {});
}

Subroutine* CallStack::next_pending() {
    return opened_ < subroutines_.size() ? &subroutines_[opened_++] : nullptr;
}

std::vector<Register> CallStack::open(Subroutine& subroutine) {
    location_ = subroutine.first_call;
    subroutine.body = next_index(draft_.program);
    subroutine.frame = own_register(subroutine, 64);
    subroutine.own_caller = own_register(subroutine, 32);
    emit("mov.b32", {subroutine.own_caller}, {subroutine.caller});
    std::vector<Register> places;
    for (const Register passed : subroutine.passed)
        emit("mov.b64", {places.emplace_back(own_register(subroutine, 64))}, {passed});
    return places;
}

Register CallStack::allocate(Subroutine& subroutine, const syntax::Declaration& variable) {
    const std::int64_t offset =
        aligned(subroutine.frame_bytes, std::min(variable.alignment_bytes, frame_alignment_bytes));
    subroutine.frame_bytes = offset + variable.size_bytes;
    const Register address = own_register(subroutine, 64);
    emit("add.s64", {address}, {subroutine.frame, Immediate{static_cast<std::uint64_t>(offset)}});
    return address;
}

void CallStack::transfer(std::span<const Register> saved, std::int64_t first_byte, bool restore) {
    Program& program = draft_.program;
    for (const Register reg : saved) {
        const int bits = program.register_bits[reg.index];
        const Register word = bits == 1 ? new_register(program, 32) : reg;
        const std::string type = ".b" + std::to_string(program.register_bits[word.index]);
        if (bits == 1 && !restore) emit("selp.b32", {word}, {Immediate{1}, Immediate{0}, reg});
        if (restore)
            emit("ld" + type, {word}, {top_});
        else
            emit("st" + type, {}, {top_, word});
        program.code.back().byte_offset = first_byte;
        if (bits == 1 && restore) emit("setp.ne.b32", {reg}, {word, Immediate{0}});
        first_byte += saved_register_bytes;
    }
}

void CallStack::close(Subroutine& subroutine) {
    Program& program = draft_.program;
    location_ = subroutine.first_call;
    const std::uint32_t epilogue = next_index(program);
    emit("bra", {}, {}); // so that what the epilogue reads counts as outliving
    program.code.back().target = epilogue + 1;
    emit("mov.b32", {subroutine.caller}, {subroutine.own_caller});
    emit("mov.b64", {top_}, {subroutine.frame});
    const std::vector<Register> saved =
        outliving_a_run(program.code, subroutine.body, subroutine.own);
    const std::int64_t first_byte = aligned(subroutine.frame_bytes, saved_register_bytes);
    const std::int64_t bytes =
        aligned(first_byte + saved_register_bytes * std::ssize(saved), frame_alignment_bytes);
    largest_frame_bytes_ = std::max(largest_frame_bytes_, bytes);
    transfer(saved, first_byte, true);
    emit("sub.s32", {depth_}, {depth_, Immediate{1}});
    subroutine.return_branch = next_index(program);
    emit("bra", {}, {});

    subroutine.prologue = next_index(program);
    const Register too_deep = new_register(program, 1);
    emit("add.s32", {depth_}, {depth_, Immediate{1}});
    emit("setp.gt.s32", {too_deep}, {depth_, Immediate{max_call_depth}});
    for (const char* name : {"give_up", "exit"}) {
        emit(name, {}, {});
        program.code.back().guard = Guard{too_deep};
    }
    transfer(saved, first_byte, false);
    emit("mov.b64", {subroutine.frame}, {top_});
    emit("add.s64", {top_}, {top_, Immediate{static_cast<std::uint64_t>(bytes)}});
    emit("bra", {}, {});
    program.code.back().target = subroutine.body;
}

void CallStack::link() {
    if (subroutines_.empty()) return;
    Program& program = draft_.program;
    for (const Subroutine& subroutine : subroutines_) {
        location_ = subroutine.first_call;
        program.code[subroutine.return_branch].target = next_index(program);
        for (std::size_t number = 0; number < subroutine.calls.size(); ++number) {
            program.code[subroutine.calls[number]].target = subroutine.prologue;
            const Register from_here = new_register(program, 1);
            emit("setp.eq.s32", {from_here}, {subroutine.caller, Immediate{number}});
            emit("bra", {}, {});
            program.code.back().target = subroutine.calls[number] + 1;
            if (number + 1 < subroutine.calls.size()) program.code.back().guard = Guard{from_here};
        }
    }
    program.regions.push_back({.space = Space::local,
                               .name = "the call stack",
                               .size_bytes = max_call_depth * largest_frame_bytes_,
                               .junk = junk_word});
    const Register bottom = draft_.address_register({program.regions.size() - 1});
    prepend(program, {make("mov.b64", {top_}, {bottom}, program.declared),
                      make("mov.b32", {depth_}, {Immediate{0}}, program.declared)});
}

} // namespace gridlens::ptx::lower
