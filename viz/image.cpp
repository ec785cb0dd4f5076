// The buffers as the pictures that they hold, beside the expected one.
#include <cmath>

#include <fmt/format.h>

#include "viz/layers.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

constexpr std::int64_t colours = 3;

/// The values that are drawn black and white.
struct Range {
    double black = 0, white = 1;

    [[nodiscard]] std::uint8_t level_of(double value) const {
        const double share = (value - black) / (white - black);
        return static_cast<std::uint8_t>(std::lround(255 * (share > 0 ? std::min(share, 1.0) : 0)));
    }
};

/// One image of a buffer: three slices as red, green and blue, or one as grey.
struct Image {
    SharedSubject subject;
    std::size_t buffer = 0;
    const CellResults* expected = nullptr; ///< unless it is null, its values stand for the buffer's
    std::int64_t first_slice = 0, channels = 1;

    [[nodiscard]] const Layout& layout() const { return subject->launch.buffers[buffer].layout; }
    [[nodiscard]] Cell cell_at(Cell at, std::int64_t channel = 0) const {
        return subject->slicings[buffer].cell_at({at, first_slice + channel});
    }
    /// Nothing for junk.
    [[nodiscard]] std::optional<double> value_at(Cell cell) const {
        if (expected != nullptr)
            return static_cast<double>(expected->expected[layout().number_of(cell)]);
        const std::int64_t element = layout().element_at(cell);
        if (holds_junk(*subject, buffer, element)) return std::nullopt;
        return load_element(layout().type, subject->trace.buffers[buffer].content.span(), element);
    }
};

Image image_of(const SharedSubject& subject, std::size_t buffer) {
    const Slicing& slicing = subject->slicings[buffer];
    if (subject->slice && subject->follows(buffer))
        return {subject, buffer, nullptr, *subject->slice};
    const std::int64_t planes = slicing.is_tensor() ? slicing.leading().back() : 1;
    return {subject, buffer, nullptr, 0,
            planes == colours || (planes > colours && slicing.by_channel()) ? colours : 1};
}

/// From 0 to 1, or to 255, if that fits. Otherwise from the least value to the greatest.
Range range_of(const Image& image) {
    Range found{0, 0};
    for (std::int64_t number = 0; number < image.layout().cells(); ++number)
        if (const auto value =
                image.value_at(image.layout().cell_numbered(static_cast<std::size_t>(number)));
            value && std::isfinite(*value))
            found = {std::min(found.black, *value), std::max(found.white, *value)};
    const bool of_bytes =
        image.layout().type == ElementType::uint8 || (found.white > 127 && found.white < 256);
    return {found.black, of_bytes ? 255 : std::max(found.white, 1.0)};
}

Layer pixel_layer(const Image& image, Range range) {
    const Slicing& slicing = image.subject->slicings[image.buffer];
    const std::string& name = image.subject->launch.buffers[image.buffer].name;
    Layer layer{.name = image.expected != nullptr ? "expected " + name : name,
                .subtitle = image.channels > 1    ? "in colour"
                            : slicing.is_tensor() ? slicing.name_of(image.first_slice) + " in grey"
                                                  : "in grey",
                .buffer = image.buffer,
                .mosaic = {slicing.matrix()},
                .matrix = slicing.matrix()};
    layer.subtitle += fmt::format(", {:.3g} to {:.3g}", range.black, range.white);
    layer.pixel = [image, range](Site site) -> std::optional<Color> {
        std::array<std::uint8_t, colours> levels{};
        for (std::int64_t channel = 0; channel < colours; ++channel) {
            const std::optional<double> value =
                image.value_at(image.cell_at(site.at, channel % image.channels));
            if (!value) return std::nullopt;
            levels[static_cast<std::size_t>(channel)] = range.level_of(*value);
        }
        return Color{levels[0], levels[1], levels[2]};
    };
    layer.shades = layer.mosaic.shaded(
        [&](Site site) { return layer.pixel(site) ? Shade::read : Shade::missing; });
    layer.cell_at = [image](Site site) { return image.cell_at(site.at); };
    layer.label = [image](Site site) -> std::optional<Label> {
        const std::optional<double> value = image.value_at(image.cell_at(site.at));
        return value && image.channels == 1 ? std::optional(Label{*value}) : std::nullopt;
    };
    layer.tip = [image](Site site) {
        Tip tip = element_tip(*image.subject, image.buffer,
                              image.layout().element_at(image.cell_at(site.at)));
        std::string values;
        for (std::int64_t channel = 0; channel < image.channels; ++channel)
            values += fmt::format("{}{:.4g}", channel > 0 ? ", " : "",
                                  image.value_at(image.cell_at(site.at, channel)).value_or(NAN));
        if (image.channels > 1) tip.facts.insert(tip.facts.begin(), {"red, green, blue", values});
        return tip;
    };
    layer.relocate = [image](SliceBox cells) {
        const bool shown =
            cells.slice >= image.first_slice && cells.slice < image.first_slice + image.channels;
        return shown ? std::vector<SliceBox>{{cells.box}} : std::vector<SliceBox>{};
    };
    return layer;
}

} // namespace

Scene image_scene(const SharedSubject& subject) {
    Scene scene{.title = "Image", .axes = "→ x   ↓ y", .flexible = true};
    std::vector<std::size_t> buffers = shown_buffers(*subject);
    std::ranges::stable_partition(
        buffers, [&](std::size_t buffer) { return subject->report.cells_of(buffer) != nullptr; });
    for (const std::size_t buffer : buffers) {
        if (subject->launch.buffers[buffer].layout.rank() == 1) continue;
        const Image image = image_of(subject, buffer);
        Image wanted = image;
        if (const CellResults* cells = subject->report.cells_of(buffer);
            cells && !cells->expected.empty())
            wanted.expected = cells;
        const Range range = range_of(wanted);
        scene.layers.push_back(pixel_layer(image, range));
        if (wanted.expected != nullptr) scene.layers.push_back(pixel_layer(wanted, range));
    }
    if (scene.layers.empty()) scene.axes = "This launch has only vectors, and no image.";
    explain_shade(scene, Shade::missing, "pixels " + missed_words(*subject));
    return scene;
}

} // namespace gridlens::viz
