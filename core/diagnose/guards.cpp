// Accesses that threads beyond a matrix's edge make too, and the conditions that would stop them.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/case/expression.hpp"
#include "core/case/launch_line.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/edits/address.hpp"
#include "core/diagnose/edits/patch.hpp"
#include "core/diagnose/launch_text.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/ptx/spelling.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_bounds = 32;
constexpr std::size_t max_replaced_tests = 6;

/// The condition that one index of an access lies inside its buffer.
struct Bound {
    enum class Limit : std::uint8_t { lines, line_length, cells };
    struct Term {
        Use value;
        std::int64_t factor = 1;
    };

    CodeIndex access = 0;
    std::size_t buffer = 0;
    Limit limit{};
    std::vector<Term> index;

    [[nodiscard]] std::int64_t limit_in(const Layout& layout) const {
        if (limit == Limit::cells) return layout.elements();
        return limit == Limit::lines ? layout.lines() : layout.line_length();
    }
};

using Bounds = std::vector<Bound>;

/// Splits the address into the part that counts lines and the part that moves along one.
Bounds bounds_of(const CodeMap& code, CodeIndex access, std::size_t buffer, const Launch& launch) {
    const Layout& layout = launch.buffers[buffer].layout;
    Bound across{access, buffer, Bound::Limit::lines};
    Bound along{access, buffer, Bound::Limit::line_length};
    for (const Summand& summand : summands_of(code, access)) {
        const std::int64_t stride_bytes =
            summand.stride ? summand.scale_bytes *
                                 argument_of(code.parameters()[summand.stride->parameter], launch)
                           : 0;
        if (layout.rank() == 2 && stride_bytes != 0 && stride_bytes % layout.pitch_bytes() == 0)
            across.index.push_back({summand.stride->steps, stride_bytes / layout.pitch_bytes()});
        else if (summand.scale_bytes % bytes_of(layout.type) == 0)
            along.index.push_back({summand.value, summand.scale_bytes / bytes_of(layout.type)});
        else
            return {};
    }
    if (across.index.empty() && layout.rank() == 2) along.limit = Bound::Limit::cells;
    Bounds bounds{across, along};
    std::erase_if(bounds, [](const Bound& bound) { return bound.index.empty(); });
    return bounds;
}

/// Where the guard fails, a load yields zero.
void guard_access(Patch& patch, CodeIndex at, ptx::Guard guard) {
    patch[at].guard = guard;
    for (const ptx::Register result : patch[at].results)
        patch
            .insert(at, fmt::format("mov.b{}", patch.program().register_bits[result.index]),
                    {result}, {ptx::Immediate{0}})
            .guard = {guard.predicate, !guard.negated};
}

/// In `out[i] = tile[y][x]` the guard holds back the load too, which is put off until the store.
void guard_copied_cell(Patch& patch, const CodeMap& code, CodeIndex store, ptx::Guard guard) {
    const auto load = code[store].is(Opcode::st) ? code.definition({store, 1}) : std::nullopt;
    if (!load || !code[*load].is(Opcode::ld) || code.line(*load) != code.line(store) ||
        code.readers(*load).size() != 1 || !code.memory_of(*load).value_or(Memory{}).region)
        return;
    ptx::Instruction& later = patch.insert(store, "mov", {}, {}) = code[*load];
    later.guard = guard;
    guard_access(patch, *load, {patch.compute(*load, "mov.pred", 1, {ptx::Immediate{0}})});
}

/// Whether the kernel is passed any of the buffer's lengths, which a guard would be written with.
bool is_told_length(const CodeMap& code, const Layout& layout, const Launch& launch) {
    return std::ranges::any_of(code.parameters(), [&](const ptx::Parameter& parameter) {
        const std::int64_t value = argument_of(parameter, launch);
        return value == layout.cells() || std::ranges::count(layout.extents, value) > 0;
    });
}

