// All that the parts which serve a program's calls have in common.
#pragma once

#include "core/host/child.hpp"
#include "core/host/host_lines.hpp"
#include "core/host/launch_list.hpp"
#include "core/host/memory.hpp"
#include "core/host/mistakes.hpp"
#include "core/host/page_guard.hpp"
#include "core/host/streams.hpp"

namespace gridlens::host {

struct Machine {
    Machine(const Executable& executable, const Start& start, const Control& control)
        : execution{.kind = start.call ? Execution::Kind::host_function : Execution::Kind::program,
                    .sources = executable.sources},
          child(executable, start, control), lines(executable, control),
          launches(mistakes, execution.kind, start.kept_launch),
          junk_copied_back(start.call ? start.call->junk_copied_back : std::nullopt) {}

    Execution execution;
    Child child;
    HostLines lines;
    Memory memory{child};
    Mistakes mistakes{lines, execution};
    Streams streams{mistakes};
    PageGuard guard{child, streams, mistakes};
    LaunchList launches;
    std::optional<Junk> junk_copied_back; ///< see FunctionCall
};

} // namespace gridlens::host
