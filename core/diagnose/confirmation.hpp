// Runs a fix that has passed at one shape at all the others, and says what speaks against it.
#pragma once

#include "core/diagnose/fix.hpp"
#include "core/diagnose/trials.hpp"

namespace gridlens::diagnose {

/// Doubts are on the scale of Fix::cost.
struct Confirmation {
    bool holds = false;
    Proof proof;
    double doubt = 0;   ///< reason to look for a better fix
    double blemish = 0; ///< reason only to prefer a rival
    Effort effort = 0;
};

/// It does not hold if it spoils a shape, fails at a third of them, or passes by switching a path
/// off. The user's own shape, if that is large, runs only `in_full`.
Confirmation confirm(const Fix& fix, const Build& build, bool in_full);

} // namespace gridlens::diagnose
