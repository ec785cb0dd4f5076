// The main journeys through the real window. It has no hooks for tests: they read its title, its
// pixels and the files that it writes.
#include <cstdlib>
#include <thread>

#include <doctest/doctest.h>

#include "tests/window/desk/desk.hpp"

namespace gridlens::desk {
namespace {

namespace fs = std::filesystem;
using viz::Shade;

viz::Color color_of(Shade shade) { return viz::light_palette()[shade]; }

struct NeedsXvfb {
    NeedsXvfb() {
        if (!fs::exists(tools_folder() / "bin/Xvfb")) std::exit(77); // reported as skipped
    }
};

struct Journey : NeedsXvfb, Desk {
    /// Waits until some cell, and not just a swatch of the legend, has that shade.
    [[nodiscard]] Pixel await_cell(Shade shade) const {
        std::optional<Pixel> found;
        await("a cell of the shade", [&] {
            found = screen().shot().patch_of(color_of(shade), 6);
            return found && screen().shot().count(color_of(shade)) > 500;
        });
        return *found;
    }

    void await_none(Shade shade) const {
        await("the shade to go", [&] { return !screen().shot().patch_of(color_of(shade), 6); });
    }

    /// Makes case.toml, for a kernel.cu that should copy 8 cells.
    void write_case(const std::string& body) const {
        write_file(folder() / "case.toml",
                   "source = 'kernel.cu'\nlaunch = 'copy<<<1, 8>>>(x, y)'\n"
                   "expect = 'y[i] = x[i]'\n"
                   "buffers = { x = { shape = '8' }, y = { shape = '8' } }\n");
        write_file(folder() / "kernel.cu", kernel_with(body));
    }

