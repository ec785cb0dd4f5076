#include "core/inspect/warp_matrices.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdlib>
#include <limits>
#include <map>
#include <span>

#include "core/inspect/place.hpp"
#include "core/inspect/requests.hpp"
#include "core/inspect/steps.hpp"

namespace gridlens::inspect {
namespace {

using LaneBits = std::array<std::uint64_t, warp_lanes>;

std::size_t first_slot_of(const Step& step, int warp) {
    return static_cast<std::size_t>(std::ranges::lower_bound(step.threads, warp * warp_lanes) -
                                    step.threads.begin());
}

/// What the operand held before step `end`: the log has only results.
LaneBits bits_before(const ptx::Program& program, const BlockLog& log, std::size_t end, int warp,
                     const ptx::Operand& operand) {
    LaneBits bits{};
    if (const auto* immediate = std::get_if<ptx::Immediate>(&operand)) {
        bits.fill(immediate->bits);
        return bits;
    }
    std::bitset<warp_lanes> known;
    while (end > 0 && !known.all()) {
        const Step& step = log.steps[--end];
        const std::vector<ptx::Register>& results = program.code[step.instruction].results;
        const auto number = static_cast<std::size_t>(
            std::ranges::find(results, std::get<ptx::Register>(operand)) - results.begin());
        if (number >= std::min(results.size(), value_count(step))) continue;
        for (auto slot = first_slot_of(step, warp); slot < first_slot_of(step, warp + 1); ++slot) {
            const std::size_t lane = step.threads[slot] % warp_lanes;
            if (!known[lane]) bits[lane] = value_bits(step, number, slot);
            known[lane] = true;
        }
    }
    return bits;
}

/// Nothing for the plain bits that `ldmatrix` moves.
std::optional<ElementType> element_type_of(const ptx::Fragment& fragment) {
    using enum ElementType;
    static const std::map<std::string, ElementType> types{
        {"f16", float16}, {"bf16", bfloat16}, {"tf32", float32}, {"f32", float32},
        {"f64", float64}, {"s8", int8},       {"u8", uint8},     {"s32", int32}};
    const auto found = types.find(fragment.type);
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

double element_in(std::optional<ElementType> type, std::uint64_t bits, int element) {
    if (!type) return std::numeric_limits<double>::quiet_NaN();
    return load_element(*type, std::as_bytes(std::span(&bits, 1)), element);
}

void for_each_cell(const ptx::Fragment& fragment, auto visit) {
    for (std::int64_t row = 0; row < fragment.rows(); ++row)
        for (std::int64_t column = 0; column < fragment.columns(); ++column)
            visit(Cell{row, column});
}

} // namespace

bool has_whole_warp(const Step& step, int warp) {
    return first_slot_of(step, warp + 1) - first_slot_of(step, warp) == warp_lanes;
}

HeldProduct held_product(const ptx::Program& program, const BlockLog& log, WarpStep at) {
    const ptx::Instruction& instruction = program.code[log.steps[at.step].instruction];
    const ptx::Product product = ptx::product_of(instruction).value();
    const auto held = [&](const ptx::Fragment& fragment, auto& next_operand, std::size_t end) {
        std::vector<LaneBits> registers;
        while (std::ssize(registers) < fragment.registers())
            registers.push_back(bits_before(program, log, end, at.warp, *next_operand++));
        HeldMatrix matrix{fragment};
        for_each_cell(fragment, [&](Cell cell) {
            const auto [lane, element] = fragment.holder_of(cell);
            const auto [number, part] = std::div(element, fragment.elements_in_register());
            matrix.values.push_back(element_in(
                element_type_of(fragment),
                registers[static_cast<std::size_t>(number)][static_cast<std::size_t>(lane)], part));
        });
        return matrix;
    };
    auto source = instruction.sources.begin();
    auto result = instruction.results.begin();
    return {held(product.a, source, at.step), held(product.b, source, at.step),
            held(product.c, source, at.step), held(product.d, result, at.step + 1)};
}

MovedMatrix moved_matrix(const ptx::Program& program, const BlockLog& log, WarpStep at) {
    const Step& locate = log.steps[at.step];
    const ptx::Transfer transfer = ptx::transfer_of(program.code[locate.instruction]).value();
    const std::size_t first_slot = first_slot_of(locate, at.warp);
    const auto pointers = std::span(locate.addresses).subspan(first_slot, warp_lanes);
    MovedMatrix moved{transfer, {transfer.fragment}, {}, {pointers.begin(), pointers.end()}};

    std::vector<const Step*> accesses;
    for (std::size_t next = at.step;
         next < log.steps.size() && std::ssize(accesses) < transfer.accesses(); ++next)
        if (const Step& step = log.steps[next];
            program.code[step.instruction].has("fragment") && has_whole_warp(step, at.warp))
            accesses.push_back(&step);

    const ptx::Fragment& touched = transfer.touched;
    std::optional<ElementType> type = element_type_of(touched);
    if (const auto region = shared_region_at(program, pointers[0]);
        !type && region && program.regions[*region].element_bytes == touched.element_bytes())
        type = program.regions[*region].element_type;

    for_each_cell(transfer.fragment, [&](Cell cell) {
        const auto [lane, element] =
            touched.holder_of(transfer.order == Order::row ? cell : Cell{cell.column, cell.row});
        const auto access = static_cast<std::size_t>(element / transfer.access_elements);
        const int within = element % transfer.access_elements;
        const auto slot = static_cast<std::size_t>(lane);
        moved.addresses.push_back(value_bits(locate, access, first_slot + slot) +
                                  static_cast<std::uint64_t>(within * touched.element_bytes()));
        const auto [number, part] = std::div(within, touched.elements_in_register());
        // A log that was cut short may end before the access.
        const Step* step = access < accesses.size() ? accesses[access] : nullptr;
        moved.held.values.push_back(
            step == nullptr ? element_in({}, 0, 0)
                            : element_in(type,
                                         value_bits(*step, static_cast<std::size_t>(number),
                                                    first_slot_of(*step, at.warp) + slot),
                                         part));
    });
    return moved;
}

} // namespace gridlens::inspect
