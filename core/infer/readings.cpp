#include "core/infer/readings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/infer/catalogue.hpp"
#include "core/oracle/tolerance.hpp"

namespace gridlens::infer {
namespace {

/// With more inputs or factors than these, a kernel is unlikely to be one of our formulas.
constexpr std::size_t max_inputs = 4;
constexpr std::size_t max_scalars = 3;

/// What may stand before a term: nothing, or "0.5 * " for a floating argument.
std::vector<std::string> factor_texts(const std::vector<LaunchArgument>& arguments) {
    std::vector<std::string> texts{""};
    for (const LaunchArgument& argument : arguments)
        if (std::isnormal(argument.real) && argument.real != 1 && texts.size() <= max_scalars)
            texts.push_back(fmt::format("{} * ", argument.real));
    return texts;
}

/// An operation with the buffers that stand for its inputs, and last for its output.
struct Form {
    std::vector<std::size_t> buffers;
    std::vector<std::string> shapes; ///< likewise, in the letters of roles
    std::string right;
    Order order = Order::row;
};

Form form_of(const Operation& operation, std::vector<std::size_t> buffers, Order order) {
    Form form{std::move(buffers),
              {operation.inputs.begin(), operation.inputs.end()},
              std::string(operation.right),
              order};
    form.shapes.emplace_back(operation.output);
    return form;
}

/// The same with one input stored as its transpose.
Form turned(Form form, std::size_t input) {
    std::string& shape = form.shapes[input];
    std::swap(shape[shape.size() - 2], shape.back());
    const std::size_t end = form.right.find(']', form.right.find(fmt::format("${}", input)));
    std::swap(form.right[end - 3], form.right[end - 1]);
    return form;
}

std::string right_side(const Form& form, const Launch& launch) {
    std::string text = form.right;
    for (std::size_t at = 0; at + 1 < form.buffers.size(); ++at)
        replace_all(text, fmt::format("${}", at), launch.buffers[form.buffers[at]].name);
    return text;
}

/// Finds the extents that a form's roles can have, from the numbers of cells in its buffers.
class Fitting {
public:
    Fitting(const Form& form, const Launch& launch) : form_(form), launch_(launch) {}

    /// If several fit, those in which most extents are among `likely`.
    std::vector<Layouts> layouts(std::span<const std::int64_t> likely) && {
        constexpr std::size_t max_fits = 3;
        std::string roles;
        for (const char role : fmt::to_string(fmt::join(form_.shapes, "")))
            if (role != '1' && roles.find(role) == std::string::npos) roles += role;
        assign(roles, {{'1', 1}});
        // Of several fits, one with an extent of 1 is a plainer operation in disguise.
        const bool settled = fits_.size() == 1 && roles.find('L') == std::string::npos;
        std::erase_if(fits_, [&](const Extents& fit) {
            return !settled &&
                   std::ranges::any_of(roles, [&](char role) { return fit.at(role) == 1; });
        });
        std::ranges::stable_sort(fits_, std::greater{}, [&](const Extents& fit) {
            return std::ranges::count_if(
                roles, [&](char role) { return std::ranges::count(likely, fit.at(role)) > 0; });
        });
        std::vector<Layouts> found;
        for (const Extents& fit : fits_ | std::views::take(max_fits))
            found.push_back(*layouts_with(fit));
        return found;
    }

private:
    using Extents = std::map<char, std::int64_t>;

    [[nodiscard]] std::optional<Layouts> layouts_with(const Extents& fit) const {
        Layouts layouts;
        for (std::size_t at = 0; at < form_.buffers.size(); ++at) {
            Indices extents;
            for (const char role : form_.shapes[at]) extents.push_back(fit.at(role));
            const auto layout =
                as_shape(launch_.buffers[form_.buffers[at]].layout, extents, form_.order);
            if (!layout || layouts.emplace(form_.buffers[at], *layout).first->second != *layout)
                return std::nullopt;
        }
        return layouts;
    }

    void assign(std::string_view open, Extents fit) {
        if (open.empty()) {
            if (layouts_with(fit)) fits_.push_back(std::move(fit));
            return;
        }
        std::int64_t common = 0;
        bool forced = false; // some buffer has no other open role
        for (std::size_t at = 0; at < form_.buffers.size(); ++at) {
            const std::string& shape = form_.shapes[at];
            if (shape.find(open.front()) == std::string::npos) continue;
            std::int64_t left = launch_.buffers[form_.buffers[at]].layout.cells();
            for (const char role : shape) left /= fit.contains(role) ? fit.at(role) : 1;
            common = std::gcd(common, left);
            forced = forced || shape.find_first_of(open.substr(1)) == std::string::npos;
        }
        for (std::int64_t low = 1; low * low <= common && (low == 1 || !forced); ++low)
            if (common % low == 0)
                for (const std::int64_t extent : std::set{low, common / low}) {
                    fit[open.front()] = extent;
                    assign(open.substr(1), fit);
                }
    }

