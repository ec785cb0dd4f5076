// Launch repairs that change the grid alone.
#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/geometry.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

/// "The grid spans 16 columns and 32 rows, but C has 29 columns and 13 rows"
std::string span_words(const Run& run, const std::vector<std::optional<Cover>>& covers) {
    const Buffer& output = run.launch.buffers[run.report.cells()->buffer];
    Texts spans;
    Texts lengths;
    for (std::size_t axis = 0; axis < covers.size(); ++axis) {
        if (!covers[axis]) continue;
        const std::int64_t blocks = axis == 0 ? run.launch.grid.x : run.launch.grid.y;
        spans.push_back(counted(blocks * covers[axis]->step, covers[axis]->noun()));
        lengths.push_back(counted(covers[axis]->length_in(output.layout), covers[axis]->noun()));
    }
    if (spans == lengths) return fmt::format("The grid does not fit {}", name_words(output.name));
    return fmt::format("The grid spans {}, but {} has {}", listed(spans), name_words(output.name),
                       listed(lengths));
}

std::string cover_words(const Grid& grid) {
    Texts parts;
    for (std::size_t axis = 0; axis < grid.covers.size(); ++axis)
        if (const auto& cover = grid.covers[axis])
            parts.push_back(
                fmt::format("{} in {}", counted(cover->step, cover->noun()), "xy"[axis]));
    return "each block covers " + listed(parts);
}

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

using Repairs = std::vector<std::pair<Texts, std::string>>;

/// The two that are plain enough to stand even beside a second mistake.
Repairs plain_repairs(const Case& of, const Texts& given) {
    Texts rounded;
    for (const std::string& extent : given) rounded.push_back(rounded_up_text(extent));
    return {{with_axes_swapped(of, given), "x and y are swapped"},
            {rounded, "its size is rounded down, since dividing integers drops the remainder"}};
}

/// Whether the line leaves no cell unwritten at any shape, where the case's own leaves some.
bool fills_output(Inquiry& inquiry, const std::string& line) {
    const auto fills = [](const Run& run) {
        return !has_finding(run, {FindingKind::unwritten, FindingKind::launch_refused});
    };
    bool needed = !fills(inquiry.run);
    for (Site& site : inquiry.sites()) {
        const std::optional<Run> trial = inquiry.attempt(site, with_launch_line(line));
        if (!trial || !fills(*trial)) return false;
        needed |= inquiry.unchanged(site) && !fills(*site.unchanged);
    }
    return needed && !inquiry.sites().empty();
}

MaybeCause regridded(Inquiry& inquiry) {
    LaunchLine line = *inquiry.line;
    const Texts given = line.grid;
    const std::vector<Grid> measured = grids_that_cover(inquiry, line);
    const auto passing = std::ranges::find_if(measured, [&](const Grid& grid) {
        line.grid = grid.extents;
        return inquiry.passes(*inquiry.screen(), with_launch_line(to_string(line)));
    });
    const std::string span =
        span_words(inquiry.run, (passing == measured.end() ? Grid{} : *passing).covers);

    const Repairs plain = plain_repairs(inquiry.of, given);
    Repairs repairs = plain;
    repairs.emplace_back(with_extents_swapped(given), "x and y are swapped");
    repairs.emplace_back(with_extents_swapped(plain.front().first),
                         "each axis is divided by the block's size along the other");
    for (auto grid = passing; grid != measured.end(); ++grid)
        if (grid->covers[0] || grid->covers[1])
            repairs.emplace_back(grid->extents, cover_words(*grid));
    for (const auto& [extents, reason] : repairs) {
        line.grid = extents;
        if (extents == given) continue;
        if (MaybeCause cause = repaired(inquiry, to_string(line), span + ": " + reason + "."))
            return cause;
    }
    for (const auto& [extents, reason] : plain) {
        line.grid = extents;
        const auto proof = inquiry.prove(with_launch_line(to_string(line)));
        if (!proof || !proof->own_shape || passing == measured.end()) continue;
        inquiry.effort_left = 0;
        return Cause{.message = fmt::format(
                         "{}: {}. The repaired launch {}, so there may be a second mistake.", span,
                         reason, proof->words()),
                     .launch = to_string(line)};
    }
    return std::nullopt;
}

bool suggests_grid(const Run& run) {
    return !finds_only(run, {FindingKind::wrong_value, FindingKind::shared_race,
                             FindingKind::shared_out_of_bounds, FindingKind::misaligned}) ||
           run.launch.grid.count() < run.report.cells()->wrong;
}

bool grid_is_suspect(const Inquiry& inquiry) {
    // A kernel that strides by its grid is meant for any, so more blocks would only hide its bug.
    return suggests_grid(inquiry.run) && block_flaw(inquiry).empty() &&
           !inquiry.code.reads_special("%nctaid");
}

} // namespace

