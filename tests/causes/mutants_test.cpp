#include <algorithm>

#include <doctest/doctest.h>

#include "core/base/parallel.hpp"
#include "tests/causes/mutants/mutants.hpp"

namespace gridlens::test {

TEST_CASE("most of a sample of mutants get their original text back" *
          doctest::test_suite("bulk")) {
    constexpr std::uint32_t first_seed = 1000;
    std::vector<std::optional<Mutant>> mutants(20);
    parallel_for(mutants.size(), [&](std::size_t at) {
        mutants[at] = try_mutant(first_seed + static_cast<std::uint32_t>(at));
    });
    std::erase(mutants, std::nullopt);
    std::string missed;
    for (const std::optional<Mutant>& mutant : mutants)
        if (mutant->outcome != Mutant::Outcome::restored)
            missed += mutant->description + "\n" + mutant->cause + "\n";
    INFO(missed);
    REQUIRE(mutants.size() >= 10);
    CHECK(10 * std::ranges::count(mutants, Mutant::Outcome::restored,
                                  [](auto& one) { return one->outcome; }) >=
          7 * std::ssize(mutants));
    CHECK(std::ranges::count(mutants, Mutant::Outcome::elsewhere,
                             [](auto& one) { return one->outcome; }) == 0);
}

} // namespace gridlens::test
