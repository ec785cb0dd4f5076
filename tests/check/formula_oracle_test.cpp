#include <array>
#include <cmath>
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/check/matrices.hpp"

namespace gridlens::test {
namespace {

using enum ElementType;
constexpr auto product_formula = "C[i,j] = A[i,k] * B[k,j]";

CellValue random_cells(unsigned seed) {
    return [random = std::mt19937(seed)](Cell) mutable {
        return std::uniform_real_distribution(0.5, 1.0)(random) * (random() % 2 == 0 ? 1 : -1);
    };
}

Launch product_launch(std::int64_t m, std::int64_t n, std::int64_t k, ElementType type) {
    return {.buffers = {matrix("A", dense(m, k, type), random_cells(1)),
                        matrix("B", dense(k, n, type), random_cells(2)),
                        matrix("C", dense(m, n, type), random_cells(3))}};
}

/// One cell of A * B in the precision of T, from the last term down to term `first`.
template <typename T>
CellValue product_from(const Launch& launch, std::int64_t first) {
    return [&launch, first](Cell cell) {
        T sum = 0;
        for (std::int64_t k = launch.buffers[0].layout.columns() - 1; k >= first; --k)
            sum += static_cast<T>(value_at(launch.buffers[0], {cell.row, k})) *
                   static_cast<T>(value_at(launch.buffers[1], {k, cell.column}));
        return sum;
    };
}

/// The formula's definition, as one loop over every combination of a term's indices.
std::vector<double> by_brute_force(const Launch& launch, const Formula& formula) {
    const Layout& output = launch.buffers[formula.output.buffer].layout;
    std::vector<double> sums(static_cast<std::size_t>(output.cells()));
    std::vector<std::int64_t> at(formula.indices.size());
    const auto cell_of = [&](const Formula::Factor& factor) {
        Indices indices;
        for (const std::size_t index : factor.indices) indices.push_back(at[index]);
        return launch.buffers[factor.buffer].layout.cell_of(indices);
    };
    for (const Formula::Term& term : formula.terms) {
        std::vector<std::int64_t> extents(at.size(), 1);
        for (const auto& factors : {term.factors, {formula.output}})
            for (const Formula::Factor& factor : factors)
                for (const std::size_t index : factor.indices)
                    extents[index] = formula.indices[index].extent;
        for (std::size_t carry = 0; carry < at.size();) {
            double product = term.coefficient;
            for (const Formula::Factor& factor : term.factors)
                product *= value_at(launch.buffers[factor.buffer], cell_of(factor));
            const Cell cell = cell_of(formula.output);
            sums[static_cast<std::size_t>(cell.row * output.columns() + cell.column)] += product;
            for (carry = 0; carry < at.size() && ++at[carry] == extents[carry]; ++carry)
                at[carry] = 0;
        }
    }
    return sums;
}

void check_against_definition(const Launch& launch, const std::string& text) {
    const Formula formula = bind_formula({text}, launch.buffers, {});
    const std::vector<double> wanted = by_brute_force(launch, formula);
    const Values got = formula_oracle(launch.buffers, formula, {}).results.at(0).values;
    REQUIRE(got.bytes.size() == wanted.size() * sizeof(double));
    for (std::size_t cell = 0; cell < wanted.size(); ++cell)
        REQUIRE(static_cast<double>(got[cell]) == doctest::Approx(wanted[cell]).epsilon(1e-12));
}

TEST_CASE("every form of formula means what its definition says") {
    const Launch launch{
        .buffers = {matrix("A", {float32, Order::column, {3, 5}, 8}, random_cells(1)),
                    matrix("B", {float64, Order::row, {5, 4}, 7}, random_cells(2)),
                    matrix("S", dense(5, 5), random_cells(3)),
                    matrix("C", dense(3, 4), random_cells(4)),
                    matrix("T", dense(5, 3), random_cells(5)), row_of("x", {1, -2, 3, 5, 8}, int32),
                    row_of("y", {2, 7, -1}, float32),
                    matrix("P", Layout::dense(float32, {2, 3, 5}, Order::column), random_cells(6)),
                    matrix("Q", {float16, Order::row, {2, 5, 4}, 8}, random_cells(7)),
                    matrix("R", Layout::dense(float32, {2, 3, 4}), random_cells(8)),
                    matrix("W", Layout::dense(float32, {4, 2, 5, 2, 3}), random_cells(9))}};
    for (const std::string text : {
             product_formula,
             "C[i,j] = 2 * A[i,k] * B[k,j] - 0.5 * C[i,j] + 3",
             "C[i,j] = T[k,i] * B[k,j] * x[k] * C[i,j]",
             "C[i,j] = A[i,k] * S[k,l] * B[l,j]",
             "C[i,j] = y[i] + B[k,j]",
             "T[j,i] = A[i,j]",
             "T[j,i] = x[j] * y[i]",
             "y[i] = A[i,k] * A[i,k]",
             "y[i] = A[i,k] * S[k,l] * x[l]",
             "x[i] = S[i,i]",
             "y[i] = S[k,k]",
             "R[b,i,j] = P[b,i,k] * Q[b,k,j]",
             "R[b,i,j] = P[b,i,k] * B[k,j] + y[i]",
             "C[i,j] = P[b,i,k] * Q[b,k,j]",
             "W[j,b,k,c,i] = P[b,i,k] * R[c,i,j]",
             "R[b,i,j] = W[j,b,k,c,i] * Q[c,k,j]",
             "C[i,j] = A[i,k] * B[k,j] * S[k,l] * A[i,l] * B[l,j]",
         }) {
        CAPTURE(text);
        Launch real = launch;
        real.buffers[5] = row_of("x", {1, -2, 3, 5, 8}, text[0] == 'x' ? float32 : int32);
        check_against_definition(real, text);
    }
}

TEST_CASE("so does any product of tensors") {
    constexpr std::string_view letters = "abcdef";
    constexpr std::array extents{2, 3, 1, 4, 2, 3};
    std::mt19937 random(3);
    for (int trial = 0; trial < 400; ++trial) {
        Launch launch;
        std::string text;
        for (std::size_t tensor = 0, count = 2 + random() % 3; tensor < count; ++tensor) {
            std::array<std::size_t, 6> order{0, 1, 2, 3, 4, 5};
            std::ranges::shuffle(order, random);
            text += fmt::format("{}T{}", tensor == 0 ? "" : tensor == 1 ? " = " : " * ", tensor);
            Indices shape;
            for (const std::size_t index : std::span(order).first(1 + random() % max_rank)) {
                shape.push_back(extents[index]);
                text += fmt::format("[{}]", letters[index]);
            }
            launch.buffers.push_back(matrix(fmt::format("T{}", tensor),
                                            Layout::dense(float64, shape),
                                            random_cells(unsigned(random()))));
        }
        CAPTURE(text);
        check_against_definition(launch, text);
    }
}

TEST_CASE("a product of several tiles is right in every one") {
    const Launch launch = product_launch(300, 270, 9, float32);
    CHECK(passes(judged(product_formula, launch, product_from<float>(launch, 0))));
}

TEST_CASE("the bound allows another order of summation, and catches one term dropped of 4096") {
    const Launch launch = product_launch(8, 8, 4096, float32);
    const Report whole = judged(product_formula, launch, product_from<float>(launch, 0));
    CHECK(passes(whole));
    CHECK(whole.notes.empty());
    CHECK(judged(product_formula, launch, product_from<float>(launch, 1)).cells()->wrong == 64);
}

TEST_CASE("a sum so long that a dropped term fits the tolerance is not passed without it") {
    const Launch launch = product_launch(1, 1, 40000, float32);
    CHECK(passes(judged(product_formula, launch, product_from<float>(launch, 0))));
    CHECK_FALSE(passes(judged(product_formula, launch, product_from<float>(launch, 1))));
}

TEST_CASE("doubles pass at every length, but not if they were summed as floats") {
    for (const std::int64_t k : {1, 2, 3, 5, 64, 1000}) {
        const Launch launch = product_launch(30, 30, k, float64);
        CHECK(passes(judged(product_formula, launch, product_from<double>(launch, 0))));
        CHECK(judged(product_formula, launch, product_from<float>(launch, 0)).cells()->wrong ==
              900);
    }
}

bool dot_passes(ElementType type, const std::vector<double>& x, const std::vector<double>& y,
                double result) {
    const Launch launch{
        .buffers = {row_of("x", x, type), row_of("y", y, type), row_of("r", {7}, type)}};
    return passes(judged("r[i] = x[k] * y[k]", launch, [&](Cell) { return result; }));
}

TEST_CASE("ints wrap and compare exactly") {
    CHECK(dot_passes(int32, {INT32_MAX, 1}, {INT32_MAX, INT32_MAX}, INT32_MIN));
    CHECK_FALSE(dot_passes(int32, {1 << 30, 1}, {1, 1}, 1 << 30));
}

TEST_CASE("a NaN or an infinity is right only where it is expected") {
    CHECK_FALSE(dot_passes(float32, {1}, {1}, NAN));
    CHECK_FALSE(dot_passes(float32, {1}, {1}, INFINITY));
    CHECK(dot_passes(float32, {INFINITY}, {0}, NAN));
    CHECK_FALSE(dot_passes(float32, {INFINITY}, {0}, 0));
    CHECK(dot_passes(float32, {INFINITY, 1}, {-1, 1}, -INFINITY));
    CHECK_FALSE(dot_passes(float32, {INFINITY, 1}, {-1, 1}, INFINITY));
    CHECK_FALSE(dot_passes(float32, {INFINITY, 1}, {-1, 1}, 1));
}

TEST_CASE("results beyond a float's range overflow and underflow as floats do") {
    CHECK(dot_passes(float32, {1e30}, {1e30}, INFINITY));
    CHECK(dot_passes(float32, {1e-30}, {1e-30}, 0));
    CHECK_FALSE(dot_passes(float32, {1e-15}, {1e-15}, 0));
    CHECK_FALSE(dot_passes(float64, {1e-30}, {1e-30}, 0));
    CHECK_FALSE(dot_passes(float64, {1e150}, {1e150}, 0.9e300));
}

} // namespace
} // namespace gridlens::test
