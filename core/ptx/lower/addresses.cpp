#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "core/ptx/lower/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

constexpr std::size_t max_shared_regions = std::size_t{1} << (32 - narrow_window_bits);

// generic = narrow + region * widening + displacement
constexpr std::uint64_t widening =
    (std::uint64_t{1} << window_bits) - (std::uint64_t{1} << narrow_window_bits);
constexpr std::uint64_t displacement = region_address(0) - narrow_origin;

/// Drops the frames that became registers and sorts the rest by space, so that each space is one
/// range of windows. Returns the new number of each old one.
std::map<std::size_t, std::size_t> arrange_regions(Draft& draft) {
    std::vector<Region>& regions = draft.program.regions;
    std::vector<bool> named(regions.size());
    for (const Instruction& instruction : draft.program.code)
        for (const Operand& source : instruction.sources)
            if (const auto address = draft.address_in(source)) named[address->region] = true;
    std::multimap<Space, std::size_t> order;
    for (std::size_t old = 0; old < regions.size(); ++old)
        if (named[old] || regions[old].space != Space::local)
            order.emplace(regions[old].space, old);
    if (order.count(Space::shared) > max_shared_regions)
        throw unsupported(draft.program, draft.program.declared, "more than 256 shared arrays");

    std::map<std::size_t, std::size_t> numbers;
    std::vector<Region> arranged;
    for (const auto& [space, old] : order) {
        numbers[old] = arranged.size();
        arranged.push_back(std::move(regions[old]));
    }
    regions = std::move(arranged);
    return numbers;
}

void expand_conversion(Program& program, const Instruction& cvta, Code& out) {
    const bool narrows = cvta.has("to");
    const Operand& address = cvta.sources[0];
    const Register window = new_register(program, 64);
    const Register moved = new_register(program, 64);
    const Immediate shift{static_cast<std::uint64_t>(narrows ? window_bits : narrow_window_bits)};
    const Immediate step{narrows ? -widening : widening};
    const Immediate rest{narrows ? first_region_window * widening - displacement : displacement};
    out.push_back(make("shr.u64", {window}, {address, shift}, cvta.location));
    out.push_back(make("mad.lo.s64", {moved}, {window, step, address}, cvta.location));
    out.push_back(make("add.s64", cvta.results, {moved, rest}, cvta.location));
    out.back().guard = cvta.guard;
}

void expand_space_test(Program& program, const Instruction& test, Code& out) {
    // Global memory lies on both sides of the other spaces, so it is tested as "not those".
    const bool inverted = test.has("global");
    const auto matches = [&](const Region& region) {
        return in_space(test, region.space) != inverted;
    };
    const auto first = std::ranges::find_if(program.regions, matches) - program.regions.begin();
    const auto count = std::ranges::count_if(program.regions, matches);
    const Immediate start{(first_region_window + static_cast<std::uint64_t>(first)) << window_bits};
    const Immediate width{static_cast<std::uint64_t>(count) << window_bits};
    const Register distance = new_register(program, 64);
    out.push_back(make("sub.s64", {distance}, {test.sources[0], start}, test.location));
    out.push_back(make(inverted ? "setp.ge.u64" : "setp.lt.u64", test.results, {distance, width},
                       test.location));
    out.back().guard = test.guard;
}

} // namespace

void resolve_addresses(Draft& draft) {
    Program& program = draft.program;
    const std::map<std::size_t, std::size_t> numbers = arrange_regions(draft);
    const auto value_of = [&](Address address) {
        const std::size_t region = numbers.at(address.region);
        const std::uint64_t origin = address.generic
                                         ? region_address(region)
                                         : (region << narrow_window_bits) + narrow_origin;
        return origin + static_cast<std::uint64_t>(address.byte_offset);
    };
    for (const Patch& patch : draft.patches) {
        const std::uint64_t bits = value_of(patch.target) >> patch.shift_bits;
        std::memcpy(program.regions[numbers.at(patch.at.region)].content.data() +
                        patch.at.byte_offset,
                    &bits, static_cast<std::size_t>(patch.size_bytes));
    }
    rewrite(program, [&](std::size_t, Instruction&& instruction, Code& out) {
        for (Operand& source : instruction.sources)
            if (const auto address = draft.address_in(source))
                source = Immediate{value_of(*address)};
        if (instruction.accesses_memory())
            if (auto* fixed = std::get_if<Immediate>(instruction.sources.data()))
                fixed->bits +=
                    static_cast<std::uint64_t>(std::exchange(instruction.byte_offset, 0));
        if (instruction.is(Opcode::cvta))
            expand_conversion(program, instruction, out);
        else if (instruction.is(Opcode::isspacep))
            expand_space_test(program, instruction, out);
        else
            out.push_back(std::move(instruction));
    });
    draft.addresses.clear();
    draft.patches.clear();
}

} // namespace gridlens::ptx::lower
