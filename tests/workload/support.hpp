// Cases over this folder's sources.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "core/check.hpp"
#include "tests/support/cases.hpp"
#include "tests/workload/ways.hpp"

namespace gridlens::test {

inline Case product_case(Way way, Pointers pointers = Pointers::device) {
    return parse_case(fmt::format("source = 'products.cu'\n"
                                  "launch = 'on_{0}(A, B, C, M, N, K, WAY)'\n"
                                  "pointers = '{0}'\n"
                                  "sizes = {{ M = 19, N = 21, K = 5, WAY = {1} }}",
                                  pointers == Pointers::host ? "host" : "device", int(way)),
                      "tests/workload/product.toml");
}

} // namespace gridlens::test
