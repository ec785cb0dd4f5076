// The focus on one block: every instruction that it executed, in one legal order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/control.hpp"

namespace gridlens {

/// One instruction executed by some threads of the block at once.
struct Step {
    std::uint32_t instruction = 0; ///< index into ptx::Program::code
    /// The threads that reached it and whose guard held, as ascending linear indices in the block.
    /// A barrier is one step, made when it opens.
    std::vector<std::uint16_t> threads;
    /// For each of `threads`: the address that a memory instruction touched, or that a `locate` or
    /// an `mbarrier` was given; for a shuffle the index of the thread whose value it took.
    /// Otherwise empty.
    std::vector<std::uint64_t> addresses;
    /// The bits of each result, or of each value that a store wrote, extended with zeros:
    /// values[n * threads.size() + t] is number n of threads[t].
    std::vector<std::uint64_t> values;
    /// For each of `threads` at an `mbarrier`: how many phases its barrier had completed before.
    std::vector<std::uint32_t> phases;
    /// The address of each component of a shared access that raced with an earlier one.
    std::vector<std::uint64_t> raced;
};

/// Gets a step with its number, and says whether it wants more.
using StepVisitor = std::function<bool(std::size_t now, const Step& step)>;

/// What to show when a block runs again.
struct StepQuery {
    StepVisitor visit;
    std::size_t first = 0;
    /// Unless it is null, it gets a step for each instruction that ran before `first`, with what
    /// its results hold by then in every thread.
    std::vector<Step>* registers = nullptr;
};

/// It keeps the steps up to a limit on its size, and makes the others anew whenever they are
/// wanted.
struct BlockLog {
    std::int64_t block = 0;  ///< linear index in the grid
    std::vector<Step> steps; ///< the first ones
    std::size_t length = 0;  ///< of all that can be shown
    bool truncated = false;  ///< the block went on even past those, or never ends
    std::function<void(const StepQuery&, const Control&)> run_again;

    [[nodiscard]] bool keeps_all() const { return steps.size() == length; }

    /// The first `count`, or all.
    void for_each_step(auto visit, const Control& control, std::size_t count = SIZE_MAX) const {
        count = std::min(count, length);
        if (count > steps.size())
            return run_again({[&](std::size_t now, const Step& step) {
                                 visit(now, step);
                                 return now + 1 < count;
                             }},
                             control);
        for (std::size_t now = 0; now < count; ++now) visit(now, steps[now]);
    }
};

} // namespace gridlens
