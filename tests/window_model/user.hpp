// Someone at the window, who does one thing and waits for all that follows from it.
#pragma once

#include <doctest/doctest.h>

#include "app/window/model/actions.hpp"
#include "app/window/model/bookmark.hpp"
#include "app/window/model/session.hpp"
#include "core/base/text.hpp"
#include "core/cpu/cpu_engine.hpp"

namespace gridlens::window {

struct User {
    Session session;

    explicit User(const Start& start) : session(start, {}, [] {}) { settle(); }
    explicit User(const std::string& target, std::function<Case(Case)> adjust = {})
        : User(Start{.target = target, .adjust = std::move(adjust), .engine = cpu::make_engine()}) {
    }

    const State* operator->() const { return &session.state(); }

    void settle() {
        while (session.update() || session.busy())
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }

    void does(auto action, auto... arguments) {
        session.perform([&](State& state) { action(state, arguments...); });
        settle();
    }

    void answers(std::string_view label) {
        REQUIRE(session.state().question);
        const auto answers = session.state().question->answers;
        const auto found = std::ranges::find(answers, label, &Question::Answer::label);
        REQUIRE(found != answers.end());
        does(act::dismiss);
        does(found->then);
    }

    void chooses(const std::filesystem::path& file) {
        REQUIRE(session.state().file_request);
        const auto then = session.state().file_request->then;
        does(act::dismiss);
        does(then, file);
    }

    [[nodiscard]] std::string verdict() const { return status_of(session.state()).headline; }
    [[nodiscard]] const Outcome& outcome() const { return *picture().outcome; }

    [[nodiscard]] const Picture& picture() const {
        const State& state = session.state();
        REQUIRE_MESSAGE(state.main.picture.value, act::report_text(state));
        return *state.main.picture.value;
    }
};

inline std::string replaced(std::string_view text, std::string_view old, std::string_view with) {
    std::string changed(text);
    replace_all(changed, old, with);
    return changed;
}

} // namespace gridlens::window
