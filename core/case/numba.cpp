#include "core/case/numba.hpp"

#include <algorithm>

namespace gridlens {

std::vector<Argument> with_arrays_spread(std::span<const Argument> arguments,
                                         std::span<const Buffer> buffers) {
    std::vector<Argument> spread;
    for (const Argument& argument : arguments) {
        const auto buffer = std::ranges::find(buffers, argument.text, &Buffer::name);
        if (buffer == buffers.end()) {
            spread.push_back(argument);
            continue;
        }
        const Layout& layout = buffer->layout;
        const auto add = [&](std::int64_t number) {
            Value value = integer_value(0);
            value.type.size_bytes = sizeof number;
            value.integer = number;
            spread.push_back({std::to_string(number), value});
        };
        // The first two are for Python's objects, which a GPU never sees.
        for (const std::int64_t field :
             {std::int64_t{0}, std::int64_t{0}, layout.cells(), bytes_of(layout.type)})
            add(field);
        spread.push_back(argument);
        std::ranges::for_each(layout.extents, add);
        for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
            Indices step;
            for (std::size_t other = 0; other < layout.rank(); ++other)
                step.push_back(other == axis ? 1 : 0);
            add(layout.element_at(layout.cell_of(step)) * bytes_of(layout.type));
        }
    }
    return spread;
}

} // namespace gridlens
