// What a view shows, as plain data that knows nothing of pixels: heatmaps and their legend.
// A spot is one square of a heatmap. It may be a cell, an element of padding or a thread, or lie in
// the gap between two slices.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/recorder/records.hpp"
#include "viz/mosaic.hpp"

namespace gridlens::viz {

/// What hovering over a spot says.
struct Tip {
    struct Fact {
        std::string name;
        std::string value;
    };
    std::string title;
    std::vector<Fact> facts;
};

/// The number that a spot shows when it is large enough.
struct Label {
    double value = 0;
    std::optional<double> instead_of; ///< shown below it, where there is room
    std::string word;                 ///< if not empty, shown in place of the value
};

/// Lines between blocks, given in one of two ways. They are left out when they would lie too close.
struct Borders {
    Cell spacing;
    /// Between the sites of a slice, each an empty box.
    std::function<std::vector<Box>(const SliceBox& visible)> edges;
    /// Or wherever this differs; -1 is no block. It costs a look at each site.
    std::function<std::int64_t(Site)> block_at;

    explicit operator bool() const { return edges || block_at; }
};

/// A line from one spot down to another.
struct Link {
    Cell from, to;
};

/// Where a heatmap stands in the picture of a product.
enum class Role : std::uint8_t { other, main, left, above };

/// One heatmap. Any of its functions may be empty.
struct Layer {
    std::string name;
    std::string subtitle;
    Role role = Role::other;
    std::optional<std::size_t> buffer; ///< the buffer whose cells the spots are
    Slicing slicing;                   ///< names the slices
    Mosaic mosaic;
    Pyramid shades; ///< by spot
    Box matrix;     ///< of each slice; gets a frame, where other spots surround it
    Borders borders;
    std::vector<Link> links;
    std::function<std::optional<Color>(Site)> pixel; ///< in place of the shade
    std::function<std::optional<Label>(Site)> label;
    std::function<Tip(Site)> tip;
    std::function<ThreadId(Site)> thread_at;
    std::function<std::size_t(Site)> launch_at; ///< its number in the execution
    /// Nothing where a thread overhangs.
    std::function<std::optional<Cell>(Site)> cell_at;
    /// Where cells are, for a layer that does not show them as the subject slices them.
    std::function<std::vector<SliceBox>(SliceBox)> relocate;
    /// What the axes call each row and column, if not its index.
    std::vector<std::string> row_names, column_names;

    [[nodiscard]] bool shows_one_slice() const { return slicing.is_tensor() && mosaic.count == 1; }
    /// The lines between blocks within `spots`, as empty boxes. `slices` are the parts of it to
    /// look at.
    [[nodiscard]] std::vector<Box> block_edges(const Box& spots,
                                               std::span<const SliceBox> slices) const;
    /// The spots of those among `cells` that it shows.
    [[nodiscard]] std::vector<Box> spots_of(const SliceBox& cells) const;
};

/// How cells that belong to the selection are marked.
enum class Emphasis : std::uint8_t { selected, related, earlier, read, misread, missed };

struct Highlight {
    std::string layer;
    Emphasis emphasis = Emphasis::selected;
    std::vector<SliceBox> cells; ///< as the subject slices their buffer
    bool of_threads = false; ///< the boxes are threads, so only a layer with the launch shows them

    [[nodiscard]] bool shows_on(const Layer& target) const {
        return target.name == layer && !cells.empty() && (!of_threads || target.borders);
    }
};

struct LegendEntry {
    enum class Sample : std::uint8_t { swatch, ramp, categories, border, emphasis };
    std::string text;
    Sample sample = Sample::swatch;
    Shade shade = Shade::nothing;
    Emphasis emphasis = Emphasis::selected;
    std::string low, high; ///< the ends of a ramp
};

struct Scene {
    std::string title;
    std::string axes = "→ column   ↓ row";
    std::vector<Layer> layers;
    std::vector<LegendEntry> legend;
    bool flexible = false;  ///< layers may leave the places of their roles, to fill the room
    bool stretches = false; ///< rows may grow tall, for the same end
    /// Unless it is 0, spots need not be square: rows and columns each fill the room, and a row
    /// gets up to so many pixels.
    double row_height = 0;
};

/// The lines between those of `spots` whose sites have different numbers, as empty boxes. Where
/// there is no site, the number is -1.
std::vector<Box> edges_between(const Mosaic& mosaic, const Box& spots,
                               const std::function<std::int64_t(Site)>& number_at);

std::vector<std::string> names_of(std::span<const std::int64_t> numbers);

/// Adds "text: count" to the legend if some spot of the scene has that shade.
void explain_shade(Scene& scene, Shade shade, const std::string& text);

/// With commas between the thousands.
std::string count_text(std::int64_t count);

/// `value` in at most `characters`, rounded as far as need be; empty if none do.
std::string number_within(double value, int characters);

} // namespace gridlens::viz
