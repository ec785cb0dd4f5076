// Mistakes about how memory is laid out. Most are proven by laying it out as the kernel believes.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/edits/address.hpp"
#include "core/diagnose/edits/edit.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/ptx/spelling.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_reordered_buffers = 4;

using BufferSet = std::vector<std::size_t>;

Fix with_buffers(const Launch& launch, const BufferSet& buffers, void (*edit)(BufferSpec&)) {
    return {.of_case = [&launch, buffers, edit](Case& of) {
        for (const std::size_t buffer : buffers)
            edit(*std::ranges::find(of.buffers, launch.buffers[buffer].name, &BufferSpec::name));
    }};
}

std::string names_of(const Launch& launch, const BufferSet& buffers) {
    std::vector<std::string> names;
    for (const std::size_t buffer : buffers)
        names.push_back(name_words(launch.buffers[buffer].name));
    return listed(std::move(names));
}

/// Where the steps from line to line are computed, and then where the buffers are accessed.
std::vector<SourceLine> index_lines(const Inquiry& inquiry, const BufferSet& buffers) {
    const CodeMap& code = inquiry.code;
    std::vector<SourceLine> products;
    std::vector<SourceLine> accesses;
    for (const std::size_t buffer : buffers)
        for (const CodeIndex access : accesses_to(code, buffer, inquiry.run.launch)) {
            std::ranges::move(code.lines(access), std::back_inserter(accesses));
            for (const Summand& summand : summands_of(code, access))
                if (summand.stride)
                    products.push_back(code.lines(summand.stride->steps.at).front());
        }
    products.insert(products.end(), accesses.begin(), accesses.end());
    return products;
}

/// The parameter by which the kernel steps from line to line, if it is the length of a line.
const ptx::Parameter* unpadded_stride(const Inquiry& inquiry, std::size_t buffer) {
    const Launch& launch = inquiry.run.launch;
    for (const CodeIndex access : accesses_to(inquiry.code, buffer, launch))
        for (const Summand& summand : summands_of(inquiry.code, access)) {
            if (!summand.stride) continue;
            const ptx::Parameter& parameter = inquiry.code.parameters()[summand.stride->parameter];
            if (argument_of(parameter, launch) == launch.buffers[buffer].layout.line_length())
                return &parameter;
        }
    return nullptr;
}

/// Nothing if the buffers' accesses cannot be found in the code.
MaybeCause pitch_cause(const Inquiry& inquiry, const BufferSet& buffers) {
    Cause cause;
    add_lines(cause, index_lines(inquiry, buffers));
    if (cause.lines.empty()) return std::nullopt;
    const Buffer& first = inquiry.run.launch.buffers[buffers.front()];
    const std::string length = std::to_string(first.layout.line_length());
    const ptx::Parameter* stride = unpadded_stride(inquiry, buffers.front());
    cause.message = fmt::format(
        "The pitch of {0} is ignored. Line {1} moves along {2} by {3} for each {4}, but with their "
        "padding its {4}s lie {5} apart. Step by the pitch{6}.",
        names_of(inquiry.run.launch, buffers), cause.lines.front().line, name_words(first.name),
        stride ? fmt::format("`{}` ({})", stride->name, length) : length, line_noun(first.layout),
        counted(first.layout.pitch_elements, "element"),
        inquiry.line ? ", which the launch can pass as ld(" + first.name + ")" : "");
    return cause;
}

MaybeCause strides_into_padding(const Inquiry& inquiry) {
    std::set<std::size_t> buffers;
    for (const Fault& fault : inquiry.run.trace.faults)
        if ((fault.kind == FindingKind::padding_read || fault.kind == FindingKind::padding_write) &&
            unpadded_stride(inquiry, *fault.buffer))
            buffers.insert(*fault.buffer);
    return pitch_cause(inquiry, {buffers.begin(), buffers.end()});
}

/// The width of the vector that an access is, or that -G split it from.
std::int64_t vector_bytes(const CodeMap& code, CodeIndex access) {
    std::int64_t bytes = code[access].access_bytes();
    if (const auto address = code.definition({access, 0}))
        for (const Use use : code.readers(*address))
            if (use.source == 0 && code[use.at].opcode == code[access].opcode)
                bytes = std::max(bytes, code[use.at].byte_offset + code[use.at].access_bytes());
    return bytes <= 16 ? bytes : 0;
}

void make_dense(BufferSpec& buffer) {
    buffer.pitched = false;
    buffer.pitch_alignment_bytes.reset();
}

void flip_order(BufferSpec& buffer) {
    buffer.order = buffer.order == Order::row ? Order::column : Order::row;
}

} // namespace

