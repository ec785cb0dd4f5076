#include "core/draft/coverings.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/case/expression.hpp"

namespace gridlens {
namespace {

/// A block, and the rows and columns of the output that it sees to.
struct Tiling {
    std::vector<std::string> block;
    std::string rows, columns;
    std::vector<Size> sizes;
};

std::string cdiv(const std::string& extent, const std::string& step) {
    return step == "1" ? extent : "cdiv(" + extent + ", " + step + ")";
}

/// The first extent of a shared array of that many dimensions, which is likely the block's.
std::int64_t shared_extent(const ptx::Program& program, std::size_t dimensions, std::int64_t most,
                           std::int64_t otherwise) {
    for (const ptx::Region& region : program.regions)
        if (region.space == Space::shared && region.extents.size() == dimensions &&
            region.extents[0] >= 1 && region.extents[0] <= most)
            return region.extents[0];
    return otherwise;
}

std::vector<Tiling> tilings_of(const ListedKernel& kernel, const ptx::Program& program) {
    const bool flat = !reads_special(program, "%tid.y");
    const auto given = [&](const char* name) {
        return std::ranges::count(kernel.template_sizes, name, &Size::name) > 0;
    };
    std::vector<Tiling> tilings;
    const auto add = [&](const std::string& x, const std::string& y, Tiling tiling) {
        tiling.block = flat ? std::vector{x + " * " + y} : std::vector{x, y};
        tilings.push_back(std::move(tiling));
    };
    if (given("BM") && given("BN"))
        add(given("TN") ? "BN / TN" : "BN", given("TM") ? "BM / TM" : "BM", {{}, "BM", "BN"});
    if (!kernel.template_sizes.empty()) {
        const std::string& tile = kernel.template_sizes.front().name;
        add(tile, kernel.template_sizes.back().name, {{}, tile, tile});
    }
    const std::int64_t side = shared_extent(program, 2, 32, 16);
    add("BX", "BY", {{}, "BY", "BX", {{"BX", side}, {"BY", side}}});
    add("BX", "BY", {{}, "BY", "BX", {{"BX", side == 32 ? 16 : 32}, {"BY", side == 32 ? 16 : 32}}});
    if (flat)
        tilings.push_back({{"BX"}, "1", "BX", {{"BX", 32}}});
    else
        add("BX", "BY", {{}, "BX", "BX", {{"BX", 32}, {"BY", 8}}});
    for (const std::int64_t threads : {8, 16}) // each with 4 by 4 cells in its registers
        add("BX", "BY", {{}, "4 * BY", "4 * BX", {{"BX", threads}, {"BY", threads}}});
    return tilings;
}

std::vector<Covering> by_tiles(const Reading& reading, const ListedKernel& kernel,
                               const ptx::Program& program) {
    const std::string rows = reading.rows.empty() ? "1" : reading.rows;
    const bool single_block = !reads_special(program, "%ctaid.x");
    if (single_block)
        return {{{.grid = {"1"}, .block = {reading.columns, rows}},
                 {},
                 "One block does it all, x across."},
                {{.grid = {"1"}, .block = {rows, reading.columns}},
                 {},
                 "One block does it all, x down."}};
    std::vector<Covering> coverings;
    for (const Tiling& tiling : tilings_of(kernel, program)) {
        const std::string across = cdiv(reading.columns, tiling.columns);
        const std::string down = cdiv(rows, tiling.rows);
        coverings.push_back(
            {{.grid = {across, down}, .block = tiling.block},
             tiling.sizes,
             "The grid's x runs across the output's columns, and y down its rows."});
        coverings.push_back(
            {{.grid = {down, across}, .block = tiling.block},
             tiling.sizes,
             "The grid's x runs down the output's rows, and y across its columns."});
    }
    return coverings;
}

std::vector<Covering> by_lines(const Reading& reading, const ptx::Program& program) {
    const std::string cells =
        reading.rows.empty() ? reading.columns : reading.rows + " * " + reading.columns;
    const std::string lines = reading.rows.empty() ? reading.columns : reading.rows;
    if (!reads_special(program, "%ctaid.x"))
        return {{{.grid = {"1"}, .block = {cells}}, {}, "One block has a thread for each cell."}};
    const std::vector<Size> block{{"BX", shared_extent(program, 1, 1024, 32)}};
    std::vector<Covering> coverings{
        {{.grid = {cdiv(cells, "BX")}, .block = {"BX"}}, block, "There is a thread for each cell."},
        {{.grid = {lines}, .block = {"BX"}}, block, "There is a block for each row."}};
    if (!reading.rows.empty())
        coverings.push_back({{.grid = {lines}, .block = {reading.columns}},
                             {},
                             "There is a block for each row, and a thread for each cell of it."});
    return coverings;
}

/// Blocks of whole warps, each with a tile of whole fragments: one warp with one fragment first.
std::vector<Covering> by_warps(const Reading& reading, const ptx::Program& program,
                               const ptx::Product& product) {
    const std::string rows = reading.rows.empty() ? "1" : reading.rows;
    const bool flat = !reads_special(program, "%tid.y") || reads_special(program, "%tid.z");
    std::vector<Covering> coverings;
    const auto add = [&](std::vector<std::string> block, std::int64_t high, std::int64_t wide) {
        const std::string across = cdiv(reading.columns, std::to_string(wide));
        const std::string down = cdiv(rows, std::to_string(high));
        const std::string tile = fmt::format("A block has a tile of {} by {} cells", high, wide);
        Covering covering{.line = {.block = std::move(block)}, .span = std::max(high, wide)};
        if (std::ranges::any_of(program.regions, &ptx::Region::dynamic))
            covering.line.shared_bytes = "48 * 1024";
        const auto with = [&](std::vector<std::string> grid, const char* words) {
            covering.line.grid = std::move(grid);
            covering.guess = tile + words;
            coverings.push_back(covering);
        };
        if (!reads_special(program, "%ctaid.y")) return with({down + " * " + across}, ".");
        with({across, down}, ", and the grid's x runs across the output's columns.");
        with({down, across}, ", and the grid's x runs down the output's rows.");
    };
    const std::int64_t high = product.d.rows() / product.count, wide = product.d.columns();
    add({"32"}, high, wide);
    if (!flat) {
        add({"128", "4"}, 4 * high, 4 * wide);
        add({"32", "4"}, 4 * high, wide);
        add({"32", "4"}, high, 4 * wide);
    }
    for (const std::int64_t threads : {128, 256, 64, 32})
        for (const std::int64_t down : {128, 64, 32, 16})
            for (const std::int64_t across : {down, down / 2, 2 * down, 4 * down})
                if (across <= 128 && down * across >= high * wide * threads / 32 &&
                    threads == program.max_block_threads.value_or(threads))
                    add(flat ? std::vector{std::to_string(threads)}
                             : std::vector<std::string>{"32", std::to_string(threads / 32)},
                        down, across);
    return coverings;
}

/// The cells that each of `blocks` covers of an extent: as many as it has threads, or else a power
/// of two.
std::optional<std::int64_t> cells_for_block(std::int64_t extent, std::int64_t blocks,
                                            std::int64_t threads) {
    const auto least = static_cast<std::uint64_t>((extent + blocks - 1) / blocks);
    for (const std::int64_t cells :
         {threads,
          extent % blocks == 0 ? extent / blocks : static_cast<std::int64_t>(std::bit_ceil(least))})
        if ((extent + cells - 1) / cells == blocks) return cells;
    return std::nullopt;
}

std::vector<Covering> as_observed(const Reading& reading, const draft::Observed& observed,
                                  bool has_two_axes) {
    const auto value_of = [&](const std::string& extent) {
        try {
            return evaluate_integer(parse_expression({extent}), {observed.sizes}, {});
        } catch (const Error&) { // no argument gives it
            return std::int64_t{0};
        }
    };
    const Dim3 grid = observed.grid, block = observed.block;
    Covering base{.guess = "The block and the grid follow the source's own launch."};
    for (const std::int64_t extent : {block.x, block.y, block.z})
        base.line.block.push_back(std::to_string(extent));
    while (base.line.block.size() > 1 && base.line.block.back() == "1") base.line.block.pop_back();
    if (observed.dynamic_shared_bytes > 0)
        base.line.shared_bytes = std::to_string(observed.dynamic_shared_bytes);

    std::vector<std::vector<std::string>> extents{{reading.columns}};
    if (!reading.rows.empty())
        extents = {{reading.columns, reading.rows},
                   {reading.rows, reading.columns},
                   {reading.rows + " * " + reading.columns},
                   {reading.rows}};
    std::vector<Covering> coverings;
    for (const std::vector<std::string>& axes : extents) {
        Covering covering = base;
        for (std::size_t axis = 0; axis < axes.size() && value_of(axes[axis]) > 0; ++axis)
            if (const auto cells =
                    cells_for_block(value_of(axes[axis]), axis == 0 ? grid.x : grid.y,
                                    axis == 0 ? block.x : block.y)) {
                covering.line.grid.push_back(cdiv(axes[axis], std::to_string(*cells)));
                if (axes.size() == 2 || reading.rows.empty())
                    covering.span = std::max(covering.span, *cells);
            }
        if (covering.line.grid.size() == axes.size() && (axes.size() == 2) == has_two_axes)
            coverings.push_back(std::move(covering));
    }
    // A thread for each cell is likelier than a coincidence of the sizes.
    std::ranges::stable_partition(coverings, [&](const Covering& covering) {
        return covering.span == std::max(block.x, block.y);
    });
    base.line.grid = {std::to_string(grid.x), std::to_string(grid.y)};
    if (grid.y == 1) base.line.grid.pop_back();
    if (coverings.empty()) coverings.push_back(std::move(base));
    return coverings;
}

std::vector<Covering> by_threads(const Reading& reading, const ListedKernel& kernel,
                                 const ptx::Program& program) {
    std::vector<Covering> coverings =
        reads_special(program, "%tid.y") || reads_special(program, "%ctaid.y")
            ? by_tiles(reading, kernel, program)
            : by_lines(reading, program);
    if (std::ranges::any_of(program.regions, &ptx::Region::dynamic) && !reading.buffers.empty()) {
        for (Covering& covering : coverings) {
            covering.line.shared_bytes =
                "2 * " + joined(covering.line.block, " * ") + " * sizeof(" +
                std::string(traits_of(reading.buffers[0].type).spelling) + ")";
            covering.guess += " Dynamic shared memory has two cells for each thread.";
        }
    }
    return coverings;
}

} // namespace

bool reads_special(const ptx::Program& program, std::string_view name) {
    const ptx::Operand special = ptx::Special{std::string(name)};
    return std::ranges::any_of(program.code, [&](const ptx::Instruction& instruction) {
        return std::ranges::count(instruction.sources, special) > 0;
    });
}

std::optional<ptx::Product> first_product(const ptx::Program& program) {
    for (const ptx::Instruction& instruction : program.code)
        if (auto product = ptx::product_of(instruction)) return product;
    return std::nullopt;
}

std::vector<Covering> coverings_of(const Reading& reading, const ListedKernel& kernel,
                                   const ptx::Program& program,
                                   const std::optional<draft::Observed>& observed) {
    const auto product = first_product(program);
    std::vector<Covering> coverings =
        product ? by_warps(reading, program, *product) : by_threads(reading, kernel, program);
    if (observed) {
        const std::vector<Covering> own =
            as_observed(reading, *observed, reads_special(program, "%ctaid.y"));
        coverings.insert(coverings.begin(), own.begin(), own.end());
    }
    for (Covering& covering : coverings)
        if (!reading.batches.empty() && reads_special(program, "%ctaid.z")) {
            covering.line.grid.resize(2, "1");
            covering.line.grid.push_back(reading.batches);
        }
    return coverings;
}

} // namespace gridlens
