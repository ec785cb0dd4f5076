// The mistakes of host code. All their findings are worded here.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/host/host_lines.hpp"
#include "core/host/memory.hpp"

namespace gridlens::host {

enum class Access : std::uint8_t {
    read,
    write,
    update, ///< by an atomic operation, which any number of streams may share
};

/// Cells of an allocation that nothing wrote.
struct Gap {
    std::int64_t cells = 0;
    std::int64_t first_byte = 0;
};

/// A launch or a copy, as one of the two that race.
struct Racer {
    std::string_view name;
    Stack stack{};
    Access access = Access::read;
};

/// Keeps one finding for each kind, line and piece of memory, however often the line runs.
class Mistakes {
public:
    Mistakes(HostLines& lines, Execution& execution) : lines_(lines), execution_(execution) {}

    /// `memory` tells apart pieces of memory that have no name.
    void add(Finding finding, std::string memory = {});
    void note(std::string text);

    void past_device_buffer(const Call& call, Access access, const Allocation& allocation,
                            std::int64_t offset_bytes, std::int64_t span_bytes);
    void past_host_array(const Call& call, Access access, std::int64_t span_bytes,
                         std::int64_t pitch_bytes, std::int64_t room_bytes);
    void used_after_free(const Call& call, Access access, const Allocation& allocation);
    void wrong_pitch(const Call& call, Access access, const Allocation& allocation,
                     std::int64_t pitch_bytes);
    void wrong_leading_dimension(const Call& call, Access access, const Allocation& allocation,
                                 std::string_view parameter, std::int64_t given,
                                 std::int64_t element_bytes);
    void matrix_past_buffer(const Call& call, Access access, const Allocation& allocation,
                            std::string_view parameter, const Layout& matrix,
                            std::int64_t room_elements);
    void into_padding(const Call& call, Access access, const Allocation& allocation,
                      std::int64_t line_bytes);
    void dense_copy_of_pitched(const Call& call, Access access, const Allocation& allocation);
    void ends_inside_element(const Transfer& transfer, const Allocation& allocation);

    void copied_back_unwritten(const Call& call, const Allocation& allocation, Gap gap);
    void copied_back_short(const ShortCopy& copy, const Allocation& allocation);
    void left_unwritten(const Allocation& managed, Gap gap);
    void kernel_read_unwritten(const Call& call, std::string_view kernel,
                               const Allocation& allocation);
    void filled_short(std::string_view kernel, const Allocation& allocation);
    void host_pointer_in_kernel(const Call& call, FindingKind kind, std::string_view kernel,
                                std::string_view parameter, bool null);
    void stored_host_pointer(const Call& call, FindingKind kind, std::string_view kernel,
                             const Allocation& holder);
    void host_used_device_pointer(const Call& call, const Allocation& allocation);
    void host_did_not_wait(const Call& call, const Allocation& allocation, const Racer& work);
    void timed_without_waiting(const Call& call);
    void streams_race(const Allocation& allocation, const Racer& later, const Racer& earlier);

    void wrong_direction(const Call& call, Access access, bool said_device);
    void pitch_below_width(const Call& call, std::int64_t pitch_bytes, std::int64_t line_bytes);
    void not_a_symbol(const Call& call);
    void bad_release(const Call& call, const Allocation* allocation);
    void released_given(const Call& call, const Allocation& allocation);
    void refused_call(const Call& call, std::string_view demand);
    void wrong_pointer_mode(const Call& call, bool says_device);
    void bad_argument(const Call& call, std::string_view parameter, std::int64_t given,
                      std::int64_t least);

private:
    void add(FindingKind kind, const Stack& at, const Allocation* allocation, std::string message,
             std::int64_t count = 1);
    [[nodiscard]] std::string line_words(const Stack& stack);
    [[nodiscard]] std::string memory_words(const Allocation& allocation);
    [[nodiscard]] std::string gap_words(const Allocation& allocation, Gap gap);

    HostLines& lines_;
    Execution& execution_;
    std::set<std::tuple<FindingKind, SourceLine, std::string>> known_;
};

} // namespace gridlens::host
