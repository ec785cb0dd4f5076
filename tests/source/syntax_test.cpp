#include <algorithm>
#include <random>

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/source/writing.hpp"

namespace gridlens::source {
namespace {

struct Parsed {
    TemporaryFolder folder;
    std::filesystem::path file = folder.path() / "k.cu";
    Code code;

    explicit Parsed(std::string_view text) : code((write_file(file, text), std::span(&file, 1))) {}

    [[nodiscard]] const Node& node(std::string_view text) const {
        const auto found = std::ranges::find(code.syntax().nodes, text, &Node::text);
        REQUIRE_MESSAGE(found != code.syntax().nodes.end(), text);
        return *found;
    }

    [[nodiscard]] std::string with(const Edit& edit) const {
        return edited(code.files()[0].text, {edit});
    }
};

} // namespace

TEST_CASE("names get their sorts from declarations, aliases, macros and enumerations") {
    const Parsed parsed(R"(#define TILE 16
using Real = float;
enum { DEPTH = 8 };
struct Matrix { int width; float* cells; };
template <int Side> __global__ void k(const Real* a, Matrix m) {
    __shared__ Real tile[Side][TILE];
    auto at = threadIdx.x * DEPTH;
    tile[at][0] = m.cells[m.width] + *(a + 1) * (Real)at;
})");
    for (const auto& [text, sort] : {std::pair{"threadIdx.x * DEPTH", Sort::integer},
                                     {"tile[at]", Sort::pointer},
                                     {"tile[at][0]", Sort::real},
                                     {"m.width", Sort::integer},
                                     {"m.cells[m.width]", Sort::real},
                                     {"*(a + 1)", Sort::real},
                                     {"(Real)at", Sort::real}})
        CHECK_MESSAGE(parsed.node(text).sort == sort, text);
    CHECK(parsed.code.reached_from(*parsed.code.function_at({parsed.file, 7})).size() == 5);
}

TEST_CASE("angle brackets are told from comparisons, and a launch from both") {
    const Parsed parsed("void f(int i, int n) { if (i < n && n > (i)) g<4, T<2>><<<n, 8>>>(i); }");
    CHECK(parsed.node("i < n && n > (i)").is_operation("&&"));
    CHECK(parsed.node("g<4, T<2>><<<n, 8>>>(i)")[2].parts.size() == 2);
}

TEST_CASE("what is not understood costs only its own statement") {
    const Parsed parsed("void f(int n) { @ what ) ; n += 2; }");
    CHECK(parsed.node("n += 2")[0].variable != nullptr);
}

TEST_CASE("a replacement has just the parentheses that it needs") {
    const Parsed parsed("int f(int a, int b) { return (a + b) * 4 - b / 2; }");
    CHECK(parsed.with(replacing(parsed.node("a + b"), {"a"})) ==
          "int f(int a, int b) { return a * 4 - b / 2; }");
    CHECK(parsed.with(replacing(parsed.node("b / 2"), operation({"a"}, "+", {"1"}))) ==
          "int f(int a, int b) { return (a + b) * 4 - (a + 1); }");
}

TEST_CASE("a new statement has its neighbour's indent and line break, and stays above a pragma") {
    const Parsed parsed("void f() {\r\n\tg(); // why\r\n#pragma unroll\r\n\tfor (;;) h();\r\n}");
    const std::string wanted =
        "void f() {\r\n\tg(); // why\r\n\tnew();\r\n#pragma unroll\r\n\tfor (;;) h();\r\n}";
    CHECK(parsed.with(inserting_after(parsed.code, parsed.node("g();"), "new();")) == wanted);
    CHECK(parsed.with(inserting_before(parsed.code, parsed.node("for (;;) h();"), "new();")) ==
          wanted);
}

TEST_CASE("damaged sources parse, with every node inside its parent") {
    std::mt19937 random(14);
    for (const char* file : {"tests/corpus/correct/language.cu", "kernels/mma-swizzled.cu",
                             "tests/programs/right-pitched-structs.cu"})
        for (int round = 0; round < 40; ++round) {
            std::string text = read_file(file);
            for (int cut = 0; cut < round; ++cut) text.erase(random() % text.size(), random() % 4);
            text.resize(text.size() - random() % 200);
            const Parsed parsed(text);
            CHECK(std::ranges::all_of(parsed.code.syntax().nodes, [](const Node& node) {
                return node.parent == nullptr || node.text.empty() ||
                       lies_in(node.text, node.parent->text);
            }));
        }
}

TEST_CASE("nesting without end does not use up the stack") {
    for (const char* opener : {"(", "{", "if (a) ", "-", "namespace n {", "struct s {", "a + "}) {
        std::string text = "void g() { h(); }";
        text += opener[0] == 'n' || opener[0] == 's' ? "" : "void f() {";
        for (int depth = 0; depth < 3000; ++depth) text += opener;
        CHECK(Parsed(text).node("h()").is(Kind::call));
    }
}

} // namespace gridlens::source
