#include "core/case/buffers.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/case/expression.hpp"
#include "core/case/launch_line.hpp"
#include "core/case/npy.hpp"
#include "core/engine/limits.hpp"

namespace gridlens {
namespace {

Layout layout_of(const BufferSpec& spec, const Case& of, Engine& engine) {
    const SourceLine& where = spec.shape.where;
    Indices extents;
    double cells = 1;
    for (const Expression& extent : parse_shape(spec.shape)) {
        extents.push_back(evaluate_integer(extent, {of.sizes}, where));
        if (extents.back() < 1)
            throw EmptyShape(where,
                             fmt::format("in the shape of {}, `{}` is {}, but must be at least 1",
                                         spec.name, extent.text, extents.back()));
        cells *= static_cast<double>(extents.back());
    }
    const Error too_large(where,
                          fmt::format("{} would have {} cells. The limit for a buffer is {} "
                                      "elements, padding included.",
                                      spec.name, fmt::join(extents, " by "), max_buffer_elements));
    if (cells > max_buffer_elements) throw Error(too_large);
    Layout layout = Layout::dense(spec.type, extents, spec.order);
    std::int64_t pitch_bytes = layout.pitch_bytes();
    if (const auto alignment = spec.pitch_alignment_bytes; alignment && spec.pitched)
        pitch_bytes = (pitch_bytes + *alignment - 1) / *alignment * *alignment;
    else if (spec.pitched)
        pitch_bytes = engine.pitch_bytes(pitch_bytes);
    layout.pitch_elements = pitch_bytes / bytes_of(spec.type);
    if (layout.elements() > max_buffer_elements) throw Error(too_large);

    const auto wrong_length = [&](const auto& row) { return std::ssize(row) != layout.columns(); };
    if (!spec.values.empty() && (std::ssize(spec.values) != layout.rows() ||
                                 std::ranges::any_of(spec.values, wrong_length)))
        throw Error(where, fmt::format("the values of {} are {} by {}, but its shape `{}` is {} by "
                                       "{}. Change the sizes, or remove the values.",
                                       spec.name, spec.values.size(), spec.values[0].size(),
                                       spec.shape.text, layout.rows(), layout.columns()));
    return layout;
}

/// The finalizer of SplitMix64: every bit of the result depends on every bit of `bits`.
constexpr std::uint64_t scrambled(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/// Items of `item_bytes` in the layout's shape, with zero in the padding. `put(place, cell)` makes
/// each of the others.
template <typename Byte>
SharedArray<Byte> tabulated(const Layout& layout, std::int64_t item_bytes, const Control& control,
                            auto put) {
    constexpr std::int64_t chunk = 1 << 16;
    const std::int64_t elements = layout.elements();
    ZeroedArray<Byte> bytes(static_cast<std::size_t>(elements * item_bytes));
    parallel_for(static_cast<std::size_t>((elements + chunk - 1) / chunk), [&](std::size_t index) {
        control.throw_if_stopped();
        std::int64_t element = static_cast<std::int64_t>(index) * chunk;
        const std::int64_t end = std::min(element + chunk, elements);
        for (std::int64_t line = element / layout.pitch_elements; element < end;
             element = ++line * layout.pitch_elements) {
            const auto last = std::min(end, line * layout.pitch_elements + layout.line_length());
            const auto [row, column] = layout.cell_at(element);
            const bool along_row = layout.order == Order::row;
            for (std::int64_t step = 0; element < last; ++element, ++step)
                put(bytes.data() + element * item_bytes,
                    along_row ? Cell{row, column + step} : Cell{row + step, column});
        }
    });
    return std::move(bytes).share();
}

/// Evenly spread, and in the range even once it is stored.
Number random_within(std::pair<Number, Number> range, const ElementTraits& traits,
                     std::uint64_t bits) {
    const auto [low, high] = range;
    const Number fraction = std::ldexp(static_cast<Number>(bits), -64);
    if (traits.is_real()) return low + (high - low) * fraction;
    return std::min(low + std::floor((high - low + 1) * fraction), high);
}

SharedArray<std::byte> random_content(const BufferSpec& spec, const Layout& layout,
                                      const Control& control) {
    const ElementTraits& traits = traits_of(layout.type);
    std::uint64_t seed = 0;
    for (const char letter : spec.name) seed = scrambled(seed + static_cast<unsigned>(letter));
    return tabulated<std::byte>(layout, traits.bytes, control, [&](std::byte* to, Cell cell) {
        std::uint64_t slice = 0;
        std::int64_t row = cell.row;
        if (layout.rank() > 2) {
            const Indices indices = layout.indices_of({row, cell.column});
            for (const std::int64_t index : std::span(indices.begin(), indices.end() - 2))
                slice = scrambled(slice + 1 + static_cast<std::uint64_t>(index));
            row = indices[layout.rank() - 2];
        }
        const auto place = static_cast<std::uint64_t>(row << 32 | cell.column);
        const std::uint64_t bits = scrambled(seed + slice + place * 0x9e3779b97f4a7c15);
        if (spec.range)
            traits.store(to, random_within(*spec.range, traits, bits));
        else
            traits.store_random(to, bits);
    });
}

SharedArray<std::byte> content_of(const BufferSpec& spec, const Buffer& buffer,
                                  const Control& control) {
    const Layout& layout = buffer.layout;
    const ElementTraits& traits = traits_of(layout.type);
    const auto each_cell = [&](auto put) {
        return tabulated<std::byte>(layout, traits.bytes, control, put);
    };
    if (!buffer.uninitialized.empty())
        return each_cell([&](std::byte* to, Cell) { std::fill_n(to, traits.bytes, junk_byte); });
    if (spec.fill) return each_cell([&](std::byte* to, Cell) { traits.store(to, *spec.fill); });
    if (!spec.file.path.empty()) return load_array(spec.file, buffer);
    if (spec.values.empty()) return random_content(spec, layout, control);
    return each_cell([&](std::byte* to, Cell cell) {
        traits.store(to, spec.values[std::size_t(cell.row)][std::size_t(cell.column)]);
    });
}

bool is_given_to_reference(const Case& of, const std::string& name) {
    if (of.reference.text.empty()) return false;
    return std::ranges::any_of(parse_launch_line(of.reference).arguments, [&](const auto& text) {
        return mentions(parse_expression({text, of.reference.where}), name);
    });
}

} // namespace

std::vector<Buffer> lay_out_buffers(const Case& of, Engine& engine) {
    if (std::ssize(of.buffers) > max_buffers)
        throw Error({of.file}, fmt::format("a case may have at most {} buffers", max_buffers));
    std::vector<Buffer> buffers;
    std::int64_t elements = 0;
    for (const BufferSpec& spec : of.buffers) {
        buffers.push_back({spec.name, layout_of(spec, of, engine)});
        elements += buffers.back().layout.elements();
    }
    if (elements > max_case_elements)
        throw Error({of.file}, fmt::format("the buffers would have {} elements together, and the "
                                           "limit is {}",
                                           elements, max_case_elements));
    return buffers;
}

std::optional<Formula> formula_of(const Case& of, std::span<const Buffer> buffers) {
    const std::string_view text = trimmed(of.expect.text);
    if (text.empty() || text == no_formula) return std::nullopt;
    return bind_formula(of.expect, buffers, of.sizes);
}

void fill_buffers(std::vector<Buffer>& buffers, const Case& of, const Control& control) {
    const std::optional<Formula> formula = formula_of(of, buffers);
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        Buffer& buffer = buffers[index];
        const BufferSpec& spec = of.buffers[index];
        const bool in_formula = formula && formula->reads(index);
        if (in_formula && spec.uninitialized)
            throw Error(spec.shape.where,
                        spec.name + " cannot be uninitialized, because the formula reads it");
        buffer.output = spec.output || (formula && formula->output.buffer == index);
        buffer.read_only = !buffer.output && !spec.uninitialized &&
                           (in_formula || is_given_to_reference(of, spec.name));
        buffer.given_values = spec.has_given_values();
        // Nothing says that a buffer which is no result is not an input, so it counts as one.
        if (spec.uninitialized ||
            (buffer.output && !in_formula && !buffer.given_values && !spec.range))
            buffer.uninitialized = tabulated<std::uint8_t>(buffer.layout, 1, control,
                                                           [](std::uint8_t* to, Cell) { *to = 1; });
        buffer.content = content_of(spec, buffer, control);
    }
}

} // namespace gridlens
