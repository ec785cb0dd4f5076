#include "core/inspect/registers.hpp"

#include <algorithm>
#include <utility>

#include "core/inspect/steps.hpp"

namespace gridlens::inspect {
namespace {

using ptx::Opcode;
namespace sign = ptx::sign;

/// A pointer that is advanced in a loop would collect one for each turn.
constexpr std::size_t most_offsets = 6;

bool is_whole(std::string_view type) {
    return ptx::bits_of(type) > 1 && type.size() <= 3 && type[0] != 'f';
}

const ptx::Register* copied_register(const ptx::Instruction& instruction) {
    if (instruction.sources.size() != 1 || instruction.results.size() != 1) return nullptr;
    return std::get_if<ptx::Register>(instruction.sources.data());
}

/// Wraps around as the kernel's own arithmetic does.
std::int64_t times(std::int64_t left, std::int64_t right) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) *
                                     static_cast<std::uint64_t>(right));
}

std::int64_t plus(std::int64_t left, std::int64_t right) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) +
                                     static_cast<std::uint64_t>(right));
}

} // namespace

Registers::Registers(const ptx::Program& program, const Launch& launch)
    : program_(program), launch_(launch), contents_(program.register_bits.size(), {number_term(0)}),
      homes_(contents_.size()), variables_(program.variables.size(), unassigned) {
    for (const ptx::Instruction& instruction : program.code) {
        const ptx::Register* source = copied_register(instruction);
        if (source == nullptr) continue;
        if (const auto variable = assigned_by(instruction)) homes_[source->index] = variable;
    }
    for (const ptx::Instruction& instruction : program.code) {
        const ptx::Register* source = copied_register(instruction);
        if (source == nullptr || !instruction.is(Opcode::mov)) continue;
        if (auto& home = homes_[instruction.results[0].index]; !home) home = homes_[source->index];
    }
    std::vector<int> assignments(homes_.size());
    for (const ptx::Instruction& instruction : program.code)
        for (const ptx::Register result : instruction.results) ++assignments[result.index];
    for (std::size_t index = 0; index < homes_.size(); ++index)
        if (assignments[index] < 2) homes_[index].reset();
}

std::optional<std::size_t> Registers::assigned_by(const ptx::Instruction& instruction) const {
    if (instruction.results.empty()) return std::nullopt;
    const auto& all = program_.variables;
    const auto found = std::ranges::find(all, instruction.results[0], &ptx::Variable::holder);
    if (found == all.end()) return std::nullopt;
    return static_cast<std::size_t>(found - all.begin());
}

Term Registers::assign(const ptx::Instruction& instruction, std::size_t variable,
                       std::int64_t value) {
    variables_[variable] = value;
    const ptx::Register* source = copied_register(instruction);
    if (source == nullptr) return number_term(value);
    Content& content = contents_[source->index];
    Term term = content.term.is_number() ? number_term(value) : content.term;
    term.value = value;
    // After `i = first`, both may share a register, and later uses of it are uses of `first`.
    if (!content.named)
        content = {.term = named_term(program_.variables[variable].name, value), .named = true};
    return term;
}

Registers::Content Registers::read(const ptx::Instruction& instruction, std::size_t source) const {
    const ptx::Operand& operand = instruction.sources[source];
    if (const auto* immediate = std::get_if<ptx::Immediate>(&operand)) {
        const bool shift_count = source == 1 && instruction.is(Opcode::shl, Opcode::shr);
        const int width = shift_count ? 32 : ptx::bits_of(instruction.type());
        return {number_term(sign_extended(immediate->bits, width))};
    }
    const std::uint32_t index = std::get<ptx::Register>(operand).index;
    const Content& content = contents_[index];
    // In a loop's first turn, its counter is still known by what it started as.
    const auto home = homes_[index];
    if (home && variables_[*home] == content.term.value)
        return {.term = named_term(program_.variables[*home].name, content.term.value),
                .named = true};
    return content;
}

bool Registers::is_pointer(const Content& content) const {
    const auto address = static_cast<std::uint64_t>(content.term.value);
    return place_of(program_, launch_, address).space != Space::none;
}

