// The element types, and tensors of them.
#include <cmath>
#include <random>
#include <set>

#include <doctest/doctest.h>

#include "core/trace/layout.hpp"

namespace gridlens {

using enum ElementType;

TEST_CASE("every type has its names, holds its ends, and has random values that are not small") {
    std::mt19937_64 random(1);
    for (const ElementTraits& traits : element_types()) {
        if (traits.type == opaque) continue;
        CAPTURE(traits.name);
        CHECK(&traits_of(traits.type) == &traits);
        CHECK(element_type_named(traits.name) == traits.type);
        CHECK(element_type_named(traits.spelling) == traits.type);
        CHECK(traits.rounded(traits.lowest) == traits.lowest);
        CHECK(traits.rounded(traits.highest) == traits.highest);
        CHECK_FALSE(traits.holds(traits.highest * 2));
        for (int trial = 0; trial < 200; ++trial) {
            std::array<std::byte, 8> stored{};
            traits.store_random(stored.data(), random());
            const Number value = traits.load(stored.data());
            CHECK((traits.holds(value) && std::abs(value) >= 0.5));
        }
    }
    CHECK(element_type_named("unsigned long long") == uint64);
    CHECK_FALSE(element_type_named("float4"));
}

TEST_CASE("short reals round to the nearest, ties to even, and integers wrap") {
    const ElementTraits& half = traits_of(float16);
    CHECK(half.rounded(2049) == 2048);
    CHECK(half.rounded(2051) == 2052);
    CHECK(half.rounded(65519) == 65504);
    CHECK(std::isinf(half.rounded(65520)));
    CHECK(half.rounded(0x1.8p-24) == 0x1p-23);
    CHECK(std::isnan(half.rounded(NAN)));
    CHECK(traits_of(bfloat16).rounded(257) == 256);
    CHECK(traits_of(bfloat16).rounded(-259) == -260);
    CHECK(traits_of(int8).rounded(130) == -126);
    CHECK(traits_of(uint32).rounded(-1) == UINT32_MAX);
}

TEST_CASE("indices, cells and elements turn into each other at any rank") {
    for (const Layout& layout :
         {Layout::dense(int8, {7}), Layout{int8, Order::column, {3, 4}, 5},
          Layout{int8, Order::row, {2, 3, 4}, 6}, Layout::dense(int8, {2, 3, 4}, Order::column),
          Layout::dense(int8, {2, 1, 3, 2, 4})}) {
        std::set<std::int64_t> elements;
        for (std::size_t number = 0; number < std::size_t(layout.cells()); ++number) {
            const Cell cell = layout.cell_numbered(number);
            CHECK(layout.cell_of(layout.indices_of(cell)) == cell);
            CHECK(layout.cell_at(layout.element_at(cell)) == cell);
            elements.insert(layout.element_at(cell));
        }
        for (std::int64_t element = -9; element < layout.elements() + 9; ++element)
            CHECK(layout.contains(layout.cell_at(element)) == elements.contains(element));
    }
    const Layout batch = Layout::dense(int8, {2, 3, 4}, Order::column);
    CHECK(batch.element_at(batch.cell_of({1, 2, 1})) == 12 + 3 + 2);
    CHECK(batch.indices_of(batch.cell_at(24)) == Indices{2, 0, 0});
}

} // namespace gridlens
