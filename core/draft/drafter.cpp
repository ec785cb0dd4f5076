#include "core/draft/draft.hpp"

#include "core/base/text.hpp"
#include "core/case/source.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/draft/trials.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace gridlens {
namespace draft {
namespace {

constexpr double formula_seconds = 3, other_seconds = 1;
constexpr std::size_t shapes_for_references = 3, rivals = 4;

struct Conclusion {
    Guess guess;
    std::string outcome;
    bool runs = true;
    bool confirmed = true;
    bool fails = true;
};

std::string sizes_text(const Guess& guess, const ShapeValues& values) {
    const std::vector<Size> sizes = guess.at(values).sizes;
    std::vector<std::string> texts;
    for (const Size& size : std::span(sizes).first(guess.reading.shape_sizes.size()))
        texts.push_back(fmt::format("{} = {}", size.name, size.value));
    return joined(texts);
}

/// The side of the output in the source's own launch, if no argument can change it.
std::optional<std::int64_t> fixed_size_of(const Reading& reading,
                                          const std::optional<Observed>& observed) {
    if (!observed || reading.shape_sizes.size() != 1 ||
        std::ranges::count(reading.arguments, reading.shape_sizes[0]) > 0)
        return std::nullopt;
    double side = 1;
    for (const BufferSpec& buffer : reading.buffers)
        if (const auto cells = std::ranges::find(observed->sizes, buffer.name, &Size::name);
            cells != observed->sizes.end())
            side = std::max(
                side, std::pow(cells->value,
                               1.0 / static_cast<double>(split(buffer.shape.text, ',').size())));
    return std::llround(side);
}

class Drafter {
public:
    Drafter(const Case& blank, const ListedKernel& kernel, const Control& control)
        : blank_(blank), kernel_(kernel), control_(control) {}

    /// A host function that launches the kernel is what its author runs, so it comes first.
    Conclusion conclusion() {
        try {
            load_program();
        } catch (const Error& error) {
            const Reading reading = readings_of(kernel_).front();
            return {.guess = {blank_, &kernel_, reading,
                              coverings_of(reading, kernel_, {}, {}).front()},
                    .outcome = fmt::format("It has not been run: {}", error.what()),
                    .runs = false,
                    .confirmed = false};
        }
        precedents_ = precedents_of(blank_, kernel_, *engine_, control_);
        if (!precedents_.launcher) return conclude(kernel_);
        Conclusion launched = conclude(*precedents_.launcher);
        if (launched.confirmed) return launched;
        Conclusion direct = conclude(kernel_);
        return !launched.runs ||
                       (direct.confirmed && (direct.fails || precedents_.launches_several))
                   ? direct
                   : launched;
    }

private:
    void load_program() {
        if (!kernel_.problem.empty()) throw Error(kernel_.problem);
        const bool is_template = kernel_.info.name.ends_with('>');
        CompileJob job = compile_job(blank_);
        if (is_template) job.epilogue = instance_epilogue(kernel_.instance);
        const auto compilation = compile(job, control_);
        const ptx::KernelInfo* info = is_template ? compilation->instance() : &kernel_.info;
        if (info == nullptr) throw Error("the template has no such instance");
        program_ = compilation->program(info->symbol, control_);
    }

    [[nodiscard]] std::vector<Guess> guesses_for(const ListedKernel& subject,
                                                 bool with_formula) const {
        std::vector<Guess> guesses;
        for (const Reading& reading : readings_of(subject)) {
            if (reading.formula.empty() == with_formula) continue;
            Guess guess{blank_, &subject, reading};
            guess.is_for_whole_tiles = first_product(*program_).has_value();
            if (&subject != &kernel_) {
                guess.blank.pointers = precedents_.pointers;
                guess.covering.guess =
                    fmt::format("{} launches the kernel, and is given {} pointers.", subject.call,
                                precedents_.pointers == Pointers::host ? "host" : "device");
                guesses.push_back(std::move(guess));
                continue;
            }
            std::optional<Observed> observed = precedents_.observed;
            guess.fixed_size = fixed_size_of(reading, observed);
            if (guess.fixed_size)
                observed->sizes.push_back({reading.shape_sizes[0], *guess.fixed_size});
            for (const Covering& covering : coverings_of(reading, kernel_, *program_, observed)) {
                guess.covering = covering;
                guesses.push_back(guess);
                if (guess.is_for_whole_tiles && reading.is_product)
                    guesses.push_back(guess.with_right_factor_by_columns());
            }
        }
        return guesses;
    }

