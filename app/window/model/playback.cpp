#include "app/window/model/playback.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "app/window/model/actions.hpp"
#include "app/window/model/drawings.hpp"
#include "core/check/words.hpp"

namespace gridlens::window {
namespace {

using viz::Emphasis;
using viz::Shade;

struct TileState {
    bool inspect::TileCell::* holds;
    Shade shade;
    const char* meaning;
};

/// A cell shows the first of these that holds.
constexpr TileState tile_states[]{
    {&inspect::TileCell::raced, Shade::raced, "raced"},
    {&inspect::TileCell::read_unfilled, Shade::missing, "read while empty"},
    {&inspect::TileCell::in_flight, in_flight_shade, "in flight"},
    {&inspect::TileCell::written_now, Shade::repeated, "written"},
    {&inspect::TileCell::read_now, Shade::good, "read"},
    {&inspect::TileCell::filled, Shade::read, "from before"},
};

const TileState* state_of(const inspect::TileCell& cell) {
    const auto* state =
        std::ranges::find_if(tile_states, [&](const TileState& one) { return cell.*one.holds; });
    return state == std::end(tile_states) ? nullptr : state;
}

viz::Layer tile_layer(const SharedOutcome& outcome, inspect::Tile from) {
    const auto tile = std::make_shared<const inspect::Tile>(std::move(from));
    const auto cell_at = [tile](Cell spot) -> const inspect::TileCell* {
        const auto element = static_cast<std::size_t>(spot.row * tile->shape.columns + spot.column);
        return element < tile->cells.size() ? &tile->cells[element] : nullptr;
    };
    viz::Layer layer{.name = tile->name, .matrix = {{}, {tile->shape.rows(), tile->shape.columns}}};
    layer.shades = viz::Pyramid::of(layer.matrix, [&](Cell spot) {
        if (cell_at(spot) == nullptr) return Shade::nothing;
        const TileState* state = state_of(*cell_at(spot));
        return state != nullptr ? state->shade : Shade::idle;
    });
    layer.label = [cell_at](viz::Site site) -> std::optional<viz::Label> {
        const inspect::TileCell* cell = cell_at(site.at);
        if (cell == nullptr || !cell->filled || std::isnan(cell->value)) return std::nullopt;
        return viz::Label{cell->value};
    };
    layer.thread_at = [cell_at](viz::Site site) {
        return cell_at(site.at) != nullptr ? cell_at(site.at)->writer : no_thread;
    };
    layer.tip = [cell_at, tile, outcome](viz::Site site) {
        const inspect::TileCell* cell = cell_at(site.at);
        if (cell == nullptr) return viz::Tip{};
        const Run& run = outcome->run;
        const inspect::Place place{.region = tile->region, .element = cell - tile->cells.data()};
        const TileState* state = state_of(*cell);
        viz::Tip tip{to_string(*run.program, run.launch, place),
                     {{"state", state != nullptr ? state->meaning : "empty"}}};
        if (!cell->filled) return tip;
        if (!std::isnan(cell->value))
            tip.facts.push_back({"value", fmt::format("{:.6g}", cell->value)});
        tip.facts.push_back({"written by", thread_words(run.launch, cell->writer)});
        return tip;
    };
    return layer;
}

viz::Scene tile_scene(const SharedOutcome& outcome, std::vector<inspect::Tile> tiles) {
    viz::Scene scene{.title = "Shared memory", .axes = "", .flexible = true, .stretches = true};
    for (inspect::Tile& tile : tiles)
        if (!tile.cells.empty()) scene.layers.push_back(tile_layer(outcome, std::move(tile)));
    for (const TileState& state : tile_states)
        viz::explain_shade(scene, state.shade, state.meaning);
    viz::explain_shade(scene, Shade::idle, "empty");
    return scene;
}

Overlay overlay_for(const LoggedBlock& block, const inspect::Frame& frame) {
    const Launch& launch = block.outcome->run.launch;
    std::vector<BufferCell> earlier, read, written, stray;
    for (const inspect::Touch& touch : frame.touches) {
        const Layout& layout = launch.buffers[touch.buffer].layout;
        const BufferCell cell{touch.buffer, layout.cell_at(touch.element)};
        // With tiles, what a phase fetched is the point; without, there is only one long phase.
        const bool fresh = frame.tiles.empty() ? touch.latest : touch.now;
        if (!layout.contains(cell.cell))
            stray.push_back(cell);
        else if (touch.written)
            written.push_back(cell);
        else
            (fresh ? read : earlier).push_back(cell);
    }
    std::vector<ThreadId> running;
    running.reserve(frame.threads.size());
    for (const std::uint16_t thread : frame.threads)
        running.push_back(static_cast<ThreadId>(block.log.block * launch.block.count() + thread));

    const viz::Subject& subject = *block.outcome->subject;
    Overlay overlay;
    overlay.add_cells(subject, earlier, Emphasis::earlier, "read earlier");
    overlay.add_cells(subject, read, Emphasis::read, "just read, or stored");
    overlay.add_cells(subject, written, Emphasis::read, read.empty() ? "stored" : "");
    overlay.add_cells(subject, stray, Emphasis::misread, "stray access");
    overlay.add_threads(subject, running, Emphasis::related, "running");
    return overlay;
}

std::string caption_for(const Replay& replay, std::size_t index, const inspect::Frame& frame) {
    const inspect::Moment& moment = replay.moments[index];
    const std::size_t barriers = replay.moments.back().phase;
    const std::string threads = counted(std::ssize(frame.threads), "thread");
    if (index + 1 == replay.moments.size())
        return replay.block->log.truncated ? "The block goes on, too long to follow further."
                                           : "The block has ended.";
    if (moment.ends_phase)
        return fmt::format("{} at barrier {} of {}.", threads, moment.phase + 1, barriers);
    if (moment.several_lines)
        return fmt::format("{} ran on from it, up to barrier {} of {}.", threads, moment.phase + 1,
                           barriers);
    if (moment.phase == 0) return threads + " ran it.";
    return fmt::format("{} ran it, after barrier {} of {}.", threads, moment.phase, barriers);
}

} // namespace

std::size_t Replay::index_of(std::size_t moment) const {
    if (moment != Playhead::first_barrier) return std::min(moment, moments.size() - 1);
    return static_cast<std::size_t>(std::ranges::find_if(moments, &inspect::Moment::ends_phase) -
                                    moments.begin());
}

std::optional<std::size_t> Replay::next(const Playhead& from, int direction) const {
    const auto is_stop = [&](std::size_t index) {
        if (from.stride == Stride::block) return index + 1 == moments.size();
        return from.stride == Stride::line || moments[index].ends_phase;
    };
    // Going back from 0 wraps around, and so ends the loop too.
    const auto by = static_cast<std::size_t>(direction);
    for (std::size_t index = index_of(from.moment) + by; index < moments.size(); index += by)
        if (is_stop(index)) return index;
    return std::nullopt;
}

Replay make_replay(SharedBlock block, const Control& control) {
    auto moments = inspect::moments_of(*block->outcome->run.program, block->log, control);
    if (moments.empty()) moments.push_back({.ends_phase = true});
    return {std::move(block), std::move(moments)};
}

Still make_still(const Replay& replay, std::size_t moment, const Control& control) {
    const LoggedBlock& block = *replay.block;
    const Run& run = block.outcome->run;
    const std::size_t index = replay.index_of(moment);
    inspect::Frame frame =
        inspect::frame_after(*run.program, run.launch, block.log, replay.moments[index], control);
    Still still{.where = replay.moments[index].where,
                .caption = caption_for(replay, index, frame),
                .overlay = overlay_for(block, frame)};
    still.tiles = tile_scene(block.outcome, std::move(frame.tiles));
    return still;
}

void act::advance(State& state, int direction) {
    // Until the selected block has been logged, there is no telling where the next stop is.
    if (!state.block.current() || !state.replay.current()) return;
    const Replay& replay = *state.replay.value;
    if (replay.block != state.block.value) return;

    Playhead& playhead = state.playhead;
    if (const auto moment = replay.next(playhead, direction)) {
        playhead.moment = *moment;
        return;
    }
    const Launch& launch = replay.block->outcome->run.launch;
    const std::int64_t block = replay.block->log.block + direction;
    if (block < 0 || block >= launch.grid.count()) {
        playhead.playing = false;
        return;
    }
    select(state, thread_selection(launch, static_cast<ThreadId>(block * launch.block.count()),
                                   Scope::block));
    if (direction < 0 || playhead.stride == Stride::block)
        playhead.moment = Playhead::last;
    else
        playhead.moment = playhead.stride == Stride::line ? 0 : Playhead::first_barrier;
}

void act::step_playback(State& state, int direction) {
    state.playhead.playing = false;
    advance(state, direction);
}

void act::play_or_pause(State& state) {
    Playhead& playhead = state.playhead;
    playhead.playing = !playhead.playing;
    if (playhead.playing && state.replay.value && !state.replay.value->next(playhead, 1))
        playhead.moment = 0;
}

} // namespace gridlens::window
