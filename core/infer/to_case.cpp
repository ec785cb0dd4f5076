#include "core/infer/to_case.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/case/expression.hpp"
#include "core/compile/nvcc.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::infer {
namespace {

void check_expressible(const Run& captured, const std::vector<LaunchArgument>& arguments) {
    const Launch& launch = captured.launch;
    const auto refuse = [&](const std::string& why) {
        throw Error(
            captured.origin.where,
            fmt::format("this launch of {} cannot be saved as a case: {}", launch.kernel, why));
    };
    if (captured.origin.library) refuse("the kernel is a stand-in, with no source of yours");
    if (!launch.globals.empty()) refuse("it uses a device variable that the program has set");
    if (launch.max_shared_bytes > Launch().max_shared_bytes)
        refuse("it needs more shared memory than a kernel gets unasked");
    for (const Buffer& buffer : launch.buffers) {
        if (buffer.name.empty()) continue;
        if (buffer.layout.cells() == 0) refuse(buffer.name + " has been freed");
        if (buffer.layout.type == ElementType::opaque)
            refuse(buffer.name + " does not hold numbers");
    }
    for (const LaunchArgument& argument : arguments)
        if (argument.is(ptx::Type::Kind::other) ||
            (argument.is(ptx::Type::Kind::pointer) && argument.integer != 0 &&
             !argument.buffer(launch)))
            refuse(argument.name + " is neither a number nor a pointer to device memory");
}

/// Names a launch's numbers. Arguments of equal value become one size: nothing shows which of them
/// a shape or the grid follows, and a wrong guess would make a right kernel fail at other sizes.
class Namer {
public:
    Namer(const Run& run, const std::vector<LaunchArgument>& arguments) : run_(run) {
        std::vector<std::size_t> pitched;
        for (const LaunchArgument& argument : arguments)
            if (const auto buffer = argument.buffer(run.launch);
                buffer && run.launch.buffers[*buffer].layout.padded())
                pitched.push_back(*buffer);
        for (const Size& size : sizes_among(arguments))
            if (!name_pitch(size, pitched) && !size_with(size.value)) add_size(size);
    }

    [[nodiscard]] const std::vector<Size>& sizes() const { return sizes_; }

    [[nodiscard]] std::string argument(const LaunchArgument& argument) const {
        if (pitches_.contains(argument.name)) return pitches_.at(argument.name);
        // A buffer of vectors holds their elements.
        if (const auto buffer = argument.buffer(run_.launch); buffer && argument.parameter->pointee)
            if (const ptx::Type& pointee = *argument.parameter->pointee;
                pointee.size_bytes > bytes_of(run_.launch.buffers[*buffer].layout.type))
                return fmt::format("({}*)({})", pointee.spelling,
                                   argument_text(argument, run_.launch));
        return argument.is_integer() && size_with(argument.integer)
                   ? *size_with(argument.integer)
                   : argument_text(argument, run_.launch);
    }

    [[nodiscard]] std::string extent(std::int64_t value) const {
        for (const Size& candidate : candidates(0))
            if (candidate.value == value) return candidate.name;
        return std::to_string(value);
    }

    /// The rule for one axis of the grid.
    [[nodiscard]] std::string grid(std::size_t axis) const {
        const Launch& launch = run_.launch;
        const std::int64_t blocks = std::array{launch.grid.x, launch.grid.y, launch.grid.z}[axis];
        const std::int64_t threads =
            std::array{launch.block.x, launch.block.y, launch.block.z}[axis];
        const std::vector<Size> sizes = candidates(extent_along(axis));
        for (const Size& size : sizes)
            if (threads > 1 && blocks == (size.value + threads - 1) / threads)
                return fmt::format("cdiv({}, {})", size.name, threads);
        for (const Size& size : sizes) {
            if (blocks == size.value) return size.name;
            if (blocks > 0 && blocks == size.value / threads)
                return fmt::format("{} / {}", size.name, threads);
        }
        return std::to_string(blocks);
    }

private:
    [[nodiscard]] std::optional<std::string> size_with(std::int64_t value) const {
        const auto found = std::ranges::find(sizes_, value, &Size::value);
        return found == sizes_.end() ? std::nullopt : std::optional(found->name);
    }

    void add_size(Size size) {
        while (is_reserved(size.name)) size.name += '_';
        sizes_.push_back(std::move(size));
    }

