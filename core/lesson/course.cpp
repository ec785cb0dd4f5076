#include "core/lesson/course.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include <fmt/ranges.h>

#include "core/base/embedded.hpp"
#include "core/base/files.hpp"

namespace gridlens {

/// Named "LESSON/FILE", "LESSON/SOURCE.ptx" and "LESSON/SOURCE.optimized.ptx".
std::span<const EmbeddedFile> lesson_files();
std::span<const EmbeddedFile> lesson_ptx();

namespace {

namespace fs = std::filesystem;

bool is_lesson_folder(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / lesson_file_name, ignored);
}

std::vector<std::string> built_in_names() {
    std::vector<std::string> names;
    for (const EmbeddedFile& file : lesson_files())
        if (const fs::path path = file.name; path.filename() == lesson_file_name)
            names.push_back(path.parent_path().string());
    return names;
}

fs::path teacher_folder() { return config_folder() / "lessons"; }

std::vector<std::string> teacher_names() {
    std::vector<std::string> names;
    std::error_code none_there;
    for (const fs::directory_entry& entry : fs::directory_iterator(teacher_folder(), none_there))
        if (is_lesson_folder(entry.path())) names.push_back(entry.path().filename().string());
    std::ranges::sort(names);
    return names;
}

/// Versions of gridlens share a cache, so the folder is named for its content. Processes may race
/// here: each file appears in one step, and all of them write the same bytes.
fs::path unpack(const std::string& name) {
    std::vector<EmbeddedFile> files;
    std::string all;
    for (const EmbeddedFile& file : lesson_files()) {
        if (!file.name.starts_with(name + "/")) continue;
        files.push_back(file);
        all += fmt::format("{}\n{}", file.name, file.content);
    }
    const fs::path root =
        cache_folder() / "lessons" / fmt::format("{:016x}", std::hash<std::string>{}(all));
    std::error_code failure;
    fs::create_directories(root / name, failure);
    if (failure) throw Error({(root / name).string()}, "cannot be made: " + failure.message());
    for (const EmbeddedFile& file : files) {
        // A copy that was changed would no longer be the source of the built-in PTX.
        const fs::path copy = root / file.name;
        if (fs::exists(copy, failure) && read_file(copy) == file.content) continue;
        write_file(copy, file.content);
        fs::permissions(copy, fs::perms::owner_write, fs::perm_options::remove, failure);
    }
    return root / name;
}

std::optional<std::string_view> ptx_named(const std::string& name) {
    const auto ptx = std::ranges::find(lesson_ptx(), name, &EmbeddedFile::name);
    return ptx == lesson_ptx().end() ? std::nullopt : std::optional(ptx->content);
}

void attach_ptx(const std::string& lesson, Case& of) {
    for (const EmbeddedFile& file : lesson_files()) {
        const std::string name(file.name);
        if (!name.starts_with(lesson + "/") || !name.ends_with(".cu")) continue;
        const Prebuilt ready{of.source.parent_path() / fs::path(name).filename(),
                             *ptx_named(name + ".ptx"),
                             ptx_named(name + ".optimized.ptx").value_or("")};
        if (ready.source == of.source)
            std::tie(of.prebuilt_ptx, of.prebuilt_optimized_ptx) =
                std::pair(ready.ptx, ready.optimized_ptx);
        else
            of.prebuilt_others.push_back(ready);
    }
}

Lesson load_built_in(const std::string& name) {
    Lesson lesson = load_lesson(unpack(name));
    lesson.built_in = true;
    for (LessonVariant& variant : lesson.variants) attach_ptx(name, variant.of);
    for (LessonStep& step : lesson.steps) attach_ptx(name, step.of);
    return lesson;
}

std::optional<Lesson> lesson_at(const std::string& target) {
    const fs::path path = target;
    if (target.empty()) return std::nullopt;
    if (is_lesson_folder(path)) return load_lesson(path);
    if (path.filename() == lesson_file_name)
        return load_lesson(path.has_parent_path() ? path.parent_path() : ".");
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) return std::nullopt;
    if (std::ranges::count(built_in_names(), target) > 0) return load_built_in(target);
    if (!path.has_parent_path() && is_lesson_folder(teacher_folder() / path))
        return load_lesson(teacher_folder() / path);
    return std::nullopt;
}

} // namespace

Course load_course() {
    Course course;
    const std::vector<std::string> built_in = built_in_names();
    for (const std::string& name : built_in) course.lessons.push_back(load_built_in(name));
    for (const std::string& name : teacher_names()) {
        const fs::path folder = teacher_folder() / name;
        try {
            if (std::ranges::count(built_in, name) > 0)
                throw Error({folder.string()},
                            "a built-in lesson has this name: rename the folder");
            course.lessons.push_back(load_lesson(folder));
        } catch (const Error& error) {
            course.errors.emplace_back(error.what());
        }
    }
    std::ranges::stable_sort(course.lessons, {}, [](const Lesson& lesson) {
        return std::pair(!lesson.built_in, lesson.order);
    });
    return course;
}

std::optional<NamedLesson> find_lesson(std::string_view target) {
    if (auto lesson = lesson_at(std::string(target))) return NamedLesson{std::move(*lesson)};
    const std::size_t colon = target.rfind(':');
    if (colon == std::string_view::npos) return std::nullopt;
    auto lesson = lesson_at(std::string(target.substr(0, colon)));
    if (!lesson) return std::nullopt;

    const std::string_view wanted = target.substr(colon + 1);
    std::vector<std::string_view> names;
    for (const LessonVariant& variant : lesson->variants) {
        if (variant.name == wanted) return NamedLesson{std::move(*lesson), names.size(), false};
        names.emplace_back(variant.name);
    }
    throw Error(fmt::format("the lesson {} has no variant `{}`; it has: {}", lesson->name, wanted,
                            fmt::join(names, ", ")));
}

std::vector<std::string> lesson_names() {
    std::vector<std::string> names = built_in_names();
    for (std::string& name : teacher_names()) names.push_back(std::move(name));
    return names;
}

} // namespace gridlens
