#include "app/shown/picture.hpp"

#include "viz/layers.hpp"
#include "viz/views.hpp"

namespace gridlens {
namespace {

viz::Scene blank_scene(std::string why) { return {.axes = std::move(why)}; }

viz::Scene chosen_scene(const viz::SharedSubject& subject, const ViewChoice& choice,
                        Execution::Kind kind) {
    const Trace& trace = subject->trace;
    if (!choice.variable.empty()) {
        const auto found =
            std::ranges::find(trace.variables, choice.variable, &VariableTrace::name);
        if (found == trace.variables.end())
            return blank_scene("This run has no record of " + choice.variable + ".");
        return viz::variable_scene(subject,
                                   static_cast<std::size_t>(found - trace.variables.begin()));
    }
    const viz::View& view = *viz::find_view(choice.view);
    const auto uncounted = [](const BufferTrace& buffer) { return buffer.reads.empty(); };
    if (view.needs_read_counts && std::ranges::all_of(trace.buffers, uncounted))
        return blank_scene(kind == Execution::Kind::program
                               ? "F5 runs the program again, and counts its reads."
                               : "Reads were not counted in this run.");
    return view.make(subject);
}

void explain_emphasis(Overlay& overlay, viz::Emphasis emphasis, const std::string& meaning) {
    if (meaning.empty()) return;
    overlay.legend.push_back(
        {.text = meaning, .sample = viz::LegendEntry::Sample::emphasis, .emphasis = emphasis});
}

bool is_cut_off(const viz::Highlight& highlight, const viz::Layer& layer) {
    return layer.shows_one_slice() && !highlight.of_threads &&
           std::ranges::any_of(highlight.cells,
                               [&](const auto& cells) { return layer.spots_of(cells).empty(); });
}

} // namespace

ViewChoice view_of(const LessonStep& step) {
    switch (step.view) {
    case LessonView::coverage: return {"coverage"};
    case LessonView::memory: return {"memory"};
    case LessonView::result: return {"result"};
    case LessonView::blocks: return {"block"};
    case LessonView::warps: return {"warp"};
    case LessonView::lanes: return {"lane"};
    case LessonView::reads: return {"reads"};
    case LessonView::image: return {"image"};
    case LessonView::launches: return {"launches"};
    case LessonView::variable: break;
    }
    return {.variable = step.variable};
}

Picture make_picture(SharedOutcome outcome, const ViewChoice& choice,
                     std::optional<std::int64_t> slice) {
    const viz::SharedSubject subject =
        slice ? at_slice(outcome->subject, *slice) : outcome->subject;
    viz::Scene scene = chosen_scene(subject, choice, outcome->execution().kind);
    return {std::move(outcome), std::move(scene), !choice.variable.empty(), subject->slice};
}

std::vector<viz::LegendEntry> Overlay::legend_in(const viz::Scene& scene) const {
    std::vector<viz::LegendEntry> entries;
    for (viz::LegendEntry entry : legend) {
        bool shown = false, cut_off = false;
        for (const viz::Highlight& highlight : highlights)
            for (const viz::Layer& layer : scene.layers) {
                if (highlight.emphasis != entry.emphasis || !highlight.shows_on(layer)) continue;
                shown = true;
                cut_off = cut_off || is_cut_off(highlight, layer);
            }
        if (cut_off) entry.text += " (some outside this slice)";
        if (shown) entries.push_back(std::move(entry));
    }
    return entries;
}

void Overlay::add_cells(const viz::Subject& subject, std::span<const BufferCell> cells,
                        viz::Emphasis emphasis, const std::string& meaning) {
    if (cells.empty()) return;
    std::map<std::size_t, std::vector<Cell>> by_buffer;
    for (const auto& [buffer, cell] : cells) by_buffer[buffer].push_back(cell);
    for (const std::size_t buffer : viz::shown_buffers(subject))
        highlights.push_back({subject.launch.buffers[buffer].name, emphasis,
                              subject.slicings[buffer].boxes_of(by_buffer[buffer])});
    explain_emphasis(*this, emphasis, meaning);
}

void Overlay::add_history(const viz::Subject& subject, const CellHistory& history) {
    std::vector<BufferCell> rightly;
    for (const Feed& feed : history.fed)
        if (!std::ranges::binary_search(history.unexpected, feed.from))
            rightly.push_back(feed.from);
    for (const CellHistory::Relay& relay : history.relays)
        rightly.insert(rightly.end(), relay.cells.begin(), relay.cells.end());
    add_cells(subject, rightly, viz::Emphasis::read, "fed this cell");
    add_cells(subject, history.missing, viz::Emphasis::missed, "ought to have fed it");
    add_cells(subject, history.unexpected, viz::Emphasis::misread, "fed it wrongly");
}

void Overlay::add_threads(const viz::Subject& subject, std::span<const ThreadId> threads,
                          viz::Emphasis emphasis, const std::string& meaning) {
    if (threads.empty()) return;
    highlights.push_back(
        {viz::launch_layer_name(subject), emphasis, places_of(subject, threads), true});
    explain_emphasis(*this, emphasis, meaning);
}

} // namespace gridlens
