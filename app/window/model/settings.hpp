// What the window remembers from one start to the next, in the user's configuration folder.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace gridlens::window {

struct Settings {
    bool dark = false;
    float text_scale = 1;
    int width = 0, height = 0; ///< of the window; 0 to suit the screen
    /// Shares of the window's width, and of the right column's height.
    float left_share = 0.225F, right_share = 0.335F, source_share = 0.4F;
    std::vector<std::string> recent; ///< the newest first
    std::string lesson;              ///< the last one opened
    std::set<std::string> solved;    ///< exercises, as "LESSON/SOURCE"

    bool operator==(const Settings&) const = default;
};

/// The nearest settings that leave every panel usable.
Settings within_limits(Settings settings);

/// The defaults if there is no file, or a damaged one.
Settings load_settings();
/// Throws Error.
void save_settings(const Settings& settings);

} // namespace gridlens::window
