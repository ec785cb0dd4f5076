// The fixes that have been thought of, the likeliest first.
#pragma once

#include <cmath>
#include <functional>
#include <unordered_map>

#include "core/diagnose/fix.hpp"

namespace gridlens::diagnose {

/// It keeps a few thousand at most, however large the source.
class Ranking {
public:
    /// `code` must outlive it. Only fixes that `can_try` holds for are kept.
    Ranking(const source::Code& code, std::function<bool(const Fix&)> can_try)
        : code_(code), can_try_(std::move(can_try)) {}

    /// Whose the fixes are that add() gets from now on.
    void turn_to(const Suspect& suspect);

    /// A fix gets cheaper by making its code more like the rest, and dearer by making it less so.
    /// One that nothing could confirm is left out.
    void add(Fix fix);

    /// Each once.
    [[nodiscard]] std::vector<Fix> take() &&;

private:
    [[nodiscard]] double gain_in_familiarity(const source::Edits& edits) const;
    void trim();

    const source::Code& code_;
    std::function<bool(const Fix&)> can_try_;
    const Suspect* suspect_ = nullptr;
    double doubt_ = 0; ///< about that suspect as a whole
    std::vector<source::Token> tokens_;
    std::unordered_map<std::size_t, int> phrases_; ///< how often each run of three tokens occurs
    std::vector<Fix> fixes_;
    double worst_kept_ = HUGE_VAL;
};

} // namespace gridlens::diagnose
