#include "core/inspect/arguments.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"

namespace gridlens {
namespace {

using TypeKind = ptx::Type::Kind;

/// "a_cells" for a.cells. A base class is a member with a mangled name, which nobody would know.
std::string identifier_for(std::string_view path) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(path, '.'))
        if (!part.starts_with("__b_")) parts.emplace_back(part);
    std::string name = joined(parts, "_");
    std::erase(name, ']');
    std::ranges::replace(name, '[', '_');
    return name;
}

LaunchArgument read_argument(const ptx::Parameter& parameter, const Launch& launch) {
    LaunchArgument argument{identifier_for(parameter.name), &parameter};
    const std::int64_t bytes = parameter.type.size_bytes;
    if (bytes < 1 || bytes > 8 || parameter.byte_offset + bytes > std::ssize(launch.arguments))
        return argument;
    std::memcpy(&argument.integer, launch.arguments.data() + parameter.byte_offset,
                static_cast<std::size_t>(bytes));
    const std::int64_t spare_bits = 64 - 8 * bytes;
    if (argument.is(TypeKind::signed_int))
        argument.integer = argument.integer << spare_bits >> spare_bits;
    if (argument.is(TypeKind::floating))
        argument.real = bytes == 8
                            ? std::bit_cast<double>(argument.integer)
                            : std::bit_cast<float>(static_cast<std::int32_t>(argument.integer));
    return argument;
}

std::string pointer_text(const LaunchArgument& argument, const Launch& launch) {
    const std::optional<std::size_t> buffer = argument.buffer(launch);
    if (!buffer)
        return argument.integer == 0 ? "nullptr" : fmt::format("{:#x}", argument.address());
    const std::string& name = launch.buffers[*buffer].name;
    const std::int64_t offset = byte_offset_of(argument.address());
    const std::optional<ptx::Type>& pointee = argument.parameter->pointee;
    if (offset == 0) return name;
    if (pointee && pointee->size_bytes > 0 && offset % pointee->size_bytes == 0)
        return fmt::format("{} + {}", name, offset / pointee->size_bytes);
    return fmt::format("(char*){} + {}", name, offset);
}

std::vector<std::string> extent_texts(Dim3 extents) {
    std::vector texts{std::to_string(extents.x), std::to_string(extents.y),
                      std::to_string(extents.z)};
    while (texts.size() > 1 && texts.back() == "1") texts.pop_back();
    return texts;
}

} // namespace

std::optional<std::size_t> LaunchArgument::buffer(const Launch& launch) const {
    const std::size_t slot = window_of(address()) - first_buffer_window;
    if (!is(TypeKind::pointer) || slot >= launch.buffers.size() ||
        launch.buffers[slot].name.empty())
        return std::nullopt;
    return slot;
}

std::vector<LaunchArgument> arguments_of(const ptx::Program& program, const Launch& launch) {
    std::vector<LaunchArgument> arguments;
    for (const ptx::Parameter& parameter : program.parameters) {
        if (parameter.members.empty()) arguments.push_back(read_argument(parameter, launch));
        for (const ptx::Parameter& member : parameter.members)
            arguments.push_back(read_argument(member, launch));
    }
    return arguments;
}

std::string argument_text(const LaunchArgument& argument, const Launch& launch) {
    switch (argument.parameter->type.kind) {
    case TypeKind::boolean: return argument.integer != 0 ? "true" : "false";
    case TypeKind::signed_int: return std::to_string(argument.integer);
    case TypeKind::unsigned_int: return std::to_string(argument.address());
    case TypeKind::floating:
        return argument.parameter->type.size_bytes == 8
                   ? fmt::format("{}", argument.real)
                   : fmt::format("{}", static_cast<float>(argument.real));
    case TypeKind::pointer: return pointer_text(argument, launch);
    case TypeKind::other: break;
    }
    return "{...}";
}

LaunchLine launch_line_of(const ptx::Program& program, const Launch& launch,
                          const std::function<std::string(const LaunchArgument&)>& text_of) {
    LaunchLine line{.kernel = launch.kernel,
                    .grid = extent_texts(launch.grid),
                    .block = extent_texts(launch.block)};
    if (launch.dynamic_shared_bytes > 0)
        line.shared_bytes = std::to_string(launch.dynamic_shared_bytes);
    for (const ptx::Parameter& parameter : program.parameters) {
        std::vector<std::string> members;
        for (const ptx::Parameter& member : parameter.members)
            members.push_back(text_of(read_argument(member, launch)));
        line.arguments.push_back(members.empty() ? text_of(read_argument(parameter, launch))
                                                 : fmt::format("{{{}}}", fmt::join(members, ", ")));
    }
    return line;
}

std::string launch_words(const ptx::Program& program, const Launch& launch) {
    LaunchLine line = launch_line_of(program, launch, [&](const LaunchArgument& argument) {
        return argument_text(argument, launch);
    });
    // The arguments of a template can fill a page, as CuTe's do.
    constexpr std::size_t longest_name = 160;
    if (const std::size_t open = line.kernel.find('<');
        line.kernel.size() > longest_name && open != std::string::npos)
        line.kernel = line.kernel.substr(0, open) + "<...>";
    return to_string(line);
}

void set_argument(Launch& launch, const LaunchArgument& argument, std::int64_t value) {
    std::ranges::copy(std::as_bytes(std::span(&value, 1))
                          .first(static_cast<std::size_t>(argument.parameter->type.size_bytes)),
                      launch.arguments.begin() + argument.parameter->byte_offset);
}

std::vector<Size> sizes_among(const std::vector<LaunchArgument>& arguments) {
    std::vector<Size> sizes;
    for (const LaunchArgument& argument : arguments)
        if (argument.is_integer() && argument.integer >= 1 && argument.integer <= INT32_MAX)
            sizes.push_back({argument.name, argument.integer});
    return sizes;
}

bool is_size(std::span<const Size> sizes, std::int64_t value) {
    return std::ranges::find(sizes, value, &Size::value) != sizes.end();
}

} // namespace gridlens
