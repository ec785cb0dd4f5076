// What the user has selected, and all that there is to say about it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "app/shown/picture.hpp"
#include "core/inspect/thread_story.hpp"
#include "core/lesson/claim.hpp"

namespace gridlens::window {

enum class Scope : std::uint8_t { nothing, cell, thread, warp, block, finding };

/// Stands for the buffer that is the output, before a run has said which that is.
inline constexpr std::size_t the_output = SIZE_MAX;

/// In terms that outlast a change of shape. A cell leads to its writer, and a thread to its cell.
struct Selection {
    Scope scope = Scope::nothing;
    std::optional<BufferCell> cell;
    std::optional<std::pair<Dim3, Dim3>> thread; ///< blockIdx and threadIdx
    std::size_t finding = 0;
    std::int64_t slice = 0; ///< of a tensor's layout, from which the cell's row is counted

    bool operator==(const Selection&) const = default;
};

Selection cell_selection(const Launch& launch, BufferCell cell);
Selection thread_selection(const Launch& launch, ThreadId thread, Scope scope = Scope::thread);
/// What a click on a site of one of the picture's layers selects.
Selection selection_at(const Picture& picture, const viz::Layer& layer, viz::Site site);

/// A selection within one run.
struct Focus {
    std::optional<BufferCell> cell;
    ThreadId thread = no_thread;
};

Focus focus_of(const Outcome& outcome, const Selection& selection);

/// The slice of the stepped tensor on which the selection lies, if it lies on one.
std::optional<std::int64_t> slice_of(const Outcome& outcome, const Selection& selection);

/// One block of a run, logged step by step.
struct LoggedBlock {
    SharedOutcome outcome;
    BlockLog log;
};

using SharedBlock = std::shared_ptr<const LoggedBlock>;

struct Inspection {
    viz::Tip summary;
    std::string explanation;  ///< of an output cell: what fed it, against what ought to have
    std::string thread_title; ///< empty if there is no thread to tell of
    std::vector<viz::Tip::Fact> variables;
    inspect::ThreadStory story;
    Overlay overlay;
    std::vector<SourceLine> lines; ///< to mark in the source
};

/// `block` is that of the focus's thread, or null if there is no such thread.
Inspection inspect_selection(const Outcome& outcome, const Selection& selection,
                             const LoggedBlock* block, const Control& control);

} // namespace gridlens::window
