// Puts a scene's heatmaps on a surface. They stand in a table whose rows and columns scroll
// together, like frozen panes: A keeps level with the rows of C, and B with its columns.
#pragma once

#include <vector>

#include "viz/painter.hpp"
#include "viz/scene.hpp"

namespace gridlens::viz {

/// How far the user has zoomed and panned. The default shows everything.
struct Camera {
    double zoom = 1;
    /// The first spot in view, for each column and each row of the table.
    std::vector<double> first_columns, first_rows;

    bool operator==(const Camera&) const = default;
};

/// Turns spots into pixels along one direction.
struct Axis {
    std::size_t track = 0; ///< the column or row of the table
    double origin = 0;     ///< the pixel at which spot 0 begins
    double spot_pixels = 1;

    [[nodiscard]] double pixel_of(std::int64_t spot) const {
        return origin + static_cast<double>(spot) * spot_pixels;
    }
    [[nodiscard]] double spot_at(float pixel) const { return (pixel - origin) / spot_pixels; }
};

struct Placement {
    const Layer* layer = nullptr;
    Rect frame;            ///< the part of the layer that is in view
    float title_width = 0; ///< the room for its name
    Axis x, y;

    [[nodiscard]] Cell spot_at(Point point) const;
    /// On whole pixels. Edges far outside the frame are drawn in, to keep them in range.
    [[nodiscard]] Rect rect_of(const Box& box) const;
    [[nodiscard]] Box visible() const;
    /// What is in view of each slice, and of a folded vector its spots. Nothing if slices are too
    /// small to tell apart.
    [[nodiscard]] std::vector<SliceBox> visible_slices() const;
    /// The same as rect_of(), for the sites of a slice.
    [[nodiscard]] Rect rect_on(std::int64_t slice, const Box& sites) const;
};

/// The room above a heatmap for its name and its ticks, and for the names of its slices, at
/// scale 1.
inline constexpr float title_gutter = 46, slice_name_gutter = 16;

/// A scene in a rectangle of a surface.
struct Stage {
    const Scene* scene = nullptr;
    Rect area;
    float scale = 1;
    /// A scene that is shown beside this one, so that both get the same size of spot. May be null.
    const Scene* twin = nullptr;
};

/// Also brings `camera` back within what the scene allows.
std::vector<Placement> arrange(const Stage& stage, Camera& camera);

/// Null between the heatmaps.
const Placement* placement_at(std::span<const Placement> placements, Point point);

/// Moves a heatmap, and those that are level with it, by some pixels.
void pan(Camera& camera, const Placement& placement, Point by);

/// Multiplies the zoom, keeping what is under `point` in its place.
void zoom_at(const Stage& stage, Camera& camera, Point point, double factor);

/// Pans no more than it takes to bring a spot into view.
void reveal(Camera& camera, const Placement& placement, Cell spot);

} // namespace gridlens::viz
