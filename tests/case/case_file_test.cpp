#include "core/case/case.hpp"

#include "core/base/text.hpp"
#include "tests/case/fixture.hpp"

namespace gridlens {
namespace {

const std::string full_case = R"toml(source = "my kernels/a \"b\".cu"
launch = "k<<<1, BX>>>(x, A)"
expect = "x[i] = A[i,k]"
require = "N % 2 == 0"
defines = ["BX"]
flags = ["-Iinclude", "-DNAME=a b"]

[sizes]
N = 2
BX = 8
M = 1

[buffers]
x = { shape = "M", type = "int", fill = -1 }
A = { shape = "M, N", type = "double", order = "column", pitched = true, pitch_alignment = 64, values = [[0.1, -inf]] }
scratch = { shape = "2 * N", uninitialized = true }
)toml";

Case edited(std::string_view old, std::string_view with) {
    std::string text = full_case;
    replace_all(text, old, with);
    return parse_case(text, "folder/case.toml");
}

} // namespace

TEST_CASE("a case is written as it was read, in the file's order") {
    const Case read = parse_case(full_case, "folder/case.toml");
    CHECK(read.source == "folder/my kernels/a \"b\".cu");
    CHECK(shape_sizes(read) == std::vector<std::string>{"N", "M"});
    CHECK(to_toml(read) == full_case);
    CHECK(to_toml(edited("\n", "\r\n")) == full_case);
    CHECK(to_toml(edited("source", "\xEF\xBB\xBFsource")) == full_case);
}

TEST_CASE("a case without buffers or a formula is a product") {
    const std::string head = "source = 'k.cu'\nlaunch = 'k<<<1, 1>>>()'\n[sizes]\nM = 1\nN = 2\n";
    const Case read = parse_case(head + "K = 3", "case.toml");
    CHECK(read.expect.text == "C[i,j] = A[i,k] * B[k,j]");
    CHECK(read.buffers.at(1).shape.text == "K, N");
    CHECK_REFUSED(parse_case("", "case.toml"), "`source` is missing");
    CHECK_REFUSED(parse_case(head, "case.toml"), "the size K is missing");
}

TEST_CASE("a mistake in a case file is named with its line") {
    CHECK_REFUSED(edited("launch", "lanuch"),
                  "case.toml:2: unknown key `lanuch`. Did you mean `launch`?");
    CHECK_REFUSED(edited("pitched", "piched"),
                  ":15: unknown key `piched`. Did you mean `pitched`?");
    CHECK_REFUSED(edited("\"double\"", "\"hafl\""), "Did you mean `half`?");
    CHECK_REFUSED(edited("launch =", "# "), "`launch` is missing");
    CHECK_REFUSED(edited("shape = \"M\", ", ""), ":14: `shape` is missing");
    CHECK_REFUSED(edited(">>>", ">>"), "case.toml:2: expected");
    CHECK_REFUSED(edited("N = 2", "N = "), ":9: this is not valid TOML");
    CHECK_REFUSED(edited("N = 2", "N = '2'"), ":9: `N` must be a whole number");
    CHECK_REFUSED(edited("[sizes]", "[{sizes]"), ":8: this is not valid TOML");
    CHECK_REFUSED(edited("N = 2", joined(std::vector<std::string>(200000, "a"), ".") + " = 2"),
                  "too many parts");
    CHECK_REFUSED(edited("N = 2", "N = 0"), ":9: the size N is 0");
    CHECK_REFUSED(edited("N = 2", "N = 4294967298"), ":9: the size N is 4294967298");
    CHECK_REFUSED(edited("N = 2", "expect = 'none'"), "Move it above");
    CHECK_REFUSED(edited("N = 2", "'N 2' = 2"), "cannot be a name");
    CHECK_REFUSED(edited("scratch", "BX"), "both a size and a buffer");
    CHECK_REFUSED(edited("N % 2", "n % 2"), ":4: `n` is not in [sizes]");
    CHECK_REFUSED(edited("[\"BX\"]", "[\"BX=`id`\"]"), ":5: `defines` lists sizes");
    CHECK_REFUSED(edited("-Iinclude", "-ccbin=other"),
                  ":6: the flag `-ccbin=other` is not allowed");
    CHECK_REFUSED(edited("-Iinclude", "-std=c++17;"), "-std takes");
    CHECK_REFUSED(edited("a b", "a\\nb"), "one line");
    CHECK_REFUSED(edited("fill = -1", "fill = 0.5"), "whole");
    CHECK_REFUSED(edited("= 64", "= 12"), "multiple of 8");
    CHECK_REFUSED(edited("-inf]", "1], [2]"), "rows of one length");
    CHECK_REFUSED(edited("true }", "true, fill = 0 }"), "only one of");
    CHECK_REFUSED(edited("2 * N", "N, N, N, N, N, N"), "five");
}

TEST_CASE("a case with a host function and a reference is written as it was read") {
    const std::string text = R"toml(source = "student.cu"
launch = "softmax(X, Y, Z, W, N)"
pointers = "host"
reference = "plain(X, Y, Z, W, N)"
reference_source = "solution.cu"
tolerance = 0.001

[sizes]
N = 2

[buffers]
X = { shape = "2, 3, N", type = "half", range = [-4, 4.5] }
W = { shape = "N", type = "uint8", file = "w.npy" }
Y = { shape = "N", type = "int64", output = true }
Z = { shape = "N", output = true, expected = "z.npy" }
)toml";
    const auto with = [&](std::string_view old, std::string_view replacement) {
        std::string changed = text;
        replace_all(changed, old, replacement);
        return parse_case(changed, "case.toml");
    };
    CHECK(to_toml(parse_case(text, "case.toml")) == text);
    CHECK(to_toml(with("uint8", "unsigned char")) == text);
    CHECK_REFUSED(with("tolerance = 0.001", "expect = 'Y[i] = W[i]'"), "case.toml:");
    CHECK_REFUSED(with("0.001", "-1"), "case.toml:6:");
    CHECK_REFUSED(with("\"host\"", "\"managed\""), "case.toml:3:");
    CHECK_REFUSED(with("softmax", "softmax<<<1, 1>>>"), "case.toml:3:");
    CHECK_REFUSED(with("[-4, 4.5]", "[4, -4]"), "case.toml:12:");
    CHECK_REFUSED(with("[-4, 4.5]", "[0, 1e6]"), "case.toml:12:");
    CHECK_REFUSED(with("\"w.npy\"", "\"w.npy\", fill = 1"), "only one of");
    CHECK_REFUSED(parse_case(text.substr(0, text.find("Y = ")), "case.toml"), "output = true");
}

TEST_CASE("sizes change, and a prebuilt kernel lasts only while its macros do") {
    Case read = parse_case(full_case, "case.toml");
    read.prebuilt_ptx = "PTX";
    CHECK(meets_requirement(read));
    CHECK_FALSE(meets_requirement(with_size(read, "N", 3)));
    CHECK(with_size(read, "N", 3).prebuilt_ptx);
    CHECK_FALSE(with_size(read, "BX", 4).prebuilt_ptx);
    CHECK_REFUSED(with_size(read, "bx", 4), "Did you mean `BX`?");
    CHECK_REFUSED(with_size(read, "N", -1), "from 1 to");
}

} // namespace gridlens
