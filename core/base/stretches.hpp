// Goes through a long array by stretches of like items, of which it mostly has few.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace gridlens {

/// Calls `body(first, end, key)` for each longest stretch in which `key_of(item)` is the same.
template <typename T>
void for_each_stretch(std::span<const T> items, auto key_of, auto body) {
    for (auto first = items.begin(), end = first; first != items.end(); first = end) {
        const auto key = key_of(*first);
        end = std::find_if(first, items.end(), [&](const T& item) { return key_of(item) != key; });
        body(std::int64_t{first - items.begin()}, std::int64_t{end - items.begin()}, key);
    }
}

} // namespace gridlens
