#include "app/window/model/settings.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace gridlens::window {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Settings, dark, text_scale, width, height,
                                                left_share, right_share, source_share, recent,
                                                lesson, solved)

namespace {

std::filesystem::path settings_file() { return config_folder() / "window.json"; }

} // namespace

Settings within_limits(Settings settings) {
    settings.text_scale = std::clamp(settings.text_scale, 0.8F, 2.5F);
    settings.width = std::clamp(settings.width, 0, 1 << 14);
    settings.height = std::clamp(settings.height, 0, 1 << 14);
    settings.left_share = std::clamp(settings.left_share, 0.12F, 0.33F);
    settings.right_share = std::clamp(settings.right_share, 0.2F, 0.47F);
    settings.source_share = std::clamp(settings.source_share, 0.12F, 0.85F);
    settings.recent.resize(std::min<std::size_t>(settings.recent.size(), 10));
    return settings;
}

Settings load_settings() {
    try {
        return within_limits(nlohmann::json::parse(read_file(settings_file())).get<Settings>());
    } catch (const std::exception&) {
        return {};
    }
}

void save_settings(const Settings& settings) {
    std::error_code reported_by_the_write;
    std::filesystem::create_directories(config_folder(), reported_by_the_write);
    write_file(settings_file(), nlohmann::json(settings).dump(
                                    2, ' ', false, nlohmann::json::error_handler_t::replace) +
                                    '\n');
}

} // namespace gridlens::window