    static std::string kernel_with(const std::string& body) {
        return "__global__ void copy(const float* x, float* y) {\n" + body + "\n}\n";
    }
};

const std::string right_copy = "y[threadIdx.x] = x[threadIdx.x];";
const std::string half_copy = "if (threadIdx.x < 4) " + right_copy;

TEST_CASE_FIXTURE(Journey, "the first start shows a lesson, rests, and steps through it") {
    start({}, "(product, step 1) - M=13 N=29 K=6 BX=8 BY=8 - No findings - 377 right");
    std::ignore = await_cell(viz::category_shade(0));

    constexpr viz::Color scribbled = viz::rgb(0xFF00FE);
    await("a window that draws nothing while idle", [&] {
        screen().scribble(scribbled);
        std::this_thread::sleep_for(std::chrono::milliseconds(700));
        return screen().shot().count(scribbled) == 1;
    });
    press("Next");
    await_title("step 2) - M=13 N=29 K=6 BX=8 BY=8 - Predict first");
    await_none(viz::category_shade(0));
    CHECK(screen().shot().count(scribbled) == 0);

    press("Next");
    await_title("step 2) - M=13 N=29 K=6 BX=8 BY=8 - No findings");
    std::ignore = await_cell(viz::category_shade(0));

    press_and_watch("p");
    press("Right");
    await_title("step 3)");
    press("Left");
    await_title("step 2)");
}

TEST_CASE_FIXTURE(Journey, "change a shape, apply the repair, undo it, and switch to the fix") {
    start({"transposed-grid"}, "208 right, 169 unwritten");
    std::ignore = await_cell(Shade::missing);

    press_and_watch("ctrl+m");
    type("5");
    press("Return");
    await_title("M=5 N=29 K=7 BX=8 BY=8 - 1 finding - 40 right, 105 unwritten");

    await("the repair to be offered and taken", [&] {
        press("ctrl+r");
        return title().find("No findings - 145 right") != std::string::npos;
    });
    await_none(Shade::missing);
    press("ctrl+z");
    await_title("40 right, 105 unwritten");

    press("f");
    await_title("(fixed, step 1) - M=5 N=29 K=7 BX=8 BY=8 - No findings - 145 right");
}

TEST_CASE_FIXTURE(Journey,
                  "selecting a cell lights up what it read, and the picture can be saved") {
    start({"row-start-half-fixed"}, "4 right, 11 wrong");
    const Pixel cell = await_cell(Shade::good);
    const std::int64_t plain = settled().count(color_of(Shade::read));
    const auto lit_share = [&] {
        const std::int64_t lit = plain - screen().shot().count(color_of(Shade::read));
        return static_cast<double>(lit) / static_cast<double>(plain);
    };

    click(cell);
    point_away();
    // The launch reads three rows of A and all of B, which is 24 cells. One cell of C reads 8.
    await("a third of the inputs to light up",
          [&] { return std::abs(lit_share() - 8.0 / 24) < 0.08; });

    press_and_watch("ctrl+e");
    type("picture one.png");
    press("Return");
    await("the export", [&] { return fs::exists(folder() / "picture one.png"); });
    CHECK(read_file(folder() / "picture one.png").starts_with("\x89PNG"));

    press("Escape");
    await("the selection to go", [&] { return std::abs(lit_share()) < 0.02; });
}

TEST_CASE_FIXTURE(Journey, "break the source in another editor, and mend it in the window") {
    write_case(half_copy);
    start({"case.toml"}, "4 right, 4 unwritten");

    write_file(folder() / "kernel.cu", kernel_with("y[threadIdx.x] = x[threadIdx.x]"));
    await_title("Could not run - showing the last good picture");
    std::ignore = await_cell(Shade::missing);

    press_and_watch("F2");
    for (const char* keys : {"ctrl+Home", "Down", "End"}) press(keys);
    type(";");
    await_title("*case.toml");
    press_and_watch("ctrl+q");
    press_and_watch("Escape"); // the question about the unsaved edit
    press("ctrl+s");
    await_title("No findings - 8 right");
    CHECK(read_file(folder() / "kernel.cu") == kernel_with(right_copy));

    write_file(folder() / "kernel.cu", kernel_with(half_copy));
    await_title("4 right, 4 unwritten");
}

TEST_CASE_FIXTURE(Journey, "a bookmark opens a block to step, and the copied command holds it") {
    start({"shared-tiles#step=4"}, "(tiled, step 4) - M=16 N=32 K=24 - No findings");
    std::ignore = await_cell(Shade::repeated);
    press("period");
    await_none(Shade::repeated); // the tiles are now read, and no longer written

    for (const char* keys : {"2", "ctrl+shift+c", "F2", "ctrl+a", "ctrl+v"}) press_and_watch(keys);
    terminate();
    await_exit();
    CHECK(read_file(folder() / "config/gridlens/unsaved/tiled-1.cu") ==
          "gridlens 'shared-tiles#step=4,view=memory'");
}

TEST_CASE_FIXTURE(Journey, "step through the slices of a tensor that a host function leaves") {
    write_file(folder() / "kernel.cu", R"(__global__ void copy(const float* x, float* y) {
    int at = (blockIdx.z * 8 + threadIdx.y) * 8 + threadIdx.x;
    y[at] = x[at];
}
void copy_all(const float* x, float* y, int slices) {
    copy<<<dim3(1, 1, slices - 1), dim3(8, 8)>>>(x, y);
}
)");
    const auto write_case_with = [&](const std::string& slices, const std::string& expect) {
        write_file(folder() / "case.toml", "source = 'kernel.cu'\nlaunch = 'copy_all(x, y, " +
                                               slices + ")'\n" + expect +
                                               "\n[buffers]\nx = { shape = '3, 8, 8' }\n"
                                               "y = { shape = '3, 8, 8', output = true }\n");
    };
    write_case_with("3", "expect = 'y[b,i,j] = x[b,i,j]'");
    start({"case.toml"}, "1 finding - 128 right, 64 unwritten");
    std::ignore = await_cell(Shade::missing);
    await_none(Shade::good);

    press("bracketleft");
    std::ignore = await_cell(Shade::good);
    await_none(Shade::missing);
    press("s");
    std::ignore = await_cell(Shade::missing);
    std::ignore = await_cell(Shade::good);

