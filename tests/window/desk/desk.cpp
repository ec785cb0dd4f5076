#include "tests/window/desk/desk.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "tests/window/desk/drop.hpp"

namespace gridlens::desk {
namespace {

/// Only a failing test waits this long.
constexpr std::chrono::seconds patience{60};
constexpr std::chrono::milliseconds between_looks{80};

/// On a loaded machine a screen can stand still only because the program is waiting for a core.
bool wants_to_run(const Process& process) {
    std::error_code gone;
    for (const auto& task :
         std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process.id()), gone)) {
        std::string status;
        std::getline(std::ifstream(task.path() / "stat"), status);
        if (status.find(") R ") != std::string::npos) return true;
    }
    return false;
}

} // namespace

Command gridlens_command(const std::filesystem::path& folder, std::vector<std::string> arguments) {
    return {.program = GRIDLENS_PROGRAM,
            .arguments = std::move(arguments),
            .folder = folder,
            .environment = {{"XDG_CONFIG_HOME", folder / "config"},
                            {"XDG_RUNTIME_DIR", folder},
                            {"XDG_SESSION_TYPE", "x11"},
                            {"DISPLAY", ""},
                            {"WAYLAND_DISPLAY", ""}}};
}

Desk::Desk(int width, int height) : screen_(width, height) {
    std::filesystem::create_directories(folder() / "config/gridlens");
    write_file(folder() / "config/gridlens/window.json",
               fmt::format(R"({{"width": {}, "height": {}}})", width, height));
}

void Desk::start(const std::vector<std::string>& arguments, const std::string& awaited) {
    Command command = gridlens_command(folder(), {"--engine", "cpu"});
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    command.environment["DISPLAY"] = screen_.name();
    command.environment["LD_LIBRARY_PATH"] = tools_folder() / "lib";
    command.environment["LSAN_OPTIONS"] = "detect_leaks=0"; // Mesa and Xlib never free their caches
    command.descriptors = {{2, 2}};
    program_.emplace(command);
    await_title(awaited);
    // There is no window manager to hand over the keyboard.
    point_away();
    send({"search", "--onlyvisible", "--class", "gridlens", "windowfocus", "--sync"});
}

void Desk::terminate() const { kill(program_->id(), SIGTERM); }

Exit Desk::await_exit() {
    await("the program's end", [&] { return program_->poll().has_value(); });
    return *program_->poll();
}

Finished Desk::xdotool(std::vector<std::string> arguments) const {
    return run_process({.program = tools_folder() / "bin/xdotool",
                        .arguments = std::move(arguments),
                        .environment = {{"DISPLAY", screen_.name()}}},
                       {});
}

void Desk::send(std::vector<std::string> arguments) {
    if (const Finished sent = xdotool(std::move(arguments)); !sent.exit.succeeded())
        throw Error("xdotool failed: " + sent.output);
}

void Desk::press(const std::string& keys) { send({"key", keys}); }

void Desk::press_and_watch(const std::string& keys) {
    const Shot before = settled();
    press(keys);
    await("an effect of " + keys, [&] { return settled() != before; });
}

void Desk::type(const std::string& text) { send({"type", "--", text}); }

void Desk::point_at(Pixel pixel) {
    send({"mousemove", std::to_string(pixel.x), std::to_string(pixel.y)});
}

void Desk::point_away() { point_at({1, 200}); }

void Desk::click(Pixel pixel) {
    point_at(pixel);
    send({"click", "1"});
}

void Desk::drop(const std::filesystem::path& file) const {
    drop_file(screen_.name(),
              std::stoul(xdotool({"search", "--onlyvisible", "--class", "gridlens"}).output), file);
}

std::string Desk::title() const {
    return std::string(trimmed(
        xdotool({"search", "--onlyvisible", "--class", "gridlens", "getwindowname"}).output));
}

void Desk::await_title(const std::string& part) const {
    await("`" + part + "` in the title", [&] { return title().find(part) != std::string::npos; });
}

void Desk::await(const std::string& what, const std::function<bool()>& holds) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (;; std::this_thread::sleep_for(between_looks)) {
        const bool ended = program_->poll().has_value();
        if (holds()) return;
        if (ended) throw Error("gridlens ended before " + what);
        if (std::chrono::steady_clock::now() > deadline)
            throw Error(fmt::format("waited in vain for {}; the title is `{}`", what, title()));
    }
}

Shot Desk::settled(std::chrono::milliseconds calm) const {
    Shot shot = screen_.shot();
    await("a screen at rest", [&] {
        std::this_thread::sleep_for(calm);
        if (wants_to_run(*program_) || wants_to_run(screen_.server())) return false;
        const Shot before = std::exchange(shot, screen_.shot());
        return shot == before;
    });
    return shot;
}

} // namespace gridlens::desk