MaybeCause wrong_grid(Inquiry& inquiry) {
    if (!inquiry.line) {
        MaybeCause cause = short_grid(inquiry);
        if (cause) inquiry.effort_left = 0; // at one shape alone, many a slip would fit the grid
        return cause;
    }
    return can_repair_launch(inquiry) && grid_is_suspect(inquiry) ? regridded(inquiry)
                                                                  : std::nullopt;
}

MaybeCause unsuspected_grid(Inquiry& inquiry) {
    if (!may_try_any_geometry(inquiry) || grid_is_suspect(inquiry) ||
        inquiry.code.reads_special("%nctaid"))
        return std::nullopt;
    return regridded(inquiry);
}

MaybeCause any_grid(Inquiry& inquiry) {
    if (!may_try_any_geometry(inquiry) || !inquiry.code.reads_special("%nctaid"))
        return std::nullopt;
    MaybeCause cause = regridded(inquiry);
    if (cause)
        cause->message +=
            " But the kernel reads gridDim: if it is meant for any grid, this only hides "
            "a mistake in the loop that should take each thread further.";
    return cause;
}

std::optional<Eased> with_plain_grid(Inquiry& inquiry) {
    if (!can_repair_launch(inquiry) || !grid_is_suspect(inquiry)) return std::nullopt;
    const LaunchLine given = *inquiry.line;
    for (const auto& [extents, reason] : plain_repairs(inquiry.of, given.grid)) {
        LaunchLine line = given;
        line.grid = extents;
        if (extents == given.grid || !fills_output(inquiry, to_string(line))) continue;
        Eased eased{inquiry.of,
                    {.message = fmt::format(
                         "{}: {}. The launch needs to be {}.",
                         span_words(inquiry.run, grids_that_cover(inquiry, line).front().covers),
                         reason, to_string(line))}};
        eased.of.launch.text = to_string(line);
        return eased;
    }
    return std::nullopt;
}

MaybeCause short_grid(Inquiry& inquiry) {
    const Run& run = inquiry.run;
    // What later launches make of the gaps is no finding of this one.
    auto own = run.report.findings |
               std::views::filter([](const Finding& one) { return one.buffer || one.fault; });
    if (own.empty() || std::ranges::any_of(own, [](const Finding& one) {
            return one.kind != FindingKind::unwritten;
        }))
        return std::nullopt;
    Covers covers;
    add_covers(run, covers);
    // An axis with one block does not show how far a block reaches.
    for (Site* site : {inquiry.screen(), inquiry.own_site()})
        if (site != nullptr && std::min(run.launch.grid.x, run.launch.grid.y) < 2)
            if (const auto trial = inquiry.attempt(*site, with_grid({2, 2})))
                add_covers(*trial, covers);
    const Layout& layout = run.launch.buffers[run.report.cells()->buffer].layout;
    std::vector<std::optional<Cover>> best;
    std::int64_t reached = layout.cells();
    for (std::size_t axis = 0; axis < 2; ++axis) {
        best.push_back(covers[axis].empty() ? std::nullopt : std::optional(covers[axis].front()));
        if (!best.back()) continue;
        const std::int64_t length = best.back()->length_in(layout);
        const std::int64_t blocks = axis == 0 ? run.launch.grid.x : run.launch.grid.y;
        reached = reached / length * std::min(length, blocks * best.back()->step);
    }
    // Only if the cells beyond the grid are all the unwritten ones is the grid to blame.
    if (layout.cells() - reached != run.report.cells()->unwritten) return std::nullopt;
    const Dim3 grid = run.launch.grid;
    const bool swapped = best[0] && best[1] &&
                         grid.y == cdiv(best[0]->length_in(layout), best[0]->step) &&
                         grid.x == cdiv(best[1]->length_in(layout), best[1]->step);
    const std::string mistake =
        span_words(run, best) +
        (swapped ? ": x and y are swapped." : ", so no thread gets to the rest.");
    const auto blocks_for = [&](const std::optional<Cover>& cover, std::int64_t given) {
        return cover ? cdiv(cover->length_in(layout), cover->step) : given;
    };
    const Dim3 enough{blocks_for(best[0], grid.x), blocks_for(best[1], grid.y), grid.z};
    // A case would have got a launch line from wrong_grid(), if any passed.
    Cause cause{.message = mistake,
                .proven = !inquiry.line && inquiry.passes_here(with_grid(enough))};
    if (cause.proven)
        cause.message +=
            fmt::format(" With a grid of dim3({}, {}), the launch passes.", enough.x, enough.y);
    add_lines(cause, {run.origin.where});
    return cause;
}

} // namespace gridlens::diagnose
