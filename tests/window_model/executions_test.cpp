// The window over host functions, programs, references and tensors, and its four verdicts.
#include "tests/window_model/user.hpp"

namespace gridlens::window {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scaling_source = R"(#include <cstdio>
__global__ void scale(const float* x, float* y, int n, float by) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = by * x[i];
}
void both(const float* x, float* y, float* z, int n) {
    scale<<<(n + 31) / 32, 32>>>(x, y, n, 2);
    scale<<<(n + 31) / 32, 32>>>(x, z, n, 3);
}
void overruns(const float* x, float* y, float* z, int n) {
    scale<<<(n + 32) / 32, 32>>>(x, y, n + 1, 2);
    scale<<<(n + 31) / 32, 32>>>(x, z, n, 3);
}
void finishes(const float* x, float* y, float* z, int n) {
    float* on_device;
    cudaMalloc(&on_device, 2 * n * sizeof(float));
    cudaMemcpy(on_device, x, n * sizeof(float), cudaMemcpyHostToDevice);
    scale<<<(n + 31) / 32, 32>>>(on_device, on_device + n, n, 2);
    cudaMemcpy(y, on_device + n, n * sizeof(float), cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; ++i) z[i] = i == 3 ? 9 : y[i] + x[i];
    printf("finished\n");
}
void waits(const float* x, float* y, float* z, int n) {
    for (volatile bool on = true; on;) {}
}
void on_host(const float* x, float* y, float* z, int n) {
    for (int i = 0; i < n; ++i) y[i] = 2 * x[i], z[i] = 3 * x[i];
}
)";

constexpr std::string_view by_reference = "reference = 'on_host(X, Y, Z, N)'";

struct Scaling {
    TemporaryFolder folder;
    fs::path source = folder.path() / "scale.cu";
    std::string file = folder.path() / "scale.toml";

    Scaling(const std::string& function, std::string_view keys) {
        write_file(source, scaling_source);
        write_file(file, "source = 'scale.cu'\nlaunch = '" + function + "(X, Y, Z, N)'\n" +
                             std::string(keys) + R"(
sizes = { N = 50 }
[buffers]
X = { shape = 'N' }
Y = { shape = 'N', output = true }
Z = { shape = 'N', output = true }
)");
    }
};

std::string shown_output(const User& user) { return user.picture().scene.layers.at(0).name; }

bool has_legend(const viz::Scene& scene, std::string_view start) {
    return std::ranges::any_of(scene.legend,
                               [&](const auto& entry) { return entry.text.starts_with(start); });
}

TEST_CASE("a host function opens on its result, and a chosen launch outlasts a slider") {
    User user("kernels/host-function.toml");
    CHECK(status_of(user.session.state()).line() == "No findings: 377 right");
    CHECK(user.outcome().launch == 1);

    user.does(act::show_launch, std::size_t{0});
    user.does(act::set_sizes, std::vector<Size>{{"N", 7}}, false);
    CHECK(user.outcome().run.launch.kernel == "transpose");
    CHECK(status_of(user.session.state()).line() == "No findings: 91 right");
    CHECK(command_line(user.session.state()).ends_with("host-function.toml#launch=1' --set N=7"));
    CHECK(User("kernels/host-function.toml#launch=1").outcome().launch == 0);
}

TEST_CASE("a cell's history leads through an earlier launch, to a buffer that is not shown") {
    User user("kernels/host-function.toml");
    user.does(act::select, Selection{Scope::cell, BufferCell{the_output, {2, 3}}});
    const Inspection& inspection = *user->inspection.value;
    CHECK(inspection.explanation.find("from launch 1") != std::string::npos);
    CHECK(inspection.explanation.find("B[0..11][3]") != std::string::npos);
    std::vector<std::string> lit;
    for (const viz::Highlight& highlight : inspection.overlay.highlights)
        if (highlight.emphasis == viz::Emphasis::read && !highlight.cells.empty())
            lit.push_back(highlight.layer);
    CHECK(lit == std::vector<std::string>{"A", "bt"});
}

TEST_CASE("the verdict is that of the whole, whichever launch is shown") {
    const Scaling scaling("overruns", by_reference);
    User user(scaling.file);
    CHECK(user.outcome().launch == 0);
    user.does(act::show_result, std::string("Z"));
    CHECK(user.outcome().launch == 1);
    CHECK_FALSE(user.outcome().run.report.failed());
    CHECK(user.verdict() == "2 findings");
    CHECK(act::report_text(user.session.state()).find("In launch 1, scale: ") != std::string::npos);
}