/// A host function may launch one kernel on several sets of buffers, and pass a wrong length.
ptx::Program guarded(const CodeMap& code, const Bounds& bounds, const Launch& launch,
                     bool by_host_function) {
    Patch patch(code.program());
    std::map<CodeIndex, ptx::Register> allowed;
    for (const Bound& bound : bounds) {
        const std::optional<std::size_t> buffer = buffer_of(code, bound.access, launch);
        if (!buffer ||
            (by_host_function && !is_told_length(code, launch.buffers[*buffer].layout, launch)))
            continue;
        const CodeIndex at = bound.access;
        ptx::Operand index = ptx::Immediate{0};
        for (const auto& [value, factor] : bound.index) {
            // Taken where the address takes it: the register may hold something else by the access.
            const ptx::Operand wide = patch.resized(value.at, code.operand(value), 64);
            const ptx::Register term = patch.compute(value.at, "mul.lo.s64", 64,
                                                     {wide, ptx::Immediate{std::uint64_t(factor)}});
            patch.insert(0, "mov.b64", {term}, {ptx::Immediate{0}}); // a branch may go round it
            index = patch.compute(at, "add.s64", 64, {term, index});
        }
        const ptx::Immediate limit{std::uint64_t(bound.limit_in(launch.buffers[*buffer].layout))};
        ptx::Register inside = patch.compute(at, "setp.lt.s64", 1, {index, limit});
        if (allowed.contains(at)) inside = patch.compute(at, "and.pred", 1, {inside, allowed[at]});
        allowed[at] = inside;
    }
    for (const auto& [at, inside] : allowed) {
        guard_access(patch, at, {inside});
        guard_copied_cell(patch, code, at, {inside});
    }
    return std::move(patch).finish();
}

Fix with_guards(const Inquiry& inquiry, const CodeMap& code, const Bounds& bounds) {
    return {.in_launch = {.program = [&inquiry, &code, bounds](const Launch& launch) {
                return guarded(code, bounds, launch, inquiry.calls_host_function());
            }}};
}

/// The parameter that receives a length, if just one does. Host code passes only its value.
std::optional<std::string> parameter_for(const Inquiry& inquiry, const std::string& length) {
    const auto& parameters = inquiry.run.program->parameters;
    const std::int64_t value =
        inquiry.line ? 0 : evaluate_integer(parse_expression({length}), {inquiry.of.sizes, {}}, {});
    std::vector<std::string> names;
    for (std::size_t index = 0; index < parameters.size(); ++index)
        if (inquiry.line
                ? index < inquiry.line->arguments.size() && inquiry.line->arguments[index] == length
                : argument_of(parameters[index], inquiry.run.launch) == value)
            names.push_back(parameters[index].name);
    return names.size() == 1 || (inquiry.line && !names.empty()) ? std::optional(names[0])
                                                                 : std::nullopt;
}

std::string as_parameter(const Inquiry& inquiry, const std::string& length) {
    return parameter_for(inquiry, length).value_or(length);
}

std::string condition_words(const Inquiry& inquiry, const Bound& bound) {
    std::string index;
    for (const auto& [value, factor] : bound.index) {
        if (!index.empty() || factor < 0) index += factor < 0 ? " - " : " + ";
        index += std::abs(factor) == 1 && factor > 0
                     ? spell(inquiry.code, value, ptx::Names::kernel)
                     : fmt::format("{} * {}", spell_factor(inquiry.code, value, ptx::Names::kernel),
                                   std::abs(factor));
    }
    const std::string rows = inquiry.rows_text(bound.buffer);
    const std::string columns = inquiry.columns_text(bound.buffer);
    std::string limit = as_parameter(inquiry, product_text(rows, columns));
    if (bound.limit != Bound::Limit::cells) {
        const bool by_rows = inquiry.run.launch.buffers[bound.buffer].layout.order == Order::row;
        limit =
            as_parameter(inquiry, (bound.limit == Bound::Limit::lines) == by_rows ? rows : columns);
    } else if (limit == product_text(rows, columns)) {
        limit = as_parameter(inquiry, rows) + " * " + as_parameter(inquiry, columns);
    }
    return index + " < " + limit;
}

/// "line 5 with `row < n && col < n` and line 9 with `col < n`"
std::string guard_words(const Inquiry& inquiry, const Bounds& bounds) {
    std::map<SourceLine, std::vector<std::string>> by_line;
    for (const Bound& bound : bounds) {
        // A device function serves any matrix, so the guard for one goes round the call.
        auto& conditions = by_line[inquiry.code.lines(bound.access).back()];
        const std::string condition = condition_words(inquiry, bound);
        if (std::ranges::count(conditions, condition) == 0) conditions.push_back(condition);
    }
    std::vector<std::string> parts;
    while (!by_line.empty()) {
        const std::vector<std::string> conditions = by_line.begin()->second;
        std::vector<SourceLine> lines;
        std::erase_if(by_line, [&](const auto& entry) {
            const bool same = std::ranges::is_permutation(entry.second, conditions);
            if (same) lines.push_back(entry.first);
            return same;
        });
        parts.push_back(
            fmt::format("{} with `{}`", lines_words(lines), fmt::join(conditions, " && ")));
    }
    return listed(std::move(parts));
}

