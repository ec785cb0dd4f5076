// Launch repairs that leave the grid and the block alone: arguments and dynamic shared memory.
#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "core/case/launch_line.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/edits/address.hpp"
#include "core/diagnose/edits/lexicon.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_permuted = 4;
constexpr std::size_t max_shared_requests = 48;

using Arguments = std::vector<std::string>;
using Kind = ptx::Type::Kind;

struct Rearranged {
    Arguments arguments;
    std::string why;
};

std::vector<std::size_t> parameters_of(const ptx::Program& program,
                                       std::initializer_list<Kind> kinds) {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < program.parameters.size(); ++index)
        if (std::ranges::count(kinds, program.parameters[index].type.kind) > 0)
            found.push_back(index);
    return found;
}

/// Without padding, a person would pass the size itself.
std::string pitch_text(const Inquiry& inquiry, std::size_t index, bool in_bytes) {
    const Buffer& buffer = inquiry.run.launch.buffers[index];
    if (in_bytes || buffer.layout.padded())
        return fmt::format("{}({})", in_bytes ? "pitch" : "ld", buffer.name);
    return buffer.layout.order == Order::row ? inquiry.columns_text(index)
                                             : inquiry.rows_text(index);
}

/// Passes each buffer's pitch for the parameter by which the kernel steps from line to line in it.
void add_pitches(const Inquiry& inquiry, const Arguments& given, std::vector<Rearranged>& out) {
    const Launch& launch = inquiry.run.launch;
    Arguments arguments = given;
    std::string why;
    for (std::size_t buffer = 0; buffer < launch.buffers.size(); ++buffer) {
        const auto& [name, layout] =
            std::tie(launch.buffers[buffer].name, launch.buffers[buffer].layout);
        for (const CodeIndex access : accesses_to(inquiry.code, buffer, launch))
            for (const Summand& summand : summands_of(inquiry.code, access)) {
                if (!summand.stride || summand.stride->parameter >= given.size()) continue;
                const std::size_t index = summand.stride->parameter;
                const std::int64_t step = argument_of(inquiry.code.parameters()[index], launch);
                if (step * summand.scale_bytes == layout.pitch_bytes()) continue;
                const bool in_bytes = summand.scale_bytes == 1;
                arguments[index] = pitch_text(inquiry, buffer, in_bytes);
                if (why.empty())
                    why = fmt::format(
                        "The kernel is told the wrong pitch: {}{}'s {}s lie {} apart, not {}.",
                        layout.padded() ? "with their padding, " : "", name_words(name),
                        line_noun(layout),
                        in_bytes ? counted(layout.pitch_bytes(), "byte")
                                 : counted(layout.pitch_elements, "element"),
                        number_words(step));
            }
    }
    if (arguments != given) out.push_back({arguments, why});
}

void add_permutations(const std::vector<std::size_t>& among, const Arguments& given,
                      std::vector<Rearranged>& out) {
    const auto add = [&](const std::vector<std::size_t>& order) {
        Arguments arguments = given;
        for (std::size_t at = 0; const std::size_t place : among)
            arguments[place] = given[order[at++]];
        out.push_back({arguments, "The arguments are out of order."});
    };
    std::vector<std::size_t> order = among;
    for (std::size_t a = 0; a < among.size(); ++a)
        for (std::size_t b = a + 1; b < among.size(); ++b) {
            std::swap(order[a], order[b]);
            add(order);
            std::swap(order[a], order[b]);
        }
    while (among.size() <= max_permuted && std::ranges::next_permutation(order).found) add(order);
}

void add_replacements(const std::vector<std::size_t>& among, const Arguments& choices,
                      const Arguments& given, std::vector<Rearranged>& out) {
    for (const std::size_t index : among)
        for (const std::string& choice : choices) {
            out.push_back({given, "An argument is wrong."});
            out.back().arguments[index] = choice;
        }
}

