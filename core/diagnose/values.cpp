// Mistakes in the values, where every index is right: sums that start from junk or lose digits.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/edits/address.hpp"
#include "core/diagnose/edits/patch.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/infer/random_inputs.hpp"
#include "core/ptx/spelling.hpp"

namespace gridlens::diagnose {
namespace {

std::optional<CodeIndex> first_load_from(const CodeMap& code, std::size_t region) {
    for (CodeIndex at = 0; at < code.size(); ++at)
        if (code[at].is(Opcode::ld))
            if (const auto memory = code.memory_of(at); memory && memory->region == region)
                return at;
    return std::nullopt;
}

MaybeCause unset_array(Inquiry& inquiry, std::size_t index) {
    const CodeMap& code = inquiry.code;
    const ptx::Region& region = code.program().regions[index];
    const auto load = first_load_from(code, index);
    if (region.space != Space::local || !load) return std::nullopt;
    ptx::Program cleared = code.program();
    cleared.regions[index].junk = 0;
    const auto proof = inquiry.prove(with_program(std::move(cleared)));
    if (!proof) return std::nullopt;
    Cause cause = mended(
        fmt::format(
            "Line {} reads elements of {} that were never set. Start the whole array at zero.",
            code.line(*load), region.extents.empty() ? "a local array" : name_words(region.name)),
        *proof);
    add_lines(cause, code.lines(*load));
    return cause;
}

} // namespace

MaybeCause uncleared_output(Inquiry& inquiry) {
    const Run& run = inquiry.run;
    if (!run.report.cells() ||
        !finds_only(run, {FindingKind::uninitialized_read, FindingKind::wrong_value}))
        return std::nullopt;
    const std::size_t output = run.report.cells()->buffer;
    // A result that is given content is meant to be built on, but a program's gets whatever it had.
    const Buffer& before = run.launch.buffers[output];
    if (run.formula() ? run.formula()->reads(run.formula()->output.buffer)
                      : inquiry.values_judged && before.uninitialized.empty())
        return std::nullopt;
    std::vector<CodeIndex> reads = accesses_to(inquiry.code, output, run.launch);
    std::erase_if(reads, [&](CodeIndex at) { return inquiry.code[at].is(Opcode::st); });
    if (reads.empty()) return std::nullopt;
    const auto proof = inquiry.prove(with_launch([output](Launch& launch) {
        infer::transform_cells(launch.buffers[output], [](double) { return 0.0; });
        launch.buffers[output].uninitialized = {};
    }));
    if (!proof) return std::nullopt;
    const std::string name = name_words(run.launch.buffers[output].name);
    const bool atomic = !inquiry.code[reads.front()].is(Opcode::ld);
    Cause cause{.message =
                    fmt::format("Line {0} builds on what {1} held before the launch, and nothing "
                                "cleared it. {2}: with {1} cleared, the kernel {3}.",
                                inquiry.code.line(reads.front()), name,
                                atomic ? "Clear it before the launch (`fill = 0` in a case)"
                                       : "Start each sum at zero, or clear it before the launch",
                                proof->words()),
                .proven = proof->firm()};
    for (const CodeIndex at : reads) add_lines(cause, inquiry.code.lines(at));
    return cause;
}

MaybeCause unset_variable(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    for (CodeIndex at = 0; at < code.size(); ++at) {
        const std::optional<CodeIndex> used =
            code[at].sets_junk ? code.first_use(at) : std::nullopt;
        if (!used) continue;
        Patch patch(code.program());
        patch[at].sources = {ptx::Immediate{0}};
        patch[at].sets_junk = false;
        const auto proof = inquiry.prove(with_program(std::move(patch).finish()));
        if (!proof) continue;
        const CodeIndex use = *used;
        const ptx::Variable* variable = code.variable_set_by(at, use);
        Cause cause = mended(
            fmt::format("Line {} uses {} before anything has set it. Start it at zero.",
                        code.line(use), variable ? "`" + variable->name + "`" : "a variable"),
            *proof);
        add_lines(cause, code.lines(use));
        if (variable) add_lines(cause, {code.program().source_line(variable->declared)});
        return cause;
    }
    if (!finds_only(inquiry.run, {FindingKind::wrong_value, FindingKind::uninitialized_read}))
        return std::nullopt;
    for (std::size_t region = 0; region < code.program().regions.size(); ++region)
        if (MaybeCause cause = unset_array(inquiry, region)) return cause;
    return std::nullopt;
}

MaybeCause narrowed_value(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    if (!inquiry.values_judged || !finds_only(inquiry.run, {FindingKind::wrong_value}))
        return std::nullopt;
    const bool doubles =
        inquiry.run.launch.buffers[inquiry.run.report.cells()->buffer].layout.type ==
        ElementType::float64;
    std::vector<CodeIndex> cuts;
    for (CodeIndex at = 0; at < code.size(); ++at)
        if (code[at].is(Opcode::cvt) && is_floating(code[at]) &&
            (code[at].has("rzi") || (doubles && code[at].has("f32") && code[at].type() == "f64")))
            cuts.push_back(at);
    if (cuts.empty()) return std::nullopt;
    // Small whole numbers survive any conversion, so they tell lost digits from other mistakes.
    const auto proof = inquiry.prove({.of_inputs = [](Buffer& buffer) {
        if (traits_of(buffer.layout.type).is_real() && buffer.uninitialized.empty())
            infer::transform_cells(
                buffer, [](double value) { return std::fmod(std::trunc(value * 8), 16) * 4; });
    }});
    if (!proof) return std::nullopt;
    const CodeIndex cut = cuts.front();
    const ptx::Variable* variable = code.variable_set_by(cut, cut);
    Cause cause{
        .message = fmt::format(
            "Line {} {}: make {} a {}. With whole numbers as inputs, the kernel {}.",
            code.line(cut),
            code[cut].has("rzi") ? "cuts a value to an integer, which drops its fraction"
                                 : "rounds a double to a float, which drops half its digits",
            variable ? fmt::format("`{}` (line {})", variable->name, variable->declared.line)
                     : "the variable that holds it",
            doubles ? "double" : "float", proof->words()),
        .proven = proof->firm()};
    add_lines(cause, code.lines(cut));
    if (variable) add_lines(cause, {code.program().source_line(variable->declared)});
    return cause;
}

MaybeCause integer_quotient(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    if (!finds_only(inquiry.run, {FindingKind::wrong_value})) return std::nullopt;
    for (CodeIndex at = 0; at < code.size(); ++at) {
        if (!code[at].is(Opcode::div) || !is_integer(code[at]) || code.readers(at).size() != 1)
            continue;
        const CodeIndex widening = code.readers(at).front().at;
        if (!code[widening].is(Opcode::cvt) || !code[widening].has("rn")) continue;
        const int bits = code.program().register_bits[code[widening].results[0].index];
        Patch patch(code.program());
        const auto as_real = [&](std::size_t source) {
            return patch.compute(at, code[widening].name(), bits, {code.operand({at, source})});
        };
        patch[widening].sources = {as_real(0), as_real(1)};
        patch.rename(widening, fmt::format("div.rn.f{}", bits));
        const auto proof = inquiry.prove(with_program(std::move(patch).finish()));
        if (!proof) continue;
        Cause cause = mended(
            fmt::format("Line {} divides one integer by another in `{}`, which drops "
                        "the fraction. Cast one of them to {} first.",
                        code.line(at), spell_result(code, at), bits == 64 ? "double" : "float"),
            *proof);
        add_lines(cause, code.lines(at));
        return cause;
    }
    return std::nullopt;
}

} // namespace gridlens::diagnose
