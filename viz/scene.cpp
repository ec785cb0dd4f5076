#include "viz/scene.hpp"

#include <cmath>

#include <fmt/format.h>

namespace gridlens::viz {

std::vector<Box> Layer::spots_of(const SliceBox& cells) const {
    std::vector<Box> spots;
    for (const SliceBox& sites : relocate ? relocate(cells) : std::vector{cells})
        if (const Box box = mosaic.spots_of(sites); !box.empty()) spots.push_back(box);
    return spots;
}

void explain_shade(Scene& scene, Shade shade, const std::string& text) {
    std::int64_t count = 0;
    for (const Layer& layer : scene.layers) count += layer.shades.count(shade);
    if (count == 0) return;
    // The quiet shades are background, and their number says nothing about the kernel.
    scene.legend.push_back(
        {.text = shade <= Shade::read ? text : text + ": " + count_text(count), .shade = shade});
}

std::string count_text(std::int64_t count) {
    std::string text = std::to_string(count);
    for (auto place = std::ssize(text) - 3; place > (count < 0 ? 1 : 0); place -= 3)
        text.insert(static_cast<std::size_t>(place), ",");
    return text;
}

std::string number_within(double value, int characters) {
    const auto fits = [&](const std::string& text) { return std::ssize(text) <= characters; };
    if (std::abs(value) < 1e15 && value == std::floor(value)) {
        std::string whole = fmt::format("{}", static_cast<std::int64_t>(value));
        if (fits(whole)) return whole;
        if (std::abs(value) < 1e4) return {};
    }
    // Trailing zeros stay, and there are two digits at least, so that 0.999 never reads as 1.
    for (int digits = std::abs(value) < 100 ? 3 : 4; digits > 1; --digits) {
        std::string text = fmt::format("{:#.{}g}", value, digits);
        if (fits(text)) return text;
        if (const std::size_t zero = value < 0 ? 1 : 0; text.compare(zero, 2, "0.") == 0)
            if (fits(text.erase(zero, 1))) return text;
    }
    return {};
}

} // namespace gridlens::viz
