#include "core/compile/nvcc.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "core/base/process.hpp"
#include "core/base/text.hpp"
#include "core/ptx/subscripts.hpp"

namespace gridlens {
namespace {

namespace fs = std::filesystem;

std::string wrapper_name(std::size_t index) { return "unit" + std::to_string(index) + ".cu"; }

std::string link_name(std::size_t index) { return "gridlens-include" + std::to_string(index); }

/// A header's name has no escapes, but it has two kinds of quotes.
std::string include_directive(const fs::path& source) {
    const std::string path = fs::absolute(source);
    if (path.find_first_of("\"\n\r") == std::string::npos) return "#include \"" + path + "\"\n";
    if (path.find_first_of(">\n\r") == std::string::npos) return "#include <" + path + ">\n";
    throw Error({source.string()}, "a compiler cannot include a file whose path has a line break, "
                                   "or both \" and >. Rename it.");
}

/// nvcc's front end writes `file(7): error: text`, and the host's `file:7:3: fatal error: text`.
std::optional<CompileError::Diagnostic> diagnostic_in(std::string_view line) {
    for (const std::string_view mark : {": error", ": fatal error", ": catastrophic error"}) {
        const std::size_t end = line.find(mark);
        if (end == std::string_view::npos) continue;
        std::string_view place = line.substr(0, end);
        int number = 0;
        for (std::size_t at = 0; (at = place.find_last_of("(:")) != std::string_view::npos;) {
            const std::string_view digits = place.substr(at + 1);
            if (digits.find_first_not_of("0123456789)") != std::string_view::npos) break;
            std::from_chars(digits.begin(), digits.end(), number);
            place = place.substr(0, at);
        }
        const std::string_view rest = line.substr(end + 1);
        if (number > 0)
            return {{{std::string(place), number},
                     std::string(trimmed(rest.substr(rest.find(':') + 1)))}};
    }
    return std::nullopt;
}

/// The front end ends each of its messages with an empty line.
std::string without_warnings(std::string_view output) {
    std::string kept;
    bool skipping = false;
    for (const std::string_view line : split(output, '\n')) {
        skipping = !diagnostic_in(line) && (skipping || line.starts_with("Remark: ") ||
                                            line.find("): warning #") != std::string_view::npos);
        if (!skipping) kept.append(line) += '\n';
        if (line.empty()) skipping = false;
    }
    return kept;
}

/// nvcc would answer each of these with a page of errors that name no cause.
void refuse_if_not_source(const fs::path& source) {
    const auto refuse = [&](int line, const char* why) { throw Error({source, line}, why); };
    if (source.extension() == ".py" || source.extension() == ".ipynb")
        refuse(0, "this is Python or a notebook, so put its CUDA source into a .cu file and name "
                  "that.");
    const std::string text = read_file(source);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2)
        refuse(0, "this file is UTF-16, which nvcc cannot read, so save it as UTF-8.");
    const std::string_view before =
        std::string_view(text).substr(0, text.find_first_not_of("\xEF\xBB\xBF \t\r\n"));
    if (text.compare(before.size(), 2, "%%") == 0)
        refuse(1 + static_cast<int>(std::ranges::count(before, '\n')),
               "this line is a command for a notebook and not C++, so remove it.");
}

/// From "Compiling entry function 'SYMBOL' for 'sm_90'", and a later "Used 32 registers".
std::map<std::string, int> registers_in(std::string_view printed) {
    std::map<std::string, int> registers;
    std::string symbol;
    for (const std::string_view line : split(printed, '\n')) {
        if (line.find("Compiling entry function '") != std::string_view::npos)
            symbol = split(line, '\'')[1];
        else if (const std::size_t at = line.find(": Used "); at != std::string_view::npos)
            registers.emplace(symbol, number_from<int>(split(line.substr(at), ' ')[2]).value_or(0));
    }
    return registers;
}

struct EnteredFile {
    std::string path;
    bool system = false;
};

/// From the preprocessor's line markers: `# 1 "path" 1` enters a file, and a 3 marks the system's.
std::vector<EnteredFile> entered_files(std::string_view preprocessed) {
    std::vector<EnteredFile> files;
    std::set<std::string> seen;
    constexpr std::string_view opening = "# 1 \"";
    for (const std::string_view line : split(preprocessed, '\n')) {
        if (!line.starts_with(opening)) continue;
        const std::size_t end = line.rfind('"');
        const std::string_view flags = line.substr(end + 1);
        if (!flags.starts_with(" 1")) continue;
        const std::string path = unescaped(line.substr(opening.size(), end - opening.size()));
        if (seen.insert(path).second) files.push_back({path, flags.starts_with(" 1 3")});
    }
    return files;
}

std::vector<CompileError::Diagnostic> diagnostics_in(std::string_view output) {
    std::vector<CompileError::Diagnostic> found;
    for (const std::string_view line : split(output, '\n'))
        if (auto diagnostic = diagnostic_in(line)) found.push_back(std::move(*diagnostic));
    return found;
}

SourceLine first_place_in(std::string_view output) {
    const auto found = diagnostics_in(output);
    return found.empty() ? SourceLine{} : found.front().where;
}

} // namespace

