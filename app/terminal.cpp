#include "app/terminal.hpp"

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <system_error>

#include <unistd.h>

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace gridlens::app {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds progress_delay{500}, progress_interval{100};

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

bool is_terminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb";
}

std::string progress_words(std::string_view stage, double fraction,
                           std::chrono::duration<double> spent) {
    std::string words = fmt::format("{} {:3.0f}%", one_line(stage), 100 * fraction);
    if (fraction < 0.01 || spent < progress_delay) return words;
    const double left = std::ceil(spent.count() * (1 - fraction) / fraction);
    return words + (left < 100 ? fmt::format(", {:.0f} s left", left)
                               : fmt::format(", {:.0f} min left", left / 60));
}

} // namespace

Terminal::Terminal(std::FILE* stream)
    : stream_(stream), colour_(is_terminal(stream) && environment("NO_COLOR").empty()),
      wants_progress_(is_terminal(stderr)), next_progress_(Clock::now() + progress_delay) {}

Terminal::~Terminal() { erase_progress(); }

void Terminal::print(const Text& text) {
    const std::scoped_lock lock(mutex_);
    erase_progress();
    if (std::fputs(text.bytes().c_str(), stream_) == EOF || std::fflush(stream_) == EOF)
        write_error_ = errno;
    next_progress_ = Clock::now() + progress_delay;
}

void Terminal::require_written() const {
    if (write_error_ != 0 && write_error_ != EPIPE)
        throw Error("cannot write the report: " + std::generic_category().message(write_error_));
}

void Terminal::progress(std::string_view stage, double fraction) {
    if (!wants_progress_) return;
    const std::scoped_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    if (stage != stage_ || fraction == 0) std::tie(stage_, stage_start_) = std::pair(stage, now);
    if (fraction >= 1) return erase_progress();
    if (now < next_progress_) return;
    next_progress_ = now + progress_interval;
    // The cursor goes back to where it was, which may be in a line of a program's own output.
    std::fputs(fmt::format("\0337\033[?7l{}\033[K\033[?7h\0338",
                           progress_words(stage, fraction, now - stage_start_))
                   .c_str(),
               stderr);
    progress_shown_ = true;
}

void Terminal::erase_progress() {
    if (progress_shown_) std::fputs("\033[K", stderr);
    progress_shown_ = false;
}

} // namespace gridlens::app
