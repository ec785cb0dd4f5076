// Puts a page's data, its script and its style into one HTML file.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace gridlens::page {

using Json = nlohmann::json;

/// `data` is a Page of web/data.d.ts, but for the palettes. It goes in compressed and in base 64,
/// so that no text of a user's is ever read as markup.
std::string document_of(Json data);

} // namespace gridlens::page
