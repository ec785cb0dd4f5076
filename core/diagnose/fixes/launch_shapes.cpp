// A case's launch line with another grid or another block.
#include <algorithm>
#include <bit>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/fixes/generators.hpp"
#include "core/diagnose/geometry.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::int64_t min_block_threads = 16; // a tiny block hides most mistakes

using Blocks = std::vector<Dim3>;

Texts with_extents_swapped(Texts grid) {
    grid.resize(std::max<std::size_t>(grid.size(), 2), "1");
    std::swap(grid[0], grid[1]);
    return grid;
}

/// Only the sizes change places where that is possible, since each axis keeps its own block size.
Texts with_axes_swapped(const Case& of, Texts grid) {
    grid.resize(std::max<std::size_t>(grid.size(), 2), "1");
    std::array<Texts, 2> sizes;
    for (const std::string& size : shape_sizes(of))
        for (std::size_t axis = 0; axis < 2; ++axis)
            if (mentions(grid[axis], size)) sizes[axis].push_back(size);
    if (sizes[0].size() != 1 || sizes[1].size() != 1) return with_extents_swapped(grid);
    for (std::size_t axis = 0; axis < 2; ++axis)
        grid[axis] = with_token(grid[axis], sizes[axis][0], sizes[1 - axis][0]);
    return grid;
}

bool can_reshape(const Suspect& suspect) {
    return suspect.run->launch.output && !suspect.run->trace.cut_short;
}

void add_block(const Suspect& suspect, Dim3 block, Fix fix, Ranking& out) {
    const LaunchLine given = parse_launch_line(suspect.trials.task.of.launch);
    LaunchLine line = given;
    line.block = block_texts(block);
    for (std::size_t axis = 0; axis < std::min(given.block.size(), line.block.size()); ++axis)
        line.shared_bytes = with_token(line.shared_bytes, given.block[axis], line.block[axis]);
    std::vector<Grid> grids = grids_that_cover(suspect, line);
    // The old grid is kept where it fits exactly, and not where it merely has blocks to spare.
    const bool own_step = std::ranges::any_of(grids.front().covers, [&](const auto& cover) {
        return cover && (cover->step == block.x || cover->step == block.count());
    });
    grids.insert(own_step ? grids.end() : grids.begin(), Grid{given.grid});
    // A number in the request for shared memory may only happen to equal a side of the block.
    for (const std::string& request : Texts{line.shared_bytes, given.shared_bytes})
        for (const Grid& grid : grids) {
            std::tie(line.grid, line.shared_bytes) = std::tie(grid.extents, request);
            fix.launch = to_string(line);
            out.add(fix);
        }
}

Blocks blocks_like_tiles(const ptx::Program& program) {
    Blocks blocks;
    for (const ptx::Region& region : program.regions) {
        if (region.space != Space::shared || region.extents.empty()) continue;
        const std::int64_t across = region.extents.back();
        const std::int64_t down = region.extents.size() > 1 ? *(region.extents.end() - 2) : across;
        if (reads_special(program, "%tid.y"))
            blocks.insert(blocks.end(), {{down, down}, {across, down}});
        else
            blocks.insert(blocks.end(), {{across}, {across * down}});
    }
    return blocks;
}

Blocks customary_blocks(const Run& run) {
    if (!reads_special(*run.program, "%tid.y")) return {{256}, {128}, {64}, {32}, {512}, {1024}};
    const Dim3 given = run.launch.block;
    Blocks blocks{{16, 16}, {given.y, given.x}, {8, 8}, {32, 32}, {32, 8}, {32, 4}, {16, 4},
                  {4, 4}};
    if (given.y == 1) blocks.insert(blocks.begin(), {given.x, given.x});
    return blocks;
}

bool halves_in_a_loop(const Clues& clues) {
    return std::ranges::any_of(clues.all_nodes, [](const Node* node) {
        return node->within(Kind::loop) != nullptr && node->parts.size() == 2 &&
               ((node->word.starts_with('/') && (*node)[1].text == "2") ||
                (node->word.starts_with(">>") && (*node)[1].text == "1"));
    });
}

} // namespace

