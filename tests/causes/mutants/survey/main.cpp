// Prints the table of docs/causes.md, after each mutant. Run it from the repository's root:
//   gridlens_mutation_survey FIRST_SEED SEEDS
#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "tests/causes/mutants/mutants.hpp"

int main(int argc, char** argv) {
    using namespace gridlens;
    const auto first = number_from<std::uint32_t>(argc == 3 ? argv[1] : "");
    const auto seeds = number_from<std::uint32_t>(argc == 3 ? argv[2] : "");
    if (!first || !seeds) {
        fmt::print(stderr, "usage: gridlens_mutation_survey FIRST_SEED SEEDS\n");
        return 2;
    }
    constexpr std::array outcomes{"restored", "mended", "elsewhere", "unproven"};
    std::map<std::string, std::array<int, outcomes.size()>> tally;
    std::vector<double> seconds;
    std::mutex mutex;
    parallel_for(*seeds, [&](std::size_t index) {
        const std::uint32_t seed = *first + static_cast<std::uint32_t>(index);
        const std::optional<test::Mutant> mutant = test::try_mutant(seed);
        if (!mutant) return;
        const auto outcome = static_cast<std::size_t>(mutant->outcome);
        const std::scoped_lock lock(mutex);
        fmt::print("{} {} {:.1f} s {}\n  {}\n", outcomes[outcome], seed, mutant->seconds,
                   mutant->description, mutant->cause);
        std::fflush(stdout);
        ++tally[mutant->kind][outcome];
        ++tally["**all**"][outcome];
        seconds.push_back(mutant->seconds);
    });
    for (const auto& [kind, counts] : tally)
        fmt::print("| {} | {} | {} | {} | {} | {} |\n", kind,
                   counts[0] + counts[1] + counts[2] + counts[3], counts[0], counts[1], counts[2],
                   counts[3]);
    if (seconds.empty()) return 1;
    std::ranges::sort(seconds);
    fmt::print("seconds for a check: median {:.1f}, most {:.1f}\n", seconds[seconds.size() / 2],
               seconds.back());
}
