// A large array that costs nothing until it is touched, and becomes a SharedArray once it is
// filled.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "core/trace/shared_array.hpp"

namespace gridlens {

/// For std::free(). Throws std::bad_alloc.
void* allocate_zeroed(std::size_t bytes);

/// Starts as all zero bytes. Unlike a vector it gets them from the system, a page at a time.
template <typename T>
class ZeroedArray {
public:
    ZeroedArray() = default;
    explicit ZeroedArray(std::size_t size)
        : items_(static_cast<T*>(allocate_zeroed(size * sizeof(T) + spare_bytes))), size_(size) {}

    [[nodiscard]] T* data() const { return items_.get(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] T* begin() const { return data(); }
    [[nodiscard]] T* end() const { return data() + size_; }
    T& operator[](std::size_t index) const { return data()[index]; }

    [[nodiscard]] std::span<T> span() const { return {data(), size_}; }

    [[nodiscard]] SharedArray<T> share() && {
        const std::span<const T> items(data(), size_);
        return {std::shared_ptr<const void>(std::move(items_)), items};
    }

private:
    static constexpr std::size_t spare_bytes = 8; ///< so that the last items can be read as a word

    struct Free {
        void operator()(T* items) const { std::free(items); }
    };
    std::unique_ptr<T, Free> items_;
    std::size_t size_ = 0;
};

} // namespace gridlens
