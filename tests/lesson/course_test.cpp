#include "core/lesson/course.hpp"

#include <algorithm>
#include <cstdlib>

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/check/run.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/lesson/verify.hpp"
#include "tests/support/cases.hpp"

namespace gridlens {
namespace {

namespace fs = std::filesystem;

/// Points one of the XDG variables at an empty folder for a while.
class UserFolder : public TemporaryFolder {
public:
    explicit UserFolder(const char* variable) : variable_(variable) {
        if (const char* before = std::getenv(variable)) before_ = before;
        setenv(variable, path().c_str(), 1);
    }
    ~UserFolder() { setenv(variable_, before_.c_str(), 1); }

private:
    const char* variable_;
    std::string before_;
};

TEST_CASE("every step of the course claims something, and shows what it claims") {
    const UserFolder config("XDG_CONFIG_HOME");
    const Course course = load_course();
    CHECK(course.lessons.size() >= 16);
    CHECK(course.lessons[0].name == "which-thread");
    const auto engine = cpu::make_engine();
    for (const Lesson& lesson : course.lessons) {
        INFO(lesson.name);
        CHECK_FALSE(lesson.steps[0].prediction); // a lesson opens on a picture
        for (const LessonStep& step : lesson.steps) {
            CHECK_FALSE(step.claims.empty());
            CHECK(step.of.prebuilt_ptx);
        }
        for (const BrokenClaim& claim : verify_lesson(lesson, *engine, {}).broken)
            FAIL_CHECK(to_string(claim.where) << ": " << claim.message);
    }
}

TEST_CASE("a lesson named after a reported mistake is that mistake") {
    int compared = 0;
    for (const std::string& name : lesson_names()) {
        const fs::path reported = fs::path("tests/cases") / name;
        if (!fs::exists(reported)) continue;
        ++compared;
        for (const std::string variant : {"bug", "fixed"}) {
            INFO(name << ":" << variant);
            const Case taught = find_lesson(name + ":" + variant)->named_case();
            Case original = load_case(reported / (variant + ".toml"));
            CHECK(read_file(taught.source) == read_file(original.source));
            original.source = taught.source;
            original.prebuilt_ptx = taught.prebuilt_ptx;
            const Launch ours = test::prepared(taught).launch;
            const Launch theirs = test::prepared(original).launch;
            CHECK(ours.grid == theirs.grid);
            CHECK(ours.block == theirs.block);
            CHECK(ours.arguments == theirs.arguments);
        }
    }
    CHECK(compared == 10);
}

TEST_CASE("a lesson is found by name, folder or file, with a variant or without") {
    CHECK(find_lesson("transposed-grid")->variant == 0);
    CHECK(find_lesson("transposed-grid:fixed")->variant == 1);
    CHECK(find_lesson("assets/lessons/warps/")->lesson.name == "warps");
    CHECK_FALSE(find_lesson("assets/lessons/warps/lesson.toml:product")->lesson.built_in);
    CHECK_FALSE(find_lesson("assets/lessons/warps/product.toml"));
    CHECK_FALSE(find_lesson("no-such-lesson:fixed"));
    CHECK_FALSE(find_lesson(""));
    CHECK_THROWS_WITH_AS(find_lesson("transposed-grid:fix"), doctest::Contains("bug, fixed"),
                         Error);
}

TEST_CASE("a damaged copy of a built-in lesson is put right") {
    const UserFolder cache("XDG_CACHE_HOME");
    const fs::path source = find_lesson("warps")->named_case().source;
    write_file(source, "half a file");
    CHECK(find_lesson("warps")->named_case().source == source);
    CHECK(read_file(source) == read_file("assets/lessons/warps/kernel.cu"));
}

TEST_CASE("a teacher's folders join the course, and a bad one hides no other") {
    const UserFolder config("XDG_CONFIG_HOME");
    const fs::path lessons = config_folder() / "lessons";
    fs::create_directories(lessons);
    for (const char* name : {"week 1", "broken", "warps"})
        fs::copy("assets/lessons/which-thread", lessons / name);
    write_file(lessons / "broken/lesson.toml", "title = \n");

    const Course course = load_course();
    CHECK(course.lessons.back().name == "week 1");
    CHECK(std::ranges::count(course.lessons, false, &Lesson::built_in) == 1);
    REQUIRE(course.errors.size() == 2);
    CHECK(course.errors[0].find("broken/lesson.toml:1:") != std::string::npos);
    CHECK(course.errors[1].find("rename") != std::string::npos);
    CHECK(find_lesson("week 1"));
}

} // namespace
} // namespace gridlens
