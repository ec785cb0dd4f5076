// The kernels of kernels/ at random shapes: right as they are, and wrong by one when told to be.
#include <algorithm>
#include <array>
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "core/base/files.hpp"
#include "core/check/words.hpp"
#include "tests/support/cases.hpp"

namespace gridlens::test {
namespace {

Case kernel_case(std::string_view name) { return load_case(fmt::format("kernels/{}.toml", name)); }

/// Sizes are drawn from `extent`, and blocks and pitches at random.
Case at_random(Case of, std::mt19937& random, const std::function<std::int64_t()>& extent) {
    for (Size& size : of.sizes)
        size.value = size.name[0] == 'B' ? 1 + static_cast<std::int64_t>(random() % 20) : extent();
    for (BufferSpec& buffer : of.buffers) {
        buffer.pitched = random() % 2 == 0;
        if (buffer.pitched) buffer.pitch_alignment_bytes = 4 << random() % 8;
    }
    return of;
}

TEST_CASE("the correct kernels pass at any shape, block and pitch") {
    std::mt19937 random(1);
    for (const std::string name : {"naive", "flat-index", "pitched", "column-major", "tiled",
                                   "register-tiled", "vectorized"}) {
        const Case correct = kernel_case(name);
        for (int trial = 0; trial < 40; ++trial) {
            const Case of = at_random(correct, random, [&] { return 1 + random() % 50; });
            const Run run = run_of(of);
            INFO(to_toml(of), summary_of(run.report));
            CHECK(run.report.verdict() == Verdict::pass);
            CHECK(run.report.cells()->right == of.sizes[0].value * of.sizes[1].value);
        }
    }
}

struct Mistake {
    std::string_view kernel, right, wrong;
};

constexpr auto off_by_one = std::to_array<Mistake>({
    {"naive", "row >= m", "row > m"},
    {"naive", "col >= n", "col > n"},
    {"naive", "col >= n", "col >= n - 1"},
    {"naive", "step < k", "step <= k"},
    {"naive", "int step = 0", "int step = 1"},
    {"naive", "step * ldb + col", "step * (ldb - 1) + col"},
    {"naive", "row * ldc + col", "row * ldc + col + 1"},
    {"flat-index", "cell / n", "(cell + 1) / n"},
    {"pitched", "row * c_pitch", "row * (c_pitch + 1)"},
    {"column-major", "col * ldb + step", "col * ldb + step - 1"},
    {"tiled", "start + tx < k", "start + tx <= k"},
    {"tiled", "start + ty < k", "start + ty < k - 1"},
    {"tiled", "step < TILE", "step <= TILE"},
    {"tiled", "step < TILE", "step < TILE - 1"},
    {"tiled", "if (row < m", "if (row <= m"},
    {"tiled", "a_tile[TILE][TILE]", "a_tile[TILE][TILE - 1]"},
    {"register-tiled", "slot < TILE * DEPTH", "slot <= TILE * DEPTH"},
    {"register-tiled", "a_part[PATCH]", "a_part[PATCH - 1]"},
    {"register-tiled", "&& b_col < n", "&& b_col <= n"},
    {"vectorized", "j < n", "j <= n"},
    {"vectorized", "j < col + 4", "j <= col + 4"},
});

/// All of them in one file, each in namespace `m` and its number, so that nvcc runs once.
std::string planted_source() {
    std::string all;
    for (std::size_t number = 0; const Mistake& mistake : off_by_one) {
        std::string source = read_file(kernel_case(mistake.kernel).source);
        source.replace(source.find(mistake.right), mistake.right.size(), mistake.wrong);
        all += fmt::format("namespace m{} {{\n{}}}\n", number++, source);
    }
    return all;
}

TEST_CASE("a mistake of one is found at every shape at which it takes effect") {
    const TemporaryFolder folder;
    write_file(folder.path() / "planted.cu", planted_source());
    std::mt19937 random(2);
    for (std::size_t number = 0; const Mistake& mistake : off_by_one) {
        Case planted = kernel_case(mistake.kernel);
        planted.source = folder.path() / "planted.cu";
        planted.launch.text.insert(0, fmt::format("m{}::", number++));
        for (int trial = 0; trial < 10; ++trial) {
            // Primes above every block size, so that some threads always hang over the edges.
            constexpr std::array primes{23, 29, 31, 37, 41, 43};
            Case of = at_random(planted, random, [&] { return primes[random() % primes.size()]; });
            for (Size& size : of.sizes) size.value = std::max<std::int64_t>(size.value, 2);
            // Only the one-by-one path of the vectorized kernel has the mistakes.
            if (mistake.kernel == "vectorized") of.buffers[1] = {"B", {"K, N"}};
            INFO(mistake.wrong, "\n", to_toml(of));
            // Padding that is read and then dropped does no harm, and gets a note.
            const Run run = run_of(of);
            CHECK((run.report.failed() || !run.trace.harmless.empty()));
        }
    }
}

TEST_CASE("a kernel's row and column are recognized by their values, even where it goes wrong") {
    const auto names = [](const Case& of) {
        const Run run = run_of(of);
        const auto name = [&](std::optional<std::size_t> variable) {
            return variable ? run.trace.variables[*variable].name : "none";
        };
        return name(run.report.coordinates.row) + " " + name(run.report.coordinates.column);
    };
    for (const char* name : {"naive", "flat-index", "column-major", "tiled"})
        CHECK(names(kernel_case(name)) == "row col");
    CHECK(names(with_size(with_size(kernel_case("tiled"), "M", 5), "N", 5)) == "row col");

    Case pitch_ignored = kernel_case("naive");
    pitch_ignored.launch.text = "naive<<<dim3(4, 2), dim3(8, 8)>>>(A, B, C, M, N, K, K, N, N)";
    pitch_ignored.buffers[2].pitched = true;
    CHECK(names(pitch_ignored) == "row col");
}

} // namespace
} // namespace gridlens::test
