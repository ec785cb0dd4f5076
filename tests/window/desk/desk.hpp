// The real program on a screen of its own, used as a person would: by keys, mouse and eye.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "tests/window/desk/screen.hpp"

namespace gridlens::desk {

/// gridlens with `arguments`, on no display and with its configuration in `folder`.
Command gridlens_command(const std::filesystem::path& folder, std::vector<std::string> arguments);

/// Whatever waits throws Error, with the window's title, if it waits in vain.
class Desk {
public:
    explicit Desk(int width = 1280, int height = 720);

    [[nodiscard]] const Screen& screen() const { return screen_; }
    /// The program's current folder.
    [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

    /// Opens the window so that it fills the screen, and waits for its title to hold `awaited`.
    void start(const std::vector<std::string>& arguments, const std::string& awaited);
    /// As logging out does.
    void terminate() const;
    Exit await_exit();

    /// Keys go by X's names: "ctrl+m", "Next".
    void press(const std::string& keys);
    /// For keys that must have had their visible effect before anything else is typed.
    void press_and_watch(const std::string& keys);
    void type(const std::string& text);
    void point_at(Pixel pixel);
    /// To the margin, where nothing reacts to the mouse.
    void point_away();
    void click(Pixel pixel);
    void drop(const std::filesystem::path& file) const;

    [[nodiscard]] std::string title() const;
    void await_title(const std::string& part) const;
    void await(const std::string& what, const std::function<bool()>& holds) const;
    /// The screen, once it has not changed for a while.
    [[nodiscard]] Shot
    settled(std::chrono::milliseconds calm = std::chrono::milliseconds(150)) const;

private:
    [[nodiscard]] Finished xdotool(std::vector<std::string> arguments) const;
    void send(std::vector<std::string> arguments);

    Screen screen_;
    TemporaryFolder folder_;
    std::optional<Process> program_;
};

} // namespace gridlens::desk
