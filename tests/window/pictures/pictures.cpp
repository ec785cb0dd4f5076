// Takes screenshots of the real window: those of the manual, or every step of the course.
//
//   gridlens_pictures FOLDER
//   gridlens_pictures FOLDER WIDTH HEIGHT [LESSON...]
#include <cstdio>

#include <fmt/format.h>

#include "core/lesson/course.hpp"
#include "tests/window/desk/desk.hpp"

namespace gridlens::desk {
namespace {

namespace fs = std::filesystem;

struct Picture {
    const char* name;
    const char* target;
    std::vector<std::string> keys;
};

/// Causes and shape maps arrive a moment after the heatmaps.
void save_shot(const Desk& desk, const fs::path& file) {
    write_file(file, desk.settled(std::chrono::seconds(1)).png());
    fmt::print("{}\n", file.string());
}

void take_manual(const fs::path& folder) {
    const Picture pictures[]{
        {"window", "transposed-grid", {}},
        {"memory", "pitch-ignored", {}},
        {"inspector", "wrong-row-start", {"Next", "Next"}},
        {"playback", "early-return", {"Next", "Next", "d"}},
        {"traffic", "coalescing", {}},
        {"diagrams", "fragments", {}},
        {"rounds", "reduction", {}},
        {"tensor", "bug.toml", {"s"}},
    };
    for (const Picture& picture : pictures) {
        Desk desk(1600, 900);
        fs::copy("tests/cases/batch-stride-of-b-uses-m", desk.folder());
        desk.start({picture.target}, "finding");
        for (const std::string& keys : picture.keys) desk.press_and_watch(keys);
        save_shot(desk, folder / (std::string(picture.name) + ".png"));
    }
}

void take_lesson(const fs::path& folder, int width, int height, const std::string& name) {
    const std::optional<NamedLesson> found = find_lesson(name);
    if (!found) throw Error("there is no lesson " + name);
    Desk desk(width, height);
    desk.start({name}, "finding");
    int number = 0;
    for (const LessonStep& step : found->lesson.steps) {
        const std::string stem = fmt::format("{}-{}", found->lesson.name, ++number);
        if (number > 1) desk.press("Next");
        desk.await_title(fmt::format("step {})", number));
        if (step.prediction) {
            save_shot(desk, folder / (stem + "-question.png"));
            desk.press("Next");
        }
        desk.await_title("finding");
        save_shot(desk, folder / (stem + ".png"));
    }
}

void take(const std::vector<std::string>& arguments) {
    if (arguments.empty() || arguments.size() == 2)
        throw Error("usage: gridlens_pictures FOLDER [WIDTH HEIGHT [LESSON...]]");
    fs::create_directories(arguments[0]);
    if (arguments.size() == 1) return take_manual(arguments[0]);
    const std::vector<std::string> named(arguments.begin() + 3, arguments.end());
    for (const std::string& name : named.empty() ? lesson_names() : named)
        take_lesson(arguments[0], std::stoi(arguments[1]), std::stoi(arguments[2]), name);
}

} // namespace
} // namespace gridlens::desk

int main(int count, char** arguments) {
    try {
        gridlens::desk::take({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
