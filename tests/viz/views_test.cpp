#include <doctest/doctest.h>

#include "core/cpu/cpu_engine.hpp"
#include "core/lesson/course.hpp"
#include "core/workload/task.hpp"
#include "viz/png.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

SharedSubject subject_of(const Case& of) {
    const auto execution = std::make_shared<const Execution>(
        run_case(of, {*cpu::make_engine(), {.count_reads = true}}));
    const Run& run = execution->launches[0];
    return make_subject(run.launch, run.trace, run.report, execution);
}

SharedSubject subject_of(std::string_view lesson, const std::vector<Size>& sizes = {}) {
    Case of = find_lesson(lesson)->named_case();
    for (const Size& size : sizes) of = with_size(without_values(of), size.name, size.value);
    return subject_of(of);
}

const Pyramid& shades_of(const Scene& scene, std::string_view name) {
    return std::ranges::find(scene.layers, name, &Layer::name)->shades;
}

TEST_CASE("a transposed grid hangs below the matrix and leaves its right side bare") {
    const Scene scene = coverage_scene(subject_of("transposed-grid"));
    const Pyramid& shades = shades_of(scene, "C");
    CHECK(shades.extent() == Box{{}, {32, 29}});
    CHECK(shades.count(Shade::good) == 208);
    CHECK(shades.count(Shade::missing) == 169);
    CHECK(shades.count(Shade::idle) == 304);
    CHECK(shades.at({0, 16}) == Shade::missing);
    CHECK(shades.at({31, 15}) == Shade::idle);
    CHECK(shades.at({31, 16}) == Shade::nothing);
}

TEST_CASE("a store outside the guard makes every overhanging thread a stray") {
    const Scene scene = coverage_scene(subject_of("store-outside-guard"));
    CHECK(shades_of(scene, "C").extent() == Box{{}, {16, 16}});
    CHECK(shades_of(scene, "C").count(Shade::stray_write) == 16 * 16 - 4 * 4);
    const Scene fixed = coverage_scene(subject_of("store-outside-guard:fixed"));
    CHECK(shades_of(fixed, "C").count(Shade::idle) == 16 * 16 - 4 * 4);
}

TEST_CASE("lanes that hold fragments are not mistaken for a grid with idle threads") {
    const Scene scene = coverage_scene(subject_of(load_case("kernels/mma-swizzled.toml")));
    CHECK(shades_of(scene, "C").extent() == Box{{}, {32, 64}});
    const Layer& output = *std::ranges::find(scene.layers, "C", &Layer::name);
    CHECK(std::ranges::count(edges_between(output.mosaic, output.matrix, output.borders.block_at),
                             Box{{16, 0}, {16, 64}}) == 1);
    CHECK(subject_of("correct-kernels:register-tiled")->map.slices == 1);
}

TEST_CASE("an ignored pitch shows in the padding") {
    const Scene scene = memory_scene(subject_of("pitch-ignored"));
    CHECK(shades_of(scene, "A").at({0, 10}) == Shade::stray_read);
    CHECK(shades_of(scene, "C").count(Shade::stray_write) == 80);
    CHECK(shades_of(scene, "C").at({2, 0}) == Shade::missing);
    CHECK(shades_of(scene, "C").at({2, 10}) == Shade::padding);
    CHECK(shades_of(scene, "C").at({10, 0}) == Shade::beyond);
}

TEST_CASE("very wide padding is cut short, but never where it was touched") {
    const Scene narrow = memory_scene(subject_of("leading-dimension"));
    CHECK(shades_of(narrow, "A").extent().columns() == 24);
    CHECK(narrow.layers[0].subtitle.ends_with("pitch 128, first 24 shown"));
    const Scene wide = memory_scene(subject_of("leading-dimension", {{"K", 60}}));
    CHECK(shades_of(wide, "A").at({0, 119}) == Shade::stray_read);
}

