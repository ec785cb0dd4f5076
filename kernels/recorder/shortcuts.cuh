// Shortcuts for the loads and stores whose memory the engine can guess. The first comparison also
// tests the guess, and whatever is not plainly harmless goes on to the full path.
//
// A call would cost more than the checks, and the driver inlines only the smallest functions. So
// the engine pastes a shortcut's body in at each access, and operands pass in the kernel's own
// registers.
#pragma once

#include <type_traits>

#include "kernels/recorder/memory_calls.cuh"

namespace gridlens::recorder {

template <typename Marks>
inline constexpr auto all_read = static_cast<Marks>(0x01010101U * mark::read);

template <unsigned bytes>
class Shortcut {
public:
    __device__ Shortcut() {
        asm volatile("mov.b64 %0, %%thread;" : "=l"(thread_));
        asm volatile("mov.b64 %0, %%site;" : "=l"(site_));
        asm volatile("mov.b64 %0, %%address;" : "=l"(address_));
        asm volatile("mov.b64 %0, %%offset;" : "=l"(offset_));
        asm volatile("mov.b32 %0, %%memory;" : "=r"(index_));
        asm volatile("mov.b32 %0, %%stamp;" : "=r"(stamp_));
        __builtin_assume(__isLocal(thread_));
        memory_ = &plan.memories[index_];
    }

    /// For global memory that nothing writes, or a load that the thread has just made. `Marks`
    /// spans the marks of the elements that it reads.
    template <typename Marks>
    __device__ void load_global() const {
        if (is_plain()) {
            Marks& marks = *array_at<Marks>(memory_->marks_at + offset() / (bytes / sizeof(Marks)));
            const Marks old = marks;
            give(*array_at<const Words>(memory_->data_at + offset()));
            if (__builtin_expect(old == all_read<Marks>, 1)) return;
            if (old == 0) return void(marks = all_read<Marks>);
        } else if (repeats(false)) {
            Words loaded;
            for (unsigned word = 0; word < bytes / 4; ++word)
                loaded.words[word] = global_word(word);
            return give(loaded);
        }
        load_in_full();
    }

    /// For a store to where the thread has just stored, which need only be counted.
    template <typename Marks>
    __device__ void store_global() const {
        // A lane that is new to its place may store in unison with one that is not.
        if (!__all_sync(__activemask(), repeats(true))) return store_in_full();
        const Words stored = take<Words>();
        for (unsigned word = 0; word < bytes / 4; ++word) global_word(word) = stored.words[word];
        unsigned* const writes =
            array_at<unsigned>(memory_->writes_at) + offset() / (bytes / sizeof(Marks));
        for (unsigned element = 0; element < sizeof(Marks); ++element)
            atomicAdd(writes + element, 1);
        count_stores(*thread_, sizeof(Marks));
    }

    __device__ void load_local() const {
        if (!is_plain() || !gives_no(junk_word, local_words())) load_in_full();
    }

    __device__ void store_local() const {
        if (!is_plain()) return store_in_full();
        local_words() = take<Words>();
    }

    __device__ void load_shared() const {
        if (is_plain()) {
            give(shared_words());
            if (proves<proves_read>()) return;
        }
        load_in_full();
    }

    __device__ void load_quiet() const {
        if (!is_plain() || !gives_no(memory_->junk, shared_words())) load_in_full();
    }

    // A long launch hurries: these two have no branch to the full path, so that a loop's loads can
    // overlap. Whatever would have needed it raises a doubt, and the launch then runs again.

    template <typename Marks>
    __device__ void hurry_global() const {
        const bool plain = is_plain();
        const std::uint32_t at = plain ? offset() : 0;
        Marks& marks = *array_at<Marks>(memory_->marks_at + at / (bytes / sizeof(Marks)));
        const Marks old = __ldg(&marks); // if it is stale, the mark is only set once more
        give(__ldg(array_at<const Vector>(memory_->data_at + at)));
        if ((old & all_read<Marks>) != all_read<Marks>) marks = old | all_read<Marks>;
        doubt_unless(plain & ((old & ~all_read<Marks>) == 0));
    }

    __device__ void hurry_quiet() const {
        const bool plain = is_plain();
        const std::uint32_t at = memory_->data_at + (plain ? offset() : 0);
        doubt_unless(plain & gives_no(memory_->junk, *reinterpret_cast<Words*>(block_bytes + at)));
    }

    __device__ void store_shared() const {
        if (!is_plain()) return store_in_full();
        shared_words() = take<Words>();
        if (!proves<proves_write>()) stop(Stop::needs_exact_shared);
    }

private:
    struct alignas(bytes) Words {
        std::uint32_t words[bytes / 4];
    };

    using Vector =
        std::conditional_t<bytes == 4, unsigned, std::conditional_t<bytes == 8, uint2, uint4>>;

