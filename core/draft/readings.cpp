#include "core/draft/readings.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/case/expression.hpp"
#include "core/draft/source_text.hpp"
#include "core/infer/catalogue.hpp"

namespace gridlens {
namespace {

using draft::has_any;
using draft::lower_case;
using infer::Operation;

/// The role that a parameter's name suggests, or zero.
char role_by_name(const std::string& name) {
    const std::string lower = lower_case(name);
    if (lower == "m" || lower == "h" || has_any(name, "row height")) return 'M';
    if (lower == "n" || lower == "w" || has_any(name, "col width")) return 'N';
    if (has_any(name, "batch")) return 'L';
    return lower == "k" || has_any(name, "inner depth") ? 'K' : '\0';
}

bool is_stride(const std::string& name) {
    return lower_case(name).starts_with("ld") || name.ends_with("Ld") || name.ends_with("_ld") ||
           has_any(name, "pitch stride");
}

bool is_stream(const ptx::Parameter& parameter) {
    return has_any(parameter.type.spelling, "custream");
}

/// A kernel's parameters, sorted by what they can be for.
struct Signature {
    explicit Signature(const ptx::KernelInfo& kernel) : parameters(kernel.parameters) {
        for (std::size_t index = 0; index < parameters.size(); ++index) {
            ptx::Parameter& parameter = parameters[index];
            if (!is_identifier(parameter.name) || is_reserved(parameter.name))
                parameter.name = "p" + std::to_string(index + 1);
            const ValueType type{parameter.type};
            if (type.is_pointer() && !is_stream(parameter)) pointers.push_back(index);
            if (type.is_floating()) reals.push_back(index);
            if (type.is_integer() && type.size_bytes > 1 && !is_stride(parameter.name))
                sizes.push_back(index);
        }
        // Outputs first: by name, and else from the last. A pointer to const cannot be one.
        std::copy_if(pointers.rbegin(), pointers.rend(), std::back_inserter(outputs),
                     [&](std::size_t index) { return !parameters[index].pointee_const; });
        std::ranges::stable_partition(outputs, [&](std::size_t index) {
            const std::string& name = parameters[index].name;
            return lower_case(name) == "c" || has_any(name, "out dst dest res odata");
        });
        if (outputs.size() > 2) outputs.resize(2);
    }

    std::vector<ptx::Parameter> parameters;
    std::vector<std::size_t> pointers, outputs, reals, sizes;
};

/// For each size parameter a role, '-' for none, or '*' for a factor of the first role. "" means
/// that all dimensions are one size.
std::vector<std::string> role_assignments(const Operation& operation, const Signature& signature) {
    const std::string dimensions = operation.input_dimensions();
    const std::string roles = operation.roles();
    const std::size_t count = signature.sizes.size();
    std::vector<std::string> assignments;
    for (const std::string& each : {dimensions, dimensions + std::string(operation.output)})
        if (count == each.size() && count > roles.size() && roles.size() > 1)
            assignments.push_back(each);
    if (count <= 1 && roles.size() > 1 && operation.output.size() > 1) assignments.emplace_back();

    std::vector<std::string> orders;
    std::string order = roles;
    do {
        std::string fitted = order;
        fitted.resize(count, '-');
        if (std::ranges::count(orders, fitted) == 0) orders.push_back(fitted);
    } while (std::ranges::next_permutation(order, {}, [&](char role) {
                 return roles.find(role);
             }).found);
    std::ranges::stable_sort(orders, std::greater{}, [&](const std::string& assigned) {
        int agreements = 0;
        for (std::size_t index = 0; index < count; ++index)
            agreements += int{role_by_name(signature.parameters[signature.sizes[index]].name) ==
                              assigned[index]};
        return agreements;
    });
    if (count > 0 || assignments.empty())
        assignments.insert(assignments.end(), orders.begin(), orders.end());
    for (std::string folded :
         orders | std::views::filter([](auto& one) { return std::ranges::count(one, '-') == 1; }))
        for (std::size_t at = 0; at < count; ++at) { // the spare one in each place
            std::erase_if(folded, [](char role) { return role == '-' || role == '*'; });
            assignments.push_back(folded.insert(at, "*"));
        }
    if (count == 1 && roles.size() > 1 && operation.output.size() == 1) assignments.emplace_back();
    return assignments;
}

class ReadingBuilder {
public:
    ReadingBuilder(const ListedKernel& kernel, const Signature& signature,
                   const Operation& operation, std::size_t output)
        : kernel_(kernel), signature_(signature), operation_(operation), output_(output) {}

