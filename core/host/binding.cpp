#include "core/host/binding.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "core/base/stretches.hpp"
#include "core/case/expression.hpp"
#include "core/engine/limits.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::host {
namespace {

/// A buffer of float4 is one of floats, which a kernel may well read singly at its end. Likewise
/// for half2 and uchar4, and for a pointer to whole rows.
Usage usage_of(const ptx::Type& pointee) {
    std::string_view spelling = pointee.spelling;
    for (const std::string_view qualifier : {"const ", "volatile "})
        if (spelling.starts_with(qualifier)) spelling.remove_prefix(qualifier.size());
    spelling = spelling.substr(0, spelling.find('['));
    const bool vector =
        spelling.ends_with('2') || spelling.ends_with('3') || spelling.ends_with('4');
    std::optional<ElementType> type = element_type_named(spelling);
    if (!type && vector) {
        type = element_type_named(spelling.substr(0, spelling.size() - 1));
        if (type) spelling.remove_suffix(1);
    }
    if (!type && pointee.kind == ptx::Type::Kind::boolean) type = ElementType::uint8;
    if (!type && pointee.kind == ptx::Type::Kind::signed_int && pointee.size_bytes == 4)
        type = ElementType::int32; // an enumeration
    return {.type = std::string(spelling),
            .type_bytes = type ? bytes_of(*type) : pointee.size_bytes,
            .record = !type && pointee.kind == ptx::Type::Kind::other,
            .element = type.value_or(ElementType::opaque)};
}

void check_size(const std::string& name, const Layout& layout) {
    if (layout.elements() > max_buffer_elements)
        throw Error(fmt::format("{} has {} elements; gridlens traces at most {} in a buffer", name,
                                layout.elements(), max_buffer_elements));
}

Layout memory_layout(const Allocation& allocation) {
    if (allocation.given != nullptr) return allocation.given->layout;
    ElementType type = allocation.usage.element;
    if (allocation.pitch_bytes == 0)
        return Layout::dense(type, {allocation.size_bytes / bytes_of(type)});
    if (allocation.line_bytes % bytes_of(type) != 0) type = ElementType::opaque;
    return {
        type,
        Order::row,
        {allocation.size_bytes / allocation.pitch_bytes, allocation.line_bytes / bytes_of(type)},
        allocation.pitch_bytes / bytes_of(type)};
}

} // namespace

Buffer buffer_of(Allocation& allocation) {
    Buffer buffer{
        .name = allocation.usage.name, .layout = memory_layout(allocation), .given_values = true};
    if (allocation.given != nullptr) buffer.read_only = allocation.given->read_only;
    const Layout& layout = buffer.layout;
    check_size(buffer.name, layout);
    const std::shared_ptr<const Content> content = allocation.snapshot();
    buffer.content = {
        content, std::span(content->bytes).first(static_cast<std::size_t>(layout.size_bytes()))};
    if (content->unwritten_bytes == 0) return buffer;

    std::vector<std::uint8_t> junk(static_cast<std::size_t>(layout.elements()));
    const std::int64_t element_bytes = bytes_of(layout.type);
    content->for_each_filling(0, layout.size_bytes(), [&](auto first, auto end, Filling held) {
        if (held == Filling::junk)
            std::fill(junk.begin() + first / element_bytes,
                      junk.begin() + (end - 1) / element_bytes + 1, 1);
    });
    buffer.uninitialized = SharedArray<std::uint8_t>(std::move(junk));
    return buffer;
}

namespace {

/// The allocations that a kernel can get to, from its arguments and through stored pointers.
class Reach {
public:
    /// A stored pointer may lie this far outside its allocation, as for indices that start at 1.
    static constexpr std::int64_t max_reach_bytes = 1 << 20;

    explicit Reach(Memory& memory) : memory_(memory) {}

    void add(const AllocationPointer& allocation, std::string name) {
        if (!allocation || std::ranges::find(found_, allocation) != found_.end()) return;
        if (allocation->given == nullptr) check_size(name, memory_layout(*allocation));
        while (is_taken(name)) name += '_';
        if (allocation->given == nullptr) allocation->usage.name = std::move(name);
        memory_.fetch(*allocation);
        found_.push_back(allocation);
    }

    /// Data that only looks like a pointer adds a buffer that is never touched.
    void follow(std::span<const std::byte> bytes, const std::string& holder) {
        constexpr std::size_t word_bytes = sizeof(std::uint64_t);
        for (std::size_t at = 0; at + word_bytes <= bytes.size(); at += word_bytes) {
            std::uint64_t word = 0;
            std::memcpy(&word, &bytes[at], word_bytes);
            const AllocationPointer target = memory_.find(word);
            if (target && byte_offset_of(word) >= -max_reach_bytes &&
                byte_offset_of(word) <= target->size_bytes + max_reach_bytes)
                add(target, fmt::format("{}_{}", holder, at / word_bytes));
        }
    }

    std::vector<AllocationPointer> closure() && {
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (std::size_t next = 0; next < found_.size(); ++next) {
            const AllocationPointer holder = found_[next];
            if (holder->given == nullptr && may_hold_pointers(holder->usage.element))
                follow(holder->snapshot()->bytes, holder->usage.name);
        }
        return std::move(found_);
    }

private:
    [[nodiscard]] bool is_taken(const std::string& name) const {
        return is_reserved(name) ||
               std::ranges::any_of(memory_.slots(), [&](const AllocationPointer& other) {
                   return other && other->usage.name == name &&
                          (other->given != nullptr || std::ranges::count(found_, other) > 0);
               });
    }

