// Pictures of tensors, and of results that are not all the shown launch's work.
#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/workload/task.hpp"
#include "viz/bitmap.hpp"
#include "viz/draw.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

constexpr std::string_view tensor_kernels = R"(#include <cuda_fp16.h>
__global__ void by_z(const float* x, float* y, int l, int m, int n, int stride) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    int b = blockIdx.z * blockDim.z + threadIdx.z, at = b * stride + i * n + j;
    if (b < l && i < m && j < n) y[at] = x[at];
}
__global__ void flat(const float* x, float* y, int from, int to) {
    int at = from + blockIdx.x * blockDim.x + threadIdx.x;
    if (at < to) y[at] = x[at];
}
__global__ void pixels(const float* x, float* y, int h, int w) {
    int j = blockIdx.x * 8 + threadIdx.x, i = blockIdx.y * 8 + threadIdx.y;
    for (int c = 0; c < 3 && i < h && j < w; ++c) y[(i * w + j) * 3 + c] = x[(i * w + j) * 3 + c];
}
void halves(const float* x, float* y) {
    flat<<<1, 32>>>(x, y, 0, 20);
    flat<<<1, 32>>>(x, y, 20, 40);
}
__global__ void numbers(half* h, unsigned long* u) {
    *h = 0.1f;
    *u = 18446744073709551615ul;
}
)";

Execution execution_of(const std::string& case_text) {
    static const TemporaryFolder folder;
    write_file(folder.path() / "tensors.cu", tensor_kernels);
    return run_case(parse_case("source = 'tensors.cu'\n" + case_text, folder.path() / "case.toml"),
                    {*cpu::make_engine(), {.count_reads = true}});
}

SharedSubject subject_for(const Run& run) {
    return make_subject(run.launch, run.trace, run.report);
}

/// `keys` are those of both buffers. The reference copies the first `cells`.
Execution copying(const std::string& launch, const std::string& keys, int cells) {
    return execution_of("launch = '" + launch + "'\nreference = 'flat<<<99, 64>>>(X, Y, 0, " +
                        std::to_string(cells) + ")'\n[buffers]\nX = { " + keys + " }\nY = { " +
                        keys + ", output = true }\n");
}

SharedSubject batch(const std::string& launch) {
    return subject_for(copying(launch, "shape = '3, 10, 14'", 420).launches[0]);
}

SharedSubject image() {
    return subject_for(
        copying("pixels<<<dim3(3, 2), dim3(8, 8)>>>(X, Y, 14, 20)", "shape = '14, 20, 3'", 840)
            .launches[0]);
}

Shade shade_on(const Layer& layer, Site site) {
    return layer.shades.at(site.at + layer.mosaic.offset_of(site.slice));
}

std::string fact_of(const Tip& tip, std::string_view name) {
    const auto found = std::ranges::find(tip.facts, name, &Tip::Fact::name);
    return found == tip.facts.end() ? "" : found->value;
}

bool explains(const Scene& scene, std::string_view text) {
    return std::ranges::count(scene.legend, text, &LegendEntry::text) > 0;
}

TEST_CASE("with z over the slices, blocks and idle threads stand on their own slice") {
    for (const char* shape : {"dim3(2, 2, 3), dim3(8, 8)", "dim3(2, 2, 2), dim3(8, 8, 2)"}) {
        CAPTURE(shape);
        const SharedSubject subject =
            batch(std::string("by_z<<<") + shape + ">>>(X, Y, 3, 10, 14, 140)");
        const Layer layer = coverage_scene(subject).layers[0];
        CHECK(layer.shades.count(Shade::good) == 420);
        CHECK(layer.shades.count(Shade::idle) == 3 * (16 * 16 - 140));
        for (ThreadId thread = 0; thread < subject->trace.threads.size(); ++thread) {
            const ThreadRecord& record = subject->trace.threads[thread];
            const Site site{
                {record.block_y * 8 + record.thread_y, record.block_x * 8 + record.thread_x},
                record.block_z * subject->launch.block.z + record.thread_z};
            REQUIRE(subject->map.thread_at(site) == thread);
            REQUIRE(subject->map.box_of(thread).box == box_of(site.at));
            REQUIRE(subject->map.box_of(thread).slice == site.slice);
        }
        CHECK(layer.tip({{2, 3}, 1}).title == "Y[1][2][3]");
    }
}