std::string strays_words(const Run& run) {
    const auto threads = run.trace.threads.span();
    const auto strays = [](const ThreadRecord& thread) {
        return (thread.deeds & (deed::stray_read | deed::stray_write)) != 0;
    };
    const auto first = std::ranges::find_if(threads, strays);
    if (first == threads.end()) return "Threads reach past the end of a row, into the next one.";
    return fmt::format("{} of the {} reach past the edge of a matrix, starting with {}.",
                       number_words(std::ranges::count_if(threads, strays)),
                       counted(std::ssize(threads), "thread"),
                       thread_words(run.launch, static_cast<ThreadId>(first - threads.begin())));
}

/// The last test that the access has passed, if there is any but those of loops.
std::optional<CodeIndex> partial_guard(const CodeMap& code, CodeIndex access) {
    const std::vector<CodeIndex> branches = code.branches_around(access);
    if (std::ranges::all_of(branches, [&](CodeIndex branch) { return code.ends_loop(branch); }))
        return std::nullopt;
    const std::vector<CodeIndex>& tests = code.conditions_of(branches.back());
    return tests.empty() ? std::nullopt : std::optional(tests.back());
}

/// The branch of the `if` that an access stands in, if that is nearer than any loop.
std::optional<CodeIndex> nearest_test(const CodeMap& code, CodeIndex access) {
    std::vector<CodeIndex> branches = code.branches_around(access);
    std::erase_if(branches, [&](CodeIndex branch) { return branch > access; });
    if (branches.empty() || code.ends_loop(branches.back())) return std::nullopt;
    return branches.back();
}

struct Guards {
    Bounds bounds;
    Proof proof;
};

/// The fewest bounds with which `code` passes, if any do.
std::optional<Guards> least_guards(Inquiry& inquiry, const CodeMap& code) {
    if (!inquiry.screen() || inquiry.run.trace.refusal) return std::nullopt;
    const Launch& launch = inquiry.unchanged(*inquiry.screen())->launch;
    Bounds bounds;
    for (CodeIndex at = 0; at < code.size(); ++at)
        if (const auto buffer = buffer_of(code, at, launch); buffer && !code[at].guard)
            std::ranges::move(bounds_of(code, at, *buffer, launch), std::back_inserter(bounds));
    if (bounds.empty() || !inquiry.passes(*inquiry.screen(), with_guards(inquiry, code, bounds)))
        return std::nullopt;

    // The guards must also do where other sizes are ragged, if the kernel is meant for such shapes.
    std::deque<Site> ragged;
    for (const Shape& shape : inquiry.probes.ragged()) {
        ragged.push_back(inquiry.site_at(shape));
        if (!inquiry.passes(ragged.back(), with_guards(inquiry, code, bounds))) ragged.pop_back();
    }
    for (std::size_t index = std::min(bounds.size(), max_bounds); index-- > 0;) {
        Bounds fewer = bounds;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
        const Fix change = with_guards(inquiry, code, fewer);
        const auto passes = [&](Site& site) { return inquiry.passes(site, change); };
        if (std::ranges::all_of(ragged, passes) && passes(*inquiry.screen())) bounds = fewer;
    }
    const auto proof = inquiry.prove(with_guards(inquiry, code, bounds));
    if (!proof || bounds.empty()) return std::nullopt;
    return Guards{bounds, *proof};
}

/// `opening` ends in the verb that the lines and their conditions follow.
Cause guard_cause(const Inquiry& inquiry, const Guards& guards, std::optional<CodeIndex> test,
                  const std::string& opening) {
    const CodeMap& code = inquiry.code;
    const bool loads_only = std::ranges::none_of(
        guards.bounds, [&](const Bound& bound) { return stores(code[bound.access]); });
    Cause cause = mended(fmt::format("{} {}{}.", opening, guard_words(inquiry, guards.bounds),
                                     loads_only ? ", and take 0 for what is not loaded" : ""),
                         guards.proof);
    // Without a formula, a guard would silence a wrong index just as well.
    cause.proven &= guards.proof.values_checked;
    if (test) add_lines(cause, {code.lines(*test).front()});
    for (const Bound& bound : guards.bounds) add_lines(cause, {code.lines(bound.access).back()});
    return cause;
}

} // namespace

