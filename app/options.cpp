#include "app/options.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "app/version.hpp"
#include "core/base/text.hpp"
#include "core/compile/options.hpp"
#include "core/lesson/course.hpp"

namespace gridlens::app {
namespace {

constexpr auto usage =
    R"(usage: gridlens [CASE.toml | LESSON | KERNEL.cu | SAVED-RUN]   open the window
       gridlens --check [CASE.toml | LESSON ...]               print a report
       gridlens [--check] --run PROGRAM.cu [-- ARGUMENTS]      check a whole program
       gridlens CASE.toml --grade SUBMISSION.cu ...            check many sources)";

constexpr auto footer =
    "Exit status: 0 pass, 1 findings, 2 could not check, 3 no finding, but values were not judged.";

Size parse_size(const std::string& text) {
    const std::size_t equals = text.find('=');
    const auto value = number_from<std::int64_t>(text.substr(equals + 1));
    if (equals == std::string::npos || !value)
        throw Error("--set " + text + ": expected a size and a whole number, such as N=100");
    return {text.substr(0, equals), *value};
}

CellName parse_cell(const std::string& text) {
    const std::size_t colon = text.find(':');
    CellName cell{colon == std::string::npos ? "" : text.substr(0, colon)};
    for (const std::string_view part : split(std::string_view(text).substr(colon + 1), ',')) {
        const auto index = number_from<std::int64_t>(part);
        if (!index || cell.indices.size() == max_rank) {
            cell.indices = {};
            break;
        }
        cell.indices.push_back(*index);
    }
    if (cell.indices.size() == 0)
        throw Error("--cell " + text +
                    ": expected ROW,COLUMN, such as 3,16, or an index for each dimension");
    return cell;
}

std::int64_t parse_count(const std::string& flag, const std::string& text, std::int64_t most) {
    const auto count = number_from<std::int64_t>(text);
    if (!count || *count < 1 || *count > most)
        throw Error(flag + " " + text + ": expected a whole number from 1 to " +
                    std::to_string(most));
    return *count;
}

/// --sweep takes any number of axes, so it also swallows a case that follows them.
bool is_axis(const std::string& word) {
    const std::string size = word.substr(0, word.find('='));
    if (size.find_first_of("./-:") != std::string::npos || word.ends_with(".toml")) return false;
    return size != word || std::ranges::count(lesson_names(), word) == 0;
}

/// The flags, and what must hold between them.
class CommandLine {
public:
    CommandLine() {
        app_.usage(usage)->footer(footer);
        app_.set_version_flag("--version", version_line(), "Name this build");
        app_.add_option("TARGET", options_.targets, "A case file, or the name of a lesson")
            ->type_name("");
        add_actions();
        add_case_flags();
        add_compiler_flags();
        add_report_flags();
        add_program_flags();
    }

    Options parse(int argc, const char* const* argv) && {
        const auto* dashes = std::find(argv, argv + argc, std::string_view("--"));
        try {
            app_.parse(without_compiler_flags({argv + 1, dashes}));
        } catch (const CLI::CallForHelp&) {
            return {.action = Action::show_text, .text = app_.help()};
        } catch (const CLI::CallForVersion&) {
            return {.action = Action::show_text, .text = version_line() + "\n"};
        } catch (const CLI::ParseError& error) {
            std::string what = error.what();
            if (what.starts_with("gridlens: ")) what.erase(0, what.find(' ') + 1);
            throw Error(what + "\ngridlens --help lists the options.");
        }
        sort_words({std::min(dashes + 1, argv + argc), argv + argc});
        options_.action = action();
        validate();
        return std::move(options_);
    }

private:
    using Reader = std::function<void(const std::string&)>;

    /// A flag with one value.
    CLI::Option* add(const std::string& flag, const std::string& value, const std::string& help,
                     const Reader& read) {
        return app_.add_option(flag)->description(help)->type_name(value)->each(read);
    }

    CLI::Option* add_repeatable(const std::string& flag, const std::string& value,
                                const std::string& help, const Reader& read) {
        return add(flag, value, help, read)->take_all();
    }

