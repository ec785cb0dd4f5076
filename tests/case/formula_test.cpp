#include "core/case/formula.hpp"

#include "tests/case/fixture.hpp"

namespace gridlens {
namespace {

const std::vector<Buffer> tensors{{"A", {.extents = {2, 3}}},   {"B", {.extents = {3, 4}}},
                                  {"C", {.extents = {2, 4}}},   {"v", {.extents = {2}}},
                                  {"s", {.extents = {1}}},      {"T", {.extents = {5, 2, 3}}},
                                  {"U", {.extents = {5, 2, 4}}}};

Formula bound(const std::string& text) {
    static const std::vector<Size> sizes{{"K", 4}};
    return bind_formula({text}, tensors, sizes);
}

std::vector<BufferCell> due_of(const std::string& text, Cell cell) {
    return cells_due(bound(text), tensors, cell);
}

} // namespace

TEST_CASE("a product reads a row and a column") {
    const std::vector<BufferCell> due{{0, {1, 0}}, {0, {1, 1}}, {0, {1, 2}},
                                      {1, {0, 3}}, {1, {1, 3}}, {1, {2, 3}}};
    CHECK(due_of("C[i,j] = A[i,k] * B[k,j]", {1, 3}) == due);
    CHECK(due_of("C[row][col] = A[row][k] * B[k][col];", {1, 3}) == due);
}

TEST_CASE("vectors broadcast and reduce") {
    CHECK(due_of("C[i,j] = v[i] + v[i]", {1, 3}) == std::vector<BufferCell>{{3, {0, 1}}});
    CHECK(due_of("v[i] = A[i,k]", {0, 1}).back() == BufferCell{0, {1, 2}});
    CHECK(due_of("s = A[i,k]", {0, 0}).size() == 6);
    CHECK(due_of("s[0] = v[i] * v[i]", {0, 0}).size() == 2);
}

TEST_CASE("a batch's cell reads its own slice") {
    const std::vector<BufferCell> due{{1, {0, 3}}, {1, {1, 3}}, {1, {2, 3}},
                                      {5, {9, 0}}, {5, {9, 1}}, {5, {9, 2}}};
    CHECK(due_of("U[b,i,j] = T[b,i,k] * B[k,j]", {9, 3}) == due);
}

TEST_CASE("numbers, sizes and parentheses become coefficients") {
    const Formula formula = bound("C[i,j] -= 2 * (A[i,k] * B[k,j] - v[i] / K) + -0.5f");
    std::vector<double> coefficients;
    for (const Formula::Term& term : formula.terms) coefficients.push_back(term.coefficient);
    CHECK(coefficients == std::vector{1.0, -2.0, 0.5, 0.5});
    CHECK(formula.terms.front().factors.at(0).buffer == 2);
    CHECK(formula.terms.back().factors.empty());
}

TEST_CASE("a formula that cannot hold is refused") {
    CHECK_REFUSED(bound("C[i,j] = A[i,k] * B[j,k]"), "j runs over 4 cells of C but over 3 of B");
    CHECK_REFUSED(bound("C[i,j] = a[i,k]"), "Did you mean `A`?");
    CHECK_REFUSED(bound("C[i,j] = A[i]"), "two dimensions");
    CHECK_REFUSED(bound("C[i,j] = A[i,k+1]"), "plain name");
    CHECK_REFUSED(bound("C[i,j] = A[0,k]"), "index 0");
    CHECK_REFUSED(bound("C[i,j] = 1 / v[i]"), "divide");
    CHECK_REFUSED(bound("C[i,j] = v[i] / (K - 4)"), "division by zero");
    CHECK_REFUSED(bound("C[i,j] = max(v[i], 0)"), "cannot call");
    CHECK_REFUSED(bound("C[i,j] = (1+s)*(1+s)*(1+s)*(1+s)*(1+s)*(1+s)*(1+s)"), "at most 64");
}

} // namespace gridlens
