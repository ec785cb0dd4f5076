// Decides whether the undefined values that a launch read are a mistake: an unset variable or
// array, pitch padding, or a shuffle from a lane that takes no part. They are if other junk in
// their place changes anything that the launch does.
#pragma once

#include <array>

#include "core/workload/workload.hpp"

namespace gridlens {

/// As any real, a NaN, a large number, a large negative one and zero.
inline constexpr std::array<Junk, 4> other_junk{0xFFFFFFFF, 0x7A7A7A7A, 0xFAFAFAFA, 0};

/// Whether an engine reports this for a value that may yet do no harm.
bool reads_junk(const Fault& fault);

/// The run's trace with the harmless ones among those faults set aside, and with a fault for each
/// unset register that does harm.
Trace with_junk_judged(const Run& run, const Setup& setup);

} // namespace gridlens
