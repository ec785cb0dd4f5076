#include "core/base/deadline.hpp"

#include <condition_variable>
#include <mutex>

namespace gridlens {

Deadline::Deadline(const std::stop_token& outer, std::optional<int> seconds)
    : follow_(outer, [this] { source_.request_stop(); }) {
    if (!seconds) return;
    timer_ = std::jthread([this, limit = std::chrono::seconds(*seconds)](std::stop_token finished) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, std::move(finished), limit,
                                               [] { return false; });
        source_.request_stop();
    });
}

} // namespace gridlens
