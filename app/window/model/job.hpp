// Work off the UI thread. A job keeps one derived value up to date with the key that it depends on.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/control.hpp"
#include "core/base/error.hpp"

namespace gridlens::window {

struct Failure {
    struct Mark {
        SourceLine where;
        std::string message;
    };
    std::string message;
    std::vector<Mark> marks; ///< the lines that it blames
    bool from_compiler = false;
};

Failure failure_from(const Error& error);

/// How the making of a derived value stands.
struct Standing {
    bool busy = false;
    bool cancelled = false;
    bool partial = false; ///< the value is a first part of the one that is wanted
    std::optional<Failure> failure;
    std::string stage;
    double fraction = 0;
    std::chrono::steady_clock::time_point busy_since;
};

/// `value` is the last good one. It stays while the next is made, and if that fails, so it must
/// never be used to index into anything newer.
template <typename Value>
struct Derived : Standing {
    std::shared_ptr<const Value> value;

    /// Whether `value` is for the state as it is now.
    [[nodiscard]] bool current() const { return value && !busy && !cancelled && !failure; }
    /// The same, though more of it may be on its way.
    [[nodiscard]] bool begun() const { return partial || current(); }
};

/// One thread that does the newest work given to it. Call it from the UI thread only.
class Worker {
public:
    using Result = std::shared_ptr<const void>;
    /// Shows a part of the result before the work ends.
    using Publish = std::function<void(Result)>;
    using Work = std::function<Result(const Control&, const Publish&)>;

    /// `wake` is called from the worker's thread when there is something to collect.
    explicit Worker(std::function<void()> wake);
    ~Worker();

    /// Replaces any work that waits. Work under way gets a moment to end, so that a dragged slider
    /// still shows pictures, and is then stopped. If it has published a part, that is at once.
    void submit(Work work);
    /// Stops all work, and forgets its results.
    void cancel();
    /// Waits until the newest work has ended or published.
    void wait_for_news(std::chrono::milliseconds at_most);
    /// Brings `standing` up to date, and sets `result` if there is a new one. False if no news.
    bool collect(Standing& standing, Result& result);

private:
    void serve(const std::stop_token& closing);
    void perform(const Work& work, const std::stop_token& stop);

    std::function<void()> wake_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    Work waiting_;
    bool working_ = false;
    bool published_ = false; ///< the latest work that was started has given a part, and no end
    std::stop_source stop_;
    std::chrono::steady_clock::time_point started_;
    Result result_;
    std::optional<Failure> failure_;
    std::string stage_;
    double fraction_ = 0;
    std::jthread thread_;
};

template <typename Value, typename Key>
class Job {
public:
    using Show = std::function<void(Value)>;

    Job(Derived<Value>& derived, std::function<void()> wake)
        : derived_(derived), worker_(std::move(wake)) {}

    /// If `key` is new, runs `make(control)` or `make(control, show)`, which must own what it uses.
    void want(Key key, auto make) {
        if (key_ == key) return;
        key_ = std::move(key);
        just_wanted_ = !derived_.busy || derived_.partial;
        derived_.cancelled = derived_.partial = false;
        worker_.submit(
            [make = std::move(make)](const Control& control, const Worker::Publish& publish) {
                const auto boxed = [](Value value) {
                    return std::make_shared<Value>(std::move(value));
                };
                if constexpr (requires { make(control); })
                    return boxed(make(control));
                else
                    return boxed(
                        make(control, Show([&](Value part) { publish(boxed(std::move(part))); })));
            });
    }

    /// The value is no longer wanted.
    void drop() {
        if (!key_) return;
        key_.reset();
        worker_.cancel();
        derived_ = {};
    }

    /// Keeps the last value, and does not start again until the key changes.
    void cancel() {
        if (!derived_.busy) return;
        worker_.cancel();
        derived_.cancelled = true;
    }

    [[nodiscard]] bool busy() const { return derived_.busy; }

    /// Quick work is worth a short wait, which saves a frame. False if there is no news.
    bool collect(std::chrono::milliseconds patience = {}) {
        if (!key_) return false;
        if (std::exchange(just_wanted_, false)) worker_.wait_for_news(patience);
        Worker::Result result;
        const bool news = worker_.collect(derived_, result);
        if (result) derived_.value = std::static_pointer_cast<const Value>(result);
        return news;
    }

private:
    Derived<Value>& derived_;
    std::optional<Key> key_;
    bool just_wanted_ = false; ///< and no earlier work holds the new one up
    Worker worker_;
};

} // namespace gridlens::window
