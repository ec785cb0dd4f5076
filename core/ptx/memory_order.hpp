// What accesses and barriers promise about the order of memory: the rules that races are judged by.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/ptx/program.hpp"

namespace gridlens::ptx {

/// The threads for which an access is atomic, or for which a fence orders.
enum class Scope : std::uint8_t { block, device };

Scope scope_of(const Instruction& instruction);

struct AccessRules {
    bool reads = false; ///< the old content matters
    bool writes = false;
    bool is_volatile = false;
    bool atomic = false; ///< cannot race with another such access within both their scopes
    /// The thread learns of the write that it reads, and of what that offers.
    bool observes = false;
    bool acquires = false; ///< as if a fence followed
    bool releases = false; ///< as if a fence went before
    bool pending = false;  ///< the store of an asynchronous copy
    bool bulk = false;     ///< a piece of a bulk copy
    Scope scope = Scope::device;

    /// A volatile store after a fence raises a flag. One without is the old warp-synchronous style,
    /// which is a race on any GPU that schedules lanes one by one.
    [[nodiscard]] bool atomic_after_fence() const { return is_volatile && writes; }
};

/// An atomic operation whose result nothing reads cannot tell the thread anything.
AccessRules rules_of_access(const Instruction& access, bool result_is_read);

/// Such as "acquire" and "gpu", which do not change what an instruction computes.
bool is_order_or_scope(std::string_view modifier);

/// Of a barrier for a block. Its sources are {number, threads if counted, predicate if reducing}.
struct BarrierRules {
    enum class Reduction : std::uint8_t { none, count, all, any };
    bool counted = false; ///< it is for some of the block's threads only
    bool waits = true;
    Reduction reduction = Reduction::none;
};

/// Nothing for the barrier of a warp or a cluster, or if the sources do not fit.
std::optional<BarrierRules> rules_of_barrier(const Instruction& barrier);

/// What the `st.mbarrier` of an `init` stores. A barrier whose word has changed is lost.
inline constexpr std::uint64_t live_mbarrier = 0x4D42'4152'5249'4552;

struct MbarrierRules {
    enum class Form : std::uint8_t {
        init,
        inval,
        arrive,
        arrive_drop,
        expect_tx,
        complete_tx,
        test_wait,
        copies,
        pending_count,
    };
    Form form{};
    bool relaxed = false;           ///< it orders no accesses
    bool by_parity = false;         ///< a wait names its phase so, and not by an arrival's token
    bool bulk = false;              ///< the bytes that complete are those of a bulk copy
    bool counts_as_arrival = false; ///< the barrier expects one for these copies
};

/// Nothing for another instruction, or if the operands do not fit.
std::optional<MbarrierRules> rules_of_mbarrier(const Instruction& instruction);

} // namespace gridlens::ptx
