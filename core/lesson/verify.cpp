#include "core/lesson/verify.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/check/words.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/inspect/diagrams.hpp"
#include "core/inspect/playback.hpp"
#include "core/inspect/thread_story.hpp"
#include "core/inspect/traffic.hpp"
#include "core/workload/task.hpp"

namespace gridlens {
namespace {

const Run& shown_launch(const Execution& execution) {
    if (execution.launches.empty()) throw Error(execution.incomplete);
    return execution.launches[execution.foremost_launch()];
}

/// A step's run, with what the step selects in it. The getters throw Error for what is not there.
class Scene {
public:
    Scene(const LessonStep& step, Execution done, const Control& control)
        : execution(std::move(done)), run(shown_launch(execution)), step_(step), control_(control) {
    }

    const Execution execution;
    const Run& run;

    [[nodiscard]] const CellResults& cells() const {
        if (!run.report.cells()) throw Error("this run has no output");
        return *run.report.cells();
    }

    [[nodiscard]] const Layout& layout() const { return run.launch.buffers[cells().buffer].layout; }
    [[nodiscard]] const BufferTrace& output() const { return run.trace.buffers[cells().buffer]; }

    [[nodiscard]] std::size_t element() const {
        if (!step_.cell) throw Error("this step selects no cell");
        if (!layout().contains(*step_.cell)) throw Error("the selected cell is outside the output");
        return static_cast<std::size_t>(layout().element_at(*step_.cell));
    }

    [[nodiscard]] std::uint32_t writes() const {
        const std::size_t selected = element();
        return output().writes.empty() ? 0 : output().writes[selected];
    }

    /// The selected thread, or the lowest that wrote the selected cell, or else the first of all.
    [[nodiscard]] ThreadId thread() const {
        if (run.trace.refusal) throw Error("the launch is refused, so no thread runs");
        if (step_.cell) {
            if (writes() == 0) throw Error("no thread writes the selected cell");
            return output().lowest_writer[element()];
        }
        const auto id = thread_id(run.launch, step_.thread.value_or(ThreadName{}));
        if (!id) throw Error("the launch does not have the selected thread");
        return *id;
    }

    [[nodiscard]] std::int64_t thread_in_block() const {
        return thread() % run.launch.block.count();
    }

    [[nodiscard]] BlockLog log() const {
        return cpu::log_block(*run.program, run.launch, thread() / run.launch.block.count(),
                              control_);
    }

    [[nodiscard]] std::size_t buffer(std::string_view name) const {
        const auto found = std::ranges::find(run.launch.buffers, name, &Buffer::name);
        if (found == run.launch.buffers.end())
            throw Error(fmt::format("there is no buffer {}", name));
        return static_cast<std::size_t>(found - run.launch.buffers.begin());
    }

    [[nodiscard]] const VariableTrace& variable(std::string_view name) const {
        const auto found = std::ranges::find(run.trace.variables, name, &VariableTrace::name);
        if (found == run.trace.variables.end())
            throw Error(fmt::format("the kernel has no integer variable {}", name));
        return *found;
    }

    /// The one that the step names.
    [[nodiscard]] inspect::Diagram diagram() const {
        if (step_.diagram.empty()) throw Error("this step names no diagram");
        std::vector<std::string> names;
        for (inspect::Diagram& one : inspect::diagrams_of(*run.program, run.launch, log())) {
            if (one.name == step_.diagram) return std::move(one);
            names.push_back(one.name);
        }
        throw Error(fmt::format("the block has no diagram `{}`.{}", step_.diagram,
                                names.empty() ? "" : suggestion(step_.diagram, names, "diagrams")));
    }

    /// The first time that the thread's warp executes the diagram's instruction.
    [[nodiscard]] inspect::WarpStep first_turn(bool of_product) const {
        const inspect::Diagram shown = diagram();
        const auto* instruction = std::get_if<inspect::WarpInstruction>(&shown.subject);
        if (instruction == nullptr || instruction->is_product != of_product)
            throw Error(fmt::format("the diagram {} is not of a {}", shown.name,
                                    of_product ? "product" : "load or store"));
        return instruction->turns_of(static_cast<int>(thread_in_block() / inspect::warp_lanes))[0];
    }