    CLI::Option* add_list(const std::string& flag, const std::string& value,
                          const std::string& help) {
        return app_.add_option(flag)
            ->description(help)
            ->option_text(value)
            ->expected(0, -1)
            ->allow_extra_args();
    }

    CLI::Option* add_count(const std::string& flag, const std::string& value,
                           const std::string& help, std::optional<int>& count) {
        return add(flag, value, help, [&count, flag](const std::string& text) {
            count = static_cast<int>(parse_count(flag, text, INT32_MAX));
        });
    }

    /// `--json a.toml b.toml`, with the report's name forgotten, must not cost the user a.toml.
    CLI::Option* add_output(const std::string& flag, const std::string& help, std::string& file) {
        return add(flag, "FILE", help, [&file, flag](const std::string& name) {
            constexpr std::array inputs{".toml", ".cu", ".cuh", ".cpp", ".c", ".h", ".hpp"};
            const std::string extension = std::filesystem::path(name).extension();
            if (name.empty() || name.starts_with("--") || std::ranges::count(inputs, extension) > 0)
                throw Error(flag + " needs the name of a file to write, and '" + name +
                            "' does not look like one");
            file = name;
        });
    }

    void add_actions() {
        app_.option_defaults()->group("What to do");
        app_.add_flag("--check", "Print a report and open no window. Alone: check every lesson");
        add_list("--run", "PROGRAM.cu ...", "Build a whole program, run it and check each launch");
        add_list("--sweep", "[NAME=A..B ...]", "Try many shapes, and say which fail");
        add_list("--grade", "SUBMISSION.cu ...", "Check each source in place of the case's own");
        app_.add_flag("--init", "Write a draft of a case beside KERNEL.cu");
        app_.add_flag("--kernels", "List the kernels of KERNEL.cu and their parameters, as JSON");
        app_.add_flag("--lessons", "List the lessons");
        app_.add_flag("--doctor", "Say which nvcc, GPU and OpenGL were found");
    }

    void add_case_flags() {
        app_.option_defaults()->group("How to run");
        add("--engine", "auto|cpu|gpu", "auto is the GPU if one works; gpu never falls back",
            [this](const std::string& name) {
                if (name != "auto" && name != "cpu" && name != "gpu")
                    throw Error("--engine " + name + ": expected auto, cpu or gpu");
                if (name != "auto")
                    options_.engine = name == "cpu" ? EngineChoice::cpu : EngineChoice::gpu;
            });
        add_repeatable(
            "--set", "NAME=VALUE", "Change a size (repeatable)",
            [this](const std::string& text) { options_.sizes.push_back(parse_size(text)); });
        add("--launch", "LINE", "Replace the launch line",
            [this](const std::string& line) { options_.launch = line; });
        add_repeatable(
            "--expect", "FORMULA", "Replace or supply the formula; none checks accesses only",
            [this](const std::string& formula) { options_.expectations.push_back(formula); });
        add("--step-budget", "TURNS", "Loop turns after which a thread counts as endless",
            [this](const std::string& text) {
                options_.recording.step_budget = parse_count("--step-budget", text, INT64_MAX);
            });
        app_.add_flag("--no-causes", options_.no_causes, "Give the findings, and look for no fix");
        app_.add_flag("--hints", options_.hints,
                      "Say what is wrong and where, and withhold the fix");
        add_count("--time-limit", "SECONDS", "Give up on a case or submission after this long",
                  options_.time_limit_seconds);
        add_count("--patience", "SECONDS", "How long host code may run, its kernels aside",
                  options_.patience_seconds);
    }

    /// But for --arch, these are here for --help alone: without_compiler_flags() takes them.
    void add_compiler_flags() {
        app_.option_defaults()->group(
            "How to compile (the rest of an nvcc line, such as -O3, is accepted too)");
        add("--arch", "sm_NN", "The kind of GPU to compile for; else the GPU's own, or sm_90",
            [this](const std::string& name) {
                options_.architecture = parse_architecture(name, {"--arch"});
            });
        app_.add_option("-I")->type_name("FOLDER")->description("Look for headers there");
        app_.add_option("-D")->type_name("NAME[=VALUE]")->description("Define a macro");
        app_.add_option("-U")->type_name("NAME")->description("Undefine a macro");
        app_.add_option("--std")->type_name("c++NN")->description("The C++ standard");
    }

