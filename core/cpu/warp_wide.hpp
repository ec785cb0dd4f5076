// Runs the instructions that take all 32 lanes of a warp, and finds warps that are not whole.
#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "core/cpu/block_state.hpp"
#include "core/cpu/products.hpp"

namespace gridlens::cpu {

/// An instruction's tables, in the form that is quickest to run.
struct WarpTable {
    struct Locator {
        explicit Locator(const ptx::Transfer& of);

        ptx::Transfer transfer;
        /// By access and lane: the line, and as the column the bytes into it.
        std::vector<std::array<Cell, warp_size>> starts;
    };
    struct Transposer {};

    std::variant<Transposer, Locator, Multiplier> of;
};

/// Null for a form that has no table.
std::shared_ptr<const WarpTable> table_for(const ptx::Instruction& instruction);

class WarpWide {
public:
    explicit WarpWide(BlockState& block) : block_(block) {}

    void start_block() { waiting_ = {}; }
    /// Whole warps go on at once, and other lanes wait for the rest of theirs.
    void arrive(std::uint32_t pc, const Active& active);
    /// Lets the warps go on that have come together. Returns the groups whose warps never can,
    /// which are reported, and must end.
    [[nodiscard]] std::vector<Group> settle();

private:
    void run(const Op& op, const LaneMask& lanes);
    void locate(const Op& op, const WarpTable::Locator& locator, Lane first);
    void check_pointers(const Op& op, const ptx::Transfer& transfer, Lane first);
    void transpose();

    BlockState& block_;
    LaneMask waiting_;
    std::array<WarpValues, 24> sources_{};
    std::array<WarpValues, 16> results_{};
};

} // namespace gridlens::cpu
