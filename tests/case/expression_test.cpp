#include "core/case/expression.hpp"

#include "core/case/launch_line.hpp"
#include "tests/case/fixture.hpp"

namespace gridlens {
namespace {

Value value_of(const std::string& text) {
    static const std::vector<Size> sizes{{"M", 13}, {"K", 12}, {"BIG", 2000000000}};
    static const std::vector<Buffer> buffers{{"A", {.extents = {13, 12}, .pitch_elements = 128}}};
    return evaluate(parse_expression({text}), {sizes, buffers}, {"case.toml", 2});
}

std::string rewritten(const std::string& line) { return to_string(parse_launch_line({line})); }

} // namespace

// The compiler of this file is the oracle: both read the same text.
#define CHECK_AS_IN_C(...)                                                                         \
    do {                                                                                           \
        const Value ours = value_of(#__VA_ARGS__);                                                 \
        const auto theirs = (__VA_ARGS__);                                                         \
        CHECK(ours.as_double() == static_cast<double>(theirs));                                    \
        CHECK(ours.type.size_bytes == sizeof theirs);                                              \
        CHECK(ours.type.is_floating() == std::is_floating_point_v<decltype(theirs)>);              \
    } while (false)

TEST_CASE("arithmetic has C's types and values") {
    constexpr int M = 13, K = 12; // NOLINT(readability-identifier-naming)
    CHECK_AS_IN_C(M / 8);
    CHECK_AS_IN_C(-M / 8);
    CHECK_AS_IN_C(-M % 8);
    CHECK_AS_IN_C(M / 8.0);
    CHECK_AS_IN_C(M / 7.0f);
    CHECK_AS_IN_C(2 + 3 * M - K - 1);
    CHECK_AS_IN_C(K - 13u);
    CHECK_AS_IN_C(2 * K * sizeof(float));
    CHECK_AS_IN_C(sizeof(unsigned long long) + sizeof(const char*));
    CHECK_AS_IN_C((int)-2.7);
    CHECK_AS_IN_C((unsigned int)-1);
    CHECK_AS_IN_C(static_cast<size_t>(M) << 33);
    CHECK_AS_IN_C((M + 31) >> 2 & ~1);
    CHECK_AS_IN_C(double(M) / K);
    CHECK_AS_IN_C(010 + 0x1e + 1'000);
    CHECK_AS_IN_C(3000000000);
    CHECK_AS_IN_C(0xFFFFFFFF);
    CHECK_AS_IN_C(1e-3 + .5);
    CHECK_AS_IN_C((M > K ? 1 : 2.0) / 2);
    CHECK_AS_IN_C((K % 4 == 0 && M >= 13) || !K);
}

TEST_CASE("the functions of a launch line") {
    CHECK(value_of("ceil(M / 8)").real == 1);
    CHECK(value_of("std::ceil(M / 8.0)").real == 2);
    CHECK(value_of("floorf(M / 8.0)").real == 1);
    CHECK(value_of("cdiv(M, 8) * 10 + cdiv(K, 4)").as_double() == 23);
    CHECK(value_of("cdiv(BIG, BIG)").as_double() == 1);
    CHECK(value_of("min(M, K) * 100 + max(M, K)").as_double() == 1213);
    CHECK(value_of("pitch(A)").as_double() == 512);
    CHECK(value_of("ld(A) /* elements */").as_double() == 128);
}

TEST_CASE("a pointer moves by the size of what it points to") {
    const auto byte_offset = [](const std::string& text) {
        return byte_offset_of(static_cast<std::uint64_t>(value_of(text).integer));
    };
    CHECK(byte_offset("A + K") == 48);
    CHECK(byte_offset("&A[K] - 13") == -4);
    CHECK(byte_offset("1 + (const float4*)A") == 16);
    CHECK(byte_offset("(float*)(reinterpret_cast<char*>(A) + pitch(A))") == 512);
    CHECK_REFUSED(value_of("(Pair*)A + 1"), "not known");
    CHECK_REFUSED(value_of("A + (1l << 40)"), "far from its buffer");
    CHECK_REFUSED(value_of("A * 2"), "pointer");
}

TEST_CASE("what C leaves undefined is refused, unless it is never evaluated") {
    CHECK_REFUSED(value_of("1 + M / (K - 12)"), "case.toml:2: in `M / (K - 12)`: division by zero");
    CHECK_REFUSED(value_of("cdiv(M, 0)"), "division by zero");
    CHECK_REFUSED(value_of("M / 0.0"), "division by zero");
    CHECK_REFUSED(value_of("BIG + BIG"), "overflows the type int");
    CHECK_REFUSED(value_of("(int)1e10"), "overflows");
    CHECK_REFUSED(value_of("99999999999999999999"), "overflows");
    CHECK_REFUSED(value_of("1 << 32"), "shift");
    CHECK_REFUSED(value_of("1.5 % 2"), "integers");
    CHECK(value_of("K == 12 || M / 0").is_true());
    CHECK(value_of("K == 12 ? 5 : M / 0").as_double() == 5);
}

TEST_CASE("a mistake in an expression is named") {
    CHECK_REFUSED(value_of("m + 1"), "Did you mean `M`?");
    CHECK_REFUSED(value_of("cdvi(M, 2)"), "Did you mean `cdiv`?");
    CHECK_REFUSED(value_of("cdiv(M)"), "two arguments");
    CHECK_REFUSED(value_of("pitch(M)"), "buffer");
    CHECK_REFUSED(value_of("M × 2"), "`×`");
    CHECK_REFUSED(value_of("(M + "), "the text ends");
    CHECK_REFUSED(value_of("8M"), "not a number");
}

TEST_CASE("depth is limited, whether it comes from nesting or from a chain") {
    CHECK(value_of(std::string(90, '(') + "1" + std::string(90, ')')).as_double() == 1);
    CHECK_REFUSED(value_of(std::string(5000, '(')), "limit of 100");
    std::string chain = "1";
    for (int term = 0; term < 5000; ++term) chain += "+1";
    CHECK_REFUSED(value_of(chain), "limit of 100");
}

TEST_CASE("a launch line comes apart and goes back together") {
    const LaunchLine line =
        parse_launch_line({"ops::mm<Pair<int, 2>, (1 << 4)><<<dim3(cdiv(N, 8), M), N >> 1, 4 * K>>>"
                           "(A + 1, {M, N}, min(M, N));"});
    CHECK(line.kernel == "ops::mm");
    CHECK(line.template_arguments == std::vector<std::string>{"Pair<int, 2>", "(1 << 4)"});
    CHECK(line.grid == std::vector<std::string>{"cdiv(N, 8)", "M"});
    CHECK(line.block == std::vector<std::string>{"N >> 1"});
    CHECK(line.shared_bytes == "4 * K");
    CHECK(line.arguments.size() == 3);
    CHECK(rewritten("k << <dim3(M), dim3{8, 8} >> > ()") == "k<<<M, dim3(8, 8)>>>()");
    CHECK(rewritten("k<16><<<(M + 1) / 2, 32, 0, stream>>>(A)") ==
          "k<16><<<(M + 1) / 2, 32, 0>>>(A)");
    CHECK(rewritten("k<<<1,\u00A01>>>(A, // the input\n B)") == "k<<<1, 1>>>(A, B)");
    CHECK(rewritten("host::f<2> ( A )") == "host::f<2>(A)");
    CHECK_REFUSED(rewritten("k<<<1>>>(A)"), "block");
    CHECK_REFUSED(rewritten("k<<<dim3(1, 2, 3, 4), 1>>>(A)"), "`)`");
    CHECK_REFUSED(rewritten("k<1; int x><<<1, 1>>>(A)"), "template");
}

} // namespace gridlens
