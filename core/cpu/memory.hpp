// One window of the address map: its bytes, and the checks that watch them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/cpu/batch.hpp"
#include "core/cpu/code.hpp"
#include "core/cpu/faults.hpp"
#include "core/cpu/lanes.hpp"
#include "core/cpu/ordering.hpp"
#include "core/cpu/storage.hpp"
#include "core/trace/zeroed_array.hpp"

namespace gridlens::cpu {

struct BlockState;

/// What a run is prepared for in one window. It starts out expecting little, which is fast, and a
/// kernel that does more makes it start again. So none of this changes a trace.
struct Watch {
    bool stores = false;        ///< global memory is stored to
    bool shared_cells = false;  ///< one thread stores to an element of it that another touches
    bool mixed_phases = false;  ///< shared memory is read and then stored to between two barriers
    bool partial_words = false; ///< a store is narrower than four bytes
    bool every_access = false;  ///< barriers for whole warps and blocks do not settle all races
};

/// Thrown to start again with `need` set for `window`.
struct Unprepared {
    std::uint32_t window;
    bool Watch::* need;
    bool entangled = false; ///< it is as if Entangled had been thrown too
};

/// Thrown when blocks that run side by side turn out to depend on each other.
struct Entangled {};

/// One lane at one memory instruction.
struct Visit {
    BlockState& block;
    const Op& op;
    const Active& active;
    Lane lane = 0;
    ThreadId thread = 0;
    std::uint64_t number = 0; ///< differs from one visit to the next
    std::uint64_t address = 0;
    bool atomic = false;

    [[nodiscard]] Incident incident(FindingKind kind, std::uint32_t window,
                                    std::int64_t byte_offset) const {
        return {.kind = kind,
                .actor = {thread, op.instruction, op.memory.writes},
                .window = window,
                .byte_offset = byte_offset,
                .access_bytes = op.memory.bytes(),
                .visit = number};
    }
};

/// A naturally aligned part of an access.
struct Piece {
    std::int64_t byte_offset = 0;
    std::uint32_t bytes = 0;
    bool rewrites = false; ///< it stores what is there already
};

class Memory {
public:
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    virtual ~Memory() = default;

    [[nodiscard]] Space space() const { return space_; }
    [[nodiscard]] std::int64_t size_bytes() const { return size_bytes_; }
    [[nodiscard]] const std::byte* content() const { return content_; }
    [[nodiscard]] ZeroedArray<std::byte>& writable() { return writable_; }

    /// The unit in which an access that straddles the end is judged.
    [[nodiscard]] virtual std::uint32_t element_bytes() const { return 4; }

    [[nodiscard]] bool contains(std::int64_t byte_offset, std::int64_t bytes) const {
        return byte_offset >= 0 && byte_offset + bytes <= size_bytes_;
    }

    [[nodiscard]] virtual std::uint64_t read(Lane, const Piece& piece) const {
        return read_unsigned(content_ + piece.byte_offset, piece.bytes);
    }
    /// Only after observe() has seen the store.
    virtual void write(Lane, const Piece& piece, std::uint64_t value) {
        write_unsigned(writable_.data() + piece.byte_offset, piece.bytes, value);
    }

    /// Called before a piece in bounds is read or written.
    virtual void prepare(const Visit&, const Piece&) {}
    /// Called after prepare(), and before a store takes effect.
    virtual void observe(const Visit& visit, const Piece& piece) = 0;
    /// The same for a piece out of bounds, beyond reporting it.
    virtual void observe_stray(const Visit&, const Piece&) {}
    /// Observes all lanes of a load or store at once. If that is not quick, or there may be
    /// a fault, it returns false, and they are observed one by one.
    virtual bool observe_batch(const Visit&, const Batch&) { return false; }

protected:
    Memory(std::uint32_t window, Space space, std::int64_t size_bytes)
        : window_(window), space_(space), size_bytes_(size_bytes) {}

    [[nodiscard]] std::uint32_t window() const { return window_; }

    /// The content is either borrowed, or else allocated here and then writable.
    void borrow(const std::byte* content) { content_ = content; }
    void allocate(std::size_t bytes) {
        writable_ = ZeroedArray<std::byte>(bytes);
        content_ = writable_.data();
    }

private:
    std::uint32_t window_;
    Space space_;
    std::int64_t size_bytes_;
    const std::byte* content_ = nullptr;
    ZeroedArray<std::byte> writable_;
};

} // namespace gridlens::cpu
