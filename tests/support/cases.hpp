// Runs a case in one call, or only gets its launch ready.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "core/base/text.hpp"
#include "core/check/words.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/workload/task.hpp"

namespace gridlens::test {

inline Setup on_cpu(const Recording& recording = {}, const Control& control = {}) {
    static const std::unique_ptr<Engine> engine = cpu::make_engine();
    return {*engine, recording, control};
}

/// Of a case that launches a kernel itself.
inline Run run_of(const Case& of, const Setup& setup = on_cpu()) {
    return run_case(of, setup).launches.at(0);
}

/// In alphabetical order.
inline std::set<std::string> kinds_in(const Execution& execution) {
    std::set<std::string> kinds;
    for (const FindingKind kind : execution.finding_kinds()) kinds.emplace(name_of(kind));
    return kinds;
}

/// The kinds of finding, or else the verdict.
inline std::string verdict_of(const Execution& execution) {
    const std::set<std::string> kinds = kinds_in(execution);
    if (execution.failed()) return joined({kinds.begin(), kinds.end()}, " ");
    return std::string(name_of(execution.verdict()));
}

/// Compiled, with its arguments packed and its buffers filled at the engine's pitch, but not run.
inline Run prepared(const Case& of, const Setup& setup = on_cpu()) {
    struct Idle : Engine {
        explicit Idle(Engine& real) : real(real) {}
        std::int64_t pitch_bytes(std::int64_t line_bytes) override {
            return real.pitch_bytes(line_bytes);
        }
        Trace run(const ptx::Program&, const Launch& launch, const Recording&,
                  const Control&) override {
            Trace trace{.cut_short = true};
            for (const Buffer& buffer : launch.buffers) trace.buffers.push_back({buffer.content});
            return trace;
        }
        Engine& real;
    } idle(setup.engine);
    return run_task(task_of(of, setup), {}, {idle}).launches.at(0);
}

} // namespace gridlens::test
