#include "app/json_report.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/check/words.hpp"

namespace gridlens::app {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_format = 1;
constexpr std::int64_t max_json_cells = 4096;

Json list_of(const auto& items, const auto& convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

Json json_of(Dim3 index) { return {index.x, index.y, index.z}; }

Json json_of(const std::vector<Size>& sizes) {
    Json object = Json::object();
    for (const Size& size : sizes) object[size.name] = size.value;
    return object;
}

void put_place(Json& object, const SourceLine& where, const std::string& prefix = "") {
    if (!where.file.empty()) object[prefix + "file"] = where.file;
    if (where.line > 0) object[prefix + "line"] = where.line;
}

void put_thread(Json& object, const Launch& launch, ThreadId thread,
                const std::string& prefix = "") {
    if (thread == no_thread) return;
    object[prefix + "thread"] = json_of(launch.thread_index(thread));
    object[prefix + "block"] = json_of(launch.block_index(thread));
}

/// Of a tensor, `row` counts through all its slices.
void put_cell(Json& object, const Layout& layout, Cell cell) {
    object["row"] = cell.row;
    object["column"] = cell.column;
    if (layout.rank() > 2) object["index"] = list_of(layout.indices_of(cell), std::identity{});
}

/// `launch` has the buffers that the finding's are numbered by, and its threads if it has any.
Json json_of(const Finding& finding, const Launch& launch) {
    Json object{{"kind", name_of(finding.kind)},
                {"count", finding.count},
                {"message", finding.message},
                {"advice", advice_for(finding.kind)}};
    if (!finding.memory.empty()) object["buffer"] = finding.memory;
    put_place(object, finding.where);
    if (finding.other) put_place(object, *finding.other, "other_");
    object["examples"] = list_of(finding.examples, [&](const Example& example) {
        Json entry = Json::object();
        put_thread(entry, launch, example.thread);
        put_thread(entry, launch, example.other_thread, "other_");
        if (example.cell && finding.buffer)
            put_cell(entry, launch.buffers[*finding.buffer].layout, *example.cell);
        return entry;
    });
    return object;
}

Json json_of(const Cause& cause) {
    Json object{{"message", cause.message}, {"proven", cause.proven}};
    if (cause.launch) object["launch"] = *cause.launch;
    if (!cause.diff.empty()) object["diff"] = cause.diff;
    if (!cause.lines.empty()) {
        object["file"] = cause.lines.front().file;
        object["lines"] = list_of(cause.lines, [](const SourceLine& where) { return where.line; });
    }
    return object;
}

Json json_of(Number value, const ElementTraits& traits) {
    if (traits.is_real()) return static_cast<double>(value);
    return value < 0 ? Json(static_cast<std::int64_t>(value))
                     : Json(static_cast<std::uint64_t>(value));
}

/// Nested as deep as the shape. A vector is a matrix of one row.
Json nested_values(const Layout& layout, std::span<const std::byte> content) {
    Json all = Json::array();
    for (std::size_t number = 0; std::cmp_less(number, layout.cells()); ++number) {
        const Cell cell = layout.cell_numbered(number);
        Json* place = layout.rank() == 1 ? &all[0] : &all;
        for (const std::int64_t index : layout.indices_of(cell))
            place = &(*place)[static_cast<std::size_t>(index)];
        *place = json_of(load_number(layout.type, content, layout.element_at(cell)),
                         traits_of(layout.type));
    }
    return all;
}

Json start_report(Verdict verdict, const std::string& engine) {
    return {{"format", json_format},
            {"verdict", name_of(verdict)},
            {"engine", engine.empty() ? Json() : Json(engine)},
            {"findings", Json::array()},
            {"causes", Json::array()}};
}

Json tally_of(const CellResults& cells) {
    Json tally{{"right", cells.right}, {"wrong", cells.wrong}, {"unwritten", cells.unwritten}};
    if (cells.unchecked > 0) tally["unchecked"] = cells.unchecked;
    return tally;
}

Json json_of(const ResultView& result) {
    Json object{{"cells", tally_of(result.cells)}, {"output", result.buffer.name}};
    if (result.buffer.layout.cells() <= max_json_cells)
        object["values"] = nested_values(result.buffer.layout, result.content);
    return object;
}

/// Adds to the lists that the object may already have.
void put_report(Json& object, const Report& report, const Launch& launch) {
    for (const Finding& finding : report.findings)
        object["findings"].push_back(json_of(finding, launch));
    if (!object.contains("notes")) object["notes"] = Json::array();
    for (const std::string& note : report.notes) object["notes"].push_back(note);
}

void put_outcome(Json& object, std::span<const Cause> causes,
                 const std::vector<std::string>& unjudged, const SharedOracle& oracle,
                 std::span<const ResultView> results) {
    object["causes"] = list_of(causes, [](const Cause& cause) { return json_of(cause); });
    if (!unjudged.empty()) object["unjudged"] = unjudged;
    object["expect"] = oracle && oracle->formula ? Json(oracle->text) : Json();
    if (oracle && !oracle->formula && !oracle->text.empty()) object["reference"] = oracle->text;
    object["cells"] = tally_of({});
    if (!results.empty()) object.update(json_of(results.front()));
    if (results.size() > 1)
        object["outputs"] =
            list_of(results, [](const ResultView& result) { return json_of(result); });
}

void put_launch(Json& object, const Run& run) {
    object["device"] = run.trace.device;
    if (!run.program->target.empty()) object["arch"] = run.program->target;
    object["kernel"] = run.launch.kernel;
    object["grid"] = json_of(run.launch.grid);
    object["block"] = json_of(run.launch.block);
    object["kernel_seconds"] = run.trace.kernel_seconds;
    if (!run.trace.printed.empty()) object["printed"] = run.trace.printed;
}

void put_origin(Json& object, const Origin& origin) {
    object["launch"] = origin.line;
    put_place(object, origin.where);
    object["repeats"] = origin.repeats;
}

/// A whole program's launch is a report of its own.
Json program_launch(const Run& run) {
    Json object = start_report(run.report.verdict(), run.trace.engine);
    if (run.report.verdict() == Verdict::pass && run.report.waived) object["accesses_only"] = true;
    put_origin(object, run.origin);
    object["inferred"] = run.origin.inferred;
    put_report(object, run.report, run.launch);
    put_launch(object, run);
    const Execution alone{.launches = {run}};
    put_outcome(object, run.report.causes, run.report.unjudged, run.oracle, alone.results());
    return object;
}

/// A host function's launch has no verdict, and its findings stand with all the others.
Json function_launch(const Run& run) {
    Json object{{"findings", Json::array()}};
    for (const Finding& finding : run.report.findings)
        object["findings"].push_back(json_of(finding, run.launch));
    put_origin(object, run.origin);
    put_launch(object, run);
    return object;
}

void put_execution(Json& object, const Execution& execution) {
    using enum Execution::Kind;
    put_report(object, execution.host, {.buffers = execution.buffers});
    if (!execution.incomplete.empty()) object["error"] = execution.incomplete;
    if (execution.kind == program) {
        object["causes"] =
            list_of(execution.causes(), [](const Cause& one) { return json_of(one); });

        if (!execution.unjudged().empty()) object["unjudged"] = execution.unjudged();
    } else {
        object["launch"] = execution.call;
        object["sizes"] = json_of(execution.sizes);
        for (const Run& run : execution.launches) put_report(object, run.report, run.launch);
        put_outcome(object, execution.causes(), execution.unjudged(), execution.oracle,
                    execution.results());
    }
    if (execution.kind == kernel) return put_launch(object, execution.launches.front());
    if (!execution.output.empty()) object["printed"] = execution.output;
    object["launch_count"] = execution.launch_count;
    object["launches"] =
        list_of(execution.launches, execution.kind == program ? program_launch : function_launch);
}

Json json_of(const Sweep& sweep) {
    static constexpr std::array outcomes{"pass", "fail", "skipped", "error", "unchecked"};
    const auto sizes_of = [&](const Shape& shape) {
        Json sizes = Json::object();
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            sizes[sweep.sizes[axis]] = shape[axis];
        return sizes;
    };
    Json object{{"verdict", name_of(sweep.verdict())}};
    for (std::size_t outcome = 0; outcome < outcomes.size(); ++outcome)
        object["counts"][outcomes[outcome]] = sweep.count(static_cast<ShapeOutcome>(outcome));
    if (sweep.smallest_failure)
        object["smallest_failure"] = sizes_of(sweep.results[*sweep.smallest_failure].shape);
    if (!sweep.rule.empty()) object["rule"] = sweep.rule;
    object["notes"] = sweep.notes;
    object["shapes"] = list_of(sweep.results, [&](const ShapeResult& result) {
        Json entry{{"sizes", sizes_of(result.shape)},
                   {"outcome", outcomes[static_cast<std::size_t>(result.outcome)]}};
        for (const FindingKind kind : result.kinds) entry["kinds"].push_back(name_of(kind));
        if (!result.error.empty()) entry["error"] = result.error;
        return entry;
    });
    return object;
}

Json json_of(const CellHistory& history, const Execution& execution) {
    const auto input = [&](const BufferCell& at) {
        const Buffer& buffer = history.buffers[at.buffer];
        Json entry{{"buffer", buffer.name}};
        put_cell(entry, buffer.layout, at.cell);
        return entry;
    };
    Json object{{"message", describe(execution, history)}, {"complete", history.complete}};
    put_cell(object, history.buffers[history.output].layout, history.cell);
    put_thread(object, execution.launches[history.writer_launch].launch, history.writer);
    object["fed"] = list_of(history.fed, [&](const Feed& feed) { return input(feed.from); });
    object["missing"] = list_of(history.missing, input);
    object["unexpected"] = list_of(history.unexpected, input);
    return object;
}

Json json_of(const BrokenClaim& claim) {
    Json object{{"message", claim.message}};
    put_place(object, claim.where);
    return object;
}

} // namespace

std::string to_json(const Result& result) {
    Json object = start_report(result.verdict(), result.engine);
    object["name"] = result.name;
    object["seconds"] = result.seconds;
    if (result.is_accesses_only()) object["accesses_only"] = true;
    if (result.of) {
        object["launch"] = result.of->launch.text;
        object["sizes"] = json_of(result.of->sizes);
    }
    if (result.checked) put_execution(object, result.checked->execution);
    if (result.checked && result.checked->sweep) object["sweep"] = json_of(*result.checked->sweep);
    if (result.cell) object["cell"] = json_of(*result.cell, result.checked->execution);
    if (result.lesson) {
        object["claims"] = result.lesson->claims;
        object["broken_claims"] =
            list_of(result.lesson->broken, [](const BrokenClaim& claim) { return json_of(claim); });
    }
    if (result.error) {
        object["error"] = result.error->what();
        put_place(object, result.error->where());
    }
    return object.dump(2, ' ', false, Json::error_handler_t::replace);
}

} // namespace gridlens::app
