#include "core/inspect/dataflow.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <set>
#include <unordered_map>

#include "core/cpu/cpu_engine.hpp"

namespace gridlens {

/// One result of one thread's instruction, or one value that it stored.
struct Value {
    std::size_t step = 0;
    std::uint16_t thread = 0;
    std::size_t part = 0;

    auto operator<=>(const Value&) const = default;
};

struct Source {
    std::int64_t times = 0;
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
constexpr std::int64_t max_times = 1'000'000;
constexpr std::uint64_t word_bytes = 4;

std::optional<std::size_t> slot_of(const Step& step, std::uint16_t thread) {
    const auto found = std::ranges::lower_bound(step.threads, thread);
    if (found == step.threads.end() || *found != thread) return std::nullopt;
    return static_cast<std::size_t>(found - step.threads.begin());
}

std::uint64_t part_bytes(const ptx::Instruction& access) {
    return static_cast<std::uint64_t>(ptx::bits_of(access.type())) / 8;
}

} // namespace

/// One block's log, indexed so that it can be walked backwards.
class Dataflow::Block {
public:
    Block(const Run& run, std::int64_t block, const Control& control)
        : log(cpu::log_block(*run.program, run.launch, block, control)), program_(*run.program),
          launch_(run.launch), assignments_(program_.register_bits.size()) {
        for (std::size_t index = 0; index < log.steps.size(); ++index) {
            const Step& step = log.steps[index];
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

    /// What was last stored at an address before `step`, as `thread` sees it.
    std::optional<Value> stored_at(std::uint64_t address, std::size_t step, std::uint16_t thread) {
        const bool local = is_local(address);
        if (local && indexed_threads_.insert(thread).second)
            for (const std::size_t index : local_stores_)
                if (const auto slot = slot_of(log.steps[index], thread)) index_store(index, *slot);
        const auto found = stores_.find(key_of(address, thread));
        if (found == stores_.end()) return std::nullopt;
        const auto after = std::ranges::lower_bound(found->second, step, {}, &Value::step);
        return after == found->second.begin() ? std::nullopt : std::optional(*(after - 1));
    }

    /// Later values are taken first, so each is visited once, with all its ways to the store.
    void follow(Value store, Ancestry& ancestry) {
        pending_.clear();
        pending_[store] = {1, {}};
        while (!pending_.empty()) {
            auto node = pending_.extract(std::prev(pending_.end()));
            visit(node.key(), std::move(node.mapped()), ancestry);
        }
    }

    const BlockLog log;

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
        const Step& step = log.steps[index];
        const ptx::Instruction& store = program_.code[step.instruction];
        const std::uint16_t thread = step.threads[slot];
        for (std::uint64_t byte = 0; byte < store.access_bytes(); byte += word_bytes)
            stores_[key_of(step.addresses[slot] + byte, thread)].push_back(
                {index, thread, byte / part_bytes(store)});
    }

    [[nodiscard]] std::optional<Value> value_in(const ptx::Operand& operand, std::size_t step,
                                                std::uint16_t thread) const {
        const auto* reg = std::get_if<ptx::Register>(&operand);
        if (!reg) return std::nullopt;
        const std::vector<std::size_t>& steps = assignments_[reg->index];
        for (auto at = std::ranges::lower_bound(steps, step); at != steps.begin();) {
            const Step& earlier = log.steps[*--at];
            if (!slot_of(earlier, thread)) continue;
            const auto& results = program_.code[earlier.instruction].results;
            return Value{*at, thread,
                         std::size_t(std::ranges::find(results, *reg) - results.begin())};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::uint64_t bits_of(Value value) const {
        const Step& step = log.steps[value.step];
        return step.values[value.part * step.threads.size() + *slot_of(step, value.thread)];
    }

    void reach(std::optional<Value> value, const Source& from) {
        if (!value) return;
        Source& known = pending_.try_emplace(*value, Source{0, from.route}).first->second;
        known.times = std::min(known.times + from.times, max_times);
    }

    void visit(Value value, Source way, Ancestry& ancestry) {
        const Step& step = log.steps[value.step];
        const ptx::Instruction& instruction = program_.code[step.instruction];
        const auto follow_source = [&](std::size_t source, std::uint16_t thread) {
            reach(value_in(instruction.sources[source], value.step, thread), way);
        };
        if (!step.addresses.empty() && std::ranges::count(way.route, step.instruction) == 0)
            way.route.push_back(step.instruction);

        if (instruction.is(ptx::Opcode::st)) {
            follow_source(1 + value.part, value.thread);
        } else if (instruction.accesses_memory()) {
            if (!instruction.is(ptx::Opcode::ld))
                follow_source(instruction.sources.size() - 1, value.thread);
            visit_load(value, way, ancestry);
        } else if (instruction.is(ptx::Opcode::shfl)) {
            const std::uint64_t from = step.addresses[*slot_of(step, value.thread)];
            follow_source(0, static_cast<std::uint16_t>(from));
        } else if (instruction.is(ptx::Opcode::selp)) {
            const auto choice = value_in(instruction.sources[2], value.step, value.thread);
            follow_source(choice && (bits_of(*choice) & 1) != 0 ? 0 : 1, value.thread);
        } else if (!instruction.is(ptx::Opcode::setp)) {
            if (is_floating(instruction) && !instruction.is(ptx::Opcode::mov))
                ancestry.arithmetic.insert(step.instruction);
            for (std::size_t source = 0; source < instruction.sources.size(); ++source)
                follow_source(source, value.thread);
        }
    }

    void visit_load(Value value, const Source& way, Ancestry& ancestry) {
        const Step& step = log.steps[value.step];
        const ptx::Instruction& load = program_.code[step.instruction];
        const std::uint64_t address =
            step.addresses[*slot_of(step, value.thread)] + value.part * part_bytes(load);
        // The lanes of one atomic instruction take their turns within a single step.
        if (!load.is(ptx::Opcode::ld))
            for (std::size_t slot = *slot_of(step, value.thread); slot-- > 0;)
                if (step.addresses[slot] == address)
                    return reach(Value{value.step, step.threads[slot], 0}, way);
        if (const auto stored = stored_at(address, value.step, value.thread))
            return reach(stored, way);
        if (const auto region = region_at(program_, address)) {
            const Space space = program_.regions[*region].space;
            ancestry.junk |= space == Space::shared || space == Space::local;
            return;
        }
        const std::size_t buffer = window_of(address) - std::size_t{first_buffer_window};
        if (buffer >= launch_.buffers.size()) return;
        const Layout& layout = launch_.buffers[buffer].layout;
        const std::int64_t element_bytes = bytes_of(layout.type);
        for (std::int64_t byte = 0; byte < std::int64_t(part_bytes(load)); byte += element_bytes) {
            const Cell cell = layout.cell_at((byte_offset_of(address) + byte) / element_bytes);
            Source& source =
                ancestry.sources.try_emplace({buffer, cell}, Source{0, way.route}).first->second;
            source.times = std::min(source.times + way.times, max_times);
        }
    }

    const ptx::Program& program_;
    const Launch& launch_;
    std::vector<std::vector<std::size_t>> assignments_; ///< steps, by register
    std::unordered_map<std::uint64_t, std::vector<Value>> stores_;
    std::vector<std::size_t> local_stores_; ///< steps, indexed for a thread once it is followed
    std::set<std::uint16_t> indexed_threads_;
    std::map<Value, Source> pending_;
};

namespace {

/// An update of a cell that starts as zero reads it, but takes nothing from it.
bool starts_cleared(const Buffer& buffer, std::int64_t element) {
    const bool junk =
        !buffer.uninitialized.empty() && buffer.uninitialized[std::size_t(element)] != 0;
    return !junk && load_element(buffer.layout.type, buffer.content.span(), element) == 0;
}

void compare_with_due(const Run& run, TracedCell& traced) {
    if (!run.formula) return;
    traced.due = cells_due(*run.formula, traced.cell);
    const auto fed = traced.fed | std::views::transform(&Feed::from);
    std::ranges::set_difference(fed, traced.due, std::back_inserter(traced.unexpected));
    if (traced.complete)
        std::ranges::set_difference(traced.due, fed, std::back_inserter(traced.missing));
}

} // namespace

Dataflow::Dataflow(const Run& run, const Control& control) : run_(run), control_(control) {}

Dataflow::~Dataflow() = default;

TracedCell Dataflow::trace(Cell cell) {
    const std::size_t output = run_.report.cells->buffer;
    const Buffer& buffer = run_.launch.buffers[output];
    const BufferTrace& writes = run_.trace.buffers[output];
    const std::int64_t element = buffer.layout.element_at(cell);
    const auto index = static_cast<std::size_t>(element);
    TracedCell traced;
    traced.cell = cell;
    if (writes.writes.empty() || writes.writes[index] == 0) {
        compare_with_due(run_, traced);
        return traced;
    }

    // Atomic updates add up over blocks, while of plain stores only the last one counts.
    const std::int64_t per_block = run_.launch.block.count();
    const bool adds_up = (marks_at(buffer.layout, writes, element) & mark::atomic) != 0;
    const std::int64_t last = writes.highest_writer[index] / per_block;
    const std::int64_t first = adds_up ? writes.lowest_writer[index] / per_block : last;
    const std::uint64_t address =
        buffer_address(output) + static_cast<std::uint64_t>(element * bytes_of(buffer.layout.type));
    traced.writer = writes.highest_writer[index];
    traced.complete = last - first < max_followed_blocks;
    Ancestry ancestry;
    for (std::int64_t block = std::max(first, last - max_followed_blocks + 1); block <= last;
         ++block) {
        if (!block_ || block_->log.block != block)
            block_ = std::make_unique<Block>(run_, block, control_);
        traced.complete &= !block_->log.truncated;
        const auto store = block_->stored_at(address, block_->log.steps.size(), 0);
        if (!store) continue;
        block_->follow(*store, ancestry);
        const ptx::CodeIndex at = block_->log.steps[store->step].instruction;
        traced.writer = static_cast<ThreadId>(block * per_block + store->thread);
        traced.store = run_.program->source_line(run_.program->code[at].location);
    }

    if (const auto own = ancestry.sources.find({output, cell}); own != ancestry.sources.end()) {
        if (adds_up) own->second.times = 1; // each block was logged as if it came first
        if (starts_cleared(buffer, element)) ancestry.sources.erase(own);
    }
    for (auto& [from, source] : ancestry.sources) {
        const ptx::Location load = run_.program->code[source.route.back()].location;
        traced.fed.push_back({from, source.times, run_.program->source_line(load)});
        traced.routes.push_back(std::move(source.route));
    }
    traced.arithmetic.assign(ancestry.arithmetic.begin(), ancestry.arithmetic.end());
    traced.fed_by_junk = ancestry.junk;
    compare_with_due(run_, traced);
    if (starts_cleared(buffer, element)) std::erase(traced.missing, BufferCell{output, cell});
    return traced;
}

} // namespace gridlens
