#include "core/draft/source_text.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "core/base/text.hpp"

namespace gridlens::draft {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::string without_directives(std::string_view text) {
    std::string kept;
    bool continued = false;
    for (const std::string_view line : split(text, '\n')) {
        const bool directive = continued || trimmed(line).starts_with('#');
        continued = directive && trimmed(line).ends_with('\\');
        if (!directive) kept.append(line) += '\n';
    }
    return kept;
}

/// Just past the brace that closes the one at `open`.
std::size_t end_of_block(std::string_view text, std::size_t open) {
    for (int depth = 0; open < text.size(); ++open) {
        depth += int{text[open] == '{'} - int{text[open] == '}'};
        if (depth == 0) return open + 1;
    }
    return text.size();
}

std::optional<HostFunctionText> function_headed(std::string_view head) {
    head = trimmed(head);
    HostFunctionText function;
    if (head.starts_with("template")) {
        const std::string_view parameters = head.substr(0, head.find('>'));
        if (contains(parameters, ",") ||
            !(contains(parameters, "typename") || contains(parameters, "class")))
            return std::nullopt;
        function.type_parameter = last_word(parameters);
    }
    const std::size_t open = head.find('(');
    if (open == nowhere || !head.ends_with(')') || contains(head, "__global__") ||
        (contains(head, "__device__") && !contains(head, "__host__")))
        return std::nullopt;
    function.name = last_word(head.substr(0, open));
    function.parameters = head.substr(open + 1, head.size() - open - 2);
    return is_identifier(function.name) ? std::optional(function) : std::nullopt;
}

} // namespace

bool contains(std::string_view text, std::string_view piece) { return text.find(piece) != nowhere; }

std::string lower_case(std::string text) {
    for (char& letter : text)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

bool has_any(const std::string& name, std::string_view pieces) {
    return std::ranges::any_of(split(pieces, ' '), [lower = lower_case(name)](auto piece) {
        return contains(lower, piece);
    });
}

std::string without_comments(std::string text) {
    for (std::size_t at = 0; (at = text.find('/', at)) < text.size() - 1; ++at) {
        if (text[at + 1] != '/' && text[at + 1] != '*') continue;
        const std::string_view closer = text[at + 1] == '/' ? "\n" : "*/";
        const std::size_t end = std::min(text.find(closer, at + 2), text.size()) + closer.size();
        for (; at < std::min(end, text.size()); ++at)
            if (text[at] != '\n') text[at] = ' ';
        --at;
    }
    return text;
}

std::string last_word(std::string_view text) {
    text = trimmed(text);
    const auto start = std::find_if(text.rbegin(), text.rend(), [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '_';
    });
    return {start.base(), text.end()};
}

bool HostFunctionText::launches(std::string_view kernel) const {
    const std::string_view text = body;
    for (std::size_t at = 0; (at = text.find("<<<", at + 1)) != nowhere;) {
        std::string_view callee = text.substr(0, at);
        callee.remove_prefix(callee.find_last_of(";{}") + 1);
        if (trimmed(callee).ends_with('>')) callee = callee.substr(0, callee.rfind('<'));
        if (last_word(callee) == kernel) return true;
    }
    return false;
}

std::vector<HostFunctionText> host_functions_in(std::string_view text) {
    const std::string code = without_directives(text);
    std::vector<HostFunctionText> found;
    for (std::size_t start = 0, open = 0; (open = code.find_first_of("{;", start)) != nowhere;) {
        const std::string_view head = std::string_view(code).substr(start, open - start);
        const bool encloses = code[open] == ';' || trimmed(head).ends_with("\"C\"");
        start = encloses ? open + 1 : end_of_block(code, open);
        if (auto function = encloses ? std::nullopt : function_headed(head)) {
            function->body = code.substr(open, start - open);
            found.push_back(std::move(*function));
        }
    }
    return found;
}

} // namespace gridlens::draft
