#include "core/infer/block_sums.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gridlens::infer {
namespace {

/// The run with each of the reading's inputs as rounds by blocks by cells, filled up with zeros.
Run dealt_out(Run run, const Reading& reading) {
    const std::int64_t blocks = run.launch.grid.count();
    for (const auto& [index, flat] : reading.layouts) {
        Buffer& buffer = run.launch.buffers[index];
        buffer.layout = flat;
        if (index == run.launch.output) continue;
        const std::int64_t round = blocks * reading.share;
        buffer.layout =
            Layout::dense(flat.type, {(flat.cells() + round - 1) / round, blocks, reading.share});
        std::vector<std::byte> content(buffer.content.begin(), buffer.content.end());
        content.resize(static_cast<std::size_t>(buffer.layout.size_bytes()));
        buffer.content = SharedArray(std::move(content));
    }
    return run;
}

/// A thread takes one cell, or two, or more, and then goes on by a whole grid.
std::set<std::int64_t> shares_of(const Launch& launch, std::int64_t cells) {
    const std::int64_t blocks = launch.grid.count();
    std::set shares{(cells + blocks - 1) / blocks};
    for (std::int64_t share = launch.block.count();
         share * (blocks - 1) < cells && shares.size() < 8; share *= 2)
        shares.insert(share);
    return shares;
}

} // namespace

std::vector<Reading> block_sum_readings(const Run& run,
                                        const std::vector<LaunchArgument>& arguments,
                                        std::size_t output) {
    const std::vector<Buffer>& buffers = run.launch.buffers;
    const std::vector<std::size_t> inputs = inputs_of(run, arguments, output);
    const std::int64_t blocks = run.launch.grid.count();
    if (blocks == 1 || buffers[output].layout.elements() != blocks || inputs.empty() ||
        inputs.size() > 2)
        return {};
    const std::int64_t cells = buffers[inputs[0]].layout.cells();
    Reading reading{.layouts = {{output, flattened(buffers[output].layout)}}};
    std::vector<std::string> factors;
    for (const std::size_t input : inputs) {
        if (buffers[input].layout.padded() || buffers[input].layout.cells() != cells) return {};
        reading.layouts[input] = flattened(buffers[input].layout);
        factors.push_back(buffers[input].name + "[r,b,k]");
    }
    reading.formula = fmt::format("{}[b] = {}", buffers[output].name, fmt::join(factors, " * "));

    std::vector<Reading> fitting;
    for (const std::int64_t share : shares_of(run.launch, cells)) {
        reading.share = share;
        const Run dealt = dealt_out(run, reading);
        if (holds_at(dealt, bind_formula({reading.formula}, dealt.launch.buffers, {}),
                     {0, blocks - 1}))
            fitting.push_back(reading);
    }
    return fitting;
}

Oracle block_sum_oracle(const Run& run, const Reading& reading, const Control& control) {
    const std::vector<Buffer> dealt = dealt_out(run, reading).launch.buffers;
    Oracle oracle = formula_oracle(dealt, bind_formula({reading.formula}, dealt, {}), control);
    oracle.text = fmt::format("{}, where block b takes {} cells k in each round r", reading.formula,
                              reading.share);
    oracle.buffers = run.launch.buffers;
    oracle.formula.reset();
    return oracle;
}

} // namespace gridlens::infer
