#include "core/check/notes.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/check/findings.hpp"
#include "core/check/phrases.hpp"
#include "core/engine/limits.hpp"

namespace gridlens {

std::vector<std::string> notes_for(const Trace& trace) {
    std::vector<std::string> notes;
    if (trace.early_exit && !early_exit_did_harm(trace))
        notes.push_back(fmt::format(
            "{} never reached the barrier at {}, and left the kernel at line {}. A GPU does not "
            "wait for threads that have left, and none then read unwritten shared memory. Still, a "
            "__syncthreads() belongs where all threads of a block reach it.",
            counted(static_cast<std::int64_t>(trace.early_exit->threads), "thread"),
            to_string(trace.early_exit->barrier.where), trace.early_exit->exit.where.line));
    std::set<std::string> told;
    for (const Fault& read : trace.harmless) {
        // Local memory only looks unset, and library code shuffles at the edges as a matter of
        // course.
        if (read.space == Space::local || read.space == Space::none ||
            !told.insert(read.memory).second)
            continue;
        notes.push_back(fmt::format(
            "{} reads {} of {}, but other junk there changes nothing.", to_string(read.party.where),
            read.kind == FindingKind::padding_read ? "the padding" : "unset cells",
            name_words(read.memory)));
    }
    if (trace.printed_truncated)
        notes.push_back(fmt::format("Only the first {} of what the kernel printed were kept.",
                                    counted(max_printed_bytes, "byte")));
    return notes;
}

std::string partly_written_note(const Buffer& buffer, const CellResults& cells) {
    return fmt::format("The kernel wrote {} of the {} of {}.", number_words(cells.unchecked),
                       counted(std::ssize(cells.states), "cell"), name_words(buffer.name));
}

std::string unjudged_words(std::vector<std::string> names, std::string_view remedy) {
    for (std::string& name : names) name = name_words(name);
    return fmt::format("The values of {} were not judged. {}", listed(std::move(names)), remedy);
}

std::vector<std::string> undecided_words(const Buffer& buffer, const CellResults& cells,
                                         const Expected& expected, const Tolerance& tolerance) {
    const std::string name = name_words(buffer.name);
    if (tolerance.admits_anything())
        return {fmt::format("The tolerance is so wide that a wrong {} would fit it, so its values "
                            "were not judged. Remove `tolerance`, or give a smaller one.",
                            name)};
    std::int64_t beside = 0;
    for (std::size_t cell = 0; cell < expected.left_alone.size(); ++cell)
        beside += expected.left_alone[cell] != 0 && cells.states[cell] == CellState::unchecked;
    std::vector<std::string> sentences;
    if (beside > 0)
        sentences.push_back(fmt::format(
            "The reference leaves {} of {} alone, but the code under test does not, so there is "
            "nothing to judge by. Add fill = 0 to {}, or the value that is due there.",
            counted(beside, "cell"), name, name));
    if (cells.unchecked > beside && tolerance.has_borderlines())
        sentences.push_back(fmt::format(
            "{} of {} are off by one, which is many for reals that lay on the edge between two "
            "integers. If that is what they are, add tolerance = 1.",
            counted(cells.unchecked - beside, "cell"), name));
    else if (cells.unchecked > beside)
        sentences.push_back(fmt::format(
            "In {} of {}, the error is within the tolerance, but as large as if a term had been "
            "dropped. Check a smaller shape or a wider type, at which the two can be told apart.",
            counted(cells.unchecked - beside, "cell"), name));
    return sentences;
}

std::optional<std::string> near_miss_note(const Buffer& buffer, std::span<const std::byte> content,
                                          const CellResults& cells, const Tolerance& tolerance) {
    constexpr double near = 0.01;
    const Layout& layout = buffer.layout;
    double most = 0;
    for (std::size_t cell = 0; cell < cells.states.size(); ++cell) {
        if (cells.states[cell] != CellState::wrong) continue;
        const double needed = tolerance.needed_for(
            cell, load_number(layout.type, content, layout.element_at(layout.cell_numbered(cell))));
        if (std::isnan(needed) || needed > near) return std::nullopt;
        most = std::max(most, needed);
    }
    if (most == 0) return std::nullopt;
    return fmt::format(
        "The wrong cells of {} are off by {:.2g}% at most. Only if your algorithm is "
        "meant to be that much less exact, add tolerance = 1e{:.0f}.",
        name_words(buffer.name), 100 * most, std::ceil(std::log10(most)));
}

std::optional<std::string> other_order_note(const Launch& launch, const Trace& trace,
                                            std::size_t result) {
    const auto is_matrix = [](const Layout& layout) {
        return layout.slice_rows() > 1 && layout.columns() > 1;
    };
    for (std::size_t index = 0; index < launch.buffers.size(); ++index) {
        const Buffer& input = launch.buffers[index];
        if (input.layout.order == Order::column && is_matrix(input.layout) &&
            launch.buffers[result].layout.order == Order::row && was_read(trace, index))
            return fmt::format(
                "{} lies column by column, as a transposed view does, and {} row by row. Row i and "
                "column j of {} is at index j * {} + i: index it so, or pass a contiguous copy.",
                name_words(input.name), name_words(launch.buffers[result].name),
                name_words(input.name), input.layout.pitch_elements);
    }
    return std::nullopt;
}

std::string unmet_requirement_note(std::string_view requirement) {
    return fmt::format("These sizes do not meet the case's own requirement, {}.", requirement);
}

} // namespace gridlens
