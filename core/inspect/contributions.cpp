#include "core/inspect/contributions.hpp"

namespace gridlens::inspect {
namespace {

using ptx::Fragment;
using ptx::Instruction;
using ptx::Opcode;
using Found = std::vector<Contribution>;

std::size_t bytes_in_type(const Instruction& instruction) {
    return static_cast<std::size_t>(ptx::bits_of(instruction.type())) / 8;
}

/// Calls `visit(cell, count)` for each element of one of a lane's registers that counts.
void for_each_element(const Fragment& fragment, int lane, std::size_t reg, const ByteCounts& times,
                      auto visit) {
    const auto bytes = static_cast<std::size_t>(fragment.element_bytes());
    const int together = fragment.elements_in_register();
    for (int within = 0; within < together; ++within)
        if (const auto count = times.most(static_cast<std::size_t>(within) * bytes, bytes))
            visit(fragment.at(lane, static_cast<int>(reg) * together + within), count);
}

/// `first_source` is the fragment's first register among the instruction's sources.
Contribution contribution_of(const Fragment& fragment, int first_source, Cell cell,
                             std::int32_t count) {
    const auto [lane, element] = fragment.holder_of(cell);
    const int together = fragment.elements_in_register();
    const auto bytes = static_cast<std::size_t>(fragment.element_bytes());
    return {static_cast<std::size_t>(first_source + element / together), lane,
            ByteCounts::each(count, static_cast<std::size_t>(element % together) * bytes, bytes)};
}

Found through_product(const ptx::Product& product, int lane, std::size_t result,
                      const ByteCounts& times) {
    Found found;
    const int first_of_b = product.a.registers(), first_of_c = first_of_b + product.b.registers();
    for_each_element(product.d, lane, result, times, [&](Cell cell, std::int32_t count) {
        found.push_back(contribution_of(product.c, first_of_c, cell, count));
        for (std::int64_t k = 0; k < product.depth(); ++k) {
            found.push_back(contribution_of(product.a, 0, {cell.row, k}, count));
            found.push_back(contribution_of(product.b, first_of_b,
                                            {product.row_of_b(cell.row, k), cell.column}, count));
        }
    });
    return found;
}

Found through_transposition(int lane, const ByteCounts& times) {
    Found found;
    const Fragment& square = ptx::square_fragment();
    for_each_element(square, lane, 0, times, [&](Cell cell, std::int32_t count) {
        found.push_back(contribution_of(square, 0, {cell.column, cell.row}, count));
    });
    return found;
}

/// Where one byte of a result is from. A byte of zeros is from nowhere.
struct Byte {
    std::size_t source = 0;
    std::size_t place = 0;
};

/// Nothing unless the instruction only moves or clears whole bytes, given its other operands.
std::optional<std::vector<std::optional<Byte>>> moved_bytes(const Instruction& instruction,
                                                            const Contributions::Number& number) {
    using enum Opcode;
    const std::size_t bytes = bytes_in_type(instruction);
    const auto whole_bytes = [&](std::size_t source) -> std::optional<std::size_t> {
        const auto* bits = std::get_if<ptx::Immediate>(&instruction.sources[source]);
        const auto count =
            bits != nullptr || instruction.is(shl, shr) ? number(source) : std::nullopt;
        return count && *count % 8 == 0 ? std::optional(*count / 8) : std::nullopt;
    };
    std::vector<std::optional<Byte>> from(bytes);
    // Above a signed field lie copies of its sign.
    const auto extract = [&](std::size_t first, std::size_t length) {
        const std::size_t end = std::min(first + length, bytes);
        for (std::size_t byte = 0; first + byte < end; ++byte) from[byte] = {0, first + byte};
        for (std::size_t byte = end - std::min(first, end);
             instruction.type().starts_with('s') && end > 0 && byte < bytes; ++byte)
            from[byte] = {0, end - 1};
        return from;
    };
    if (instruction.is(shr) && whole_bytes(1)) return extract(*whole_bytes(1), bytes);
    if (instruction.is(bfe) && whole_bytes(1) && whole_bytes(2))
        return extract(*whole_bytes(1), *whole_bytes(2));
    if (instruction.is(shl) && whole_bytes(1)) {
        for (std::size_t byte = *whole_bytes(1), place = 0; byte < bytes; ++byte)
            from[byte] = {0, place++};
        return from;
    }
    if (instruction.is_exactly(prmt, {"b32"}) && number(2)) {
        for (std::size_t byte = 0; byte < bytes; ++byte) {
            const std::size_t chosen = *number(2) >> 4 * byte & 7;
            from[byte] = {chosen / bytes, chosen % bytes};
        }
        return from;
    }
    const auto* mask =
        instruction.is(bit_and) ? std::get_if<ptx::Immediate>(&instruction.sources[1]) : nullptr;
    if (mask == nullptr) return std::nullopt;
    for (std::size_t byte = 0; byte < bytes; ++byte)
        if ((mask->bits >> 8 * byte & 0xff) != 0) from[byte] = {0, byte};
    return from;
}

/// For an instruction that treats each source alike, wherever its bytes go.
ByteCounts counts_of_source(const Instruction& instruction, std::size_t source, std::size_t result,
                            const ByteCounts& times) {
    const std::size_t bytes = bytes_in_type(instruction);
    const std::size_t sources = instruction.sources.size();
    const std::size_t results = instruction.results.size();
    if (instruction.is(Opcode::mov) && sources > 1)
        return times.part(source * (bytes / sources), bytes / sources);
    if (instruction.is(Opcode::mov) && results > 1)
        return times.part(0, bytes / results, result * (bytes / results));
    if (instruction.is(Opcode::mov, Opcode::bit_and, Opcode::bit_or, Opcode::bit_xor,
                       Opcode::bit_not, Opcode::lop3))
        return times;
    if (instruction.is(Opcode::cvt) && sources == 2) // the first becomes the upper half
        return times.part(source == 0 ? 2 : 0, 2).mixed();
    const bool resizes =
        instruction.is(Opcode::cvt) && is_integer(instruction) && instruction.modifiers.size() == 2;
    if (resizes) return times.part(0, bytes);
    if (instruction.is(Opcode::cvt)) return times.mixed().part(0, bytes);
    return counts_of_operand(instruction, times);
}

} // namespace

ByteCounts counts_of_operand(const Instruction& instruction, const ByteCounts& times) {
    return instruction.type().ends_with("16x2") ? times.mixed(2) : times.mixed();
}

Found Contributions::of(ptx::CodeIndex at, int lane, std::size_t result, const ByteCounts& times,
                        const Number& number) {
    const Instruction& instruction = program_.code[at];
    if (instruction.is(Opcode::movmatrix)) return through_transposition(lane, times);
    if (instruction.is(Opcode::mma, Opcode::wmma)) {
        if (!products_.contains(at)) products_[at] = *ptx::product_of(instruction);
        return through_product(products_[at], lane, result, times);
    }
    Found found;
    if (const auto moved = moved_bytes(instruction, number)) {
        // The copies of a sign do not make its byte count more often.
        std::map<std::pair<std::size_t, std::size_t>, std::int32_t> counts;
        for (std::size_t byte = 0; byte < moved->size(); ++byte)
            if (const std::optional<Byte> from = (*moved)[byte]) {
                std::int32_t& count = counts[{from->source, from->place}];
                count = std::max(count, times.most(byte, 1));
            }
        for (const auto& [from, count] : counts)
            found.push_back({from.first, lane, ByteCounts::each(count, from.second, 1)});
        return found;
    }
    for (std::size_t source = 0; source < instruction.sources.size(); ++source)
        found.push_back({source, lane, counts_of_source(instruction, source, result, times)});
    return found;
}

} // namespace gridlens::inspect