    Reading build(const std::string& roles) && {
        reading_.operation = operation_.name;
        reading_.is_product = operation_.is_matrix_product() || operation_.is_vector_product();
        reading_.hinted =
            has_any(kernel_.call + " " + kernel_.info.name, operation_.hints) ||
            (&operation_ == infer::operations().data() && signature_.sizes.size() >= 3);
        reading_.arguments.resize(signature_.parameters.size());
        name_sizes(roles);
        add_buffers();
        for (std::size_t index = 0; index < reading_.arguments.size(); ++index)
            if (reading_.arguments[index].empty()) add_other_argument(index);
        const std::string_view covered =
            operation_.output == "1" ? operation_.inputs[0] : operation_.output;
        if (covered.size() >= 2) reading_.rows = size_names_[covered[covered.size() - 2]];
        if (operation_.is_batched()) reading_.batches = size_names_['L'];
        reading_.columns = size_names_[covered.back()];
        return std::move(reading_);
    }

private:
    [[nodiscard]] const std::string& name_of(std::size_t parameter) const {
        return signature_.parameters[parameter].name;
    }

    [[nodiscard]] std::string unused_name(std::string name) const {
        while (std::ranges::count(signature_.parameters, name, &ptx::Parameter::name) > 0 ||
               std::ranges::count(kernel_.template_sizes, name, &Size::name) > 0)
            name += '_';
        return name;
    }

    /// A size takes the name of the first parameter that has its role.
    void name_sizes(const std::string& roles) {
        constexpr std::int64_t few = 3;
        const std::vector<std::size_t>& sizes = signature_.sizes;
        for (const char role : operation_.roles()) {
            const std::size_t holder = roles.empty() ? 0 : roles.find(role);
            size_names_[role] = holder < sizes.size() ? name_of(sizes[holder])
                                                      : unused_name({roles.empty() ? 'N' : role});
            if (role == 'L')
                reading_.other_sizes.push_back({size_names_[role], few});
            else if (std::ranges::count(reading_.shape_sizes, size_names_[role]) == 0)
                reading_.shape_sizes.push_back(size_names_[role]);
        }
        for (std::size_t index = 0; index < sizes.size(); ++index)
            if (const char role = roles.empty() ? 'M' : roles[index]; role != '-' && role != '*')
                reading_.arguments[sizes[index]] = size_names_[role];
        if (const std::size_t factor = roles.find('*'); factor != std::string::npos) {
            const std::string& name = reading_.arguments[sizes[factor]] = name_of(sizes[factor]);
            reading_.other_sizes.push_back({name, few});
            size_names_[operation_.roles().front()].insert(0, name + " * ");
        }
        if (sizes.empty())
            reading_.guesses.emplace_back("No parameter gives a size. If the source fixes the "
                                          "sizes, set the same ones here.");
        size_names_['1'] = "1";
    }

    void add_buffers() {
        std::string right(operation_.right);
        std::size_t inputs = 0;
        for (const std::size_t index : signature_.pointers) {
            const std::string_view shape = index == output_ || inputs >= operation_.inputs.size()
                                               ? operation_.output
                                               : operation_.inputs[inputs];
            if (index != output_)
                replace_all(right, "$" + std::to_string(inputs++), name_of(index));
            add_buffer(index, shape);
        }
        if (!signature_.outputs.empty()) reading_.output = name_of(output_);
        if (operation_.right.empty() || signature_.pointers.empty()) return;
        // As in BLAS, the first number scales the result and the second what the output held.
        const std::string cell = name_of(output_) + std::string(operation_.left);
        replace_all(right, "$o", name_of(output_));
        if (!signature_.reals.empty()) right = "2 * " + right;
        if (signature_.reals.size() > 1) right += " + 0.5 * " + cell;
        reading_.formula = cell + " = " + right;
    }

