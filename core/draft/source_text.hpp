// What can be told of a source from its text alone, before or without a compile.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridlens::draft {

bool contains(std::string_view text, std::string_view piece);

std::string lower_case(std::string text);

/// Whether the name, in any case, contains one of these space-separated pieces.
bool has_any(const std::string& name, std::string_view pieces);

/// Keeps every line where it was.
std::string without_comments(std::string text);

/// The name that `text` ends with.
std::string last_word(std::string_view text);

/// The definition of a function that is neither a kernel nor a member.
struct HostFunctionText {
    std::string name;
    std::string type_parameter; ///< of a template, which has no other
    std::string parameters;
    std::string body;

    [[nodiscard]] bool launches(std::string_view kernel) const;
};

/// Those at the top level of `text`, which has no comments.
std::vector<HostFunctionText> host_functions_in(std::string_view text);

} // namespace gridlens::draft