    /// Where buffers have equal pitches, their pitch arguments are taken to come in their order.
    bool name_pitch(const Size& size, std::vector<std::size_t>& pitched) {
        const bool extent = std::ranges::any_of(run_.launch.buffers, [&](const Buffer& buffer) {
            return buffer.layout.rows() == size.value || buffer.layout.columns() == size.value;
        });
        // Only its name can tell a pitch from a size of the same value.
        if (extent && size.name.find("itch") == std::string::npos && !size.name.starts_with("ld"))
            return false;
        for (auto at = pitched.begin(); at != pitched.end(); ++at) {
            const Buffer& buffer = run_.launch.buffers[*at];
            const bool bytes = buffer.layout.pitch_bytes() == size.value;
            if (!bytes && buffer.layout.pitch_elements != size.value) continue;
            pitches_[size.name] = fmt::format("{}({})", bytes ? "pitch" : "ld", buffer.name);
            std::rotate(at, at + 1, pitched.end());
            return true;
        }
        return false;
    }

    /// The sizes and then the products of two, with those of the `likely` value first.
    [[nodiscard]] std::vector<Size> candidates(std::int64_t likely) const {
        std::vector<Size> all = sizes_;
        for (auto a = sizes_.begin(); a != sizes_.end(); ++a)
            for (auto b = a; b != sizes_.end(); ++b)
                all.push_back({a->name + " * " + b->name, a->value * b->value});
        std::ranges::stable_partition(all, [&](const Size& size) { return size.value == likely; });
        return all;
    }

    /// The output's rows, columns or cells: whichever an axis of the launch runs along.
    [[nodiscard]] std::int64_t extent_along(std::size_t axis) const {
        const Launch& launch = run_.launch;
        const ThreadRecords& threads = run_.trace.threads;
        if (!launch.output || axis > 1) return 0;
        const Layout& layout = launch.buffers[*launch.output].layout;
        if (launch.block.y == 1 && launch.grid.y == 1) return layout.cells();
        const bool x_runs_down = threads.size() > 1 && layout.cell_at(threads[1].element).row !=
                                                           layout.cell_at(threads[0].element).row;
        return x_runs_down == (axis == 0) ? layout.slice_rows() : layout.columns();
    }

    const Run& run_;
    std::vector<Size> sizes_;
    std::map<std::string, std::string> pitches_; ///< by argument
};

/// Inputs become random, which fits any shape and hides no wrong index. What a kernel may depend on
/// is kept: a constant, junk, or integers, which may be indices.
void describe_content(BufferSpec& spec, const Run& run, std::size_t index) {
    if (run.formula() && run.formula()->reads(index)) return;
    const Buffer& buffer = run.launch.buffers[index];
    const Layout& layout = buffer.layout;
    if (std::ranges::count(buffer.uninitialized, 1) == layout.cells()) {
        spec.uninitialized = !run.formula() || run.formula()->output.buffer != index;
        return;
    }
    std::vector<std::vector<Number>> rows(static_cast<std::size_t>(layout.rows()));
    bool constant = true;
    for (std::int64_t row = 0; std::vector<Number>& values : rows) {
        for (std::int64_t column = 0; column < layout.columns(); ++column) {
            values.push_back(
                load_number(layout.type, buffer.content.span(), layout.element_at({row, column})));
            constant = constant && values.back() == rows[0][0];
        }
        ++row;
    }
    if (constant)
        spec.fill = rows[0][0];
    else if (traits_of(layout.type).is_integer() && bytes_of(layout.type) > 1)
        spec.values = std::move(rows);
}

} // namespace

Case to_case(const Run& run, const std::vector<std::string>& given,
             const std::filesystem::path& file) {
    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, run.launch);
    check_expressible(run, arguments);
    const Namer names(run, arguments);

    LaunchLine line = launch_line_of(*run.program, run.launch, [&](const LaunchArgument& argument) {
        return names.argument(argument);
    });
    line.grid.resize(std::max(line.grid.size(), line.block.size()));
    for (std::size_t axis = 0; axis < line.grid.size(); ++axis) line.grid[axis] = names.grid(axis);

    Case saved{.file = file,
               .source = run.program->files.front(),
               .launch = {to_string(line)},
               .expect = {run.formula()       ? run.formula()->text
                          : run.report.waived ? std::string(no_formula)
                                              : ""},
               .flags = flags_for_folder(given, file.parent_path()),
               .sizes = names.sizes()};
    for (std::size_t index = 0; index < run.launch.buffers.size(); ++index) {
        const Buffer& buffer = run.launch.buffers[index];
        const Layout& layout = buffer.layout;
        if (buffer.name.empty()) continue;
        std::vector<std::string> extents;
        for (const std::int64_t extent : layout.extents) extents.push_back(names.extent(extent));
        BufferSpec spec{buffer.name, {joined(extents)}, layout.type, layout.order, layout.padded()};
        describe_content(spec, run, index);
        saved.buffers.push_back(std::move(spec));
    }
    return saved;
}

} // namespace gridlens::infer
