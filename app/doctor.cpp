#include "app/doctor.hpp"

#include <functional>

#include <fmt/format.h>

#include "app/desktop.hpp"
#include "app/version.hpp"
#include "core/base/confinement.hpp"
#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/check/words.hpp"
#include "core/compile/toolchain.hpp"
#include "core/gpu/gpu_engine.hpp"

namespace gridlens::app {

bool print_diagnosis(Terminal& terminal, const Control& control) {
    const auto probe = [&](std::string_view part, const std::function<std::string()>& look) {
        Text text = terminal.text().add(fmt::format("{:8}", part), Style::strong);
        bool found = true;
        try {
            text.lines(look());
        } catch (const Error& error) {
            text.lines("not available", 0, Style::odd).lines(error.what(), 8);
            found = false;
        }
        terminal.print(text);
        return found;
    };
    terminal.print(terminal.text().lines(version_line()));
    const bool compiles = probe("nvcc", [&] {
        const Toolchain toolchain = find_toolchain();
        return fmt::format("{}, {} ({})", try_toolchain(control), toolchain.nvcc.string(),
                           toolchain.origin);
    });
    probe("CPU", [] { return counted(static_cast<std::int64_t>(worker_count()), "core"); });
    probe("GPU", gpu::describe_device);
    probe("OpenGL", describe_desktop);
    probe("sandbox", [] {
        require_confinement();
        return "Landlock and seccomp, for host functions and submissions";
    });
    probe("cache", [] { return cache_folder().string(); });
    return compiles;
}

} // namespace gridlens::app
