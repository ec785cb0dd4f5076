#include "core/host/host_lines.hpp"

#include <cstdlib>
#include <sstream>

#include <fmt/format.h>

#include "core/base/process.hpp"
#include "core/base/text.hpp"
#include "core/compile/toolchain.hpp"
#include "core/host/host.hpp"

namespace gridlens::host {
namespace {

/// A conda compiler's binutils lie beside it and share its prefix.
std::optional<std::filesystem::path> find_addr2line() {
    const std::string compiler = find_toolchain().host_compiler;
    const std::string beside = compiler.substr(0, compiler.rfind('-')) + "-addr2line";
    return std::filesystem::exists(beside) ? beside : find_on_path("addr2line");
}

} // namespace

SourceLine HostLines::of(const Stack& stack) {
    KnownLines& known = *executable_.known_lines;
    const std::scoped_lock lock(known.mutex);
    for (const std::uint64_t frame : stack.frames) {
        // The executable is not position-independent, so its own code lies low. A library's
        // addresses differ from run to run.
        if (frame >> 32 != 0) continue;
        if (!known.by_address.contains(frame)) look_up(stack);
        if (known.by_address[frame].line > 0) return known.by_address[frame];
    }
    return {};
}

void HostLines::look_up(const Stack& stack) {
    const std::optional<std::filesystem::path> addr2line = find_addr2line();
    if (!addr2line) return;
    Command command{.program = *addr2line};
    command.arguments = {"-e", executable_.hand_to(command)};
    if (!executable_.trusted)
        command.confinement = {Confinement::Role::compiler,
                               tool_folders(find_toolchain()),
                               {},
                               host_function_memory_bytes};
    for (const std::uint64_t frame : stack.frames)
        command.arguments.push_back(fmt::format("{:#x}", frame));
    std::istringstream answers(run_process(command, control_).output);
    for (const std::uint64_t frame : stack.frames) {
        std::string answer; // "/src/main.cu:12 (discriminator 3)"
        std::getline(answers, answer);
        const std::size_t colon = answer.rfind(':');
        const auto file = executable_.user_files.find(answer.substr(0, colon));
        const auto line =
            number_from<int>(answer.substr(colon + 1, answer.find(' ', colon) - colon - 1));
        executable_.known_lines->by_address[frame] = file == executable_.user_files.end() || !line
                                                         ? SourceLine{}
                                                         : SourceLine{file->second, *line};
    }
}

} // namespace gridlens::host
