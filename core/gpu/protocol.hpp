// What gridlens and its GPU worker say to each other. Each request gets one reply, over a socket;
// bulk data goes through the staging area, which both map and the GPU reaches directly.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <variant>

namespace gridlens::gpu {

inline constexpr std::string_view worker_flag = "--gpu-worker";
inline constexpr int worker_socket = 3;
inline constexpr int worker_staging = 4;
inline constexpr std::size_t staging_bytes = 16 << 20;

/// The names in an instrumented module.
inline constexpr const char* kernel_symbol = "recorded_kernel";
inline constexpr const char* plan_symbol = "plan";

using DeviceAddress = std::uint64_t;

/// Each comment says what comes back as Reply::value.
namespace request {

/// The most shared bytes that a block can have; the text is the GPU's name, a comma and more.
struct Describe {};
/// The Architecture.
struct Identify {};

/// The pitch in bytes.
struct Pitch {
    std::size_t line_bytes;
};

/// Makes the PTX in the staging area the current module. The address of its plan.
struct Load {
    std::size_t text_bytes;
};

/// How many blocks of the current module the GPU holds at once.
struct Occupancy {
    int block_threads;
    std::size_t shared_bytes;
};

/// The address of this much device memory, which takes the place of what was reserved before.
struct Reserve {
    std::size_t bytes;
};

/// Sets the first `line_bytes` of each of some lines.
struct Fill {
    DeviceAddress to;
    std::uint8_t value;
    std::size_t line_bytes;
    std::size_t lines = 1;
    std::size_t pitch_bytes = 0;
};

/// From the staging area. Like Download, it works while the kernel runs.
struct Upload {
    DeviceAddress to;
    std::size_t bytes;
};

struct Download {
    DeviceAddress from;
    std::size_t bytes;
};

struct Start {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned shared_bytes;
};

/// Waits a few milliseconds for the kernel. Its time in nanoseconds, or zero if it still runs.
struct Wait {};

} // namespace request

using Request = std::variant<request::Describe, request::Identify, request::Pitch, request::Load,
                             request::Occupancy, request::Reserve, request::Fill, request::Upload,
                             request::Download, request::Start, request::Wait>;
static_assert(std::is_trivially_copyable_v<Request>, "a request is sent as its bytes");

struct Reply {
    bool failed = false; ///< `text` says why, and the worker has given up
    std::uint64_t value = 0;
    std::array<char, 1024> text{};
};

/// A mapping of the staging area's file.
class Staging {
public:
    explicit Staging(int descriptor);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    [[nodiscard]] char* data() const { return data_; }

private:
    char* data_;
};

} // namespace gridlens::gpu
