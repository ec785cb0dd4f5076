// Mistakes with the kernel's own arrays, shared or local.
#include <algorithm>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/edits/rewrites.hpp"
#include "core/diagnose/recognizers.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::int64_t max_private_bytes = 512;

MaybeCause transposed_access(Inquiry& inquiry, std::size_t region) {
    const CodeMap& code = inquiry.code;
    std::vector<CodeIndex> accesses = accesses_in(code, region);
    std::ranges::stable_partition(accesses, [&](CodeIndex at) { return !stores(code[at]); });
    MaybeCause cause;
    for (const CodeIndex at : accesses) {
        const auto proof = inquiry.prove(with_program(with_indices_exchanged(code, at, region)));
        if (!proof || !proof->firm()) continue;
        if (cause)
            cause->message +=
                fmt::format(" Exchanging them on line {} instead does as well.", code.line(at));
        else
            cause =
                mended(fmt::format("Line {} has the two indices of `{}` in each other's places.",
                                   code.line(at), code.program().regions[region].name),
                       *proof);
        add_lines(*cause, code.lines(at));
    }
    return cause;
}

} // namespace

MaybeCause needlessly_shared(Inquiry& inquiry) {
    const Fault* race = first_fault(inquiry.run, {FindingKind::shared_race});
    const auto region = race ? region_of(inquiry.code, race->party.instruction) : std::nullopt;
    if (!region || !inquiry.values_judged) return std::nullopt;
    ptx::Program program = *inquiry.run.program;
    ptx::Region& variable = program.regions[*region];
    if (variable.dynamic || variable.size_bytes > max_private_bytes) return std::nullopt;
    variable.space = Space::local;
    variable.junk = junk_word;
    const auto proof = inquiry.prove(with_program(program));
    if (!proof) return std::nullopt;
    Cause cause = mended(fmt::format("`{}` is __shared__, so a whole block has only one, but each "
                                     "thread uses it as its own (line {}). Declare it without "
                                     "__shared__.",
                                     variable.name, race->party.where.line),
                         *proof);
    add_lines(cause, {race->party.where});
    return cause;
}

MaybeCause transposed_tile(Inquiry& inquiry) {
    if (!has_finding(inquiry.run, {FindingKind::wrong_value})) return std::nullopt;
    const auto& regions = inquiry.run.program->regions;
    for (std::size_t region = 0; region < regions.size(); ++region)
        if (regions[region].space == Space::shared && regions[region].extents.size() == 2)
            if (MaybeCause cause = transposed_access(inquiry, region)) return cause;
    return std::nullopt;
}

MaybeCause small_array(Inquiry& inquiry) {
    using enum FindingKind;
    const Fault* overrun =
        first_fault(inquiry.run, {shared_out_of_bounds, out_of_bounds_write, out_of_bounds_read});
    const auto region =
        overrun ? region_of(inquiry.code, overrun->party.instruction) : std::nullopt;
    if (!region || !inquiry.values_judged) return std::nullopt;
    ptx::Program program = *inquiry.run.program;
    ptx::Region& array = program.regions[*region];
    const bool shared = array.space == Space::shared;
    if (array.dynamic || !(shared || array.space == Space::local)) return std::nullopt;
    const std::string size = array.element_bytes > 0
                                 ? counted(array.size_bytes / array.element_bytes, "element")
                                 : counted(array.size_bytes, "byte");
    array.size_bytes = std::max(2 * array.size_bytes, shared ? 16 << 10 : max_private_bytes);
    const auto proof = inquiry.prove(with_program(program));
    if (!proof) return std::nullopt;
    Cause cause{.message =
                    fmt::format("Line {} goes past the end of `{}`, which has {}. Either that "
                                "index goes too far or the array is too small: with a larger "
                                "one, the kernel {}.",
                                overrun->party.where.line, array.name, size, proof->words()),
                .proven = proof->firm()};
    add_lines(cause, inquiry.code.lines(overrun->party.instruction));
    return cause;
}

MaybeCause uncleared_array(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const Fault* read = first_fault(inquiry.run, {FindingKind::uninitialized_read});
    const auto region =
        read && !read->memory.empty() ? region_of(code, read->party.instruction) : std::nullopt;
    if (!region || read->space != Space::shared ||
        accesses_in(code, *region).front() != read->party.instruction)
        return std::nullopt;
    Cause cause{.message = fmt::format("Line {} reads `{}` before any line has stored to it, and "
                                       "shared memory does not start at zero. Set it first.",
                                       read->party.where.line, name_words(read->memory))};
    add_lines(cause, code.lines(read->party.instruction));
    return cause;
}

} // namespace gridlens::diagnose
