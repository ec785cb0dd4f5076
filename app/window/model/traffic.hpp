// Each source line's sectors and bank conflicts, with a picture of its worst request.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "app/window/model/inspection.hpp"
#include "core/inspect/traffic.hpp"

namespace gridlens::window {

struct Traffic {
    std::vector<inspect::LineTraffic> lines;
    std::vector<viz::Scene> requests; ///< one for each of `lines`
    std::size_t most_wasteful = 0;
    std::string scope; ///< what was counted, and how far to trust it
};

Traffic make_traffic(const LoggedBlock& block, const Control& control = {});

} // namespace gridlens::window
