#include "core/sweep/sizes.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "core/case/launch_line.hpp"

namespace gridlens {
namespace {

constexpr std::int64_t max_edge = 1024;

bool in_token(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.';
}

/// The whole expression, cut wherever a name or a number starts or ends.
std::vector<std::string_view> pieces_of(std::string_view expression) {
    std::vector<std::string_view> pieces;
    std::size_t start = 0;
    for (std::size_t end = 1; end <= expression.size(); ++end) {
        if (end < expression.size() && in_token(expression[end]) == in_token(expression[start]))
            continue;
        pieces.push_back(expression.substr(start, end - start));
        start = end;
    }
    return pieces;
}

bool allows(const Case& of, std::string_view size, std::int64_t value) {
    try {
        return meets_requirement(with_size(of, size, value));
    } catch (const Error&) {
        return false;
    }
}

} // namespace

std::vector<std::string> tokens_of(std::string_view expression) {
    std::vector<std::string> tokens;
    for (const std::string_view piece : pieces_of(expression))
        if (in_token(piece.front())) tokens.emplace_back(piece);
    return tokens;
}

bool mentions(std::string_view expression, std::string_view token) {
    return std::ranges::count(pieces_of(expression), token) > 0;
}

std::string with_token(std::string_view expression, std::string_view token,
                       std::string_view other) {
    std::string whole;
    for (const std::string_view piece : pieces_of(expression))
        whole += piece == token ? other : piece;
    return whole;
}

const Size* find_size(const Case& of, std::string_view name) {
    const auto found = std::ranges::find(of.sizes, name, &Size::name);
    return found == of.sizes.end() ? nullptr : &*found;
}

bool has_expected_arrays(const Case& of) {
    return std::ranges::any_of(
        of.buffers, [](const BufferSpec& buffer) { return !buffer.expected.path.empty(); });
}

std::vector<std::string> free_sizes(const Case& of) {
    if (of.sizes.empty() || has_expected_arrays(of)) return {};
    std::vector<std::string> compiled_in = parse_launch_line(of.launch).template_arguments;
    compiled_in.insert(compiled_in.end(), of.defines.begin(), of.defines.end());
    if (!of.reference.text.empty())
        std::ranges::copy(parse_launch_line(of.reference).template_arguments,
                          std::back_inserter(compiled_in));
    std::vector<std::string> sizes = shape_sizes(of);
    std::erase_if(sizes, [&](const std::string& size) {
        return std::ranges::any_of(compiled_in,
                                   [&](const std::string& text) { return mentions(text, size); });
    });
    return sizes;
}

std::vector<std::int64_t> edges_in(const Case& of, std::string_view expression) {
    const std::vector<std::string> shaping = shape_sizes(of);
    std::set<std::int64_t> numbers;
    for (const std::string& token : tokens_of(expression)) {
        if (std::ranges::count(shaping, token) > 0) continue;
        const Size* size = find_size(of, token);
        numbers.insert(size ? size->value : std::strtoll(token.c_str(), nullptr, 10));
    }
    std::vector<std::int64_t> edges;
    for (const std::int64_t number : numbers) // the 15 of (N + 15) / 16 is no edge
        if (number > 1 && number <= max_edge && !numbers.contains(number + 1))
            edges.push_back(number);
    return edges;
}

std::int64_t required_step(const Case& of, std::string_view size) {
    if (of.require.text.empty()) return 1;
    const std::int64_t value = find_size(of, size)->value;
    for (std::int64_t step = 1; step <= std::min(value, max_edge); ++step) {
        if (value % step != 0) continue;
        const bool below = value > step && allows(of, size, value - step);
        if (below || allows(of, size, value + step)) return step;
    }
    return 1;
}

double work_exponent(const Case& of) {
    std::set<std::string> indices;
    bool in_brackets = false;
    for (const std::string_view piece : pieces_of(of.expect.text)) {
        if (in_brackets && in_token(piece.front())) indices.emplace(piece);
        if (const auto last = piece.find_last_of("[]"); last != std::string_view::npos)
            in_brackets = piece[last] == '[';
    }
    const auto loops = static_cast<double>(indices.empty() ? 3 : indices.size());
    const auto sizes = static_cast<double>(std::max<std::size_t>(shape_sizes(of).size(), 1));
    return std::max(1.0, loops / sizes);
}

} // namespace gridlens
