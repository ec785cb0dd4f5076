// Launch repairs that change the block.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/diagnose/geometry.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::int64_t min_block_threads = 16; // a tiny block hides most mistakes
constexpr std::string_view may_hide_mistake =
    " But the kernel reads blockDim: if it is meant for any block, this only hides a mistake.";

using Blocks = std::vector<Dim3>;

/// Tries another block, with the old grid and with the grids that fit it.
MaybeCause reblocked(Inquiry& inquiry, Dim3 block, const std::string& mistake) {
    const LaunchLine given = *inquiry.line;
    LaunchLine line = given;
    line.block = block_texts(block);
    for (std::size_t axis = 0; axis < std::min(given.block.size(), line.block.size()); ++axis)
        line.shared_bytes = with_token(line.shared_bytes, given.block[axis], line.block[axis]);
    std::vector<Grid> grids = grids_that_cover(inquiry, line);
    // The old grid is kept where it fits exactly, and not where it merely has blocks to spare.
    const bool own_step = std::ranges::any_of(grids.front().covers, [&](const auto& cover) {
        return cover && (cover->step == block.x || cover->step == block.count());
    });
    grids.insert(own_step ? grids.end() : grids.begin(), Grid{given.grid});
    // A number in the request for shared memory may only happen to equal a side of the block.
    Texts requests{line.shared_bytes};
    if (given.shared_bytes != line.shared_bytes)
        requests.insert(block.count() > inquiry.run.launch.block.count() ? requests.begin()
                                                                         : requests.end(),
                        given.shared_bytes);
    for (const Grid& grid : grids)
        for (const std::string& request : requests) {
            line.grid = grid.extents;
            line.shared_bytes = request;
            if (MaybeCause cause = repaired(inquiry, to_string(line), mistake)) return cause;
        }
    return std::nullopt;
}

bool takes_whole_warps(const Inquiry& inquiry) {
    return std::ranges::any_of(inquiry.run.program->code, &ptx::Instruction::is_warp_wide);
}

Blocks blocks_like_tiles(const Inquiry& inquiry) {
    Blocks blocks;
    if (takes_whole_warps(inquiry)) return blocks; // its tiles are cut for warps
    for (const ptx::Region& region : inquiry.run.program->regions) {
        if (region.space != Space::shared || region.extents.empty()) continue;
        const std::int64_t across = region.extents.back();
        const std::int64_t down = region.extents.size() > 1 ? *(region.extents.end() - 2) : across;
        if (inquiry.code.reads_special("%tid.y"))
            blocks.insert(blocks.end(), {{down, down}, {across, down}});
        else
            blocks.insert(blocks.end(), {{across}, {across * down}});
    }
    return blocks;
}

Blocks customary_blocks(const Inquiry& inquiry) {
    if (!inquiry.code.reads_special("%tid.y")) return {{256}, {128}, {64}, {32}, {512}, {1024}};
    const Dim3 given = inquiry.run.launch.block;
    Blocks blocks{{16, 16}, {given.y, given.x}, {8, 8}, {32, 32}, {32, 8}, {32, 4}, {16, 4},
                  {4, 4}};
    if (given.y == 1) blocks.insert(blocks.begin(), {given.x, given.x});
    return blocks;
}

/// Those of both lists that are worth a try, each once.
Blocks plausible(const Inquiry& inquiry, const Blocks& first, const Blocks& second = {}) {
    Blocks kept;
    for (const Blocks* blocks : {&first, &second})
        for (const Dim3 block : *blocks)
            if (block != inquiry.run.launch.block && block.count() >= min_block_threads &&
                block.count() <= 1024 && (block.count() % 32 == 0 || !takes_whole_warps(inquiry)) &&
                std::ranges::count(kept, block) == 0)
                kept.push_back(block);
    return kept;
}

/// Whether a larger block just moves the failure out to larger sizes.
bool only_defers(Inquiry& inquiry, Dim3 block, const std::string& line) {
    if (block.count() <= inquiry.run.launch.block.count()) return false;
    for (std::size_t axis = 0; axis < inquiry.probes.sizes().size(); ++axis) {
        Site site = inquiry.site_at(inquiry.probes.stretched(axis));
        if (inquiry.probes.work(site.shape) <= max_probe_work && meets_requirement(site.of) &&
            !inquiry.passes(site, with_launch_line(line)))
            return true;
    }
    return false;
}

bool halves_something(const CodeMap& code) {
    for (CodeIndex at = 0; at < code.size(); ++at)
        if (code.in_loop(at) && code[at].is(Opcode::shr, Opcode::div) &&
            code.number_in({at, 1}) == (code[at].is(Opcode::shr) ? 1 : 2))
            return true;
    return false;
}

