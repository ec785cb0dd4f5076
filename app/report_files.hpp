// The files of --json, --junit, --csv and --diff, which cover every result of one command.
#pragma once

#include <span>
#include <string>

#include "app/options.hpp"
#include "app/result.hpp"

namespace gridlens::app {

/// What is kept of a result once its trace, which may be gigabytes, is let go.
struct Entry {
    std::string name;
    Verdict verdict = Verdict::error;
    bool accesses_only = false;
    std::string headline;
    std::string cause; ///< the first
    int line = 0;      ///< of that cause
    double seconds = 0;
    std::string json;    ///< if --json was given
    std::string details; ///< the text report, if --junit was given
    std::string diff;    ///< of its proven causes
};

inline constexpr std::string_view csv_header = "name,verdict,summary,line,cause,seconds";

Entry entry_for(const Result& result, const Options& options);

/// Throws Error if a file cannot be written.
void write_report_files(std::span<const Entry> entries, const Options& options);

} // namespace gridlens::app
