// Writes lines of PTX, and calls to the recorder.
#pragma once

#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace gridlens::gpu {

/// An argument or the result of a call.
struct Passed {
    std::string_view type;
    std::string operand;
};

inline Passed b32(std::string operand) { return {"b32", std::move(operand)}; }
inline Passed b64(std::string operand) { return {"b64", std::move(operand)}; }
inline Passed number(std::size_t value) { return b32(std::to_string(value)); }

struct PtxWriter {
    template <typename... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) {
        fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
        text += '\n';
    }

    /// Each of the recorder's functions takes the thread first.
    void call(std::string_view function, std::vector<Passed> arguments = {},
              const std::optional<Passed>& result = {});

    std::string text;
};

} // namespace gridlens::gpu
