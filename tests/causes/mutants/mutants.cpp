#include "tests/causes/mutants/mutants.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/check.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/diagnose/workcopy.hpp"
#include "core/workload/task.hpp"

namespace gridlens::test {
namespace {

/// Enough for every right kernel, while a mutant that never ends is soon known for one.
constexpr std::uint64_t step_budget = 300'000;

std::vector<std::filesystem::path> right_cases() {
    std::set<std::filesystem::path> files;
    for (const char* folder : {"kernels", "tests/corpus/correct"})
        for (const auto& entry : std::filesystem::directory_iterator(folder))
            if (entry.path().extension() == ".toml") files.insert(entry.path());
    return {files.begin(), files.end()};
}

std::vector<const source::Node*> nodes_that_ran(const source::Code& code,
                                                const Execution& execution) {
    std::vector<const source::Node*> nodes;
    for (const Run& run : execution.launches)
        if (const auto* kernel = code.function_at(run.program->source_line(run.program->declared)))
            for (const source::Definition* definition : code.reached_from(*kernel))
                for (const source::Node* root : definition->roots)
                    std::ranges::copy(nodes_in(*root), std::back_inserter(nodes));
    return nodes;
}

/// New lines count as touching the lines on both sides of them.
bool touches(const source::Change& fix, const source::Hunk& planted) {
    return std::ranges::any_of(fix.hunks(), [&](const source::Hunk& hunk) {
        const int first = hunk.line - (hunk.old_lines.empty() ? 1 : 0);
        const auto last = hunk.line + std::max<std::ptrdiff_t>(std::ssize(hunk.old_lines) - 1, 0);
        return first < planted.line + std::ssize(planted.new_lines) && last >= planted.line;
    });
}

Mutant::Outcome outcome_of(const Cause& cause, const source::Change& planted) {
    using enum Mutant::Outcome;
    const source::Change* fix =
        cause.changes.size() == 1 && cause.changes[0].file.filename() == planted.file.filename()
            ? cause.changes.data()
            : nullptr;
    if (fix != nullptr &&
        source::without_layout(fix->after()) == source::without_layout(planted.before))
        return restored;
    if (!cause.proven) return unproven;
    return fix != nullptr && touches(*fix, planted.hunks()[0]) ? mended : elsewhere;
}

} // namespace

std::optional<Mutant> try_mutant(std::uint32_t seed) try {
    static const std::vector<std::filesystem::path> files = right_cases();
    static const std::unique_ptr<Engine> engine = cpu::make_engine();
    const Setup setup{*engine, {.step_budget = step_budget}};
    std::mt19937 random(seed);
    const Case right = load_case(files[random() % files.size()]);
    const Execution before = run_case(right, setup);
    const source::Code code(before.sources);
    const std::optional<Mutation> mutation =
        mutation_of(code, nodes_that_ran(code, before), random);
    if (before.failed() || !mutation) return std::nullopt;
    const source::Change planted = code.changes_for(mutation->edits)[0];
    if (planted.hunks().empty()) return std::nullopt;

    const diagnose::Workcopy copy(code, mutation->edits);
    const auto start = std::chrono::steady_clock::now();
    const Execution after = check({copy.redirected(right)}, setup).execution;
    if (!after.failed()) return std::nullopt;
    const Cause cause = after.causes().empty() ? Cause{} : after.causes()[0];
    const source::Hunk hunk = planted.hunks()[0];
    return Mutant{mutation->kind,
                  fmt::format("{}:{}\n  was  {}\n  is   {}", right.file.string(), hunk.line,
                              trimmed(joined(hunk.old_lines, "")),
                              trimmed(joined(hunk.new_lines, ""))),
                  cause.message, outcome_of(cause, planted),
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
} catch (const Error&) {
    return std::nullopt;
}

} // namespace gridlens::test
