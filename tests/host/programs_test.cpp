#include <algorithm>
#include <filesystem>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/files.hpp"
#include "tests/host/scene.hpp"

namespace gridlens::test {

namespace {

std::vector<std::filesystem::path> example_programs() {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator("tests/programs"))
        if (entry.path().extension() == ".cu") files.push_back(entry.path());
    return files;
}

/// One program that holds each of `files` in a namespace, and runs the one whose number it is
/// given. Building them one by one would take most of this suite's time.
std::string all_in_one(const std::vector<std::filesystem::path>& files) {
    std::string includes = "#include <cstdlib>\n";
    std::string programs;
    std::string mains;
    for (int number = 0; const std::filesystem::path& file : files) {
        std::string text = read_file(file);
        text.insert(text.rfind('}'), "return 0;"); // only the real main() may leave it out
        std::string macros;
        for (const std::string_view line : split(text, '\n')) {
            if (line.starts_with("#include")) includes += fmt::format("{}\n", line);
            if (line.starts_with("#define"))
                macros +=
                    fmt::format("#undef {}\n", line.substr(8, line.find_first_of(" (", 8) - 8));
        }
        programs += fmt::format("namespace program{} {{\n{}\n}}\n{}", number, text, macros);
        mains += fmt::format("program{}::main, ", number++);
    }
    return fmt::format("{}{}int (*mains[])() = {{{}}};\n"
                       "int main(int, char** argv) {{ return mains[atoi(argv[1])](); }}\n",
                       includes, programs, mains);
}

} // namespace

TEST_CASE("each program in tests/programs gets its verdict and prints what it should") {
    const TemporaryFolder folder;
    const std::filesystem::path source = folder.path() / "all.cu";
    const std::vector<std::filesystem::path> files = example_programs();
    REQUIRE(files.size() >= 20);
    write_file(source, all_in_one(files));
    for (int number = 0; std::filesystem::path file : files) {
        const Execution result = play({.sources = {source},
                                       .arguments = {std::to_string(number++)},
                                       .output = host::Output::collected});
        INFO(file.string(), ": ", verdict_of(result), " ", result.incomplete, "\n", result.output);
        const auto want = nlohmann::json::parse(read_file(file.replace_extension(".json")));
        const auto listed = [&](const char* key) {
            return want.value(key, std::vector<std::string>());
        };
        CHECK(name_of(result.verdict()) ==
              want.value("verdict", listed("findings").empty() ? "pass" : "fail"));
        for (const std::string& kind : listed("findings")) CHECK(kinds_in(result).contains(kind));
        for (const std::string& kind : listed("absent")) CHECK(!kinds_in(result).contains(kind));
        for (const std::string& line : listed("prints"))
            CHECK(result.output.find(line) != std::string::npos);
    }
}

TEST_CASE("a program may have several files, in C too, in a folder of any name") {
    const TemporaryFolder temporary;
    const std::filesystem::path folder = temporary.path() / "my $HOME `work`";
    std::filesystem::copy("tests/host/scenes/project", folder,
                          std::filesystem::copy_options::recursive);
    ProgramRequest request{
        .sources = {folder / "first.cu", folder / "main.c", folder / "second.cu"},
        .flags = {"-I", folder / "include", "-DSTART=5"},
        .expectations = {{"none"}},
        .output = host::Output::collected};
    const Execution result = run_program(request, on_cpu());
    CHECK(verdict_of(result) == "pass");
    CHECK(result.output == "8 15\n");
    REQUIRE(result.launches.size() == 2);
    CHECK(result.launches[1].origin.where == SourceLine{folder / "second.cu", 9});
    CHECK(std::ranges::count(result.sources, folder / "include/project.h") == 1);

    request.sources.resize(1);
    CHECK_THROWS_WITH_AS(
        host::build_program(request.sources, parse_flags(request.flags, {}, {}), {}),
        doctest::Contains("no main()"), Error);
}

} // namespace gridlens::test
