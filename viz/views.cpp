#include "viz/views.hpp"

namespace gridlens::viz {

std::span<const View> views() {
    static constexpr View table[]{
        {"coverage", "Coverage", "Does the launch cover the output, once?", coverage_scene},
        {"memory", "Memory", "Where in memory do reads and writes land?", memory_scene},
        {"result", "Result", "Is each cell right?", result_scene},
        {"block", "Owner by block", "Which block computes each cell?", block_owner_scene},
        {"warp", "Owner by warp", "Which cells does one warp compute?", warp_owner_scene},
        {"lane", "Owner by lane", "Which way do a warp's 32 threads run?", lane_owner_scene},
        {"reads", "Reads per cell", "How often is each input read?", reads_scene, true},
        {"image", "Image", "What does it look like?", image_scene},
        {"launches", "Launches", "Which buffers pass from launch to launch?", sequence_scene},
    };
    return table;
}

const View& view_for(const Report& report) {
    using enum FindingKind;
    switch (report.failed() ? report.findings[0].kind : unwritten) {
    case out_of_bounds_read:
    case out_of_bounds_write:
    case padding_read:
    case padding_write:
    case input_overwritten:
    case uninitialized_read: return *find_view("memory");
    case launch_refused:
    case unwritten:
    case write_race:
    case timeout: return *find_view("coverage");
    default: return *find_view("result");
    }
}

const View* find_view(std::string_view name) {
    const auto found = std::ranges::find(views(), name, &View::name);
    return found == views().end() ? nullptr : &*found;
}

} // namespace gridlens::viz