MaybeCause first_that_passes(Inquiry& inquiry, const Blocks& blocks) {
    if (!may_try_any_geometry(inquiry)) return std::nullopt;
    for (const Dim3 block : blocks)
        if (MaybeCause cause = reblocked(
                inquiry, block,
                fmt::format(
                    "The kernel is not right for blocks of {} threads, but it is for blocks of {}.",
                    block_words(inquiry.run.launch.block), block_words(block)));
            cause && !only_defers(inquiry, block, *cause->launch))
            return cause;
    return std::nullopt;
}

} // namespace

MaybeCause serial_kernel(Inquiry& inquiry) {
    const Fault* race = first_fault(inquiry.run, {FindingKind::write_race});
    if (!race || inquiry.code.reads_special("%tid")) return std::nullopt;
    const bool by_block = inquiry.code.reads_special("%ctaid");
    const auto proof = inquiry.prove(with_launch([&](Launch& launch) {
        launch.block = {1};
        if (!by_block) launch.grid = {1};
    }));
    if (!proof) return std::nullopt;
    const std::string_view which = by_block ? " of a block" : "";
    Cause cause{.message = fmt::format(
                    "The kernel never uses threadIdx, so all threads{} do the same "
                    "work and store the same cells on line {}. Let each take its "
                    "own part. With only one thread{}, the kernel {}.",
                    which, race->party.where.line, by_block ? " in each" : "", proof->words()),
                .proven = proof->firm()};
    add_lines(cause, {race->party.where});
    return cause;
}

MaybeCause unfit_block(Inquiry& inquiry) {
    if (!can_repair_launch(inquiry)) return std::nullopt;
    if (const std::string flaw = block_flaw(inquiry); !flaw.empty()) {
        // If the kernel has x where it means y, that is for a slip to find.
        if (!inquiry.run.trace.refusal && inquiry.run.launch.block.y > 1 &&
            inquiry.code.reads_special("%ctaid.y"))
            return std::nullopt;
        for (const Dim3 block :
             plausible(inquiry, blocks_like_tiles(inquiry), customary_blocks(inquiry)))
            if (MaybeCause cause = reblocked(inquiry, block, flaw)) return cause;
    }
    const Dim3 block = inquiry.run.launch.block;
    const auto threads = static_cast<std::uint64_t>(block.x);
    if (std::has_single_bit(threads) || !halves_something(inquiry.code)) return std::nullopt;
    return reblocked(
        inquiry, {static_cast<std::int64_t>(std::bit_ceil(threads)), block.y},
        fmt::format("The kernel halves its stride in a loop, which loses a value "
                    "whenever that is odd. It needs a power of two threads in a block, "
                    "not {}.",
                    block.x));
}

MaybeCause intended_block(Inquiry& inquiry) {
    // A kernel that asks for blockDim is meant for any block, unless its tiles say otherwise.
    const bool fixed = !inquiry.code.reads_special("%ntid");
    MaybeCause cause =
        first_that_passes(inquiry, plausible(inquiry, blocks_like_tiles(inquiry),
                                             fixed ? customary_blocks(inquiry) : Blocks{}));
    // The length of a flat array may be no more than an upper limit.
    if (cause && !fixed && !inquiry.code.reads_special("%tid.y"))
        cause->message += may_hide_mistake;
    return cause;
}

MaybeCause flawed_block(Inquiry& inquiry) {
    if (!inquiry.line) return std::nullopt;
    std::string flaw = block_flaw(inquiry);
    if (flaw.empty()) return std::nullopt;
    if (inquiry.run.trace.refusal && !inquiry.code.reads_special("%ctaid"))
        return Cause{.message = flaw + " For that, the kernel's indices need blockIdx too."};
    // Threads that differ only in an unused y are idle or harmless unless they race.
    if (inquiry.run.launch.block.y > 1 &&
        !has_finding(inquiry.run, {FindingKind::launch_refused, FindingKind::write_race}))
        return std::nullopt;
    return Cause{.message =
                     flaw + " None of the usual blocks passes either, so check the kernel too."};
}

MaybeCause any_block(Inquiry& inquiry) {
    if (!inquiry.code.reads_special("%ntid")) return std::nullopt;
    MaybeCause cause = first_that_passes(inquiry, plausible(inquiry, customary_blocks(inquiry)));
    if (!cause) return std::nullopt;
    cause->message += may_hide_mistake;
    if (std::ranges::count(inquiry.run.program->code, Opcode::shfl, &ptx::Instruction::opcode) > 0)
        cause->message += " A shuffle combines only the 32 lanes of one warp.";
    return cause;
}

} // namespace gridlens::diagnose
