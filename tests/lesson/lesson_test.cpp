#include "core/lesson/lesson.hpp"

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/lesson/course.hpp"
#include "core/lesson/verify.hpp"

namespace gridlens {
namespace {

/// A copy of a built-in lesson's cases, with a lesson.toml of one step.
class OneStep {
public:
    /// `lines` start at line 7.
    explicit OneStep(const std::string& lines) {
        std::filesystem::copy("assets/lessons/transposed-grid", folder_.path());
        write_file(folder_.path() / lesson_file_name,
                   "\xEF\xBB\xBFtitle = 'T'\r\ntext = 'T'\r\nvariants = ['bug', 'fixed']\r\n"
                   "[[step]]\r\ntitle = 'S'\r\ntext = 'S'\r\n" +
                       lines);
    }

    [[nodiscard]] Lesson load() const { return load_lesson(folder_.path()); }

    [[nodiscard]] LessonProof verify() const {
        Lesson lesson = load();
        lesson.steps[0].of.prebuilt_ptx = find_lesson("transposed-grid")->named_case().prebuilt_ptx;
        return verify_lesson(lesson, *cpu::make_engine(), {});
    }

private:
    TemporaryFolder folder_;
};

TEST_CASE("a step sets the variant, the sizes, the view and the selection") {
    const LessonStep step =
        OneStep("variant = 'fixed'\nsizes = { M = 5 }\nview = 'lanes'\npanel = 'traffic'\n"
                "block = [2]\nthread = [3, 4]\nquestion = 'Q'\nchoices = ['a', 'b']\nright = 'b'\n"
                "answer = '''\r\none\r\n  two\r\n\r\nthree\r\n'''\n")
            .load()
            .steps[0];
    CHECK(step.variant == 1);
    CHECK(step.of.sizes[0] == Size{"M", 5});
    CHECK(step.view == LessonView::lanes);
    CHECK(step.panel == LessonPanel::traffic);
    CHECK(step.thread->block == Dim3{2, 0, 0});
    CHECK(step.thread->thread == Dim3{3, 4, 0});
    CHECK(step.prediction->right == 1);
    CHECK(step.prediction->answer == "one two\n\nthree");
}

TEST_CASE("an exercise must have something to do, and a solution that passes") {
    Lesson lesson = find_lesson("reduction")->lesson;
    LessonStep& step = lesson.steps.back();
    step.claims.clear();
    step.exercise->solution = step.variant;
    step.of = lesson.variants[0].of;
    const LessonProof proof = verify_lesson(lesson, *cpu::make_engine(), {});
    REQUIRE(proof.broken.size() == 2);
    CHECK(proof.broken[0].message.starts_with("the exercise has no finding"));
    CHECK(proof.broken[1].message.starts_with("the solution, gap, does not pass"));
}

TEST_CASE("a mistake in a lesson is reported at its line") {
    const std::pair<const char*, const char*> mistakes[]{
        {"veiw = 'result'", "lesson.toml:7: unknown key `veiw`. Did you mean `view`?"},
        {"view = 'results'", "lesson.toml:7: `view` must be one of"},
        {"solution = 'fixed'", "lesson.toml:7: kernel.cu needs a comment that says TODO"},
        {"view = 3", "lesson.toml:7: `view` must be text"},
        {"view = 'variable'", "lesson.toml:4: `variable` is missing"},
        {"variant = 'fix'", "lesson.toml:7: `variant` must be one of: bug, fixed"},
        {"\nsizes = { Q = 1 }", "lesson.toml:8: "},
        {"sizes = { M = 1.5 }", "lesson.toml:7: the size M must be a whole number"},
        {"cell = [1, -2]", "lesson.toml:7: `cell` must list"},
        {"cell = [1, 2]\nthread = [0]", "lesson.toml:7: a step selects a cell or a thread"},
        {"question = 'Q'\nchoices = ['a']\nright = 'b'",
         "lesson.toml:9: `right` must be one of: a"},
        {"claims.cells.rigth = 1", "lesson.toml:7: unknown claim `cells.rigth`"},
        {"claims = [", "lesson.toml:7: "},
        {"cell = [13, 0]", "lesson.toml:4: the selected cell is outside the output"},
        {"block = [2, 0]", "lesson.toml:4: the launch does not have the selected thread"},
        {"claims.reads.D = 1", "lesson.toml:7: there is no buffer D"},
        {"claims.found.race = false", "lesson.toml:7: race is not a kind of finding"},
    };
    for (const auto& [lines, message] : mistakes)
        CHECK_THROWS_WITH_AS(std::ignore = OneStep(lines).verify(), doctest::Contains(message),
                             Error);
}

TEST_CASE("false claims are caught, each with the truth") {
    const LessonProof proof = OneStep("cell = [2, 9]\n[step.claims]\nverdict = 'pass'\n"
                                      "cells.right = 208.0\nfindings = []\nowner.block = [0, 1]\n")
                                  .verify();
    CHECK(proof.claims == 4);
    REQUIRE(proof.broken.size() == 3);
    CHECK(proof.broken[0].where.line == 9);
    CHECK(proof.broken[0].message == R"(claims verdict = "pass", but the run gives "fail")");
    CHECK(proof.broken[1].message == R"(claims findings = [], but the run gives ["unwritten"])");
    CHECK(proof.broken[2].message == "claims owner.block = [0, 1], but the run gives [1, 0]");
}

} // namespace
} // namespace gridlens
