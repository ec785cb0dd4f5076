#include "core/infer/random_inputs.hpp"

#include <random>
#include <vector>

namespace gridlens::infer {

void transform_cells(Buffer& buffer, const std::function<double(double)>& change) {
    const Layout& layout = buffer.layout;
    std::vector<std::byte> content(buffer.content.begin(), buffer.content.end());
    for (std::int64_t start = 0; start < layout.elements(); start += layout.pitch_elements)
        for (std::int64_t element = start; element < start + layout.line_length(); ++element)
            store_element(layout.type, content, element,
                          change(load_element(layout.type, content, element)));
    buffer.content = SharedArray<std::byte>(std::move(content));
}

void randomize(Buffer& buffer, Draw draw) {
    std::seed_seq seed(buffer.name.begin(), buffer.name.end());
    std::mt19937 random(seed);
    if (draw.edition != 0) random.seed(random() + draw.edition);
    const bool has_sign = draw.negative_too && traits_of(buffer.layout.type).lowest < 0;
    transform_cells(buffer, [&](double) {
        const auto bits = static_cast<int>(random() >> 1);
        const double size =
            draw.most_whole > 0 ? 1 + bits / 2 % draw.most_whole : 1 + bits / 2 % 1024 / 1024.0;
        return has_sign && bits % 2 == 0 ? -size : size;
    });
    buffer.given_values = false;
}

bool has_negative_cells(const Buffer& buffer) {
    for (std::int64_t element = 0; element < buffer.layout.elements(); ++element)
        if (load_element(buffer.layout.type, buffer.content.span(), element) < 0) return true;
    return false;
}

} // namespace gridlens::infer