    /// Each of the source's references, with the shapes that did best.
    [[nodiscard]] std::vector<Guess> with_references(std::span<const Trial> tried) const {
        std::vector<Guess> guesses;
        std::set<std::string> seen;
        for (const Trial& trial : tried) {
            Guess guess = trial.guess;
            std::string shapes = guess.reading.output + joined(guess.reading.arguments);
            for (const BufferSpec& buffer : guess.reading.buffers)
                shapes += buffer.shape.text + ";";
            if (seen.size() == shapes_for_references || !trial.error.empty() ||
                !seen.insert(shapes).second)
                continue;
            for (const ListedKernel& reference : precedents_.references)
                if (const auto call = call_of(reference, *guess.subject, guess.reading)) {
                    guess.reference = *call;
                    guesses.push_back(guess);
                }
        }
        return guesses;
    }

    /// A guess is confirmed by a run that passes with it, at any sizes or after one small change.
    Conclusion conclude(const ListedKernel& subject) {
        std::vector<Trial> tried = trials_.search(guesses_for(subject, true), formula_seconds);
        if (!tried.empty() && tried[0].error == too_slow && tried[0].guess.reading.hinted)
            return {.guess = tried[0].guess,
                    .outcome = "It has not been run to the end, since that takes long.",
                    .confirmed = false};
        if (tried.empty() || !tried[0].passed)
            std::ranges::move(trials_.search(guesses_for(subject, false), other_seconds),
                              std::back_inserter(tried));
        const Trial bare = *std::ranges::max_element(tried, {}, [](const Trial& trial) {
            return std::pair(!trial.guess.judges_values(), trial.merit());
        });

        std::vector<Trial> fitting = tried;
        std::ranges::stable_sort(fitting, std::greater{}, [](const Trial& trial) {
            return std::pair(trial.accesses_fit, trial.passed && trial.guess.judges_values());
        });
        std::vector<Trial> judged = trials_.search(with_references(fitting), other_seconds);
        if (!judged.empty() && judged[0].passed) return right_at_whole_tiles(judged[0].guess);
        if (tried[0].passed && tried[0].guess.judges_values())
            return right_at_whole_tiles(tried[0].guess);

        std::erase_if(judged, [](const Trial& trial) {
            return !trial.error.empty() || !names_a_reference(trial.guess.reference);
        });
        // Among several steps, a reference may stand for only one.
        const bool unmistakable =
            !precedents_.launches_several &&
            std::ranges::count_if(precedents_.references, [](const ListedKernel& one) {
                return names_a_reference(one.call);
            }) == 1;
        if (unmistakable && !judged.empty() && judged[0].accesses_fit)
            return {judged[0].guess, "The kernel's accesses fit these guesses, but its values "
                                     "differ from the reference's."};
        std::ranges::copy_if(tried, std::back_inserter(judged), [](const Trial& trial) {
            return trial.error.empty() && trial.guess.judges_values();
        });
        judged.resize(std::min(judged.size(), rivals));
        for (const Trial& trial : judged)
            if (const std::optional<std::string> evidence =
                    evidence_for(trial, &trial == judged.data()))
                return {trial.guess, *evidence};

        const bool likely = !judged.empty() &&
                            (judged[0].guess.reading.hinted || !judged[0].guess.reference.empty());
        if (bare.passed && !(likely && judged[0].accesses_fit))
            return right_at_whole_tiles(bare.guess);
        const Trial& best = likely ? judged[0] : bare;
        if (!best.error.empty())
            return {.guess = best.guess,
                    .outcome = "It does not run yet: " + best.error,
                    .runs = false,
                    .confirmed = false};
        if (best.accesses_fit && !best.guess.judges_values())
            return {.guess = best.guess,
                    .outcome = "With these guesses the kernel has no finding, but it leaves cells "
                               "out, and its values are not judged.",
                    .confirmed = false};
        return {.guess = best.guess,
                .outcome = "The kernel passed under none of the usual conventions, so either it or "
                           "a guess is wrong.",
                .confirmed = false};
    }