MaybeCause ignored_pitch(Inquiry& inquiry) {
    // Dense rows can also steer a kernel round a faulty path, so the padding must have been
    // touched.
    if (!has_finding(inquiry.run, {FindingKind::padding_read, FindingKind::padding_write}))
        return std::nullopt;
    if (!inquiry.line) return strides_into_padding(inquiry);
    const Launch& launch = inquiry.run.launch;
    BufferSet padded;
    for (std::size_t buffer = 0; buffer < launch.buffers.size(); ++buffer)
        if (launch.buffers[buffer].layout.padded()) padded.push_back(buffer);
    if (padded.empty() || !inquiry.screen() ||
        !inquiry.passes(*inquiry.screen(), with_buffers(launch, padded, make_dense)))
        return std::nullopt;
    for (const std::size_t buffer : BufferSet(padded)) {
        BufferSet others = padded;
        std::erase(others, buffer);
        if (inquiry.passes(*inquiry.screen(), with_buffers(launch, others, make_dense)))
            padded = others;
    }
    const auto proof = inquiry.prove(with_buffers(launch, padded, make_dense));
    if (!proof || padded.empty()) return std::nullopt;

    MaybeCause cause = pitch_cause(inquiry, padded);
    if (!cause) return std::nullopt;
    cause->message += fmt::format(" Without the padding, the kernel {}.", proof->words());
    cause->proven = proof->firm();
    return cause;
}

MaybeCause pitch_taken_for_elements(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const Launch& launch = inquiry.run.launch;
    std::map<CodeIndex, Summand> products;
    for (std::size_t buffer = 0; buffer < launch.buffers.size(); ++buffer) {
        const Layout& layout = launch.buffers[buffer].layout;
        for (const CodeIndex access : accesses_to(code, buffer, launch))
            for (const Summand& summand : summands_of(code, access))
                if (summand.stride && summand.scale_bytes == bytes_of(layout.type) &&
                    argument_of(code.parameters()[summand.stride->parameter], launch) ==
                        layout.pitch_bytes())
                    products.emplace(summand.stride->steps.at, summand);
    }
    if (products.empty()) return std::nullopt;
    Correction in_elements;
    for (const auto& [at, summand] : products)
        in_elements.push_back({Edit::Kind::extend,
                               {at, 1 - summand.stride->steps.source},
                               {.value = summand.scale_bytes},
                               Opcode::div});
    const auto proof = inquiry.prove(with_program(corrected(code, in_elements)));
    if (!proof) return std::nullopt;
    const auto& [at, summand] = *products.begin();
    Cause cause =
        mended(fmt::format("`{0}` is in bytes, but line {1} adds `{2}` to a pointer that counts "
                           "in elements, so it steps {3} times too far. Cast the pointer to "
                           "char* first, or divide `{0}` by {3}.",
                           code.parameters()[summand.stride->parameter].name, code.line(at),
                           spell_result(code, at), summand.scale_bytes),
               *proof);
    for (const Edit& edit : in_elements) add_lines(cause, code.lines(edit.use.at));
    return cause;
}

MaybeCause wrong_order(Inquiry& inquiry) {
    const Launch& launch = inquiry.run.launch;
    if (!inquiry.line || !inquiry.run.formula() || inquiry.run.trace.refusal) return std::nullopt;
    std::vector<BufferSet> choices{{}};
    for (std::size_t buffer = 0; buffer < std::min(launch.buffers.size(), max_reordered_buffers);
         ++buffer)
        if (launch.buffers[buffer].layout.rank() > 1)
            for (BufferSet choice : std::vector(choices)) {
                choice.push_back(buffer);
                choices.push_back(std::move(choice));
            }
    std::ranges::stable_sort(choices, {}, &BufferSet::size);
    for (const BufferSet& flipped : std::span(choices).subspan(1)) {
        const auto proof = inquiry.prove(with_buffers(launch, flipped, flip_order));
        if (!proof || !proof->firm()) continue;
        Cause cause{.proven = true};
        add_lines(cause, index_lines(inquiry, flipped));
        const Buffer& first = launch.buffers[flipped.front()];
        const bool by_rows = first.layout.order == Order::row;
        cause.message =
            fmt::format("{}The kernel indexes {} with rows and columns exchanged ({}). {} is "
                        "stored {} by {}, so "
                        "its cell [i][j] lies at {}. With {} stored the other way, the kernel {}.",
                        flipped == BufferSet{*launch.output} ? "The result is transposed. " : "",
                        names_of(launch, flipped), lines_words(cause.lines), name_words(first.name),
                        line_noun(first.layout), line_noun(first.layout),
                        fmt::format("{} * {} + {}", by_rows ? "i" : "j",
                                    first.layout.padded() ? "ld(" + first.name + ")"
                                    : by_rows             ? inquiry.columns_text(flipped.front())
                                                          : inquiry.rows_text(flipped.front()),
                                    by_rows ? "j" : "i"),
                        flipped.size() == 1 ? "it" : "them", proof->words());
        if (!cause.lines.empty()) return cause;
    }
    return std::nullopt;
}

