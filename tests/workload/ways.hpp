// What the functions of this folder's sources do. A case passes it as the size WAY, so that one
// compile serves them all.
#pragma once

enum class Way {
    right = 1,

    // products.cu
    through_scratch,
    scratch_rounded_down,
    in_two_halves,
    cleared_then_added,
    added_uncleared,
    by_cublas,
    on_the_host,
    nothing,
    throws,
    dereferences,
    grid_rounded_down,
    copied_back_short,
    input_changed,
    second_half_races,
    one_cell_more,
    one_block,
    idle_kernel,

    // sums.cu
    backwards,
    by_atomics,
    in_doubles,
    term_dropped,
    term_doubled,
    reads_past_the_end,
    reads_before_the_start,
    crashes,
    never_ends,
    adds_to_junk,
    lower_half_only,
};
