#include "core/ptx/source.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

#include <cxxabi.h>

namespace gridlens::ptx {
namespace {

std::vector<const syntax::Function*> taken_addresses(const Source& source) {
    std::set<const syntax::Function*> taken; // in the file's order, since they lie in one array
    const auto note = [&](const syntax::Term& term) {
        const syntax::Function* function = source.function(term.name);
        if (function != nullptr && !function->entry) taken.insert(function);
    };
    for (const auto& [name, variable] : source.file.variables)
        for (const syntax::Relocation& relocation : variable.relocations) note(relocation.target);
    for (const syntax::Function& function : source.file.functions) {
        for (const syntax::Statement& statement : function.body) {
            const auto* operation = std::get_if<syntax::Operation>(&statement);
            if (operation != nullptr && operation->opcode == Opcode::mov &&
                operation->arguments.size() == 2)
                for (const syntax::Term& term : operation->arguments[1].terms) note(term);
        }
    }
    return {taken.begin(), taken.end()};
}

} // namespace

Source::Source(const Compiled& compiled)
    : text_(compiled.ptx), file(syntax::parse(text_)), debug(file), wild_subscripts(text_, file),
      user_files{compiled.source} {
    for (const auto& [number, path] : file.paths) {
        const auto shown = compiled.user_files.find(path);
        if (shown == compiled.user_files.end()) continue;
        const auto index = std::ranges::find(user_files, shown->second) - user_files.begin();
        if (index == std::ssize(user_files)) user_files.push_back(shown->second);
        file_indices_[number] = static_cast<std::uint32_t>(index);
    }
    for (const syntax::Function& function : file.functions) functions_[function.name] = &function;
    address_taken = taken_addresses(*this);
}

std::optional<Location> Source::user_location(syntax::Position position) const {
    const auto index = file_indices_.find(position.file);
    if (index == file_indices_.end() || position.line == 0) return std::nullopt;
    return Location{index->second, position.line};
}

const syntax::Function* Source::function(std::string_view name) const {
    const auto found = functions_.find(name);
    return found != functions_.end() ? found->second : nullptr;
}

Region Source::region_for(const syntax::Declaration& variable) const {
    Region region{.space = variable.space == "shared"  ? Space::shared
                           : variable.space == "const" ? Space::constant
                                                       : Space::global,
                  .name = plain_name(variable.name),
                  .symbol = std::string(variable.name)};
    region.dynamic = region.space == Space::shared && variable.external;
    if (!region.dynamic) region.size_bytes = variable.size_bytes;
    describe(region);
    if (region.space != Space::shared) {
        region.content = variable.content;
        region.content.resize(static_cast<std::size_t>(variable.size_bytes));
    }
    return region;
}

void Source::describe(Region& region) const {
    const DebugMemory* described = debug.memory(region.symbol);
    if (described == nullptr) return;
    region.name = described->name;
    region.element_bytes = described->element_bytes;
    region.element_type = described->element_type;
    if (!region.dynamic) region.extents = described->extents;
}

std::string plain_name(std::string_view symbol) {
    std::string name(symbol);
    if (!name.starts_with("_Z")) return name;
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
    if (!demangled) return name;
    name = demangled.get();
    if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    for (auto at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous))
        name.erase(at, anonymous.size());
    if (!name.ends_with(')')) return name;
    int depth = 0;
    for (std::size_t end = name.size(); end-- > 0;) {
        depth += int{name[end] == ')'} - int{name[end] == '('};
        if (depth == 0) return name.substr(0, end);
    }
    return name;
}

} // namespace gridlens::ptx
