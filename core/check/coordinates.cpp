#include "core/check/coordinates.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace gridlens {
namespace {

/// The variables that differ between threads, the last declared first: in a single block `tx` and
/// `col` are equal, and it is `col` that was made from the other.
std::vector<std::size_t> varying_variables(const Trace& trace) {
    std::vector<std::size_t> varying;
    for (std::size_t variable = trace.variables.size(); variable-- > 0;) {
        auto held = trace.variables[variable].values.span() |
                    std::views::filter([](std::int64_t value) { return value != unassigned; });
        if (std::ranges::adjacent_find(held, std::not_equal_to{}) != held.end())
            varying.push_back(variable);
    }
    std::ranges::stable_sort(varying, std::greater{}, [&](std::size_t variable) {
        return trace.variables[variable].declared.line;
    });
    return varying;
}

/// The row lengths that a kernel might have used, rightly or by mistake.
std::set<std::int64_t> plausible_strides(const Launch& launch) {
    std::set<std::int64_t> strides;
    for (const Buffer& buffer : launch.buffers)
        strides.insert({buffer.layout.rows(), buffer.layout.columns(), buffer.layout.pitch_elements,
                        buffer.layout.pitch_bytes()});
    strides.erase(1);
    return strides;
}

} // namespace

OwnCoordinates own_coordinates(const Launch& launch, const Trace& trace, std::size_t output) {
    if (trace.variables.empty()) return {};
    std::vector<ThreadId> writers;
    std::vector<std::int64_t> elements(trace.threads.size());
    for (ThreadId thread = 0; const ThreadRecord record : trace.threads) {
        if (record.stores != 0 && record.buffer == output) writers.push_back(thread);
        elements[thread++] = record.element;
    }
    if (writers.empty()) return {};

    const auto value = [&](std::size_t variable, ThreadId thread) {
        return trace.variables[variable].values[thread];
    };
    const std::vector<std::size_t> candidates = varying_variables(trace);
    const Layout& layout = launch.buffers[output].layout;
    // A kernel counts its row within one slice.
    const auto place_of = [&](ThreadId thread) {
        const Cell cell = layout.cell_at(elements[thread]);
        return layout.rank() > 2 ? Cell{cell.row % layout.slice_rows(), cell.column} : cell;
    };
    const auto equal_to = [&](std::int64_t Cell::* axis) -> std::optional<std::size_t> {
        for (const std::size_t variable : candidates)
            if (std::ranges::all_of(writers, [&](ThreadId thread) {
                    return value(variable, thread) == place_of(thread).*axis;
                }))
                return variable;
        return std::nullopt;
    };
    const OwnCoordinates exact{equal_to(&Cell::row), equal_to(&Cell::column)};
    if ((exact.row && exact.column) || layout.rank() != 2) return exact;

    // A faulty kernel's stores land elsewhere than it thinks, but still at line * stride + along.
    const auto lands = [&](std::size_t line, std::int64_t stride, std::size_t along) {
        return line != along && std::ranges::all_of(writers, [&](ThreadId thread) {
                   std::int64_t element = 0;
                   return !__builtin_mul_overflow(value(line, thread), stride, &element) &&
                          !__builtin_add_overflow(element, value(along, thread), &element) &&
                          element == elements[thread];
               });
    };
    const std::set<std::int64_t> strides = plausible_strides(launch);
    for (const std::size_t line : candidates)
        for (const std::size_t along : candidates)
            if (std::ranges::any_of(strides,
                                    [&](auto stride) { return lands(line, stride, along); }))
                return layout.order == Order::row ? OwnCoordinates{line, along}
                                                  : OwnCoordinates{along, line};
    return exact;
}

} // namespace gridlens
