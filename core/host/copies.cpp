#include "core/host/copies.hpp"

#include <algorithm>

namespace gridlens::host {
namespace {

constexpr std::int64_t absurd_bytes = std::int64_t{1} << 48;

bool is_device(const Side& side) { return side.allocation && !side.allocation->host_visible(); }

std::int64_t span_bytes(const Side& side, Extent extent) {
    const std::int64_t steps = std::min(extent.lines - 1, absurd_bytes / side.pitch_bytes);
    return steps * side.pitch_bytes + extent.line_bytes;
}

std::uint64_t host_address(const Side& side, std::int64_t line) {
    return (side.allocation ? side.allocation->host_address() : 0) +
           static_cast<std::uint64_t>(side.offset_bytes + line * side.pitch_bytes);
}

/// Whole rows with their padding may be copied in one go, as between two pitched buffers.
void check_pitch(Mistakes& mistakes, const Call& call, Access access, const Side& side,
                 Extent extent) {
    const Allocation& pitched = *side.allocation;
    if (pitched.pitch_bytes <= pitched.line_bytes) return;
    const std::int64_t end = side.offset_bytes % pitched.pitch_bytes + extent.line_bytes;
    const std::int64_t last = end % pitched.pitch_bytes;
    const bool whole_rows = last == 0 || last == pitched.line_bytes;
    const std::int64_t dense_bytes = pitched.size_bytes / pitched.pitch_bytes * pitched.line_bytes;
    if (extent.lines > 1 && side.pitch_bytes % pitched.pitch_bytes != 0)
        mistakes.wrong_pitch(call, access, pitched, side.pitch_bytes);
    else if (end <= pitched.line_bytes)
        return;
    else if (!extent.two_dimensional && (!whole_rows || extent.line_bytes == dense_bytes))
        mistakes.dense_copy_of_pitched(call, access, pitched);
    else if (!whole_rows)
        mistakes.into_padding(call, access, pitched, end);
}

/// `device` is whether the call says that the side is device memory, if it says.
Status check_side(Machine& machine, const Call& call, Access access, const Side& side,
                  Extent extent, std::optional<bool> device) {
    Mistakes& mistakes = machine.mistakes;
    if (side.pitch_bytes < extent.line_bytes) {
        mistakes.pitch_below_width(call, side.pitch_bytes, extent.line_bytes);
        return call.service == Service::copy && extent.lines > 1 ? Status::invalid_pitch
                                                                 : Status::invalid_value;
    }
    if (!side.allocation) {
        if (device != true && side.offset_bytes != 0) return Status::success;
        mistakes.wrong_direction(call, access, device == true);
        return Status::invalid_value;
    }
    const Allocation& allocation = *side.allocation;
    if (allocation.freed) {
        mistakes.used_after_free(call, access, allocation);
        return Status::invalid_value;
    }
    if (device == false && is_device(side)) mistakes.wrong_direction(call, access, false);
    const std::int64_t span = span_bytes(side, extent);
    if (side.offset_bytes < 0 || side.offset_bytes + span > allocation.size_bytes) {
        mistakes.past_device_buffer(call, access, allocation, side.offset_bytes, span);
        return Status::invalid_value;
    }
    check_pitch(mistakes, call, access, side, extent);
    return Status::success;
}

/// How many bytes from the start of a side may be touched. Nothing stops a real copy at the end of
/// a host array, but this one leaves out what lies beyond, so that the program can go on.
std::int64_t usable_bytes(Machine& machine, const Call& call, Access access, const Side& side,
                          Extent extent) {
    const std::int64_t span = span_bytes(side, extent);
    if (side.allocation) return span;
    const std::int64_t room =
        size_of(machine.child.room(static_cast<std::uint64_t>(side.offset_bytes)));
    if (span > room) machine.mistakes.past_host_array(call, access, span, side.pitch_bytes, room);
    return std::min(span, room);
}

template <typename Byte>
std::span<Byte> line_within(std::span<Byte> payload, const Side& side, Extent extent,
                            std::int64_t line, std::int64_t usable) {
    const std::int64_t bytes =
        std::clamp<std::int64_t>(usable - line * side.pitch_bytes, 0, extent.line_bytes);
    return {payload.data() + line * extent.line_bytes, static_cast<std::size_t>(bytes)};
}

/// Gives `to` the bytes of `from`, each with what it holds.
void move_content(Content& to, std::int64_t to_offset, const Content& from,
                  std::int64_t from_offset, std::int64_t count) {
    std::copy_n(from.bytes.begin() + from_offset, count, to.bytes.begin() + to_offset);
    from.for_each_filling(from_offset, count, [&](auto first, auto end, Filling held) {
        to.mark(to_offset + first, end - first, held);
    });
}

/// Host lines that lie close together are fetched and sent as one piece, gaps and all.
bool travels_whole(const Side& side, Extent extent) {
    constexpr std::int64_t small_gap_bytes = 256;
    return !is_device(side) && extent.lines > 1 &&
           side.pitch_bytes - extent.line_bytes <= small_gap_bytes;
}

std::vector<std::byte> whole_of(Machine& machine, const Side& side, Extent extent,
                                std::int64_t usable) {
    std::vector<std::byte> whole(travels_whole(side, extent) ? static_cast<std::size_t>(usable)
                                                             : 0);
    if (!whole.empty()) machine.child.peek(host_address(side, 0), whole);
    return whole;
}

/// The side's lines, without what lies between them.
Content gather(Machine& machine, const Side& from, Extent extent, std::int64_t usable) {
    Content payload;
    payload.bytes.resize(static_cast<std::size_t>(extent.lines * extent.line_bytes));
    const std::vector<std::byte> whole = whole_of(machine, from, extent, usable);
    for (std::int64_t line = 0; line < extent.lines; ++line) {
        const std::span part = line_within(std::span(payload.bytes), from, extent, line, usable);
        if (is_device(from))
            move_content(payload, line * extent.line_bytes, *from.allocation->snapshot(),
                         from.offset_bytes + line * from.pitch_bytes, extent.line_bytes);
        else if (whole.empty())
            machine.child.peek(host_address(from, line), part);
        else if (!part.empty())
            std::copy_n(whole.begin() + line * from.pitch_bytes, part.size(), part.begin());
    }
    return payload;
}

void scatter(Machine& machine, const Side& to, Extent extent, std::int64_t usable,
             const Content& payload) {
    std::vector<std::byte> whole = whole_of(machine, to, extent, usable);
    for (std::int64_t line = 0; line < extent.lines; ++line) {
        const std::span part = line_within(std::span(payload.bytes), to, extent, line, usable);
        if (is_device(to))
            move_content(to.allocation->edit(), to.offset_bytes + line * to.pitch_bytes, payload,
                         line * extent.line_bytes, extent.line_bytes);
        else if (whole.empty())
            machine.child.poke(host_address(to, line), part);
        else if (!part.empty())
            std::ranges::copy(part, whole.begin() + line * to.pitch_bytes);
    }
    if (!whole.empty()) machine.child.poke(host_address(to, 0), whole);
}

Gap gap_in(const Content& content, const Side& side, Extent extent) {
    if (content.unwritten_bytes == 0) return {};
    Gap gap;
    std::int64_t bytes = 0;
    for (std::int64_t at = std::ssize(content.bytes) - 1; at >= 0; --at) {
        if (content.filling_at(at) == Filling::written) continue;
        ++bytes;
        gap.first_byte =
            side.offset_bytes + at / extent.line_bytes * side.pitch_bytes + at % extent.line_bytes;
    }
    const std::int64_t cell_bytes = side.allocation->usage.cell_bytes();
    gap.cells = (bytes + cell_bytes - 1) / cell_bytes;
    return gap;
}

void fill_gaps(Content& content, Junk junk) {
    for (std::size_t at = 0; content.unwritten_bytes > 0 && at < content.bytes.size(); ++at)
        if (content.filling_at(std::int64_t(at)) != Filling::written)
            content.bytes[at] = byte_of_junk(junk, at);
}

void remember(Mistakes& mistakes, const Call& call, Access access, const Side& side,
              Extent extent) {
    if (!side.allocation) return;
    Allocation& allocation = *side.allocation;
    const std::int64_t start =
        allocation.pitch_bytes > 0 ? side.offset_bytes % allocation.pitch_bytes : side.offset_bytes;
    Transfer transfer{call.name, call.stack, start, start + extent.line_bytes};
    if (allocation.pitch_bytes > 0)
        transfer.end_bytes = std::min(transfer.end_bytes, allocation.line_bytes);
    if (access == Access::write) allocation.last_fill = transfer;

    // A copy that is sent in pieces may cut them anywhere.
    std::vector<Transfer>& open = allocation.unjudged;
    if (!open.empty() && open.back().end_bytes == start) {
        open.back().end_bytes = transfer.end_bytes;
        return;
    }
    constexpr std::size_t max_open = 16;
    if (open.size() == max_open) judge_transfers(mistakes, allocation);
    if (open.size() < max_open) open.push_back(std::move(transfer));
}

/// Whether the call returns only once its stream is done, as measured on an H100.
bool makes_host_wait(const Call& call, const Side& to, const Side* from, Extent extent) {
    constexpr std::int64_t staged_bytes = 64 << 10; // a pageable source up to this is copied aside
    if (call.queued == 0) return !is_device(to) || (from != nullptr && !is_device(*from));
    const auto on_host = [](const Side& side) {
        return !side.allocation || side.allocation->residence >= Residence::pinned;
    };
    return from != nullptr &&
           (!to.allocation || (on_host(to) && on_host(*from)) ||
            (!from->allocation && extent.lines * extent.line_bytes > staged_bytes));
}

/// Puts a copy or a memset into its stream.
void submit(Machine& machine, const Call& call, const Side& to, const Side* from, Extent extent) {
    std::vector<Footprint> footprints;
    for (const Side* side : {from, &to}) {
        if (side == nullptr || !side->allocation) continue;
        Footprint& footprint =
            footprints.emplace_back(side->allocation, side == &to ? Access::write : Access::read);
        for (std::int64_t line = 0; line < extent.lines; ++line) {
            const std::int64_t start = side->offset_bytes + line * side->pitch_bytes;
            footprint.extend({start, start + extent.line_bytes});
        }
    }
    Streams& streams = machine.streams;
    streams.submit(call, call.name,
                   std::make_shared<const std::vector<Footprint>>(std::move(footprints)));
    if (makes_host_wait(call, to, from, extent)) streams.host_awaits(streams.end_of(call.stream));
}

/// The name of a kernel's buffer that has this size, or nothing.
std::string buffer_sized(const Memory& memory, std::int64_t bytes) {
    for (const AllocationPointer& other : memory.slots())
        if (other && other->size_bytes == bytes && !other->usage.name.empty())
            return other->usage.name;
    return "";
}

/// Taking the start of a result is no mistake in itself, so this only keeps the evidence.
void note_copy_back(Machine& machine, const Call& call, const Side& to, const Side& from,
                    Extent extent) {
    constexpr std::int64_t min_cells = 64; // below this, a row or a cell often has such a size
    Allocation& result = *from.allocation;
    const std::int64_t cells = result.size_bytes / result.usage.cell_bytes();
    const std::int64_t bytes = extent.line_bytes;
    std::string sized_like = buffer_sized(machine.memory, bytes);
    const bool suspect =
        bytes == cells || bytes == cells * std::int64_t{sizeof(float)} || !sized_like.empty();
    if (is_device(to) || extent.two_dimensional || from.offset_bytes != 0 || !suspect ||
        bytes >= result.size_bytes || cells < min_cells || !result.writer ||
        result.writer->unwritten_cells != 0) {
        result.copied_otherwise = true;
        return;
    }
    const std::int64_t room = to.allocation ? to.allocation->size_bytes - to.offset_bytes
                                            : size_of(machine.child.room(host_address(to, 0)));
    if (room >= result.size_bytes)
        result.short_copy = {
            {call.name, call.stack, 0, bytes}, room == result.size_bytes, std::move(sized_like)};
}

} // namespace

std::int64_t size_of(std::uint64_t word) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(word, absurd_bytes));
}

