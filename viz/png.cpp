#include "viz/png.hpp"

#include "viz/bitmap.hpp"
#include "viz/draw.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

constexpr float sheet_scale = 1.25F;
constexpr float sheet_margin = 32;
constexpr Font heading_font{Face::bold, 34};
constexpr Font section_font{Face::bold, 26};
constexpr Font summary_font{Face::text, 22};
constexpr std::size_t most_caption_lines = 8;
constexpr std::int64_t most_slices_on_a_sheet = 64;

std::vector<std::string_view> wrapped(Painter& painter, std::string_view text, Font font,
                                      float width) {
    std::vector<std::string_view> lines;
    while (!text.empty() && lines.size() < most_caption_lines) {
        const auto word_end = [&](std::size_t from) {
            return std::min(text.find_first_of(" \n", from), text.size());
        };
        std::size_t end = word_end(0);
        while (end < text.size() && text[end] != '\n' &&
               painter.width_of(text.substr(0, word_end(end + 1)), font) <= width)
            end = word_end(end + 1);
        lines.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

/// Returns the height that it took.
float draw_caption(Painter& painter, const Caption& caption, float width) {
    float y = sheet_margin * 0.75F;
    std::string summary = caption.summary;
    std::erase(summary, '`');
    for (const auto& [text, font] : {std::pair{std::string_view(caption.title), heading_font},
                                     std::pair{std::string_view(summary), summary_font}})
        for (const std::string_view line : wrapped(painter, text, font, width)) {
            painter.text({sheet_margin, y}, line, font, painter.palette().ink);
            y += font.height + 3;
        }
    return y + sheet_margin / 2;
}

void draw_exhibit(Painter& painter, const Exhibit& exhibit, Rect area) {
    const Scene& scene = *exhibit.scene;
    const Palette& palette = painter.palette();
    painter.fill({area.left, area.top, area.right, area.top + 1}, palette.rule);
    painter.text({area.left, area.top + 10}, scene.title, section_font, palette.ink);
    painter.text({area.right - painter.width_of(scene.axes, summary_font), area.top + 13},
                 scene.axes, summary_font, palette.quiet_ink);
    area.top += section_font.height + 12;

    std::vector<LegendEntry> legend = scene.legend;
    legend.insert(legend.end(), exhibit.more_legend.begin(), exhibit.more_legend.end());
    const float legend_top = area.bottom - legend_height(painter, legend, area.width());
    draw_legend(painter, legend, {area.left, legend_top, area.right, area.bottom});
    area.bottom = legend_top - sheet_margin / 2;

    Camera camera = exhibit.camera;
    for (const Placement& placement : arrange({&scene, area, sheet_scale}, camera))
        draw_map(painter, placement, exhibit.highlights);
}

} // namespace

std::string exhibits_png(std::span<const Exhibit> exhibits, const Caption& caption,
                         const Palette& palette) {
    const bool alone = exhibits.size() == 1;
    const float width = alone ? 1200 : 1600;
    const float row_height = exhibits.size() > 2 ? 680 : 900;
    const float room = width - 2 * sheet_margin;
    Bitmap ruler(0, 0, palette, sheet_scale);
    const float top = draw_caption(ruler, caption, room);
    const auto top_of = [&](std::size_t row) { return top + row_height * static_cast<float>(row); };

    Bitmap sheet(static_cast<int>(width), static_cast<int>(top_of((exhibits.size() + 1) / 2)),
                 palette, sheet_scale);
    draw_caption(sheet, caption, room);
    for (std::size_t index = 0; index < exhibits.size(); ++index) {
        Rect area{sheet_margin, top_of(index / 2), width - sheet_margin,
                  top_of(index / 2 + 1) - sheet_margin / 2};
        if (index % 2 == 1)
            area.left = width / 2 + sheet_margin;
        else if (index + 1 < exhibits.size())
            area.right = width / 2 - sheet_margin;
        draw_exhibit(sheet, exhibits[index], area);
    }
    return sheet.png();
}

std::string heatmaps_png(const Launch& launch, const Trace& trace, const Report& report,
                         const Caption& caption) {
    SharedSubject subject = make_subject(launch, trace, report);
    if (!subject->troubled.empty() &&
        subject->slicings[*subject->stepped].count() > most_slices_on_a_sheet)
        subject = at_slice(subject, subject->troubled.front());
    const Scene coverage = coverage_scene(subject);
    const Scene result = result_scene(subject);
    const Scene memory = memory_scene(subject);
    const Exhibit exhibits[]{{&coverage}, {&result}, {&memory}};
    return exhibits_png(exhibits, caption, light_palette());
}

} // namespace gridlens::viz
