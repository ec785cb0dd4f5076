// From a moved slider to its picture, and the cost of a frame.
#include <algorithm>

#include <fmt/format.h>

#include "core/workload/task.hpp"
#include "tests/bench/bench.hpp"
#include "viz/draw.hpp"
#include "viz/views.hpp"

namespace gridlens::bench {
namespace {

/// Copies what the window would hand to ImGui and OpenGL.
class StagingPainter final : public viz::Painter {
public:
    StagingPainter() : Painter(viz::light_palette(), 1) {}

    void fill(const viz::Rect& rect, viz::Color) override { rects_.push_back(rect); }
    void image(const viz::Rect&, const viz::Rect&, std::span<const viz::Color> colors,
               int) override {
        texture_.assign(colors.begin(), colors.end());
    }
    void line(viz::Point, viz::Point, const viz::Rect&, float, viz::Color) override {}
    void text(viz::Point, std::string_view text, viz::Font, viz::Color) override { text_ += text; }
    float width_of(std::string_view text, viz::Font font) override {
        return font.height / 2 * static_cast<float>(text.size());
    }

private:
    std::vector<viz::Rect> rects_;
    std::vector<viz::Color> texture_;
    std::string text_;
};

constexpr viz::Rect screen{0, 0, 1920, 1080};

void draw_scene(const viz::Scene& scene, viz::Camera& camera) {
    StagingPainter painter;
    for (const viz::Placement& placement : arrange({&scene, screen}, camera))
        draw_map(painter, placement, {});
    draw_legend(painter, scene.legend, screen);
}

viz::SharedSubject subject_of(const Case& of, Engine& engine) {
    const Run run = run_case(of, {engine}).launches.back();
    return viz::make_subject(run.launch, run.trace, run.report);
}

/// Every step has a new shape, most of them with threads that hang over the edge.
double slider_seconds(const std::string& name, Shape shape, Engine& engine) {
    return median_of(9, [&] {
        const Case of = product_case("kernels/" + name + ".toml", shape);
        ++shape.m;
        ++shape.n;
        return seconds_of([&] {
            viz::Camera camera;
            draw_scene(viz::result_scene(subject_of(of, engine)), camera);
        });
    });
}

} // namespace

void measure_slider(Engine& engine, std::string_view engine_name) {
    for (const std::string kernel : {"naive", "tiled"})
        report(fmt::format("slider to picture, {} engine, {}, up to 128³", engine_name, kernel),
               1000 * slider_seconds(kernel, {119, 119, 128}, engine), {33, " ms"},
               "inputs, run, reference, scene and drawing");
    report(fmt::format("slider to picture, {} engine, a host function, up to 48³", engine_name),
           1000 * slider_seconds("host-function", {39, 39, 48}, engine), {50, " ms"},
           "the same, with a confined process and two launches");
}

void measure_frames(Engine& cpu) {
    const viz::SharedSubject subject =
        subject_of(product_case("kernels/naive.toml", {4096, 4096, 1}), cpu);
    double slowest = 0;
    for (const viz::View& view : viz::views().first(viz::principal_views)) {
        const viz::Scene scene = view.make(subject);
        viz::Camera camera;
        for (int step = 0; step < 24; ++step) {
            slowest = std::max(slowest, median_of(5, [&] {
                                   return seconds_of([&] { draw_scene(scene, camera); });
                               }));
            zoom_at({&scene, screen}, camera, {screen.right / 2, screen.bottom / 2}, 1.3);
        }
    }
    report("a frame of 4096×4096 cells at 1920×1080, slowest view and zoom", 1000 * slowest,
           {4, " ms"}, "heatmaps and legend, without ImGui's panels or OpenGL");
}

} // namespace gridlens::bench