std::vector<Rearranged> rearrangements(const Inquiry& inquiry, const Arguments& given) {
    const ptx::Program& program = *inquiry.run.program;
    const Launch& launch = inquiry.run.launch;
    const auto pointers = parameters_of(program, {Kind::pointer});
    const auto integers = parameters_of(program, {Kind::signed_int, Kind::unsigned_int});
    Arguments buffers;
    Arguments lengths = shape_sizes(inquiry.of);
    for (const Buffer& buffer : launch.buffers) {
        const std::string& name = buffer.name;
        if (!mentions(inquiry.of.launch.text, name)) buffers.push_back(name);
        if (!buffer.layout.padded()) continue;
        lengths.insert(lengths.end(), {"ld(" + name + ")", "pitch(" + name + ")"});
    }
    // The cells of the output, and the step from one slice of a tensor to the next.
    for (std::size_t buffer = 0; buffer < launch.buffers.size(); ++buffer)
        if (launch.buffers[buffer].layout.rank() > (buffer == launch.output ? 1 : 2))
            lengths.push_back(
                product_text(inquiry.rows_text(buffer), inquiry.columns_text(buffer)));

    std::vector<Rearranged> all;
    const bool padding =
        std::ranges::any_of(launch.buffers, [](const Buffer& one) { return one.layout.padded(); });
    if (padding) add_pitches(inquiry, given, all);
    add_permutations(pointers, given, all);
    add_permutations(integers, given, all);
    add_permutations(parameters_of(program, {Kind::floating}), given, all);
    add_replacements(pointers, buffers, given, all);
    add_replacements(integers, lengths, given, all);
    if (!padding) add_pitches(inquiry, given, all);
    return all;
}

/// "Parameter lda gets M but needs ld(A), and ldb gets K but needs ld(B)."
std::string differences(const ptx::Program& program, const Arguments& given, const Arguments& due) {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < given.size(); ++index)
        if (given[index] != due[index])
            parts.push_back(fmt::format("`{}` gets {} but needs {}", program.parameters[index].name,
                                        given[index], due[index]));
    return "The parameter " + listed(std::move(parts)) + ".";
}

/// Sizes must agree in case too, since m, n and k mean other things to other people.
bool is_namesake(const ptx::Parameter& parameter, std::string_view argument) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return parameter.type.kind == Kind::pointer
               ? std::ranges::equal(parameter.name, argument, {}, lower, lower)
               : parameter.name == argument;
}

/// Whether `due` takes arguments from the parameters of their own names, to give them to others.
/// Then the launch is as it was meant, and the kernel mixes them up.
bool defies_names(const ptx::Program& program, const Arguments& given, const Arguments& due) {
    for (std::size_t index = 0; index < given.size(); ++index) {
        const auto claims = [&](const ptx::Parameter& other) {
            return is_namesake(other, due[index]);
        };
        if (given[index] != due[index] && !(is_namesake(program.parameters[index], given[index]) &&
                                            std::ranges::any_of(program.parameters, claims)))
            return false;
    }
    return true;
}

/// The instructions that compute with a parameter.
std::vector<CodeIndex> uses_of(const CodeMap& code, std::size_t parameter) {
    std::vector<CodeIndex> uses;
    for (CodeIndex at = 0; at < code.size(); ++at)
        for (std::size_t source = 0; source < code[at].sources.size(); ++source)
            if (code.parameter_in({at, source}) == parameter && !code.records_variable(at))
                uses.push_back(at);
    return uses;
}

/// Whether `due` defies the names, or needs what the kernel already gets and never uses.
bool blames_kernel(const CodeMap& code, const Arguments& given, const Arguments& due) {
    for (std::size_t index = 0; index < given.size(); ++index)
        for (std::size_t other = 0; given[index] != due[index] && other < given.size(); ++other)
            if (given[other] == due[index] && uses_of(code, other).empty()) return true;
    return defies_names(code.program(), given, due);
}

