#include "core/infer/random_inputs.hpp"

#include <random>
#include <vector>

namespace gridlens::infer {

namespace {

/// `put(place)` makes each cell, in the order of memory. The padding stays as it is.
void replace_cells(Buffer& buffer, auto put) {
    const Layout& layout = buffer.layout;
    const std::int64_t bytes = bytes_of(layout.type);
    ZeroedArray<std::byte> content(buffer.content.size());
    std::ranges::copy(buffer.content, content.begin());
    for (std::int64_t start = 0; start < layout.elements(); start += layout.pitch_elements)
        for (std::int64_t element = start, end = start + layout.line_length(); element < end;
             ++element)
            put(content.data() + element * bytes);
    buffer.content = std::move(content).share();
}

} // namespace

void fill_cells(Buffer& buffer, double value) {
    replace_cells(buffer, [&](std::byte* to) { traits_of(buffer.layout.type).store(to, value); });
}

void randomize(Buffer& buffer, Draw draw) {
    std::seed_seq seed(buffer.name.begin(), buffer.name.end());
    std::mt19937 random(seed);
    if (draw.edition != 0) random.seed(random() + draw.edition);
    const ElementTraits& traits = traits_of(buffer.layout.type);
    const bool has_sign = draw.negative_too && traits.lowest < 0;
    // There are few values to draw from, so each is converted once.
    const auto sizes = static_cast<std::uint32_t>(draw.most_whole > 0 ? draw.most_whole : 1024);
    std::vector<std::array<std::byte, sizeof(double)>> values(std::size_t{2} * sizes);
    for (std::uint32_t at = 0; at < values.size(); ++at) {
        const std::uint32_t step = at / 2;
        const double size = 1 + (draw.most_whole > 0 ? step : step / 1024.0);
        traits.store(values[at].data(), has_sign && at % 2 == 0 ? -size : size);
    }
    replace_cells(buffer, [&](std::byte* to) {
        const auto bits = static_cast<std::uint32_t>(random() >> 1);
        std::copy_n(values[bits % (2 * sizes)].data(), traits.bytes, to);
    });
    buffer.given_values = false;
}

bool has_negative_cells(const Buffer& buffer) {
    for (std::int64_t element = 0; element < buffer.layout.elements(); ++element)
        if (load_element(buffer.layout.type, buffer.content.span(), element) < 0) return true;
    return false;
}

} // namespace gridlens::infer
