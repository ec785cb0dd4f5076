// The little that drawing a scene needs of a surface, so that the window and a PNG look the same.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "core/base/embedded.hpp"
#include "viz/palette.hpp"

namespace gridlens {

/// The TrueType files, in the order of viz::Face.
std::span<const EmbeddedFile> font_files();

namespace viz {

struct Point {
    float x = 0, y = 0;
};

/// In pixels, with y downward.
struct Rect {
    float left = 0, top = 0, right = 0, bottom = 0;

    [[nodiscard]] float width() const { return right - left; }
    [[nodiscard]] float height() const { return bottom - top; }
    [[nodiscard]] bool contains(Point point) const {
        return point.x >= left && point.x < right && point.y >= top && point.y < bottom;
    }
    [[nodiscard]] Rect grown(float by) const {
        return {left - by, top - by, right + by, bottom + by};
    }
    [[nodiscard]] Rect within(const Rect& other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }
};

enum class Face : std::uint8_t { text, bold, mono };

struct Font {
    Face face = Face::text;
    float height = 0; ///< of a line, in pixels
};

class Painter {
public:
    /// `scale` is 1 on an ordinary screen.
    Painter(const Palette& palette, float scale) : palette_(palette), scale_(scale) {}
    Painter(const Painter&) = delete;
    Painter& operator=(const Painter&) = delete;
    virtual ~Painter() = default;

    [[nodiscard]] const Palette& palette() const { return palette_; }
    [[nodiscard]] float scale() const { return scale_; }

    virtual void fill(const Rect& rect, Color color) = 0;
    /// Stretches rows of `columns` colours over `rect`, unsmoothed, and shows what is in `clip`.
    virtual void image(const Rect& rect, const Rect& clip, std::span<const Color> colors,
                       int columns) = 0;
    /// As far as it is within `clip`.
    virtual void line(Point from, Point to, const Rect& clip, float thickness, Color color) = 0;
    virtual void text(Point top_left, std::string_view text, Font font, Color color) = 0;
    [[nodiscard]] virtual float width_of(std::string_view text, Font font) = 0;

private:
    const Palette& palette_;
    float scale_;
};

} // namespace viz
} // namespace gridlens
