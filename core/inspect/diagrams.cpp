#include "core/inspect/diagrams.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "core/inspect/requests.hpp"

namespace gridlens::inspect {
namespace {

SourceLine first_store_to(const ptx::Program& program, const BlockLog& log, const TileMap& map) {
    const std::uint64_t first = map.chunks[0].address;
    for (const Step& step : log.steps) {
        const ptx::Instruction& instruction = program.code[step.instruction];
        const auto covers = [&](std::uint64_t address) {
            return first - address < instruction.access_bytes();
        };
        if (instruction.is(ptx::Opcode::st) && std::ranges::any_of(step.addresses, covers))
            return line_in_kernel(program, instruction.location);
    }
    return program.source_line(program.declared);
}

SourceLine first_wait_in(const Pipeline& pipeline) {
    const auto ready = std::ranges::find(pipeline.periods, StageState::ready,
                                         [](const auto& period) { return period.stages[0].state; });
    return (ready != pipeline.periods.end() ? *ready : pipeline.periods.back()).where;
}

Diagram diagram_of(const ptx::Program& program, const Launch& launch, const Step& step) {
    const ptx::Instruction& instruction = program.code[step.instruction];
    Diagram diagram{.name = std::string(common_name(instruction)),
                    .where = line_in_kernel(program, instruction.location)};
    if (const std::optional<ptx::Transfer> transfer = ptx::transfer_of(instruction)) {
        diagram.title =
            fmt::format("{}{} {} {}", diagram.name, instruction.has("trans") ? ".trans" : "",
                        transfer->stores ? "to" : "from",
                        memory_name(program, launch, place_of(program, launch, step.addresses[0])));
    } else {
        const ptx::Product product = ptx::product_of(instruction).value();
        diagram.title = fmt::format("{} m{}n{}k{}", diagram.name, product.d.rows() / product.count,
                                    product.d.columns(), product.depth());
        diagram.subject = WarpInstruction{.is_product = true};
    }
    return diagram;
}

std::vector<Diagram> instruction_diagrams(const ptx::Program& program, const Launch& launch,
                                          const BlockLog& log) {
    std::vector<Diagram> diagrams;
    // By line and form, since a template's loop is many instructions.
    std::map<std::tuple<std::uint32_t, int, int, std::string>, std::size_t> numbers;
    for (std::size_t now = 0; now < log.steps.size(); ++now) {
        const Step& step = log.steps[now];
        const ptx::Instruction& instruction = program.code[step.instruction];
        if (!instruction.is(ptx::Opcode::locate, ptx::Opcode::mma, ptx::Opcode::wmma)) continue;
        const auto [file, line, called_from_line] = instruction.location;
        for (int warp = 0; warp * warp_lanes < launch.block.count(); ++warp) {
            if (!has_whole_warp(step, warp)) continue;
            const auto [number, added] = numbers.try_emplace(
                {file, line, called_from_line, instruction.name()}, diagrams.size());
            if (added) diagrams.push_back(diagram_of(program, launch, step));
            std::get<WarpInstruction>(diagrams[number->second].subject)
                .executions.push_back({now, warp});
        }
    }
    return diagrams;
}

} // namespace

std::vector<WarpStep> WarpInstruction::turns_of(int warp) const {
    if (std::ranges::count(executions, warp, &WarpStep::warp) == 0) warp = executions[0].warp;
    std::vector<WarpStep> turns;
    std::ranges::copy_if(executions, std::back_inserter(turns),
                         [&](WarpStep one) { return one.warp == warp; });
    return turns;
}

std::vector<Diagram> diagrams_of(const ptx::Program& program, const Launch& launch,
                                 const BlockLog& log) {
    std::vector<Diagram> diagrams = instruction_diagrams(program, launch, log);
    if (Pipeline pipeline = pipeline_of(program, launch, log); !pipeline.stages.empty())
        diagrams.push_back(
            {"stages", "stages of the copies", first_wait_in(pipeline), std::move(pipeline)});
    if (Rounds rounds = rounds_of(program, launch, log); !rounds.rounds.empty())
        diagrams.push_back(
            {"rounds", "rounds between barriers", rounds.rounds.back().where, std::move(rounds)});
    const auto name_at = [&](std::uint64_t address) {
        return memory_name(program, launch, place_of(program, launch, address));
    };
    for (TileMap& map : tile_maps(program, launch, log)) {
        const std::string name = name_at(map.chunks[0].address);
        const std::string title = name + ", copied from " + name_at(map.chunks[0].origin);
        diagrams.push_back({name, title, first_store_to(program, log, map), std::move(map)});
    }
    diagrams.push_back({"divergence", "divergence: which lanes ran",
                        program.source_line(program.declared),
                        divergence_of(program, launch, log)});

    std::map<std::string, int> uses;
    for (Diagram& diagram : diagrams)
        if (const int use = ++uses[diagram.name]; use > 1) diagram.name += fmt::format("-{}", use);
    return diagrams;
}

const Diagram& diagram_to_show(const std::vector<Diagram>& diagrams, std::string_view name) {
    auto found = std::ranges::find(diagrams, name, &Diagram::name);
    if (found == diagrams.end())
        found = std::ranges::find_if(diagrams, [](const Diagram& diagram) {
            const auto* instruction = std::get_if<WarpInstruction>(&diagram.subject);
            return instruction != nullptr && instruction->is_product;
        });
    return found != diagrams.end() ? *found : diagrams.front();
}

} // namespace gridlens::inspect
