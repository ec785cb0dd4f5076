// What the tests of cases share: files in a scratch folder, and a look at packed arguments.
#pragma once

#include <cstring>
#include <string>

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "tests/support/cases.hpp"

#define CHECK_REFUSED(expression, words)                                                           \
    CHECK_THROWS_WITH_AS(expression, doctest::Contains(words), Error)

namespace gridlens {

using test::prepared;

template <typename T>
T argument_at(const Run& in, std::size_t byte_offset) {
    T value{};
    REQUIRE(byte_offset + sizeof value <= in.launch.arguments.size());
    std::memcpy(&value, &in.launch.arguments[byte_offset], sizeof value);
    return value;
}

struct Scratch : TemporaryFolder {
    std::filesystem::path put(const std::string& name, std::string_view content) const {
        std::filesystem::create_directories((path() / name).parent_path());
        write_file(path() / name, content);
        return path() / name;
    }
};

} // namespace gridlens