    __device__ std::uint32_t offset() const { return offset_; }
    __device__ std::uint32_t place() const { return memory_->data_at + offset(); }

    __device__ bool is_plain() const {
        const std::uint32_t stray =
            offset_ >> 32 | (offset() & (bit_cast<Site>(site_).alignment_bytes - 1));
        return __builtin_expect((stray == 0) & (offset() < (memory_->quick_bytes & ~(bytes - 1))),
                                1);
    }

    __device__ bool repeats(bool writes) const {
        return offset_ <= UINT32_MAX &&
               thread_->repeatable[writes] == footprint(bit_cast<Site>(site_), index_, offset());
    }

    __device__ volatile std::uint32_t& global_word(unsigned word) const {
        return array_at<std::uint32_t>(memory_->data_at + offset())[word];
    }

    __device__ Words& local_words() const {
        return *reinterpret_cast<Words*>(reinterpret_cast<char*>(thread_) + place());
    }

    __device__ Words& shared_words() const {
        return *reinterpret_cast<Words*>(block_bytes + place());
    }

    template <bool proof(std::uint32_t, std::uint32_t)>
    __device__ bool proves() const {
        bool proven = true;
        for (unsigned word = 0; word < bytes; word += 4) proven &= proof(place() + word, stamp_);
        return proven;
    }

    /// Hands the kernel what it loaded.
    template <typename T>
    __device__ static void give(T loaded) {
        Value value{};
        memcpy(&value, &loaded, sizeof loaded);
        asm volatile("mov.b64 %%low, %0; mov.b64 %%high, %1;" ::"l"(value.low), "l"(value.high));
    }

    /// The same, and says whether no word of it is `junk`.
    __device__ static bool gives_no(std::uint32_t junk, Words loaded) {
        give(loaded);
        bool set = true;
        for (const std::uint32_t word : loaded.words) set &= word != junk;
        return __builtin_expect(set, 1);
    }

    __device__ static void doubt_unless(bool sure) {
        asm volatile("setp.eq.or.u32 %%doubt, %0, 0, %%doubt;" ::"r"(std::uint32_t{sure}));
    }

    /// What the kernel stores.
    template <typename T>
    __device__ static T take() {
        Value value;
        asm volatile("mov.b64 %0, %%low; mov.b64 %1, %%high;" : "=l"(value.low), "=l"(value.high));
        T stored;
        memcpy(&stored, &value, sizeof stored);
        return stored;
    }

    __device__ void load_in_full() const { give(load(*thread_, site_, address_)); }

    __device__ void store_in_full() const {
        const Value value = take<Value>();
        store(*thread_, site_, address_, value.low, value.high);
    }

    Thread* thread_;
    Word site_;
    Address address_;
    std::uint64_t offset_; ///< from the start of the memory that was guessed
    std::uint32_t index_;
    const Memory* memory_;
    std::uint32_t stamp_;
};

// PTX has no templates, so each instance gets a plain name.
#define GRIDLENS_SHORTCUT(action, bytes)                                                           \
    extern "C" __device__ void shortcut_##action##_##bytes() { Shortcut<bytes>().action(); }
#define GRIDLENS_SHORTCUTS(action)                                                                 \
    GRIDLENS_SHORTCUT(action, 4) GRIDLENS_SHORTCUT(action, 8) GRIDLENS_SHORTCUT(action, 16)
#define GRIDLENS_GLOBAL_SHORTCUT(bytes, elements, Marks)                                           \
    extern "C" __device__ void shortcut_load_global_##bytes##_##elements() {                       \
        Shortcut<bytes>().load_global<Marks>();                                                    \
    }                                                                                              \
    extern "C" __device__ void shortcut_hurry_global_##bytes##_##elements() {                      \
        Shortcut<bytes>().hurry_global<Marks>();                                                   \
    }                                                                                              \
    extern "C" __device__ void shortcut_store_global_##bytes##_##elements() {                      \
        Shortcut<bytes>().store_global<Marks>();                                                   \
    }

GRIDLENS_SHORTCUTS(load_local)
GRIDLENS_SHORTCUTS(store_local)
GRIDLENS_SHORTCUTS(load_shared)
GRIDLENS_SHORTCUTS(load_quiet)
GRIDLENS_SHORTCUTS(hurry_quiet)
GRIDLENS_SHORTCUTS(store_shared)
GRIDLENS_GLOBAL_SHORTCUT(4, 1, std::uint8_t)
GRIDLENS_GLOBAL_SHORTCUT(4, 4, std::uint32_t)
GRIDLENS_GLOBAL_SHORTCUT(8, 1, std::uint8_t)
GRIDLENS_GLOBAL_SHORTCUT(8, 2, std::uint16_t)
GRIDLENS_GLOBAL_SHORTCUT(16, 2, std::uint16_t)
GRIDLENS_GLOBAL_SHORTCUT(16, 4, std::uint32_t)

} // namespace gridlens::recorder
