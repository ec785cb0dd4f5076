// A time limit for work that takes a stop token.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <thread>

namespace gridlens {

/// Stops when `outer` does, or when the time is up.
class Deadline {
public:
    Deadline(const std::stop_token& outer, std::optional<int> seconds);
    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::stop_callback<std::function<void()>> follow_;
    std::jthread timer_;
};

} // namespace gridlens
