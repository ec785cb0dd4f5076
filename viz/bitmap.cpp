#include "viz/bitmap.hpp"

#include <bit>
#include <cmath>

#include <png.h>
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <imstb_truetype.h>

#include "core/base/error.hpp"

namespace gridlens::viz {
namespace {

const stbtt_fontinfo& typeface(Face face) {
    static const std::vector<stbtt_fontinfo> faces = [] {
        std::vector<stbtt_fontinfo> loaded;
        for (const EmbeddedFile& file : font_files())
            stbtt_InitFont(&loaded.emplace_back(),
                           reinterpret_cast<const unsigned char*>(file.content.data()), 0);
        return loaded;
    }();
    return faces[static_cast<std::size_t>(face)];
}

/// Takes one UTF-8 character from the front of `text`. Bad bytes give some character or other.
int take_character(std::string_view& text) {
    const auto lead = static_cast<std::uint8_t>(text[0]);
    const int ones = std::countl_one(lead);
    const std::size_t length = std::min(text.size(), std::size_t(std::clamp(ones, 1, 4)));
    int character = lead & (0x7F >> ones);
    for (const char next : text.substr(1, length - 1)) character = character << 6 | (next & 0x3F);
    text.remove_prefix(length);
    return character;
}

/// Calls `visit(glyph, pixels from the start)` for each character, and returns the whole width.
float set_line(std::string_view text, Font font, auto visit) {
    const stbtt_fontinfo& face = typeface(font.face);
    const float scale = stbtt_ScaleForPixelHeight(&face, font.height);
    float x = 0;
    while (!text.empty()) {
        const int glyph = stbtt_FindGlyphIndex(&face, take_character(text));
        visit(glyph, x);
        int advance = 0;
        stbtt_GetGlyphHMetrics(&face, glyph, &advance, nullptr);
        x += static_cast<float>(advance) * scale;
    }
    return x;
}

} // namespace

Bitmap::Bitmap(int width, int height, const Palette& palette, float scale)
    : Painter(palette, scale), width_(width), height_(height),
      pixels_(static_cast<std::size_t>(std::int64_t{width} * height), palette.paper) {}

void Bitmap::blend(const Rect& rect, auto color_at) {
    const Rect shown = rect.within({0, 0, static_cast<float>(width_), static_cast<float>(height_)});
    const auto whole = [](float pixel) { return static_cast<int>(std::lround(pixel)); };
    const int left = whole(shown.left), right = whole(shown.right), bottom = whole(shown.bottom);
    for (int y = whole(shown.top); y < bottom; ++y)
        for (int x = left; x < right; ++x) {
            const Color color = color_at(x, y);
            Color& pixel = pixels_[static_cast<std::size_t>(std::int64_t{y} * width_ + x)];
            if (color.alpha == 255)
                pixel = color;
            else if (color.alpha != 0)
                pixel = mix(pixel, color.faded(255), color.alpha / 255.0);
        }
}

void Bitmap::fill(const Rect& rect, Color color) {
    blend(rect, [color](int, int) { return color; });
}

void Bitmap::image(const Rect& rect, const Rect& clip, std::span<const Color> colors, int columns) {
    const int rows = static_cast<int>(colors.size()) / columns;
    const auto index = [](int pixel, float start, float length, int count) {
        const float fraction = (static_cast<float>(pixel) + 0.5F - start) / length;
        return std::clamp(static_cast<int>(fraction * static_cast<float>(count)), 0, count - 1);
    };
    blend(rect.within(clip), [&](int x, int y) {
        const std::int64_t row = index(y, rect.top, rect.height(), rows);
        const std::int64_t column = index(x, rect.left, rect.width(), columns);
        return colors[static_cast<std::size_t>(row * columns + column)];
    });
}

void Bitmap::line(Point from, Point to, const Rect& clip, float thickness, Color color) {
    const Point along{to.x - from.x, to.y - from.y};
    const float length = std::hypot(along.x, along.y);
    if (length == 0) return;
    const Rect span{std::min(from.x, to.x), std::min(from.y, to.y), std::max(from.x, to.x),
                    std::max(from.y, to.y)};
    blend(span.grown(thickness).within(clip), [&](int x, int y) {
        const Point at{static_cast<float>(x) + 0.5F - from.x,
                       static_cast<float>(y) + 0.5F - from.y};
        const float distance = std::abs(at.x * along.y - at.y * along.x) / length;
        const float cover = std::clamp((thickness + 1) / 2 - distance, 0.0F, 1.0F);
        return color.faded(static_cast<std::uint8_t>(cover * static_cast<float>(color.alpha)));
    });
}

void Bitmap::text(Point top_left, std::string_view text, Font font, Color color) {
    const stbtt_fontinfo& face = typeface(font.face);
    const float scale = stbtt_ScaleForPixelHeight(&face, font.height);
    int ascent = 0;
    stbtt_GetFontVMetrics(&face, &ascent, nullptr, nullptr);
    const float baseline = std::round(top_left.y + static_cast<float>(ascent) * scale);
    std::vector<std::uint8_t> cover;
    set_line(text, font, [&](int glyph, float offset) {
        const float pen = std::floor(top_left.x + offset);
        const float shift = top_left.x + offset - pen;
        int left = 0, top = 0, right = 0, bottom = 0;
        stbtt_GetGlyphBitmapBoxSubpixel(&face, glyph, scale, scale, shift, 0, &left, &top, &right,
                                        &bottom);
        const int width = right - left, height = bottom - top;
        cover.assign(static_cast<std::size_t>(width) * static_cast<std::size_t>(height), 0);
        stbtt_MakeGlyphBitmapSubpixel(&face, cover.data(), width, height, width, scale, scale,
                                      shift, 0, glyph);
        const Point at{pen + static_cast<float>(left), baseline + static_cast<float>(top)};
        blend({at.x, at.y, at.x + static_cast<float>(width), at.y + static_cast<float>(height)},
              [&](int x, int y) {
                  const int place =
                      (y - static_cast<int>(at.y)) * width + x - static_cast<int>(at.x);
                  return color.faded(static_cast<std::uint8_t>(
                      cover[static_cast<std::size_t>(place)] * color.alpha / 255));
              });
    });
}

float Bitmap::width_of(std::string_view text, Font font) {
    return set_line(text, font, [](int, float) {});
}

std::string Bitmap::png() const {
    png_image header{.version = PNG_IMAGE_VERSION,
                     .width = static_cast<png_uint_32>(width_),
                     .height = static_cast<png_uint_32>(height_),
                     .format = PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&header, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0)
        throw Error(std::string("could not encode the picture: ") + header.message);
    bytes.resize(size);
    return bytes;
}

} // namespace gridlens::viz