    write_case_with("4", "");
    await_title("Unchecked");
    write_case_with("4", "expect = 'none'");
    await_title("No findings, accesses only");
}

TEST_CASE_FIXTURE(Journey, "cancel an endless kernel, and go on") {
    write_case("while (x[0] != 5) {}");
    start({"case.toml", "--step-budget", "1000000000000000"}, "Running");
    await("the run to be cancelled", [&] {
        press("Escape");
        return title().find("Cancelled") != std::string::npos;
    });

    write_file(folder() / "kernel.cu", kernel_with(right_copy));
    await_title("No findings - 8 right");
}

TEST_CASE_FIXTURE(Journey, "every view and panel draws, and the theme is remembered") {
    start({"missing-barrier"}, "finding");
    for (const char* keys :
         {"2", "1", "4", "5", "6", "7", "ctrl+2", "ctrl+4", "ctrl+5", "ctrl+6", "ctrl+3", "c", "d"})
        press_and_watch(keys);
    press("ctrl+q");
    CHECK(await_exit().succeeded());

    start({}, "Two barriers for each tile");
    await("the dark theme",
          [&] { return screen().shot().patch_of(viz::dark_palette().paper, 40).has_value(); });
}

TEST_CASE_FIXTURE(Journey, "drop a case, apply its fix, and save it at another size") {
    write_file(folder() / "my kernel.cu", kernel_with("y[threadIdx.x] = x[threadIdx.x] * 2;"));
    write_file(folder() / "my case.toml",
               "source = 'my kernel.cu'\nlaunch = 'copy<<<1, N>>>(x, y)'\nexpect = 'y[i] = x[i]'\n"
               "sizes = { N = 8 }\nbuffers = { x = { shape = 'N' }, y = { shape = 'N' } }\n");
    start({}, "No findings");
    drop(folder() / "my case.toml");
    await_title("my case.toml - N=8 - 1 finding");
    std::ignore = await_cell(viz::ramp_shade(Shade::first_error, 1));

    await("the fix to be offered and taken", [&] {
        press("ctrl+r");
        return title().find("No findings") != std::string::npos;
    });
    CHECK(read_file(folder() / "my kernel.cu") == kernel_with(right_copy));

    press_and_watch("ctrl+m");
    type("5");
    press("Return");
    await_title("N=5 - No findings");
    press_and_watch("ctrl+shift+s");
    type("small.toml");
    press("Return");
    await("the saved case", [&] { return fs::exists(folder() / "small.toml"); });
    drop(folder() / "small.toml");
    await_title("small.toml - N=5 - No findings - 5 right");
}

TEST_CASE_FIXTURE(Journey, "fill the gap of an exercise, and find it solved at the next start") {
    start({"vector-addition#step=4"}, "16 right, 34 unwritten");
    press_and_watch("F2");
    type("int step = gridDim.x * blockDim.x; //");
    press("ctrl+s");
    await_title("No findings - 50 right");
    press("ctrl+q");
    CHECK(await_exit().succeeded());
    CHECK(read_file(folder() / "config/gridlens/window.json").find("vector-addition/gap.cu") !=
          std::string::npos);
    start({"vector-addition#step=4"}, "No findings - 50 right");
}

TEST_CASE_FIXTURE(Journey, "pixels, rounds, lanes and launches are drawn") {
    start({"image-channels"}, "No findings");
    await("the sun", [&] { return screen().shot().patch_of({255, 215, 40}, 6).has_value(); });

    fs::copy("assets/lessons/reduction", folder());
    drop(folder() / "spread.toml");
    await_title("spread.toml");
    const std::int64_t one_cell = settled().count(color_of(Shade::good));
    press_and_watch("ctrl+7");
    await("the tree", [&] { return screen().shot().count(color_of(Shade::good)) > 8 * one_cell; });

    fs::copy("tests/cases/second-pass-grid-rounded-down", folder());
    drop(folder() / "bug.toml");
    std::ignore = await_cell(Shade::missing);
    press("9");
    std::ignore = await_cell(Shade::first_error);
    click(await_cell(Shade::good)); // what the first launch writes
    await_none(Shade::first_error);
    std::ignore = await_cell(Shade::good);
    await_none(Shade::missing);
    press("ctrl+q");
    await_exit();

    start({"reduction#step=2,answered=yes"}, "No findings");
    await("waiting lanes", [&] { return screen().shot().count(color_of(Shade::missing)) > 5000; });
}

TEST_CASE_FIXTURE(Journey, "presenting never makes the picture smaller") {
    for (const char* target : {"shared-tiles#step=4", "transposed-grid"}) {
        start({target}, "finding");
        std::ignore = await_cell(Shade::good);
        const std::int64_t plain = settled().count(color_of(Shade::good));
        press_and_watch("p");
        CHECK(settled().count(color_of(Shade::good)) >= plain);
        press("ctrl+q");
        await_exit();
    }
}

TEST_CASE("with no display, gridlens points to --check") {
    const TemporaryFolder folder;
    const Finished finished = run_process(gridlens_command(folder.path(), {"--engine", "cpu"}), {});
    CHECK(finished.exit.status == 2);
    CHECK(finished.output.find("no display") != std::string::npos);
    CHECK(finished.output.find("--check") != std::string::npos);
}

} // namespace
} // namespace gridlens::desk