Registers::Content Registers::operation(const ptx::Instruction& instruction,
                                        std::int64_t value) const {
    const std::optional<ptx::Operator> with = operator_of(instruction);
    // A predicate is never shown, and every loop has some.
    if (!with || instruction.is(Opcode::setp)) return {number_term(value)};
    Content left = read(instruction, 0);
    Content right = read(instruction, 1);

    if (instruction.is(Opcode::add) && is_pointer(right)) std::swap(left, right);
    if (instruction.is(Opcode::add, Opcode::sub) && is_pointer(left) && !is_pointer(right)) {
        Offset offset = right.offsets.empty() ? Offset{right.term} : right.offsets[0];
        if (instruction.is(Opcode::sub)) offset.stride_bytes = -offset.stride_bytes;
        if (left.offsets.size() == most_offsets) left.offsets.clear();
        if (!offset.count.is_number()) left.offsets.push_back(std::move(offset));
        return {number_term(value), std::move(left.offsets)};
    }

    Content result{binary_term(left.term, *with, right.term, value)};
    const std::int64_t constant = right.term.value;
    if (program_.register_bits[instruction.results[0].index] == 64 && right.term.is_number()) {
        if (instruction.is(Opcode::mul) && constant > 0) result.offsets = {{left.term, constant}};
        if (instruction.is(Opcode::shl) && constant >= 0 && constant < window_bits)
            result.offsets = {{left.term, std::int64_t{1} << constant}};
    }
    return result;
}

Registers::Content Registers::result_of(const ptx::Instruction& instruction,
                                        std::int64_t value) const {
    const std::size_t sources = instruction.sources.size();
    if (sources == 0 || instruction.results.size() != 1 || !is_whole(instruction.type()) ||
        instruction.has("hi"))
        return {number_term(value)};
    if (const auto* special = std::get_if<ptx::Special>(instruction.sources.data()))
        return {named_term(ptx::spell_special(special->name), value)};

    if (instruction.is(Opcode::selp))
        return read(instruction, read(instruction, 2).term.value != 0 ? 0 : 1);
    if (instruction.is(Opcode::mad)) {
        const Term first = read(instruction, 0).term;
        const Term second = read(instruction, 1).term;
        const Term product =
            binary_term(first, sign::times, second, times(first.value, second.value));
        return {binary_term(product, sign::plus, read(instruction, 2).term, value)};
    }
    if (sources == 2) return operation(instruction, value);
    if (sources > 2) return {number_term(value)};

    Content only = read(instruction, 0);
    if (instruction.is(Opcode::neg, Opcode::bit_not))
        return {prefix_term(instruction.is(Opcode::neg) ? "-" : "~", only.term, value)};
    if (instruction.is(Opcode::mov) || (instruction.is(Opcode::cvt) && only.term.value == value))
        return only;
    if (instruction.is_exactly(Opcode::cvt, {"u64", "u32"}))
        return {prefix_term("(unsigned)", only.term, value)};
    return {number_term(value)};
}

void Registers::compute(const ptx::Instruction& instruction, std::size_t which,
                        std::uint64_t bits) {
    const std::uint32_t index = instruction.results[which].index;
    contents_[index] = result_of(instruction, sign_extended(bits, program_.register_bits[index]));
}

void Registers::load(ptx::Register result, Term term, bool is_parameter) {
    contents_[result.index] = {.term = std::move(term), .named = is_parameter};
}

Term Registers::index_of(const ptx::Instruction& instruction, const Place& place) const {
    const auto* pointer = std::get_if<ptx::Register>(instruction.sources.data());
    if (pointer == nullptr) return number_term(place.element);

    std::optional<Term> index;
    const auto add = [&](std::int64_t direction, const Term& part) {
        const std::int64_t sum = plus(index ? index->value : 0, times(direction, part.value));
        if (index)
            index = binary_term(*index, direction > 0 ? sign::plus : sign::minus, part, sum);
        else
            index = direction > 0 ? part : prefix_term("-", part, sum);
    };
    for (const auto& [count, stride_bytes] : contents_[pointer->index].offsets) {
        const std::int64_t length_bytes = std::abs(stride_bytes);
        const bool whole = length_bytes % place.element_bytes == 0;
        const std::int64_t factor = whole ? length_bytes / place.element_bytes : length_bytes;
        Term part = count;
        if (factor != 1)
            part = binary_term(part, sign::times, number_term(factor), times(part.value, factor));
        if (!whole)
            part = binary_term(part, sign::over, number_term(place.element_bytes),
                               part.value / place.element_bytes);
        add(stride_bytes > 0 ? 1 : -1, part);
    }
    // Whatever was folded into constants, or could not be followed.
    const std::int64_t rest = plus(place.element, times(-1, index ? index->value : 0));
    if (rest != 0 || !index) add(1, number_term(rest));
    return *index;
}

} // namespace gridlens::inspect
