#include "core/archive/archive.hpp"

#include <algorithm>
#include <fstream>

#include "core/archive/contents.hpp"
#include "core/base/files.hpp"
#include "core/compile/compile.hpp"

namespace gridlens {
namespace {

/// Another release may number the same PTX's instructions otherwise; the source line is what lasts.
void relocate(Party& party, const ptx::Program& program) {
    const auto on_its_line = [&](const ptx::Instruction& instruction) {
        return program.source_line(instruction.location) == party.where;
    };
    if (party.instruction < program.code.size() && on_its_line(program.code[party.instruction]))
        return;
    const auto found = std::ranges::find_if(program.code, on_its_line);
    party.instruction =
        found == program.code.end() ? 0 : static_cast<std::uint32_t>(found - program.code.begin());
}

void relocate_parties(Run& run) {
    const auto relocate_fault = [&](Fault& fault) {
        relocate(fault.party, *run.program);
        if (fault.other) relocate(*fault.other, *run.program);
    };
    std::ranges::for_each(run.trace.faults, relocate_fault);
    for (Finding& finding : run.report.findings)
        if (finding.fault) relocate_fault(*finding.fault);
    if (auto& early = run.trace.early_exit) {
        relocate(early->exit, *run.program);
        relocate(early->barrier, *run.program);
    }
}

/// Numbers the compilations as it meets them.
class Storing {
public:
    explicit Storing(std::vector<archive::Unit>& units) : units_(units) {}

    archive::StoredLaunch operator()(const Run& run) {
        const auto [known, added] = numbers_.try_emplace(run.compilation.get(), units_.size());
        if (added) units_.push_back({run.compilation->compiled(), run.compilation->optimized()});
        return {known->second, run.program->symbol, run.oracle != nullptr, run.launch, run.origin,
                run.trace,     run.report};
    }

private:
    std::vector<archive::Unit>& units_;
    std::map<const Compilation*, std::size_t> numbers_;
};

std::shared_ptr<const Compilation> compilation_of(const archive::Unit& unit) {
    ptx::Compiled optimized = unit.optimized.ptx.empty() ? unit.compiled : unit.optimized;
    return std::make_shared<Compilation>(
        unit.compiled, std::vector<std::filesystem::path>(),
        [optimized = std::move(optimized)](auto&) { return optimized; });
}

Run restored(archive::StoredLaunch stored,
             std::span<const std::shared_ptr<const Compilation>> units, const Control& control) {
    if (stored.unit >= units.size()) throw Error("a launch has no code");
    Run run{units[stored.unit]->program(stored.symbol, control),
            units[stored.unit],
            std::move(stored.launch),
            std::move(stored.origin),
            std::move(stored.trace),
            nullptr,
            std::move(stored.report)};
    if (run.origin.library)
        run.program = std::make_shared<ptx::Program>(placed_at(*run.program, run.origin.where));
    archive::check_launch(run);
    relocate_parties(run);
    return run;
}

/// Without expected values, which the reports have.
SharedOracle restored_oracle(const archive::Contents& contents, const Execution& execution,
                             std::optional<Run> reference) {
    Oracle oracle{contents.expectation, execution.buffers};
    if (contents.is_formula)
        oracle.formula = bind_formula({oracle.text}, oracle.buffers, execution.sizes);
    if (reference) {
        if (!std::ranges::equal(reference->launch.buffers, oracle.buffers, {}, &Buffer::layout,
                                &Buffer::layout))
            throw Error("its reference does not fit its buffers");
        oracle.reference_launch = std::make_shared<Run>(std::move(*reference));
    }
    return std::make_shared<Oracle>(std::move(oracle));
}

SavedRun restored(archive::Contents contents, const Control& control) {
    std::vector<std::shared_ptr<const Compilation>> units;
    std::ranges::transform(contents.units, std::back_inserter(units), compilation_of);
    SavedRun saved{.execution = std::move(contents.frame), .sources = std::move(contents.sources)};
    if (!contents.case_text.empty()) saved.of = parse_case(contents.case_text, contents.case_file);
    Execution& execution = saved.execution;
    for (const auto& [name, text] : saved.sources) execution.sources.emplace_back(name);
    for (archive::StoredLaunch& launch : contents.launches)
        execution.launches.push_back(restored(std::move(launch), units, control));
    if (execution.kind == Execution::Kind::kernel && !execution.launches.empty()) {
        execution.buffers = execution.launches[0].launch.buffers;
        execution.after = execution.launches[0].trace.buffers;
    }
    archive::check_frame(execution);
    execution.oracle = restored_oracle(
        contents, execution,
        contents.reference ? std::optional(restored(std::move(*contents.reference), units, control))
                           : std::nullopt);
    for (std::size_t launch = 0; launch < contents.launches.size(); ++launch)
        if (contents.launches[launch].held) execution.launches[launch].oracle = execution.oracle;
    return saved;
}

} // namespace

void save_run(const std::filesystem::path& file, const std::optional<Case>& of,
              const Execution& execution, const Control& control) {
    control.progress("saving", 0);
    archive::Contents contents{.frame = execution};
    if (of) std::tie(contents.case_text, contents.case_file) = std::pair(to_toml(*of), of->file);
    if (execution.kind == Execution::Kind::kernel) { // its launch has them
        contents.frame.buffers.clear();
        contents.frame.after.clear();
    }
    Storing store(contents.units);
    std::ranges::transform(execution.launches, std::back_inserter(contents.launches),
                           std::ref(store));
    std::vector<std::filesystem::path> sources = execution.sources;
    if (const SharedOracle& oracle = execution.oracle) {
        contents.expectation = oracle->text;
        contents.is_formula = oracle->formula.has_value();
        if (oracle->reference_launch) contents.reference = store(*oracle->reference_launch);
        sources.insert(sources.end(), oracle->sources.begin(), oracle->sources.end());
    }
    for (const std::filesystem::path& source : sources)
        contents.sources[source] = read_file(source);
    archive::Packer packer(control);
    write_contents(packer, contents);
    write_file(file, packer.finish());
}

bool is_saved_run(const std::filesystem::path& file) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return false;
    std::string start(archive::signature.size(), '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start == archive::signature;
}

SavedRun load_run(const std::filesystem::path& file, const Control& control) {
    control.progress("opening", 0);
    archive::Unpacker unpacker(file, control);
    archive::Contents contents = read_contents(unpacker);
    try {
        return restored(std::move(contents), control);
    } catch (const Error& error) {
        throw unpacker.damaged(error.what());
    }
}

} // namespace gridlens
