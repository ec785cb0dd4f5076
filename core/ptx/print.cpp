#include "core/ptx/print.hpp"

#include <span>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/ptx/fragments.hpp"

namespace gridlens::ptx {
namespace {

std::string braced(const std::vector<std::string>& parts) {
    return parts.size() > 1 ? "{" + joined(parts, ", ") + "}" : joined(parts, "");
}

std::vector<std::string> fragment_texts(const Instruction& instruction, const Product& product) {
    std::vector<Operand> operands(instruction.results.begin(), instruction.results.end());
    operands.insert(operands.end(), instruction.sources.begin(), instruction.sources.end());
    std::vector<std::string> texts;
    auto next = operands.begin();
    for (const Fragment* fragment : {&product.d, &product.a, &product.b, &product.c}) {
        std::vector<std::string> names;
        while (std::ssize(names) < fragment->registers()) names.push_back(to_text(*next++, {}));
        texts.push_back("{" + joined(names, ", ") + "}");
    }
    return texts;
}

std::vector<std::string> operand_texts(const Instruction& instruction) {
    if (const auto product = product_of(instruction)) return fragment_texts(instruction, *product);
    if (instruction.is(Opcode::bra)) return {fmt::format("$I{}", instruction.target)};
    const bool memory = instruction.accesses_memory();
    const bool vectors = instruction.is(Opcode::mov) ||
                         instruction.access_bytes() * 8 > unsigned(bits_of(instruction.type()));
    std::vector<std::string> results;
    std::vector<std::string> values;
    for (const Register result : instruction.results) results.push_back(to_text(result));
    for (const Operand& source : std::span(instruction.sources).subspan(memory ? 1 : 0))
        values.push_back(to_text(source, instruction.type()));

    std::vector<std::string> texts;
    if (!results.empty()) texts.push_back(vectors ? braced(results) : joined(results, "|"));
    if (memory)
        texts.push_back(fmt::format("[{}+{}]", to_text(instruction.sources[0], "u64"),
                                    instruction.byte_offset));
    if (!values.empty()) texts.push_back(vectors ? braced(values) : joined(values, ", "));
    return texts;
}

} // namespace

std::string to_text(Register reg) { return fmt::format("%v{}", reg.index); }

std::string to_text(const Operand& operand, std::string_view type) {
    if (const auto* reg = std::get_if<Register>(&operand)) return to_text(*reg);
    if (const auto* special = std::get_if<Special>(&operand)) return special->name;
    const std::uint64_t bits = std::get<Immediate>(operand).bits;
    if (type == "f32") return fmt::format("0f{:08X}", static_cast<std::uint32_t>(bits));
    if (type == "f64") return fmt::format("0d{:016X}", bits);
    const auto value = static_cast<std::int64_t>(bits);
    return value == static_cast<std::int32_t>(value) ? fmt::format("{}", value)
                                                     : fmt::format("{:#x}", bits);
}

std::string to_text(const Instruction& instruction) {
    std::string text;
    if (instruction.guard)
        text = fmt::format("@{}{} ", instruction.guard->negated ? "!" : "",
                           to_text(instruction.guard->predicate));
    const std::string operands = joined(operand_texts(instruction), ", ");
    return text + instruction.name() + (operands.empty() ? "" : " ") + operands + ";";
}

std::string listing(const Program& program) {
    std::string text;
    for (std::size_t index = 0; index < program.regions.size(); ++index)
        text += fmt::format("region {:#x} {}: {} bytes\n", region_address(index),
                            program.regions[index].name, program.regions[index].size_bytes);
    for (const Variable& variable : program.variables)
        text += fmt::format("variable {} {}\n", to_text(variable.holder), variable.name);
    for (std::size_t index = 0; index < program.code.size(); ++index)
        text += fmt::format("{:5}  line {:<4} {}\n", index, program.code[index].location.line,
                            to_text(program.code[index]));
    return text;
}

} // namespace gridlens::ptx
