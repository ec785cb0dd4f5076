// The full path of a memory access: every check and every record, for any address.
#pragma once

#include "kernels/recorder/quick.cuh"
#include "kernels/recorder/races.cuh"

namespace gridlens::recorder {

__device__ inline std::uint32_t memory_of(Address address) {
    const std::uint32_t buffer = window_of(address) - first_buffer_window;
    const std::uint32_t region = window_of(address) - first_region_window;
    if (buffer < plan.buffers) return buffer;
    return region < plan.regions ? plan.buffers + region : no_memory;
}

/// Where a memory really starts, for this thread.
__device__ inline char* data_of(const Memory& memory, Thread& thread) {
    if (memory.kind == Memory::shared) return block_bytes + memory.data_at;
    if (memory.kind == Memory::local) return reinterpret_cast<char*>(&thread) + memory.data_at;
    return array_at<char>(memory.data_at);
}

__device__ inline Word load_part(const volatile void* from, unsigned bytes) {
    if (bytes == 4) return *static_cast<const volatile std::uint32_t*>(from);
    if (bytes == 8) return *static_cast<const volatile Word*>(from);
    if (bytes == 2) return *static_cast<const volatile std::uint16_t*>(from);
    return *static_cast<const volatile std::uint8_t*>(from);
}

__device__ inline void fence(Thread& thread) {
    thread.fenced = true;
    __threadfence();
}

/// Returns the marks that the element had.
__device__ inline std::uint8_t add_marks(const Memory& memory, std::int64_t element,
                                         std::uint8_t marks) {
    const Address at = memory.marks_at + element;
    const std::uint8_t old = live(*array_at<std::uint8_t>(at));
    if ((old & marks) == marks) return old;
    const unsigned shift = at % 4 * 8;
    return atomicOr(array_at<unsigned>(at - at % 4), unsigned{marks} << shift) >> shift;
}

/// Lanes that store one value to one place in one instruction make one access, which the lowest
/// leads.
enum class Unison : std::uint8_t { alone, leads, follows };

/// Judges one access by one thread, a component at a time.
class Judge {
public:
    __device__ Judge(Thread& thread, Site site, Address address, std::uint32_t memory,
                     Unison unison)
        : thread_(thread), site_(site), index_(memory), unison_(unison),
          offset_(byte_offset_of(address)) {}

    /// Returns a bit for each component that may take place.
    __device__ unsigned run() {
        if ((offset_ & (site_.alignment_bytes - 1)) != 0) fault(Trouble::misaligned);
        if ((offset_ & (site_.part_bytes - 1)) != 0) return 0;
        unsigned allowed = 0;
#pragma unroll 1
        for (unsigned part = 0; part * site_.part_bytes < site_.bytes; ++part) {
            continues_element_ = part != 0 && offset_ != first_element() << memory().element_shift;
            allowed |= unsigned{judge_part()} << part;
            offset_ += site_.part_bytes;
        }
        if (in_buffer() && memory().shadow_at != 0) note_repeatable(offset_ - site_.bytes, allowed);
        return allowed;
    }

private:
    __device__ const Memory& memory() const { return plan.memories[index_]; }
    __device__ bool has(Site::Flag flag) const { return (site_.flags & flag) != 0; }
    __device__ bool in_buffer() const { return index_ < plan.buffers; }
    __device__ std::int64_t first_element() const { return offset_ >> memory().element_shift; }
    __device__ std::int64_t last_element() const {
        return (offset_ + site_.part_bytes - 1) >> memory().element_shift;
    }

    /// However many components are at fault, an access counts once.
    __device__ void fault(Trouble trouble, Witness other = {}) {
        const unsigned bit = 1U << static_cast<unsigned>(trouble);
        if ((reported_ & bit) == 0)
            report(thread_.id, trouble, site_.instruction, index_, offset_, other);
        reported_ |= bit;
    }

    __device__ void stray(Trouble trouble) {
        fault(trouble);
        if (in_buffer())
            record_of(thread_).deeds |= has(Site::writes) ? deed::stray_write : deed::stray_read;
    }

