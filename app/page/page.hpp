// Pages for a browser. Each is one file that needs no server, and its script only shows what is
// worked out here: web/data.d.ts says what it is given.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "app/shown/outcome.hpp"
#include "app/shown/verdict.hpp"
#include "core/lesson/lesson.hpp"

namespace gridlens::page {

/// How every page begins.
inline constexpr std::string_view opening =
    "<!doctype html>\n<html lang=\"en\">\n<meta name=\"generator\" content=\"gridlens\">\n";

/// To another page in the same folder.
struct Link {
    std::string file;
    std::string title;
    std::string group; ///< neighbours with the same one stand under it
    Status status;
};

/// `check` may be empty, if there is an `error` to show in its place.
std::string run_page(const std::string& title, const Check& check, const std::string& error,
                     const Part& first, const Control& control);

/// Runs every step. Throws Error if one cannot be run.
std::string lesson_page(const Lesson& lesson, std::span<const Link> links, const Setup& setup);

std::string index_page(const std::string& title, std::span<const Link> links);

} // namespace gridlens::page
