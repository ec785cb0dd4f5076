#include <array>

#include "app/window/map_widget.hpp"
#include "app/window/panels/studies.hpp"
#include "app/window/widgets.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

void draw_transport(Ui& ui) {
    Playhead playhead = ui.state.playhead;
    if (ImGui::Button("Back")) ui.ask(act::step_playback, -1);
    ImGui::SameLine();
    if (ImGui::Button(playhead.playing ? "Pause###play" : "Play###play",
                      {button_width("Pause"), 0}))
        ui.ask(act::play_or_pause);
    ImGui::SameLine();
    if (ImGui::Button("Step")) ui.ask(act::step_playback, 1);

    const std::array<std::string, 3> strides{"line", "barrier", "block"};
    same_line_if_fits(button_width("line") + button_width("barrier") + button_width("block"));
    if (const auto stride =
            segments(ui, "stride", strides, static_cast<std::size_t>(playhead.stride))) {
        playhead.stride = static_cast<Stride>(*stride);
        ui.ask(act::set(&State::playhead, playhead));
    }
    hint(ui, "How far one step goes");
}

void draw_scrubbers(Ui& ui, const Replay& replay) {
    const Launch& launch = replay.block->outcome->run.launch;
    const float room = ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x;
    std::int64_t block = replay.block->log.block;
    if (scrubber("##block", block, launch.grid.count(), block_words(launch, block), 0.4F * room)) {
        const auto first = static_cast<ThreadId>(block * launch.block.count());
        ui.ask(act::select, thread_selection(launch, first, Scope::block));
    }
    ImGui::SameLine();
    Playhead playhead = ui.state.playhead;
    auto moment = static_cast<std::int64_t>(replay.index_of(playhead.moment));
    const std::int64_t moments = std::ssize(replay.moments);
    if (scrubber("##moment", moment, moments,
                 "step " + number_words(moment + 1) + " of " + number_words(moments),
                 0.6F * room)) {
        playhead.moment = static_cast<std::size_t>(moment);
        playhead.playing = false;
        ui.ask(act::set(&State::playhead, playhead));
    }
}

} // namespace

void PlaybackPanel::draw(Ui& ui) {
    const State& state = ui.state;
    if (!ready(ui, state.replay, state.replay.value != nullptr)) return;
    draw_transport(ui);
    draw_scrubbers(ui, *state.replay.value);
    if (!ready(ui, state.still, state.still.value != nullptr)) return;

    const Still& still = *state.still.value;
    line_link(ui, still.where);
    ImGui::SameLine();
    paragraph(ui, still.caption);
    remark(ui, "This is one legal order. A GPU may take another.");
    if (still.tiles.layers.empty()) {
        remark(ui, "The kernel has no shared memory: watch the matrices.");
        return;
    }
    const auto click = map_widget(ui, "tiles", {still.tiles}, camera, study_map_size(ui));
    if (!click || click->layer == nullptr) return;
    if (const ThreadId writer = click->layer->thread_at(click->site); writer != no_thread) {
        const Launch& launch = state.replay.value->block->outcome->run.launch;
        ui.ask(act::select, thread_selection(launch, writer));
    }
}

} // namespace gridlens::window
