#include "viz/palette.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace gridlens::viz {
namespace {

struct ShadeColors {
    Shade shade;
    std::uint32_t light, dark;
};

constexpr ShadeColors plain_shades[]{
    {Shade::beyond, 0xF1EFEA, 0x202125},      {Shade::padding, 0xE4E1D8, 0x2E2D2B},
    {Shade::idle, 0xDDE0E5, 0x343943},        {Shade::untouched, 0xC6CBD3, 0x464C58},
    {Shade::read, 0xD3E6F3, 0x243B50},        {Shade::unchecked, 0xA9BDD0, 0x56708A},
    {Shade::good, 0x7DB7E8, 0x3A7DBD},        {Shade::repeated, 0x3A80C4, 0x7DB7E8},
    {Shade::missing, 0xFADB5F, 0xF7DC6B},     {Shade::uninitialized, 0x6B5A16, 0x7FD6B9},
    {Shade::stray_read, 0xF08C1E, 0xF0982E},  {Shade::raced, 0x552583, 0xD9B8FF},
    {Shade::stray_write, 0xB81D13, 0xE0422F},
};

// Paul Tol's "light" scheme, which he designed for labelled cells and for colour-blind readers.
constexpr std::uint32_t category_colors[category_count]{0x77AADD, 0xEEDD88, 0x44BB99, 0xFFAABB,
                                                        0x99DDFF, 0xAAAA00, 0xEE8866, 0xBBCC33};

void lay_ramp(Palette& palette, Shade first, std::initializer_list<std::uint32_t> stops) {
    const auto last = static_cast<double>(stops.size() - 1);
    for (std::size_t step = 0; step < ramp_steps; ++step) {
        const double place = last * static_cast<double>(step) / (ramp_steps - 1);
        const double below = std::min(std::floor(place), last - 1);
        const std::uint32_t* stop = stops.begin() + static_cast<std::size_t>(below);
        palette.shades[static_cast<std::size_t>(first) + step] =
            mix(rgb(stop[0]), rgb(stop[1]), place - below);
    }
}

Palette with_shades(Palette palette, std::uint32_t ShadeColors::* theme) {
    palette.shades.fill(palette.paper.faded(0));
    for (const ShadeColors& entry : plain_shades)
        palette.shades[static_cast<std::size_t>(entry.shade)] = rgb(entry.*theme);
    for (int number = 0; number < category_count; ++number)
        palette.shades[static_cast<std::size_t>(category_shade(number))] =
            mix(rgb(category_colors[number]), palette.paper, 0.25);
    constexpr int tones = lane_shades / category_count;
    for (int lane = 0; lane < lane_shades; ++lane)
        palette.shades[static_cast<std::size_t>(lane_shade(lane))] =
            mix(rgb(category_colors[lane / tones]), rgb(0xFFFFFF), 0.6 - 0.2 * (lane % tones));
    if (theme == &ShadeColors::light) {
        lay_ramp(palette, Shade::first_amount, {0xE3F2DC, 0x8FD0BE, 0x3E9BC0, 0x1F4690});
        lay_ramp(palette, Shade::first_error, {0xF08A5D, 0xD9482B, 0xA3170F});
    } else {
        lay_ramp(palette, Shade::first_amount, {0x24407A, 0x2F86AE, 0x7CC8B8, 0xE3F2DC});
        lay_ramp(palette, Shade::first_error, {0xC65A2C, 0xEE6340, 0xFF9070});
    }
    return palette;
}

} // namespace

Color mix(Color from, Color to, double fraction) {
    const auto channel = [fraction](std::uint8_t a, std::uint8_t b) {
        return static_cast<std::uint8_t>(std::lround(a + (b - a) * fraction));
    };
    return {channel(from.red, to.red), channel(from.green, to.green), channel(from.blue, to.blue),
            channel(from.alpha, to.alpha)};
}

Color ink_on(Color ground) {
    const int lightness = (3 * ground.red + 6 * ground.green + ground.blue) / 10;
    return lightness > 135 ? rgb(0x16202B) : rgb(0xFFFFFF);
}

Shade category_shade(std::int64_t number) {
    return static_cast<Shade>(static_cast<int>(Shade::first_category) + number % category_count);
}

Shade lane_shade(std::int64_t number) {
    return static_cast<Shade>(static_cast<int>(Shade::first_lane) + number % lane_shades);
}

Shade ramp_shade(Shade first, double fraction) {
    const double within = fraction < 1 ? std::max(fraction, 0.0) : 1; // NaN counts as the most
    return static_cast<Shade>(static_cast<int>(first) + std::lround(within * (ramp_steps - 1)));
}

const Palette& light_palette() {
    static const Palette palette = with_shades({.paper = rgb(0xFFFFFF),
                                                .panel = rgb(0xF5F6F8),
                                                .rule = rgb(0xD9DDE3),
                                                .ink = rgb(0x1B2430),
                                                .quiet_ink = rgb(0x5E6877),
                                                .accent = rgb(0x1565C0),
                                                .alarm = rgb(0xB81D13),
                                                .caution = rgb(0x9A6200)},
                                               &ShadeColors::light);
    return palette;
}

const Palette& dark_palette() {
    static const Palette palette = with_shades({.paper = rgb(0x14171C),
                                                .panel = rgb(0x1C2027),
                                                .rule = rgb(0x323843),
                                                .ink = rgb(0xE6EAF0),
                                                .quiet_ink = rgb(0x99A3B2),
                                                .accent = rgb(0x6CB2F5),
                                                .alarm = rgb(0xFF7B66),
                                                .caution = rgb(0xF2C14E)},
                                               &ShadeColors::dark);
    return palette;
}

} // namespace gridlens::viz