/// Each differs from the given arguments and from the others. None if they cannot be to blame.
std::vector<Rearranged> worth_trying(const Inquiry& inquiry) {
    // Without a formula, any arguments that touch less memory would do.
    if (!inquiry.line || !inquiry.values_judged || inquiry.run.trace.refusal ||
        inquiry.run.trace.cut_short)
        return {};
    const Arguments given = inquiry.line->arguments;
    if (given.size() != inquiry.run.program->parameters.size()) return {};
    std::vector<Rearranged> kept;
    for (Rearranged& one : rearrangements(inquiry, given))
        if (one.arguments != given &&
            std::ranges::count(kept, one.arguments, &Rearranged::arguments) == 0)
            kept.push_back(std::move(one));
    return kept;
}

/// Where a single argument changed, and a flat grid is sized from that alone, changes the grid too.
bool carry_into_grid(const Case& of, LaunchLine& line, const Arguments& given) {
    const auto [old, due] = std::ranges::mismatch(given, line.arguments);
    if (line.grid.size() > 1 || !std::equal(old + 1, given.end(), due + 1)) return false;
    std::vector<std::string> sizes = shape_sizes(of);
    std::erase_if(sizes, [&](const std::string& size) { return !mentions(line.grid[0], size); });
    if (sizes != Arguments{*old}) return false;
    line.grid[0] = with_token(line.grid[0], *old, *due);
    return true;
}

/// "Throughout, the kernel uses `N` where it needs `K` (line 4)." `due` is a permutation.
Cause crossing(const CodeMap& code, const Arguments& given, const Arguments& due) {
    Cause cause;
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < given.size(); ++index) {
        const std::vector<CodeIndex> uses = uses_of(code, index);
        if (given[index] == due[index] || uses.empty()) continue;
        for (const CodeIndex at : uses) add_lines(cause, code.lines(at));
        std::size_t meant = 0;
        while (given[meant] != due[index] || given[meant] == due[meant]) ++meant;
        parts.push_back(fmt::format("`{}` where it needs `{}`", code.parameters()[index].name,
                                    code.parameters()[meant].name));
    }
    std::ranges::sort(cause.lines, {}, &SourceLine::line);
    if (!cause.lines.empty())
        cause.message = fmt::format("Throughout, the kernel uses {} ({}).", listed(parts),
                                    lines_words(cause.lines));
    return cause;
}

/// What a person might ask for, in elements, as text and at the case's sizes.
std::multimap<std::int64_t, std::string> shared_lengths(const Inquiry& inquiry,
                                                        const LaunchLine& line) {
    const Dim3 block = inquiry.run.launch.block;
    std::vector<std::pair<std::int64_t, std::string>> plain{
        {block.count(), product_text(line.block)}};
    if (block.y > 1)
        plain.insert(plain.end(),
                     {{block.x, line.block[0]},
                      {block.y, line.block[1]},
                      {block.x * block.x, product_text(line.block[0], line.block[0])}});
    if (block.count() % 32 == 0)
        plain.emplace_back(block.count() / 32, product_text(line.block) + " / 32");
    for (const std::string& size : shape_sizes(inquiry.of))
        plain.emplace_back(find_size(inquiry.of, size)->value, size);

    std::multimap<std::int64_t, std::string> lengths(plain.begin(), plain.end());
    for (const auto& [length, text] : plain) lengths.emplace(2 * length, "2 * " + text);
    for (auto a = plain.begin(); a != plain.end(); ++a)
        for (auto b = a + 1; b != plain.end(); ++b) {
            lengths.emplace(a->first + b->first, a->second + " + " + b->second);
            lengths.emplace(a->first * b->first, product_text(a->second, b->second));
        }
    for (const std::int64_t tile : tile_constants(inquiry.code)) {
        lengths.emplace(tile, std::to_string(tile));
        lengths.emplace(2 * tile * tile, fmt::format("2 * {0} * {0}", tile));
    }
    return lengths;
}

} // namespace

