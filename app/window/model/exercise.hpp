// A lesson's exercises. The learner's answer is a file of their own, in the configuration folder.
#pragma once

#include "app/window/model/state.hpp"

namespace gridlens::window {

/// Null unless the step is one, and its own variant is shown.
const Exercise* exercise_of(const State& state);

/// Where the answer to the present exercise is kept, once it has been run.
std::filesystem::path answer_file(const State& state);

/// The case with that file as its source.
Case with_answer(const State& state, Case of);

/// An answer is swept, and no fix gives the solution away.
CheckRequest exercise_request(const State& state);

bool is_solved(const Settings& settings, const Lesson& lesson, const LessonStep& step);

/// Remembers the exercise as solved, if the latest check has shown that.
void note_progress(State& state);

} // namespace gridlens::window
