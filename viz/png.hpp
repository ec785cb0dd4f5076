// Scenes as PNG files, made with no display.
#pragma once

#include <span>
#include <string>

#include "core/check/report.hpp"
#include "viz/arrange.hpp"

namespace gridlens::viz {

/// The words above the heatmaps. Long ones are wrapped.
struct Caption {
    std::string title;   ///< the case's name
    std::string summary; ///< the first cause or finding, or that there is none
};

/// The bytes of a PNG file with coverage, result and memory, each with its axes and legend.
/// Slices stand side by side, unless there are very many and one has a finding to show.
std::string heatmaps_png(const Launch& launch, const Trace& trace, const Report& report,
                         const Caption& caption);

/// A scene as the window shows it.
struct Exhibit {
    const Scene* scene = nullptr;
    std::vector<Highlight> highlights;
    std::vector<LegendEntry> more_legend; ///< for the highlights
    Camera camera;
};

/// The bytes of a PNG file with the exhibits two to a row.
std::string exhibits_png(std::span<const Exhibit> exhibits, const Caption& caption,
                         const Palette& palette);

} // namespace gridlens::viz
