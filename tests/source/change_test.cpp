#include <cstdlib>
#include <random>

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/source/change.hpp"

namespace gridlens::source {

TEST_CASE("git applies a diff to give the changed text, whatever the file's name and line breaks") {
    const std::filesystem::path git =
        std::filesystem::path(std::getenv("GRIDLENS_TEST_TOOLS")) / "bin/git";
    std::mt19937 random(14);
    for (int round = 0; round < 60; ++round) {
        const TemporaryFolder folder;
        const char* line_break = round % 2 == 0 ? "\n" : "\r\n";
        Change change{folder.path() / std::array{"k.cu", "my \"k\".cu", "é k.cu"}[random() % 3],
                      round % 5 == 0 ? "\xEF\xBB\xBF" : ""};
        for (int line = 0; line < 30; ++line)
            change.before += "line " + std::to_string(line % 7) + line_break;
        if (round % 3 == 0) change.before += "last";
        for (std::size_t at = random() % 60; at <= change.before.size(); at += 13 + random() % 90)
            change.replacements.push_back(
                {at, std::min<std::size_t>(random() % 12, change.before.size() - at),
                 std::array{"new", "new\n", "\nnew"}[random() % 3]});
        write_file(change.file, change.before);
        const std::string diff = unified_diff({&change, 1}, folder.path());
        write_file(folder.path() / "fix", diff);
        const Finished applied = run_process({git, {"apply", "fix"}, folder.path()}, {});
        INFO(diff, applied.output);
        CHECK(read_file(change.file) == change.after());
    }
}

TEST_CASE("changes of one file are merged, and one that comes twice is made once") {
    const Change first{"k.cu", "a b c", {{4, 1, "z"}}}, second{"k.cu", "a b c", {{0, 1, "x"}}};
    const std::vector<Change> all = merged(std::vector{first, second, first});
    REQUIRE(all.size() == 1);
    CHECK(all[0].after() == "x b z");
}

TEST_CASE("a diff starts at the folder that holds both the case and its source") {
    const std::vector<Change> changes{{"/none/cases/../src/k.cu", "a\n", {{0, 1, "b"}}}};
    CHECK(root_of(changes, "/none/cases") == "/none");
    CHECK(unified_diff(changes, "/none/cases").starts_with("--- a/src/k.cu\n"));
}

TEST_CASE("a hunk has only the lines that differ") {
    const std::vector<Hunk> hunks =
        Change{"k.cu", "a\nb\nc\n", {{2, 0, "new\n"}, {4, 2, ""}}}.hunks();
    REQUIRE(hunks.size() == 2);
    CHECK(
        (hunks[0].line == 2 && hunks[0].old_lines.empty() && hunks[0].new_lines.at(0) == "new\n"));
    CHECK((hunks[1].line == 3 && hunks[1].old_lines.at(0) == "c\n" && hunks[1].new_lines.empty()));
}

} // namespace gridlens::source
