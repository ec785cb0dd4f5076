#include "core/workload/junk.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include "core/check/words.hpp"
#include "core/cpu/cpu_engine.hpp"
#include "core/ptx/code_map.hpp"

namespace gridlens {
namespace {

/// One place that undefined values come from.
struct Source {
    std::function<void(ptx::Program&, Launch&, Junk junk)> fill;
    std::vector<Fault> faults;
    std::set<Junk> sought; ///< what the code tests the value for
};

void fill_undefined_cells(Buffer& buffer, Junk junk) {
    const Layout& layout = buffer.layout;
    const auto bytes = static_cast<std::size_t>(bytes_of(layout.type));
    std::vector<std::byte> content(buffer.content.begin(), buffer.content.end());
    for (std::int64_t element = 0; element < layout.elements(); ++element)
        if (buffer.is_uninitialized(element) ||
            element % layout.pitch_elements >= layout.line_length())
            for (std::size_t at = 0; at < bytes; ++at)
                content[static_cast<std::size_t>(element) * bytes + at] =
                    byte_of_junk(junk, static_cast<std::size_t>(element) * bytes + at);
    buffer.content = SharedArray(std::move(content));
}

void add_sought_values(Source& source, const ptx::CodeMap& code, ptx::CodeIndex origin) {
    const auto keeps_value = [&](ptx::CodeIndex at) {
        return code[at].is(ptx::Opcode::mov, ptx::Opcode::cvt, ptx::Opcode::bit_and);
    };
    for (const ptx::CodeIndex at : code.fed_by(origin, keeps_value))
        if (code[at].is(ptx::Opcode::setp) &&
            (code[at].has("eq") || code[at].has("ne") || code[at].has("neu")))
            for (const ptx::Operand& operand : code[at].sources)
                if (const auto* constant = std::get_if<ptx::Immediate>(&operand))
                    source.sought.insert(static_cast<Junk>(constant->bits));
}

Source source_of(const Fault& fault) {
    return {[fault](ptx::Program& program, Launch& launch, Junk junk) {
        if (fault.buffer) return fill_undefined_cells(launch.buffers[*fault.buffer], junk);
        if (fault.space == Space::none) program.shuffle_junk = junk;
        for (ptx::Region& region : program.regions)
            if (region.space == fault.space && region.name == fault.memory) region.junk = junk;
    }};
}

/// No engine sees these being read, so each that the code may use is a suspect.
void add_unset_registers(std::vector<Source>& sources, const ptx::CodeMap& code) {
    const ptx::Program& of = code.program();
    for (ptx::CodeIndex at = 0; at < code.size(); ++at) {
        const auto use = code[at].sets_junk ? code.first_use(at) : std::nullopt;
        if (!use) continue;
        const int bits = of.register_bits[code[at].results[0].index];
        const auto fill = [at, bits](ptx::Program& program, Launch&, Junk junk) {
            program.code[at].sources[0] =
                ptx::Immediate{junk * 0x100000001U << (64 - bits) >> (64 - bits)};
        };
        sources.push_back({fill,
                           {{.kind = FindingKind::uninitialized_read,
                             .count = 1,
                             .party = {0, *use, of.source_line(code[*use].location)},
                             .space = Space::local}}});
        add_sought_values(sources.back(), code, at);
    }
}

std::vector<Source> sources_in(const Run& run) {
    std::vector<Source> sources;
    if (std::ranges::none_of(run.trace.faults, reads_junk) &&
        std::ranges::none_of(run.program->code, &ptx::Instruction::sets_junk))
        return sources;
    const ptx::CodeMap code(*run.program);
    for (const Fault& fault : run.trace.faults | std::views::filter(reads_junk)) {
        const auto known = std::ranges::find_if(sources, [&](const Source& source) {
            return source.faults[0].space == fault.space && source.faults[0].memory == fault.memory;
        });
        Source& source = known != sources.end() ? *known : sources.emplace_back(source_of(fault));
        source.faults.push_back(fault);
        add_sought_values(source, code, fault.party.instruction);
    }
    add_unset_registers(sources, code);
    return sources;
}

/// What other junk changed.
struct Change {
    std::string words;
    ThreadId thread = 0;
};

std::optional<Change> change_in(const Buffer& buffer, const BufferTrace& before,
                                const BufferTrace& after, Junk junk) {
    const auto touched = [](std::uint8_t marks) { return marks & (mark::read | mark::written); };
    if (!std::ranges::equal(before.marks, after.marks, {}, touched, touched) ||
        !std::ranges::equal(before.writes, after.writes))
        return Change{"which cells of " + name_words(buffer.name) + " are touched"};
    const auto bytes = static_cast<std::size_t>(bytes_of(buffer.layout.type));
    for (std::size_t element = 0; element < after.writes.size(); ++element) {
        const auto now = after.content.span().subspan(element * bytes, bytes);
        if (after.writes[element] == 0 ||
            std::ranges::equal(now, before.content.span().subspan(element * bytes, bytes)))
            continue;
        // The padding of a struct travels with every copy of it.
        if (buffer.layout.type == ElementType::opaque &&
            (now[0] == byte_of_junk(junk, 0) || now[0] == byte_of_junk(junk, 1)))
            continue;
        return Change{cell_words(buffer, buffer.layout.cell_at(static_cast<std::int64_t>(element))),
                      before.lowest_writer[element]};
    }
    return std::nullopt;
}

std::optional<Change> change_between(const Launch& launch, const Trace& before, const Trace& after,
                                     Junk junk) {
    for (std::size_t index = 0; index < launch.buffers.size(); ++index)
        if (auto change =
                change_in(launch.buffers[index], before.buffers[index], after.buffers[index], junk))
            return change;
    if (before.globals != after.globals) return Change{"a __device__ variable"};
    if (before.printed != after.printed) return Change{"what is printed"};
    const auto mistakes = [](const Trace& trace) {
        std::set<std::pair<std::uint32_t, FindingKind>> found;
        for (const Fault& fault : trace.faults)
            if (!reads_junk(fault)) found.emplace(fault.party.instruction, fault.kind);
        return found;
    };
    if (mistakes(before) != mistakes(after)) return Change{"an address or a branch"};
    return std::nullopt;
}

bool order_may_vary(const Run& run) {
    return std::ranges::any_of(run.program->code,
                               [](const ptx::Instruction& instruction) {
                                   return instruction.is(ptx::Opcode::atom, ptx::Opcode::red,
                                                         ptx::Opcode::activemask);
                               }) ||
           std::ranges::any_of(run.trace.faults, is_race);
}

class JunkTrials {
public:
    JunkTrials(const Run& run, std::span<const Source> sources, const Setup& setup)
        : run_(run), sources_(sources), setup_(setup),
          // Only on the CPU do two runs take the same order.
          steady_(run.trace.engine != "cpu" && order_may_vary(run) ? cpu::make_engine() : nullptr) {
    }