MaybeCause wrong_arguments(Inquiry& inquiry) {
    for (const auto& [arguments, why] : worth_trying(inquiry)) {
        LaunchLine line = *inquiry.line;
        const Arguments given = std::exchange(line.arguments, arguments);
        if (blames_kernel(inquiry.code, given, arguments)) continue;
        const std::string mistake = why + " " + differences(*inquiry.run.program, given, arguments);
        if (MaybeCause cause = repaired(inquiry, to_string(line), mistake)) return cause;
        if (has_finding(inquiry.run, {FindingKind::unwritten}) &&
            carry_into_grid(inquiry.of, line, given))
            if (MaybeCause cause = repaired(inquiry, to_string(line),
                                            mistake + " The grid is sized from the same number."))
                return cause;
    }
    return std::nullopt;
}

MaybeCause crossed_parameters(Inquiry& inquiry) {
    for (const auto& [arguments, why] : worth_trying(inquiry)) {
        LaunchLine line = *inquiry.line;
        const Arguments given = std::exchange(line.arguments, arguments);
        if (!blames_kernel(inquiry.code, given, arguments) ||
            !std::ranges::is_permutation(given, arguments))
            continue;
        const auto proof = inquiry.prove(with_launch_line(to_string(line)));
        if (!proof || !proof->firm()) continue;
        Cause cause = crossing(inquiry.code, given, arguments);
        if (cause.lines.empty()) continue;
        cause.proven = true;
        cause.message +=
            fmt::format(" With them exchanged, there or in the launch, it {}.", proof->words());
        // Of square matrices, B * A is A * B with all three stored the other way.
        if (const MaybeCause rival = wrong_order(inquiry))
            cause.message += " Another reading does as well: " + rival->message;
        return cause;
    }
    return std::nullopt;
}

MaybeCause wrong_shared_bytes(Inquiry& inquiry) {
    const Run& run = inquiry.run;
    const auto dynamic = std::ranges::find(run.program->regions, true, &ptx::Region::dynamic);
    const Fault* overrun = first_fault(run, {FindingKind::shared_out_of_bounds});
    const bool too_much =
        run.trace.refusal && run.trace.refusal->limit == Refusal::Limit::shared_bytes;
    const bool too_little = overrun && dynamic != run.program->regions.end() &&
                            overrun->memory_bytes == run.launch.dynamic_shared_bytes;
    if (!too_much && !too_little) return std::nullopt;

    const std::string asked = fmt::format("{} of dynamic shared memory",
                                          counted(run.launch.dynamic_shared_bytes, "byte"));
    std::string mistake = fmt::format("The launch asks for {}, more than a block can have.", asked);
    if (too_little)
        mistake = fmt::format("Line {} uses `extern __shared__` memory, whose size in bytes is the "
                              "third value in <<<...>>>, and the launch asks for {}.",
                              overrun->party.where.line,
                              run.launch.dynamic_shared_bytes == 0 ? "none" : "only " + asked);
    if (!inquiry.line) {
        if (too_much) return std::nullopt;
        const auto proof = inquiry.prove(with_launch(
            [&](Launch& launch) { launch.dynamic_shared_bytes = launch.max_shared_bytes / 2; }));
        if (!proof) return std::nullopt;
        Cause cause = mended(mistake + " Ask for more.", *proof);
        add_lines(cause, {overrun->party.where});
        return cause;
    }

    const ElementType type = run.launch.buffers.front().layout.type;
    const std::string element = fmt::format("sizeof({})", traits_of(type).spelling);
    LaunchLine line = *inquiry.line;
    std::vector<std::string> requests;
    if (!line.shared_bytes.empty() && !mentions(line.shared_bytes, "sizeof"))
        requests.push_back(product_text(line.shared_bytes, element));
    for (const auto& [length, text] : shared_lengths(inquiry, line))
        if (too_much || length * bytes_of(type) > overrun->byte_offset)
            requests.push_back(product_text(text, element));
    requests.resize(std::min(requests.size(), max_shared_requests));
    if (dynamic == run.program->regions.end()) requests = {""};
    for (const std::string& request : requests) {
        line.shared_bytes = request;
        if (MaybeCause cause = repaired(inquiry, to_string(line), mistake)) return cause;
    }
    return std::nullopt;
}

} // namespace gridlens::diagnose
