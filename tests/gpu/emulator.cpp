#include "tests/gpu/emulator.hpp"

#include <fmt/format.h>

#include "core/cpu/cpu_engine.hpp"
#include "core/gpu/protocol.hpp"
#include "core/ptx/module.hpp"
#include "core/ptx/print.hpp"

namespace gridlens::gpu {

void gridlens_emulate(EmulatedGpu& gpu, const std::string& module, Dim3 grid, Dim3 block,
                      std::int64_t shared_bytes) {
    const std::int64_t words = std::ssize(gpu.memory) / 4;
    const Layout layout = Layout::dense(ElementType::int32, {words});
    const Launch launch{.grid = grid,
                        .block = block,
                        .dynamic_shared_bytes = shared_bytes,
                        .max_shared_bytes = shared_bytes,
                        .buffers = {{"device memory", layout, SharedArray(gpu.memory)}},
                        .globals = {{plan_symbol, gpu.plan}}};
    const ptx::Program program = ptx::Module({module, "instrumented.ptx"}).program(kernel_symbol);
    const Trace trace = cpu::make_engine()->run(program, launch, {.step_budget = 1 << 24}, {});
    gpu.memory.assign(trace.buffers[0].content.begin(), trace.buffers[0].content.end());

    // The recorder races by design, and its barriers lose the threads that the kernel's do.
    using enum FindingKind;
    for (const Fault& fault : trace.faults)
        if (fault.kind != write_race && fault.kind != shared_race &&
            fault.kind != uninitialized_read &&
            (fault.kind != barrier_divergence || trace.cut_short))
            throw Error(fmt::format("finding {} in '{}' at byte {}: {}", int(fault.kind),
                                    fault.memory, fault.byte_offset,
                                    ptx::to_text(program.code[fault.party.instruction])));
}

} // namespace gridlens::gpu
