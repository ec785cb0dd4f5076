// Numbers that stand in the seccomp filters for what is known only when a child starts.
#pragma once

#include <cstdint>

namespace gridlens::blank {

inline constexpr std::uint32_t process_id = 0x5EC00001;
/// The halves of the address of the program's path.
inline constexpr std::uint32_t path_low = 0x5EC00002;
inline constexpr std::uint32_t path_high = 0x5EC00003;

} // namespace gridlens::blank