    void add_buffer(std::size_t index, std::string_view shape) {
        const ptx::Parameter& parameter = signature_.parameters[index];
        const ValueType pointee{parameter.pointee.value_or(*type_named("float"))};
        std::vector<std::string> extents;
        for (const char role : shape) extents.push_back(size_names_[role]);
        BufferSpec buffer{
            .name = parameter.name, .shape = {joined(extents)}, .order = operation_.order};
        // A vector such as float4 or int2 gets a buffer of its items.
        const std::string items = pointee.spelling.substr(0, pointee.spelling.find('['));
        const std::optional<ElementType> exact = element_type_named(items);
        buffer.type = exact.value_or(
            element_type_named(items.substr(0, items.size() - 1))
                .value_or(pointee.is_integer() ? ElementType::int32 : ElementType::float32));
        if (shape == "1") buffer.fill = 0; // blocks add their shares to it
        const std::string_view own = traits_of(buffer.type).name;
        reading_.arguments[index] = parameter.name;
        if (!exact && !pointee.spelling.ends_with("[]")) {
            reading_.arguments[index] = "(" + pointee.spelling + "*)" + parameter.name;
            reading_.guesses.push_back(fmt::format("{} points to {}, and is given a buffer of {}.",
                                                   parameter.name, pointee.spelling, own));
        }
        reading_.buffers.push_back(std::move(buffer));
    }

    /// The buffer whose name the stride's ends or begins with, and else the one before it.
    BufferSpec& buffer_with_stride(std::size_t stride) {
        const std::string name = lower_case(name_of(stride));
        for (BufferSpec& buffer : reading_.buffers)
            if (const std::string own = lower_case(buffer.name);
                name.ends_with(own) || name.starts_with(own))
                return buffer;
        const auto before =
            std::ranges::lower_bound(signature_.pointers, stride) - signature_.pointers.begin();
        return reading_.buffers[static_cast<std::size_t>(std::max<std::ptrdiff_t>(before, 1) - 1)];
    }

    void add_other_argument(std::size_t index) {
        const ptx::Parameter& parameter = signature_.parameters[index];
        const ValueType type{parameter.type};
        std::string& argument = reading_.arguments[index];
        if (is_stream(parameter)) {
            argument = "nullptr";
            return;
        }
        if (type.is_floating()) {
            argument = index == signature_.reals[0] ? "2.0" : "0.5";
        } else if (!type.is_integer()) {
            argument = "{" + joined(std::vector<std::string>(parameter.members.size(), "0")) + "}";
        } else if (is_stride(parameter.name) && !reading_.buffers.empty()) {
            BufferSpec& buffer = buffer_with_stride(index);
            const bool bytes = has_any(parameter.name, "pitch") && type.size_bytes == 8;
            // One pitch for several buffers fits only if they are all pitched.
            for (BufferSpec& any : reading_.buffers)
                any.pitched |= has_any(parameter.name, "pitch");
            argument = (bytes ? "pitch(" : "ld(") + buffer.name + ")";
            if (operation_.is_batched() && has_any(parameter.name, "stride")) {
                argument = buffer.shape.text.substr(buffer.shape.text.find(' ') + 1);
                replace_all(argument, ", ", " * ");
            }
        } else if (type.size_bytes == 1) {
            argument = "0";
        } else {
            argument = parameter.name;
            reading_.other_sizes.push_back({parameter.name, 16});
            reading_.guesses.push_back("Nothing tells what " + parameter.name + " should be.");
            return;
        }
        reading_.guesses.push_back("The parameter " + parameter.name + " is given " + argument +
                                   ".");
    }

    const ListedKernel& kernel_;
    const Signature& signature_;
    const Operation& operation_;
    std::size_t output_;
    std::map<char, std::string> size_names_;
    Reading reading_;
};

} // namespace

std::vector<Reading> readings_of(const ListedKernel& kernel) {
    const Signature signature(kernel.info);
    // One batch of it would pass as a plain product, whatever it does with the others.
    const bool named_batched = has_any(kernel.info.name, "batch bmm");
    std::vector<Reading> readings;
    const auto add = [&](const Operation& operation, std::size_t output) {
        for (const std::string& roles : role_assignments(operation, signature))
            readings.push_back(ReadingBuilder(kernel, signature, operation, output).build(roles));
    };
    for (const std::size_t output : signature.outputs)
        for (const Operation& operation : infer::operations())
            if (operation.inputs.size() + 1 == signature.pointers.size() &&
                (operation.is_batched()
                     ? named_batched || signature.sizes.size() >= operation.roles().size()
                     : !named_batched || !operation.is_matrix_product()))
                add(operation, output);
    std::ranges::stable_partition(readings, &Reading::hinted);
    const std::size_t output = signature.outputs.empty() ? SIZE_MAX : signature.outputs.front();
    if (signature.sizes.size() < 2) add({"work on vectors", "", {"N"}, "N"}, output);
    add({"work on matrices", "", {"MN"}, "MN"}, output);
    return readings;
}

} // namespace gridlens
