// The edits themselves: in the user's own text and files, for cases, host functions and programs.
#include <fmt/format.h>

#include "core/base/files.hpp"
#include "tests/causes/support.hpp"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;

std::string with(std::string text, std::string_view old, std::string_view now) {
    REQUIRE_MESSAGE(says(text, std::string(old)), old);
    return text.replace(text.find(old), old.size(), now);
}

/// A file with one mistake planted in it, in a folder of its own.
struct Spoiled {
    TemporaryFolder folder;
    std::string original, spoiled;
    fs::path file;

    Spoiled(const fs::path& right, std::string_view old, std::string_view now)
        : original(read_file(right)), spoiled(with(original, old, now)),
          file(folder.path() / right.filename()) {
        write_file(file, spoiled);
    }

    [[nodiscard]] Cause cause_in(const fs::path& case_file) const {
        return first_cause(with_source(load_case(case_file)));
    }
    [[nodiscard]] Case with_source(Case of) const {
        of.source = file;
        return of;
    }

    void must_be_restored_by(const Cause& cause) const {
        INFO(cause.message);
        CHECK(cause.proven);
        REQUIRE(cause.changes.size() == 1);
        CHECK(cause.changes[0].after() == original);
        CHECK(read_file(file) == spoiled);
    }
};

Cause cause_in_program(const fs::path& source, std::vector<std::string> arguments = {}) {
    const ProgramRequest request{
        .sources = {source}, .arguments = std::move(arguments), .output = host::Output::collected};
    const std::vector<Cause> causes = check({request}, on_cpu()).execution.causes();
    REQUIRE(!causes.empty());
    return causes[0];
}

} // namespace

TEST_CASE("a wrong test is mended, and gets no second guard") {
    const Spoiled kernel("kernels/naive.cu", "row >= m || col >= n", "row >= m && col >= n");
    kernel.must_be_restored_by(kernel.cause_in("kernels/naive.toml"));
}

TEST_CASE("half a guard is completed, and not made up for at each access") {
    const Spoiled kernel("kernels/naive.cu", "row >= m || col >= n", "col >= n");
    const Cause cause = kernel.cause_in("kernels/naive.toml");
    CHECK(cause.proven);
    REQUIRE(cause.changes.at(0).replacements.size() == 1);
    CHECK(cause.lines.at(0).line == 12);
}

TEST_CASE("a sum that starts at 1 is blamed there, and not on its loop") {
    const Spoiled kernel("kernels/naive.cu", "sum = 0", "sum = 1");
    kernel.must_be_restored_by(kernel.cause_in("kernels/naive.toml"));
}

TEST_CASE("two constants in each other's places are exchanged") {
    const TemporaryFolder folder;
    const std::string right = R"(constexpr int ROWS = 4, COLUMNS = 16;
__global__ void copy(const float* x, float* y, int m, int n) {
    __shared__ float tile[ROWS][COLUMNS];
    int row = blockIdx.y * ROWS + threadIdx.x / COLUMNS;
    int col = blockIdx.x * COLUMNS + threadIdx.x % COLUMNS;
    if (row >= m || col >= n) return;
    tile[row % ROWS][col % COLUMNS] = x[row * n + col];
    y[row * n + col] = tile[row % ROWS][col % COLUMNS];
})";
    write_file(folder.path() / "copy.cu", with(right, "4, COLUMNS = 16", "16, COLUMNS = 4"));
    write_file(folder.path() / "host.cu", R"(#include "copy.cu"
void run(const float* x, float* y, int m, int n) {
    copy<<<dim3((n + 15) / 16, (m + 3) / 4), 64>>>(x, y, m, n);
})");
    const Cause cause = first_cause(parse_case(R"toml(source = "host.cu"
launch = "run(x, y, M, N)"
expect = "y[i,j] = x[i,j]"
sizes = { M = 9, N = 37 }
buffers = { x = { shape = "M, N" }, y = { shape = "M, N" } })toml",
                                               folder.path() / "copy.toml"));
    INFO(cause.message);
    REQUIRE(cause.changes.size() == 1);
    CHECK(cause.changes[0].after() == right);
}

