// Plants seeded mistakes in the right kernels of kernels/ and the corpus, and sees what their first
// cause makes of them.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>

#include "core/source/code.hpp"

namespace gridlens::test {

struct Mutation {
    std::string kind;
    source::Edits edits;
};

/// The kind is drawn first and then the place, both evenly. It knows nothing of what the search for
/// a cause finds likely, and may well not compile. Nothing if the kind has no place in `nodes`.
std::optional<Mutation> mutation_of(const source::Code& code,
                                    std::span<const source::Node* const> nodes,
                                    std::mt19937& random);

struct Mutant {
    enum class Outcome : std::uint8_t {
        restored,  ///< the diff gives back the original text, but for blanks
        mended,    ///< another edit of the same line is proven
        elsewhere, ///< an edit of another line, or another launch, is proven
        unproven,
    };
    std::string kind, description, cause;
    Outcome outcome = Outcome::unproven;
    double seconds = 0; ///< of the whole check
};

/// The same for the same seed. Nothing if that mutant does not compile, or does not fail.
std::optional<Mutant> try_mutant(std::uint32_t seed);

} // namespace gridlens::test
