#include "app/terminal.hpp"

#include <cerrno>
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
    if (Clock::now() < next_progress_) return;
    next_progress_ = Clock::now() + progress_interval;
    std::fputs(fmt::format("\r{} {:3.0f}%\x1b[K", one_line(stage), 100 * fraction).c_str(), stderr);
    progress_shown_ = true;
}

void Terminal::erase_progress() {
    if (progress_shown_) std::fputs("\r\x1b[K", stderr);
    progress_shown_ = false;
}

} // namespace gridlens::app
