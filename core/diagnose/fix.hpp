// A mistake, and the edit that may mend it, as data. words.hpp turns them into sentences.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/source/code.hpp"

namespace gridlens::diagnose {

/// words.cpp has a row for each, which says what its terms are.
enum class Mistake : std::uint8_t {
    // In an expression.
    slip,
    surplus,
    loose_test,
    rounded_down,
    integer_quotient,
    pitch_in_bytes,
    pitch_ignored,
    // In statements and declarations.
    missing_guard,
    missing_guards,
    vector_tail,
    missing_barrier,
    missing_fence,
    narrow_scope,
    missing_atomic,
    unelected,
    misplaced,
    early_exit,
    needless_statement,
    unset,
    narrow_type,
    unsigned_counter,
    wrong_space,
    overlapping_arrays,
    // In host code.
    size_in_elements,
    missing_wait,
    small_grid,
    // In a launch.
    grid_swapped,
    grid_rounded_down,
    grid_crossed,
    grid_misfit,
    block_too_large,
    block_empty,
    block_lacks_y,
    block_has_y,
    block_odd,
    block_misfit,
    arguments,
    wrong_pitch,
    shared_request,
    // Those that only findings and dataflow tell of, with no fix.
    grid_short,
    serial_kernel,
    barriers_apart,
    exit_before_barrier,
    endless_wait,
    copy_in_flight,
    miscounted_bytes,
    miscounted_arrivals,
    unconverted_pointer,
    misaligned_fragment,
    misaligned_vector,
    padding_entered,
    misplaced_value,
    foreign_terms,
    mixed_by_shuffle,
    repeated_terms,
    dropped_terms,
    miscomputed,
    bad_access,
    unread_input,
    unexplained,
};

struct Suspect;

/// What was inferred, if it has neither edits nor a launch.
struct Fix {
    Mistake mistake{};
    /// How unlikely it is to be the mistake: each 1 more makes it about e times rarer. The
    /// commonest slips cost 3.
    double cost = 0;
    source::Edits edits;
    std::vector<std::string> terms; ///< names, numbers and code for the mistake's sentence
    std::vector<SourceLine> lines;  ///< those that show the mistake, besides the edited ones
    std::string launch;             ///< in place of the case's launch line
    /// Fixes that are the same but for their spelling share one, and only the likeliest is tried.
    std::string meaning;
    const Suspect* suspect = nullptr;
    std::vector<Fix> parts; ///< of a fix for two mistakes, whose edits and launch it has too
};

/// Whether only judged values can tell that the fix is right, and has not just made the kernel do
/// something else.
bool changes_values(const Fix& fix);
/// Whether it is meant to take a test or a statement away.
bool takes_away(const Fix& fix);

/// How a fix fared.
struct Proof {
    bool own_shape = false; ///< false if the user's own shape was too large to run again
    int others_passed = 0;
    std::string failed_at; ///< the first shape that still fails, if any
    bool values_checked = false;
};

} // namespace gridlens::diagnose
