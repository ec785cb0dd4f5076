#include <algorithm>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "tests/causes/support.hpp"

namespace gridlens::test {
namespace {

struct Planted {
    std::string entry;
    bool known_miss = false;
    std::string toml;
    std::set<int> lines; ///< empty for a mistake in the launch
};

int line_at(const std::string& text, std::size_t position) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, position), '\n'));
}

/// Appends the entry's kernel to `source` in a namespace of its own, so that nvcc runs only once.
Planted plant(std::string entry, std::string& source) {
    Planted planted{.entry = entry, .known_miss = entry.starts_with('?')};
    replace_all(entry, " :: ", "\t");
    replace_all(entry, " @ ", "\t");
    const auto fields = split(std::string_view(entry).substr(planted.known_miss ? 1 : 0), '\t');
    const std::filesystem::path file = std::filesystem::path("kernels") / trimmed(fields[0]);
    std::string kernel = read_file(std::filesystem::path(file).replace_extension(".cu"));
    planted.toml = read_file(std::filesystem::path(file).replace_extension(".toml"));

    std::string& text = file.extension() == ".cu" ? kernel : planted.toml;
    const std::size_t position = text.find(fields[1]);
    REQUIRE_MESSAGE(position != std::string::npos, planted.entry);
    text.replace(position, fields[1].size(), fields[2]);

    const int offset = line_at(source, source.size());
    const std::string scope = "planted" + std::to_string(offset);
    source += "namespace " + scope + " {\n" + kernel + "}\n";
    replace_all(planted.toml, "launch = \"", "launch = \"" + scope + "::");
    replace_all(planted.toml, file.stem().string() + ".cu", "planted.cu");
    if (file.extension() == ".cu") planted.lines.insert(offset + line_at(kernel, position));
    std::istringstream more(std::string(fields.size() > 3 ? fields[3] : ""));
    for (int line = 0; more >> line;) planted.lines.insert(offset + line);
    return planted;
}

bool explains(const Cause& cause, const Planted& planted, const Case& of) {
    if (planted.lines.empty()) return cause.launch && passes(with_launch(of, *cause.launch));
    return std::ranges::any_of(
        cause.lines, [&](const SourceLine& where) { return planted.lines.contains(where.line); });
}

} // namespace

TEST_CASE("mistakes planted in the correct kernels are explained" * doctest::test_suite("bulk")) {
    std::string source;
    std::vector<Planted> all;
    const std::string entries = read_file("tests/causes/planted.txt");
    for (const std::string_view entry : split(entries, '\n'))
        if (!entry.starts_with('#')) all.push_back(plant(std::string(entry), source));
    const TemporaryFolder folder;
    write_file(folder.path() / "planted.cu", source);

    for (const Planted& planted : all) {
        const Case of = parse_case(planted.toml, folder.path() / "planted.toml");
        const std::vector<Cause> causes = causes_of(of);
        INFO(planted.entry, "\n",
             causes.empty() ? std::string("no cause") : causes.front().message);
        CHECK((!causes.empty() && explains(causes.front(), planted, of) != planted.known_miss));
    }
}

} // namespace gridlens::test
