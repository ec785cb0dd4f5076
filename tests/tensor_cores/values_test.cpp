// Values are judged to the precision of the tensor cores, and followed through their fragments.
#include <map>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "core/check.hpp"
#include "core/inspect/cell.hpp"
#include "tests/support/cases.hpp"

namespace gridlens::test {
namespace {

struct Types {
    std::string factor, sum, in, out;
};

std::vector<Types> all_types() {
    return {{"half", "float", "half", "float"},      {"half", "float", "half", "half"},
            {"half", "half", "half", "half"},        {"half", "float", "float", "float"},
            {"half", "half", "float", "float"},      {"bfloat16", "float", "bfloat16", "bfloat16"},
            {"bfloat16", "float", "float", "float"}, {"tf32", "float", "float", "float"},
            {"int8", "int", "int8", "int"},          {"double", "double", "double", "double"}};
}

/// As in a kernel's name, so that one compile serves all of them.
std::string spelled(const std::string& type) {
    static const std::map<std::string, std::string> names{
        {"half", "__half"},
        {"bfloat16", "__nv_bfloat16"},
        {"int8", "signed char"},
        {"tf32", "nvcuda::wmma::precision::tf32"}};
    return names.contains(type) ? names.at(type) : type;
}

Case product_of(const Types& types, int depth, int slip, std::string_view more = "") {
    return parse_case(
        fmt::format("source = 'products.cu'\n"
                    "launch = 'product<{0}, {1}, {2}, {3}><<<dim3(N / {4}, M / {4}), 32>>>"
                    "(A, B, C, M, N, K, {5})'\n"
                    "sizes = {{ M = 16, N = 32, K = {6} }}\n[buffers]\n"
                    "A = {{ shape = 'M, K', type = '{8}'{7} }}\n"
                    "B = {{ shape = 'K, N', type = '{8}'{7} }}\n"
                    "C = {{ shape = 'M, N', type = '{9}' }}\n",
                    spelled(types.factor), spelled(types.sum), spelled(types.in),
                    spelled(types.out), types.sum == "double" ? 8 : 16, slip, depth, more, types.in,
                    types.out),
        "tests/tensor_cores/product.toml");
}

std::string judged_verdict(const Case& of) {
    return verdict_of(check({.subject = of, .explains = false}, on_cpu()).execution);
}

TEST_CASE("a right product passes at K = 4096, and one wrong term in it is found" *
          doctest::test_suite("bulk")) {
    for (const Types& types : all_types())
        for (const int depth : {32, 4096}) {
            INFO(types.factor, " ", types.sum, " ", types.in, " ", types.out, ", K = ", depth);
            CHECK(judged_verdict(product_of(types, depth, 0)) == "pass");
            CHECK(judged_verdict(product_of(types, depth, 1)) == "wrong-value");
            CHECK(judged_verdict(product_of(types, depth, 2)) == "wrong-value");
        }
}

TEST_CASE("errors that all fall on one side are allowed for" * doctest::test_suite("bulk")) {
    for (const Types& types : all_types()) {
        INFO(types.factor, " ", types.sum, " ", types.in, " ", types.out);
        CHECK(judged_verdict(product_of(types, 4096, 0, ", range = [0, 1]")) == "pass");
    }
}

TEST_CASE("a cell is followed through fragments to its own row and column") {
    std::vector<Case> cases{load_case("kernels/wmma.toml"), load_case("kernels/mma-swizzled.toml")};
    for (const Types& types : {all_types()[2], all_types()[8]})
        cases.push_back(product_of(types, 32, 0));
    for (const Case& of : cases) {
        INFO(of.launch.text);
        const Execution execution = run_case(of, on_cpu());
        const CellHistory history = explain_cell(execution, 0, {2, {11, 21}}, {});
        CHECK(history.due.size() >= 64);
        CHECK(history.missing.empty());
        CHECK(history.unexpected.empty());
        CHECK(std::ranges::all_of(history.fed, [](const Feed& feed) { return feed.times == 1; }));
    }
}

TEST_CASE("a byte is followed through shifts, masks and permutations") {
    const Execution execution =
        run_case(parse_case("source = 'products.cu'\nlaunch = 'repacked<<<1, 1>>>(A, C)'\n"
                            "expect = 'none'\n[buffers]\nA = { shape = '4', type = 'uint8' }\n"
                            "C = { shape = '4', type = 'uint8', output = true }\n",
                            "tests/tensor_cores/product.toml"),
                 on_cpu());
    for (std::int64_t column = 0; const std::int64_t from : {3, 1, 0, 2}) {
        const CellHistory history = explain_cell(execution, 0, {1, {0, column++}}, {});
        REQUIRE(history.fed.size() == 1);
        CHECK(history.fed[0].from.cell.column == from);
    }
}

} // namespace
} // namespace gridlens::test