TEST_CASE("in each correct kernel, every thread stands where it stores") {
    const Lesson lesson = find_lesson("correct-kernels")->lesson;
    for (const LessonVariant& variant : lesson.variants) {
        CAPTURE(variant.name);
        const SharedSubject subject = subject_of(variant.of);
        const Layout& layout = subject->launch.buffers[*subject->output].layout;
        for (ThreadId thread = 0; thread < subject->trace.threads.size(); ++thread) {
            const ThreadRecord& record = subject->trace.threads[thread];
            const Cell place = subject->map.plane.box_of_thread(thread).first;
            REQUIRE(subject->map.thread_at({place}) == thread);
            REQUIRE(layout.contains(place) == (record.stores > 0));
            if (record.stores > 0) REQUIRE(place == layout.cell_at(record.element));
        }
        const Scene scene = coverage_scene(subject);
        CHECK(shades_of(scene, "C").count(Shade::good) == layout.cells());
        CHECK(shades_of(scene, "C").count(Shade::missing, 128) == 0);
    }
}

TEST_CASE("a refused launch is drawn over an unwritten matrix, however large it is") {
    const SharedSubject subject = subject_of("transposed-grid", {{"BX", 4000}, {"BY", 100000}});
    REQUIRE(subject->trace.refusal);
    for (const View& view : views())
        CHECK(view.make(subject).layers.size() == (view.name == "image"      ? 4
                                                   : view.name == "launches" ? 0
                                                                             : 3));
    const Scene scene = coverage_scene(subject);
    CHECK(shades_of(scene, "C").count(Shade::missing) == 13 * 29);
    CHECK(shades_of(scene, "C").extent().rows() < 200);
    CHECK(scene.layers[0].tip({{50, 50}}).title.empty());
}

TEST_CASE("a refused launch of one block for each row is drawn so") {
    const SharedSubject subject = subject_of("one-block-per-row");
    REQUIRE(subject->trace.refusal);
    CHECK(subject->map.plane.extent() == Box{{}, {3, 1025}});
}

TEST_CASE("an empty grid has no blocks to draw") {
    const Scene scene = coverage_scene(subject_of("round-up", {{"M", 5}}));
    CHECK(shades_of(scene, "C").count(Shade::idle) == 0);
    CHECK(scene.layers[0].borders.edges({shades_of(scene, "C").extent()}).empty());
}

TEST_CASE("blocks that add to the same cells stand on each other, and are no strays") {
    const Scene scene = coverage_scene(subject_of("atomic-add"));
    CHECK(shades_of(scene, "sums").extent() == Box{{}, {1, 24}});
    CHECK(shades_of(scene, "sums").count(Shade::raced) == 24);
}

TEST_CASE("thin inputs keep their room when the output is zoomed") {
    const Scene scene = result_scene(subject_of("transposed-grid", {{"M", 300}, {"N", 300}}));
    Camera camera{.zoom = 40};
    for (const Placement& placement : arrange({&scene, {0, 0, 540, 500}}, camera))
        CHECK(std::min(placement.frame.width(), placement.frame.height()) > 25);
}

TEST_CASE("hovering over a cell names its writer, its value and the expected one") {
    const Scene scene = result_scene(subject_of("transposed-grid:fixed"));
    const Tip tip = scene.layers[0].tip({{9, 20}});
    const auto fact = [&](std::string_view name) {
        const auto found = std::ranges::find(tip.facts, name, &Tip::Fact::name);
        REQUIRE(found != tip.facts.end());
        return found->value;
    };
    CHECK(tip.title == "C, row 9, column 20");
    CHECK(fact("writer") == "blockIdx (2, 1)  threadIdx (4, 1)");
    CHECK(fact("its store") == "row 9, column 20: C[281]");
    CHECK(std::stod(fact("value")) == doctest::Approx(std::stod(fact("expected"))));
}