TEST_CASE("a slice that the grid does not reach has no blocks, and is the troubled one") {
    const SharedSubject subject =
        batch("by_z<<<dim3(2, 2, 2), dim3(8, 8)>>>(X, Y, 3, 10, 14, 140)");
    CHECK(subject->troubled == std::vector<std::int64_t>{2});
    const Scene scene = coverage_scene(at_slice(subject, 2));
    const Layer& layer = scene.layers[0];
    CHECK(layer.shades.count(Shade::missing) == 140);
    CHECK(layer.shades.count(Shade::idle) == 0);
    CHECK(layer.borders.edges({layer.mosaic.tile, 2}).empty());
    CHECK_FALSE(layer.borders.edges({layer.mosaic.tile, 1}).empty());
    CHECK(scene.layers[1].shades.count(Shade::untouched) == 140); // the input follows
}

TEST_CASE("threads that stored to another slice than their z says are not placed") {
    for (const char* stride : {"0", "100"}) {
        const SharedSubject subject = batch(
            std::string("by_z<<<dim3(2, 2, 3), dim3(8, 8)>>>(X, Y, 3, 10, 14, ") + stride + ")");
        const Layer layer = coverage_scene(subject).layers[0];
        CHECK(layer.shades.count(Shade::idle) == 0);
        CHECK(layer.thread_at({{9, 9}, 2}) == no_thread);
    }
}

TEST_CASE("the blocks of a flat launch are outlined where their stores landed") {
    const Layer layer = coverage_scene(batch("flat<<<7, 64>>>(X, Y, 0, 420)")).layers[0];
    CHECK(layer.shades.count(Shade::idle) == 0);
    // Block 3 begins at element 192, which is Y[1][3][10].
    const std::vector<Box> edges =
        edges_between({layer.matrix, 1}, layer.matrix, layer.borders.block_at);
    CHECK(std::ranges::count(edges, Box{{3, 10}, {4, 10}}) == 1);
    CHECK(std::ranges::count(edges, Box{{3, 10}, {3, 14}}) == 1);
    CHECK(std::ranges::count(edges, Box{{4, 0}, {4, 10}}) == 1);
}

TEST_CASE("an image is cut into its channels, but lies in memory with them interleaved") {
    const SharedSubject subject = image();
    const Layer coverage = coverage_scene(subject).layers[0];
    CHECK(coverage.mosaic.per_row == 3);
    CHECK(coverage.matrix == Box{{}, {14, 20}});
    CHECK(coverage.slicing.name_of(2) == "[:][:][2]");
    CHECK(coverage.tip({{5, 7}, 2}).title == "Y[5][7][2]");
    CHECK(shade_on(coverage, {{15, 23}, 2}) == Shade::idle);

    const Layer memory = memory_scene(subject).layers[1];
    CHECK(memory.matrix == Box{{}, {14, 60}});
    CHECK(memory.spots_of({box_of({5, 7}), 2}) == std::vector{box_of({5, 23})});
}

TEST_CASE("a batch of narrow matrices is no image") {
    const auto tensor = [](Indices extents) {
        return Buffer{.layout = Layout::dense(ElementType::float32, extents)};
    };
    CHECK(slicings_of({{tensor({8, 10, 3})}})[0].by_channel());
    CHECK_FALSE(slicings_of({{tensor({8, 10, 3}), tensor({8, 3, 14})}})[0].by_channel());
}

TEST_CASE("accesses past the end of a tensor are shown after its last slice") {
    const SharedSubject subject = batch("flat<<<7, 64>>>(X, Y, 0, 425)");
    CHECK(subject->troubled == std::vector<std::int64_t>{2});
    const Layer all = memory_scene(subject).layers[1];
    CHECK(all.slicing.name_of(all.mosaic.count - 1) == "past the end");
    CHECK(shade_on(all, {{0, 4}, 3}) == Shade::stray_write);
    CHECK(shade_on(memory_scene(at_slice(subject, 2)).layers[1], {{10, 4}, 2}) ==
          Shade::stray_write);
    CHECK(memory_scene(at_slice(subject, 1)).layers[1].shades.count(Shade::stray_write) == 0);
}

/// Holds each spot of the layer that is a cell against where a highlight of that cell goes.
void check_spots(const Subject& subject, const Layer& layer) {
    const Box& extent = layer.shades.extent();
    std::int64_t cells = 0;
    for (Cell spot = extent.first; spot.row < extent.end.row; ++spot.row)
        for (spot.column = extent.first.column; spot.column < extent.end.column; ++spot.column) {
            const std::optional<Site> site = layer.mosaic.site_at(spot);
            if (!site) REQUIRE(layer.shades.at(spot) == Shade::nothing);
            if (!site || !layer.matrix.contains(site->at)) continue;
            const Cell cell = layer.cell_at(*site).value();
            const auto boxes = subject.slicings[*layer.buffer].boxes_of({&cell, 1});
            REQUIRE(layer.spots_of(boxes.at(0)) == std::vector{box_of(spot)});
            ++cells;
        }
    const std::int64_t all = subject.launch.buffers[*layer.buffer].layout.cells();
    const Slicing& slicing = subject.slicings[*layer.buffer];
    CHECK(cells == (layer.shows_one_slice() || layer.pixel
                        ? all / (layer.pixel ? slicing : layer.slicing).count()
                        : all));
}

