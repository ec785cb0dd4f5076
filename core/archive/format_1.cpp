// read_format_1() of contents.hpp. Format 1 holds one launch, on matrices, with at most one result.
#include "core/archive/encoding.hpp"
#include "core/archive/format.hpp"
#include "core/base/text.hpp"
#include "core/check/notes.hpp"

namespace gridlens::archive {
namespace {

/// What stood for the case of a whole program's launch.
struct ProgramLaunch {
    std::string line;
    std::string formula;
    std::vector<Size> sizes;
};

struct ThreadWithCell {
    ThreadRecord record;
    std::int32_t row, column;
};

/// The structs that differ from those of format 2.
struct Format1 : Format2 {
    using Format2::fields;

    static void fields(auto& io, ProgramLaunch& it) { io(it.line, it.formula, it.sizes); }

    static void fields(auto& io, Layout& it) {
        int dimensions = 0;
        std::int64_t rows = 0, columns = 0;
        io(it.type, it.order, dimensions, rows, columns, it.pitch_elements);
        it.extents = dimensions == 1 && rows == 1 ? Indices{columns} : Indices{rows, columns};
    }

    static void fields(auto& io, Buffer& it) {
        io(it.name, it.layout, it.content, it.uninitialized, it.read_only, it.given_values);
    }

    static void fields(auto& io, Trace& it) {
        SharedArray<ThreadWithCell> threads;
        io(it.engine, it.device, it.refusal, it.buffers, threads, it.variables, it.faults,
           it.early_exit, it.cut_short, it.step_budget, it.printed, it.printed_truncated,
           it.globals, it.kernel_seconds);
        std::vector<ThreadRecord> records;
        for (const ThreadWithCell& thread : threads) records.push_back(thread.record);
        it.threads = ThreadRecords(SharedArray(std::move(records)));
    }

    static void fields(auto& io, CellResults& it) {
        SharedArray<double> expected;
        io(it.buffer, it.states, it.raced, expected, it.tolerance, it.right, it.wrong, it.unwritten,
           it.unchecked);
        it.expected.bytes = {std::make_shared<SharedArray<double>>(expected),
                             std::as_bytes(expected.span())};
    }

    static void fields(auto& io, Report& it) {
        std::optional<CellResults> cells;
        io(cells, it.findings, it.causes, it.notes, it.coordinates.row, it.coordinates.column);
        if (cells) it.results = {*cells};
    }
};

} // namespace

Contents read_format_1(Unpacker& unpacker) {
    Contents contents{.units = {{}}, .frame = {.launch_count = 1}, .launches = {{.held = true}}};
    StoredLaunch& stored = contents.launches[0];
    std::optional<ProgramLaunch> launch;
    Reader<Format1>{unpacker}(contents.case_text, contents.case_file, contents.sources,
                              contents.units[0], stored.symbol, stored.launch, stored.trace,
                              stored.report, launch);
    const bool of_program = launch.has_value();
    try {
        if (!of_program) {
            const Case of = parse_case(contents.case_text, contents.case_file);
            launch = {of.launch.text, of.expect.text, of.sizes};
        }
    } catch (const Error& error) {
        throw unpacker.damaged(error.what());
    }
    contents.frame.call = launch->line;
    contents.frame.sizes = launch->sizes;
    contents.is_formula = trimmed(launch->formula) != no_formula;
    if (contents.is_formula) contents.expectation = launch->formula;
    if (contents.is_formula &&
        stored.launch.output.value_or(SIZE_MAX) < stored.launch.buffers.size())
        stored.launch.buffers[*stored.launch.output].output = true;
    // Only in a case can "none" have been the user's own word.
    stored.report.waived = !contents.is_formula && !of_program;
    if (!contents.is_formula && of_program)
        stored.report.unjudged = {unjudged_words({"this launch"}, "It was saved with no formula.")};
    return contents;
}

} // namespace gridlens::archive
