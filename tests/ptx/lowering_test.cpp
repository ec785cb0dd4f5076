#include <array>
#include <bit>
#include <cstring>

#include <doctest/doctest.h>

#include "core/cpu/cpu_engine.hpp"
#include "tests/ptx/language.hpp"
#include "tests/ptx/samples.hpp"

namespace gridlens::ptx::samples {
namespace {

constexpr int lanes = 32;

/// Runs a kernel whose one parameter is an int for each thread, and returns those.
std::vector<int> outputs_of(std::string_view kernel, std::int64_t blocks = 1) {
    const Layout layout = Layout::dense(ElementType::int32, {blocks, lanes});
    std::vector<int> values(static_cast<std::size_t>(layout.cells()));
    const auto pointer = std::bit_cast<std::array<std::byte, 8>>(buffer_address(0));
    const Launch launch{
        .grid = {blocks},
        .block = {lanes},
        .arguments = {pointer.begin(), pointer.end()},
        .buffers = {{"out", layout, SharedArray(std::vector<std::byte>(4 * values.size()))}}};
    const Trace trace = cpu::make_engine()->run(lowered(kernel), launch, {}, {});
    // A call saves registers whether or not they are set, and only a run with other junk can tell.
    CHECK(std::ranges::all_of(trace.faults, [](const Fault& fault) {
        return fault.memory == "the call stack" && fault.kind == FindingKind::uninitialized_read;
    }));
    std::memcpy(values.data(), trace.buffers[0].content.data(), 4 * values.size());
    return values;
}

} // namespace

TEST_CASE("recursion, pointers to functions, structs and loops mean what they mean on the host") {
    const std::vector<int> values = outputs_of("corners", language::corners);
    auto value = values.begin();
    for (int corner = 0; corner < language::corners; ++corner) {
        for (int lane = 0; lane < lanes; ++lane) {
            CAPTURE(corner);
            CAPTURE(lane);
            CHECK(*value++ == language::corner(corner, lane));
        }
    }
}

TEST_CASE("addresses keep their space through conversions, tests and initializers") {
    const std::vector<int> values = outputs_of("spaces");
    CHECK(std::vector(values.begin(), values.begin() + 4) == std::vector{1021, 1022, 1024, 1021});
}

TEST_CASE("a variable that is read before it is assigned holds junk") {
    CHECK(outputs_of("uninitialized")[1] == (junk_word | 1));
}

TEST_CASE("recursion past the limit cannot be checked") {
    CHECK_THROWS_AS(outputs_of("bottomless"), Error);
}

} // namespace gridlens::ptx::samples
