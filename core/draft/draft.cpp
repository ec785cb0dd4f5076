#include "core/draft/draft.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "core/base/text.hpp"
#include "core/compile/compile.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/draft/coverings.hpp"
#include "core/workload/task.hpp"

namespace gridlens {
namespace {

constexpr int max_trials = 240;

/// Rows, columns and depth. They differ, so that a mix-up of two cannot pass.
using ShapeValues = std::array<std::int64_t, 3>;

struct Trial {
    const Reading* reading = nullptr;
    Covering covering;
    bool passed = false;
    bool only_values_wrong = false;
    std::int64_t quarters_right = 0; ///< coarse, since a wrong guess gets a few cells right too
    std::string error;

    [[nodiscard]] auto merit() const {
        return std::tuple(passed, reading->hinted, error.empty(), quarters_right,
                          only_values_wrong);
    }
};

class Drafter {
public:
    Drafter(const std::filesystem::path& source, const ListedKernel& kernel,
            const std::filesystem::path& case_file, const Control& control)
        : blank_{.file = case_file, .source = source}, kernel_(kernel), control_(control),
          readings_(readings_of(kernel)) {
        std::int64_t tile = 32;
        for (const Size& size : kernel.template_sizes)
            if (size.value <= 128) tile = std::max(tile, size.value);
        whole_tiles_ = {tile, 2 * tile, 96};
    }

    Draft draft() {
        const std::string obstacle = load_program();
        if (obstacle.empty() && !reads_special(*program_, "%ctaid.x")) { // it must fit one block
            whole_tiles_ = {8, 16, 24};
            ragged_ = {5, 7, 3};
        }
        if (!obstacle.empty()) {
            const Trial first{readings_.data(), coverings_of(readings_[0], kernel_, {}).front()};
            return written(first, ragged_, "It has not been run: " + obstacle);
        }
        const Trial best = best_trial();
        const Reading& reading = *best.reading;
        if (!best.error.empty())
            return written(best, ragged_, "It does not run yet: " + best.error);
        if (best.passed && tried(reading, best.covering, ragged_).passed)
            return written(best, ragged_,
                           reading.formula.empty()
                               ? "With these guesses the kernel has no finding, but its values are "
                                 "not judged. Give a `reference`, or a formula in `expect`."
                               : "The kernel passes with these guesses.");
        if (best.passed)
            return written(best, ragged_,
                           "The kernel passes at " + sizes_text(reading, whole_tiles_) +
                               ", but not at the sizes below. If it is meant for whole tiles only, "
                               "use those sizes and say so with `require`.");
        if (reading.hinted || reading.formula.empty())
            return written(best, ragged_,
                           "The kernel passed under none of the usual conventions, "
                           "so either it or a guess is wrong.");
        Reading unknown = reading;
        unknown.formula.clear();
        return written({&unknown, best.covering}, ragged_,
                       "No usual formula fits the results, so their values are not judged. Give a "
                       "`reference`, or set `expect` to a formula such as " +
                           reading.formula);
    }

private:
    /// Returns what stands in the way, if anything does.
    std::string load_program() {
        if (!kernel_.problem.empty()) return kernel_.problem;
        try {
            const bool is_template = kernel_.info.name.ends_with('>');
            const auto compilation =
                compile({blank_.source, {}, is_template ? instance_epilogue(kernel_.instance) : ""},
                        control_);
            const ptx::KernelInfo* info = is_template ? compilation->instance() : &kernel_.info;
            if (info == nullptr) return "the template has no such instance";
            program_ = compilation->program(info->symbol, control_);
            return "";
        } catch (const Error& error) {
            return error.what();
        }
    }

    [[nodiscard]] Case case_of(const Reading& reading, const Covering& covering,
                               const ShapeValues& values) const {
        Case made = blank_;
        LaunchLine line = covering.line;
        line.kernel = kernel_.call;
        line.arguments = reading.arguments;
        made.launch.text = to_string(line);
        made.expect.text = reading.formula;
        made.buffers = reading.buffers;
        // A lone size gets the value for columns, which is more than one block's worth.
        for (std::size_t index = reading.shape_sizes.size() == 1 ? 1 : 0;
             const std::string& name : reading.shape_sizes)
            made.sizes.push_back({name, values.at(index++)});
        for (const auto* sizes : {&kernel_.template_sizes, &covering.sizes, &reading.other_sizes})
            for (const Size& size : *sizes)
                if (std::ranges::count(made.sizes, size.name, &Size::name) == 0)
                    made.sizes.push_back(size);
        return made;
    }