Side side_at(const Memory& memory, std::uint64_t address, std::uint64_t pitch_bytes) {
    address = memory.for_kernels(address);
    AllocationPointer allocation = memory.find(address);
    const std::int64_t offset = allocation ? byte_offset_of(address) : size_of(address);
    return {std::move(allocation), offset, size_of(pitch_bytes)};
}

Status copy(Machine& machine, const Call& call, Side to, Side from, Extent extent,
            Direction direction) {
    using enum Direction;
    if (extent.line_bytes == 0 || extent.lines == 0) return Status::success;
    if (direction > inferred) return Status::invalid_direction;
    for (Side* side : {&to, &from})
        if (extent.lines == 1 && side->pitch_bytes == 0) side->pitch_bytes = extent.line_bytes;
    const auto says_device = [&](Direction one_way) {
        return direction == inferred ? std::optional<bool>()
                                     : direction == one_way || direction == on_device;
    };
    Status status = check_side(machine, call, Access::write, to, extent, says_device(to_device));
    if (status == Status::success)
        status = check_side(machine, call, Access::read, from, extent, says_device(to_host));
    if (status != Status::success) return status;
    if (span_bytes(to, extent) > size_of(device_memory_bytes) && !to.allocation && !from.allocation)
        return Status::invalid_value;

    const std::int64_t readable = usable_bytes(machine, call, Access::read, from, extent);
    const std::int64_t writable = usable_bytes(machine, call, Access::write, to, extent);
    remember(machine.mistakes, call, Access::read, from, extent);
    remember(machine.mistakes, call, Access::write, to, extent);

    Content payload = gather(machine, from, extent, readable);
    if (is_device(from) && !is_device(to)) {
        if (machine.junk_copied_back) {
            fill_gaps(payload, *machine.junk_copied_back);
        } else if (const Gap gap = gap_in(payload, from, extent); gap.cells > 0) {
            machine.mistakes.copied_back_unwritten(call, *from.allocation, gap);
            machine.launches.blame_writer(*from.allocation);
        }
    }
    if (is_device(from)) note_copy_back(machine, call, to, from, extent);
    scatter(machine, to, extent, writable, payload);
    submit(machine, call, to, &from, extent);
    return Status::success;
}

