// Whole programs under --run, on the CPU engine.
#include <fmt/format.h>

#include "core/base/files.hpp"
#include "tests/bench/bench.hpp"

namespace gridlens::bench {

void measure_programs(Engine&) {
    // In a folder of its own, so that the first run has to build it.
    const TemporaryFolder folder;
    const std::string addition = folder.path() / "add.cu";
    write_file(addition, read_file("tests/bench/programs/add.cu"));
    const double first = usage_of({"--peak", addition, "1000"}).seconds;
    const auto seconds_for = [&](const char* floats) {
        return check_seconds({"--engine", "cpu", "--run", addition, "--", floats}, 5);
    };
    report("`--run` of a small program, again", seconds_for("1000"), {0.3, " s"},
           fmt::format("the first time takes {}", milliseconds(first)));

    const std::string what = "`--run` of a vector addition, 10 million floats: ";
    report(what + "time", seconds_for("10000000"), {1.5, " s"},
           fmt::format("1 million take {}", milliseconds(seconds_for("1000000"))));
    report(what + "memory", usage_of({"--peak", addition, "10000000"}).megabytes, {500, " MB"},
           fmt::format("1 million take {:.0f} MB",
                       usage_of({"--peak", addition, "1000000"}).megabytes));

    const Usage small = usage_of({"--peak", "tests/bench/programs/multiply.cu", "1024"});
    const Usage large = usage_of({"--peak", "tests/bench/programs/multiply.cu", "4096"});
    report("`--run` of a 4096³ product: CPU time", large.cpu_seconds, {100, " s"},
           fmt::format("1024³ takes {:.1f} s", small.cpu_seconds));
    report("`--run` of a 4096³ product: memory", large.megabytes, {1000, " MB"},
           fmt::format("1024³ takes {:.0f} MB", small.megabytes));
}

} // namespace gridlens::bench
