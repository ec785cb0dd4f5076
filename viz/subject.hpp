// The run that the views draw, and what they all need to know of it.
#pragma once

#include <memory>
#include <optional>

#include "core/check/execution.hpp"
#include "viz/launch_map.hpp"
#include "viz/scene.hpp"

namespace gridlens::viz {

struct Subject {
    Launch launch; ///< with no kernel, it only holds the buffers that host code left
    Trace trace;
    Report report;
    std::optional<std::size_t> output; ///< the shown result, or else the first buffer stored to
    std::vector<Slicing> slicings;     ///< by buffer
    LaunchMap map;
    std::int64_t fold = 0; ///< how many cells of a longer vector go to a row; 0 if none is folded
    /// What the launch is one of, and its number there. May be null.
    std::shared_ptr<const Execution> execution;
    std::size_t number = 0;

    /// The tensor whose slices can be stepped through: the output, or else the first.
    std::optional<std::size_t> stepped;
    std::vector<std::int64_t> troubled; ///< its slices that have a finding, in order
    std::optional<std::int64_t> slice;  ///< the one that is shown; unset for all, side by side

    [[nodiscard]] bool is_launch() const { return !launch.kernel.empty(); }
    /// The output's, with no cells if there is none.
    [[nodiscard]] const Slicing& slicing() const;
    /// Whether the buffer has the slices that the stepped one has, and so goes along with it.
    [[nodiscard]] bool follows(std::size_t buffer) const {
        return stepped && slicings[buffer].leading() == slicings[*stepped].leading();
    }
    [[nodiscard]] std::int64_t element_at(std::size_t buffer, Site site) const {
        return launch.buffers[buffer].layout.element_at(slicings[buffer].cell_at(site));
    }
};

/// Layers keep their subject alive, since tips and labels are made only when asked for.
using SharedSubject = std::shared_ptr<const Subject>;

SharedSubject make_subject(Launch launch, Trace trace, Report report,
                           std::shared_ptr<const Execution> execution = {}, std::size_t number = 0);

/// The same run, of which one slice is shown: the nearest that it has.
SharedSubject at_slice(const SharedSubject& subject, std::int64_t slice);

/// Those with any cells. A launch of host code has empty ones for memory that it cannot reach.
std::vector<std::size_t> shown_buffers(const Subject& subject);

/// The lowest thread that stored to a site of a buffer, or no_thread.
ThreadId writer_of(const Subject& subject, std::size_t buffer, Site site);

/// The block that is drawn round a site of the output, or -1.
std::int64_t block_at(const Subject& subject, Site site);

/// Where threads are drawn: on their places, or if those are unknown, on the cells that they wrote.
/// `threads` must be in order.
std::vector<SliceBox> places_of(const Subject& subject, std::span<const ThreadId> threads);

/// Whether a cell that the launch did not write is missed. It is not if an earlier launch wrote it,
/// or if the reference leaves it alone too.
bool is_missed(const Subject& subject, std::size_t buffer, Cell cell);

/// What a legend calls the missed cells. Only a finding says that nothing else wrote them.
std::string missed_words(const Subject& subject);

/// Whether an element still holds the junk that it started with.
bool holds_junk(const Subject& subject, std::size_t buffer, std::int64_t element);

/// For any element of a buffer, padding and what lies around it included.
Tip element_tip(const Subject& subject, std::size_t buffer, std::int64_t element);
Tip thread_tip(const Subject& subject, ThreadId thread);

} // namespace gridlens::viz
