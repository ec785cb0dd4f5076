// A Painter that draws into memory, for pictures made with no display.
#pragma once

#include <string>
#include <vector>

#include "viz/painter.hpp"

namespace gridlens::viz {

class Bitmap final : public Painter {
public:
    /// Starts as the palette's paper.
    Bitmap(int width, int height, const Palette& palette, float scale);

    void fill(const Rect& rect, Color color) override;
    void image(const Rect& rect, const Rect& clip, std::span<const Color> colors,
               int columns) override;
    void line(Point from, Point to, const Rect& clip, float thickness, Color color) override;
    void text(Point top_left, std::string_view text, Font font, Color color) override;
    [[nodiscard]] float width_of(std::string_view text, Font font) override;

    [[nodiscard]] std::span<const Color> pixels() const { return pixels_; }
    /// The bytes of a PNG file.
    [[nodiscard]] std::string png() const;

private:
    /// Blends `color_at(x, y)` into each pixel of `rect` that the bitmap has.
    void blend(const Rect& rect, auto color_at);

    int width_, height_;
    std::vector<Color> pixels_;
};

} // namespace gridlens::viz