    Conclusion right_at_whole_tiles(Guess guess) {
        bool passes = trials_.run(guess, guess.ragged()).passed;
        if (!passes && !guess.covering.line.shared_bytes.empty() &&
            !guess.reading.buffers.empty()) {
            passes = trials_.run(guess.with_more_shared_memory(), guess.ragged()).passed;
            if (passes) guess = guess.with_more_shared_memory();
        }
        if (passes) guess.is_for_whole_tiles = false;
        if (!passes && !guess.is_for_whole_tiles)
            return {guess, fmt::format("The kernel passes at {}, but not at the sizes below. If it "
                                       "is meant for whole tiles only, "
                                       "use those sizes and say so with `require`.",
                                       sizes_text(guess, guess.whole_tiles()))};
        return {.guess = guess,
                .outcome = guess.judges_values()
                               ? "The kernel passes with these guesses."
                               : "With these guesses the kernel has no finding, but its values are "
                                 "not judged. Give a `reference`, or a formula in `expect`.",
                .fails = false};
    }

    /// For people: why a guess that fails is still the right one.
    std::optional<std::string> evidence_for(const Trial& trial, bool is_likeliest) {
        const Guess& guess = trial.guess;
        if (trial.reads_unset &&
            trials_.run(guess.with_output_filled(0), guess.whole_tiles()).passed)
            return fmt::format("The kernel passes only if {} starts as zero. If its caller sees to "
                               "that, give it `fill = 0`.",
                               guess.reading.output);
        const std::int64_t tile = guess.whole_tiles()[0];
        std::vector<ShapeValues> easier{{tile, tile, tile}};
        // Where shapes are misread, small ones hide that too.
        if (!trial.strays) easier.push_back({4, 4, 4});
        for (const ShapeValues& values : easier)
            if (trials_.run(guess, values).passed)
                return fmt::format("The kernel passes at {}, but not at the sizes below.",
                                   sizes_text(guess, values));
        if (is_likeliest && guess.reading.is_product &&
            trials_.finds_slip(trials_.run(guess, guess.whole_tiles())))
            return "The kernel fails with these guesses, and one small change to it makes it pass.";
        return std::nullopt;
    }

    const Case& blank_;
    const ListedKernel& kernel_;
    const Control& control_;
    std::unique_ptr<Engine> engine_ = cpu::make_engine();
    Trials trials_{*engine_, control_};
    std::shared_ptr<const ptx::Program> program_;
    Precedents precedents_;
};

std::vector<std::string> sentences_of(const Guess& guess) {
    const Reading& reading = guess.reading;
    std::vector<std::string> sentences, shapes;
    for (const BufferSpec& buffer : reading.buffers) {
        shapes.push_back(buffer.name + " is " + buffer.shape.text);
        replace_all(shapes.back(), ", ", " by ");
    }
    if (!guess.reference.empty())
        sentences.push_back(guess.reference + " does the same work on the host.");
    else if (!reading.formula.empty())
        sentences.push_back("It computes " + reading.operation + ".");
    if (!shapes.empty()) sentences.push_back(joined(shapes) + ".");
    sentences.push_back(guess.covering.guess);
    if (guess.is_for_whole_tiles)
        sentences.emplace_back("It uses tensor cores, and is meant for whole tiles only.");
    if (!guess.covering.line.calls_host_function() &&
        guess.subject->call != guess.subject->info.name)
        sentences.push_back("The template is used as " + guess.subject->instance + ".");
    sentences.insert(sentences.end(), reading.guesses.begin(), reading.guesses.end());
    return sentences;
}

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
} // namespace draft

Case blank_case(const std::filesystem::path& source, const std::vector<std::string>& flags) {
    return {.file = std::filesystem::path(source).replace_extension(".toml"),
            .source = source,
            .flags = flags_for_folder(flags, source.parent_path())};
}

Draft draft_case(const Case& blank, const ListedKernel& kernel,
                 const std::vector<ListedKernel>& others, const Control& control) {
    using draft::comment;
    draft::Drafter drafter(blank, kernel, control);
    const draft::Conclusion found = drafter.conclusion();
    Draft made{found.guess.proposed(), draft::sentences_of(found.guess), found.outcome};
    made.proposed.guessed = !found.confirmed;
    made.toml = comment("A draft for " + kernel.signature, "  ") + "#\n";
    for (const std::string& guess : made.guesses)
        made.toml += comment("Guess: " + guess, "       ");
    made.toml += "#\n" + comment(made.outcome);
    for (const ListedKernel& other : others)
        if (other.signature != kernel.signature)
            made.toml += comment("Also in the source: " + other.signature, "  ");
    made.toml += "\n" + to_toml(made.proposed);
    return made;
}

} // namespace gridlens
