// The one place where mistakes and their fixes become words.
#pragma once

#include "core/check/report.hpp"
#include "core/diagnose/fix.hpp"

namespace gridlens::diagnose {

/// Of what was inferred.
Cause cause_for(const Fix& symptom);

/// Without its diff. `subject` is what was run: "kernel", "launch", "function" or "program".
Cause cause_for(const Fix& fix, const Proof& proof, const source::Code& code,
                std::string_view subject);

} // namespace gridlens::diagnose
