#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "tests/causes/support.hpp"

namespace gridlens::test {

TEST_CASE("a student's mistake gets its own cause, and not some other change that passes" *
          doctest::test_suite("bulk")) {
    std::string entries = read_file("tests/causes/students.txt");
    replace_all(entries, "# says: ", "\f");
    const auto cases = split(entries, '\f');
    REQUIRE(cases.size() > 1);
    const auto phrase_of = [&](std::size_t at) {
        return std::string(cases[at].substr(0, cases[at].find('\n')));
    };
    std::vector<std::string> messages(cases.size());
    parallel_for(cases.size() - 1, [&](std::size_t before) {
        const std::size_t at = before + 1;
        const std::string toml =
            "source = 'students.cu'" + std::string(cases[at].substr(phrase_of(at).size()));
        messages[at] = causes_of(parse_case(toml, "tests/causes/students.txt")).at(0).message;
    });
    for (std::size_t at = 1; at < cases.size(); ++at)
        CHECK_MESSAGE(says(messages[at], phrase_of(at)), phrase_of(at), "\n", messages[at]);
}

} // namespace gridlens::test
