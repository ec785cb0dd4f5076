#include "core/inspect/rounds.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "core/inspect/steps.hpp"

namespace gridlens::inspect {
namespace {

using ptx::Opcode;

constexpr std::size_t max_sources = 8, max_rounds = 256;
constexpr std::int64_t max_elements = 1 << 14;

/// The elements that a value was made from, each with the store that had last written it.
struct Source {
    static constexpr std::size_t unwritten = SIZE_MAX;

    std::uint64_t address = 0;
    std::size_t store = unwritten;

    auto operator<=>(const Source&) const = default;
};

/// Null for none. One with more than max_sources stands for a long sum, which no picture shows.
using Sources = std::shared_ptr<const std::vector<Source>>;

Sources united(const Sources& one, const Sources& other) {
    if (!one || one == other || (other && other->size() > max_sources)) return other;
    if (!other || one->size() > max_sources) return one;
    std::vector<Source> both;
    std::ranges::set_union(*one, *other, std::back_inserter(both));
    return std::make_shared<const std::vector<Source>>(std::move(both));
}

struct Store {
    Rounds::Write write;
    Sources sources;
    const ptx::Instruction* instruction = nullptr;
    std::size_t barriers = 0;
};

double value_at(const ptx::Program& program, const Launch& launch, const Place& place,
                std::string_view type, std::uint64_t bits) {
    const std::optional<ElementType> held = place.buffer
                                                ? launch.buffers[*place.buffer].layout.type
                                                : program.regions[*place.region].element_type;
    return held && type[0] != 'f' ? load_element(*held, std::as_bytes(std::span(&bits, 1)), 0)
                                  : number_in(type, bits);
}

/// Follows values from loads, through registers and shuffles, to stores.
class Follower {
public:
    Follower(const ptx::Program& program, const Launch& launch, const BlockLog& log)
        : program_(program), launch_(launch), held_(program.register_bits.size()) {
        for (const Step& step : log.steps)
            if (program.code[step.instruction].is(Opcode::st) && !step.addresses.empty() &&
                !is_private(program, step))
                written_windows_.insert(window_of(step.addresses[0]));
        for (const Step& step : log.steps) follow(program.code[step.instruction], step);
    }

    std::vector<Store> stores;

private:
    [[nodiscard]] Sources in(const ptx::Operand& operand, std::size_t thread) const {
        const auto* source = std::get_if<ptx::Register>(&operand);
        return source != nullptr && thread < held_[source->index].size()
                   ? held_[source->index][thread]
                   : nullptr;
    }

    void follow(const ptx::Instruction& instruction, const Step& step) {
        barriers_ += instruction.is_barrier() ? 1 : 0;
        if (instruction.is(Opcode::st)) return store(instruction, step);
        for (std::size_t part = 0; part < instruction.results.size(); ++part) {
            std::vector<Sources> made(step.threads.size());
            for (std::size_t slot = 0; slot < made.size(); ++slot)
                made[slot] = result_of(instruction, step, part, slot);
            std::vector<Sources>& held = held_[instruction.results[part].index];
            if (held.empty() &&
                std::ranges::none_of(made, [](const Sources& one) { return one != nullptr; }))
                continue;
            held.resize(static_cast<std::size_t>(launch_.block.count()));
            for (std::size_t slot = 0; slot < made.size(); ++slot)
                held[step.threads[slot]] = std::move(made[slot]);
        }
    }

    static std::uint64_t address_of(const ptx::Instruction& access, const Step& step,
                                    std::size_t part, std::size_t slot) {
        return step.addresses[slot] +
               part * static_cast<std::size_t>(ptx::bits_of(access.type()) / 8);
    }

    [[nodiscard]] Sources result_of(const ptx::Instruction& instruction, const Step& step,
                                    std::size_t part, std::size_t slot) const {
        if (instruction.accesses_memory()) {
            if (!written_windows_.contains(window_of(step.addresses[slot]))) return nullptr;
            const std::uint64_t address = address_of(instruction, step, part, slot);
            const auto last = last_stores_.find(address);
            return std::make_shared<const std::vector<Source>>(
                1, Source{address, last == last_stores_.end() ? Source::unwritten : last->second});
        }
        if (instruction.is(Opcode::shfl)) return in(instruction.sources[0], step.addresses[slot]);
        Sources all;
        for (const ptx::Operand& operand : instruction.sources)
            all = united(all, in(operand, step.threads[slot]));
        return all;
    }

