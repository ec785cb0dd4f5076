#include <doctest/doctest.h>

#include "tests/cli/invoke.hpp"

namespace gridlens::test {

TEST_CASE("a program is built once, and again if it changes or the cache is damaged") {
    const Scratch scratch;
    const std::map<std::string, std::string> own_cache{{"XDG_CACHE_HOME", scratch.path("")}};
    const auto entries = [&] {
        std::map<std::filesystem::path, std::filesystem::file_time_type> all;
        for (const auto& entry : std::filesystem::directory_iterator(scratch.path("gridlens/ptx")))
            all[entry] = entry.last_write_time();
        return all;
    };
    (void)scratch.write("word.h", "#define WORD \"first\"\n");
    const Words program{"--run", scratch.write("program.cu", R"(#include <cstdio>
        #include "word.h"
        int main() { std::puts(WORD); })")};
    const auto prints = [&](const char* word) {
        return check(program, "cpu", own_cache).output.starts_with(word);
    };
    REQUIRE(prints("first"));
    const auto built = entries();
    CHECK(prints("first"));
    CHECK(entries() == built);

    for (const auto& [file, time] : built) std::filesystem::resize_file(file, 1000);
    CHECK(prints("first"));
    (void)scratch.write("word.h", "#define WORD \"second\"\n");
    CHECK(prints("second"));
}

// One program serves all the flags, since each build takes seconds.
TEST_CASE("the flags of --run reach the program, and its launch opens elsewhere") {
    const Scratch scratch;
    const std::string program = scratch.write("program.cu", R"(
        #include <unistd.h>
        #include <width.h>
        template <typename Body> __global__ void apply(Body body) { body(threadIdx.x); }
        __global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
        int main() {
            int *unused, *in, *out;
            for (int** buffer : {&unused, &in, &out}) cudaMalloc(buffer, 4 * ROWS * WIDTH);
            apply<<<1, 32>>>([=] __device__(int i) { in[i] = i + __reduce_add_sync(~0U, 1); });
            twice<<<1, 32>>>(in, out);
            cudaFree(out + 1);
            pause();
        })");
    std::filesystem::create_directory(scratch.path("include"));
    scratch.write("include/width.h", "#define WIDTH 16\n");
    const std::string saved = scratch.path("launch.gridlens");
    const Invocation got = check({"--run", program, "-I", scratch.path("include"), "-DROWS=2",
                                  "--shape", "out=2,16", "--patience", "1", "--launch-number", "2",
                                  "--save-case", scratch.path("case.toml"), "--save", saved});
    INFO(got.output);
    CHECK(got.status == 1);
    CHECK(got.says("stopped after more than 1 s"));
    CHECK(got.says("out is int[2][16]"));
    CHECK(read_file(scratch.path("case.toml")).find("twice<<<1, 32>>>(in, out)") !=
          std::string::npos);

    const Invocation opened = check({saved, "--cell", "1,3"});
    INFO(opened.output);
    CHECK(opened.says("stopped after more than 1 s"));
    CHECK(opened.report.at("values").at(1).at(3) == 2 * (19 + 32));
    CHECK(opened.report.at("findings").at(0).at("kind") == "invalid-call");
    CHECK(opened.status == 1);
}

} // namespace gridlens::test
