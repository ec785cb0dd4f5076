#include "core/case/case.hpp"

#include <algorithm>
#include <limits>

#include "core/base/text.hpp"
#include "core/case/expression.hpp"

namespace gridlens {

void check_size(const Size& size, const SourceLine& where) {
    constexpr std::int64_t largest = std::numeric_limits<std::int32_t>::max();
    if (size.value < 1 || size.value > largest)
        throw Error(where, "the size " + size.name + " is " + std::to_string(size.value) +
                               ", but a size must be from 1 to " + std::to_string(largest));
}

Case with_size(Case of, std::string_view name, std::int64_t value) {
    const auto size = std::ranges::find(of.sizes, name, &Size::name);
    if (size == of.sizes.end()) {
        std::vector<std::string> known;
        for (const Size& other : of.sizes) known.push_back(other.name);
        throw Error({of.file}, "the case has no size `" + std::string(name) + "`." +
                                   suggestion(name, known, "sizes"));
    }
    check_size({size->name, value}, {});
    if (value != size->value && std::ranges::count(of.defines, name) > 0) of.prebuilt_ptx.reset();
    size->value = value;
    return of;
}

bool has_values(const Case& of) {
    return std::ranges::any_of(of.buffers, [](const BufferSpec& buffer) {
        return !buffer.values.empty() || !buffer.file.path.empty() || !buffer.expected.path.empty();
    });
}

Case without_values(Case of) {
    for (BufferSpec& buffer : of.buffers) {
        buffer.values.clear();
        buffer.file = buffer.expected = {};
    }
    return of;
}

Case with_formula(Case of, Phrase expect) {
    of.expect = std::move(expect);
    of.reference = {};
    for (BufferSpec& buffer : of.buffers) buffer.expected = {};
    return of;
}

bool meets_requirement(const Case& of) {
    return trimmed(of.require.text).empty() ||
           evaluate(parse_expression(of.require), {of.sizes}, of.require.where).is_true();
}

std::vector<std::string> shape_sizes(const Case& of) {
    std::vector<Expression> extents;
    for (const BufferSpec& buffer : of.buffers)
        std::ranges::move(parse_shape(buffer.shape), std::back_inserter(extents));
    std::vector<std::string> names;
    for (const Size& size : of.sizes)
        if (std::ranges::any_of(extents, [&](auto& extent) { return mentions(extent, size.name); }))
            names.push_back(size.name);
    return names;
}

} // namespace gridlens
