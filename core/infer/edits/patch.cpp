#include "core/infer/edits/patch.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <string>

namespace gridlens::infer::edits {

void Patch::rename(CodeIndex at, std::string_view name) { program_.code[at].rename(name); }

void Patch::make_atomic_add(CodeIndex store) {
    const ptx::Instruction& plain = program_.code[store];
    rename(store,
           (is_floating(plain) ? "red.add.f" : "red.add.u") + std::string(plain.type().substr(1)));
}

ptx::Instruction& Patch::insert(CodeIndex before, std::string_view name,
                                std::vector<ptx::Register> results,
                                std::vector<ptx::Operand> sources) {
    ptx::Instruction& instruction = inserted_[before].emplace_back();
    instruction.rename(name);
    instruction.results = std::move(results);
    instruction.sources = std::move(sources);
    instruction.location = program_.code[before].location;
    if (instruction.accesses_memory()) instruction.alignment_bytes = instruction.access_bytes();
    return instruction;
}

void Patch::append(CodeIndex at, std::string_view name, std::vector<ptx::Register> results,
                   std::vector<ptx::Operand> sources) {
    std::swap(insert(at, name, std::move(results), std::move(sources)), program_.code[at]);
}

ptx::Register Patch::compute(CodeIndex before, std::string_view name, int bits,
                             std::vector<ptx::Operand> sources) {
    const ptx::Register result{static_cast<std::uint32_t>(program_.register_bits.size())};
    program_.register_bits.push_back(static_cast<std::uint8_t>(bits));
    insert(before, name, {result}, std::move(sources));
    return result;
}

ptx::Operand Patch::resized(CodeIndex before, const ptx::Operand& value, int bits) {
    const auto* reg = std::get_if<ptx::Register>(&value);
    if (!reg || program_.register_bits[reg->index] == bits) return value;
    const int from_bits = program_.register_bits[reg->index];
    return compute(before, "cvt.s" + std::to_string(bits) + ".s" + std::to_string(from_bits), bits,
                   {value});
}

CodeIndex Patch::moved(CodeIndex at) const {
    CodeIndex place = at;
    for (const auto& [before, instructions] : inserted_)
        if (before <= at) place += static_cast<CodeIndex>(instructions.size());
    return place;
}

ptx::Program Patch::finish() && {
    const auto retarget = [&](ptx::Instruction& instruction) {
        if (instruction.is(Opcode::bra) && instruction.target > 0)
            instruction.target = moved(instruction.target - 1) + 1;
    };
    std::ranges::for_each(program_.code, retarget);
    for (auto& [before, instructions] : inserted_) std::ranges::for_each(instructions, retarget);
    for (auto& [before, instructions] : inserted_ | std::views::reverse)
        program_.code.insert(program_.code.begin() + before,
                             std::make_move_iterator(instructions.begin()),
                             std::make_move_iterator(instructions.end()));
    return std::move(program_);
}

} // namespace gridlens::infer::edits
