// A case's launch line with other arguments, or another request for dynamic shared memory.
#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/case/launch_line.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/fixes/generators.hpp"
#include "core/diagnose/geometry.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/sweep/sizes.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_permuted = 4;
constexpr std::size_t max_shared_requests = 48;

using Arguments = std::vector<std::string>;
using TypeKind = ptx::Type::Kind;

struct Rearranged {
    Arguments arguments;
    Fix fix; ///< with all of its terms but the last
};

std::vector<std::size_t> parameters_of(const ptx::Program& program,
                                       std::initializer_list<TypeKind> kinds) {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < program.parameters.size(); ++index)
        if (std::ranges::count(kinds, program.parameters[index].type.kind) > 0)
            found.push_back(index);
    return found;
}

/// Without padding, a person would pass the size itself.
std::string pitch_text(const Suspect& suspect, std::size_t index, bool in_bytes) {
    const Buffer& buffer = suspect.run->launch.buffers[index];
    if (in_bytes || buffer.layout.padded())
        return fmt::format("{}({})", in_bytes ? "pitch" : "ld", buffer.name);
    return extent_texts(suspect, index).rbegin()[buffer.layout.order == Order::row ? 0 : 1];
}

/// Passes each buffer's pitch for the parameter by which the kernel steps from line to line in it.
void add_pitches(const Clues& clues, const Arguments& given, std::vector<Rearranged>& out) {
    const Run& run = *clues.suspect.run;
    Rearranged mended{given, {Mistake::wrong_pitch}};
    for (std::size_t buffer = 0; buffer < run.launch.buffers.size(); ++buffer) {
        const auto& [name, layout] =
            std::tie(run.launch.buffers[buffer].name, run.launch.buffers[buffer].layout);
        for (const Node* access : clues.accesses_to(name)) {
            const Node* stride = taken_apart(clues, *access).stride;
            const auto& parameters = run.program->parameters;
            const auto parameter =
                std::ranges::find(parameters, stride ? stride->text : "", &ptx::Parameter::name);
            if (parameter == parameters.end()) continue;
            const bool in_bytes =
                stride->parent->parent->text.find("char") != std::string_view::npos;
            const Layout& small = clues.small->launch.buffers[buffer].layout;
            if (clues.value_of(*stride) == (in_bytes ? small.pitch_bytes() : small.pitch_elements))
                continue;
            const auto index = static_cast<std::size_t>(parameter - parameters.begin());
            mended.arguments[index] = pitch_text(clues.suspect, buffer, in_bytes);
            if (!mended.fix.terms.empty()) continue;
            mended.fix.cost = layout.padded() ? 1 : 4;
            mended.fix.terms = {line_noun(layout), name_words(name),
                                in_bytes ? counted(layout.pitch_bytes(), "byte")
                                         : counted(layout.pitch_elements, "element"),
                                given[index]};
        }
    }
    out.push_back(std::move(mended));
}