    Memory& memory_;
    std::vector<AllocationPointer> found_;
};

void store_buffer(Allocation& allocation, const Layout& layout, const BufferTrace& trace) {
    Content& content = allocation.edit();
    std::ranges::copy(trace.content, content.bytes.begin());
    // A struct's padding is never written, yet it travels with every copy of the struct.
    const std::int64_t element_bytes = bytes_of(layout.type);
    const bool records = allocation.usage.record && allocation.pitch_bytes == 0;
    const std::int64_t unit_bytes =
        std::max(records ? allocation.usage.type_bytes : 0, element_bytes);
    const auto is_written = [](std::uint32_t writes) { return writes != 0; };
    for_each_stretch(trace.writes.span(), is_written, [&](auto first, auto end, bool written) {
        const std::int64_t start = first * element_bytes / unit_bytes * unit_bytes;
        const std::int64_t stop = (end * element_bytes + unit_bytes - 1) / unit_bytes * unit_bytes;
        if (written)
            content.mark(start, std::min(stop, allocation.size_bytes) - start, Filling::written);
    });
}

void mark_skipped(Content& content, const Layout& layout, const CellResults& cells) {
    const std::int64_t element_bytes = bytes_of(layout.type);
    for (std::int64_t cell = 0; cell < layout.cells(); ++cell) {
        const std::int64_t start =
            layout.element_at(layout.cell_numbered(std::size_t(cell))) * element_bytes;
        if (cells.states[static_cast<std::size_t>(cell)] == CellState::unwritten &&
            content.filling_at(start) == Filling::written)
            content.mark(start, element_bytes, Filling::skipped);
    }
}

bool is_variable(const ptx::Region& region) {
    return region.space == Space::global || region.space == Space::constant;
}

} // namespace

std::vector<AllocationPointer> bind_memory(Launch& launch, const ptx::Program& program,
                                           Memory& memory, Variables& variables) {
    Reach reach(memory);
    for (const LaunchArgument& argument : arguments_of(program, launch)) {
        const AllocationPointer allocation = memory.find(argument.address());
        if (!argument.is(ptx::Type::Kind::pointer) || !allocation) continue;
        if (const auto& pointee = argument.parameter->pointee; pointee && !allocation->given) {
            Usage usage = usage_of(*pointee);
            usage.name = std::move(allocation->usage.name);
            allocation->usage = std::move(usage);
        }
        reach.add(allocation, argument.name);
    }
    // Two neighbouring numbers can make the bits of a pointer.
    std::vector<std::byte> rest = launch.arguments;
    for (const LaunchArgument& argument : arguments_of(program, launch))
        if (const ptx::Type& type = argument.parameter->type;
            type.size_bytes < 8 || argument.is(ptx::Type::Kind::floating))
            std::fill_n(rest.begin() + argument.parameter->byte_offset, type.size_bytes,
                        std::byte{});
    reach.follow(rest, "argument");

    std::vector<AllocationPointer> used;
    for (const ptx::Region& region : program.regions) {
        if (!is_variable(region)) continue;
        AllocationPointer& variable = variables[region.symbol];
        if (!variable) variable = make_variable(region.name, region.size_bytes);
        used.push_back(variable);
        memory.fetch(*variable);
        if (!variable->touched()) continue;
        reach.follow(launch.globals[region.symbol] = variable->snapshot()->bytes, region.name);
    }
    for (const AllocationPointer& allocation : std::move(reach).closure()) {
        launch.buffers.resize(std::max(launch.buffers.size(), *allocation->slot + 1),
                              {.layout = Layout::dense(ElementType::float32, {0})});
        launch.buffers[*allocation->slot] = buffer_of(*allocation);
        used.push_back(allocation);
    }
    return used;
}

void store_results(const Run& run, const CellResults* due, Memory& memory, Variables& variables) {
    for (std::size_t slot = 0; slot < run.launch.buffers.size(); ++slot) {
        const Layout& layout = run.launch.buffers[slot].layout;
        if (run.trace.buffers[slot].writes.empty() || layout.cells() == 0) continue;
        store_buffer(*memory.slots()[slot], layout, run.trace.buffers[slot]);
    }
    if (due != nullptr) {
        // The cells that it left out may be an earlier kernel's share, unless it does that one's
        // again.
        const std::size_t slot = *run.launch.output;
        if (Allocation& output = *memory.slots()[slot];
            !output.writer || writes_within(run.trace.buffers[slot].writes, output.writer->writes))
            mark_skipped(output.edit(), run.launch.buffers[slot].layout, *due);
    }
    for (const ptx::Region& region : run.program->regions) {
        const auto after = run.trace.globals.find(region.symbol);
        if (!is_variable(region) || after == run.trace.globals.end()) continue;
        const auto given = run.launch.globals.find(region.symbol);
        if (after->second != (given == run.launch.globals.end() ? region.content : given->second))
            variables.at(region.symbol)->edit().bytes = after->second;
    }
}

} // namespace gridlens::host