void wrong_grids(const Clues& clues, Ranking& out) {
    const Suspect& suspect = clues.suspect;
    // A kernel that strides by its grid is meant for any, so more blocks would only hide its bug.
    if (!can_reshape(suspect) || block_flaw(suspect) ||
        reads_special(*suspect.run->program, "%nctaid"))
        return;
    const Case& of = suspect.trials.task.of;
    LaunchLine line = parse_launch_line(of.launch);
    const Texts given = line.grid;
    const std::vector<Grid> measured = grids_that_cover(suspect, line);
    const double doubt = suspect.found(FindingKind::unwritten) ? 0 : 4;
    const auto add = [&](Mistake mistake, double cost, const Texts& extents, const Grid& spanning) {
        line.grid = extents;
        // A flat grid runs along x. If it has to run along y, the kernel has the wrong axis.
        const bool upright = extents.size() > 1 && extents[0] == "1" && given.size() == 1;
        Fix fix{mistake, cost + doubt + (upright ? 7 : 0),
                {},      span_terms(*suspect.run, spanning.covers),
                {},      to_string(line)};
        Texts steps;
        for (std::size_t axis = 0; axis < spanning.covers.size(); ++axis)
            if (const auto& cover = spanning.covers[axis])
                steps.push_back(counted(cover->step, cover->noun()) + " in " + "xy"[axis]);
        fix.terms.push_back(listed(steps));
        if (extents != given && !steps.empty()) out.add(std::move(fix));
    };
    Texts rounded;
    for (const std::string& extent : given) rounded.push_back(rounded_up_text(extent));
    const Texts swapped = with_axes_swapped(of, given);
    add(Mistake::grid_swapped, -2, swapped, measured[0]);
    add(Mistake::grid_rounded_down, -2, rounded, measured[0]);
    add(Mistake::grid_swapped, -1.5, with_extents_swapped(given), measured[0]);
    add(Mistake::grid_crossed, -1.5, with_extents_swapped(swapped), measured[0]);
    // It would also fit a kernel whose index is wrong, and leave most of the threads idle.
    for (const Grid& grid : measured) {
        const Dim3 block = suspect.run->launch.block;
        const bool is_natural = std::ranges::all_of(grid.covers, [&](const auto& cover) {
            return !cover || cover->step == block.x || cover->step == block.y ||
                   cover->step >= block.count();
        });
        add(Mistake::grid_misfit, is_natural ? 2.5 : 6, grid.extents, grid);
    }
}

void wrong_blocks(const Clues& clues, Ranking& out) {
    const Suspect& suspect = clues.suspect;
    if (!can_reshape(suspect)) return;
    const Run& run = *suspect.run;
    const Dim3 given = run.launch.block;
    const bool takes_warps =
        std::ranges::any_of(run.program->code, &ptx::Instruction::is_warp_wide);
    std::optional<Fix> flaw = block_flaw(suspect);
    // If the kernel has x where it means y, that is for a slip to find first.
    const bool knows_of_y =
        reads_special(*run.program, "%ntid.y") || reads_special(*run.program, "%ctaid.y");
    if (flaw) flaw->cost = flaw->mistake != Mistake::block_has_y ? -1 : knows_of_y ? 8 : 5;
    // Likewise if it never asks which of the blocks it is in.
    const double misfit =
        run.launch.grid.count() > 1 && !reads_special(*run.program, "%ctaid") ? 10 : 5.5;

    const auto threads = static_cast<std::uint64_t>(std::max<std::int64_t>(given.x, 1));
    if (!std::has_single_bit(threads) && halves_in_a_loop(clues))
        add_block(suspect, {static_cast<std::int64_t>(std::bit_ceil(threads)), given.y},
                  {Mistake::block_odd, 1, {}, {std::to_string(given.x)}}, out);
    // A race with every value right would merely vanish in a block of one warp.
    if (!flaw && suspect.found_only(FindingKind::write_race, FindingKind::shared_race)) return;
    Blocks blocks = takes_warps ? Blocks{} : blocks_like_tiles(*run.program);
    // A kernel that asks for blockDim is meant for any block, unless its tiles say otherwise.
    if (flaw || !reads_special(*run.program, "%ntid"))
        std::ranges::copy(customary_blocks(run), std::back_inserter(blocks));
    for (auto block = blocks.begin(); block != blocks.end(); ++block)
        if (*block != given && block->count() >= min_block_threads && block->count() <= 1024 &&
            (block->count() % 32 == 0 || !takes_warps) &&
            std::find(blocks.begin(), block, *block) == block)
            add_block(
                suspect, *block,
                flaw.value_or(Fix{
                    Mistake::block_misfit, misfit, {}, {block_words(given), block_words(*block)}}),
                out);
}

} // namespace gridlens::diagnose
