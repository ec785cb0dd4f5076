// The inside of a saved run. Programs and the formula are not in it: they are made again from the
// PTX and the formula's text, by code that checks its input anyway.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/archive/container.hpp"
#include "core/check/execution.hpp"
#include "core/ptx/module.hpp"

namespace gridlens::archive {

/// The device code of one source.
struct Unit {
    ptx::Compiled compiled;
    ptx::Compiled optimized; ///< empty unless some program needs it
};

struct StoredLaunch {
    std::size_t unit = 0;
    std::string symbol;
    bool held = false; ///< to the execution's oracle
    Launch launch;
    Origin origin;
    Trace trace;
    Report report;
};

struct Contents {
    std::string case_text; ///< empty for a launch of a whole program
    std::string case_file;
    std::map<std::string, std::string> sources;
    std::vector<Unit> units;
    Execution frame; ///< all but its sources, its oracle and its launches
    std::vector<StoredLaunch> launches;
    std::string expectation; ///< Oracle::text
    bool is_formula = false;
    std::optional<StoredLaunch> reference;
};

void write_contents(Packer& packer, const Contents& contents);

/// From any format. Throws Error. Every value is one that its type can hold, but they may not agree
/// with each other.
Contents read_contents(Unpacker& unpacker);

Contents read_format_1(Unpacker& unpacker);

// These throw Error for any index or size that would lead a reader of the run astray.

void check_launch(const Run& run);

/// All but the launches.
void check_frame(const Execution& execution);

} // namespace gridlens::archive
