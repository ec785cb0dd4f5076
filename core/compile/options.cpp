#include "core/compile/options.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace gridlens {
namespace {

std::string macro_directive(const std::string& flag, const std::string& value,
                            const SourceLine& where) {
    const std::size_t equals = value.find('=');
    const std::string head = value.substr(0, equals);
    const std::string body = equals == std::string::npos ? "1" : value.substr(equals + 1);
    if (!is_identifier(flag == "-U" ? value : head.substr(0, head.find('('))))
        throw Error(where, flag + value + " does not begin with a macro's name");
    if (value.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos ||
        trimmed(value).ends_with('\\'))
        throw Error(where, "the macro " + head + " must fit on one line");
    return flag == "-U" ? "#undef " + value : "#define " + head + " " + body;
}

/// From "sm_90a", "compute_80" or "arch=compute_80,code=sm_80".
std::optional<Architecture> architecture_in(std::string_view name) {
    name = name.substr(name.find('_') + 1);
    const auto number = number_from<int>(name.substr(0, name.find_first_not_of("0123456789")));
    return number && *number >= 10 && *number < 1000 ? number : std::nullopt;
}

enum class Meaning : std::uint8_t {
    folder,
    define,
    undefine,
    standard,
    architecture,
    registers,
    host_flags,
    unused_value,
    none, ///< and it takes no value
};

struct Spelling {
    Meaning meaning;
    std::string_view names; ///< one of a single letter may have its value attached
};

constexpr auto spellings = std::to_array<Spelling>({
    {Meaning::folder, "-I --include-path -isystem"},
    {Meaning::define, "-D --define-macro"},
    {Meaning::undefine, "-U --undefine-macro"},
    {Meaning::standard, "-std --std"},
    {Meaning::architecture, "-arch --gpu-architecture -gencode --generate-code"},
    {Meaning::registers, "-maxrregcount --maxrregcount"},
    {Meaning::host_flags, "-Xcompiler --compiler-options"},
    {Meaning::none, "-g -G -w -m64 -lineinfo --generate-line-info -use_fast_math --use_fast_math "
                    "--expt-relaxed-constexpr --expt-extended-lambda --extended-lambda -fopenmp "
                    "-pthread -Wall -Wextra -Wno-deprecated-gpu-targets -res-usage "
                    "--resource-usage -forward-unknown-to-host-compiler"},
    {Meaning::unused_value, "-O -l -L -o -x --optimize --output-file -code --gpu-code -rdc -fmad "
                            "--fmad --relocatable-device-code -cudart --cudart -Xptxas "
                            "--ptxas-options -diag-suppress --diag-suppress --threads"},
});

struct Flag {
    Meaning meaning{};
    std::string name, value;
    std::size_t length = 1;
};

std::optional<Flag> flag_at(std::span<const std::string> words) {
    const std::string_view word = words.front();
    for (const auto& [meaning, names] : spellings)
        for (const std::string_view name : split(names, ' ')) {
            if (!word.starts_with(name)) continue;
            std::string_view rest = word.substr(name.size());
            if (!rest.empty() &&
                (meaning == Meaning::none || (name.size() > 2 && rest[0] != '=' && rest[0] != ' ')))
                continue;
            if (rest.starts_with('=')) rest.remove_prefix(1);
            if (meaning == Meaning::none || word != name || words.size() == 1)
                return Flag{meaning, std::string(name), std::string(trimmed(rest))};
            return Flag{meaning, std::string(name), words[1], 2};
        }
    return std::nullopt;
}

Error not_allowed(std::string_view flag, const SourceLine& where) {
    return {where, fmt::format("the flag `{}` is not allowed, since it could change what the code "
                               "does or make nvcc run a program. Leave it out.",
                               flag)};
}

void check_host_flags(std::string flags, const SourceLine& where) {
    std::ranges::replace(flags, ',', ' ');
    for (const std::string_view flag : split(flags, ' '))
        if (!flag.empty() &&
            std::ranges::none_of(std::array{"-O", "-W", "-g", "-fopenmp", "-pthread", "-fPIC",
                                            "-march=", "-mtune=", "-mavx", "-mfma"},
                                 [&](const char* start) { return flag.starts_with(start); }))
            throw not_allowed(flag, where);
}

void apply(const Flag& flag, CompileOptions& options, const std::filesystem::path& base,
           const SourceLine& where) {
    static constexpr std::array standards{"c++03", "c++11", "c++14", "c++17", "c++20", "c++23"};
    const auto& [meaning, name, value, length] = flag;
    if (value.empty() && meaning != Meaning::none)
        throw Error(where, "the flag " + name + " needs a value");
    switch (meaning) {
    case Meaning::folder: options.include_folders.push_back(base / value); break;
    case Meaning::define: options.directives.push_back(macro_directive("-D", value, where)); break;
    case Meaning::undefine:
        options.directives.push_back(macro_directive("-U", value, where));
        break;
    case Meaning::standard:
        if (std::ranges::find(standards, value) == standards.end())
            throw Error(where, "-std takes a standard such as c++17, not `" + value + "`");
        options.standard = value;
        break;
    case Meaning::architecture: // of several the newest counts, and "native" leaves the default
        if (const auto named = architecture_in(value))
            options.architecture =
                std::max(*named, options.architecture.value_or(oldest_architecture));
        break;
    case Meaning::registers:
        options.max_registers = number_from<int>(value);
        if (options.max_registers.value_or(0) < 1)
            throw Error(where, name + " takes a number of registers, not `" + value + "`");
        break;
    case Meaning::host_flags: check_host_flags(value, where); break;
    case Meaning::unused_value:
    case Meaning::none: break;
    }
}

} // namespace

Architecture parse_architecture(std::string_view name, const SourceLine& where) {
    const auto named = name.starts_with("sm_") ? architecture_in(name) : std::nullopt;
    if (named.value_or(0) < oldest_architecture)
        throw Error(where, fmt::format("`{}` is not an architecture that gridlens knows. Name one "
                                       "from sm_{} on, such as sm_80.",
                                       name, oldest_architecture));
    return *named;
}

std::size_t flag_length(std::span<const std::string> words) {
    const std::optional<Flag> flag = flag_at(words);
    return flag ? flag->length : 0;
}

CompileOptions parse_flags(const std::vector<std::string>& flags, const std::filesystem::path& base,
                           const SourceLine& where) {
    CompileOptions options;
    for (std::span rest = flags; !rest.empty(); rest = rest.subspan(flag_length(rest))) {
        const std::optional<Flag> flag = flag_at(rest);
        if (!flag) throw not_allowed(rest.front(), where);
        apply(*flag, options, base, where);
    }
    return options;
}

std::vector<std::string> flags_for_folder(const std::vector<std::string>& flags,
                                          const std::filesystem::path& folder) {
    namespace fs = std::filesystem;
    std::vector<std::string> moved;
    for (std::span rest = flags; !rest.empty(); rest = rest.subspan(flag_length(rest))) {
        Flag flag = flag_at(rest).value();
        if (flag.meaning == Meaning::folder)
            moved.push_back("-I" + fs::proximate(flag.value, fs::absolute(folder / ".")).string());
        else if (flag.meaning < Meaning::host_flags)
            moved.push_back(flag.name + (flag.name.size() > 2 ? "=" : "") + flag.value);
    }
    return moved;
}

} // namespace gridlens
