#include "core/host/mistakes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "core/host/size_spelling.hpp"

namespace gridlens::host {
namespace {

constexpr const char* column_order_hint = "cuBLAS keeps matrices in column order: the leading "
                                          "dimension is the step from one column to the next.";

FindingKind outside(Access access) {
    return access == Access::read ? FindingKind::out_of_bounds_read
                                  : FindingKind::out_of_bounds_write;
}

FindingKind in_padding(Access access) {
    return access == Access::read ? FindingKind::padding_read : FindingKind::padding_write;
}

std::string_view verb(Access access) { return access == Access::read ? "reads" : "writes"; }

std::string byte_words(std::int64_t bytes) { return counted(bytes, "byte"); }

/// What went wrong with the size of a short copy, or nothing if it may be meant. The first half or
/// quarter of a result is a fair thing to want, so only the size's spelling can tell.
std::optional<std::string> slip_in_size(const ShortCopy& copy, const Allocation& result,
                                        const SourceLine& where) {
    const std::int64_t cell_bytes = result.usage.cell_bytes();
    const std::int64_t cells = result.size_bytes / cell_bytes;
    const std::int64_t bytes = copy.transfer.end_bytes;
    const std::optional<std::string> unit = sizeof_in_copy(where, copy.transfer.call);
    if (bytes == cells * std::int64_t{sizeof(float)} && (unit == "float" || unit == "int"))
        return fmt::format("The size is counted in sizeof({}).", *unit);
    if (!copy.host_fits_whole) return std::nullopt;
    if (bytes == cells && cell_bytes > 2 && !unit) return "Sizes are in bytes.";
    const Layout& layout = result.writer->layout;
    if (!copy.sized_like.empty() && layout.rank() == 2 && bytes > layout.pitch_bytes() &&
        bytes % layout.pitch_bytes() != 0)
        return fmt::format("That is the size of {}.", copy.sized_like);
    return std::nullopt;
}

} // namespace

void Mistakes::add(Finding finding, std::string memory) {
    if (memory.empty()) memory = finding.memory;
    if (known_.emplace(finding.kind, finding.where, std::move(memory)).second)
        execution_.host.findings.push_back(std::move(finding));
}

void Mistakes::add(FindingKind kind, const Stack& at, const Allocation* allocation,
                   std::string message, std::int64_t count) {
    add({.kind = kind,
         .count = static_cast<std::uint64_t>(count),
         .memory = allocation != nullptr ? allocation->usage.name : "",
         .where = lines_.of(at),
         .message = std::move(message)},
        allocation != nullptr ? memory_words(*allocation) : "");
}

void Mistakes::note(std::string text) {
    constexpr std::size_t max_notes = 32;
    std::vector<std::string>& notes = execution_.host.notes;
    if (notes.size() < max_notes && std::ranges::find(notes, text) == notes.end())
        notes.push_back(std::move(text));
}

std::string Mistakes::line_words(const Stack& stack) {
    const SourceLine where = lines_.of(stack);
    if (where.line == 0) return "an unknown line";
    return execution_.sources.size() == 1 ? fmt::format("line {}", where.line) : to_string(where);
}

std::string Mistakes::memory_words(const Allocation& allocation) {
    if (!allocation.usage.name.empty()) return allocation.usage.name;
    return "the buffer allocated at " + line_words(allocation.allocated);
}

std::string Mistakes::gap_words(const Allocation& allocation, Gap gap) {
    const std::string name = memory_words(allocation);
    if (!allocation.writer)
        return fmt::format("{} of {} that nothing wrote: no kernel has stored to it",
                           counted(gap.cells, allocation.usage.type_bytes > 0 ? "cell" : "byte"),
                           name);
    const Layout& layout = allocation.writer->layout;
    const std::int64_t element = gap.first_byte / allocation.usage.cell_bytes();
    const std::string first =
        layout.type == ElementType::opaque
            ? fmt::format("{}[{}]", name, element)
            : cell_words({name, layout}, layout.cell_at(gap.first_byte / bytes_of(layout.type)));
    return fmt::format("{} of {} that {} did not write. The first is {}",
                       counted(gap.cells, "cell"), name, allocation.writer->kernel, first);
}

void Mistakes::past_device_buffer(const Call& call, Access access, const Allocation& allocation,
                                  std::int64_t offset_bytes, std::int64_t span_bytes) {
    const std::string from =
        offset_bytes == 0 ? "" : fmt::format(" from byte {} on", number_words(offset_bytes));
    add(outside(access), call.stack, &allocation,
        fmt::format("{} {} {}{}, but {} has only {}. The call fails and does nothing.", call.name,
                    verb(access), byte_words(span_bytes), from, memory_words(allocation),
                    number_words(allocation.size_bytes)));
}

void Mistakes::past_host_array(const Call& call, Access access, std::int64_t span_bytes,
                               std::int64_t pitch_bytes, std::int64_t room_bytes) {
    const std::string hint =
        pitch_bytes >= span_bytes
            ? ""
            : fmt::format(" The host's pitch is given as {}; for a dense array it is the length of "
                          "a row in bytes.",
                          number_words(pitch_bytes));
    add(outside(access), call.stack, nullptr,
        fmt::format("{} {} {} of a host array that has at most {}.{}", call.name, verb(access),
                    byte_words(span_bytes), number_words(room_bytes), hint));
}

void Mistakes::used_after_free(const Call& call, Access access, const Allocation& allocation) {
    add(outside(access), call.stack, &allocation,
        fmt::format("{} {} {}, which was freed at {}.", call.name, verb(access),
                    memory_words(allocation), line_words(*allocation.freed)));
}

void Mistakes::wrong_pitch(const Call& call, Access access, const Allocation& allocation,
                           std::int64_t pitch_bytes) {
    add(in_padding(access), call.stack, &allocation,
        fmt::format("{} is given a pitch of {}, but the rows of {} lie {} apart. Pass the pitch "
                    "that cudaMallocPitch returned.",
                    call.name, byte_words(pitch_bytes), memory_words(allocation),
                    byte_words(allocation.pitch_bytes)));
}

void Mistakes::wrong_leading_dimension(const Call& call, Access access,
                                       const Allocation& allocation, std::string_view parameter,
                                       std::int64_t given, std::int64_t element_bytes) {
    add(in_padding(access), call.stack, &allocation,
        fmt::format("{} is given {} = {}, but the columns of {} lie {} apart. The leading "
                    "dimension is the pitch divided by the size of an element.",
                    call.name, parameter, given, memory_words(allocation),
                    counted(allocation.pitch_bytes / element_bytes, "element")));
}

void Mistakes::matrix_past_buffer(const Call& call, Access access, const Allocation& allocation,
                                  std::string_view parameter, const Layout& matrix,
                                  std::int64_t room_elements) {
    add(outside(access), call.stack, &allocation,
        fmt::format("{} is given {} of {}, which lie {} = {} apart, but {} has only {}. {}",
                    call.name, counted(matrix.columns(), "column"),
                    counted(matrix.rows(), "element"), parameter, matrix.pitch_elements,
                    memory_words(allocation), counted(room_elements, "element"),
                    column_order_hint));
}

void Mistakes::into_padding(const Call& call, Access access, const Allocation& allocation,
                            std::int64_t line_bytes) {
    add(in_padding(access), call.stack, &allocation,
        fmt::format("{} {} up to byte {} of each row, but the rows of {} hold only {}.", call.name,
                    verb(access), number_words(line_bytes), memory_words(allocation),
                    byte_words(allocation.line_bytes)));
}

void Mistakes::dense_copy_of_pitched(const Call& call, Access access,
                                     const Allocation& allocation) {
    add(in_padding(access), call.stack, &allocation,
        fmt::format("{} {} {} as if it were dense, but its rows hold {} and lie {} apart. Use the "
                    "2D form of the call, with the pitch.",
                    call.name, verb(access), memory_words(allocation),
                    byte_words(allocation.line_bytes), number_words(allocation.pitch_bytes)));
}

void Mistakes::ends_inside_element(const Transfer& transfer, const Allocation& allocation) {
    const Usage& usage = allocation.usage;
    add(FindingKind::partial_copy, transfer.stack, &allocation,
        fmt::format("{} covers {} and ends inside element {} of {}, where each {} takes {}. The "
                    "size must be a count times sizeof({}).",
                    transfer.call, byte_words(transfer.end_bytes - transfer.start_bytes),
                    number_words(transfer.end_bytes / usage.type_bytes), memory_words(allocation),
                    usage.type, byte_words(usage.type_bytes), usage.type));
}

void Mistakes::copied_back_unwritten(const Call& call, const Allocation& allocation, Gap gap) {
    add(FindingKind::unwritten, call.stack, &allocation,
        fmt::format("{} copies back {}.", call.name, gap_words(allocation, gap)), gap.cells);
}

void Mistakes::copied_back_short(const ShortCopy& copy, const Allocation& allocation) {
    const Transfer& transfer = copy.transfer;
    const std::string words =
        fmt::format("copies back {} of the {} of {}, and nothing takes the rest.",
                    number_words(transfer.end_bytes), byte_words(allocation.size_bytes),
                    memory_words(allocation));
    const std::string whole =
        fmt::format("All of it takes {} * sizeof({}).",
                    allocation.size_bytes / allocation.usage.cell_bytes(), allocation.usage.type);
    if (const auto slip = slip_in_size(copy, allocation, lines_.of(transfer.stack)))
        add(FindingKind::partial_copy, transfer.stack, &allocation,
            fmt::format("{} {} {} {}", transfer.call, words, *slip, whole));
    else
        note(
            fmt::format("{} at {} {} {}", transfer.call, line_words(transfer.stack), words, whole));
}

void Mistakes::left_unwritten(const Allocation& managed, Gap gap) {
    add(FindingKind::unwritten, managed.allocated, &managed,
        fmt::format("The host is left with {}.", gap_words(managed, gap)), gap.cells);
}

void Mistakes::kernel_read_unwritten(const Call& call, std::string_view kernel,
                                     const Allocation& allocation) {
    add(FindingKind::unwritten, call.stack, &allocation,
        fmt::format("{} takes cells of {} that {} did not write.", kernel, memory_words(allocation),
                    allocation.writer->kernel));
}

void Mistakes::filled_short(std::string_view kernel, const Allocation& allocation) {
    const Transfer& fill = *allocation.last_fill;
    const bool pitched = allocation.pitch_bytes > 0;
    add(FindingKind::uninitialized_read, fill.stack, &allocation,
        fmt::format("{} fills {} of the {} of {}{}, and {} then reads what it left out. Sizes are "
                    "in bytes.",
                    fill.call, number_words(fill.end_bytes - fill.start_bytes),
                    byte_words(pitched ? allocation.line_bytes : allocation.size_bytes),
                    pitched ? "a row of " : "", memory_words(allocation), kernel));
}

void Mistakes::host_pointer_in_kernel(const Call& call, FindingKind kind, std::string_view kernel,
                                      std::string_view parameter, bool null) {
    add({.kind = kind,
         .count = 1,
         .memory = std::string(parameter),
         .where = lines_.of(call.stack),
         .message = fmt::format("{} is given {} as {}. A kernel needs memory from cudaMalloc or "
                                "cudaMallocManaged.",
                                kernel, null ? "a null pointer" : "a host pointer", parameter)});
}

void Mistakes::stored_host_pointer(const Call& call, FindingKind kind, std::string_view kernel,
                                   const Allocation& holder) {
    add(kind, call.stack, &holder,
        fmt::format("{} follows a host pointer that is stored in {}. A copy of a pointer is no "
                    "copy of what it points to: allocate that on the device too, and store the "
                    "device pointer.",
                    kernel, memory_words(holder)));
}

void Mistakes::host_used_device_pointer(const Call& call, const Allocation& allocation) {
    const std::string why = allocation.freed ? "which was freed at " + line_words(*allocation.freed)
                            : allocation.host_visible()
                                ? "past its end"
                                : "which is device memory: copy it with cudaMemcpy";
    add(FindingKind::out_of_bounds_read, call.stack, &allocation,
        fmt::format("Host code touches {}, {}.", memory_words(allocation), why));
}

void Mistakes::host_did_not_wait(const Call& call, const Allocation& allocation,
                                 const Racer& work) {
    const bool reads = work.access == Access::read;
    add(FindingKind::write_race, call.stack, &allocation,
        fmt::format("Host code {} {} while {} at {} may still be {} it. Wait for that first, with "
                    "cudaDeviceSynchronize() or cudaStreamSynchronize().",
                    reads ? "writes" : "touches", memory_words(allocation), work.name,
                    line_words(work.stack), reads ? "reading" : "writing"));
}

void Mistakes::timed_without_waiting(const Call& call) {
    add(FindingKind::invalid_call, call.stack, nullptr,
        fmt::format(
            "{} is given an event that may not have come yet, so it fails and sets no time. "
            "Call cudaEventSynchronize() first.",
            call.name));
}

void Mistakes::streams_race(const Allocation& allocation, const Racer& later,
                            const Racer& earlier) {
    add(FindingKind::write_race, later.stack, &allocation,
        fmt::format("{} {} cells of {} that {} at {} {} in another stream, and nothing makes it "
                    "wait. Use one stream for both, or cudaStreamWaitEvent().",
                    later.name, verb(later.access), memory_words(allocation), earlier.name,
                    line_words(earlier.stack), verb(earlier.access)));
}

void Mistakes::wrong_direction(const Call& call, Access access, bool said_device) {
    add(FindingKind::invalid_call, call.stack, nullptr,
        fmt::format("{} needs {} pointer as its {}, and is given {} one. The destination comes "
                    "first, and the direction must agree with both pointers.",
                    call.name, said_device ? "a device" : "a host",
                    access == Access::read ? "source" : "destination",
                    said_device ? "a host or null" : "a device or null"));
}

void Mistakes::pitch_below_width(const Call& call, std::int64_t pitch_bytes,
                                 std::int64_t line_bytes) {
    add(FindingKind::invalid_call, call.stack, nullptr,
        fmt::format("{} is given a pitch of {} for rows of {}. Both are in bytes, and the pitch "
                    "cannot be the smaller. The call fails and does nothing.",
                    call.name, number_words(pitch_bytes), byte_words(line_bytes)));
}

void Mistakes::not_a_symbol(const Call& call) {
    add(FindingKind::invalid_call, call.stack, nullptr,
        fmt::format("{} needs a __device__ or __constant__ variable itself, not its address or its "
                    "name in quotes.",
                    call.name));
}

void Mistakes::bad_release(const Call& call, const Allocation* allocation) {
    add(FindingKind::invalid_call, call.stack, allocation,
        allocation != nullptr && allocation->freed
            ? fmt::format("{} frees {}, which was already freed at {}.", call.name,
                          memory_words(*allocation), line_words(*allocation->freed))
            : fmt::format("{} is given a pointer that the matching allocation call did not return.",
                          call.name));
}

void Mistakes::released_given(const Call& call, const Allocation& allocation) {
    add(FindingKind::invalid_call, call.stack, &allocation,
        fmt::format("{} frees {}, which belongs to the function's caller.", call.name,
                    memory_words(allocation)));
}

void Mistakes::refused_call(const Call& call, std::string_view demand) {
    add(FindingKind::invalid_call, call.stack, nullptr,
        fmt::format("{} needs {}. The call fails and does nothing.", call.name, demand));
}

void Mistakes::wrong_pointer_mode(const Call& call, bool says_device) {
    add(FindingKind::invalid_call, call.stack, nullptr,
        fmt::format("{} looks for alpha and beta on the {}, as its handle's pointer mode says, but "
                    "they lie on the {}. cublasSetPointerMode() changes the mode.",
                    call.name, says_device ? "device" : "host", says_device ? "host" : "device"));
}

void Mistakes::bad_argument(const Call& call, std::string_view parameter, std::int64_t given,
                            std::int64_t least) {
    add(FindingKind::invalid_call, call.stack, nullptr,
        fmt::format("{} is given {} = {}, which must be at least {}. The call fails and does "
                    "nothing.{}",
                    call.name, parameter, given, least,
                    parameter.starts_with("ld") ? std::string(" ") + column_order_hint : ""));
}

} // namespace gridlens::host