TEST_CASE("values that nothing judges are no pass, and waived ones read so") {
    const Scaling unjudged("both", "");
    User user(unjudged.file);
    CHECK(status_of(user.session.state()).tone == Tone::unchecked);
    CHECK(act::report_text(user.session.state()).find("expect = \"none\"") != std::string::npos);
    const auto engine = cpu::make_engine();
    const Setup setup{*engine};
    CHECK(has_legend(map_shapes(*user->document.of, {}, setup, [](const auto&) {}).scene,
                     "unchecked"));

    write_file(unjudged.file, "expect = 'none'\n" + read_file(unjudged.file));
    user.settle();
    CHECK(user.verdict() == "No findings, accesses only");
    CHECK(window_title(user.session.state()).find("accesses only") != std::string::npos);
    CHECK(act::report_text(user.session.state()) == "No findings, accesses only");
    CHECK(has_legend(map_shapes(*user->document.of, {}, setup, [](const auto&) {}).scene,
                     "passes, accesses only"));
}

TEST_CASE("results that the host code finished are shown, saved, and chosen among") {
    const Scaling scaling("finishes", "pointers = 'host'\n" + std::string(by_reference));
    User user(scaling.file);
    user.does(act::export_run);
    user.chooses(scaling.folder.path() / "run.gridlens");
    for (const fs::path& file : {fs::path(scaling.file), scaling.folder.path() / "run.gridlens"}) {
        user.does(act::open, file.string());
        CHECK(user.verdict() == "1 finding");
        CHECK(user.outcome().launch == the_host);
        CHECK(user.outcome().execution().output == "finished\n");
        CHECK(shown_output(user) == "Z");
        CHECK(has_legend(user.picture().scene, "wrong: 1,"));
        user.does(act::select, Selection{.scope = Scope::finding});
        CHECK(user->inspection.value->summary.title == "Z[3]");
        user.does(act::open_panel, Panel::playback);
        CHECK_FALSE(user->replay.value);

        CHECK(result_names(user.outcome().execution()) == std::vector<std::string>{"Y", "Z"});
        user.does(act::show_result, std::string("Y"));
        CHECK(shown_output(user) == "Y");
    }
}

TEST_CASE("a function that does not return has no picture, and says why") {
    const Scaling scaling("waits", by_reference);
    const User user(Start{
        .target = scaling.file, .engine = cpu::make_engine(), .patience = std::chrono::seconds(1)});
    const Status status = status_of(user.session.state());
    CHECK(status.tone == Tone::broken);
    CHECK(status.detail.find("stopped after more than 1 s") != std::string::npos);
    CHECK_FALSE(user->main.picture.value);
    CHECK(user->listings.value->size() == 1);
}

TEST_CASE("a reference in the source goes along when that is saved under another name") {
    const Scaling scaling("both", by_reference);
    const fs::path copy = scaling.folder.path() / "copy.cu";
    User user(scaling.file);
    user.does(act::begin_edit, scaling.source);
    user.does(act::type_text, replaced(scaling_source, "= 3 * x[i]", "= 4 * x[i]"));
    user.does(act::save_edit_as);
    user.chooses(copy);
    CHECK(user.verdict() == "1 finding");
    user.does(act::export_case);
    user.chooses(scaling.folder.path() / "copy.toml");
    CHECK(load_case(scaling.folder.path() / "copy.toml").reference_source.path == copy);
}

/// A .npy file of four floats.
std::string four_floats(const std::array<float, 4>& values) {
    const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (4,), }\n";
    return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
           std::string(reinterpret_cast<const char*>(values.data()), sizeof values);
}

