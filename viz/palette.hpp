// What a spot of a heatmap can mean, and the colours for it in the light and the dark.
#pragma once

#include <array>
#include <cstdint>

namespace gridlens::viz {

/// The bytes lie as OpenGL and PNG want them.
struct Color {
    std::uint8_t red = 0, green = 0, blue = 0, alpha = 255;

    bool operator==(const Color&) const = default;

    [[nodiscard]] constexpr Color faded(std::uint8_t to) const { return {red, green, blue, to}; }
};

constexpr Color rgb(std::uint32_t hex) {
    return {static_cast<std::uint8_t>(hex >> 16), static_cast<std::uint8_t>(hex >> 8),
            static_cast<std::uint8_t>(hex)};
}

/// `from` at 0 and `to` at 1.
Color mix(Color from, Color to, double fraction);

/// Near black or white, whichever can be read on `ground`.
Color ink_on(Color ground);

inline constexpr int category_count = 8;
inline constexpr int lane_shades = 32;
inline constexpr int ramp_steps = 64;

/// In order of severity: where spots share a pixel, the greatest is shown.
enum class Shade : std::uint8_t {
    nothing,
    beyond, ///< memory before the start or past the end of a buffer
    padding,
    idle,
    untouched,
    read,
    unchecked,
    good,
    repeated, ///< written several times, in an order that the kernel ensures
    first_category,
    first_lane = first_category + category_count,
    first_amount = first_lane + lane_shades,
    missing = first_amount + ramp_steps,
    uninitialized,
    stray_read,
    first_error,
    raced = first_error + ramp_steps,
    stray_write,
};

/// One of the colours that only tell neighbours apart.
Shade category_shade(std::int64_t number);
/// For a lane or a bank: each four have a hue, and grow darker.
Shade lane_shade(std::int64_t number);
/// A step of the ramp that starts at `first`; `fraction` is clamped to [0, 1].
Shade ramp_shade(Shade first, double fraction);

/// Good and bad differ in lightness and along blue and yellow, which the colour-blind can see.
struct Palette {
    Color paper; ///< behind the heatmaps
    Color panel;
    Color rule;
    Color ink;
    Color quiet_ink;
    Color accent;
    Color alarm;
    Color caution;
    std::array<Color, 256> shades;

    Color operator[](Shade shade) const { return shades[static_cast<std::size_t>(shade)]; }
};

const Palette& light_palette();
const Palette& dark_palette();

} // namespace gridlens::viz
