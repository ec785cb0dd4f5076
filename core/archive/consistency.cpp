#include "core/archive/contents.hpp"

#include <algorithm>
#include <array>

#include "core/engine/limits.hpp"

namespace gridlens::archive {
namespace {

bool within(std::int64_t value, std::int64_t lowest, std::int64_t highest) {
    return value >= lowest && value <= highest;
}

bool has_length(const auto& array, std::int64_t length) { return std::ssize(array) == length; }

bool empty_or_of_length(const auto& array, std::int64_t length) {
    return array.empty() || has_length(array, length);
}

bool indexes(const std::optional<std::size_t>& index, const auto& array) {
    return !index || *index < array.size();
}

bool valid_layout(const Layout& layout) {
    if (layout.rank() == 0 || std::size_t(layout.type) >= element_types().size() ||
        layout.order > Order::column)
        return false;
    // Host code's launch has an empty buffer for each allocation that is freed or out of its reach.
    if (layout.extents == Indices{0}) return layout.pitch_elements == 0;
    double cells = 1;
    for (const std::int64_t extent : layout.extents) cells *= static_cast<double>(extent);
    return std::ranges::min(layout.extents) >= 1 && cells <= max_buffer_elements &&
           within(layout.pitch_elements, layout.line_length(),
                  max_buffer_elements / layout.lines()) &&
           (layout.order == Order::row || layout.rank() == 2 ||
            (layout.rank() > 2 && !layout.padded()));
}

bool valid_buffer(const Buffer& buffer) {
    return valid_layout(buffer.layout) && has_length(buffer.content, buffer.layout.size_bytes()) &&
           empty_or_of_length(buffer.uninitialized, buffer.layout.elements());
}

/// Each check relies on those before it in check_launch().
class Consistency {
public:
    Consistency(const Launch& launch, const Trace& trace, const Report& report)
        : launch_(launch), trace_(trace), report_(report) {}

    [[nodiscard]] bool launch(const ptx::Program& program) const {
        constexpr std::int64_t most_shared_bytes = 1 << 20;
        const auto fits_its_content = [&](const ptx::Region& region) {
            const auto given = launch_.globals.find(region.symbol);
            return given == launch_.globals.end() || has_length(given->second, region.size_bytes);
        };
        return std::ssize(launch_.buffers) <= max_buffers &&
               std::ranges::all_of(launch_.buffers, valid_buffer) &&
               indexes(launch_.output, launch_.buffers) &&
               (!launch_.output || launch_.buffers[*launch_.output].layout.cells() > 0) &&
               std::ranges::all_of(program.regions, fits_its_content) &&
               has_length(launch_.arguments, program.argument_bytes) &&
               within(launch_.dynamic_shared_bytes, 0, std::int64_t{1} << 62) &&
               within(launch_.max_shared_bytes, 0, most_shared_bytes) &&
               // The later limits are those of the compiled file, which is not saved.
               refused_trace(program, launch_).has_value() ==
                   (trace_.refusal && trace_.refusal->limit <= Refusal::Limit::launch_bounds) &&
               (!trace_.refusal || trace_.refusal->limit <= Refusal::Limit::registers);
    }

    [[nodiscard]] bool threads() const {
        const auto valid_record = [&](const ThreadRecord& record) {
            return record.stores == 0 ||
                   (record.buffer < launch_.buffers.size() && near(record.element));
        };
        const auto valid_variable = [&](const VariableTrace& variable) {
            return variable.values.size() == trace_.threads.size();
        };
        // A launch of which only the words were kept has no buffers.
        const bool has_none = trace_.refusal || (launch_.buffers.empty() && trace_.threads.empty());
        return has_length(trace_.threads, has_none ? 0 : launch_.threads()) &&
               std::ranges::all_of(trace_.threads, valid_record) &&
               std::ranges::all_of(trace_.variables, valid_variable);
    }

    [[nodiscard]] bool buffers() const {
        return std::ranges::equal(launch_.buffers, trace_.buffers, [&](auto& buffer, auto& traced) {
            return valid_trace(buffer.layout, traced);
        });
    }

    [[nodiscard]] bool faults() const {
        const auto& exit = trace_.early_exit;
        return std::ranges::all_of(trace_.faults,
                                   [&](auto& fault) { return valid_fault(fault); }) &&
               (!exit || (valid_thread(exit->exit.thread) && valid_thread(exit->barrier.thread)));
    }

