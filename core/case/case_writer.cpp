#include "core/case/case.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace gridlens {
namespace {

std::string toml_number(Number value) {
    const auto near = static_cast<double>(value);
    if (std::isfinite(value) && near != value)
        return fmt::to_string(static_cast<std::int64_t>(value));
    if (value == 0 && std::signbit(value)) return "-0.0";
    return fmt::to_string(near);
}

/// Links among the folders are resolved, as the system will resolve "..", but the name is kept.
std::string toml_path(const std::filesystem::path& file, const Case& of) {
    const std::filesystem::path folder = std::filesystem::absolute(of.file).parent_path();
    const std::filesystem::path whole = std::filesystem::absolute(file);
    const std::filesystem::path relative =
        std::filesystem::proximate(whole.parent_path(), folder) / whole.filename();
    return toml_string(relative.lexically_normal().native());
}

template <typename T>
std::string toml_list(const std::vector<T>& items, auto spell) {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const T& item : items) texts.push_back(spell(item));
    return "[" + joined(texts) + "]";
}

std::string buffer_line(const BufferSpec& buffer, const Case& of) {
    std::vector<std::string> keys{"shape = " + toml_string(buffer.shape.text)};
    if (buffer.type != ElementType::float32)
        keys.push_back("type = " + toml_string(traits_of(buffer.type).name));
    if (buffer.order == Order::column) keys.emplace_back("order = \"column\"");
    if (buffer.pitched) keys.emplace_back("pitched = true");
    if (buffer.pitched && buffer.pitch_alignment_bytes)
        keys.push_back("pitch_alignment = " + std::to_string(*buffer.pitch_alignment_bytes));
    if (buffer.output) keys.emplace_back("output = true");
    if (!buffer.expected.path.empty())
        keys.push_back("expected = " + toml_path(buffer.expected.path, of));
    if (!buffer.file.path.empty()) keys.push_back("file = " + toml_path(buffer.file.path, of));
    if (const auto& range = buffer.range)
        keys.push_back("range = " +
                       toml_list(std::vector{range->first, range->second}, toml_number));
    if (buffer.fill) keys.push_back("fill = " + toml_number(*buffer.fill));
    if (buffer.uninitialized) keys.emplace_back("uninitialized = true");
    if (!buffer.values.empty())
        keys.push_back("values = " + toml_list(buffer.values, [](const std::vector<Number>& row) {
                           return toml_list(row, toml_number);
                       }));
    return buffer.name + " = { " + joined(keys) + " }\n";
}

} // namespace

std::string toml_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        const auto code = static_cast<unsigned char>(letter);
        quoted += code < ' ' || code == 0x7F ? fmt::format("\\u{:04x}", code) : std::string{letter};
    }
    return quoted + '"';
}

std::string to_toml(const Case& of) {
    std::string text = "source = " + toml_path(of.source, of) + "\n";
    text += "launch = " + toml_string(of.launch.text) + "\n";
    if (of.pointers == Pointers::host) text += "pointers = \"host\"\n";
    // Left out, it could stand for the default formula.
    if (!of.expect.text.empty() || std::ranges::none_of(of.buffers, &BufferSpec::output))
        text += "expect = " + toml_string(of.expect.text) + "\n";
    if (!of.reference.text.empty()) {
        text += "reference = " + toml_string(of.reference.text) + "\n";
        if (of.reference_source.path != of.source)
            text += "reference_source = " + toml_path(of.reference_source.path, of) + "\n";
    }
    if (!of.numba_ptx.path.empty())
        text += "numba_ptx = " + toml_path(of.numba_ptx.path, of) + "\n";
    if (of.tolerance) text += "tolerance = " + toml_number(*of.tolerance) + "\n";
    if (!of.require.text.empty()) text += "require = " + toml_string(of.require.text) + "\n";
    if (!of.defines.empty()) text += "defines = " + toml_list(of.defines, toml_string) + "\n";
    if (!of.flags.empty()) text += "flags = " + toml_list(of.flags, toml_string) + "\n";
    if (of.architecture) text += "arch = \"sm_" + std::to_string(*of.architecture) + "\"\n";
    if (of.guessed) text += "guessed = true # remove this line once the guesses are right\n";
    text += "\n[sizes]\n";
    for (const Size& size : of.sizes) text += size.name + " = " + std::to_string(size.value) + "\n";
    text += "\n[buffers]\n";
    for (const BufferSpec& buffer : of.buffers) text += buffer_line(buffer, of);
    return text;
}

} // namespace gridlens
