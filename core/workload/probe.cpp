#include "core/workload/probe.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "core/infer/readings.hpp"

namespace gridlens {
namespace {

/// Stops at the first cell whose value fails `test`.
bool all_values(const Buffer& buffer, const auto& test) {
    const Layout& layout = buffer.layout;
    for (std::int64_t line = 0; line < layout.lines(); ++line)
        for (std::int64_t along = 0; along < layout.line_length(); ++along)
            if (!test(load_element(layout.type, buffer.content.span(),
                                   line * layout.pitch_elements + along)))
                return false;
    return true;
}

bool has_few_values(const Buffer& buffer) {
    std::set<double> values;
    return all_values(buffer, [&](double value) {
        if (!std::isnan(value)) values.insert(value);
        return values.size() <= 2;
    });
}

/// Values from 1 to 2 suit a root or a logarithm and leave something of a truncated sum. Small
/// integers do not overflow.
void randomize(Buffer& buffer, Draw draw, std::minstd_rand& random) {
    const Layout& layout = buffer.layout;
    const bool whole = !traits_of(layout.type).is_real() ||
                       (draw == Draw::whole_if_whole && all_values(buffer, [](double value) {
                            return value == std::trunc(value);
                        }));
    const std::uint64_t most_whole = bytes_of(layout.type) > 2 ? 99 : 9;
    std::vector<std::byte> content(buffer.content.begin(), buffer.content.end());
    for (std::int64_t line = 0; line < layout.lines(); ++line)
        for (std::int64_t along = 0; along < layout.line_length(); ++along)
            store_element(layout.type, content, line * layout.pitch_elements + along,
                          whole ? static_cast<double>(1 + random() % most_whole)
                                : static_cast<double>(1024 + random() % 1024) / 1024);
    buffer.content = SharedArray<std::byte>(std::move(content));
}

bool same_accesses(const BufferTrace& a, const BufferTrace& b) {
    return std::ranges::equal(a.marks, b.marks, [](std::uint8_t one, std::uint8_t other) {
        return ((one ^ other) & (mark::read | mark::written)) == 0;
    });
}

} // namespace

std::vector<std::size_t> buffers_feeding(const Run& run) {
    const std::size_t output = *run.launch.output;
    std::vector<std::size_t> inputs =
        infer::inputs_of(run, arguments_of(*run.program, run.launch), output);
    if (was_read(run.trace, output)) inputs.push_back(output);
    return inputs;
}

bool are_bland(const Run& run, std::vector<std::size_t> inputs) {
    if (inputs.size() > 1) std::erase(inputs, *run.launch.output);
    const std::vector<Buffer>& buffers = run.launch.buffers;
    return std::ranges::any_of(inputs, [&](std::size_t input) {
        return has_few_values(buffers[input]) ||
               std::ranges::any_of(inputs, [&](std::size_t other) {
                   return other < input &&
                          std::ranges::equal(buffers[other].content, buffers[input].content);
               });
    });
}

std::optional<Run> probe(const Run& run, std::span<const std::size_t> inputs, Draw draw,
                         const Setup& setup) {
    Run again{run.program, run.compilation, run.launch, run.origin};
    std::minstd_rand random; // NOLINT(cert-msc32-c,cert-msc51-cpp): the verdict must not vary
    for (const std::size_t input : inputs) randomize(again.launch.buffers[input], draw, random);
    again.trace =
        setup.engine.run(*again.program, again.launch, setup.recording, setup.control.silent());
    if (again.trace.cut_short || again.trace.faults.size() != run.trace.faults.size() ||
        !std::ranges::equal(again.trace.buffers, run.trace.buffers, same_accesses))
        return std::nullopt;
    return again;
}

} // namespace gridlens
