#include "core/gpu/recorder_text.hpp"

#include <span>
#include <string_view>

#include "core/base/embedded.hpp"

namespace gridlens {
std::span<const EmbeddedFile> recorder_files();
}

namespace gridlens::gpu {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

RecorderText take_apart(std::string_view whole) {
    // The driver drops an unused function unless it is visible.
    RecorderText text{replaced(std::string(whole.substr(whole.find(".address_size"))),
                               ".visible .func", ".func")};
    std::string& functions = text.functions;
    // A mere hint, which is newer than the PTX version that modules claim.
    functions = replaced(functions, ".pragma \"used_bytes_mask", "//");
    constexpr std::string_view opening = ".func shortcut_";
    for (std::size_t start = 0; (start = functions.find(opening, start)) != std::string::npos;) {
        const std::size_t name = start + opening.size();
        const std::size_t body = functions.find("\n{", start);
        const std::size_t end = functions.find("\n}", body);
        text.shortcuts[functions.substr(name, functions.find('(', name) - name)] =
            replaced(functions.substr(body, end - body), "ret;", "bra $done;") + "\n$done:\n}";
        functions.erase(start, end + 2 - start);
    }
    return text;
}

} // namespace

const RecorderText& recorder_text() {
    static const RecorderText text = take_apart(recorder_files().front().content);
    return text;
}

} // namespace gridlens::gpu
