#include "core/inspect/dataflow.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <set>
#include <unordered_map>

#include "core/cpu/cpu_engine.hpp"
#include "core/inspect/contributions.hpp"
#include "core/inspect/steps.hpp"

namespace gridlens {

using inspect::ByteCounts;
using ptx::Opcode;

/// One result of one thread's instruction, or one value that it stored.
struct Value {
    std::size_t step = 0;
    std::uint16_t thread = 0;
    std::uint8_t part = 0;

    auto operator<=>(const Value&) const = default;
};

/// A stored value, as one of the words that it lies in sees it.
struct Stored {
    Value value;
    std::int8_t first_byte = 0; ///< from the start of the word
    std::uint8_t bytes = 0;
};

struct Source {
    ByteCounts times;
    std::vector<ptx::CodeIndex> route;
};

/// What has been found to feed a cell, over the blocks that wrote it.
struct Ancestry {
    std::map<BufferCell, Source> sources;
    std::set<ptx::CodeIndex> arithmetic;
    bool junk = false;
};

namespace {

constexpr std::int64_t max_followed_blocks = 64;
constexpr int word_bytes = 4;

/// Where the word around `address` starts, in bytes from there: zero or less.
int first_word_of(std::uint64_t address) { return -static_cast<int>(address % word_bytes); }

std::optional<std::size_t> slot_of(const Step& step, std::uint16_t thread) {
    const auto found = std::ranges::lower_bound(step.threads, thread);
    if (found == step.threads.end() || *found != thread) return std::nullopt;
    return static_cast<std::size_t>(found - step.threads.begin());
}

std::uint64_t part_bytes(const ptx::Instruction& access) {
    return static_cast<std::uint64_t>(ptx::bits_of(access.type())) / 8;
}

} // namespace

/// Values that are still to be followed into the earlier steps of a block.
struct Leads {
    struct Bytes {
        std::uint64_t address = 0;
        std::size_t count = 0;
        std::uint16_t thread = 0;
        Source way; ///< its route is empty for the cell itself
    };
    std::map<std::pair<std::uint32_t, std::uint16_t>, Source> registers; ///< by number and thread
    std::vector<Bytes> memory;

    [[nodiscard]] bool empty() const { return registers.empty() && memory.empty(); }
};

/// The thread and the instruction that stored a cell.
using Storer = std::pair<std::uint16_t, ptx::CodeIndex>;

/// Successive steps of one block, indexed so that they can be walked backwards.
class Dataflow::Stretch {
public:
    /// `registers` is as in StepQuery. The spans must outlive it.
    Stretch(const Run& run, std::span<const Step> steps, std::span<const Step> registers,
            bool is_first)
        : program_(*run.program), launch_(run.launch), steps_(steps), registers_(registers),
          is_first_(is_first), contributions_(program_),
          assignments_(program_.register_bits.size()) {
        for (std::size_t index = 0; index < steps.size(); ++index) {
            const Step& step = steps[index];
            const ptx::Instruction& instruction = program_.code[step.instruction];
            for (const ptx::Register result : instruction.results)
                assignments_[result.index].push_back(index);
            if (!stores(instruction) || step.threads.empty()) continue;
            if (is_local(step.addresses.front()))
                local_stores_.push_back(index);
            else
                for (std::size_t slot = 0; slot < step.threads.size(); ++slot)
                    index_store(index, slot);
        }
    }

    /// Returns the leads that are left. `storer` is set if it is not yet, and the cell is stored
    /// here.
    Leads follow(const Leads& leads, Ancestry& ancestry, std::optional<Storer>& storer) {
        const std::size_t end = steps_.size();
        for (const auto& [address, bytes, thread, way] : leads.memory) {
            reach_memory(address, bytes, {end, thread}, way, ancestry);
            if (!storer && !pending_.empty())
                storer = {pending_.rbegin()->first.thread,
                          steps_[pending_.rbegin()->first.step].instruction};
        }
        for (const auto& [where, way] : leads.registers)
            reach_operand(ptx::Register{where.first}, {end, where.second}, way.times, way);
        // Later values are taken first, so each is visited once, with all its ways to the cell.
        while (!pending_.empty()) {
            auto node = pending_.extract(std::prev(pending_.end()));
            visit(node.key(), std::move(node.mapped()), ancestry);
        }
        return std::exchange(left_, {});
    }

private:
    [[nodiscard]] bool is_local(std::uint64_t address) const {
        const auto region = region_at(program_, address);
        return region && program_.regions[*region].space == Space::local;
    }

