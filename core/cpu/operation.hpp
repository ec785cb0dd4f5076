// What an instruction computes, looked up by its opcode and modifiers. The ops_*.cpp files hold the
// answers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/cpu/floats.hpp"
#include "core/cpu/lanes.hpp"
#include "core/ptx/opcode.hpp"

namespace gridlens::cpu {

using ptx::Opcode;

/// The ways in which two numbers can compare, as bits.
namespace relation {
inline constexpr std::uint8_t less = 1, equal = 2, greater = 4, unordered = 8;
}

/// The modifiers that an operation reads as it runs, to spare a function for each combination.
struct Mode {
    enum class Logic : std::uint8_t { conjunction, disjunction, difference };

    Rounding rounding = Rounding::nearest;
    bool to_integer = false; ///< rni, rzi, rmi or rpi
    bool ftz = false;
    bool sat = false;
    bool satfinite = false;
    bool relu = false;
    bool nan = false;
    bool clamp = false;
    std::uint8_t relations = 0; ///< those in which a comparison holds
    Logic logic = Logic::conjunction;
};

/// The lanes of one warp at a shuffle, vote, match or reduction.
struct Meeting {
    using Values = std::array<std::uint64_t, warp_size>;

    WarpMask members = 0;
    std::array<Values, 3> sources{};
    std::array<Values, 2> results{};
    std::array<std::uint8_t, warp_size> taken_from{}; ///< set by a shuffle
    WarpMask took_junk = 0;                           ///< likewise: those whose source is no member
};

struct Operation {
    static constexpr std::size_t max_operands = 4;
    using Operands = std::array<std::uint64_t, max_operands>;
    using Scalar = void(const std::uint64_t* sources, std::uint64_t* results, const Mode& mode);
    using Lanes = void(void* result, const void* a, const void* b, const void* c,
                       std::size_t lanes);
    using Collective = void(Meeting& meeting);

    /// For one lane. Signed results are extended to 64 bits. Atomics map (old, operands) to new.
    Scalar* scalar = nullptr;
    /// For whole warps of arrays as wide as below; only the common operations have it.
    Lanes* lanes = nullptr;
    /// In place of `scalar`. The member mask follows the sources below.
    Collective* collective = nullptr;
    /// 1 for a predicate, and 0 past the last. Results after the first are optional.
    std::array<std::uint8_t, max_operands> source_bits{};
    std::array<std::uint8_t, max_operands> result_bits{};
    Mode mode;
};

/// `modifiers` are PTX's, as in ".rn.f32", but with no space, scope or memory order. `red` is
/// `atom`, and a `mov` that packs or unpacks n values has ".pack<n>" or ".unpack<n>". Null if
/// unsupported.
const Operation* find_operation(Opcode opcode, const std::string& modifiers);

/// All the modifiers that find_operation() knows for an opcode, each list in PTX's order.
std::vector<std::string> forms_of(Opcode opcode);

} // namespace gridlens::cpu
