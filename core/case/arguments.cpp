#include "core/case/arguments.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/text.hpp"
#include "core/trace/element.hpp"

namespace gridlens {
namespace {

bool same_representation(const ptx::Type& a, const ptx::Type& b) {
    return a.kind == b.kind && a.size_bytes == b.size_bytes;
}

std::string declaration_of(const ptx::Parameter& parameter) {
    return parameter.type.spelling + " " + parameter.name;
}

/// Of a pointer to arrays, the type of their items.
std::optional<ElementType> element_type_of(const ptx::Type& pointee) {
    return element_type_named(pointee.spelling.substr(0, pointee.spelling.find('[')));
}

/// half and bfloat16 are both structs of two bytes, so only their names tell them apart.
bool same_pointee(const ptx::Type& a, const ptx::Type& b) {
    const auto one = element_type_of(a), other = element_type_of(b);
    return one && other ? one == other : same_representation(a, b);
}

void check_pointee(const Value& pointer, const ptx::Parameter& parameter) {
    const std::optional<ptx::Type>& given = pointer.type.pointee;
    if (!parameter.pointee || pointer.integer == 0) return;
    const std::optional<ElementType> wanted = element_type_of(*parameter.pointee);
    // A cast to a type that only the source knows is taken at its word.
    if (given && (given->size_bytes == 0 || same_pointee(*given, *parameter.pointee))) return;
    throw ValueError(
        "it is " + pointer.type.spelling + ". " +
        (wanted ? "Give the buffer type = \"" + std::string(traits_of(*wanted).name) + "\""
                : "If that is meant, cast it with (" + parameter.pointee->spelling + "*)"));
}

void flatten_into(std::vector<const Value*>& leaves, const Value& value) {
    if (value.type.kind != ptx::Type::Kind::other) leaves.push_back(&value);
    for (const Value& member : value.members) flatten_into(leaves, member);
}

/// `bytes` is the whole of the launch's arguments. Throws ValueError.
void store_argument(std::span<std::byte> bytes, const Value& value,
                    const ptx::Parameter& parameter);

void store_struct(std::span<std::byte> bytes, const Value& value, const ptx::Parameter& parameter) {
    std::vector<ptx::Parameter> members = parameter.members;
    std::ranges::stable_sort(members, {}, &ptx::Parameter::byte_offset);
    std::vector<const Value*> leaves;
    flatten_into(leaves, value);
    // dim3's constructor fills in ones. Any other struct must be given whole.
    const Value one = integer_value(1);
    const bool is_dim3 = parameter.type.spelling == "dim3";
    if (is_dim3 && leaves.size() < 3) leaves.resize(3, &one);
    if (leaves.size() != members.size() ||
        (value.type.kind != ptx::Type::Kind::other && !is_dim3)) {
        std::vector<std::string> names;
        names.reserve(members.size());
        for (const ptx::Parameter& member : members) names.push_back(member.name);
        throw ValueError("give a value for each member, in braces: {" + joined(names) + "}");
    }
    for (std::size_t index = 0; index < members.size(); ++index) {
        try {
            store_argument(bytes, *leaves[index], members[index]);
        } catch (const ValueError& error) {
            throw ValueError("for the member " + declaration_of(members[index]) + ", " +
                             error.what());
        }
    }
}

void store_argument(std::span<std::byte> bytes, const Value& value,
                    const ptx::Parameter& parameter) {
    if (const auto type = element_type_named(parameter.type.spelling);
        parameter.type.kind == ptx::Type::Kind::other && type && value.type.is_number()) {
        store_element(*type, bytes.subspan(static_cast<std::size_t>(parameter.byte_offset)), 0,
                      value.as_double());
        return;
    }
    if (parameter.type.kind == ptx::Type::Kind::other) {
        store_struct(bytes, value, parameter);
        return;
    }
    // Of a parameter without a name, the debug information may say nothing but its width.
    const bool untyped = parameter.type.spelling == "u64" && value.type.is_pointer();
    const Value passed = untyped ? value : converted(value, {parameter.type});
    if (passed.type.is_pointer()) check_pointee(value, parameter);
    auto bits = static_cast<std::uint64_t>(passed.integer);
    if (passed.type.is_floating())
        bits = passed.type.size_bytes == 4
                   ? std::bit_cast<std::uint32_t>(static_cast<float>(passed.real))
                   : std::bit_cast<std::uint64_t>(passed.real);
    std::memcpy(bytes.data() + parameter.byte_offset, &bits,
                std::min(sizeof bits, static_cast<std::size_t>(parameter.type.size_bytes)));
}

Error wrong_count(std::span<const Argument> arguments, const ptx::KernelInfo& kernel,
                  const SourceLine& where) {
    const std::size_t wanted = kernel.parameters.size();
    const std::string detail =
        arguments.size() < wanted
            ? "nothing is left for the parameter `" + kernel.parameters[arguments.size()].name + "`"
            : "no parameter is left for `" + arguments[wanted].text + "`";
    return {where, signature_of(kernel) + " takes " + std::to_string(wanted) +
                       (wanted == 1 ? " argument" : " arguments") + ", but the launch gives " +
                       std::to_string(arguments.size()) + ": " + detail};
}

} // namespace

std::string signature_of(const ptx::KernelInfo& kernel) {
    std::vector<std::string> declarations(kernel.parameters.size());
    std::ranges::transform(kernel.parameters, declarations.begin(), declaration_of);
    return kernel.name + "(" + joined(declarations) + ")";
}

std::vector<std::byte> pack_arguments(std::span<const Argument> arguments,
                                      const ptx::KernelInfo& kernel, const SourceLine& where) {
    if (arguments.size() != kernel.parameters.size()) throw wrong_count(arguments, kernel, where);
    std::vector<std::byte> bytes;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const ptx::Parameter& parameter = kernel.parameters[index];
        bytes.resize(static_cast<std::size_t>(parameter.byte_offset + parameter.type.size_bytes));
        try {
            store_argument(bytes, arguments[index].value, parameter);
        } catch (const ValueError& error) {
            throw Error(where, "argument " + std::to_string(index + 1) + ", `" +
                                   arguments[index].text + "`, does not fit the parameter `" +
                                   declaration_of(parameter) + "` of " + kernel.name + ": " +
                                   error.what());
        }
    }
    return bytes;
}

std::optional<int> conversion_cost(std::span<const Argument> arguments,
                                   const ptx::KernelInfo& kernel) {
    try {
        pack_arguments(arguments, kernel, {});
    } catch (const Error&) {
        return std::nullopt;
    }
    int cost = 0;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const ValueType& given = arguments[index].value.type;
        const ptx::Parameter& parameter = kernel.parameters[index];
        if (given.is_pointer())
            cost += !parameter.pointee ? 3 : parameter.pointee_const ? 1 : 0;
        else if (!same_representation(given, parameter.type))
            cost += given.is_floating() && parameter.type.spelling == "double" ? 2 : 3;
    }
    return cost;
}

} // namespace gridlens