    [[nodiscard]] bool report() const {
        return std::ranges::all_of(report_.results,
                                   [&](auto& cells) { return valid_cells(cells); }) &&
               (trace_.buffers.empty() || !report_.cells() ||
                report_.cells()->buffer == launch_.output) &&
               std::ranges::all_of(report_.findings,
                                   [&](auto& found) { return valid_finding(found); }) &&
               indexes(report_.coordinates.row, trace_.variables) &&
               indexes(report_.coordinates.column, trace_.variables);
    }

private:
    /// Within an address window, so that arithmetic on it cannot overflow.
    static bool near(std::int64_t offset) {
        return within(offset, -(std::int64_t{1} << window_bits), std::int64_t{1} << window_bits);
    }

    [[nodiscard]] bool valid_thread(ThreadId thread) const {
        return thread == no_thread || thread < trace_.threads.size();
    }

    [[nodiscard]] bool valid_trace(const Layout& layout, const BufferTrace& traced) const {
        const std::int64_t elements = layout.elements();
        const auto valid_writers = [&](const SharedArray<ThreadId>& writers) {
            return std::ranges::equal(traced.writes, writers, [&](auto writes, ThreadId thread) {
                return writes == 0 ? thread == no_thread : thread < trace_.threads.size();
            });
        };
        return has_length(traced.content, layout.size_bytes()) &&
               (has_length(traced.marks, elements + 2 * layout.margin_elements()) ||
                (trace_.refusal && traced.marks.empty())) &&
               empty_or_of_length(traced.writes, elements) && valid_writers(traced.lowest_writer) &&
               valid_writers(traced.highest_writer) && empty_or_of_length(traced.reads, elements);
    }

    [[nodiscard]] bool valid_fault(const Fault& fault) const {
        return fault.kind <= FindingKind::invalid_call && fault.space <= Space::global &&
               valid_thread(fault.party.thread) &&
               (!fault.other || valid_thread(fault.other->thread)) &&
               indexes(fault.buffer, launch_.buffers) && near(fault.memory_bytes) &&
               near(fault.access_bytes) && (fault.space == Space::none || near(fault.byte_offset));
    }

    [[nodiscard]] bool valid_cells(const CellResults& cells) const {
        if (cells.buffer >= launch_.buffers.size()) return false;
        const std::int64_t count = launch_.buffers[cells.buffer].layout.cells();
        return count > 0 && has_length(cells.states, count) &&
               std::ranges::max(cells.states) <= CellState::unchecked &&
               empty_or_of_length(cells.raced, count) &&
               std::size_t(cells.expected.type) < element_types().size() &&
               empty_or_of_length(cells.expected.bytes, count * bytes_of(cells.expected.type)) &&
               has_length(cells.tolerance, cells.expected.empty() ? 0 : count) &&
               (!cells.expected.empty() ||
                std::ranges::count(cells.states, CellState::wrong) == 0) &&
               std::ranges::all_of(
                   std::array{cells.right, cells.wrong, cells.unwritten, cells.unchecked},
                   [&](std::int64_t part) { return within(part, 0, count); });
    }

    [[nodiscard]] bool valid_finding(const Finding& finding) const {
        const auto valid_example = [&](const Example& example) {
            return valid_thread(example.thread) && valid_thread(example.other_thread) &&
                   (!example.cell || (near(example.cell->row) && near(example.cell->column)));
        };
        return finding.kind <= FindingKind::invalid_call &&
               indexes(finding.buffer, launch_.buffers) &&
               std::ranges::all_of(finding.examples, valid_example) &&
               (!finding.fault || valid_fault(*finding.fault));
    }

    const Launch& launch_;
    const Trace& trace_;
    const Report& report_;
};

} // namespace

void check_launch(const Run& run) {
    const Consistency valid(run.launch, run.trace, run.report);
    if (!valid.launch(*run.program)) throw Error("its launch is not one that could have run");
    if (!valid.threads()) throw Error("its threads do not fit its launch");
    if (!valid.buffers()) throw Error("its trace does not fit its buffers");
    if (!valid.faults()) throw Error("its faults do not fit its launch");
    if (!valid.report()) throw Error("its report does not fit its trace");
}

void check_frame(const Execution& execution) {
    const auto fits = [](const Buffer& buffer, const BufferTrace& after) {
        return after.content.size() == buffer.content.size();
    };
    const Launch host{.buffers = execution.buffers};
    const bool returned = !execution.after.empty();
    if (execution.kind > Execution::Kind::host_function || execution.ending > Ending::unsupported ||
        (execution.kind == Execution::Kind::kernel && execution.launches.size() != 1) ||
        !std::ranges::all_of(execution.buffers, valid_buffer) ||
        (returned ? !std::ranges::equal(execution.buffers, execution.after, fits)
                  : !execution.host.results.empty()) ||
        !Consistency(host, {}, execution.host).report())
        throw Error("its host's part does not fit its buffers");
    for (const Size& size : execution.sizes) check_size(size, {});
}

} // namespace gridlens::archive
