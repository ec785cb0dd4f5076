// The mistakes that gridlens knows. Each function looks for one, and words what it finds.
// The table in causes.cpp gives the order in which they are asked.
#pragma once

#include <optional>

#include "core/diagnose/inquiry.hpp"

namespace gridlens::diagnose {

using MaybeCause = std::optional<Cause>;

/// The case with one plain mistake mended, and the words for that mistake.
struct Eased {
    Case of;
    Cause mistake;
    std::optional<ptx::Program> program; ///< in place of the compiled kernel
};

// arguments.cpp
MaybeCause wrong_arguments(Inquiry& inquiry);
MaybeCause crossed_parameters(Inquiry& inquiry);
MaybeCause wrong_shared_bytes(Inquiry& inquiry);

// host_numbers.cpp
MaybeCause exchanged_sizes(Inquiry& inquiry);
MaybeCause small_allocation(Inquiry& inquiry);

// grids.cpp
MaybeCause wrong_grid(Inquiry& inquiry);
MaybeCause unsuspected_grid(Inquiry& inquiry);
MaybeCause any_grid(Inquiry& inquiry);
MaybeCause short_grid(Inquiry& inquiry);
std::optional<Eased> with_plain_grid(Inquiry& inquiry);

// blocks.cpp
MaybeCause serial_kernel(Inquiry& inquiry);
MaybeCause unfit_block(Inquiry& inquiry);
MaybeCause intended_block(Inquiry& inquiry);
MaybeCause any_block(Inquiry& inquiry);
MaybeCause flawed_block(Inquiry& inquiry);

// loops.cpp
MaybeCause endless_wait(Inquiry& inquiry);
MaybeCause unsigned_countdown(Inquiry& inquiry);
MaybeCause unchanging_test(Inquiry& inquiry);
MaybeCause misplaced_reset(Inquiry& inquiry);

// arrays.cpp
MaybeCause needlessly_shared(Inquiry& inquiry);
MaybeCause transposed_tile(Inquiry& inquiry);
MaybeCause small_array(Inquiry& inquiry);
MaybeCause uncleared_array(Inquiry& inquiry);

// ordering.cpp
MaybeCause early_exit(Inquiry& inquiry);
MaybeCause missing_barrier(Inquiry& inquiry);
std::optional<Eased> with_races_ended(Inquiry& inquiry);
MaybeCause missing_atomic(Inquiry& inquiry);
MaybeCause unelected_store(Inquiry& inquiry);
MaybeCause overlapping_shared_arrays(Inquiry& inquiry);

// hand_overs.cpp
MaybeCause missing_fence(Inquiry& inquiry);
MaybeCause narrow_scope(Inquiry& inquiry);
MaybeCause copy_in_flight(Inquiry& inquiry);
MaybeCause misused_mbarrier(Inquiry& inquiry);

// values.cpp
MaybeCause uncleared_output(Inquiry& inquiry);
MaybeCause unset_variable(Inquiry& inquiry);
MaybeCause narrowed_value(Inquiry& inquiry);
MaybeCause integer_quotient(Inquiry& inquiry);

// guards.cpp
MaybeCause outside_guard(Inquiry& inquiry);
MaybeCause missing_guard(Inquiry& inquiry);
MaybeCause wrong_guard(Inquiry& inquiry);
MaybeCause missing_zero_fill(Inquiry& inquiry);

// layouts.cpp
MaybeCause ignored_pitch(Inquiry& inquiry);
MaybeCause pitch_taken_for_elements(Inquiry& inquiry);
MaybeCause wrong_order(Inquiry& inquiry);
MaybeCause unconverted_pointer(Inquiry& inquiry);
MaybeCause misaligned_vector(Inquiry& inquiry);
MaybeCause vector_past_end(Inquiry& inquiry);

// slips.cpp
MaybeCause likely_slip(Inquiry& inquiry);
MaybeCause any_slip(Inquiry& inquiry);

// two_mistakes.cpp
MaybeCause behind_wrong_grid(Inquiry& inquiry);
MaybeCause behind_missing_barrier(Inquiry& inquiry);
MaybeCause behind_uncleared_output(Inquiry& inquiry);
MaybeCause behind_missing_guard(Inquiry& inquiry);

// symptoms.cpp
MaybeCause wrong_stride(Inquiry& inquiry);
MaybeCause wrong_feeds(Inquiry& inquiry);
MaybeCause first_bad_access(Inquiry& inquiry);

/// Asks the recognizers in turn.
std::vector<Cause> investigate(Inquiry& inquiry, const Control& control);

/// A cause whose fix was run: `mistake`, then "With that, the kernel passes at ...".
Cause mended(const std::string& mistake, const Proof& proof);

/// A cause whose fix is a launch line, if that passes at every shape tried.
MaybeCause repaired(Inquiry& inquiry, const std::string& line, const std::string& mistake);

} // namespace gridlens::diagnose