    [[nodiscard]] std::string sizes_text(const Reading& reading, const ShapeValues& values) const {
        const std::vector<Size> sizes = case_of(reading, {}, values).sizes;
        std::vector<std::string> texts;
        for (const Size& size : std::span(sizes).first(reading.shape_sizes.size()))
            texts.push_back(size.name + " = " + std::to_string(size.value));
        return joined(texts);
    }

    [[nodiscard]] Trial tried(const Reading& reading, const Covering& covering,
                              const ShapeValues& values) const {
        Trial trial{&reading, covering};
        try {
            const Setup setup{
                *engine_, {.variables = false, .step_budget = 1 << 15}, control_.silent()};
            const Report report =
                run_case(case_of(reading, covering, values), setup).launches[0].report;
            trial.passed = !report.failed();
            trial.only_values_wrong =
                std::ranges::all_of(report.findings, [](const Finding& found) {
                    return found.kind == FindingKind::wrong_value;
                });
            if (report.cells())
                trial.quarters_right =
                    4 * report.cells()->right / std::ssize(report.cells()->states);
        } catch (const Error& error) {
            trial.error = error.what();
        }
        return trial;
    }

    /// At whole tiles, where a kernel without guards is right too.
    [[nodiscard]] Trial best_trial() const {
        std::optional<Trial> best;
        int trials = 0;
        for (const Reading& reading : readings_) {
            for (const Covering& covering : coverings_of(reading, kernel_, *program_)) {
                control_.progress("trying conventions", static_cast<double>(trials) / max_trials);
                const Trial trial = tried(reading, covering, whole_tiles_);
                if (!best || trial.merit() > best->merit()) best = trial;
                if (trial.passed || ++trials == max_trials) return *best;
            }
        }
        return *best;
    }

    [[nodiscard]] Draft written(const Trial& trial, const ShapeValues& values,
                                std::string outcome) const {
        const Reading& reading = *trial.reading;
        Draft made{case_of(reading, trial.covering, values), {}, std::move(outcome)};
        std::vector<std::string> shapes;
        for (const BufferSpec& buffer : reading.buffers) {
            shapes.push_back(buffer.name + " is " + buffer.shape.text);
            replace_all(shapes.back(), ", ", " by ");
        }
        if (!reading.formula.empty())
            made.guesses.push_back("It computes " + reading.operation + ".");
        if (!shapes.empty()) made.guesses.push_back(joined(shapes) + ".");
        made.guesses.push_back(trial.covering.guess);
        if (kernel_.call != kernel_.info.name)
            made.guesses.push_back("The template is used as " + kernel_.instance + ".");
        made.guesses.insert(made.guesses.end(), reading.guesses.begin(), reading.guesses.end());
        return made;
    }

    Case blank_;
    const ListedKernel& kernel_;
    const Control& control_;
    std::vector<Reading> readings_;
    std::shared_ptr<const ptx::Program> program_;
    std::unique_ptr<Engine> engine_ = cpu::make_engine();
    ShapeValues whole_tiles_{};
    ShapeValues ragged_{37, 53, 21};
};

/// Wraps the text, and keeps all of it behind a `#` whatever it holds.
std::string comment(std::string text, std::string_view indent = "") {
    constexpr std::size_t width = 100;
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
    std::string lines;
    std::string line = "#";
    for (const std::string_view word : split(text, ' ')) {
        if (line.size() + 1 + word.size() > width)
            lines += std::exchange(line, "#" + std::string(indent)) + "\n";
        line.append(" ").append(word);
    }
    return lines + line + "\n";
}

} // namespace

Draft draft_case(const std::filesystem::path& source, const ListedKernel& kernel,
                 const std::vector<ListedKernel>& others, const std::filesystem::path& case_file,
                 const Control& control) {
    Draft draft = Drafter(source, kernel, case_file, control).draft();
    draft.toml = comment("A draft for " + kernel.signature, "  ") + "#\n";
    for (const std::string& guess : draft.guesses)
        draft.toml += comment("Guess: " + guess, "       ");
    draft.toml += "#\n" + comment(draft.outcome);
    for (const ListedKernel& other : others)
        if (other.signature != kernel.signature)
            draft.toml += comment("Also in the source: " + other.signature, "  ");
    draft.toml += "\n" + to_toml(draft.proposed);
    return draft;
}

} // namespace gridlens
