#include <array>
#include <cmath>

#include <doctest/doctest.h>

#include "core/workload/junk.hpp"
#include "tests/cpu/run_kernel.hpp"

namespace gridlens::test {
namespace {

Run prepare_library(const std::string& launch, std::string_view buffers = zeroed_buffers) {
    return prepare_kernel(launch, buffers, "library.cu");
}

template <typename T>
void check_mathematics(const std::string& type) {
    constexpr int threads = 96;
    const Run prepared = prepare_library(type + "_mathematics<<<1, 96>>>", R"(
out = { shape = "15, 96", type = "double", fill = 0 }
in = { shape = "96", type = "double" })");
    const Trace trace = run_prepared(prepared);
    CHECK(trace.faults.empty());
    for (int thread = 0; thread < threads; ++thread) {
        const double seed =
            load_element(ElementType::float64, prepared.launch.buffers[1].content.span(), thread);
        const auto x = static_cast<T>(std::ldexp(seed, 3 * (thread % 12) - 9));
        const auto small = static_cast<T>(seed);
        const std::array expected{std::sin(x),
                                  std::cos(x),
                                  std::tan(small),
                                  std::exp(8 * small),
                                  std::log(std::fabs(x)),
                                  std::pow(std::fabs(x), small),
                                  std::sqrt(std::fabs(x)),
                                  std::cbrt(x),
                                  std::atan2(x, small),
                                  std::tanh(small),
                                  std::erf(small),
                                  std::fmod(x, small),
                                  std::tgamma(3 + small),
                                  std::rint(x),
                                  1 / x};
        std::int64_t element = thread;
        for (const double value : expected) {
            CAPTURE(element);
            const double got =
                load_element(ElementType::float64, trace.buffers[0].content.span(), element);
            CHECK(std::fabs(got - value) <=
                  16 * std::numeric_limits<T>::epsilon() * std::fabs(value));
            element += threads;
        }
    }
}

} // namespace

TEST_CASE("the device's math library agrees with the host's") {
    check_mathematics<float>("float");
    check_mathematics<double>("double");
}

TEST_CASE("half and bfloat16 round to their own precision") {
    CHECK(output_of(run_prepared(prepare_library("halves<<<1, 1>>>")), 5) ==
          std::vector{7, 2048, 513, 520, 148});
}

TEST_CASE("cooperative groups partition a block") {
    const Trace trace = run_prepared(prepare_library("groups<<<1, 64>>>"));
    CHECK(std::ranges::all_of(trace.faults, reads_junk)); // a group is copied with its padding
    CHECK(output_of(trace, 3) == std::vector{2811, 9211, 15611});
}

TEST_CASE("integer intrinsics") {
    const std::vector values = output_of(run_prepared(prepare_library("intrinsics<<<1, 1>>>")), 10);
    CHECK(std::vector<unsigned>(values.begin(), values.end()) ==
          std::vector<unsigned>{0x81008002, 0x80feff01, 0x00017f01, 0x017fff80, 170305, ~0U,
                                0x3fffffff, 8, 0x0000ffff, 0x80fe7f02});
}

} // namespace gridlens::test
