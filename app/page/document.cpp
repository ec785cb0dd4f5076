#include "app/page/document.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <zlib.h>

#include "app/page/page.hpp"
#include "app/page/pictures.hpp"
#include "core/base/embedded.hpp"

namespace gridlens {
std::span<const EmbeddedFile> page_files();
}

namespace gridlens::page {
namespace {

std::string deflated(std::string_view bytes) {
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                 reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK)
        throw std::bad_alloc();
    packed.resize(size);
    return packed;
}

std::string in_base_64(std::string_view bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    unsigned held = 0, bits = 0;
    for (const char byte : bytes) {
        held = held << 8 | static_cast<unsigned char>(byte);
        for (bits += 8; bits >= 6;) text += digits[held >> (bits -= 6) & 63];
    }
    if (bits > 0) text += digits[held << (6 - bits) & 63];
    return text;
}

Json palette_data(const viz::Palette& palette) {
    Json shades = Json::array();
    for (const viz::Color shade : palette.shades) shades.push_back(colour_data(shade));
    return {{"shades", shades},
            {"named",
             {{"paper", colour_data(palette.paper)},
              {"panel", colour_data(palette.panel)},
              {"rule", colour_data(palette.rule)},
              {"ink", colour_data(palette.ink)},
              {"quiet", colour_data(palette.quiet_ink)},
              {"accent", colour_data(palette.accent)},
              {"alarm", colour_data(palette.alarm)},
              {"caution", colour_data(palette.caution)}}}};
}

} // namespace

std::string document_of(Json data) {
    data["light"] = palette_data(viz::light_palette());
    data["dark"] = palette_data(viz::dark_palette());
    std::string style, script;
    for (const auto& [name, content] : page_files())
        (name.ends_with(".css") ? style : script) += content;
    return fmt::format(
        R"html({}<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>gridlens</title>
<style>
{}</style>
<main>This page needs JavaScript, in a browser from 2023 or later.</main>
<script type="application/octet-stream" id="data">{}</script>
<script>
{}</script>
</html>
)html",
        opening, style,
        in_base_64(deflated(data.dump(-1, ' ', false, Json::error_handler_t::replace))), script);
}

} // namespace gridlens::page