Status fill(Machine& machine, const Call& call, Side to, std::byte value, Extent extent) {
    if (extent.line_bytes == 0 || extent.lines == 0) return Status::success;
    if (extent.lines == 1) to.pitch_bytes = extent.line_bytes;
    const Status status = check_side(machine, call, Access::write, to, extent, true);
    if (status != Status::success) return status;
    remember(machine.mistakes, call, Access::write, to, extent);
    const auto bytes = static_cast<std::size_t>(extent.lines * extent.line_bytes);
    scatter(machine, to, extent, usable_bytes(machine, call, Access::write, to, extent),
            {std::vector(bytes, value)});
    submit(machine, call, to, nullptr, extent);
    return Status::success;
}

void judge_transfers(Mistakes& mistakes, Allocation& allocation) {
    const Usage& usage = allocation.usage;
    if (usage.type_bytes == 0) return;
    const std::int64_t whole_bytes =
        allocation.pitch_bytes > 0 ? allocation.line_bytes : allocation.size_bytes;
    for (const Transfer& transfer : std::exchange(allocation.unjudged, {})) {
        const bool members = transfer.end_bytes - transfer.start_bytes < usage.type_bytes;
        if (transfer.end_bytes % usage.type_bytes != 0 &&
            !(usage.record && (members || transfer.end_bytes == whole_bytes)))
            mistakes.ends_inside_element(transfer, allocation);
    }
}

void judge_remains(Machine& machine, Allocation& allocation) {
    judge_transfers(machine.mistakes, allocation);
    if (allocation.short_copy && !allocation.copied_otherwise)
        machine.mistakes.copied_back_short(*allocation.short_copy, allocation);
    if (!allocation.host_visible() || !allocation.touched()) return;
    const Side whole{.allocation = machine.memory.find(allocation.address())};
    const Gap gap = gap_in(*allocation.snapshot(), whole, {allocation.size_bytes});
    if (gap.cells == 0) return;
    machine.mistakes.left_unwritten(allocation, gap);
    machine.launches.blame_writer(allocation);
}

} // namespace gridlens::host
