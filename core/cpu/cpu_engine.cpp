#include "core/cpu/cpu_engine.hpp"

#include <algorithm>
#include <chrono>

#include "core/base/parallel.hpp"
#include "core/cpu/block.hpp"
#include "core/cpu/grid.hpp"
#include "core/cpu/headway.hpp"
#include "core/cpu/step_log.hpp"
#include "core/engine/limits.hpp"

namespace gridlens::cpu {
namespace {

/// A few milliseconds, which is what streamlining takes.
constexpr double streamlining_work = 1 << 22;

/// Expects stores only to the output.
Plan first_plan(const Job& job, std::size_t workers) {
    Plan plan{workers, std::vector<Watch>(first_region_window + job.program.regions.size())};
    if (job.launch.output) plan.watches[first_buffer_window + *job.launch.output].stores = true;
    return plan;
}

std::size_t useful_workers(const Job& job, std::size_t cores) {
    if (job.code.fences_device) return 1; // its blocks mean to depend on each other
    // The first block runs alone.
    auto workers = std::min(cores, static_cast<std::size_t>(job.launch.grid.count() - 1));
    if (job.count_reads) {
        constexpr std::size_t max_counters = 1 << 25;
        std::size_t elements = 1;
        for (const Buffer& buffer : job.launch.buffers)
            elements += static_cast<std::size_t>(buffer.layout.elements());
        workers = std::min(workers, 2 + max_counters / elements);
    }
    return std::max<std::size_t>(workers, 1);
}

/// Returns what `action(attempt)` does, once the plan is good enough for it to end.
auto with_attempts(const Job& job, Plan plan, auto action) {
    while (true) {
        try {
            Attempt attempt(job, plan);
            return action(attempt);
        } catch (const Unprepared& unprepared) {
            plan.watches[unprepared.window].*unprepared.need = true;
            if (unprepared.entangled) plan.workers = 1;
        } catch (const Entangled&) {
            plan.workers = 1;
        }
    }
}

Trace make_trace(Attempt& attempt, const GridOutcome& outcome) {
    const ptx::Program& program = attempt.job.program;
    const Launch& launch = attempt.job.launch;
    const Findings& findings = outcome.findings;
    Trace trace{.threads = ThreadRecords(attempt.threads),
                .faults = findings.faults.faults(program, launch),
                .cut_short = outcome.cut_short,
                .step_budget = attempt.job.step_budget,
                .printed_truncated = findings.printed_truncated,
                .profile = findings.profile};
    for (std::size_t buffer = 0; buffer < launch.buffers.size(); ++buffer)
        trace.buffers.push_back(
            std::move(*attempt.memories[first_buffer_window + buffer]).finish());
    for (std::size_t index = 0; index < attempt.variables.size(); ++index) {
        const ptx::Variable& variable = program.variables[index];
        trace.variables.push_back({variable.name, program.source_line(variable.declared),
                                   std::move(attempt.variables[index]).share()});
    }
    for (std::size_t index = 0; index < program.regions.size(); ++index) {
        const ptx::Region& region = program.regions[index];
        if (region.space != Space::global) continue;
        const std::byte* content = attempt.memories[first_region_window + index]->content();
        trace.globals[region.symbol].assign(content, content + region.size_bytes);
    }
    if (findings.early_exits != 0)
        trace.early_exit = {findings.early_exits, party_of(findings.early_exit, program),
                            party_of(findings.missed_barrier, program)};
    for (const auto& [thread, text] : findings.printed) trace.printed += text;
    return trace;
}

/// Says whether the block ended.
bool run_alone(Attempt& attempt, std::int64_t block, Onlooker& onlooker) {
    Block runner(attempt, 0, &onlooker);
    runner.start(block);
    return runner.run(UINT64_MAX) == Block::Outcome::finished;
}

class CpuEngine final : public Engine {
public:
    explicit CpuEngine(std::size_t cores) : cores_(cores) {}