TEST_CASE("a change to the reference's header or to an array runs the case again") {
    const Scaling scaling("both", "");
    const fs::path& folder = scaling.folder.path();
    write_file(folder / "factor.h", "const float factor = 2;\n");
    write_file(folder / "reference.cu", R"(#include "factor.h"
void doubled(const float* x, float* y) { for (int i = 0; i < 4; ++i) y[i] = factor * x[i]; }
)");
    write_file(folder / "z.npy", four_floats({3, 6, 9, 12}));
    write_file(scaling.file, R"(source = 'scale.cu'
launch = 'both(X, Y, Z, 4)'
reference = 'doubled(X, Y)'
reference_source = 'reference.cu'
[buffers]
X = { shape = '4', values = [[1, 2, 3, 4]] }
Y = { shape = '4', output = true }
Z = { shape = '4', output = true, expected = 'z.npy' }
)");
    User user(scaling.file);
    CHECK(user.verdict() == "No findings");
    write_file(folder / "z.npy", four_floats({3, 6, 9, 13}));
    user.settle();
    CHECK(user.verdict() == "1 finding");
    write_file(folder / "factor.h", "const float factor = 20;\n");
    user.settle();
    CHECK(user.verdict() == "2 findings");
}

TEST_CASE("a program has its cause, its command and its saved launch") {
    const TemporaryFolder folder;
    ProgramRequest request{.sources = {"tests/programs/transposed-grid.cu"},
                           .expectations = {{"none"}, {"c[i,j] = a[i,k] * b[k,j]"}},
                           .output = host::Output::collected};
    User user(Start{.program = request, .engine = cpu::make_engine()});
    const std::string verdict = user.verdict();
    CHECK(status_of(user.session.state()).tone == Tone::bad);
    CHECK(causes_of(user.session.state()).at(0).proven);
    CHECK(command_line(user.session.state())
              .ends_with("--expect none --expect 'c[i,j] = a[i,k] * b[k,j]'"));

    const SharedChecked first = user.outcome().checked;
    user.does(act::show, ViewChoice{"reads"});
    CHECK(user.outcome().checked == first);

    user.does(act::export_run);
    user.chooses(folder.path() / "run.gridlens");
    user.does(act::open, (folder.path() / "run.gridlens").string());
    CHECK(user.verdict() == verdict);
    CHECK(causes_of(user.session.state()).at(0).proven);
}

TEST_CASE("a program's picture says that it is old until the program has run again") {
    const TemporaryFolder folder;
    const fs::path source = folder.path() / "program.cu";
    fs::copy("tests/programs/right-product.cu", source);
    User user(
        Start{.program = ProgramRequest{.sources = {source}, .output = host::Output::collected},
              .engine = cpu::make_engine()});
    write_file(source, read_file(source) + "\n");
    while (user->files_revision == 0) user.settle();
    CHECK(why_picture_is_old(user.session.state()).starts_with("The program has changed"));
    user.does(act::run_again);
    CHECK(why_picture_is_old(user.session.state()).empty());
}

TEST_CASE("a tensor opens on a slice with a finding, and the slice follows the selection") {
    const Scaling scaling("both", "");
    write_file(scaling.file, R"(source = 'scale.cu'
launch = 'scale<<<9, 32>>>(X, Y, 2 * M * 6 + 1, 2)'
expect = 'Y[b,i,j] = 2 * X[b,i,j]'
sizes = { M = 5 }
buffers = { X = { shape = '4, M, 6' }, Y = { shape = '4, M, 6' } }
)");
    User user(scaling.file);
    CHECK(user.picture().slice == 2);
    for (const int expected : {3, 3}) {
        user.does(act::step_slice, 1);
        CHECK(user.picture().slice == expected);
    }

    user.does(act::show_side_by_side, true);
    CHECK(user.picture().scene.layers[0].mosaic.count == 4);
    user.does(act::select,
              selection_at(user.picture(), user.picture().scene.layers[0], {{3, 2}, 1}));
    user.does(act::show_side_by_side, false);
    CHECK(user.picture().slice == 1);
    user.does(act::set_sizes, std::vector<Size>{{"M", 7}}, false);
    user.does(act::move_selection, Cell{1, 0});
    CHECK(user->inspection.value->summary.title == "Y[1][4][2]");

    const std::string bookmark = "#slice=1,side-by-side=no,panel=inspector,select=cell:4:2:1:1";
    CHECK(command_line(user.session.state()).ends_with(bookmark + "' --set M=7"));
    CHECK(User(scaling.file + bookmark)->inspection.value->summary.title == "Y[1][4][2]");

    user.does(act::set_sizes, std::vector<Size>{{"M", 3}}, false);
    CHECK(user->inspection.value->summary.title.empty());
}

} // namespace
} // namespace gridlens::window
