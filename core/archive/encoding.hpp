// How values lie in a saved run. Numbers are little-endian and as wide as their type, a sequence
// has its length first, and an optional a flag.
#pragma once

#include <bit>
#include <concepts>
#include <map>

#include "core/archive/container.hpp"
#include "core/engine/limits.hpp"

namespace gridlens::archive {

static_assert(std::endian::native == std::endian::little);

/// Every pattern of its bytes is a value.
template <typename T>
concept Raw = (std::is_arithmetic_v<T> && !std::same_as<T, bool>) || std::is_enum_v<T>;

/// `Format` has a static fields() for each struct, which names its members in their order.
template <typename Format>
class Writer {
public:
    explicit Writer(Packer& packer) : packer_(packer) {}

    void operator()(const auto&... items) { (write(items), ...); }

private:
    void write_block(const auto& items) {
        write(std::uint64_t{items.size()});
        packer_.put(std::as_bytes(std::span(items.data(), items.size())));
    }

    void write(bool flag) { write(static_cast<std::uint8_t>(flag)); }
    void write(const std::string& text) { write_block(text); }
    void write(const std::filesystem::path& path) { write_block(path.native()); }
    void write(const Indices& indices) { write(std::vector(indices.begin(), indices.end())); }
    void write(const std::vector<std::byte>& bytes) { write_block(bytes); }

    void write(const ThreadRecords& records) {
        constexpr std::size_t records_at_once = 4096;
        write(std::uint64_t{records.size()});
        std::vector<ThreadRecord> some;
        for (std::size_t thread = 0; thread < records.size(); some.clear()) {
            while (thread < records.size() && some.size() < records_at_once)
                some.push_back(records[thread++]);
            packer_.put(std::as_bytes(std::span(some)));
        }
    }

    template <typename T>
    void write(const SharedArray<T>& items) {
        write_block(items);
    }

    template <typename T>
    void write(const std::optional<T>& item) {
        write(item.has_value());
        if (item) write(*item);
    }

    template <typename T>
    void write(const std::vector<T>& items) {
        write(std::uint64_t{items.size()});
        for (const T& item : items) write(item);
    }

    template <typename T>
    void write(const std::map<std::string, T>& items) {
        write(std::uint64_t{items.size()});
        for (const auto& [key, item] : items) (*this)(key, item);
    }

    template <typename T>
    void write(const T& item) {
        if constexpr (Raw<T>)
            packer_.put(std::as_bytes(std::span(&item, 1)));
        else
            Format::fields(*this, item);
    }

    Packer& packer_;
};

template <typename Format>
class Reader {
public:
    explicit Reader(Unpacker& unpacker) : unpacker_(unpacker) {}

    void operator()(auto&... items) { (read(items), ...); }

private:
    static constexpr std::uint64_t max_text_bytes = 1 << 28;
    static constexpr std::uint64_t max_list_items = 1 << 20;

    std::size_t length(std::uint64_t limit) {
        std::uint64_t count = 0;
        read(count);
        if (count > limit) throw unpacker_.damaged("a length in it is beyond the limits");
        return count;
    }

    void read_block(auto& items) {
        items.resize(length(max_text_bytes));
        unpacker_.take(std::as_writable_bytes(std::span(items)));
    }

    void read(std::string& text) { read_block(text); }
    void read(std::vector<std::byte>& bytes) { read_block(bytes); }

    void read(std::filesystem::path& path) {
        std::string text;
        read(text);
        path = text;
    }
    void read(Indices& indices) {
        indices = {};
        for (std::size_t left = length(max_rank); left > 0; --left) {
            indices.push_back(0);
            read(indices[indices.size() - 1]);
        }
    }
    void read(ThreadRecords& records) {
        SharedArray<ThreadRecord> listed;
        read(listed);
        records = ThreadRecords(std::move(listed));
    }
    void read(bool& flag) {
        std::uint8_t byte = 0;
        read(byte);
        flag = byte != 0;
    }

    template <typename T>
    void read(SharedArray<T>& items) {
        // Untouched memory costs nothing, so a false length is found out before it does harm.
        const std::size_t count = length(sizeof(double) * max_buffer_elements);
        const auto memory = std::make_shared_for_overwrite<T[]>(count);
        unpacker_.take(std::as_writable_bytes(std::span(memory.get(), count)));
        items = {memory, {memory.get(), count}};
    }

    template <typename T>
    void read(std::optional<T>& item) {
        bool present = false;
        read(present);
        if (present) read(item.emplace());
    }

    template <typename T>
    void read(std::vector<T>& items) {
        for (std::size_t left = length(max_list_items); left > 0; --left)
            read(items.emplace_back());
    }

    template <typename T>
    void read(std::map<std::string, T>& items) {
        for (std::size_t left = length(max_list_items); left > 0; --left) {
            std::string key;
            read(key);
            read(items[key]);
        }
    }

    template <typename T>
    void read(T& item) {
        if constexpr (Raw<T>)
            unpacker_.take(std::as_writable_bytes(std::span(&item, 1)));
        else
            Format::fields(*this, item);
    }

    Unpacker& unpacker_;
};

} // namespace gridlens::archive
