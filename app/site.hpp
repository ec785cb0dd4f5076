// The pages of --html: one for a check, or a folder of them for a class or the course.
#pragma once

#include <span>

#include "app/options.hpp"
#include "app/report_files.hpp"
#include "app/terminal.hpp"

namespace gridlens::app {

std::string page_of(const Result& result, const Control& control);

/// Where the page of the submission with that number goes.
std::filesystem::path submission_page(const Options& options, std::size_t submission);

/// Makes the folder of --grade --html. Throws Error if a page would replace some other file.
void prepare_class_site(const Options& options);
void write_class_index(const Options& options, std::span<const Entry> entries);

/// --lessons --html
void write_course(const Options& options, Terminal& terminal, const Control& control);

} // namespace gridlens::app
