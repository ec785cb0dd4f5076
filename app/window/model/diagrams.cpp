#include "app/window/model/diagrams.hpp"

#include <fmt/format.h>

#include "app/window/model/drawings.hpp"
#include "core/inspect/requests.hpp"

namespace gridlens::window {

Diagrams make_diagrams(SharedBlock block) {
    const Run& run = block->outcome->run;
    auto list = inspect::diagrams_of(*run.program, run.launch, block->log);
    return {std::move(block), std::move(list)};
}

Drawing make_drawing(const Diagrams& diagrams, const DiagramChoice& choice, ThreadId selected) {
    const auto& [outcome, log] = *diagrams.block;
    const inspect::Diagram& diagram = inspect::diagram_to_show(diagrams.list, choice.name);
    Drawing drawing{outcome, diagram.name, diagram.where};
    const auto choose_turn = [&](std::size_t turns) {
        drawing.turns = turns;
        return drawing.turn = std::min(choice.turn, turns - 1);
    };
    const auto choose_page = [&](std::size_t count, std::size_t legible) {
        const std::size_t first =
            legible * choose_turn(std::max<std::size_t>((count + legible - 1) / legible, 1));
        if (count > legible)
            drawing.turn_words = fmt::format("part {} of {}", drawing.turn + 1, drawing.turns);
        return Page{first, std::min(first + legible, count),
                    static_cast<ThreadId>(log.block * outcome->run.launch.block.count())};
    };
    constexpr std::size_t legible_tile_rows = 32, legible_rounds = 12, legible_passages = 24;
    if (const auto* map = std::get_if<inspect::TileMap>(&diagram.subject)) {
        const std::vector<inspect::TileMap> bands = bands_of(*map, legible_tile_rows);
        draw_tile(drawing, bands[choose_page(bands.size(), 1).first]);
    }
    if (const auto* rounds = std::get_if<inspect::Rounds>(&diagram.subject))
        draw_rounds(drawing, *rounds, choose_page(rounds->rounds.size(), legible_rounds));
    if (const auto* divergence = std::get_if<inspect::Divergence>(&diagram.subject))
        draw_divergence(drawing, *divergence,
                        choose_page(divergence->passages.size(), legible_passages));
    if (const auto* pipeline = std::get_if<inspect::Pipeline>(&diagram.subject))
        draw_stages(drawing, *pipeline);
    if (const auto* instruction = std::get_if<inspect::WarpInstruction>(&diagram.subject)) {
        const std::int64_t threads = outcome->run.launch.block.count();
        const std::vector<inspect::WarpStep> turns = instruction->turns_of(
            selected == no_thread ? 0 : static_cast<int>(selected % threads / inspect::warp_lanes));
        const inspect::WarpStep at = turns[choose_turn(turns.size())];
        drawing.has_fragments = true;
        drawing.turn_words = fmt::format("warp {}", at.warp);
        if (turns.size() > 1)
            drawing.turn_words += fmt::format(", turn {} of {}", drawing.turn + 1, drawing.turns);
        const WarpView view{static_cast<ThreadId>(log.block * threads +
                                                  std::int64_t{at.warp} * inspect::warp_lanes),
                            selected, choice.labels};
        if (instruction->is_product)
            draw_product(drawing, inspect::held_product(*outcome->run.program, log, at), view);
        else
            draw_transfer(drawing, inspect::moved_matrix(*outcome->run.program, log, at), view);
        if (choice.labels == FragmentLabels::values)
            drawing.caption += " Zoom in if no values show.";
    }
    return drawing;
}

} // namespace gridlens::window