TEST_CASE("every view of every lesson can be drawn, and each spot explains itself") {
    for (const Lesson& lesson : load_course().lessons) {
        CAPTURE(lesson.name);
        const SharedSubject subject = subject_of(lesson.variants.front().of);
        std::vector<Scene> scenes;
        for (const View& view : views()) scenes.push_back(view.make(subject));
        for (std::size_t variable = 0; variable < subject->trace.variables.size(); ++variable)
            scenes.push_back(variable_scene(subject, variable));
        for (const Scene& scene : scenes) {
            Camera camera;
            const auto placements = arrange({&scene, {0, 0, 540, 500}}, camera);
            CHECK(placements.size() == scene.layers.size());
            CHECK((scene.title == "Image" || scene.layers.empty() || !scene.legend.empty()));
            for (const Layer& layer : scene.layers) {
                const Box& extent = layer.shades.extent();
                for (const Cell spot : {extent.first, extent.end - Cell{1, 1}})
                    if (layer.shades.at(spot) > Shade::beyond)
                        CHECK(layer.tip(*layer.mosaic.site_at(spot)).title != "");
            }
        }
    }
}

TEST_CASE("a vector is folded into rows that have room for its numbers") {
    const Scene scene = coverage_scene(subject_of("vector-addition"));
    const Layer& sums = scene.layers[0];
    CHECK(sums.shades.extent() == Box{{}, {4, 16}});
    CHECK(sums.shades.at({3, 1}) == Shade::good);
    CHECK(sums.shades.at({3, 2}) == Shade::idle);
    CHECK(sums.cell_at(*sums.mosaic.site_at({1, 5})) == Cell{0, 21});
    CHECK(sums.spots_of({{{0, 14}, {1, 49}}}) ==
          std::vector<Box>{{{0, 14}, {1, 16}}, {{1, 0}, {3, 16}}, {{3, 0}, {4, 1}}});
    Camera camera;
    CHECK(arrange({&scene, {0, 0, 540, 500}}, camera).at(0).x.spot_pixels >= 24);
}

TEST_CASE("an image has its pixels' colours, beside the expected ones") {
    const SharedSubject subject = subject_of("image-channels:bug");
    const Scene scene = image_scene(subject);
    const auto pixel_of = [](const Scene& in, std::string_view name) {
        return std::ranges::find(in.layers, name, &Layer::name)->pixel({{4, 25}}).value();
    };
    CHECK(pixel_of(scene, "in") == Color{255, 215, 40});
    CHECK(pixel_of(scene, "expected out") == Color{0, 40, 215});
    CHECK(pixel_of(scene, "out") != Color{0, 40, 215});
    CHECK(pixel_of(image_scene(at_slice(subject, 1)), "in") == Color{215, 215, 215});
}

TEST_CASE("each buffer's reads have a scale of their own") {
    const Scene scene = reads_scene(subject_of("shared-tiles"));
    CHECK(shades_of(scene, "A").at({}) == shades_of(scene, "B").at({}));
    CHECK(std::pair(scene.legend.at(0).high, scene.legend.at(1).high) ==
          std::pair<std::string, std::string>("32", "16"));
}

TEST_CASE("a line leads from the launch that writes a buffer to the one that reads it") {
    const Layer layer =
        sequence_scene(subject_of(load_case("kernels/host-function.toml"))).layers.at(0);
    REQUIRE(layer.links.size() == 1);
    const auto [from, to] = layer.links[0];
    CHECK(layer.label({from})->word == "writes");
    CHECK(layer.label({to})->word == "reads");
    CHECK(layer.launch_at({to}) == 1);
    CHECK(layer.column_names.size() == 4);
}

TEST_CASE("the heatmaps are a PNG file, whatever bytes the caption holds") {
    const SharedSubject subject = subject_of("pitch-ignored");
    const std::string png = heatmaps_png(subject->launch, subject->trace, subject->report,
                                         {"\xFF\xE2\x80", std::string(5000, 'x') + " é\n\n"});
    CHECK(png.starts_with("\x89PNG"));
    CHECK(png.ends_with("IEND\xAE\x42\x60\x82"));
}

} // namespace
} // namespace gridlens::viz
