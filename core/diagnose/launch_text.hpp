// Writing the parts of a launch line as a person would.
#pragma once

#include <string>
#include <vector>

namespace gridlens::diagnose {

/// "M * (N + 1)": with only the parentheses that it needs.
std::string product_text(const std::string& left, const std::string& right);
std::string product_text(const std::vector<std::string>& factors);

/// "cdiv(N, 16)", or "N" for a divisor of 1.
std::string cdiv_text(const std::string& length, const std::string& divisor);

/// The expression with each division that rounds down turned into a cdiv().
std::string rounded_up_text(const std::string& expression);

} // namespace gridlens::diagnose
