#include "core/oracle/contraction.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

#include "core/base/parallel.hpp"
#include "core/engine/limits.hpp"
#include "core/oracle/multiply.hpp"
#include "core/trace/zeroed_array.hpp"

namespace gridlens {
namespace {

/// Items of one type, `stride` of them apart.
struct Line {
    ElementType type;
    const std::byte* first;
    std::int64_t stride;
};

template <typename Stored>
void read_as(const Line& line, auto to) {
    const auto* const items = reinterpret_cast<const Stored*>(line.first);
    for (std::int64_t at = 0; auto& item : to) item = items[at++ * line.stride];
}

void read_line(const Line& line, std::span<double> to) {
    if (line.type == ElementType::float32) return read_as<float>(line, to);
    if (line.type == ElementType::float64) return read_as<double>(line, to);
    const ElementTraits& traits = traits_of(line.type);
    for (std::int64_t at = 0; double& item : to)
        item = static_cast<double>(traits.load(line.first + at++ * line.stride * traits.bytes));
}

void read_line(const Line& line, std::span<std::uint64_t> to) {
    if (line.type == ElementType::uint64) return read_as<std::uint64_t>(line, to);
    const ElementTraits& traits = traits_of(line.type);
    for (std::int64_t at = 0; std::uint64_t& item : to)
        item = wrapped_integer(traits.load(line.first + at++ * line.stride * traits.bytes));
}

/// Sums one index away at a time, the cheapest first, so that A[i,k] * B[k,l] * x[l] costs two
/// matrix-vector products and not a triple loop. It works a tile at a time, and copies no input.
template <typename T>
class Contraction {
public:
    Contraction(std::span<const Buffer> buffers, const Formula& formula, const Control& control)
        : buffers_(buffers), formula_(formula), control_(control),
          no_index_(formula.indices.size()) {}

    void run(const Formula::Term& term, Taking taking, const SumsSink<T>& sink) const {
        std::vector<Table> tables;
        for (const auto& factor : term.factors) tables.push_back(table_of(factor, taking));
        give_slices(sink, 0, tables, formula_.output.indices, formula_.summed_indices(term));
    }

private:
    static constexpr std::int64_t tile_side = 256;

    /// A factor or a partial result. Its stride is 0 along each index that it does not depend on.
    struct Table {
        ElementType type;
        SharedArray<std::byte> memory;
        std::vector<std::int64_t> strides;
        Taking taking = Taking::values;
        std::int64_t start = 0; ///< in elements, as the strides are
    };

    /// The product that sums over `depth`, and leaves a table of `row` by `column`.
    struct Step {
        std::size_t row, column, depth;
    };

    /// Some values of an index.
    struct Stretch {
        std::size_t index;
        std::int64_t first, count;
    };

    [[nodiscard]] std::int64_t extent(std::size_t index) const {
        return index == no_index_ ? 1 : formula_.indices[index].extent;
    }

    [[nodiscard]] Stretch stretch_from(std::size_t index, std::int64_t first) const {
        return {index, first, std::min(tile_side, extent(index) - first)};
    }

    [[nodiscard]] Table table_of(const Formula::Factor& factor, Taking taking) const {
        const Layout& layout = buffers_[factor.buffer].layout;
        Table table{layout.type, buffers_[factor.buffer].content,
                    std::vector<std::int64_t>(no_index_ + 1), taking};
        std::int64_t cells = 1;
        for (std::size_t axis = factor.indices.size(); axis-- > 0;) {
            const std::size_t index = factor.indices[axis];
            // One that has a single value still depends on the index, by any stride.
            table.strides[index] +=
                extent(index) == 1
                    ? 1
                    : layout.element_at(layout.cell_numbered(std::size_t(cells))); // A[i,i] too
            cells *= extent(index);
        }
        return table;
    }

    /// Multiplies a dense tile by each of `tables`, cell by cell.
    static void scale_tile(std::vector<T>& tile, std::span<const Table> tables, Stretch rows,
                           Stretch columns) {
        std::array<T, tile_side> room;
        const std::span line(room.data(), static_cast<std::size_t>(columns.count));
        for (const Table& table : tables)
            for (std::int64_t row = 0; row < rows.count; ++row) {
                const std::int64_t stride = table.strides[columns.index];
                const std::int64_t first = table.start + columns.first * stride +
                                           (rows.first + row) * table.strides[rows.index];
                read_line({table.type, table.memory.data() + first * bytes_of(table.type), stride},
                          line);
                if constexpr (std::is_floating_point_v<T>)
                    if (table.taking != Taking::values)
                        for (T& item : line)
                            item = table.taking == Taking::squares ? item * item : std::abs(item);
                for (T* cell = tile.data() + row * columns.count; const T item : line)
                    *cell++ *= item;
            }
    }