    __device__ bool judge_part() {
        const Memory::Kind kind = memory().kind;
        if (has(Site::writes) && in_buffer()) record_store();
        const bool refused = (kind == Memory::constant && has(Site::writes)) ||
                             (kind == Memory::local && has(Site::reads) && has(Site::writes));
        if (refused || offset_ < 0 || offset_ + site_.part_bytes > memory().size_bytes) {
            stray(Trouble::out_of_bounds);
            if (in_buffer()) mark_margin();
            return false;
        }
        if (kind == Memory::local && !has(Site::writes) &&
            looks_unset(load_part(data_of(memory(), thread_) + offset_, site_.part_bytes), offset_,
                        site_.part_bytes))
            fault(Trouble::uninitialized);
        if (kind == Memory::local || kind == Memory::constant) return true;
        if (kind == Memory::shared && plan.quick_shared) {
            if (!prove_quickly()) stop(Stop::needs_exact_shared);
            return true;
        }
        if (kind == Memory::global && memory().shadow_at == 0 && has(Site::writes)) {
            stop(Stop::needs_shadow, index_);
            return false;
        }
        if (in_buffer()) record_elements();
        if ((kind == Memory::shared || memory().shadow_at != 0) && unison_ != Unison::follows)
            find_races();
        return true;
    }

    __device__ void note_repeatable(std::uint64_t offset, unsigned allowed) {
        const bool plain = allowed != 0 && reported_ == 0 && unison_ == Unison::alone &&
                           offset <= UINT32_MAX && (has(Site::writes) || memory().reads_at == 0);
        thread_.repeatable[has(Site::writes)] = plain ? footprint(site_, index_, offset) : 0;
    }

    __device__ void record_store() {
        const std::int64_t element = first_element();
        if (thread_.stores == 0) {
            record_of(thread_).buffer = index_;
            record_of(thread_).element = element;
        }
        count_stores(thread_, static_cast<int>(last_element() - element) + !continues_element_);
    }

    __device__ void mark_margin() {
        const std::int64_t elements = memory().size_bytes >> memory().element_shift;
        const std::int64_t margin = memory().margin_elements;
#pragma unroll 1
        for (std::int64_t element = first_element(); element <= last_element(); ++element)
            if (element < 0 ? element >= -margin
                            : element >= elements && element < elements + margin)
                add_marks(memory(), element, has(Site::writes) ? mark::written : mark::read);
    }

    __device__ void record_elements() {
        const Memory& buffer = memory();
        const bool reads = has(Site::reads);
        const bool writes = has(Site::writes);
        const std::uint8_t marks = (reads ? mark::read : 0) | (writes ? mark::written : 0) |
                                   (reads && writes ? mark::atomic : 0);
#pragma unroll 1
        for (std::int64_t element = first_element() + continues_element_; element <= last_element();
             ++element) {
            const std::uint8_t old = add_marks(buffer, element, marks);
            if ((old & padding_mark) != 0)
                stray(Trouble::padding);
            else if (writes && buffer.read_only)
                fault(Trouble::input_overwritten);
            if (has(Site::needs_old_value) && (old & mark::written) == 0 &&
                buffer.uninitialized_at != 0 &&
                array_at<std::uint8_t>(buffer.uninitialized_at)[element] != 0) {
                add_marks(buffer, element, mark::read_uninitialized);
                fault(Trouble::uninitialized);
            }
            if (reads && buffer.reads_at != 0)
                atomicAdd(array_at<unsigned>(buffer.reads_at) + element, 1);
            if (!writes) continue;
            if (status().stored[index_] == 0) status().stored[index_] = 1;
            atomicAdd(array_at<unsigned>(buffer.writes_at) + element, 1);
            atomicMin(array_at<unsigned>(buffer.lowest_writer_at) + element, thread_.id);
            // Signed, so that no_thread is below every thread.
            atomicMax(array_at<int>(buffer.highest_writer_at) + element, int(thread_.id));
        }
    }

    __device__ bool prove_quickly() const {
        if (site_.part_bytes < 4 ||
            (has(Site::writes) && (has(Site::reads) || has(Site::not_shared))))
            return false;
        bool proven = true;
#pragma unroll 1
        for (std::uint32_t word = 0; word < site_.part_bytes; word += 4) {
            const std::uint32_t at = memory().data_at + offset_ + word;
            proven &= has(Site::writes) ? proves_write(at, thread_.stamp)
                                        : proves_read(at, thread_.stamp);
        }
        return proven;
    }