    /// nvcc spells its flags in ways that CLI11 does not. Returns the rest, in reverse as CLI11
    /// wants it.
    std::vector<std::string> without_compiler_flags(const std::vector<std::string>& words) {
        std::vector<std::string> others;
        for (std::span rest = words; !rest.empty();) {
            const std::size_t length = flag_length(rest);
            if (length == 0) others.insert(others.begin(), rest.front());
            std::ranges::copy(rest.first(length), std::back_inserter(options_.flags));
            rest = rest.subspan(std::max<std::size_t>(length, 1));
        }
        parse_flags(options_.flags, {}, {});
        return others;
    }

    void add_report_flags() {
        app_.option_defaults()->group("Reports (each implies --check)");
        add_output("--json", "The report as JSON; - is standard output", options_.json);
        add_output("--png", "The heatmaps", options_.png);
        add_output("--html", "A page for any browser; with --grade or --lessons, a folder of them",
                   options_.html);
        add_output("--junit", "The verdicts as JUnit XML", options_.junit);
        add_output("--csv", "The table of verdicts, for a spreadsheet", options_.csv);
        add_output("--diff", "The fix, for git apply; - is standard output", options_.diff);
        add_output("--save", "The whole run, to open on another machine", options_.save);
        add("--cell", "[NAME:]ROW,COLUMN", "Say which input cells fed one output cell",
            [this](const std::string& text) { options_.cell = parse_cell(text); });
        add_count("--launch-number", "N",
                  "Of several launches, the one to draw or save; else the first that fails",
                  options_.launch_number);
    }

    void add_program_flags() {
        app_.option_defaults()->group("With --run");
        ProgramOptions& program = options_.program;
        add_repeatable("--shape", "NAME=ROWS,COLUMNS", "A pointer parameter's shape (repeatable)",
                       [&program](const std::string& shape) { program.shapes.push_back(shape); });
        add("--save-case", "CASE.toml", "Write that launch as a new case",
            [&program](const std::string& file) { program.save_case = file; });
    }

    [[nodiscard]] bool given(const char* flag) const { return app_.count(flag) > 0; }

    [[nodiscard]] std::vector<std::string> words_of(const char* flag) const {
        std::vector<std::string> words = app_.get_option(flag)->results();
        std::erase(words, "");
        return words;
    }

    void sort_words(const std::vector<std::string>& after_dashes) {
        std::vector<std::string>& targets = options_.targets;
        options_.submissions = words_of("--grade");
        if (given("--sweep")) options_.sweep.emplace();
        for (const std::string& word : words_of("--sweep"))
            (is_axis(word) ? *options_.sweep : targets).push_back(word);
        if (given("--run")) {
            options_.program.sources = words_of("--run");
            std::ranges::move(std::exchange(targets, {}),
                              std::back_inserter(options_.program.sources));
        }
        std::ranges::copy(after_dashes, std::back_inserter(
                                            given("--run") ? options_.program.arguments : targets));
    }

    [[nodiscard]] Action action() const {
        if (given("--doctor")) return Action::doctor;
        if (given("--lessons"))
            return given("--html") ? Action::write_course : Action::list_lessons;
        if (given("--kernels")) return Action::list_kernels;
        if (given("--init")) return Action::init;
        if (given("--grade")) return Action::grade;
        const std::array headless{
            "--check",     "--sweep",      "--json", "--png",       "--junit", "--save", "--cell",
            "--save-case", "--time-limit", "--diff", "--no-causes", "--hints", "--csv",  "--html"};
        if (std::ranges::none_of(headless, [&](const char* flag) { return given(flag); }))
            return Action::open_window;
        if (given("--run")) return Action::check_program;
        return options_.targets.empty() ? Action::check_lessons : Action::check_cases;
    }

    void forbid(std::initializer_list<const char*> flags, const std::string& situation) const {
        for (const char* flag : flags)
            if (given(flag)) throw Error(std::string(flag) + " cannot be used " + situation);
    }

