// An access's address taken apart into the values that are added to its pointer.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/diagnose/edits/code.hpp"

namespace gridlens::diagnose {

/// `value` * `scale_bytes`. In A[row * k + p], the summand row * k has the stride `k`.
struct Summand {
    struct Stride {
        std::size_t parameter = 0;
        Use steps; ///< what the parameter multiplies
    };

    Use value;
    std::int64_t scale_bytes = 1;
    std::optional<Stride> stride;
};

/// Variables stay whole unless a stride hides in them. A pointer that moves in a loop is followed
/// only to where it starts.
std::vector<Summand> summands_of(const CodeMap& code, CodeIndex access);

/// The bits of a parameter in a launch's arguments, as an integer with its sign.
std::int64_t argument_of(const ptx::Parameter& parameter, const Launch& launch);

/// The buffer of the launch that an access goes to, if its pointer comes from a parameter.
std::optional<std::size_t> buffer_of(const CodeMap& code, CodeIndex access, const Launch& launch);

/// The program's accesses to one buffer of the launch.
std::vector<CodeIndex> accesses_to(const CodeMap& code, std::size_t buffer, const Launch& launch);

} // namespace gridlens::diagnose
