#include "core/host/size_spelling.hpp"

#include <fstream>
#include <regex>

#include "core/base/text.hpp"

namespace gridlens::host {
namespace {

/// `text` starts at a call's name.
std::string third_argument(std::string_view text) {
    std::string argument;
    int depth = 0;
    int commas = 0;
    for (const char letter : text) {
        depth += letter == '(' ? 1 : 0;
        if (letter == ')' && --depth == 0) break;
        if (letter == ',' && depth == 1)
            ++commas;
        else if (commas == 2)
            argument += letter;
    }
    return argument;
}

/// What the first group of `pattern` takes in each match.
std::vector<std::string> captures(const std::string& text, const std::string& pattern) {
    const std::regex expression(pattern);
    return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1),
            std::sregex_token_iterator()};
}

} // namespace

std::optional<std::string> sizeof_in_copy(const SourceLine& where, const std::string& call) {
    std::string before;
    std::string rest;
    std::ifstream file(where.file);
    std::string line;
    for (int number = 1; std::getline(file, line); ++number)
        (number < where.line ? before : rest) += line + '\n';
    const std::size_t start = rest.find(call);
    if (start >= rest.find('\n')) return std::nullopt;

    std::string size = third_argument(std::string_view(rest).substr(start));
    for (const std::string& name : captures(size, R"(\b([A-Za-z_]\w*))")) {
        const std::vector<std::string> definitions = captures(
            before, R"((?:\b)" + name + R"(\s*=(?!=)|#define\s+)" + name + R"(\b)([^;,\n]*))");
        if (!definitions.empty()) size += ' ' + definitions.back();
    }
    const std::vector<std::string> operands = captures(size, R"(\bsizeof\b\s*\(?([^)]*))");
    if (operands.empty()) return std::nullopt;
    return std::string(trimmed(operands.front()));
}

} // namespace gridlens::host