TEST_CASE("in every view, a cell is highlighted on the spot that selects it") {
    std::vector<SharedSubject> subjects{
        image(), batch("by_z<<<dim3(2, 2, 3), dim3(8, 8)>>>(X, Y, 3, 10, 14, 140)")};
    for (const char* keys : {"shape = '2, 3, 2, 5, 6'", "shape = '2, 6, 10, 3'",
                             "shape = '36, 2, 5'", "shape = '12, 5, 6', order = 'column'"})
        subjects.push_back(
            subject_for(copying("flat<<<6, 64>>>(X, Y, 0, 360)", keys, 360).launches[0]));
    for (const SharedSubject& whole : subjects)
        for (const SharedSubject& subject : {whole, at_slice(whole, 1), at_slice(whole, 99)})
            for (const View& view : views()) {
                CAPTURE(view.name);
                for (const Layer& layer : view.make(subject).layers) check_spots(*subject, layer);
            }
}

TEST_CASE("each slice of rank 5 is named, in the room of a small window") {
    struct Reader : Painter {
        std::vector<std::string> read;
        Reader() : Painter(light_palette(), 1) {}
        void fill(const Rect&, Color) override {}
        void image(const Rect&, const Rect&, std::span<const Color>, int) override {}
        void line(Point, Point, const Rect&, float, Color) override {}
        void text(Point, std::string_view text, Font, Color) override { read.emplace_back(text); }
        float width_of(std::string_view text, Font font) override {
            return Bitmap(0, 0, palette(), 1).width_of(text, font);
        }
    } reader;
    const Scene scene = result_scene(subject_for(
        copying("flat<<<12, 64>>>(X, Y, 0, 720)", "shape = '2, 3, 4, 5, 6'", 720).launches[0]));
    Camera camera;
    draw_map(reader, arrange({&scene, {0, 0, 530, 500}}, camera).front(), {});
    for (std::int64_t slice = 0; slice < 24; ++slice)
        CHECK(std::ranges::count(reader.read, scene.layers[0].slicing.name_of(slice)) == 1);
    CHECK(scene.layers[0].slicing.name_of(17) == "[1][1][1]");
}

TEST_CASE("a cell that the reference leaves alone is right, and shows no junk") {
    const SharedSubject subject =
        subject_for(copying("flat<<<1, 64>>>(X, Y, 0, 30)", "shape = '4, 10'", 30).launches[0]);
    const Layer result = result_scene(subject).layers[0];
    CHECK(result.shades.count(Shade::good) == 40);
    CHECK_FALSE(result.label({{3, 0}}));
    CHECK(fact_of(result.tip({{3, 0}}), "expected") == "to be left alone");
    CHECK(coverage_scene(subject).layers[0].shades.count(Shade::missing) == 0);
    CHECK(memory_scene(subject).layers[1].shades.count(Shade::missing) == 0);
}

TEST_CASE("a cell that another launch wrote is never called unwritten or unchecked") {
    const Execution execution = copying("halves(X, Y)", "shape = '4, 10'", 40);
    const SharedSubject last = subject_for(execution.launches.at(1));
    CHECK(result_scene(last).layers[0].shades.count(Shade::good) == 40);
    CHECK(result_scene(last).layers[0].label({{0, 0}}));
    CHECK(explains(coverage_scene(last), "left as it was: 20"));

    const Scene first = result_scene(subject_for(execution.launches[0]));
    CHECK(explains(first, "on the way to the result: 20"));
    CHECK(explains(first, "not written by this launch: 20"));
}

TEST_CASE("a tip has the digits of the value's own type") {
    const SharedSubject subject = subject_for(execution_of(R"(launch = 'numbers<<<1, 1>>>(H, U)'
[buffers]
H = { shape = '1', type = 'half', output = true }
U = { shape = '1', type = 'uint64', output = true }
)")
                                                  .launches[0]);
    CHECK(fact_of(element_tip(*subject, 0, 0), "value") == "0.1");
    CHECK(fact_of(element_tip(*subject, 1, 0), "value") == "18446744073709551615");
}

} // namespace
} // namespace gridlens::viz
