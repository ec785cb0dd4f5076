// The present format: the members that fields() names, in that order. Any change here, or in the
// order of an enum's values, needs a new format, and a reader of this one beside that of format 2.
#pragma once

#include <concepts>

#include "core/archive/contents.hpp"

namespace gridlens::archive {

/// One list of members serves writing, where they are const, and reading.
template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

struct PresentFormat {
    static void fields(auto& io, Is<SourceLine> auto& it) { io(it.file, it.line); }
    static void fields(auto& io, Is<Cell> auto& it) { io(it.row, it.column); }
    static void fields(auto& io, Is<Dim3> auto& it) { io(it.x, it.y, it.z); }
    static void fields(auto& io, Is<ptx::Compiled> auto& it) {
        io(it.ptx, it.source, it.user_files);
    }
    static void fields(auto& io, Is<Party> auto& it) {
        io(it.thread, it.instruction, it.where, it.writes);
    }
    static void fields(auto& io, Is<EarlyExit> auto& it) { io(it.threads, it.exit, it.barrier); }
    static void fields(auto& io, Is<VariableTrace> auto& it) {
        io(it.name, it.declared, it.values);
    }
    static void fields(auto& io, Is<Refusal> auto& it) { io(it.limit, it.asked, it.allowed); }
    static void fields(auto& io, Is<Example> auto& it) { io(it.thread, it.other_thread, it.cell); }
    static void fields(auto& io, Is<Cause> auto& it) {
        io(it.message, it.proven, it.launch, it.lines, it.diff);
    }

    static void fields(auto& io, Is<Size> auto& it) { io(it.name, it.value); }
    static void fields(auto& io, Is<Values> auto& it) { io(it.type, it.bytes); }
    static void fields(auto& io, Is<Unit> auto& it) { io(it.compiled, it.optimized); }

    static void fields(auto& io, Is<Layout> auto& it) {
        io(it.type, it.order, it.extents, it.pitch_elements);
    }

    static void fields(auto& io, Is<Buffer> auto& it) {
        io(it.name, it.layout, it.content, it.uninitialized, it.read_only, it.given_values,
           it.output);
    }

    static void fields(auto& io, Is<Launch> auto& it) {
        io(it.kernel, it.grid, it.block, it.dynamic_shared_bytes, it.max_shared_bytes, it.arguments,
           it.buffers, it.output, it.globals);
    }

    static void fields(auto& io, Is<BufferTrace> auto& it) {
        io(it.content, it.marks, it.writes, it.lowest_writer, it.highest_writer, it.reads);
    }

    static void fields(auto& io, Is<Fault> auto& it) {
        io(it.kind, it.count, it.party, it.other, it.space, it.buffer, it.memory, it.memory_bytes,
           it.byte_offset, it.access_bytes, it.text);
    }

    static void fields(auto& io, Is<Trace> auto& it) {
        io(it.engine, it.device, it.refusal, it.buffers, it.threads, it.variables, it.faults,
           it.early_exit, it.cut_short, it.step_budget, it.printed, it.printed_truncated,
           it.globals, it.kernel_seconds);
    }

    static void fields(auto& io, Is<CellResults> auto& it) {
        io(it.buffer, it.states, it.raced, it.expected, it.tolerance, it.right, it.wrong,
           it.unwritten, it.unchecked);
    }

    static void fields(auto& io, Is<Finding> auto& it) {
        io(it.kind, it.count, it.memory, it.buffer, it.where, it.other, it.examples, it.fault,
           it.message);
    }

    static void fields(auto& io, Is<Report> auto& it) {
        io(it.results, it.findings, it.causes, it.notes, it.unjudged, it.waived, it.coordinates.row,
           it.coordinates.column);
    }

    static void fields(auto& io, Is<Origin> auto& it) {
        io(it.where, it.line, it.repeats, it.library, it.inferred);
    }

    static void fields(auto& io, Is<StoredLaunch> auto& it) {
        io(it.unit, it.symbol, it.held, it.launch, it.origin, it.trace, it.report);
    }

    static void fields(auto& io, Is<Execution> auto& it) {
        io(it.kind, it.call, it.sizes, it.buffers, it.after, it.launch_count, it.host, it.ending,
           it.incomplete, it.output);
    }

    static void fields(auto& io, Is<Contents> auto& it) {
        io(it.case_text, it.case_file, it.sources, it.units, it.frame, it.launches, it.expectation,
           it.is_formula, it.reference);
    }
};

/// Its causes have no diff.
struct Format2 : PresentFormat {
    using PresentFormat::fields;

    static void fields(auto& io, Cause& it) { io(it.message, it.proven, it.launch, it.lines); }
};

} // namespace gridlens::archive