    [[nodiscard]] int lane() const {
        return static_cast<int>(thread_in_block() % inspect::warp_lanes);
    }

private:
    const LessonStep& step_;
    const Control& control_;
};

// Each of these spells a fact as the loader spells a claim. `subject` is the name after the dot.

std::string verdict(const Scene& scene, std::string_view) {
    return fmt::format("\"{}\"", name_of(scene.execution.verdict()));
}

std::string findings(const Scene& scene, std::string_view) {
    std::set<std::string> names;
    for (const FindingKind kind : scene.execution.finding_kinds())
        names.insert(fmt::format("\"{}\"", name_of(kind)));
    return fmt::format("[{}]", fmt::join(names, ", "));
}

std::string found(const Scene& scene, std::string_view subject) {
    const auto kind = finding_kind_named(subject);
    if (!kind) throw Error(fmt::format("{} is not a kind of finding", subject));
    return fmt::to_string(std::ranges::count(scene.execution.finding_kinds(), *kind) > 0);
}

std::string values(const Scene& scene, std::string_view) {
    const Layout& layout = scene.layout();
    std::vector<std::vector<double>> rows(static_cast<std::size_t>(layout.rows()));
    for (std::int64_t row = 0; row < layout.rows(); ++row)
        for (std::int64_t column = 0; column < layout.columns(); ++column)
            rows[static_cast<std::size_t>(row)].push_back(load_element(
                layout.type, scene.output().content.span(), layout.element_at({row, column})));
    return fmt::format("{}", rows);
}

template <std::int64_t CellResults::* Tally>
std::string cell_count(const Scene& scene, std::string_view) {
    return fmt::to_string(scene.cells().*Tally);
}

std::string launched_threads(const Scene& scene, std::string_view) {
    return fmt::to_string(scene.run.trace.threads.size());
}

std::string idle_threads(const Scene& scene, std::string_view) {
    return fmt::to_string(std::ranges::count(scene.run.trace.threads, 0, &ThreadRecord::stores));
}

std::string stray_threads(const Scene& scene, std::string_view) {
    return fmt::to_string(std::ranges::count_if(scene.run.trace.threads, [](ThreadRecord record) {
        return (record.deeds & deed::stray_write) != 0;
    }));
}

std::string writes(const Scene& scene, std::string_view) { return fmt::to_string(scene.writes()); }

std::string axes_used(Dim3 extent, Dim3 index) {
    if (extent.z > 1) return fmt::format("[{}, {}, {}]", index.x, index.y, index.z);
    return fmt::format("[{}, {}]", index.x, index.y);
}

std::string owner_block(const Scene& scene, std::string_view) {
    return axes_used(scene.run.launch.grid, scene.run.launch.block_index(scene.thread()));
}

std::string owner_thread(const Scene& scene, std::string_view) {
    return axes_used(scene.run.launch.block, scene.run.launch.thread_index(scene.thread()));
}

std::string owner_warp(const Scene& scene, std::string_view) {
    return fmt::to_string(scene.thread_in_block() / inspect::warp_lanes);
}

std::string owner_lane(const Scene& scene, std::string_view) {
    return fmt::to_string(scene.lane());
}

std::string variable(const Scene& scene, std::string_view subject) {
    const std::int64_t value = scene.variable(subject).values[scene.thread()];
    return value == unassigned ? "\"unassigned\"" : fmt::to_string(value);
}

std::string elements(const Scene& scene, std::string_view subject) {
    const std::size_t buffer = scene.buffer(subject);
    const Run& run = scene.run;
    const auto story = inspect::thread_story(*run.program, run.launch, scene.log(), scene.thread());
    std::vector<std::int64_t> touched;
    for (const inspect::Access& access : story.accesses)
        if (access.place.buffer == buffer) touched.push_back(access.place.element);
    return fmt::format("{}", touched);
}

std::string pitch(const Scene& scene, std::string_view subject) {
    return fmt::to_string(scene.run.launch.buffers[scene.buffer(subject)].layout.pitch_elements);
}

std::string reads(const Scene& scene, std::string_view subject) {
    const auto& counts = scene.run.trace.buffers[scene.buffer(subject)].reads;
    return fmt::to_string(counts.empty() ? 0 : std::ranges::max(counts));
}

std::string barriers(const Scene& scene, std::string_view) {
    const auto moments = inspect::moments_of(*scene.run.program, scene.log());
    return fmt::to_string(moments.empty() ? 0 : moments.back().phase);
}

/// The worst of the lines that touch `subject`.
template <bool Shared>
std::string traffic(const Scene& scene, std::string_view subject) {
    double worst = 0;
    for (const auto& line :
         inspect::line_traffic(*scene.run.program, scene.run.launch, scene.log()))
        if (line.shared == Shared && line.memory == subject)
            worst = std::max(worst, Shared ? line.times_ideal() : line.per_request());
    if (worst == 0)
        throw Error(
            fmt::format("the block touches no {} {}", Shared ? "shared array" : "buffer", subject));
    return fmt::format("{:.3g}", worst);
}

std::string holds(const Scene& scene, std::string_view subject) {
    const inspect::HeldProduct product =
        inspect::held_product(*scene.run.program, scene.log(), scene.first_turn(true));
    const std::array matrices{&product.a, &product.b, &product.c, &product.d};
    const std::size_t which = std::string_view("ABCD").find(subject);
    if (subject.size() != 1 || which >= matrices.size())
        throw Error("the fragments of a product are A, B, C and D");
    const ptx::Fragment& fragment = matrices[which]->fragment;
    std::vector<std::array<std::int64_t, 2>> cells;
    for (int element = 0; element < fragment.elements(); ++element) {
        const Cell cell = fragment.at(scene.lane(), element);
        cells.push_back({cell.row, cell.column});
    }
    return fmt::format("{}", cells);
}

std::string row_start(const Scene& scene, std::string_view subject) {
    const Run& run = scene.run;
    const inspect::MovedMatrix moved =
        inspect::moved_matrix(*run.program, scene.log(), scene.first_turn(false));
    const std::int64_t row = number_from<std::int64_t>(subject).value_or(-1);
    if (row < 0 || row >= moved.held.fragment.rows())
        throw Error(fmt::format("the fragment has no row {}", subject));
    const inspect::Place place =
        inspect::place_of(*run.program, run.launch, moved.addresses[moved.held.index_of({row, 0})]);
    return fmt::format("\"{}\"", to_string(*run.program, run.launch, place));
}

std::string stages(const Scene& scene, std::string_view) {
    return fmt::to_string(
        inspect::pipeline_of(*scene.run.program, scene.run.launch, scene.log()).stages.size());
}

std::string rounds(const Scene& scene, std::string_view) {
    const auto combines = [](const inspect::Rounds::Round& round) {
        return std::ranges::any_of(round.writes,
                                   [](auto& write) { return !write.sources.empty(); });
    };
    return fmt::to_string(std::ranges::count_if(
        inspect::rounds_of(*scene.run.program, scene.run.launch, scene.log()).rounds, combines));
}

std::string splits(const Scene& scene, std::string_view) {
    return fmt::to_string(
        inspect::divergence_of(*scene.run.program, scene.run.launch, scene.log()).split_count());
}

struct Fact {
    std::string_view key; ///< NAME stands for any subject
    std::string (*observe)(const Scene& scene, std::string_view subject);
};

constexpr auto facts = std::to_array<Fact>({
    {"verdict", verdict},
    {"findings", findings},
    {"found.NAME", found},
    {"cells.right", cell_count<&CellResults::right>},
    {"cells.wrong", cell_count<&CellResults::wrong>},
    {"cells.unwritten", cell_count<&CellResults::unwritten>},
    {"values", values},
    {"threads.launched", launched_threads},
    {"threads.idle", idle_threads},
    {"threads.stray", stray_threads},
    {"writes", writes},
    {"owner.block", owner_block},
    {"owner.thread", owner_thread},
    {"owner.warp", owner_warp},
    {"owner.lane", owner_lane},
    {"variable.NAME", variable},
    {"elements.NAME", elements},
    {"pitch.NAME", pitch},
    {"reads.NAME", reads},
    {"barriers", barriers},
    {"sectors.NAME", traffic<false>},
    {"conflicts.NAME", traffic<true>},
    {"holds.NAME", holds},
    {"rows.NAME", row_start},
    {"stages", stages},
    {"rounds", rounds},
    {"splits", splits},
});

std::string dotted(const Claim& claim) { return fmt::to_string(fmt::join(claim.key, ".")); }

const Fact& fact_of(const Claim& claim) {
    std::vector<std::string> keys;
    for (const Fact& fact : facts) {
        if (fact.key == dotted(claim)) return fact;
        if (claim.key.size() == 2 && fact.key == claim.key[0] + ".NAME") return fact;
        keys.emplace_back(fact.key);
    }
    throw Error(claim.where, fmt::format("unknown claim `{}`.{}", dotted(claim),
                                         suggestion(dotted(claim), keys, "claims")));
}

/// A step that selects or shows what its run does not have is broken, whatever it claims.
void check_setting(const LessonStep& step, const Scene& scene) {
    if (step.cell) std::ignore = scene.element();
    if (step.thread) std::ignore = scene.thread();
    if (!step.diagram.empty()) std::ignore = scene.diagram();
    if (step.view == LessonView::variable) std::ignore = scene.variable(step.variable);
}

/// An exercise claims that there is something to do, and that it can be done.
void prove_exercise(const Lesson& lesson, const LessonStep& step, const Scene& scene,
                    const Setup& setup, LessonProof& proof) {
    proof.claims += 2;
    if (!scene.execution.failed())
        proof.broken.push_back(
            {step.where, "the exercise has no finding before its gap is filled"});
    const LessonVariant& solution = lesson.variants[step.exercise->solution];
    Case solved = step.of;
    std::tie(solved.source, solved.prebuilt_ptx, solved.prebuilt_optimized_ptx) =
        std::tie(solution.of.source, solution.of.prebuilt_ptx, solution.of.prebuilt_optimized_ptx);
    if (const Sweep swept = sweep(solved, step.exercise->sweep, setup);
        swept.verdict() != Verdict::pass)
        proof.broken.push_back({step.where, fmt::format("the solution, {}, does not pass. {}",
                                                        solution.name, describe(swept))});
}

} // namespace

void check_claim_key(const Claim& claim) { fact_of(claim); }

LessonProof verify_lesson(const Lesson& lesson, Engine& engine, const Control& control) {
    LessonProof proof;
    for (const LessonStep& step : lesson.steps) {
        const Scene scene(step, run_case(step.of, {engine, {.count_reads = true}, control}),
                          control);
        const SourceLine* where = &step.where;
        try {
            check_setting(step, scene);
            if (step.exercise) prove_exercise(lesson, step, scene, {engine, {}, control}, proof);
            for (const Claim& claim : step.claims) {
                where = &claim.where;
                const std::string seen = fact_of(claim).observe(scene, claim.key.back());
                ++proof.claims;
                if (seen == claim.value) continue;
                proof.broken.push_back({*where, fmt::format("claims {} = {}, but the run gives {}",
                                                            dotted(claim), claim.value, seen)});
            }
        } catch (const Error& error) {
            throw Error(*where, error.what());
        }
    }
    return proof;
}

} // namespace gridlens
