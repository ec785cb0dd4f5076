// A scene as a widget: textured heatmaps with their legend, zoom, pan, hover and click.
#pragma once

#include <optional>

#include "app/window/ui.hpp"

namespace gridlens::window {

struct MapContent {
    const viz::Scene& scene;
    const Overlay* overlay = nullptr;
    const viz::Scene* twin = nullptr; ///< shown beside it, with the same camera
    std::optional<std::pair<std::size_t, viz::Site>> reveal; ///< of a buffer, to pan into view
    float least_legend_height = 0; ///< so that a selection does not move the heatmaps
};

struct MapClick {
    const viz::Layer* layer = nullptr; ///< null between the heatmaps
    viz::Site site;
};

/// Takes `size`, or where that is zero all the room that is left.
std::optional<MapClick> map_widget(Ui& ui, const char* id, const MapContent& content,
                                   viz::Camera& camera, ImVec2 size = {});

} // namespace gridlens::window