    /// Local memory is told apart by the thread, in bits that no window uses.
    [[nodiscard]] std::uint64_t key_of(std::uint64_t address, std::uint16_t thread) const {
        return address / word_bytes + (is_local(address) ? std::uint64_t{thread} << 52 : 0);
    }

    void index_store(std::size_t index, std::size_t slot) {
        const Step& step = steps_[index];
        const ptx::Instruction& store = program_.code[step.instruction];
        const std::uint16_t thread = step.threads[slot];
        const auto bytes = static_cast<std::uint8_t>(part_bytes(store));
        const auto parts = static_cast<std::uint8_t>(store.access_bytes() / bytes);
        for (std::uint8_t part = 0; part < parts; ++part) {
            const std::uint64_t address = step.addresses[slot] + part * bytes;
            for (int word = first_word_of(address); word < bytes; word += word_bytes)
                stores_[key_of(address + std::uint64_t(word), thread)].push_back(
                    {{index, thread, part}, static_cast<std::int8_t>(-word), bytes});
        }
    }

    /// Reaches the values that `reader` finds in the bytes that count, and returns the counts of
    /// those bytes that the block had not stored to.
    ByteCounts reach_stores(std::uint64_t address, std::size_t bytes, Value reader,
                            const Source& way) {
        if (is_local(address) && indexed_threads_.insert(reader.thread).second)
            for (const std::size_t index : local_stores_)
                if (const auto slot = slot_of(steps_[index], reader.thread))
                    index_store(index, *slot);
        ByteCounts left = way.times.part(0, bytes);
        const auto end = static_cast<int>(bytes);
        for (int word = first_word_of(address); word < end; word += word_bytes) {
            const auto found = stores_.find(key_of(address + std::uint64_t(word), reader.thread));
            if (found == stores_.end()) continue;
            const auto low = static_cast<std::size_t>(std::max(word, 0));
            const auto high = static_cast<std::size_t>(std::min(word + word_bytes, end));
            const std::vector<Stored>& all = found->second;
            auto stored = std::ranges::lower_bound(
                all, reader.step, {}, [](const Stored& one) { return one.value.step; });
            while (stored != all.begin() && left.most(low, high - low) > 0) {
                --stored;
                const int start = word + stored->first_byte;
                const int first = std::max(start, int(low));
                const int shared = std::min(start + stored->bytes, int(high)) - first;
                if (shared <= 0) continue;
                reach(
                    stored->value,
                    left.part(std::size_t(first), std::size_t(shared), std::size_t(first - start)),
                    way);
                left.clear(std::size_t(first), std::size_t(shared));
            }
        }
        return left;
    }