    /// With other junk in all sources at once.
    [[nodiscard]] std::optional<Change> of_all() const {
        const Trace before = steady_ ? attempt({}, 0, false) : run_.trace;
        return first_change(before, sources_);
    }

    /// With zeros in the others, since a NaN there would hide it.
    [[nodiscard]] std::optional<Change> of_one(const Source& source) {
        if (!with_zeros_) with_zeros_ = attempt({}, 0, true);
        return first_change(*with_zeros_, {&source, 1});
    }

private:
    [[nodiscard]] std::optional<Change> first_change(const Trace& before,
                                                     std::span<const Source> varied) const {
        constexpr std::size_t max_kinds = 8;
        std::vector<Junk> kinds(other_junk.begin(), other_junk.end());
        for (const Source& source : varied)
            for (const Junk junk : source.sought)
                if (kinds.size() < max_kinds && std::ranges::count(kinds, junk) == 0)
                    kinds.push_back(junk);
        for (const Junk junk : kinds)
            if (auto change =
                    change_between(run_.launch, before, attempt(varied, junk, true), junk))
                return change;
        return std::nullopt;
    }

    [[nodiscard]] Trace attempt(std::span<const Source> varied, Junk junk, bool clears_rest) const {
        ptx::Program program = *run_.program;
        Launch launch = run_.launch;
        if (clears_rest)
            for (const Source& source : sources_) source.fill(program, launch, 0);
        for (const Source& source : varied) source.fill(program, launch, junk);
        return (steady_ ? *steady_ : setup_.engine)
            .run(program, launch, {.variables = false, .step_budget = run_.trace.step_budget},
                 setup_.control.silent());
    }

    const Run& run_;
    std::span<const Source> sources_;
    const Setup& setup_;
    std::unique_ptr<Engine> steady_;
    std::optional<Trace> with_zeros_;
};

/// For each source. Where they do harm only together, or are too many to try, all are to blame.
std::vector<std::optional<Change>> changes_by(std::span<const Source> sources, const Run& run,
                                              const Setup& setup) {
    constexpr std::size_t max_told_apart = 16;
    JunkTrials trials(run, sources, setup);
    const std::optional<Change> together = trials.of_all();
    std::vector<std::optional<Change>> changes;
    if (together && sources.size() > 1 && sources.size() <= max_told_apart)
        for (const Source& source : sources) changes.push_back(trials.of_one(source));
    if (std::ranges::none_of(changes, &std::optional<Change>::has_value))
        changes.assign(sources.size(), together);
    return changes;
}

} // namespace

bool reads_junk(const Fault& fault) {
    return fault.kind == FindingKind::uninitialized_read ||
           fault.kind == FindingKind::padding_read ||
           (fault.kind == FindingKind::barrier_divergence && fault.space == Space::shared);
}

Trace with_junk_judged(const Run& run, const Setup& setup) {
    Trace trace = run.trace;
    // A launch that did not end cannot be compared with another. Local memory only looks unset,
    // which may explain an endless loop, but not a wait for other threads.
    if (trace.cut_short &&
        std::ranges::count(trace.faults, FindingKind::timeout, &Fault::kind) == 0)
        std::erase_if(trace.faults, [](const Fault& fault) {
            return reads_junk(fault) && fault.space == Space::local;
        });
    if (trace.refusal || trace.cut_short) return trace;
    const std::vector<Source> sources = sources_in(run);
    if (sources.empty()) return trace;

    const std::vector<std::optional<Change>> changes = changes_by(sources, run, setup);
    std::erase_if(trace.faults, reads_junk);
    for (std::size_t index = 0; index < sources.size(); ++index)
        for (Fault fault : sources[index].faults) {
            if (const std::optional<Change>& change = changes[index]) {
                fault.text = change->words;
                if (fault.space == Space::local && fault.memory.empty())
                    fault.party.thread = change->thread;
            }
            (changes[index] ? trace.faults : trace.harmless).push_back(std::move(fault));
        }
    std::ranges::stable_sort(trace.faults, {},
                             [](const Fault& fault) { return fault.party.instruction; });
    return trace;
}

} // namespace gridlens