MaybeCause outside_guard(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const Fault* fault =
        first_fault(inquiry.run, {FindingKind::out_of_bounds_write, FindingKind::padding_write,
                                  FindingKind::write_race});
    if (!fault || !stores(code[fault->party.instruction])) return std::nullopt;
    const CodeIndex store = fault->party.instruction;
    const std::vector<CodeIndex> around = code.branches_around(store);
    for (CodeIndex at = store; at-- > 0;) {
        const ptx::Instruction& skip = code[at];
        if (!skip.is(Opcode::bra) || !skip.guard || code.ends_loop(at) || skip.target > store ||
            code.branches_around(at) != around || code.line(at) == code.line(skip.target - 1))
            continue;
        Patch patch(code.program());
        guard_access(patch, store, {skip.guard->predicate, !skip.guard->negated});
        const auto proof = inquiry.prove(with_program(std::move(patch).finish()));
        if (!proof) continue;
        Cause cause =
            mended(fmt::format("The store on line {} lies outside the `if` on line {}, so "
                               "the threads that fail that test make it too. Move it inside.",
                               code.line(store), code.line(at)),
                   *proof);
        add_lines(cause, {code.lines(store).front(), code.lines(at).front()});
        return cause;
    }
    return std::nullopt;
}

MaybeCause missing_guard(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    const std::optional<Guards> guards = least_guards(inquiry, code);
    if (!guards) return std::nullopt;
    const auto test = partial_guard(code, guards->bounds.back().access);
    const std::string mistake =
        test ? fmt::format("The tests up to line {} let too much through.", code.line(*test))
             : "A bounds check is missing.";
    return guard_cause(inquiry, *guards, test,
                       fmt::format("{} {} Guard", mistake, strays_words(inquiry.run)));
}

MaybeCause wrong_guard(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    if (!inquiry.values_judged) return std::nullopt;
    std::set<CodeIndex> tests;
    for (CodeIndex at = 0; at < code.size() && tests.size() < max_replaced_tests; ++at)
        if (const auto test =
                buffer_of(code, at, inquiry.run.launch) ? nearest_test(code, at) : std::nullopt)
            tests.insert(*test);
    for (const CodeIndex test : tests) {
        ptx::Program untested = code.program();
        untested.code[test].opcode = Opcode::bra;
        untested.code[test].target = test + 1;
        if (const std::optional<Guards> guards = least_guards(inquiry, CodeMap(untested)))
            return guard_cause(inquiry, *guards, test,
                               fmt::format("The test on line {} does not fit the accesses that it "
                                           "guards. In its place, guard",
                                           code.line(test)));
    }
    return std::nullopt;
}

MaybeCause missing_zero_fill(Inquiry& inquiry) {
    const CodeMap& code = inquiry.code;
    Patch patch(code.program());
    Cause place;
    std::vector<std::string> arrays;
    for (CodeIndex store = 0; store < code.size(); ++store) {
        const auto memory = code[store].is(Opcode::st) ? code.memory_of(store) : std::nullopt;
        const std::vector<CodeIndex> branches =
            memory && memory->region ? code.branches_around(store) : std::vector<CodeIndex>{};
        if (branches.empty() || code.ends_loop(branches.back())) continue;
        const ptx::Instruction& skip = code[branches.back()];
        const auto load = code.definition({store, 1});
        const bool has_else = !skip.is(Opcode::bra) || code[skip.target - 1].is(Opcode::bra);
        if (has_else || !load || *load < branches.back() ||
            !buffer_of(code, *load, inquiry.run.launch))
            continue;
        patch[branches.back()].target = branches.back() + 1;
        guard_access(patch, *load, {skip.guard->predicate, !skip.guard->negated});
        add_lines(place, code.lines(store));
        arrays.push_back("`" + memory->name + "`");
    }
    const auto proof =
        arrays.empty() ? std::nullopt : inquiry.prove(with_program(std::move(patch).finish()));
    if (!proof) return std::nullopt;
    Cause cause =
        mended(fmt::format("Threads that fail the test store nothing in {} ({}), so the sum "
                           "takes in whatever was there before. Store 0 in an `else`.",
                           listed(arrays), lines_words(place.lines)),
               *proof);
    cause.lines = place.lines;
    return cause;
}

} // namespace gridlens::diagnose
