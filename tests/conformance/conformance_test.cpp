// Holds the CPU engine to what a GPU made of every form. See docs/support.md.
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/cpu/cpu_engine.hpp"
#include "core/ptx/module.hpp"
#include "tests/conformance/forms/agreement.hpp"
#include "tests/conformance/forms/record.hpp"
#include "tests/conformance/forms/trials.hpp"

namespace gridlens::conformance {
namespace {

Buffer buffer_of(const Words& words) {
    const auto bytes = std::as_bytes(std::span(words));
    const auto size = std::ssize(words);
    return {.layout = Layout::dense(ElementType::float64, {size}),
            .content = SharedArray(std::vector(bytes.begin(), bytes.end()))};
}

Words run_on_cpu(const Trial& trial) {
    const Words& operands = trial.operands;
    const ptx::Program program = ptx::Module({.ptx = trial.ptx, .source = "form"}).program("form");
    Words results(operands.size());
    const std::array pointers{buffer_address(0), buffer_address(1)};
    const auto arguments = std::as_bytes(std::span(pointers));
    const Launch launch{.block = {.x = static_cast<std::int64_t>(trial.threads)},
                        .arguments = {arguments.begin(), arguments.end()},
                        .buffers = {buffer_of(operands), buffer_of(results)},
                        .output = 1};
    const Trace trace = cpu::make_engine()->run(program, launch, {}, {});
    REQUIRE(trace.faults.empty());
    std::memcpy(results.data(), trace.buffers[1].content.data(), std::span(results).size_bytes());
    return results;
}

const Record& gpu_record() {
    static const Record record = read_record("tests/conformance/gpu-results.zst");
    return record;
}

/// `agrees(word, ours, theirs)` is asked of each word of the results.
void hold_to_record(const Trial& trial, auto agrees) {
    constexpr std::size_t max_shown = 8;
    INFO(trial.name);
    const auto recorded = gpu_record().find(trial.name);
    REQUIRE(recorded != gpu_record().end());
    const Words& theirs = recorded->second;
    REQUIRE(theirs.size() == trial.operands.size());
    const Words ours = run_on_cpu(trial);
    std::vector<std::string> differences;
    for (std::size_t word = 0; word < ours.size(); ++word)
        if (!agrees(word, ours[word], theirs[word]))
            differences.push_back(fmt::format("word {} (in: {:x}) is {:x}, not {:x}", word,
                                              trial.operands[word], ours[word], theirs[word]));
    if (!differences.empty())
        FAIL_CHECK(fmt::format("{} differ: {}", differences.size(),
                               fmt::join(differences | std::views::take(max_shown), "; ")));
}

} // namespace

TEST_CASE("the record has nothing that is no longer tried") {
    CHECK(all_trials().size() == gpu_record().size());
}

TEST_CASE("every supported form has a record, and agrees with it") {
    for (const Form& form : all_forms()) {
        const Trial trial = trial_of(form);
        hold_to_record(trial, [&](std::size_t word, std::uint64_t ours, std::uint64_t theirs) {
            return agree(
                form,
                std::span(trial.operands).subspan(word - word % words_per_sample, form.sources()),
                ours, theirs);
        });
    }
}

TEST_CASE("tensor cores give the recorded bits, and hold each element where a GPU does") {
    const auto is_nan = [](std::uint64_t bits) { return std::isnan(std::bit_cast<double>(bits)); };
    for (const Trial& trial : matrix_trials())
        hold_to_record(trial, [&](std::size_t, std::uint64_t ours, std::uint64_t theirs) {
            return ours == theirs ||
                   (trial.name.ends_with("f64.f64") && is_nan(ours) && is_nan(theirs));
        });
}

TEST_CASE("copies and mbarriers do what they were recorded to do") {
    for (const Trial& trial : copy_trials())
        hold_to_record(trial, [](std::size_t, std::uint64_t ours, std::uint64_t theirs) {
            return ours == theirs;
        });
}

} // namespace gridlens::conformance
