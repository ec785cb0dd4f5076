// What each flag makes the program print and write.
#include <fcntl.h>

#include <doctest/doctest.h>

#include "tests/cli/invoke.hpp"

namespace gridlens::test {
namespace {

constexpr auto swapped_grid = "tests/cases/transposed-grid/bug.toml";
constexpr auto unguarded_store = "tests/cases/store-outside-guard/bug.toml";

TEST_CASE(
    "the text gives the verdict, the engine, the finding, a map and the cause, in that order") {
    const Invocation got = check({swapped_grid, "--diff", "/dev/null"});
    INFO(got.output);
    std::size_t at = 0;
    for (const char* words :
         {"FAIL", "engine: cpu", "169 of 377 cells of C were never written (columns 16 to 28).",
          ". . . - - -", "Cause, proven", "This launch passes"}) {
        at = got.output.find(words, at);
        REQUIRE_MESSAGE(at != std::string::npos, words);
    }
    CHECK_FALSE(got.says("\x1b"));
    CHECK(check({swapped_grid, "--launch", got.report["causes"][0]["launch"]}).status == 0);
}

TEST_CASE("hints say where the mistake is, and no report has its fix") {
    const Scratch scratch;
    for (const auto& [lesson, place, fix] :
         {std::tuple{"row-start-half-fixed", "Line 4 has a mistake in", "cell / n"},
          {"transposed-grid", "x and y are swapped", "cdiv(N, BX)"},
          {"missing-barrier", "missing: line", "Add __syncthreads"}}) {
        const Invocation got = invoke({lesson, "--hints", "--json", "-", "--junit",
                                       scratch.path("x.xml"), "--csv", scratch.path("x.csv")});
        INFO(got.output);
        CHECK(got.status == 1);
        CHECK(got.says(place));
        CHECK(invoke({"--check", lesson}).says(fix));
        for (const std::string& text :
             {got.output, read_file(scratch.path("x.xml")), read_file(scratch.path("x.csv"))}) {
            CHECK(text.find(fix) == std::string::npos);
            CHECK(text.find("+++") == std::string::npos);
        }
    }
    CHECK(
        invoke({"transposed-grid", "--hints", "--diff", "-"}).says("cannot be used with --hints"));
}

TEST_CASE("in the grading table as CSV, a submission's name stays text") {
    const Scratch scratch;
    const std::string table = scratch.path("table.csv");
    const Words command{"kernels/naive.toml", "--csv",         table,   "--grade",
                        "kernels/naive.cu",   "=1+1,\"a\".cu", "@b.cu", "007"};
    CHECK(invoke(command).status == 2);
    const std::string text = read_file(table);
    CHECK(
        text.starts_with("name,verdict,summary,line,cause,seconds\r\n\"kernels/naive.cu\",pass,"));
    for (const char* row :
         {"\n\"'=1+1,\"\"a\"\".cu\",error,", "\n\"'@b.cu\",error,", "\n\"'007\",error,"})
        CHECK_MESSAGE(text.find(row) != std::string::npos, text);
    write_file(table, "name,mark\n");
    CHECK(invoke(command).says("does not replace it"));
}

TEST_CASE("the report, the JSON and --diff have the same fix, and the source stays as it is") {
    const Scratch scratch;
    const std::string text = read_file("tests/cases/row-start-half-fixed/bug.cu");
    const std::string source = scratch.write("bug.cu", text);
    const std::string file =
        scratch.write("bug.toml", read_file("tests/cases/row-start-half-fixed/bug.toml"));
    const Invocation got = check({file, "--diff", scratch.path("fix.diff")});
    const std::string diff = read_file(scratch.path("fix.diff"));
    CHECK(diff.starts_with("--- a/bug.cu\n+++ b/bug.cu\n"));
    CHECK(got.report["causes"][0]["diff"] == diff);
    CHECK(got.says("+    int row_start = (cell / n) * k;"));
    CHECK(check({file, "--diff", source}).status == 2);
    CHECK(check({file, "--diff", scratch.write("notes.diff", "mine")}).says("is no diff"));
    CHECK(read_file(source) == text);

    CHECK(check({"kernels/naive.toml", "--diff", scratch.path("fix.diff")}).status == 0);
    CHECK(read_file(scratch.path("fix.diff")).empty());
    CHECK(check({file}).report["causes"].empty());
}

TEST_CASE("a lesson has its fix with no nvcc") {
    for (const char* lesson : {"wrong-row-start", "missing-barrier", "no-bounds-check"}) {
        const Invocation got =
            check({lesson, "--diff", "/dev/null"}, "cpu", {{"GRIDLENS_NVCC", "/none"}});
        CHECK_MESSAGE((got.says("Cause, proven") && got.says("+++ b/bug.cu")), got.output);
    }
}

TEST_CASE("a finding carries its buffer, line and examples") {
    const Invocation got = check({unguarded_store});
    CHECK(got.says("   9 | "));
    for (const Json& finding : got.report.at("findings")) {
        CHECK(finding.at("buffer") == "C");
        CHECK(finding.at("line") == 9);
        for (const char* key : {"thread", "block", "row", "column"})
            CHECK(finding.at("examples").at(0).contains(key));
    }
    CHECK(got.report["findings"].size() == 2);
}

TEST_CASE("values are left out above 4,096 cells, and a NaN is null") {
    CHECK(check({"kernels/naive.toml", "--set", "M=64", "--set", "N=64"})
              .report.at("values")
              .size() == 64);
    CHECK_FALSE(
        check({"--set", "M=64", "--set", "N=65", "kernels/naive.toml"}).report.contains("values"));
    const Json report = check({"tests/corpus/mistakes/adds-to-unset-variable.toml"}).report;
    CHECK(report.at("values").at(0).at(0).is_null());
}

TEST_CASE("several cases give an array and the worst status") {
    const Invocation got = check({"kernels/naive.toml", "absent.toml", swapped_grid});
    CHECK(got.status == 2);
    REQUIRE(got.report.size() == 3);
    CHECK(got.report[0]["verdict"] == "pass");
    CHECK(got.report[1]["verdict"] == "error");
    CHECK(got.report[2]["verdict"] == "fail");
}

TEST_CASE("--json - leaves standard output to the report, even of a program that prints") {
    for (const Words& target : {Words{"tests/corpus/correct/with-printf.toml"},
                                Words{"--run", "tests/programs/right-product.cu"}}) {
        const Scratch scratch;
        const std::string file = scratch.write("output", "");
        const Descriptor output(open(file.c_str(), O_WRONLY | O_CLOEXEC));
        Command command{GRIDLENS_PROGRAM, target, {}, {}, {{1, output.get()}}};
        command.arguments.insert(command.arguments.end(), {"--engine", "cpu", "--json", "-"});
        CHECK(Process(command).wait({}).succeeded());
        CHECK(Json::parse(read_file(file)).at("verdict") == "pass");
    }
}

TEST_CASE("a sweep fails a kernel that is right only at its own shape, and shows where") {
    const Words square{swapped_grid, "--set", "M=16", "--set", "N=16"};
    CHECK(check(square).status == 0);
    Words swept = square;
    swept.insert(swept.begin(), {"--sweep", "N=15..18"});
    const Invocation got = check(swept);
    CHECK(got.status == 1);
    CHECK(got.report.at("sweep").at("smallest_failure") == Json{{"N", 17}});
    CHECK(got.report.at("sizes").at("N") == 17);
    CHECK(got.report.at("findings").at(0).at("kind") == "unwritten");
}

TEST_CASE("--cell lists the input cells that one cell lacks") {
    const Json cell = check({"wrong-row-start", "--cell", "1,0"}).report.at("cell");
    CHECK(cell.at("missing") == Json::parse(R"([{"buffer": "A", "row": 1, "column": 2}])"));
}

TEST_CASE("--cell keeps the verdict where the host code wrote the cell") {
    const Scratch scratch;
    const std::string source = std::filesystem::absolute("tests/workload/cells.cu");
    const Invocation got =
        check({"--cell", "3", scratch.write("case.toml", "source = '" + source + R"toml('
        launch = "pooled(X, Y, 0)"
        pointers = "host"
        expect = "Y[i] = X[i]"
        buffers = { X = { shape = "256", type = "uint8", fill = 7 }, Y = { shape = "256", type = "uint8" } })toml")});
    CHECK(got.status == 0);
    CHECK(got.says("Y[3] is 7 (right; expected 7)"));
}

TEST_CASE("a saved run gives the same report and picture again") {
    const Scratch scratch;
    const std::string saved = scratch.path("run.gridlens"), png = scratch.path("run.png");
    const Invocation first = check({unguarded_store, "--save", saved});
    const Invocation again = check({saved, "--png", png});
    CHECK(again.status == 1);
    CHECK(again.report.at("findings") == first.report.at("findings"));
    CHECK(again.says("   9 | "));
    CHECK(read_file(png).starts_with("\x89PNG"));
}

TEST_CASE("--init writes a case that passes, and never replaces one") {
    const Scratch scratch;
    const std::string source = scratch.write("my kernel.cu", read_file("kernels/naive.cu"));
    CHECK(invoke({"--init", source}).status == 0);
    CHECK(check({scratch.path("my kernel.toml")}).status == 0);
    const std::string file = scratch.write("my kernel.toml", "mine");
    CHECK(invoke({"--init", source}).status == 2);
    CHECK(read_file(file) == "mine");
}

TEST_CASE("one submission's trouble is no other's, and its text cannot forge the reports") {
    const Scratch scratch;
    const auto edited = [](const std::string& right, const std::string& wrong) {
        std::string source = read_file("kernels/naive.cu");
        return source.replace(source.find(right), right.size(), wrong);
    };
    const Invocation got =
        check({"kernels/naive.toml", "--step-budget", "1000", "--junit", scratch.path("class.xml"),
               "--grade", scratch.write("endless.cu", edited("++step", "")),
               scratch.write("broken.cu", edited("sum;", "sum")),
               scratch.path("<a>\x1b[2J\nPASS.cu"), "kernels/naive.cu"});
    INFO(got.output);
    CHECK(got.status == 2);
    CHECK(got.says("1 passed, 1 failed, 2 could not be checked"));
    CHECK_FALSE(got.says("\x1b"));
    CHECK_FALSE(got.says("\nPASS.cu"));
    CHECK(got.report.at(0).at("findings").at(0).at("kind") == "timeout");
    CHECK(got.report.at(3).at("verdict") == "pass");
    const std::string xml = read_file(scratch.path("class.xml"));
    CHECK(xml.find(R"(tests="4" failures="1" errors="2")") != std::string::npos);
    CHECK(xml.find("&lt;a&gt;\\x1b[2J") != std::string::npos);
}

TEST_CASE("submissions bring their own host functions" * doctest::test_suite("bulk")) {
    Words arguments{"tests/homework/matmul.toml", "--sweep", "--grade"};
    for (const auto& file : std::filesystem::directory_iterator("tests/homework"))
        if (file.path().extension() == ".cu") arguments.push_back(file.path());
    const Invocation got = check(arguments);
    INFO(got.output);
    REQUIRE(got.report.size() == 6);
    for (std::size_t at = 0; at < got.report.size(); ++at)
        CHECK(got.report[at].at("verdict") ==
              (arguments[3 + at].starts_with("tests/homework/right") ? "pass" : "fail"));
    CHECK(got.says("fails when K > 8"));
}

TEST_CASE("values that nobody judged are unchecked everywhere, and waived ones say so") {
    const Scratch scratch;
    const std::string copy = scratch.write("copy.cu", R"(
        __global__ void work(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x]; })");
    const std::string empty = scratch.write("empty.cu", "__global__ void work(float*, float*) {}");
    const std::string file = scratch.write("case.toml", R"toml(source = "copy.cu"
        launch = "work<<<1, 4>>>(x, y)"
        buffers = { x = { shape = "4" }, y = { shape = "4" } })toml");
    const std::string junit = scratch.path("junit.xml");

    const Invocation unjudged = check({file, "--junit", junit});
    CHECK(unjudged.status == 3);
    CHECK(unjudged.output.starts_with("UNCHECKED"));
    CHECK(unjudged.says("expect = \"none\""));
    CHECK(unjudged.report.at("verdict") == "unchecked");
    CHECK(read_file(junit).find("<skipped") != std::string::npos);
    CHECK(check({file, "kernels/naive.toml"}).status == 3);
    CHECK(check({file, swapped_grid}).status == 1);

    const Invocation waived =
        check({file, "--expect", "none", "--junit", junit, "--grade", copy, empty});
    INFO(waived.output);
    CHECK(waived.status == 3);
    CHECK(waived.says("accesses only"));
    CHECK(waived.report.at(0).at("accesses_only") == true);
    CHECK(waived.report.at(1).at("verdict") == "unchecked");
    CHECK(read_file(junit).find("accesses only") != std::string::npos);
}

TEST_CASE("arrays give a tensor its content and its expected values") {
    const Scratch scratch;
    const auto array = [](std::string_view items) {
        const std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 1, 2)}\n";
        return std::string("\x93NUMPY\x01\0", 8) + char(header.size()) + '\0' + header +
               std::string(items);
    };
    scratch.write("x.npy", array("\1\2\3\4"));
    scratch.write("y.npy", array("\1\4\x09\x10"));
    scratch.write("square.cu", R"(__global__ void square(const float* x, float* y) {
        y[threadIdx.x] = x[threadIdx.x] * x[threadIdx.x]; })");
    const std::string file = scratch.write("case.toml", R"toml(source = "square.cu"
        launch = "square<<<1, 4>>>(x, y)"
        [buffers]
        x = { shape = "2, 1, 2", file = "x.npy" }
        y = { shape = "2, 1, 2", output = true, expected = "y.npy" })toml");
    const Invocation got = check({file});
    CHECK(got.status == 0);
    CHECK(got.report.at("values") == Json::parse("[[[1, 4]], [[9, 16]]]"));
    scratch.write("y.npy", array("\1\4\x08\x10"));
    CHECK(check({file}).says("y[1][0][0], written by thread 2 of block 0, is 9 and should be 8"));
    CHECK(check({file, "--sweep"}).status == 2);
}

TEST_CASE("--check alone proves the lessons that --lessons lists") {
    const Invocation got = check({});
    INFO(got.output);
    CHECK(got.status == 0);
    REQUIRE(got.report.size() >= 16);
    const Invocation list = invoke({"--lessons"});
    for (const Json& lesson : got.report) CHECK(list.says(lesson.at("name").get<std::string>()));
}

TEST_CASE("--version names the build, and --doctor says what is missing") {
    CHECK(invoke({"--version"}).output.starts_with("gridlens 0."));
    CHECK(invoke({"--doctor"}).status == 0);
    const Invocation lacking = invoke({"--doctor"}, {{"GRIDLENS_NVCC", "/no/such/nvcc"}});
    CHECK(lacking.status == 2);
    CHECK(lacking.says("GRIDLENS_NVCC"));
}

} // namespace
} // namespace gridlens::test
