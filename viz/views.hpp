// The ways to look at a run. To add one, write its function and name it in the table of views.cpp.
#pragma once

#include <span>
#include <string_view>

#include "viz/subject.hpp"

namespace gridlens::viz {

/// The launch grid over the output: how often each cell was written, and who overhangs.
Scene coverage_scene(const SharedSubject& subject);
/// Every buffer as it lies in memory, with its padding and what is around it.
Scene memory_scene(const SharedSubject& subject);
/// The output against what is expected of it.
Scene result_scene(const SharedSubject& subject);

Scene block_owner_scene(const SharedSubject& subject);
Scene warp_owner_scene(const SharedSubject& subject);
Scene lane_owner_scene(const SharedSubject& subject);
/// How often each cell was read, for a trace that counted.
Scene reads_scene(const SharedSubject& subject);
/// The buffers as pixels, and the expected ones beside them.
Scene image_scene(const SharedSubject& subject);
/// All launches of the subject's execution, and the buffers that each reads and writes.
Scene sequence_scene(const SharedSubject& subject);
/// One of Trace::variables over the threads.
Scene variable_scene(const SharedSubject& subject, std::size_t variable);

struct View {
    std::string_view name; ///< for lessons and settings
    std::string_view title;
    std::string_view question; ///< what it answers
    Scene (*make)(const SharedSubject&);
    bool needs_read_counts = false;
};

/// The first `principal_views` are those that every picture of a run shows.
std::span<const View> views();
inline constexpr std::size_t principal_views = 3;

/// The principal view in which the report's first finding can be seen.
const View& view_for(const Report& report);

/// Null if there is none of that name.
const View* find_view(std::string_view name);

} // namespace gridlens::viz