    static void gather(std::vector<T>& tile, std::span<const Table> tables, Stretch rows,
                       Stretch columns) {
        tile.assign(static_cast<std::size_t>(rows.count * columns.count), T{1});
        scale_tile(tile, tables, rows, columns);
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

    /// Gives the product of `tables`, summed over the step's depth, as a matrix in row order.
    void give_product(const SumsSink<T>& sink, std::span<const Table> tables, Step step) const {
        std::vector<Table> left, right, rest;
        for (const Table& table : tables)
            (table.strides[step.depth] == 0    ? rest
             : table.strides[step.column] != 0 ? right
                                               : left)
                .push_back(table);
        const std::int64_t across = (extent(step.column) + tile_side - 1) / tile_side;
        const std::int64_t tiles = across * ((extent(step.row) + tile_side - 1) / tile_side);
        std::atomic<std::int64_t> done = 0;
        parallel_for(static_cast<std::size_t>(tiles), [&](std::size_t at) {
            const Stretch rows = stretch_from(step.row, std::int64_t(at) / across * tile_side);
            const Stretch columns =
                stretch_from(step.column, std::int64_t(at) % across * tile_side);
            std::vector<T> tile(static_cast<std::size_t>(rows.count * columns.count)), one, other;
            for (std::int64_t first = 0; first < extent(step.depth); first += tile_side) {
                control_.throw_if_stopped();
                const Stretch depth = stretch_from(step.depth, first);
                gather(one, left, rows, depth);
                gather(other, right, depth, columns);
                add_product(Multiplication<T>{one.data(), other.data(), tile.data(), rows.count,
                                              columns.count, depth.count});
            }
            scale_tile(tile, rest, rows, columns);
            for (std::int64_t row = 0; row < rows.count; ++row)
                sink(static_cast<std::size_t>((rows.first + row) * extent(step.column) +
                                              columns.first),
                     {tile.data() + row * columns.count, static_cast<std::size_t>(columns.count)});
            if (step.depth != no_index_)
                control_.progress("reference",
                                  static_cast<double>(++done) / static_cast<double>(tiles));
        });
    }

    /// What `give(sink)` gives, added up in a table of `row` by `column`.
    [[nodiscard]] Table tabulated(std::size_t row, std::size_t column, const auto& give) const {
        ZeroedArray<std::byte> memory(sizeof(T) * std::size_t(extent(row) * extent(column)));
        give([items = reinterpret_cast<T*>(memory.data())](std::size_t cell,
                                                           std::span<const T> sums) {
            for (const T sum : sums) items[cell++] += sum;
        });
        Table table{std::is_floating_point_v<T> ? ElementType::float64 : ElementType::uint64,
                    std::move(memory).share(), std::vector<std::int64_t>(no_index_ + 1)};
        table.strides[column] = 1;
        table.strides[row] = extent(column);
        table.strides[no_index_] = 0;
        return table;
    }

    [[nodiscard]] std::vector<Table> after(Step step, std::span<const Table> tables) const {
        std::vector<Table> summed, rest;
        for (const Table& table : tables)
            (table.strides[step.depth] == 0 ? rest : summed).push_back(table);
        rest.push_back(tabulated(step.row, step.column, [&](const SumsSink<T>& sink) {
            give_product(sink, summed, step);
        }));
        return rest;
    }

    /// The tables at one value of an index.
    static std::vector<Table> sliced(std::vector<Table> tables, std::size_t index,
                                     std::int64_t value) {
        for (Table& table : tables) table.start += value * std::exchange(table.strides[index], 0);
        return tables;
    }

    /// The part of the output over the `free` indices, in slice number `slice` of those before
    /// them.
    void give_slices(const SumsSink<T>& sink, std::int64_t slice, const std::vector<Table>& tables,
                     std::span<const std::size_t> free,
                     const std::vector<std::size_t>& summed) const {
        if (free.size() > 2) {
            for (std::int64_t value = 0; value < extent(free[0]); ++value)
                give_slices(sink, slice * extent(free[0]) + value, sliced(tables, free[0], value),
                            free.subspan(1), summed);
            return;
        }
        const std::size_t row = free.size() == 2 ? free[0] : no_index_, column = free.back();
        const auto start = static_cast<std::size_t>(slice * extent(row) * extent(column));
        give_matrix([&](std::size_t cell, std::span<const T> sums) { sink(start + cell, sums); },
                    tables, row, column, summed);
    }

    void give_matrix(const SumsSink<T>& sink, std::vector<Table> tables, std::size_t row,
                     std::size_t column, std::vector<std::size_t> summed) const {
        while (const std::optional<Step> step = cheapest_step(tables, summed)) {
            if (summed.size() == 1 &&
                std::minmax(step->row, step->column) == std::minmax(row, column))
                return give_product(sink, tables, {row, column, step->depth});
            tables = after(*step, tables);
            std::erase(summed, step->depth);
        }
        if (!summed.empty()) { // no chain of matrices can express it: one value at a time
            const std::size_t index = summed.back();
            summed.pop_back();
            tables = {tabulated(row, column, [&](const SumsSink<T>& add) {
                for (std::int64_t value = 0; value < extent(index); ++value)
                    give_matrix(add, sliced(tables, index, value), row, column, summed);
            })};
        }
        give_product(sink, tables, {row, column, no_index_});
    }

    std::span<const Buffer> buffers_;
    const Formula& formula_;
    const Control& control_;
    std::size_t no_index_; ///< stands for a missing dimension, of extent 1
};

} // namespace

void real_sums(std::span<const Buffer> buffers, const Formula& formula, const Formula::Term& term,
               Taking taking, const SumsSink<double>& sink, const Control& control) {
    Contraction<double>(buffers, formula, control).run(term, taking, sink);
}

void wrapping_sums(std::span<const Buffer> buffers, const Formula& formula,
                   const Formula::Term& term, const SumsSink<std::uint64_t>& sink,
                   const Control& control) {
    Contraction<std::uint64_t>(buffers, formula, control).run(term, Taking::values, sink);
}

} // namespace gridlens
