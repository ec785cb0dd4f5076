// Holds the CPU engine to what a GPU made of every form. See docs/support.md.
#include <array>
#include <cstring>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/cpu/cpu_engine.hpp"
#include "core/ptx/module.hpp"
#include "tests/conformance/forms/agreement.hpp"
#include "tests/conformance/forms/record.hpp"

namespace gridlens::conformance {
namespace {

Buffer buffer_of(const Words& words) {
    const auto bytes = std::as_bytes(std::span(words));
    const auto size = std::ssize(words);
    return {.layout = Layout::dense(ElementType::float64, {size}),
            .content = SharedArray(std::vector(bytes.begin(), bytes.end()))};
}

Words run_on_cpu(const Form& form, const Words& operands) {
    const ptx::Program program =
        ptx::Module({.ptx = kernel_ptx(form), .source = "form"}).program("form");
    Words results(operands.size());
    const std::array pointers{buffer_address(0), buffer_address(1)};
    const auto arguments = std::as_bytes(std::span(pointers));
    const Launch launch{
        .block = {.x = static_cast<std::int64_t>(operands.size() / words_per_sample)},
        .arguments = {arguments.begin(), arguments.end()},
        .buffers = {buffer_of(operands), buffer_of(results)},
        .output = 1};
    const Trace trace = cpu::make_engine()->run(program, launch, {}, {});
    REQUIRE(trace.faults.empty());
    std::memcpy(results.data(), trace.buffers[1].content.data(), std::span(results).size_bytes());
    return results;
}

} // namespace

TEST_CASE("every supported form has a record, and agrees with it") {
    const std::vector<Form> forms = all_forms();
    const Record record = read_record("tests/conformance/gpu-results.zst");
    CHECK(forms.size() == record.size());
    for (const Form& form : forms) {
        INFO(form.name);
        const Words operands = operands_of(form);
        const auto recorded = record.find(form.name);
        REQUIRE(recorded != record.end());
        const Words& theirs = recorded->second;
        REQUIRE(theirs.size() == operands.size());
        const Words ours = run_on_cpu(form, operands);
        std::vector<std::string> differences;
        for (std::size_t word = 0; word < ours.size(); ++word) {
            const auto sample =
                std::span(operands).subspan(word - word % words_per_sample, form.sources());
            if (!agree(form, sample, ours[word], theirs[word]))
                differences.push_back(fmt::format("({:x})[{}] = {:x}, not {:x}",
                                                  fmt::join(sample, " "), word % words_per_sample,
                                                  ours[word], theirs[word]));
        }
        if (!differences.empty()) FAIL_CHECK(fmt::format("{}", fmt::join(differences, "; ")));
    }
}

} // namespace gridlens::conformance
