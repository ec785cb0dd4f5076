#include "core/oracle/contraction.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <optional>
#include <ranges>
#include <utility>

#include "core/base/bands.hpp"
#include "core/engine/limits.hpp"
#include "core/oracle/multiply.hpp"

namespace gridlens {
namespace {

/// Sums one index away at a time, the cheapest first, so that A[i,k] * B[k,l] * x[l] costs two
/// matrix-vector products and not a triple loop. `Convert` makes a T of an input.
template <typename T, typename Convert>
class Contraction {
public:
    Contraction(std::span<const Buffer> buffers, const Formula& formula, Convert convert,
                const Control& control)
        : buffers_(buffers), formula_(formula), convert_(convert), control_(control),
          no_index_(formula.indices.size()) {}

    std::vector<T> sums(const Formula::Term& term) && {
        const Layout& output = buffers_[formula_.output.buffer].layout;
        std::vector<T> sums(static_cast<std::size_t>(output.cells()));
        std::vector<Table> tables;
        for (const auto& factor : term.factors) tables.push_back(load(factor));
        add_slices(sums, tables, formula_.output.indices, formula_.summed_indices(term));
        return sums;
    }

private:
    /// A factor or a partial result. Its stride is 0 along each index that it does not depend on.
    struct Table {
        std::shared_ptr<T[]> items;
        std::vector<std::int64_t> strides;
    };

    /// The product that sums over `depth`, and leaves a table of `row` by `column`.
    struct Step {
        std::size_t row, column, depth;
    };

    [[nodiscard]] std::int64_t extent(std::size_t index) const {
        return index == no_index_ ? 1 : formula_.indices[index].extent;
    }

    [[nodiscard]] Table blank(std::size_t row, std::size_t column) const {
        const auto size = static_cast<std::size_t>(extent(row) * extent(column));
        Table table{std::make_shared_for_overwrite<T[]>(size),
                    std::vector<std::int64_t>(no_index_ + 1)};
        table.strides[column] += 1;
        table.strides[row] += extent(column);
        table.strides[no_index_] = 0;
        return table;
    }

    [[nodiscard]] Table load(const Formula::Factor& factor) const {
        const Buffer& buffer = buffers_[factor.buffer];
        const Layout& layout = buffer.layout;
        Table table{std::make_shared_for_overwrite<T[]>(static_cast<std::size_t>(layout.cells())),
                    std::vector<std::int64_t>(no_index_ + 1)};
        for (std::int64_t stride = 1;
             const std::size_t index : factor.indices | std::views::reverse)
            table.strides[index] += std::exchange(stride, stride * extent(index)); // A[i,i] too
        const ElementTraits& traits = traits_of(layout.type);
        const std::int64_t columns = layout.columns();
        for_each_row(layout.rows(), columns, [&](std::int64_t row) {
            for (std::int64_t column = 0; column < columns; ++column)
                table.items[row * columns + column] = convert_(traits.load(
                    buffer.content.data() + layout.element_at({row, column}) * traits.bytes));
        });
        return table;
    }

    /// The product of `tables`, cell by cell, as a dense matrix of `row` by `column`.
    [[nodiscard]] Table gather(std::span<const Table> tables, std::size_t row,
                               std::size_t column) const {
        Table result = blank(row, column);
        if (tables.size() == 1 && tables[0].strides == result.strides) return tables[0];
        const std::int64_t columns = extent(column);
        for_each_row(extent(row), columns, [&](std::int64_t at) {
            T* const line = &result.items[at * columns];
            std::fill_n(line, columns, T{1});
            for (const Table& table : tables) {
                const T* const from = &table.items[at * table.strides[row]];
                const std::int64_t stride = table.strides[column];
                for (std::int64_t along = 0; along < columns; ++along)
                    line[along] *= from[along * stride];
            }
        });
        return result;
    }

    /// Nothing unless summing over `depth` is a product of matrices, and leaves one of fair size.
    [[nodiscard]] std::optional<Step> step_over(std::span<const Table> tables,
                                                std::size_t depth) const {
        std::vector<std::size_t> kept;
        for (std::size_t index = 0; index < no_index_; ++index)
            if (index != depth && std::ranges::any_of(tables, [&](const Table& table) {
                    return table.strides[depth] != 0 && table.strides[index] != 0;
                }))
                kept.push_back(index);
        if (kept.size() > 2) return std::nullopt;
        kept.resize(2, no_index_);
        const auto is_cube = [&](const Table& table) {
            return table.strides[depth] != 0 && table.strides[kept[0]] != 0 &&
                   table.strides[kept[1]] != 0;
        };
        if (std::ranges::any_of(tables, is_cube)) return std::nullopt;
        if (extent(kept[0]) * extent(kept[1]) > max_buffer_elements) return std::nullopt;
        return Step{kept[0], kept[1], depth};
    }