CompileError::CompileError(const std::string& output)
    : Error(first_place_in(output), "nvcc could not compile the source:\n" + output),
      diagnostics_(diagnostics_in(output)) {}

Nvcc::Nvcc(CompileOptions options) : toolchain_(find_toolchain()), options_(std::move(options)) {
    for (std::size_t index = 0; const fs::path& included : options_.include_folders)
        fs::create_directory_symlink(fs::absolute(included), folder() / link_name(index++));
}

void Nvcc::unpack(std::span<const EmbeddedFile> files) const {
    for (const auto& [name, content] : files) {
        const fs::path file = folder() / own_folder / name;
        fs::create_directories(file.parent_path());
        write_file(file, content);
    }
}

std::optional<Confinement> Nvcc::confinement() const {
    if (!options_.readable) return std::nullopt;
    constexpr std::uint64_t compiler_memory_bytes = std::uint64_t{8} << 30;
    Confinement confined{Confinement::Role::compiler, tool_folders(toolchain_), folder(),
                         compiler_memory_bytes};
    std::ranges::copy(*options_.readable, std::back_inserter(confined.readable));
    return confined;
}

bool Nvcc::may_read(const fs::path& file) const {
    std::error_code missing;
    return !options_.readable || std::ranges::any_of(*options_.readable, [&](const fs::path& one) {
        return fs::equivalent(one, file, missing);
    });
}

std::string Nvcc::wrap(const fs::path& source, std::string_view epilogue) {
    refuse_if_not_source(source);
    std::string text = "#line 1 \"<flags>\"\n";
    for (const std::string& directive : options_.directives) text += directive + "\n";
    text += include_directive(source);
    text.append("#line 1 \"").append(epilogue_name).append("\"\n").append(epilogue) += '\n';
    std::string name = wrapper_name(sources_.size());
    write_file(folder() / name, text);
    sources_.push_back(source);
    return name;
}

std::string Nvcc::run(std::vector<std::string> arguments, const Control& control) const {
    const bool assembles = std::ranges::count(arguments, "--resource-usage") > 0;
    arguments.push_back((assembles ? "-arch=sm_" : "-arch=compute_") +
                        std::to_string(options_.architecture.value_or(default_architecture)));
    // Otherwise ptxas is only run to check the PTX, which takes time and fails on a quote in a
    // path.
    if (!assembles) arguments.emplace_back("-Xptxas=--version");
    if (assembles && options_.max_registers)
        arguments.push_back("-maxrregcount=" + std::to_string(*options_.max_registers));
    const bool warns = std::ranges::count(arguments, ptx::warn_of_wild_subscripts) > 0;
    arguments.emplace_back(warns ? "-Xcompiler=-w" : "-w");
    if (!toolchain_.host_compiler.empty())
        arguments.push_back("-ccbin=" + toolchain_.host_compiler.string());
    if (!options_.standard.empty()) arguments.push_back("-std=" + options_.standard);
    for (std::size_t index = 0; index < options_.include_folders.size(); ++index)
        arguments.push_back("-I" + link_name(index));
    const Finished nvcc =
        run_process({.program = toolchain_.nvcc,
                     .arguments = std::move(arguments),
                     .folder = folder(),
                     .environment = {{"TMPDIR", "."},
                                     {"PWD", fs::canonical(folder())},
                                     {"CPLUS_INCLUDE_PATH", header_path(toolchain_)}},
                     .confinement = confinement()},
                    control);
    if (nvcc.exit.succeeded()) return nvcc.output;
    if (trimmed(nvcc.output).empty())
        throw Error(toolchain_.nvcc.string() + " failed without a message");
    std::string output = with_user_names(trimmed(without_warnings(nvcc.output)));
    if (options_.readable && output.find("Permission denied") != std::string::npos)
        output += "\nA submission may include only the headers in the case's -I folders, and those "
                  "in a folder that it has to itself.";
    throw CompileError(output);
}

