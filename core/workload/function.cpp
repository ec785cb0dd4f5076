// function_workload() of workload.hpp: a host function, which launches what it likes.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/case/source.hpp"
#include "core/check/cells.hpp"
#include "core/check/judge.hpp"
#include "core/host/host.hpp"
#include "core/infer/shapes.hpp"
#include "core/inspect/arguments.hpp"
#include "core/workload/junk.hpp"
#include "core/workload/results.hpp"
#include "core/workload/workload.hpp"

namespace gridlens {
namespace {

using Word = host::FunctionCall::Word;

/// C++ has two types for each of these, and a function may take a pointer to either.
std::string other_spelling(const std::string& type) {
    if (type == "signed char*") return "char*";
    if (type == "long*") return "long long*";
    return type == "unsigned long*" ? "unsigned long long*" : type;
}

/// The call as C++ that takes every number and pointer from an array of words, so that one compile
/// serves all sizes.
class CallText {
public:
    CallText(const std::string& function, std::span<const Argument> arguments, bool respelled)
        : respelled_(respelled) {
        std::vector<std::string> texts;
        for (const Argument& argument : arguments) texts.push_back(text_of(argument.value));
        epilogue = fmt::format("extern \"C\" void gridlens_enter(void*);\n"
                               "extern \"C\" void gridlens_leave();\n"
                               "extern \"C\" int __wrap_main() {{\n"
                               "    unsigned long long gridlens_words[{}];\n"
                               "    gridlens_enter(gridlens_words);\n"
                               "    {}({});\n"
                               "    gridlens_leave();\n"
                               "    return 0;\n"
                               "}}\n",
                               words.size() + 1, function, joined(texts));
    }

    std::string epilogue;
    std::vector<Word> words;

private:
    std::string text_of(const Value& value) {
        const std::string& type = value.type.spelling;
        if (type == "nullptr_t") return "nullptr";
        if (value.type.kind == ptx::Type::Kind::other) {
            std::vector<std::string> members;
            for (const Value& member : value.members) members.push_back(text_of(member));
            if (type == "dim3") return "dim3(" + joined(members) + ")";
            return (type == "a list" ? "" : type) + "{" + joined(members) + "}";
        }
        Word& word =
            words.emplace_back(static_cast<std::uint64_t>(value.integer), value.type.is_pointer());
        if (value.type.is_floating())
            word.bits = value.type.size_bytes == 4
                            ? std::bit_cast<std::uint32_t>(static_cast<float>(value.real))
                            : std::bit_cast<std::uint64_t>(value.real);
        return fmt::format("*({}*)&gridlens_words[{}]", respelled_ ? other_spelling(type) : type,
                           words.size() - 1);
    }

    bool respelled_;
};

class HostFunction : public Workload {
public:
    HostFunction(const Case& of, host::Executable executable, std::vector<Word> words)
        : call_(of.launch.text), sizes_(of.sizes), pointers_(of.pointers),
          executable_(std::move(executable)), words_(std::move(words)) {}

    [[nodiscard]] Execution run(const SharedOracle& oracle, const LaunchFix& fix,
                                const Setup& setup) const override {
        Execution first = call(oracle, fix, setup, std::nullopt);
        if (first.host.findings.empty() ||
            first.finding_kinds() != std::vector{FindingKind::unwritten})
            return first;
        // Scratch memory may be copied back whole, if no junk in its unused part reaches a result.
        Execution again;
        for (const Junk junk : other_junk) {
            again = call(oracle, fix, setup, junk);
            if (!is_unharmed(again, first)) return first;
        }
        again.host.notes.push_back(
            first.host.findings.front().message +
            " That is no finding, since other junk in their place changes no result.");
        return again;
    }

private:
    static bool is_unharmed(const Execution& again, const Execution& first) {
        if (again.failed() || again.verdict() == Verdict::error) return false;
        const auto same = [](const BufferTrace& one, const BufferTrace& other) {
            return std::ranges::equal(one.content, other.content);
        };
        return (again.verdict() == Verdict::pass && !again.waived()) ||
               std::ranges::equal(again.after, first.after, same);
    }

    [[nodiscard]] Execution call(const SharedOracle& oracle, const LaunchFix& fix,
                                 const Setup& setup, std::optional<Junk> junk) const {
        const std::size_t lent = pointers_ == Pointers::device ? oracle->buffers.size() : 0;
        const auto examine = [&](Run bound) {
            return host::Examined{with_scratch_shaped(traced(std::move(bound), fix, setup), lent)};
        };
        const host::Start start{
            .call = {{oracle->buffers, pointers_, words_, fix.guards_starts, junk}},
            .patience = setup.patience};
        Execution execution =
            host::run_host_code(executable_, start, examine, setup.engine, setup.control);
        execution.call = call_;
        execution.sizes = sizes_;
        execution.buffers = oracle->buffers;
        execution.oracle = oracle;
        return with_results_judged(std::move(execution), pointers_);
    }

    /// The first `lent` buffers are the case's. A launch's scratch buffer counts as its result, so
    /// that it is to blame if a later launch takes cells that it left out.
    static Run with_scratch_shaped(Run run, std::size_t lent) {
        infer::Layouts guessed =
            infer::guess_shapes(run, sizes_among(arguments_of(*run.program, run.launch)));
        std::erase_if(guessed, [&](const auto& entry) { return entry.first < lent; });
        run = infer::reshaped(std::move(run), guessed);
        const std::optional<std::size_t> written = most_written_buffer(run.trace);
        if (!written || *written < lent) return judged(std::move(run));
        run.launch.buffers[*written].output = true;
        run = judged(std::move(run));
        run.launch.buffers[*written].output = false;
        return run;
    }

    std::string call_;
    std::vector<Size> sizes_;
    Pointers pointers_;
    host::Executable executable_;
    std::vector<Word> words_;
};

} // namespace

SharedWorkload function_workload(const Case& of, std::span<const Buffer> buffers, bool optimized,
                                 const Control& control) {
    const LaunchLine line = parse_launch_line(of.launch);
    const std::vector<Argument> arguments = evaluate_arguments(line, of, buffers);
    const std::string function = instance_name(line, of);
    require_source(of);
    std::string complaint;
    for (const bool respelled : {false, true}) {
        CallText call(function, arguments, respelled);
        CompileJob job = compile_job(of);
        job.epilogue += call.epilogue;
        try {
            return std::make_shared<HostFunction>(of, host::build_function(job, optimized, control),
                                                  std::move(call.words));
        } catch (const EpilogueError& error) {
            if (complaint.empty()) complaint = error.what();
        }
    }
    std::vector<std::string> types;
    for (const Argument& argument : arguments) types.push_back(argument.value.type.spelling);
    throw Error(of.launch.where,
                fmt::format("cannot call {} of {} with arguments of the types ({}): {}", function,
                            of.source.string(), joined(types), complaint));
}

} // namespace gridlens