    const Form& form_;
    const Launch& launch_;
    std::vector<Extents> fits_;
};

/// Collects the readings of one launch.
class Reader {
public:
    Reader(const Run& run, const std::vector<LaunchArgument>& arguments, std::size_t output)
        : inputs(inputs_of(run, arguments, output)), launch_(run.launch), output_(output),
          factors_(factor_texts(arguments)), likely_{run.launch.grid.z} {
        for (const Size& size : sizes_among(arguments)) likely_.push_back(size.value);
        const Indices& guessed = launch_.buffers[output].layout.extents;
        likely_.insert(likely_.end(), guessed.begin(), guessed.end());
    }

    /// With each of the factors, and with the output's old content added if `updates`.
    void add(const Form& form, std::string_view left, const Layouts& layouts, bool updates) {
        const std::string result = launch_.buffers[output_].name + std::string(left);
        for (const std::string& alpha : factors_) {
            const std::string plain =
                fmt::format("{} = {}{}", result, alpha, right_side(form, launch_));
            // That nothing changed is no check of values.
            if (plain != result + " = " + result) readings.push_back({plain, layouts});
            for (const std::string& beta : updates ? factors_ : std::vector<std::string>())
                readings.push_back({fmt::format("{} + {}{}", plain, beta, result), layouts});
        }
    }

    void add_fits(const Form& form, std::string_view left, bool updates) {
        for (const Layouts& layouts : Fitting(form, launch_).layouts(likely_))
            add(form, left, layouts, updates);
    }