std::string Nvcc::compile_device_code(const std::string& wrapper,
                                      std::vector<std::string> arguments,
                                      const Control& control) const {
    // A file's own build may well switch these extensions on, and they change no other code.
    arguments.insert(arguments.end(),
                     {"--extended-lambda", "--expt-relaxed-constexpr", "-Xcompiler=-fopenmp",
                      ptx::warn_of_wild_subscripts, "--keep", wrapper});
    const std::string warnings = run(std::move(arguments), control);
    return read_file(folder() / fs::path(wrapper).replace_extension(".ptx")) +
           ptx::wild_subscript_comments(warnings);
}

std::map<std::string, int> Nvcc::count_registers(std::string_view ptx,
                                                 const Control& control) const {
    // nvcc leaves the quotes in a path as they are, and ptxas cannot read that.
    std::string plain;
    for (const std::string_view line : split(ptx, '\n'))
        plain.append(trimmed(line).starts_with(".file")
                         ? std::string(line.substr(0, line.find('"'))) + "\"source\""
                         : line) += '\n';
    write_file(folder() / "counted.ptx", plain);
    return registers_in(run({"-cubin", "--resource-usage", "counted.ptx"}, control));
}

std::string Nvcc::shown(std::string_view text) const {
    for (std::size_t index = 0; const fs::path& included : options_.include_folders)
        if (const std::string link = link_name(index++) + "/"; text.starts_with(link))
            return (included / "").string().append(text.substr(link.size()));
    for (const fs::path& source : sources_)
        if (const std::string whole = fs::absolute(source).remove_filename();
            text.starts_with(whole))
            return (source.parent_path() / "").string().append(text.substr(whole.size()));
    return std::string(text);
}

std::string Nvcc::with_user_names(std::string_view output) const {
    std::vector<std::string> lines;
    for (const std::string_view line : split(output, '\n'))
        if (line.find(" from <flags>:") == std::string_view::npos) // the wrapper's own #include
            lines.push_back(shown(line));
    std::string text = joined(lines, "\n");
    for (std::size_t index = 0; const fs::path& source : sources_)
        replace_all(text, '"' + wrapper_name(index++) + '"', '"' + source.string() + '"');
    return text;
}

Inclusions Nvcc::inclusions(const std::string& wrapper) const {
    // The passes for the device and for the host may include different files. An error ends nvcc
    // after whichever comes first.
    std::string preprocessed;
    for (const char* pass : {".cpp1.ii", ".cpp4.ii"})
        if (const fs::path file = folder() / fs::path(wrapper).replace_extension(pass);
            fs::exists(file))
            preprocessed += read_file(file);
    const std::vector<EnteredFile> files = entered_files(preprocessed);
    // nvcc includes this header first, and its folder is the toolkit's.
    const auto runtime = std::ranges::find_if(
        files, [](const EnteredFile& file) { return file.path.ends_with("/cuda_runtime.h"); });
    const std::string toolkit =
        runtime == files.end() ? "/usr/include/" : fs::path(runtime->path).remove_filename();

    Inclusions found;
    for (const auto& [path, system] : files) {
        if ((system && path.starts_with('/')) || path.starts_with(toolkit)) {
            found.library.emplace_back(path);
            continue;
        }
        // A source can forge a line marker, and reports quote the lines of the user's files.
        if (path.starts_with(own_folder) || !may_read(shown(path))) continue;
        found.user.emplace_back(shown(path));
        found.user_files[fs::canonical(folder()) / path] = found.user.back();
    }
    return found;
}

} // namespace gridlens