void add_permutations(const std::vector<std::size_t>& among, const Arguments& given,
                      std::vector<Rearranged>& out) {
    const auto add = [&](const std::vector<std::size_t>& order) {
        Arguments arguments = given;
        for (std::size_t at = 0; const std::size_t place : among)
            arguments[place] = given[order[at++]];
        out.push_back({arguments, {Mistake::arguments, 1.5, {}, {"out of order"}}});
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

bool are_spelled_alike(std::string_view one, std::string_view other) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return std::ranges::equal(one, other, {}, lower, lower);
}

void add_replacements(const std::vector<std::size_t>& among, const Arguments& choices,
                      const Arguments& given, const ptx::Program& program,
                      std::vector<Rearranged>& out) {
    for (const std::size_t index : among)
        for (const std::string& choice : choices) {
            const bool is_as_named =
                are_spelled_alike(program.parameters[index].name, given[index]);
            out.push_back(
                {given, {Mistake::arguments, is_as_named ? 7 : 2.5, {}, {"not all right"}}});
            out.back().arguments[index] = choice;
        }
}

std::vector<Rearranged> rearrangements(const Clues& clues, const Arguments& given) {
    const Suspect& suspect = clues.suspect;
    const Case& of = suspect.trials.task.of;
    const ptx::Program& program = *suspect.run->program;
    const Launch& launch = suspect.run->launch;
    const auto pointers = parameters_of(program, {TypeKind::pointer});
    const auto integers = parameters_of(program, {TypeKind::signed_int, TypeKind::unsigned_int});
    Arguments buffers;
    Arguments lengths = shape_sizes(of);
    for (const Buffer& buffer : launch.buffers) {
        const std::string& name = buffer.name;
        if (!mentions(of.launch.text, name)) buffers.push_back(name);
        if (!buffer.layout.padded()) continue;
        lengths.insert(lengths.end(), {"ld(" + name + ")", "pitch(" + name + ")"});
    }
    // The cells of the output, and the step from one slice of a tensor to the next.
    for (std::size_t buffer = 0; buffer < launch.buffers.size(); ++buffer)
        if (launch.buffers[buffer].layout.rank() > (buffer == launch.output ? 1 : 2)) {
            const Texts extents = extent_texts(suspect, buffer);
            lengths.push_back(product_text(extents.rbegin()[1], extents.back()));
        }

    std::vector<Rearranged> all;
    add_pitches(clues, given, all);
    add_permutations(pointers, given, all);
    add_permutations(integers, given, all);
    add_permutations(parameters_of(program, {TypeKind::floating}), given, all);
    add_replacements(pointers, buffers, given, program, all);
    add_replacements(integers, lengths, given, program, all);
    return all;
}

/// "`lda` gets M but needs ld(A) and `ldb` gets K but needs ld(B)"
std::string differences(const ptx::Program& program, const Arguments& given, const Arguments& due) {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < given.size(); ++index)
        if (given[index] != due[index])
            parts.push_back(fmt::format("`{}` gets {} but needs {}", program.parameters[index].name,
                                        given[index], due[index]));
    return listed(std::move(parts));
}

