#include "core/ptx/lower/variables.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gridlens::ptx::lower {
namespace {

auto all_at(const auto& multimap, const auto& key) {
    const auto [first, last] = multimap.equal_range(key);
    return std::ranges::subrange(first, last) | std::views::values;
}

} // namespace

VariableWatch::VariableWatch(const Source& source, const syntax::Function& function, Lookup lookup,
                             Program& program)
    : source_(source), lookup_(std::move(lookup)), program_(program) {
    for (const DebugVariable& variable : source.debug.of(function).integers) {
        if (!source.user_location(variable.declared) || (function.entry && variable.is_parameter))
            continue;
        for (const dwarf::Place& place : variable.places) {
            if (place.symbol.starts_with("__local_depot"))
                by_frame_offset_.emplace(place.byte_offset, &variable);
            else if (place.from_label.empty())
                by_register_.emplace(place.register_name, &variable);
            else
                by_label_.emplace(place.from_label, Watched{&variable, &place});
        }
    }
}

void VariableWatch::at_label(std::string_view label, Location location) {
    for (const auto& [variable, place] : all_at(by_label_, label)) {
        const auto origin = copied_from_.find(place->register_name);
        if (origin == copied_from_.end()) { // a parameter's range opens before it is loaded
            by_register_.emplace(place->register_name, variable);
            continue;
        }
        // Around a loop, a variable moves from register to register without changing.
        const bool moved =
            !origin->second.empty() &&
            std::ranges::count(variable->places, origin->second, &dwarf::Place::register_name) > 0;
        if (!moved) record(*variable, place->register_name, location);
    }
}

void VariableWatch::after(const syntax::Operation& operation, Location location) {
    const std::vector<syntax::Argument>& arguments = operation.arguments;
    if (arguments.size() < 2 || arguments[0].terms.empty() || arguments[1].terms.empty()) return;
    const syntax::Term& source = arguments[1].terms[0];
    if (arguments[0].shape != syntax::Argument::Shape::address) {
        for (const syntax::Term& result : arguments[0].terms) {
            copied_from_[result.name] = operation.opcode == Opcode::mov ? source.name : "";
            for (const DebugVariable* variable : all_at(by_register_, result.name))
                record(*variable, result.name, location);
        }
    } else if (operation.opcode == Opcode::st && arguments[0].terms[0].name == "%SP") {
        for (const DebugVariable* variable : all_at(by_frame_offset_, arguments[0].terms[0].bits))
            record(*variable, source.name, location);
    }
}

void VariableWatch::record(const DebugVariable& variable, std::string_view name,
                           Location location) {
    const std::optional<Operand> value = lookup_(name);
    const Register* reg = value ? std::get_if<Register>(&*value) : nullptr;
    if (reg == nullptr || program_.register_bits[reg->index] < bits_of(variable.type)) return;

    const Location declared = *source_.user_location(variable.declared);
    auto known = std::ranges::find_if(program_.variables, [&](const Variable& other) {
        return other.name == variable.name && other.declared == declared;
    });
    if (known == program_.variables.end())
        known = program_.variables.insert(
            known, {std::string(variable.name), declared, new_register(program_, 64)});
    const std::string widen = std::string("cvt.") + variable.type[0] + "64." + variable.type;
    program_.code.push_back(
        make(bits_of(variable.type) == 64 ? "mov.b64" : widen, {known->holder}, {*reg}, location));
}

} // namespace gridlens::ptx::lower
