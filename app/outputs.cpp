#include "app/outputs.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include <fmt/format.h>

#include "app/page/page.hpp"
#include "app/report_files.hpp"
#include "core/archive/container.hpp"

namespace gridlens::app {
namespace {

struct OutputKind {
    std::string_view flag;
    std::string Options::* file;
    std::string_view name;
    std::vector<std::string_view> openings; ///< blanks do not count
};

std::string without_blanks(std::string text) {
    std::erase_if(text, [](char letter) {
        return std::string_view(" \t\r\n").find(letter) != std::string::npos;
    });
    return text;
}

bool may_replace(const std::filesystem::path& file, const OutputKind& kind) {
    std::array<char, 256> head{};
    std::ifstream stream(file, std::ios::binary);
    stream.read(head.data(), head.size());
    const std::string start =
        without_blanks({head.data(), static_cast<std::size_t>(stream.gcount())});
    return std::filesystem::is_empty(file) ||
           std::ranges::any_of(kind.openings, [&](std::string_view opening) {
               return start.starts_with(without_blanks(std::string(opening)));
           });
}

void require_replaceable(const std::filesystem::path& file, const OutputKind& kind) {
    if (std::filesystem::is_regular_file(file) && !may_replace(file, kind))
        throw Error({file}, fmt::format("this file is no {}, so {} does not replace it. Name "
                                        "another file, or remove this one.",
                                        kind.name, kind.flag));
}

OutputKind page_kind() { return {"--html", &Options::html, "page from gridlens", {page::opening}}; }

} // namespace

void require_harmless_page(const std::filesystem::path& file) {
    require_replaceable(file, page_kind());
}

void require_harmless_outputs(const Options& options) {
    namespace fs = std::filesystem;
    const std::array<OutputKind, 7> kinds{
        {{"--json",
          &Options::json,
          "JSON report",
          {R"({"format":1,"verdict")", R"([{"format":1,"verdict")"}},
         {"--junit",
          &Options::junit,
          "JUnit report",
          {R"(<?xml version="1.0" encoding="UTF-8"?><testsuites><testsuite)"}},
         {"--csv", &Options::csv, "table of verdicts", {csv_header}},
         {"--diff", &Options::diff, "diff", {"--- a/", "--- \"a/"}},
         page_kind(),
         {"--png", &Options::png, "PNG picture", {"\x89PNG"}},
         {"--save", &Options::save, "saved run", {archive::signature}}}};
    std::map<fs::path, std::string_view> taken;
    if (const std::string& file = options.program.save_case; !file.empty())
        taken.emplace(fs::weakly_canonical(fs::absolute(file)), "--save-case");
    for (const OutputKind& kind : kinds) {
        const std::string& file = options.*kind.file;
        std::error_code ignored; // the write will say what is wrong with the path
        const fs::file_status status = fs::status(file, ignored);
        if (file.empty() || file == "-" || (fs::exists(status) && !fs::is_regular_file(status)))
            continue;
        if (fs::exists(status)) require_replaceable(file, kind);
        const auto [other, added] =
            taken.emplace(fs::weakly_canonical(fs::absolute(file), ignored), kind.flag);
        if (!added)
            throw Error({file}, fmt::format("{} and {} cannot both write this file", other->second,
                                            kind.flag));
    }
}

} // namespace gridlens::app