    [[nodiscard]] std::optional<Step> cheapest_step(std::span<const Table> tables,
                                                    std::span<const std::size_t> summed) const {
        const auto cost = [&](Step step) {
            return extent(step.row) * extent(step.column) * extent(step.depth);
        };
        std::optional<Step> best;
        for (const std::size_t depth : summed)
            if (const auto step = step_over(tables, depth))
                if (!best || cost(*step) < cost(*best)) best = step;
        return best;
    }

    [[nodiscard]] Table product(const Table& left, const Table& right, Step step) const {
        constexpr std::int64_t tile = 256;
        const Table result = blank(step.row, step.column);
        const std::int64_t rows = extent(step.row), columns = extent(step.column);
        const std::int64_t depth = extent(step.depth), across = (columns + tile - 1) / tile;
        const std::int64_t tiles = across * ((rows + tile - 1) / tile);
        std::atomic<std::int64_t> done = 0;
        parallel_for(static_cast<std::size_t>(tiles), [&](std::size_t at) {
            control_.throw_if_stopped();
            const std::int64_t row = static_cast<std::int64_t>(at) / across * tile;
            const std::int64_t column = static_cast<std::int64_t>(at) % across * tile;
            multiply(Multiplication<T>{&left.items[row * depth], &right.items[column],
                                       &result.items[row * columns + column],
                                       std::min(tile, rows - row), std::min(tile, columns - column),
                                       depth, columns});
            control_.progress("reference",
                              static_cast<double>(++done) / static_cast<double>(tiles));
        });
        return result;
    }

    [[nodiscard]] std::vector<Table> after(Step step, std::span<const Table> tables) const {
        std::vector<Table> left, right, rest;
        for (const Table& table : tables) {
            if (table.strides[step.depth] == 0)
                rest.push_back(table);
            else
                (table.strides[step.column] != 0 ? right : left).push_back(table);
        }
        rest.push_back(product(gather(left, step.row, step.depth),
                               gather(right, step.depth, step.column), step));
        return rest;
    }

    /// The tables at one value of an index.
    static std::vector<Table> sliced(std::vector<Table> tables, std::size_t index,
                                     std::int64_t value) {
        for (Table& table : tables) {
            table.items = {table.items, &table.items[value * table.strides[index]]};
            table.strides[index] = 0;
        }
        return tables;
    }

    /// `sums` is the part of the output over the `free` indices: one matrix at a time.
    void add_slices(std::span<T> sums, const std::vector<Table>& tables,
                    std::span<const std::size_t> free,
                    const std::vector<std::size_t>& summed) const {
        if (free.size() <= 2)
            return add_matrix(sums, tables, {free.size() == 2 ? free[0] : no_index_, free.back()},
                              summed);
        const std::size_t each = sums.size() / static_cast<std::size_t>(extent(free[0]));
        for (std::int64_t value = 0; value < extent(free[0]); ++value)
            add_slices(sums.subspan(static_cast<std::size_t>(value) * each, each),
                       sliced(tables, free[0], value), free.subspan(1), summed);
    }

    void add_matrix(std::span<T> sums, std::vector<Table> tables,
                    std::pair<std::size_t, std::size_t> free,
                    std::vector<std::size_t> summed) const {
        control_.throw_if_stopped();
        while (const std::optional<Step> step = cheapest_step(tables, summed)) {
            tables = after(*step, tables);
            std::erase(summed, step->depth);
        }
        if (!summed.empty()) { // no chain of matrices can express it: one value at a time
            const std::size_t index = summed.back();
            summed.pop_back();
            for (std::int64_t value = 0; value < extent(index); ++value)
                add_matrix(sums, sliced(tables, index, value), free, summed);
            return;
        }
        const Table term = gather(tables, free.first, free.second);
        const std::int64_t columns = extent(free.second);
        for_each_row(extent(free.first), columns, [&](std::int64_t at) {
            for (std::int64_t cell = at * columns; cell < (at + 1) * columns; ++cell)
                sums[static_cast<std::size_t>(cell)] += term.items[cell];
        });
    }

    std::span<const Buffer> buffers_;
    const Formula& formula_;
    Convert convert_;
    const Control& control_;
    std::size_t no_index_; ///< stands for a missing dimension, of extent 1
};

} // namespace

std::vector<double> real_sums(std::span<const Buffer> buffers, const Formula& formula,
                              const Formula::Term& term, Taking taking, const Control& control) {
    const auto convert = [taking](Number number) {
        const auto value = static_cast<double>(number);
        if (taking == Taking::values) return value;
        return taking == Taking::squares ? value * value : std::abs(value);
    };
    return Contraction<double, decltype(convert)>(buffers, formula, convert, control).sums(term);
}

std::vector<std::uint64_t> wrapping_sums(std::span<const Buffer> buffers, const Formula& formula,
                                         const Formula::Term& term, const Control& control) {
    return Contraction<std::uint64_t, decltype(&wrapped_integer)>(buffers, formula, wrapped_integer,
                                                                  control)
        .sums(term);
}

} // namespace gridlens
