#include "app/window/model/job.hpp"

#include "core/compile/nvcc.hpp"

namespace gridlens::window {
namespace {

using Clock = std::chrono::steady_clock;

/// How long work may go on once newer work waits for it.
constexpr std::chrono::milliseconds stale_grace{200};

} // namespace

Failure failure_from(const Error& error) {
    Failure failure{error.what()};
    if (const auto* refused = dynamic_cast<const CompileError*>(&error)) {
        failure.from_compiler = true;
        for (const auto& [where, message] : refused->diagnostics())
            failure.marks.push_back({where, message});
    } else if (error.where().line > 0) {
        const std::size_t place = std::string_view(Error(error.where(), "").what()).size();
        failure.marks.push_back({error.where(), failure.message.substr(place)});
    }
    return failure;
}

Worker::Worker(std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this](const std::stop_token& closing) { serve(closing); }) {}

Worker::~Worker() { cancel(); }

void Worker::submit(Work work) {
    const std::scoped_lock lock(mutex_);
    waiting_ = std::move(work);
    if (published_) stop_.request_stop();
    changed_.notify_all();
}

void Worker::cancel() {
    const std::scoped_lock lock(mutex_);
    waiting_ = nullptr;
    stop_.request_stop();
    result_.reset();
    failure_.reset();
}

void Worker::wait_for_news(std::chrono::milliseconds at_most) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, at_most, [&] { return !waiting_ && (!working_ || published_); });
}

bool Worker::collect(Standing& standing, Result& result) {
    const std::scoped_lock lock(mutex_);
    if (working_ && waiting_ && Clock::now() - started_ > stale_grace) stop_.request_stop();
    const bool busy = waiting_ || (working_ && !stop_.stop_requested());
    const bool ended = result_ || failure_;
    const bool news = ended || busy != standing.busy;
    if (busy && (!standing.busy || ended)) standing.busy_since = Clock::now();
    if (ended) standing.failure = std::exchange(failure_, std::nullopt);
    if (ended) standing.partial = published_ && !waiting_;
    standing.busy = busy;
    standing.stage = stage_;
    standing.fraction = fraction_;
    result = std::exchange(result_, nullptr);
    return news;
}

void Worker::serve(const std::stop_token& closing) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, closing, [&] { return waiting_ != nullptr; })) {
        Work work = std::exchange(waiting_, nullptr);
        stop_ = {};
        const std::stop_token stop = stop_.get_token();
        working_ = true;
        published_ = false;
        started_ = Clock::now();
        stage_.clear();
        fraction_ = 0;
        lock.unlock();
        perform(work, stop);
        work = nullptr; // what it holds may take long to free
        lock.lock();
        working_ = false;
        changed_.notify_all();
        wake_();
    }
}

void Worker::perform(const Work& work, const std::stop_token& stop) {
    const auto deliver = [&](Result result, std::optional<Failure> failure, bool is_part = false) {
        const std::scoped_lock lock(mutex_);
        if (stop.stop_requested()) return;
        if (result) result_ = std::move(result);
        failure_ = std::move(failure);
        published_ = is_part;
        if (is_part && waiting_) stop_.request_stop();
        changed_.notify_all();
    };
    const Control control{stop, [this](std::string_view stage, double fraction) {
                              const std::scoped_lock lock(mutex_);
                              stage_ = stage;
                              fraction_ = fraction;
                          }};
    const Publish publish = [&](Result part) {
        deliver(std::move(part), std::nullopt, true);
        wake_();
    };
    try {
        deliver(work(control, publish), std::nullopt);
    } catch (const Error& error) {
        deliver(nullptr, failure_from(error));
    } catch (const std::bad_alloc&) {
        deliver(nullptr, Failure{"There is not enough memory for this."});
    } catch (const std::exception& error) {
        // Also Cancelled, which is not delivered, since a stop was requested.
        deliver(nullptr, Failure{error.what()});
    }
}

} // namespace gridlens::window
