// The panels that study a run further, each of which has the session derive something for it.
#pragma once

#include <algorithm>
#include <memory>

#include "app/window/ui.hpp"

namespace gridlens::window {

/// The rest of the panel, or so much that the panel scrolls before a map gets too small to read.
inline ImVec2 study_map_size(const Ui& ui) {
    return {0, std::max(ImGui::GetContentRegionAvail().y,
                        (ui.state.presenting ? 130 : 170) * ui.scale)};
}

struct PlaybackPanel {
    viz::Camera camera;
    void draw(Ui& ui);
};

struct TrafficPanel {
    std::size_t chosen = 0;
    std::shared_ptr<const Traffic> chosen_in;
    Selection chosen_for;
    viz::Camera camera;
    void draw(Ui& ui);
};

void draw_diagram_list(Ui& ui);
/// In place of the matrices. There must be a drawing.
void draw_diagram(Ui& ui);

void draw_threads(Ui& ui);

struct ShapesPanel {
    viz::Camera camera;
    void draw(Ui& ui);
};

} // namespace gridlens::window
