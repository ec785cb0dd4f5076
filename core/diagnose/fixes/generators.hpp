// Each of these thinks of the fixes of one kind, and gives each its cost. None knows of the others,
// runs a compiler or words a sentence, and their order does not matter.
#pragma once

#include <array>

#include "core/diagnose/clues.hpp"
#include "core/diagnose/ranking.hpp"

namespace gridlens::diagnose {

using Generator = void(const Clues& clues, Ranking& out);

Generator wrong_terms, wrong_operators, wrong_words;                               // slips.cpp
Generator surplus_operands, missing_operands, regroupings, divisions, tile_counts; // operands.cpp
Generator exchanges, repeated_slips, pairs_of_sizes, exchanged_constants;          // pairs.cpp
Generator missing_guards, wrong_guards, missing_exits, missing_conditions,
    vector_tails;                                                        // guards.cpp
Generator missing_barriers, missing_fences, shared_stores;               // ordering.cpp
Generator misplaced_statements, early_exits, missing_resets, last_turns; // statements.cpp
Generator wrong_types, wrong_spaces, unset_variables;                    // declarations.cpp
Generator byte_pitches, ignored_pitches;                                 // pitches.cpp
Generator host_sizes, host_grids, host_waits;                            // host_calls.cpp
Generator wrong_grids, wrong_blocks;                                     // launch_shapes.cpp
Generator wrong_arguments, wrong_shared_bytes;                           // launch_arguments.cpp

inline constexpr std::array generators_for_any_code{
    wrong_terms,        wrong_operators, wrong_words, surplus_operands,
    missing_operands,   regroupings,     divisions,   exchanges,
    repeated_slips,     pairs_of_sizes,  wrong_types, misplaced_statements,
    exchanged_constants};

inline constexpr std::array generators_for_kernels{
    wrong_guards,       tile_counts,     missing_exits,    missing_guards,
    missing_conditions, vector_tails,    missing_barriers, missing_fences,
    shared_stores,      early_exits,     missing_resets,   last_turns,
    wrong_spaces,       unset_variables, byte_pitches,     ignored_pitches};

inline constexpr std::array generators_for_host_code{host_sizes, host_grids, host_waits};

/// For a case that launches the kernel itself.
inline constexpr std::array generators_for_launch_lines{wrong_grids, wrong_blocks, wrong_arguments,
                                                        wrong_shared_bytes};

} // namespace gridlens::diagnose