MaybeCause unconverted_pointer(Inquiry& inquiry) {
    const Fault* fault = first_fault(inquiry.run, {FindingKind::shared_out_of_bounds});
    // The low half of a pointer is only an offset, which lands at the start of a narrow window.
    const std::int64_t low_half =
        fault ? fault->byte_offset + std::int64_t{ptx::narrow_origin} : -1;
    if (low_half < 0 || low_half >= inquiry.run.launch.max_shared_bytes) return std::nullopt;
    Cause cause{.message = fmt::format("Line {} takes the low 32 bits of a pointer for an address "
                                       "in shared memory. Convert it "
                                       "with __cvta_generic_to_shared first.",
                                       fault->party.where.line)};
    add_lines(cause, inquiry.code.lines(fault->party.instruction));
    return cause;
}

MaybeCause misaligned_vector(Inquiry& inquiry) {
    const Fault* fault = first_fault(inquiry.run, {FindingKind::misaligned});
    if (fault && inquiry.code[fault->party.instruction].is_warp_wide()) {
        // With wrong values as well, the pointer or the stride is likelier to be a slip.
        if (!finds_only(inquiry.run, {FindingKind::misaligned})) return std::nullopt;
        Cause cause{.message = fmt::format(
                        "The matrix that line {} moves does not lie as tensor cores need it. Pad "
                        "its rows to "
                        "a multiple of 16 bytes, and start each tile at a whole fragment.",
                        fault->party.where.line)};
        add_lines(cause, inquiry.code.lines(fault->party.instruction));
        return cause;
    }
    if (!fault || !fault->buffer) return std::nullopt;
    const Buffer& buffer = inquiry.run.launch.buffers[*fault->buffer];
    const Layout& layout = buffer.layout;
    const std::int64_t width = fault->access_bytes / bytes_of(layout.type);
    // Only if the access is a whole number of vectors into its line is the line's start to blame.
    if (width < 2 || layout.rank() == 1 ||
        fault->byte_offset % layout.pitch_bytes() % fault->access_bytes != 0)
        return std::nullopt;
    Cause cause{.message = fmt::format(
                    "Line {0} moves {1} elements of {2} at once, which must start at a multiple of "
                    "{3} bytes. But {2}'s {4}s lie {5} apart, so most of them start elsewhere. Pad "
                    "them to a multiple of {1}, or go element by element up to an aligned address.",
                    fault->party.where.line, width, name_words(buffer.name), fault->access_bytes,
                    line_noun(layout), counted(layout.pitch_elements, "element"))};
    add_lines(cause, inquiry.code.lines(fault->party.instruction));
    return cause;
}

MaybeCause vector_past_end(Inquiry& inquiry) {
    using enum FindingKind;
    const Run& run = inquiry.run;
    const CodeMap& code = inquiry.code;
    if (!finds_only(run, {out_of_bounds_read, out_of_bounds_write, padding_read, padding_write}))
        return std::nullopt;
    Cause cause;
    for (const Fault& fault : run.trace.faults) {
        if (!fault.buffer) return std::nullopt;
        const Buffer& buffer = run.launch.buffers[*fault.buffer];
        const Layout& layout = buffer.layout;
        const std::int64_t width =
            vector_bytes(code, fault.party.instruction) / bytes_of(layout.type);
        const bool in_line = fault.kind == padding_read || fault.kind == padding_write;
        const std::int64_t length = in_line ? layout.line_length() : layout.elements();
        const std::int64_t element = fault.byte_offset / bytes_of(layout.type);
        const std::int64_t along = in_line ? element % layout.pitch_elements : element;
        if (width < 2 || length % width == 0 || along / width != length / width)
            return std::nullopt;
        // In an operator on vectors, the line that matters is the one that made the address.
        const CodeIndex at =
            code.definition({fault.party.instruction, 0}).value_or(fault.party.instruction);
        if (cause.lines.empty())
            cause.message = fmt::format(
                "Line {0} moves {1} elements at once, but {2} has {3}, which is not a multiple of "
                "{1}: the last vector runs past the end. Use a vector only where all {1} fit, and "
                "do "
                "the last {4} one by one.",
                code.line(at), width,
                in_line ? fmt::format("a {} of {}", line_noun(layout), name_words(buffer.name))
                        : name_words(buffer.name),
                number_words(length), length % width);
        add_lines(cause, code.lines(at));
    }
    return cause;
}

} // namespace gridlens::diagnose
