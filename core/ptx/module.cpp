#include "core/ptx/module.hpp"

#include <algorithm>

#include "core/ptx/lower/call_graph.hpp"
#include "core/ptx/lower/guesses.hpp"
#include "core/ptx/lower/passes.hpp"
#include "core/ptx/source.hpp"

namespace gridlens::ptx {
namespace {

/// All that the PTX itself says of a parameter, for a kernel with no debug information.
Parameter bare_parameter(const syntax::Declaration& declared, std::size_t number) {
    Type type{.size_bytes = declared.size_bytes, .spelling = std::string(declared.type)};
    if (declared.type.starts_with('f'))
        type.kind = Type::Kind::floating;
    else if (declared.type != "b8")
        type.kind = Type::Kind::signed_int;
    return {"parameter " + std::to_string(number), type};
}

/// Numba describes an array as one parameter, and passes each of its fields by itself.
std::vector<Parameter> with_array_fields(const std::vector<Parameter>& described) {
    constexpr std::int64_t fixed_bytes = 40, axis_bytes = 16;
    std::vector<Parameter> passed;
    for (const Parameter& parameter : described) {
        if (!parameter.type.spelling.starts_with("array(")) {
            passed.push_back(parameter);
            continue;
        }
        const auto add = [&](const std::string& field) {
            passed.push_back({parameter.name + field, {Type::Kind::signed_int, 8, "int64"}});
        };
        for (const char* field : {".meminfo", ".parent", ".size", ".itemsize"}) add(field);
        passed.push_back({parameter.name, {Type::Kind::pointer, 8, "void*"}});
        for (const std::string field : {".shape[", ".strides["})
            for (int axis = 0;
                 axis < (parameter.type.size_bytes - fixed_bytes) / axis_bytes && axis < 32; ++axis)
                add(field + std::to_string(axis) + "]");
    }
    return passed;
}

KernelInfo describe_kernel(const Source& source, const syntax::Function& entry) {
    const DebugFunction& debug = source.debug.of(entry);
    const Location declared = source.user_location(debug.declared).value_or(Location{});
    KernelInfo kernel{plain_name(entry.name),
                      std::string(entry.name),
                      {source.user_files[declared.file], declared.line}};
    const std::vector<Parameter> parameters = with_array_fields(debug.parameters);
    const bool described = parameters.size() == entry.parameters.size();
    std::int64_t end = 0;
    for (std::size_t index = 0; index < entry.parameters.size(); ++index) {
        const syntax::Declaration& slot = entry.parameters[index];
        Parameter parameter = described ? parameters[index] : bare_parameter(slot, index + 1);
        if (parameter.name.empty()) parameter.name = bare_parameter(slot, index + 1).name;
        parameter.type.size_bytes = slot.size_bytes;
        parameter.byte_offset = lower::aligned(end, slot.alignment_bytes);
        std::erase_if(parameter.members, [&](const Parameter& member) {
            return member.byte_offset + member.type.size_bytes > slot.size_bytes;
        });
        for (Parameter& member : parameter.members) member.byte_offset += parameter.byte_offset;
        end = parameter.byte_offset + slot.size_bytes;
        kernel.parameters.push_back(std::move(parameter));
    }
    return kernel;
}

const KernelInfo* with_symbol(const std::vector<KernelInfo>& kernels, std::string_view symbol) {
    const auto found = std::ranges::find(kernels, symbol, &KernelInfo::symbol);
    return found != kernels.end() ? &*found : nullptr;
}

Program lowered(const Source& source, const KernelInfo& kernel) {
    lower::Draft draft = lower::inline_calls(source, kernel);
    // Each pass uncovers work for the others: a pointer passed to a function becomes a constant
    // once the parameter is a register, and then what it points to can be a register too.
    for (bool changed = true; changed;) {
        changed = lower::fold_constants(draft);
        changed |= lower::fold_jumps(draft.program);
        changed |= lower::drop_dead_code(draft);
        changed |= lower::promote_frames(draft);
    }
    lower::refuse_unsupported(draft.program);
    lower::clear_reserved_shared(draft);
    lower::resolve_addresses(draft);
    lower::initialize_registers(draft.program);
    lower::coalesce_copies(draft.program);
    while (lower::fold_jumps(draft.program)) {
    }
    lower::drop_dead_code(draft);
    lower::mark_swap_guesses(draft.program);
    lower::renumber_registers(draft.program);
    return std::move(draft.program);
}

} // namespace

struct Module::Parts {
    explicit Parts(const Compiled& compiled) : source(compiled) {
        for (const syntax::Function& function : source.file.functions)
            if (function.entry) kernels.push_back(describe_kernel(source, function));
        std::ranges::stable_sort(kernels, {}, &KernelInfo::declared);
    }

    [[nodiscard]] const KernelInfo& kernel(std::string_view symbol) const {
        const KernelInfo* found = with_symbol(kernels, symbol);
        if (found == nullptr) throw Error("the PTX has no kernel " + std::string(symbol));
        return *found;
    }

    Source source;
    std::vector<KernelInfo> kernels;
};

Module::Module(const Compiled& compiled) : parts_(std::make_shared<Parts>(compiled)) {}

const std::vector<KernelInfo>& Module::kernels() const { return parts_->kernels; }

const KernelInfo* Module::kernel_in_variable(std::string_view variable) const {
    const auto& variables = parts_->source.file.variables;
    const auto found = variables.find(variable);
    if (found == variables.end() || found->second.relocations.empty()) return nullptr;
    return with_symbol(kernels(), found->second.relocations.front().target.name);
}

std::optional<Region> Module::variable(std::string_view symbol) const {
    const auto& variables = parts_->source.file.variables;
    const auto found = variables.find(symbol);
    if (found == variables.end()) return std::nullopt;
    return parts_->source.region_for(found->second);
}

std::int64_t Module::constant_bytes() const {
    std::int64_t bytes = 0;
    for (const auto& [name, variable] : parts_->source.file.variables)
        if (variable.space == "const") bytes += variable.size_bytes;
    return bytes;
}

Program Module::program(std::string_view symbol) const {
    return lowered(parts_->source, parts_->kernel(symbol));
}

bool Module::is_unwieldy(std::string_view symbol) const {
    constexpr double max_instructions = 100'000;
    const syntax::Function& entry = *parts_->source.function(parts_->kernel(symbol).symbol);
    return lower::CallGraph(parts_->source).inlined_size(entry) > max_instructions;
}

Program Module::program(std::string_view symbol, const Compiled& optimized) const {
    // Symbols are matched by name: those of an anonymous namespace differ between two compiles.
    const Source source(optimized);
    KernelInfo kernel = parts_->kernel(symbol);
    const auto& functions = source.file.functions;
    auto entry = std::ranges::find(functions, symbol, &syntax::Function::name);
    if (entry == functions.end())
        entry = std::ranges::find_if(functions, [&](const syntax::Function& function) {
            return function.entry && plain_name(function.name) == kernel.name;
        });
    if (entry == functions.end()) return program(symbol);
    kernel.symbol = entry->name;

    Program made = lowered(source, kernel);
    made.symbol = symbol;
    made.optimized = true;
    for (Region& region : made.regions) {
        for (const auto& [name, variable] : parts_->source.file.variables)
            if (variable.space != "shared" && plain_name(name) == region.name) region.symbol = name;
        parts_->source.describe(region);
    }
    return made;
}

} // namespace gridlens::ptx