    std::int64_t pitch_bytes(std::int64_t line_bytes) override {
        constexpr std::int64_t alignment_bytes = 512; // as on an H100
        return (line_bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes;
    }

    Trace run(const ptx::Program& program, const Launch& launch, const Recording& recording,
              const Control& control) override {
        const auto start = std::chrono::steady_clock::now();
        std::optional<Trace> trace = refused_trace(program, launch);
        if (!trace) {
            const bool variables = recording.variables && records_variables(program, launch);
            const auto decoder =
                streamlines(launch, recording, streamlining_work) ? decode_streamlined : decode;
            const Job job{program,
                          launch,
                          control,
                          decoder(program, variables ? Detail::variables : Detail::accesses),
                          recording.step_budget.value_or(default_step_budget(launch)),
                          recording.count_reads};
            trace = with_attempts(
                job, first_plan(job, useful_workers(job, cores_)),
                [](Attempt& attempt) { return make_trace(attempt, run_grid(attempt)); });
        }
        trace->engine = "cpu";
        trace->device = std::to_string(cores_) + (cores_ == 1 ? " core" : " cores");
        trace->kernel_seconds =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        return std::move(*trace);
    }

private:
    std::size_t cores_;
};

} // namespace

std::unique_ptr<Engine> make_engine() { return make_engine(worker_count()); }

std::unique_ptr<Engine> make_engine(std::size_t cores) {
    return std::make_unique<CpuEngine>(cores);
}

BlockLog log_block(const ptx::Program& program, const Launch& launch, std::int64_t block,
                   const Control& control, bool may_end) {
    constexpr std::size_t max_kept_bytes = std::size_t{64} << 20, max_steps = std::size_t{1} << 27;
    const Job job{program, launch, control, decode(program, Detail::steps),
                  default_step_budget(launch)};
    return with_attempts(job, first_plan(job, 1), [&](Attempt& attempt) {
        BlockLog log{block};
        std::size_t bytes = 0;
        const StepQuery query{[&](std::size_t, const Step& step) {
            log.steps.push_back(step);
            bytes += sizeof step + std::span(step.threads).size_bytes() +
                     std::span(step.addresses).size_bytes() + std::span(step.values).size_bytes();
            return bytes < max_kept_bytes;
        }};
        StepLog counter(query, attempt.lanes, may_end ? max_steps : 0);
        const bool finished = run_alone(attempt, block, counter);
        log.length = finished || may_end ? counter.count() : log.steps.size();
        log.truncated = !finished;
        log.run_again = [&program, launch, block, plan = attempt.plan](const StepQuery& wanted,
                                                                       const Control& stop) {
            const Job same{program, launch, stop, decode(program, Detail::steps),
                           default_step_budget(launch)};
            Attempt again(same, plan);
            StepLog shown(wanted, again.lanes);
            run_alone(again, block, shown);
        };
        return log;
    });
}

BlockTrial try_block(const ptx::Program& program, const Launch& launch, std::int64_t block,
                     std::uint64_t step_budget, const Control& control) {
    const Job job{program, launch, control, decode(program, Detail::accesses), step_budget};
    return with_attempts(job, first_plan(job, 1), [&](Attempt& attempt) {
        Block runner(attempt, 0);
        runner.start(block);
        BlockTrial trial;
        if (runner.run(UINT64_MAX) == Block::Outcome::finished)
            trial.output =
                std::move(attempt.memories[first_buffer_window + *launch.output]->writable())
                    .share();
        trial.turns = runner.turns();
        for (const Fault& fault : runner.findings().faults.faults(program, launch))
            trial.faults += fault.count;
        return trial;
    });
}

std::optional<double> turns_left(const ptx::Program& program, const Launch& launch, ThreadId thread,
                                 std::uint64_t turns, const Control& control) {
    const Job job{program, launch, control, decode(program, Detail::accesses), turns};
    return with_attempts(job, first_plan(job, 1), [&](Attempt& attempt) {
        Headway headway(program, thread % attempt.lanes);
        return run_alone(attempt, thread / launch.block.count(), headway) ? 0
                                                                          : headway.turns_left();
    });
}

} // namespace gridlens::cpu