    [[nodiscard]] std::optional<Value> value_in(const ptx::Operand& operand, std::size_t step,
                                                std::uint16_t thread) const {
        const auto* reg = std::get_if<ptx::Register>(&operand);
        if (!reg) return std::nullopt;
        const std::vector<std::size_t>& steps = assignments_[reg->index];
        for (auto at = std::ranges::lower_bound(steps, step); at != steps.begin();) {
            const Step& earlier = steps_[*--at];
            if (!slot_of(earlier, thread)) continue;
            const auto& results = program_.code[earlier.instruction].results;
            return Value{*at, thread,
                         std::uint8_t(std::ranges::find(results, *reg) - results.begin())};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<std::uint64_t> bits_in(const ptx::Operand& operand,
                                                       Value reader) const {
        if (const auto* fixed = std::get_if<ptx::Immediate>(&operand)) return fixed->bits;
        if (const auto value = value_in(operand, reader.step, reader.thread)) {
            const Step& step = steps_[value->step];
            return inspect::value_bits(step, value->part, *slot_of(step, value->thread));
        }
        for (const Step& step : registers_)
            for (std::size_t part = 0;
                 const ptx::Register result : program_.code[step.instruction].results)
                if (++part; operand == ptx::Operand(result))
                    return inspect::value_bits(step, part - 1, reader.thread);
        return std::nullopt;
    }

    static void add_way(auto& ways, const auto& key, const ByteCounts& times, const Source& from) {
        if (times.most() == 0) return;
        const auto [known, is_new] = ways.try_emplace(key);
        if (is_new) known->second.route = from.route;
        known->second.times += times;
    }

    void reach(Value value, const ByteCounts& times, const Source& from) {
        add_way(pending_, value, times, from);
    }

    void reach_operand(const ptx::Operand& operand, Value reader, const ByteCounts& times,
                       const Source& from) {
        if (const auto value = value_in(operand, reader.step, reader.thread))
            reach(*value, times, from);
        else if (const auto* held = std::get_if<ptx::Register>(&operand); held && !is_first_)
            add_way(left_.registers, std::pair(held->index, reader.thread), times, from);
    }

    void visit(Value value, Source way, Ancestry& ancestry) {
        const Step& step = steps_[value.step];
        const ptx::Instruction& instruction = program_.code[step.instruction];
        const auto follow_source = [&](std::size_t source, std::uint16_t thread,
                                       const ByteCounts& times) {
            reach_operand(instruction.sources[source], {value.step, thread}, times, way);
        };
        if (!step.addresses.empty() && std::ranges::count(way.route, step.instruction) == 0)
            way.route.push_back(step.instruction);

        if (instruction.is(Opcode::st)) {
            follow_source(1U + value.part, value.thread, way.times);
        } else if (instruction.is(Opcode::ld)) {
            visit_load(value, way, ancestry);
        } else if (instruction.accesses_memory()) {
            way.times = inspect::counts_of_operand(instruction, way.times);
            follow_source(instruction.sources.size() - 1, value.thread, way.times);
            visit_load(value, way, ancestry);
        } else if (instruction.is(Opcode::shfl)) {
            const std::uint64_t from = step.addresses[*slot_of(step, value.thread)];
            follow_source(0, static_cast<std::uint16_t>(from), way.times);
        } else if (instruction.is(Opcode::selp)) {
            follow_source((bits_in(instruction.sources[2], value).value_or(0) & 1) != 0 ? 0 : 1,
                          value.thread, way.times);
        } else if (!instruction.is(Opcode::setp)) {
            if (is_floating(instruction) && !instruction.is(Opcode::mov))
                ancestry.arithmetic.insert(step.instruction);
            const auto number = [&](std::size_t source) {
                return bits_in(instruction.sources[source], value);
            };
            const int lane = value.thread % ptx::Fragment::lanes;
            for (const auto& [source, from_lane, times] :
                 contributions_.of(step.instruction, lane, value.part, way.times, number))
                follow_source(source, static_cast<std::uint16_t>(value.thread - lane + from_lane),
                              times);
        }
    }

    void visit_load(Value value, const Source& way, Ancestry& ancestry) {
        const Step& step = steps_[value.step];
        const ptx::Instruction& load = program_.code[step.instruction];
        const std::size_t bytes = part_bytes(load);
        const std::uint64_t address =
            step.addresses[*slot_of(step, value.thread)] + value.part * bytes;
        // The lanes of one atomic instruction take their turns within a single step.
        if (!load.is(Opcode::ld))
            for (std::size_t slot = *slot_of(step, value.thread); slot-- > 0;)
                if (step.addresses[slot] == address)
                    return reach(Value{value.step, step.threads[slot], 0}, way.times, way);
        reach_memory(address, bytes, value, way, ancestry);
    }

    void reach_memory(std::uint64_t address, std::size_t bytes, Value reader, const Source& way,
                      Ancestry& ancestry) {
        const ByteCounts initial = reach_stores(address, bytes, reader, way);
        if (initial.most() == 0) return;
        if (!is_first_)
            return left_.memory.push_back({address, bytes, reader.thread, {initial, way.route}});
        if (way.route.empty()) return;
        if (const auto region = region_at(program_, address)) {
            const Space space = program_.regions[*region].space;
            ancestry.junk |= space == Space::shared || space == Space::local;
            return;
        }
        const std::size_t buffer = window_of(address) - std::size_t{first_buffer_window};
        if (buffer >= launch_.buffers.size()) return;
        const Layout& layout = launch_.buffers[buffer].layout;
        const std::int64_t element_bytes = bytes_of(layout.type);
        for (std::size_t byte = 0; byte < bytes;) {
            const std::size_t within = (address + byte) % std::size_t(element_bytes);
            const std::size_t shared = std::min(std::size_t(element_bytes) - within, bytes - byte);
            if (const ByteCounts times = initial.part(byte, shared, within); times.most() > 0) {
                const Cell cell =
                    layout.cell_at(byte_offset_of(address + byte - within) / element_bytes);
                ancestry.sources.try_emplace({buffer, cell}, Source{{}, way.route})
                    .first->second.times += times;
            }
            byte += shared;
        }
    }

    const ptx::Program& program_;
    const Launch& launch_;
    std::span<const Step> steps_, registers_;
    bool is_first_;
    inspect::Contributions contributions_;
    std::vector<std::vector<std::size_t>> assignments_;             ///< steps, by register
    std::unordered_map<std::uint64_t, std::vector<Stored>> stores_; ///< by word, oldest first
    std::vector<std::size_t> local_stores_; ///< steps, indexed for a thread once it is followed
    std::set<std::uint16_t> indexed_threads_;
    std::map<Value, Source> pending_;
    Leads left_;
};

/// A log that is too long to keep is followed from its end, one stretch at a time.
class Dataflow::Block {
public:
    Block(const Run& run, std::int64_t block, const Control& control)
        : log(cpu::log_block(*run.program, run.launch, block, control, !run.trace.cut_short)),
          run_(run), control_(control), first_(run, log.steps, {}, true) {}

    /// Follows what the block left in `bytes` bytes of a buffer.
    std::optional<Storer> follow(std::uint64_t address, std::size_t bytes, Ancestry& ancestry) {
        Leads leads{.memory = {{address, bytes, 0, {ByteCounts::once(bytes), {}}}}};
        std::optional<Storer> storer;
        const std::size_t kept = log.steps.size();
        for (std::size_t end = log.length; end > kept && !leads.empty();) {
            std::vector<Step> steps, registers;
            const auto keep = [&](std::size_t now, const Step& step) {
                steps.push_back(step);
                return now + 1 < end;
            };
            log.run_again({keep, std::max(end - kept, kept), &registers}, control_);
            leads = Stretch(run_, steps, registers, false).follow(leads, ancestry, storer);
            end -= steps.size();
        }
        first_.follow(leads, ancestry, storer);
        return storer;
    }

    const BlockLog log;

private:
    const Run& run_;
    const Control& control_;
    Stretch first_;
};

namespace {

/// An update of a cell that starts as zero reads it, but takes nothing from it.
bool starts_cleared(const Buffer& buffer, std::int64_t element) {
    return !buffer.is_uninitialized(element) &&
           load_element(buffer.layout.type, buffer.content.span(), element) == 0;
}

/// In the oracle's own numbering. Nothing if it cannot tell.
std::optional<std::vector<BufferCell>> due_by(const Oracle& oracle, BufferCell at,
                                              const Control& control) {
    if (oracle.formula && oracle.formula->output.buffer == at.buffer)
        return cells_due(*oracle.formula, oracle.buffers, at.cell);
    if (!oracle.reference_launch) return std::nullopt;
    const TracedCell traced = Dataflow(*oracle.reference_launch, control).trace(at);
    if (!traced.complete || traced.writer == no_thread) return std::nullopt;
    std::vector<BufferCell> due;
    for (const Feed& feed : traced.fed) due.push_back(feed.from);
    return due;
}

std::size_t number_named(std::span<const Buffer> buffers, const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(buffers, name, &Buffer::name) -
                                    buffers.begin());
}

} // namespace

void compare_with_due(CellExplanation& traced, const Oracle& oracle,
                      std::span<const Buffer> buffers, std::size_t output, const Control& control) {
    const std::size_t declared = number_named(oracle.buffers, buffers[output].name);
    if (declared == oracle.buffers.size() || !oracle.buffers[declared].layout.contains(traced.cell))
        return;
    auto due = due_by(oracle, {declared, traced.cell}, control);
    if (!due) return;
    for (BufferCell& cell : *due) {
        cell.buffer = number_named(buffers, oracle.buffers[cell.buffer].name);
        if (cell.buffer == buffers.size()) return;
    }
    std::ranges::sort(*due);
    const auto fed = traced.fed | std::views::transform(&Feed::from);
    std::ranges::set_difference(fed, *due, std::back_inserter(traced.unexpected));
    if (traced.complete) std::ranges::set_difference(*due, fed, std::back_inserter(traced.missing));
    if (const Buffer& before = oracle.buffers[declared];
        traced.writer != no_thread && starts_cleared(before, before.layout.element_at(traced.cell)))
        std::erase(traced.missing, BufferCell{output, traced.cell});
    traced.due = std::move(*due);
    traced.knows_due = true;
}

TracedCell trace_result(Dataflow& dataflow, const Run& run, Cell cell, const Control& control) {
    const std::size_t output = run.report.cells()->buffer;
    TracedCell traced = dataflow.trace({output, cell});
    if (run.oracle) compare_with_due(traced, *run.oracle, run.launch.buffers, output, control);
    return traced;
}

Dataflow::Dataflow(const Run& run, const Control& control, std::size_t reruns)
    : run_(run), control_(control), reruns_(reruns) {}

Dataflow::~Dataflow() = default;

TracedCell Dataflow::trace(BufferCell target) {
    const auto [output, cell] = target;
    const Buffer& buffer = run_.launch.buffers[output];
    const BufferTrace& writes = run_.trace.buffers[output];
    const std::int64_t element = buffer.layout.element_at(cell);
    const auto index = static_cast<std::size_t>(element);
    TracedCell traced;
    traced.cell = cell;
    if (writes.writes.empty() || writes.writes[index] == 0) return traced;

    // Atomic updates add up over blocks, while of plain stores only the last one counts.
    const std::int64_t per_block = run_.launch.block.count();
    const bool adds_up = (marks_at(buffer.layout, writes, element) & mark::atomic) != 0;
    const std::int64_t last = writes.highest_writer[index] / per_block;
    const std::int64_t first = adds_up ? writes.lowest_writer[index] / per_block : last;
    const auto element_bytes = static_cast<std::size_t>(bytes_of(buffer.layout.type));
    const std::uint64_t address = buffer_address(output) + index * element_bytes;
    traced.writer = writes.highest_writer[index];
    traced.complete = last - first < max_followed_blocks;
    Ancestry ancestry;
    for (std::int64_t block = std::max(first, last - max_followed_blocks + 1); block <= last;
         ++block) {
        const bool is_new = !block_ || block_->log.block != block;
        if (is_new) block_ = std::make_unique<Block>(run_, block, control_);
        const std::size_t reruns =
            block_->log.keeps_all() ? 0 : block_->log.length / block_->log.steps.size();
        traced.complete &= !block_->log.truncated && reruns <= reruns_;
        if (reruns > reruns_) continue;
        reruns_ -= reruns;
        traced.work +=
            (reruns + is_new) * block_->log.length * static_cast<std::size_t>(per_block + 64);
        const auto store = block_->follow(address, element_bytes, ancestry);
        if (!store) continue;
        const auto [thread, at] = *store;
        traced.writer = static_cast<ThreadId>(block * per_block + thread);
        traced.store = run_.program->source_line(run_.program->code[at].location);
    }

    if (const auto own = ancestry.sources.find({output, cell}); own != ancestry.sources.end()) {
        // Each block was logged as if it came first.
        if (adds_up) own->second.times = ByteCounts::once(element_bytes);
        if (starts_cleared(buffer, element)) ancestry.sources.erase(own);
    }
    for (auto& [from, source] : ancestry.sources) {
        const ptx::Location load = run_.program->code[source.route.back()].location;
        traced.fed.push_back({from, source.times.most(), run_.program->source_line(load)});
        traced.routes.push_back(std::move(source.route));
    }
    traced.arithmetic.assign(ancestry.arithmetic.begin(), ancestry.arithmetic.end());
    traced.fed_by_junk = ancestry.junk;
    return traced;
}

} // namespace gridlens
