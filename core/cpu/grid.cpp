#include "core/cpu/grid.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "core/base/parallel.hpp"
#include "core/cpu/block.hpp"

namespace gridlens::cpu {
namespace {

using Outcome = Block::Outcome;

/// Long enough for the threads of a block to take turns at a lock of their own.
constexpr std::uint64_t first_patience = 4 * max_lanes;

void report_progress(const Attempt& attempt, std::int64_t started) {
    const std::int64_t blocks = attempt.job.launch.grid.count();
    if (started % (blocks / 256 + 1) == 0)
        attempt.job.control.progress("running",
                                     static_cast<double>(started) / static_cast<double>(blocks));
}

GridOutcome cut_short_before(Attempt& attempt, std::int64_t unstarted, Findings findings) {
    for (; unstarted < attempt.job.launch.grid.count(); ++unstarted) {
        attempt.job.control.throw_if_stopped();
        attempt.start_variables(unstarted);
    }
    return {std::move(findings), true};
}

/// One block after another. A block that waits for a later one stays resident, as on a GPU.
class OrderedGrid {
public:
    explicit OrderedGrid(Attempt& attempt) : attempt_(attempt) {}

    GridOutcome run() {
        while (!cut_short_ && (can_start() || !waiting_.empty())) {
            if (can_start())
                start_next();
            else
                resume_waiting();
        }
        for (Block& block : waiting_) block.stop();
        idle_.splice(idle_.end(), waiting_);
        Findings findings;
        for (Block& block : idle_) findings.take(block.findings());
        if (cut_short_) return cut_short_before(attempt_, next_, std::move(findings));
        return {std::move(findings)};
    }

private:
    static constexpr std::size_t max_resident_blocks = 512;
    static constexpr std::uint64_t short_patience = 16;

    [[nodiscard]] bool can_start() const {
        return next_ < attempt_.job.launch.grid.count() && waiting_.size() < max_resident_blocks;
    }

    void start_next() {
        if (idle_.empty()) idle_.emplace_back(attempt_, 0);
        report_progress(attempt_, next_);
        idle_.front().start(next_++);
        const std::uint64_t patience = waiting_.empty() ? first_patience : short_patience;
        waiting_.splice(waiting_.end(), idle_, idle_.begin());
        give_turn(std::prev(waiting_.end()), patience);
    }

    /// While nothing changes, the oldest block gets ever longer turns. So if all wait for ever, one
    /// reaches the step budget long before they all would.
    void resume_waiting() {
        bool changed = false;
        std::uint64_t patience = oldest_patience_;
        for (auto block = waiting_.begin(); block != waiting_.end() && !cut_short_;)
            changed |= give_turn(block++, std::exchange(patience, short_patience));
        oldest_patience_ = changed ? short_patience : 2 * oldest_patience_;
    }

    /// Returns whether the block got anywhere.
    bool give_turn(std::list<Block>::iterator block, std::uint64_t patience) {
        const std::uint64_t changes = block->changes();
        const Outcome outcome = block->run(patience);
        if (outcome == Outcome::waiting) return block->changes() != changes;
        cut_short_ = outcome == Outcome::cut_short;
        idle_.splice(idle_.begin(), waiting_, block);
        return true;
    }

    Attempt& attempt_;
    std::list<Block> idle_;
    std::list<Block> waiting_;
    std::int64_t next_ = 0;
    std::uint64_t oldest_patience_ = short_patience;
    bool cut_short_ = false;
};

GridOutcome run_side_by_side(Attempt& attempt) {
    // The first block runs alone. It shows most of what the plan lacks before much is lost, and how
    // long a block takes.
    const auto start = std::chrono::steady_clock::now();
    Block first(attempt, 0);
    first.start(0);
    const Outcome outcome = first.run(first_patience);
    if (outcome == Outcome::waiting) throw Entangled{};
    if (outcome == Outcome::cut_short)
        return cut_short_before(attempt, 1, std::move(first.findings()));

    const std::int64_t blocks = attempt.job.launch.grid.count();
    const bool is_brief =
        (std::chrono::steady_clock::now() - start) * blocks < std::chrono::microseconds(400);
    const std::size_t workers = is_brief ? 1 : attempt.plan.workers;
    // Neighbouring blocks touch the same cache lines, so a worker takes several at a time.
    const std::int64_t batch =
        std::clamp<std::int64_t>(blocks / static_cast<std::int64_t>(16 * workers), 1, 64);
    std::atomic<std::int64_t> next = 1;
    const auto work = [&](Block& block) {
        for (std::int64_t index = 0;
             !attempt.abandoned && (index = next.fetch_add(batch)) < blocks;)
            for (const std::int64_t end = std::min(index + batch, blocks); index < end; ++index) {
                report_progress(attempt, index);
                block.start(index);
                if (block.run(first_patience) != Outcome::finished) attempt.abandoned = true;
                if (attempt.abandoned) return;
            }
    };

    GridOutcome merged;
    std::mutex merging;
    parallel_for(workers, [&](std::size_t worker) {
        try {
            std::optional<Block> own;
            Block& block = worker == 0 ? first : own.emplace(attempt, worker);
            work(block);
            const std::scoped_lock lock(merging);
            merged.findings.take(block.findings());
        } catch (...) {
            attempt.abandoned = true;
            throw;
        }
    });
    // Which blocks had run by the time that one was cut short depends on the workers.
    if (attempt.abandoned) throw Entangled{};
    return merged;
}

} // namespace

GridOutcome run_grid(Attempt& attempt) {
    return attempt.plan.workers > 1 ? run_side_by_side(attempt) : OrderedGrid(attempt).run();
}

} // namespace gridlens::cpu
