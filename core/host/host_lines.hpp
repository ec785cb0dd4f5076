// From addresses in the program's host code to lines of the user's files.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "core/host/host.hpp"
#include "core/host/runtime/protocol.hpp"

namespace gridlens::host {

class HostLines {
public:
    HostLines(const Executable& executable, const Control& control)
        : executable_(executable), control_(control) {}

    /// The innermost line of the user's own, or an empty one. A new stack costs a run of addr2line.
    [[nodiscard]] SourceLine of(const Stack& stack);

private:
    void look_up(const Stack& stack);

    const Executable& executable_;
    Control control_;
};

} // namespace gridlens::host
