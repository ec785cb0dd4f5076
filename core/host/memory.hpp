// The program's device memory, which gridlens holds. An allocation's address is that of a buffer of
// a Launch, so pointers mean the same to the host and to a kernel wherever they are stored.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/stretches.hpp"
#include "core/host/child.hpp"

namespace gridlens::host {

/// What a byte holds.
enum class Filling : std::uint8_t {
    written,
    junk,    ///< nothing has written it
    skipped, ///< what it held before a kernel that ought to have replaced it
};

struct Content {
    std::vector<std::byte> bytes;
    std::vector<Filling> filling; ///< for each byte; empty if all are `common`
    Filling common = Filling::written;
    std::int64_t unwritten_bytes = 0;

    bool operator==(const Content&) const = default;

    [[nodiscard]] Filling filling_at(std::int64_t offset) const {
        return filling.empty() ? common : filling[static_cast<std::size_t>(offset)];
    }
    /// Calls `body(first, end, filling)` for stretches of these bytes, counted from `offset`.
    void for_each_filling(std::int64_t offset, std::int64_t count, auto body) const {
        if (!filling.empty())
            for_each_stretch(std::span(filling.data() + offset, std::size_t(count)),
                             std::identity{}, body);
        else if (count > 0)
            body(std::int64_t{0}, count, common);
    }
    void mark(std::int64_t offset, std::int64_t count, Filling as);
};

/// The bytes that a copy or a memset covered; for a 2D one, its first line.
struct Transfer {
    std::string call;
    Stack stack{};
    std::int64_t start_bytes = 0;
    std::int64_t end_bytes = 0;
};

/// What the last kernel to take a pointer to an allocation showed of it.
struct Usage {
    std::string name;
    std::string type;            ///< as the user spells it
    std::int64_t type_bytes = 0; ///< 0 if unknown
    bool record = false;         ///< a struct, which a program may copy member by member
    ElementType element = ElementType::opaque;

    /// Memory of unknown type is counted in bytes.
    [[nodiscard]] std::int64_t cell_bytes() const { return type_bytes > 0 ? type_bytes : 1; }
};

/// Programs keep pointers in structs, in bytes and in 64-bit integers.
inline bool may_hold_pointers(ElementType type) {
    return !traits_of(type).is_real() && (bytes_of(type) == 1 || bytes_of(type) == 8);
}

struct Writer {
    std::string kernel;
    Layout layout;
    std::optional<std::size_t> entry;            ///< in the LaunchList
    std::optional<std::int64_t> unwritten_cells; ///< known only for the launch's output
    SharedArray<std::uint32_t> writes;
};

/// A copy to the host that looks as if it had been given a wrong size.
struct ShortCopy {
    Transfer transfer;
    bool host_fits_whole = false; ///< the host's array has exactly the size of the allocation
    std::string sized_like;       ///< another buffer that has just the copy's size, if any
};

class Allocation {
public:
    Residence residence = Residence::device;
    std::int64_t size_bytes = 0;
    std::int64_t pitch_bytes = 0; ///< 0 unless pitched
    std::int64_t line_bytes = 0;
    std::optional<std::size_t> slot; ///< a variable has none until its address is asked for
    bool variable = false;
    Stack allocated{};
    std::optional<Stack> freed;
    std::uint64_t registered_at = 0; ///< where the host has it, for Residence::registered

    /// Set for a buffer that a host function was given, whose name, shape and role are the case's.
    const Buffer* given = nullptr;
    Usage usage;
    std::optional<Writer> writer;      ///< the last kernel that stored to it
    std::optional<Transfer> last_fill; ///< the last time that the host did
    std::vector<Transfer> unjudged;    ///< those not yet held to `usage`, which may come later
    std::optional<ShortCopy> short_copy;
    bool copied_otherwise = false; ///< some other copy read it, so the short one may be a piece

    [[nodiscard]] std::uint64_t address() const { return buffer_address(*slot); }
    [[nodiscard]] std::uint64_t host_address() const {
        return registered_at != 0 ? registered_at : address();
    }
    [[nodiscard]] bool host_visible() const { return residence != Residence::device; }
    [[nodiscard]] bool touched() const { return content_ != nullptr; }

    /// Never changes, so the same pointer means the same content.
    [[nodiscard]] std::shared_ptr<const Content> snapshot();
    /// Valid until the next snapshot() or restore().
    [[nodiscard]] Content& edit();
    void restore(const std::shared_ptr<const Content>& snapshot);

private:
    std::shared_ptr<Content> content_; ///< made at first use, and copied on a write if shared
};

using AllocationPointer = std::shared_ptr<Allocation>;

AllocationPointer make_variable(std::string name, std::int64_t size_bytes);

class Memory {
public:
    explicit Memory(Child& child) : child_(child) {}

    [[nodiscard]] std::int64_t free_bytes() const;
    /// Gives `allocation` an address. Throws Error if there are too many.
    void place(const AllocationPointer& allocation);
    void release(Allocation& allocation, const Stack& at);

    /// The allocation, perhaps freed, that a pointer came from; null for the host's own memory.
    [[nodiscard]] AllocationPointer find(std::uint64_t address) const;
    /// The same address, unless it lies in memory that the host has registered.
    [[nodiscard]] std::uint64_t for_kernels(std::uint64_t address) const;
    /// By slot, with nulls.
    [[nodiscard]] const std::vector<AllocationPointer>& slots() const { return slots_; }

    // Managed and pinned memory lives in the program, and our content is only a copy for kernels.
    void fetch(Allocation& allocation);
    void publish(Allocation& allocation);

private:
    std::size_t take_slot(bool host_visible);

    Child& child_;
    std::vector<AllocationPointer> slots_;
    std::deque<std::size_t> freed_slots_; ///< the oldest first
};

} // namespace gridlens::host