/// Sizes must agree in case too, since m, n and k mean other things to other people.
bool is_namesake(const ptx::Parameter& parameter, std::string_view argument) {
    return parameter.type.kind == TypeKind::pointer ? are_spelled_alike(parameter.name, argument)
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

/// Whether `due` defies the names, or needs what the kernel already gets and never uses.
bool blames_kernel(const Clues& clues, const Arguments& given, const Arguments& due) {
    const ptx::Program& program = *clues.suspect.run->program;
    for (std::size_t other = 0; other < given.size(); ++other) {
        const bool used =
            clues.all_nodes.empty() ||
            std::ranges::count(clues.all_nodes, program.parameters[other].name, &Node::word) > 1;
        for (std::size_t index = 0; index < given.size() && !used; ++index)
            if (given[index] != due[index] && given[other] == due[index]) return true;
    }
    return defies_names(program, given, due);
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

/// What a person might ask for, in elements, as text and at the case's sizes.
std::multimap<std::int64_t, std::string> shared_lengths(const Suspect& suspect,
                                                        const LaunchLine& line) {
    const Case& of = suspect.trials.task.of;
    const Dim3 block = suspect.run->launch.block;
    std::vector<std::pair<std::int64_t, std::string>> plain{
        {block.count(), product_text(line.block)}};
    if (block.y > 1)
        plain.insert(plain.end(),
                     {{block.x, line.block[0]},
                      {block.y, line.block[1]},
                      {block.x * block.x, product_text(line.block[0], line.block[0])}});
    if (block.count() % 32 == 0)
        plain.emplace_back(block.count() / 32, product_text(line.block) + " / 32");
    for (const std::string& size : shape_sizes(of))
        plain.emplace_back(find_size(of, size)->value, size);

    std::multimap<std::int64_t, std::string> lengths(plain.begin(), plain.end());
    for (const auto& [length, text] : plain) lengths.emplace(2 * length, "2 * " + text);
    for (auto a = plain.begin(); a != plain.end(); ++a)
        for (auto b = a + 1; b != plain.end(); ++b) {
            lengths.emplace(a->first + b->first, a->second + " + " + b->second);
            lengths.emplace(a->first * b->first, product_text(a->second, b->second));
        }
    for (const std::int64_t tile : tile_constants(*suspect.run->program)) {
        lengths.emplace(tile, std::to_string(tile));
        lengths.emplace(2 * tile * tile, fmt::format("2 * {0} * {0}", tile));
    }
    return lengths;
}

} // namespace

void wrong_arguments(const Clues& clues, Ranking& out) {
    const Suspect& suspect = clues.suspect;
    const Run& run = *suspect.run;
    const LaunchLine given = parse_launch_line(suspect.trials.task.of.launch);
    if (run.trace.refusal || run.trace.cut_short ||
        given.arguments.size() != run.program->parameters.size())
        return;
    for (auto& [arguments, fix] : rearrangements(clues, given.arguments)) {
        if (arguments == given.arguments) continue;
        if (blames_kernel(clues, given.arguments, arguments)) fix.cost += 6;
        // A size that is no longer passed at all was likelier meant for another use.
        for (const std::string& size : shape_sizes(suspect.trials.task.of))
            if (fix.mistake == Mistake::arguments && mentions(joined(given.arguments), size) &&
                !mentions(joined(arguments), size))
                fix.cost += 4;
        LaunchLine line = given;
        line.arguments = arguments;
        fix.terms.push_back(differences(*run.program, given.arguments, arguments));
        fix.launch = to_string(line);
        out.add(fix);
        if (!suspect.found(FindingKind::unwritten) ||
            !carry_into_grid(suspect.trials.task.of, line, given.arguments))
            continue;
        fix.launch = to_string(line);
        out.add(fix);
    }
}

void wrong_shared_bytes(const Clues& clues, Ranking& out) {
    const Run& run = *clues.suspect.run;
    const bool is_dynamic =
        std::ranges::count(run.program->regions, true, &ptx::Region::dynamic) > 0;
    const std::vector<const Fault*> overruns =
        clues.suspect.faults(FindingKind::shared_out_of_bounds);
    const std::int64_t asked = run.launch.dynamic_shared_bytes;
    const bool too_much =
        run.trace.refusal && run.trace.refusal->limit == Refusal::Limit::shared_bytes;
    if (!too_much && (overruns.empty() || !is_dynamic || overruns[0]->memory_bytes != asked))
        return;

    const ElementType type = run.launch.buffers.front().layout.type;
    const std::string element = fmt::format("sizeof({})", traits_of(type).spelling);
    LaunchLine line = parse_launch_line(clues.suspect.trials.task.of.launch);
    const bool in_bytes = mentions(line.shared_bytes, "sizeof");
    std::vector<std::string> requests;
    if (!line.shared_bytes.empty() && !in_bytes)
        requests.push_back(product_text(line.shared_bytes, element));
    for (const auto& [length, text] : shared_lengths(clues.suspect, line))
        if (too_much || length * bytes_of(type) > overruns[0]->byte_offset)
            requests.push_back(product_text(text, element));
    requests.resize(std::min(requests.size(), max_shared_requests));
    if (!is_dynamic) requests = {""};
    for (const std::string& request : requests) {
        line.shared_bytes = request;
        // More room than was reckoned with care would hide a wrong index.
        out.add({Mistake::shared_request,
                 in_bytes && !too_much ? 6.0 : 0.0,
                 {},
                 {asked == 0 ? "none" : counted(asked, "byte"), too_much ? "much" : "little"},
                 {},
                 to_string(line)});
    }
}

} // namespace gridlens::diagnose