    const std::vector<std::size_t> inputs;
    std::vector<Reading> readings;

private:
    const Launch& launch_;
    std::size_t output_;
    std::vector<std::string> factors_;
    std::vector<std::int64_t> likely_;
};

/// Every way to give an operation its one or two inputs, each followed by the output.
std::vector<std::vector<std::size_t>>
choices(const Operation& operation, std::span<const std::size_t> among, std::size_t output) {
    std::vector<std::vector<std::size_t>> all;
    for (const std::size_t first : among) {
        if (operation.inputs.size() == 1) all.push_back({first, output});
        for (const std::size_t second : among)
            // That all is zero is no check of values either.
            if (operation.inputs.size() == 2 && (first != second || !operation.subtracts()))
                all.push_back({first, second, output});
    }
    return all;
}

/// An operation that is written for vectors, in the output's present shape.
void add_cellwise(Reader& reader, const Operation& operation, const Run& run, std::size_t output) {
    const Layout& shape = run.launch.buffers[output].layout;
    const std::string_view indices =
        std::array{"[i]", "[i,j]", "[b,i,j]", "[a,b,i,j]", "[a,b,c,i,j]"}[shape.rank() - 1];
    std::vector<std::size_t> operands;
    Layouts alike;
    for (const std::size_t input : reader.inputs)
        if (const auto same =
                as_shape(run.launch.buffers[input].layout, shape.extents, shape.order)) {
            alike[input] = *same;
            operands.push_back(input);
        }
    if (was_read(run.trace, output)) operands.push_back(output);
    for (std::vector<std::size_t>& buffers : choices(operation, operands, output)) {
        Form form = form_of(operation, std::move(buffers), shape.order);
        replace_all(form.right, "[i]", indices);
        reader.add(form, indices, alike, false);
    }
}

} // namespace

std::vector<std::size_t> inputs_of(const Run& run, const std::vector<LaunchArgument>& arguments,
                                   std::size_t output) {
    const std::vector<Buffer>& buffers = run.launch.buffers;
    std::vector<std::size_t> inputs;
    for (const LaunchArgument& argument : arguments) {
        const std::optional<std::size_t> input = argument.buffer(run.launch);
        if (input && input != output && std::ranges::find(inputs, *input) == inputs.end() &&
            buffers[*input].layout.type != ElementType::opaque &&
            traits_of(buffers[*input].layout.type).is_real() ==
                traits_of(buffers[output].layout.type).is_real() &&
            buffers[*input].layout.cells() > 0 && was_read(run.trace, *input))
            inputs.push_back(*input);
    }
    if (inputs.size() > max_inputs) inputs.clear();
    return inputs;
}

std::vector<Reading> product_readings(const Run& run, const std::vector<LaunchArgument>& arguments,
                                      std::size_t output, Order likely_order) {
    Reader reader(run, arguments, output);
    for (const Operation& operation : operations()) {
        if (!operation.is_matrix_product() || operation.order != Order::row) continue;
        for (const int transposed : {0, 1, 2, 3})
            for (const Order order :
                 {likely_order, likely_order == Order::row ? Order::column : Order::row})
                for (const auto& buffers : choices(operation, reader.inputs, output)) {
                    // The other order of the two factors is the other order of memory.
                    const auto place = [&](std::size_t at) {
                        return std::ranges::find(reader.inputs, buffers[at]);
                    };
                    if (reader.inputs.size() > 1 && place(0) >= place(1)) continue;
                    Form form = form_of(operation, buffers, order);
                    if ((transposed & 2) != 0) form = turned(std::move(form), 0);
                    if ((transposed & 1) != 0) form = turned(std::move(form), 1);
                    reader.add_fits(form, operation.left, true);
                }
    }
    return std::move(reader.readings);
}

std::vector<Reading> vector_product_readings(const Run& run,
                                             const std::vector<LaunchArgument>& arguments,
                                             std::size_t output) {
    Reader reader(run, arguments, output);
    for (const Operation& operation : operations())
        if (operation.is_vector_product())
            for (const auto& buffers : choices(operation, reader.inputs, output)) {
                const Form form = form_of(operation, buffers, Order::row);
                for (const Form& either : {form, turned(form, 0)})
                    reader.add_fits(either, operation.left, true);
            }
    return std::move(reader.readings);
}

std::vector<Reading> other_readings(const Run& run, const std::vector<LaunchArgument>& arguments,
                                    std::size_t output) {
    Reader reader(run, arguments, output);
    // An input may be both operands of these, and so may the output.
    for (const Operation& operation : operations())
        if (operation.is_cellwise() && operation.output == "N" && !operation.updates())
            add_cellwise(reader, operation, run, output);
    for (const Operation& operation : operations())
        if (!operation.is_cellwise() && !operation.is_matrix_product() &&
            !operation.is_vector_product())
            for (auto& buffers : choices(operation, reader.inputs, output))
                reader.add_fits(form_of(operation, std::move(buffers), Order::row), operation.left,
                                was_read(run.trace, output));
    return std::move(reader.readings);
}

std::vector<std::int64_t> sample_written(const Run& run, std::size_t buffer, std::size_t count) {
    const Layout& layout = run.launch.buffers[buffer].layout;
    const SharedArray<std::uint32_t>& writes = run.trace.buffers[buffer].writes;
    ZeroedArray<std::uint32_t> elements(writes.size());
    std::size_t found = 0;
    for (std::int64_t element = 0; element < std::ssize(writes); ++element)
        if (writes[static_cast<std::size_t>(element)] != 0 &&
            (!layout.padded() || layout.contains(layout.cell_at(element))))
            elements[found++] = static_cast<std::uint32_t>(element);
    const std::span written = elements.span().first(found);
    if (written.size() <= count) return {written.begin(), written.end()};

    // Steps of the golden ratio do not fall in with rows, columns or diagonals.
    std::vector<std::int64_t> sample;
    for (double place = 0; sample.size() < count;) {
        place = std::fmod(place + std::numbers::phi, 1);
        sample.push_back(
            written[static_cast<std::size_t>(place * static_cast<double>(written.size()))]);
    }
    return sample;
}

std::vector<double> addends_at(const Run& run, const Formula& formula, Cell cell) {
    std::vector<double> addends;
    for_each_product(formula, run.launch.buffers, cell,
                     [&](const Formula::Term& term, std::span<const BufferCell> factors) {
                         double& addend = addends.emplace_back(term.coefficient);
                         for (const auto& [index, at] : factors) {
                             const Buffer& input = run.launch.buffers[index];
                             addend *= load_element(input.layout.type, input.content.span(),
                                                    input.layout.element_at(at));
                         }
                     });
    return addends;
}

bool is_sum(const Run& run, const Formula& formula, Number value, std::span<const double> addends) {
    Number sum = 0;
    double magnitude = 0, squares = 0;
    bool whole = true;
    for (const double addend : addends) {
        sum += addend;
        magnitude += std::abs(addend);
        squares += addend * addend;
        whole = whole && addend == std::trunc(addend);
    }
    const std::size_t output = formula.output.buffer;
    const ElementTraits& traits = traits_of(run.launch.buffers[output].layout.type);
    if (!traits.is_real()) return value == traits.rounded(sum);
    Sums sums = sums_of(formula, run.launch.buffers);
    if (!sums.worst_case) magnitude = static_cast<double>(std::abs(sum)) + std::sqrt(squares);
    if (whole) count_steps(sums, magnitude);
    const Rounding rounding(sums, involved_in(formula, run.launch.buffers),
                            arithmetic_of(*run.program));
    return within(value, sum, rounding.bound(magnitude));
}

bool holds_at(const Run& run, const Formula& formula, const std::vector<std::int64_t>& elements) {
    const Layout& layout = run.launch.buffers[formula.output.buffer].layout;
    return std::ranges::all_of(elements, [&](std::int64_t element) {
        const Number value = load_number(
            layout.type, run.trace.buffers[formula.output.buffer].content.span(), element);
        return is_sum(run, formula, value, addends_at(run, formula, layout.cell_at(element)));
    });
}

} // namespace gridlens::infer
