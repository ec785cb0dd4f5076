#include "core/case/buffers.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/case/fixture.hpp"

namespace gridlens {
namespace {

std::vector<Buffer> filled(const std::string& expect, const std::string& buffers) {
    const Case of = parse_case("source = ''\nlaunch = 'k<<<1, 1>>>()'\nexpect = '" + expect +
                                   "'\n[buffers]\n" + buffers,
                               "case.toml");
    std::vector<Buffer> made = lay_out_buffers(of, test::on_cpu().engine);
    formula_of(of, made);
    fill_buffers(made, of, {});
    return made;
}

double cell_of(const Buffer& buffer, Cell cell) {
    return load_element(buffer.layout.type, buffer.content.span(), buffer.layout.element_at(cell));
}

} // namespace

TEST_CASE("a random cell depends on its buffer's name and its place, and not on the layout") {
    const auto small = filled("none", "A = { shape = '3, 5' }\nB = { shape = '3, 5' }");
    const Buffer large =
        filled("none", "A = { shape = '300, 400', order = 'column', pitched = true }")[0];
    CHECK(cell_of(small[0], {2, 4}) == cell_of(large, {2, 4}));
    CHECK(cell_of(small[0], {2, 4}) != cell_of(small[1], {2, 4}));
    REQUIRE(large.layout.pitch_elements == 384);
    int negative = 0, strays = 0;
    for (std::int64_t element = 0; element < large.layout.elements(); ++element) {
        const double value = load_element(large.layout.type, large.content.span(), element);
        const bool in_range = std::abs(value) >= 0.5 && std::abs(value) < 1;
        negative += int{value < 0};
        strays +=
            int{large.layout.contains(large.layout.cell_at(element)) ? !in_range : value != 0};
    }
    CHECK(strays == 0);
    CHECK(negative == doctest::Approx(60000).epsilon(0.02));
}

TEST_CASE("random ints are small, of either sign, and never zero") {
    const Buffer ints = filled("none", "A = { shape = '1000', type = 'int' }")[0];
    std::set<double> seen;
    for (int column = 0; column < 1000; ++column) seen.insert(cell_of(ints, {0, column}));
    CHECK(seen.size() == 18);
    CHECK(*seen.begin() == -9);
    CHECK(*seen.rbegin() == 9);
    CHECK_FALSE(seen.contains(0));
}

TEST_CASE("a range gives both its ends") {
    const Buffer bytes =
        filled("none", "A = { shape = '999', type = 'uint8', range = [250, 255] }")[0];
    std::set<double> seen;
    for (int column = 0; column < 999; ++column) seen.insert(cell_of(bytes, {0, column}));
    CHECK(seen == std::set<double>{250, 251, 252, 253, 254, 255});
}

TEST_CASE("the formula decides what is read-only and what starts as junk") {
    const std::string buffers = "x = { shape = '2', values = [3, 4] }\n"
                                "y = { shape = '2', pitch_alignment = 16 }\n"
                                "other = { shape = '2' }\n"
                                "scratch = { shape = '2', uninitialized = true }";
    const auto plain = filled("y[i] = x[i]", buffers);
    CHECK((plain[0].read_only && plain[0].given_values && cell_of(plain[0], {0, 1}) == 4));
    CHECK(std::ranges::equal(plain[1].uninitialized, std::vector{1, 1, 0, 0}));
    CHECK(cell_of(plain[1], {0, 1}) < -1e8);
    CHECK((!plain[2].read_only && plain[2].uninitialized.empty()));
    CHECK(plain[3].uninitialized.size() == 2);

    const auto updated = filled("y[i] += x[i]", buffers);
    CHECK((!updated[1].read_only && updated[1].uninitialized.empty()));
    CHECK_REFUSED(filled("y[i] = scratch[i]", buffers), "the formula reads it");
}

TEST_CASE("a shape that cannot be had is refused before anything is allocated") {
    CHECK_REFUSED(filled("none", "A = { shape = '2000000000, 2000000000' }"), "limit");
    CHECK_REFUSED(filled("none", "A = { shape = '100000000, 1', pitched = true }"), "limit");
    CHECK_REFUSED(filled("none", "A = { shape = '3, 2 - 2' }"),
                  ":5: in the shape of A, `2 - 2` is 0");
    CHECK_REFUSED(filled("none", "A = { shape = '2, 2', values = [[1, 2]] }"), "are 1 by 2");
}

} // namespace gridlens