    void validate() const {
        const std::size_t targets = options_.targets.size();
        if (given("--run")) {
            forbid({"--set", "--launch", "--sweep", "--grade", "--init"},
                   "with --run; --save-case writes a launch as a case");
            if (options_.program.sources.empty())
                throw Error("--run needs a program's source file");
        } else {
            forbid({"--shape", "--save-case"}, "without --run");
            if (options_.expectations.size() > 1)
                throw Error("--expect can be given only once without --run");
        }
        if (options_.png == "-" || options_.save == "-" || options_.html == "-")
            throw Error("--png, --html and --save write to a file, not to standard output");
        if (!options_.json.empty() && options_.json == options_.junit)
            throw Error("--json and --junit cannot both write to " + options_.json);
        if (std::ranges::count(
                std::array{options_.json, options_.junit, options_.diff, options_.csv}, "-") > 1)
            throw Error("two reports cannot both write to -");
        if (options_.no_causes) forbid({"--diff", "--hints"}, "with --no-causes");
        if (options_.hints) forbid({"--diff"}, "with --hints");
        if (targets > 1)
            forbid({"--png", "--save", "--cell", "--diff", "--html"}, "with several cases");
        if (options_.action == Action::open_window && targets > 1)
            throw Error("the window opens one case; add --check to check several");
        if (options_.action == Action::check_lessons && !compiler_flags(options_).empty())
            throw Error(compiler_flags(options_).front() +
                        " cannot be used without a case or a source");
        if (options_.action == Action::check_lessons)
            forbid({"--set", "--launch", "--expect", "--sweep", "--png", "--save", "--cell",
                    "--diff", "--html"},
                   "without a case or a lesson");
        if (options_.action == Action::init && targets != 1)
            throw Error("--init needs one source file: gridlens --init KERNEL.cu");
        if (options_.action == Action::list_kernels && (targets < 1 || targets > 2))
            throw Error(
                "--kernels needs a source file: gridlens --kernels KERNEL.cu ['NAME<ARGUMENTS>']");
        if (options_.action == Action::grade) {
            forbid({"--png", "--save", "--cell", "--diff"}, "with --grade");
            if (targets != 1 || options_.submissions.empty())
                throw Error("--grade needs one case before it and the sources after it: "
                            "gridlens CASE.toml --grade SUBMISSION.cu ...");
        }
    }

    CLI::App app_{"Runs a CUDA kernel as written, and shows which thread touched which cell.",
                  "gridlens"};
    Options options_;
};

} // namespace

Options parse_options(int argc, const char* const* argv) { return CommandLine().parse(argc, argv); }

std::vector<std::string> compiler_flags(const Options& options) {
    std::vector<std::string> flags = options.flags;
    if (options.architecture) flags.push_back(fmt::format("-arch=sm_{}", *options.architecture));
    return flags;
}

ProgramRequest program_request(const Options& options) {
    const ProgramOptions& program = options.program;
    ProgramRequest request{.sources = {program.sources.begin(), program.sources.end()},
                           .flags = compiler_flags(options),
                           .arguments = program.arguments,
                           .output = options.takes_standard_output() ? host::Output::standard_error
                                                                     : host::Output::inherited};
    if (options.launch_number) request.kept_launch = *options.launch_number - 1;
    for (const std::string& formula : options.expectations)
        request.expectations.push_back({formula, {"--expect"}});
    for (const std::string& shape : program.shapes) request.shapes.push_back({shape, {"--shape"}});
    return request;
}

Case adjusted(Case of, const Options& options) {
    for (const Size& size : options.sizes) of = with_size(std::move(of), size.name, size.value);
    for (const std::string& flag : flags_for_folder(options.flags, of.file.parent_path()))
        if (std::ranges::count(of.flags, flag) == 0) of.flags.push_back(flag);
    if (options.architecture) of.architecture = options.architecture;
    if (!compiler_flags(options).empty()) of.prebuilt_ptx.reset();
    if (options.launch) of.launch = {*options.launch, {"--launch"}};
    for (const std::string& formula : options.expectations)
        of = with_formula(std::move(of), {formula, {"--expect"}});
    return of;
}

} // namespace gridlens::app
