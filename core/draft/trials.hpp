// Puts guesses about a kernel to the test, by running them on the CPU engine.
#pragma once

#include "core/check/run.hpp"
#include "core/draft/coverings.hpp"

#include <chrono>

namespace gridlens::draft {

/// Rows, columns and depth.
using ShapeValues = std::array<std::int64_t, 3>;

/// All that makes a case, but for the values of its shape's sizes.
struct Guess {
    Case blank;
    const ListedKernel* subject = nullptr; ///< the kernel, or a host function that launches it
    Reading reading;
    Covering covering;                      ///< has no grid for a host function
    std::string reference;                  ///< a call that takes the formula's place
    std::optional<std::int64_t> fixed_size; ///< where the source leaves no choice
    /// As a kernel with tensor cores is, unless it passes at ragged sizes too.
    bool is_for_whole_tiles = false;

    [[nodiscard]] bool judges_values() const {
        return !reference.empty() || !reading.formula.empty();
    }
    /// The most cells that a block is thought to cover along an axis.
    [[nodiscard]] std::int64_t tile() const;
    /// Where a kernel without guards is right too. They differ, so that a mix-up cannot pass.
    [[nodiscard]] ShapeValues whole_tiles() const;
    /// Several blocks each way, and the last ones not full.
    [[nodiscard]] ShapeValues ragged() const;
    [[nodiscard]] Guess with_output_filled(Number value) const;
    [[nodiscard]] Guess with_more_shared_memory() const;
    /// As `mma` takes it.
    [[nodiscard]] Guess with_right_factor_by_columns() const;
    [[nodiscard]] Case at(const ShapeValues& values) const;
    /// At the sizes that say most.
    [[nodiscard]] Case proposed() const;
};

inline constexpr std::string_view too_slow = "it takes too long for a trial";

struct Trial {
    Guess guess;
    bool passed = false;
    bool accesses_fit = false;       ///< it has no finding but wrong values
    bool strays = false;             ///< it reaches outside a buffer
    bool reads_unset = false;        ///< it reads cells that hold no value
    std::int64_t quarters_right = 0; ///< coarse, since a wrong guess gets a few cells right too
    std::string error;
    std::optional<Run> run; ///< of a kernel

    [[nodiscard]] auto merit() const {
        return std::tuple(passed, guess.reading.hinted, error.empty(), quarters_right, accesses_fit,
                          !strays);
    }
};

/// Keeps the time of all its trials. Compiling does not count.
class Trials {
public:
    Trials(Engine& engine, const Control& control) : engine_(engine), control_(control) {}

    Trial run(const Guess& guess, const ShapeValues& values);
    /// Of the guesses at whole tiles, up to the first that passes or until `seconds` more are
    /// spent. The best first, and one at least.
    std::vector<Trial> search(std::span<const Guess> guesses, double seconds);
    /// Whether one small change makes the trial's kernel compute its product.
    bool finds_slip(const Trial& trial);

private:
    Engine& engine_;
    const Control& control_;
    std::chrono::duration<double> spent_{};
};

} // namespace gridlens::draft