TEST_CASE("a fix in a header keeps its byte order mark and its line breaks") {
    const TemporaryFolder folder;
    const fs::path header = folder.path() / "my headers/rows.cuh";
    fs::create_directory(header.parent_path());
    const std::string right =
        "\xEF\xBB\xBF#pragma once\r\n#define AT(row, col) ((row) * n + (col))\r\n";
    write_file(header, with(right, "* n", "* m"));
    write_file(folder.path() / "copy.cu", R"(#include <rows.cuh>
template <class T> __global__ void copy(const T* x, T* y, int m, int n) {
    y[AT(blockIdx.x, threadIdx.x)] = x[blockIdx.x * n + threadIdx.x];
})");
    const Cause cause = first_cause(parse_case(R"toml(source = "copy.cu"
flags = ["-Imy headers"]
launch = "copy<float><<<M, N>>>(x, y, M, N)"
expect = "y[i,j] = x[i,j]"
sizes = { M = 5, N = 9 }
buffers = { x = { shape = "M, N" }, y = { shape = "M, N" } })toml",
                                               folder.path() / "copy.toml"));
    INFO(cause.message);
    REQUIRE(cause.changes.size() == 1);
    CHECK(cause.changes[0].after() == right);
    CHECK(cause.diff.starts_with("--- a/my headers/rows.cuh\t\n"));
}

TEST_CASE("no fix passes by switching a path off") {
    CHECK_FALSE(first_cause(reported("float4-load-on-odd-row-length")).proven);
    const Cause cause = first_cause(load_case("tests/causes/misled/count-runs-off-the-front.toml"));
    CHECK(says(cause.diff, "if (3 - j >= 0) lanes[3 - j] = 0;"));
}

TEST_CASE("a right flat index is not blamed for an overrun in a helper") {
    CHECK(first_cause(load_case("tests/causes/misled/overrun-in-a-helper.toml")).lines.at(0).line ==
          3);
}

TEST_CASE("a program's host code gets its fix" * doctest::test_suite("bulk")) {
    for (const auto& [name, line] :
         {std::pair{"transposed-grid", "+    dim3 grid((n + 7) / 8, (m + 7) / 8);"},
          {"input-copied-short", "b.size() * sizeof(float), cudaMemcpyHostToDevice);\n "},
          {"copy-past-the-buffer", "+    cudaMalloc(&device, n * sizeof(double));"},
          {"managed-without-waiting", "+    cudaDeviceSynchronize();\n     printf"}}) {
        const Cause cause = cause_in_program(fmt::format("tests/programs/{}.cu", name));
        INFO(cause.message, "\n", cause.diff);
        CHECK(cause.proven);
        CHECK(says(cause.diff, line));
    }
}

TEST_CASE("a program gets a grid, and is not spared from copying its result") {
    const Cause cause = cause_in_program("tests/causes/misled/one-block.cu");
    CHECK(says(cause.diff, "+    add<<<(n + 255) / 256, 256>>>"));
}

TEST_CASE("a right kernel is not guarded against the host's wrong numbers" *
          doctest::test_suite("bulk")) {
    const Spoiled right("tests/programs/stale-row-length.cu", "row * 5", "row * k");
    for (const auto& [old, now] :
         {std::pair{"dc, m, n, k)", "dc, m, k, n)"}, {"&dc, c.size()", "&dc, a.size()"}}) {
        const Spoiled program(right.file, old, now);
        program.must_be_restored_by(cause_in_program(program.file));
    }
}

TEST_CASE("a program that is run again with a fix writes no file") {
    const TemporaryFolder folder;
    const fs::path log = folder.path() / "log";
    const Spoiled program(
        "tests/programs/managed-without-waiting.cu", "int main() {",
        "int main(int, char** words) {\n"
        "    if (FILE* log = fopen(words[1], \"a\")) fputs(\"ran \", log), fclose(log);");
    CHECK(cause_in_program(program.file, {log}).proven);
    CHECK(read_file(log) == "ran ");
}

TEST_CASE("a large program keeps its cause") {
    const Spoiled program("tests/programs/stale-row-length.cu", "m = 13, n = 29, k = 7",
                          "m = 300, n = 320, k = 280");
    const Cause cause = cause_in_program(program.file);
    CHECK(says(cause.message, "`a[row * 5 + p]` where it needs `a[row * k + p]`"));
    CHECK(cause.proven);
}

} // namespace gridlens::test