    __device__ Slot slot() const {
        // A volatile store after a fence is a flag. One without is the old warp-synchronous style,
        // which is a race on any GPU that schedules lanes one by one.
        const bool atomic =
            has(Site::is_volatile)
                ? has(Site::reads) || thread_.fenced
                : has(Site::atomic) && (!has(Site::for_block) || memory().kind == Memory::shared);
        if (has(Site::writes)) return atomic ? atomic_writes : plain_write;
        return atomic ? atomic_reads : plain_reads;
    }

    __device__ void find_races() {
        const unsigned shift = memory().granule_shift;
        if (site_.part_bytes < 1U << shift) return stop(Stop::needs_byte_granules, index_);
        const bool shared = memory().kind == Memory::shared;
        Word* const shadow = array_at<Word>(memory().shadow_at + (shared ? block().shadow_at : 0));
        const Access access = Access::by(thread_, site_.instruction, unison_ == Unison::leads);
#pragma unroll 1
        for (std::int64_t at = offset_; at < offset_ + site_.part_bytes; at += 1 << shift) {
            const auto [rival, unwritten] =
                track(shadow + (at >> shift) * plan.shadow_words, slot(), access, thread_, shared);
            if (rival.word != 0) {
                fault(Trouble::race, {rival.thread(), rival.instruction()});
                if (in_buffer()) mark_raced(at, 1 << shift);
                if (shared) record_of(thread_).deeds |= deed::shared_race;
            }
            if (!shared || !unwritten || !has(Site::needs_old_value)) continue;
            if (thread_.exits == 0)
                fault(Trouble::uninitialized);
            else
                fault(Trouble::lost_writer, witness_at(thread_, thread_.first_exit));
        }
    }

    __device__ void mark_raced(std::int64_t at, int bytes) const {
        const unsigned shift = memory().element_shift;
#pragma unroll 1
        for (std::int64_t element = at >> shift; element <= (at + bytes - 1) >> shift; ++element)
            add_marks(memory(), element, mark::raced);
    }

    Thread& thread_;
    Site site_;
    std::uint32_t index_;
    Unison unison_;
    std::int64_t offset_;            ///< of the component at hand
    bool continues_element_ = false; ///< the last component began it, as in doubles moved as words
    unsigned reported_ = 0;
};

/// Two floats or two halves may be moved as one number, of which only the first is inside. Such an
/// access is judged and made element by element.
__device__ inline std::uint8_t part_bytes_for(Site site, const Memory& memory,
                                              std::int64_t offset) {
    const std::uint64_t inside = memory.size_bytes - offset;
    const bool straddles = inside < site.bytes && (inside & (site.part_bytes - 1)) != 0;
    const bool updates = (site.flags & Site::reads) != 0 && (site.flags & Site::writes) != 0;
    if (!straddles || updates || memory.kind == Memory::constant ||
        (offset & (site.part_bytes - 1)) != 0)
        return site.part_bytes;
    return min(int{site.part_bytes}, 1 << memory.element_shift);
}

struct Verdict {
    char* pointer;       ///< where the access really goes
    unsigned part_bytes; ///< of one component
    unsigned allowed;    ///< a bit for each component that may take place
};

static __device__ Verdict judge_access(Thread& thread, Site site, Address address, Unison unison) {
    Verdict verdict{nullptr, site.part_bytes, 0};
    const std::uint32_t memory = memory_of(address);
    if (memory == no_memory) {
        report(thread.id, Trouble::out_of_bounds, site.instruction, no_memory, address);
    } else {
        const std::int64_t offset = byte_offset_of(address);
        site.part_bytes = part_bytes_for(site, plan.memories[memory], offset);
        verdict = {data_of(plan.memories[memory], thread) + offset, site.part_bytes,
                   Judge(thread, site, address, memory, unison).run()};
    }
    if ((site.flags & Site::releases) != 0) fence(thread);
    return verdict;
}

/// A function that is called through a pointer saves the registers that it uses. Called directly it
/// would take them all, and the kernel's hottest loops would keep their variables in memory.
static __device__ auto* volatile judge = judge_access;

} // namespace gridlens::recorder