    void store(const ptx::Instruction& instruction, const Step& step) {
        if (is_private(program_, step)) return;
        for (std::size_t part = 0; part < value_count(step); ++part)
            for (std::size_t slot = 0; slot < step.threads.size(); ++slot) {
                const std::uint64_t address = address_of(instruction, step, part, slot);
                const Place place = place_of(program_, launch_, address);
                if (place.fit != Place::Fit::inside || place.byte_offset % place.element_bytes != 0)
                    continue;
                last_stores_[address] = stores.size();
                stores.push_back({{address,
                                   value_at(program_, launch_, place, instruction.type(),
                                            value_bits(step, part, slot)),
                                   step.threads[slot], std::ranges::count(step.raced, address) > 0},
                                  in(instruction.sources[1 + part], step.threads[slot]),
                                  &instruction,
                                  barriers_});
            }
    }

    const ptx::Program& program_;
    const Launch& launch_;
    std::set<std::uint32_t> written_windows_;
    std::vector<std::vector<Sources>> held_; ///< by register and thread
    std::unordered_map<std::uint64_t, std::size_t> last_stores_;
    std::size_t barriers_ = 0;
};

std::span<const Source> sources_of(const Store& store) {
    return store.sources && store.sources->size() <= max_sources ? std::span(*store.sources)
                                                                 : std::span<const Source>();
}

/// The memories that both take what the block has made elsewhere, and give it on.
std::set<std::uint32_t> windows_in_rounds(std::span<const Store> stores) {
    std::set<std::uint32_t> taking, giving;
    for (const Store& store : stores)
        for (const Source& source : sources_of(store))
            if (source.store != Source::unwritten && source.address != store.write.address) {
                taking.insert(window_of(store.write.address));
                giving.insert(window_of(source.address));
            }
    std::erase_if(taking, [&](std::uint32_t window) { return !giving.contains(window); });
    return taking;
}

std::vector<Rounds::Span> spans_of(const ptx::Program& program, const Launch& launch,
                                   std::span<const Rounds::Round> rounds) {
    std::set<std::uint64_t> addresses;
    for (const Rounds::Round& round : rounds)
        for (const Rounds::Write& write : round.writes) {
            addresses.insert(write.address);
            addresses.insert(write.sources.begin(), write.sources.end());
        }
    std::vector<Rounds::Span> spans;
    for (const std::uint64_t address : addresses) {
        if (spans.empty() || window_of(spans.back().address) != window_of(address))
            spans.push_back({address, place_of(program, launch, address).element_bytes});
        spans.back().elements =
            static_cast<std::int64_t>(address - spans.back().address) / spans.back().element_bytes +
            1;
    }
    return spans;
}

} // namespace

Rounds rounds_of(const ptx::Program& program, const Launch& launch, const BlockLog& log) {
    const std::vector<Store> stores = Follower(program, launch, log).stores;
    const std::set<std::uint32_t> windows = windows_in_rounds(stores);
    Rounds all{.truncated = !log.keeps_all() || log.truncated};
    for (std::size_t number = 0, first_of_round = 0; number < stores.size(); ++number) {
        const Store& store = stores[number];
        if (!windows.contains(window_of(store.write.address))) continue;
        Rounds::Write write = store.write;
        bool uses_round = false;
        for (const Source& source : sources_of(store)) {
            if (!windows.contains(window_of(source.address)) ||
                place_of(program, launch, source.address).fit != Place::Fit::inside)
                continue;
            write.sources.push_back(source.address);
            uses_round |= source.store != Source::unwritten && source.store >= first_of_round;
        }
        if (all.rounds.empty() || uses_round || all.rounds.back().barriers != store.barriers) {
            all.truncated |= all.rounds.size() == max_rounds;
            if (all.rounds.size() == max_rounds) break;
            all.rounds.push_back(
                {line_in_kernel(program, store.instruction->location), store.barriers});
            first_of_round = number;
        }
        all.rounds.back().writes.push_back(std::move(write));
    }
    all.spans = spans_of(program, launch, all.rounds);
    const auto is_too_wide = [](const Rounds::Span& span) { return span.elements > max_elements; };
    return std::ranges::any_of(all.spans, is_too_wide) ? Rounds{} : all;
}

} // namespace gridlens::inspect
