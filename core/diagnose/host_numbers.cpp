// A kernel that host code launches may be right, and the host's numbers wrong. Advice to guard an
// access would then hide the mistake, so the launch is tried with other numbers first.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/check/phrases.hpp"
#include "core/check/words.hpp"
#include "core/diagnose/recognizers.hpp"
#include "core/infer/inference.hpp"

namespace gridlens::diagnose {
namespace {

/// Bounds on the work: each pair of sizes costs a run, and so does the growing of buffers.
constexpr std::size_t max_exchanged_sizes = 4;
constexpr std::int64_t max_exchanged_threads = 1 << 18;
constexpr std::int64_t max_grown_cells = 1 << 24;

/// The launch by itself, at its own size, with a change. Nothing if it still has a fault.
std::optional<Run> faultless_with(const Inquiry& inquiry,
                                  const std::function<void(Launch&)>& change) {
    Run alone = inquiry.run;
    alone.oracle = nullptr;
    for (Buffer& buffer : alone.launch.buffers) buffer.output = false;
    const Setup setup{inquiry.setup.engine, inquiry.setup.recording, inquiry.control};
    Run again = run_task(task_of(alone),
                         {.in_launch = {.of_launch = change, .where = alone.origin.where}}, setup)
                    .launches[0];
    if (again.trace.cut_short || !again.trace.faults.empty()) return std::nullopt;
    return again;
}

std::set<std::size_t> overrun_buffers(const Run& run) {
    std::set<std::size_t> buffers;
    for (const Fault& fault : run.trace.faults)
        if (fault.buffer && (fault.kind == FindingKind::out_of_bounds_read ||
                             fault.kind == FindingKind::out_of_bounds_write))
            buffers.insert(*fault.buffer);
    return buffers;
}

/// What came of exchanging two arguments, if that mends the launch: "it computes ...".
std::optional<std::string> mended_by_exchange(Inquiry& inquiry, std::size_t first,
                                              std::size_t second) {
    const auto exchange = [&](Launch& launch) {
        const std::vector<LaunchArgument> now = arguments_of(*inquiry.run.program, launch);
        set_argument(launch, now[first], now[second].integer);
        set_argument(launch, now[second], now[first].integer);
    };
    if (!inquiry.of.launch.text.empty()) {
        const std::optional<Proof> proof =
            inquiry.values_judged ? inquiry.prove(with_launch(exchange)) : std::nullopt;
        return proof && proof->firm() ? std::optional("it " + proof->words()) : std::nullopt;
    }
    // A program's formula was inferred from the mistake, if at all, so it is inferred anew.
    if (overrun_buffers(inquiry.run).empty() ||
        inquiry.run.launch.threads() > max_exchanged_threads)
        return std::nullopt;
    const std::optional<Run> again = faultless_with(inquiry, exchange);
    if (!again || !again->launch.output) return std::nullopt;
    const auto fit = infer::first_that_fits(
        *again, infer::candidates_for(*again, {}, Order::row).fitting, inquiry.control);
    if (!fit || fit->second.report.failed()) return std::nullopt;
    return "it computes " + fit->first.formula;
}

/// Buffers that fit a product of the very sizes that the kernel is given were allocated rightly.
bool fit_a_product(const Run& run, const std::vector<LaunchArgument>& arguments) {
    const std::vector<Size> sizes = sizes_among(arguments);
    const auto is_given = [&](const auto& entry) {
        return is_size(sizes, entry.second.rows()) && is_size(sizes, entry.second.columns());
    };
    return std::ranges::any_of(
        infer::product_readings(run, arguments, *run.launch.output, Order::row),
        [&](const infer::Reading& reading) {
            return std::ranges::all_of(reading.layouts, is_given);
        });
}

/// The counts of cells that the arguments stand for: "n", "m * k". A square counts only for a lone
/// size, since a grid with no guard often covers one.
std::vector<Size> cell_counts(const std::vector<Size>& sizes) {
    std::vector<Size> counts = sizes;
    for (auto a = sizes.begin(); a != sizes.end(); ++a)
        for (auto b = sizes.size() == 1 ? a : a + 1; b != sizes.end(); ++b)
            counts.push_back({a->name + " * " + b->name, a->value * b->value});
    std::erase_if(counts, [](const Size& count) { return count.value > max_grown_cells; });
    return counts;
}

void grow(Buffer& buffer, std::int64_t cells) {
    buffer.layout = Layout::dense(buffer.layout.type, {cells});
    std::vector<std::byte> content(buffer.content.begin(), buffer.content.end());
    content.resize(static_cast<std::size_t>(buffer.layout.size_bytes()));
    buffer.content = SharedArray<std::byte>(std::move(content));
    buffer.uninitialized = {};
}

/// How many cells the launch touched, if they are the first ones and leave no gap.
std::optional<std::int64_t> cells_used(const Run& run, std::size_t buffer) {
    const auto from_start = run.trace.buffers[buffer].marks.span().subspan(
        static_cast<std::size_t>(run.launch.buffers[buffer].layout.margin_elements()));
    const auto is_used = [](std::uint8_t marks) {
        return (marks & (mark::read | mark::written)) != 0;
    };
    if (!std::ranges::is_partitioned(from_start, is_used)) return std::nullopt;
    return std::ranges::count_if(from_start, is_used);
}

bool host_passes_numbers(const Inquiry& inquiry) {
    return !inquiry.line && inquiry.run.launch.output && !inquiry.run.trace.cut_short;
}

} // namespace

MaybeCause exchanged_sizes(Inquiry& inquiry) {
    const Run& run = inquiry.run;
    const std::vector<LaunchArgument> all = arguments_of(*run.program, run.launch);
    if (!host_passes_numbers(inquiry) ||
        std::cmp_greater(std::ranges::count_if(all, &LaunchArgument::is_integer),
                         max_exchanged_sizes))
        return std::nullopt;
    for (std::size_t first = 0; first < all.size(); ++first)
        for (std::size_t second = first + 1; second < all.size(); ++second) {
            const LaunchArgument &a = all[first], &b = all[second];
            if (!a.is_integer() || !b.is_integer() || a.integer == b.integer) continue;
            if (const auto outcome = mended_by_exchange(inquiry, first, second))
                return Cause{
                    .message = fmt::format("The launch passes {} as {} and {} as {}. With the two "
                                           "exchanged, {}.",
                                           a.integer, a.name, b.integer, b.name, *outcome),
                    .proven = true,
                    .lines = {run.origin.where}};
        }
    return std::nullopt;
}

/// Given room, does the kernel use just as many cells as its arguments say?
MaybeCause small_allocation(Inquiry& inquiry) {
    const Run& run = inquiry.run;
    const std::set<std::size_t> overrun = overrun_buffers(run);
    if (!host_passes_numbers(inquiry) || overrun.empty()) return std::nullopt;
    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, run.launch);
    const std::vector<Size> counts = cell_counts(sizes_among(arguments));
    if (counts.empty() || fit_a_product(run, arguments)) return std::nullopt;
    const std::int64_t most = std::ranges::max(counts, {}, &Size::value).value;
    for (const std::size_t buffer : overrun)
        if (const Layout& layout = run.launch.buffers[buffer].layout;
            run.origin.allocations[buffer].line == 0 || layout.padded() ||
            layout.type == ElementType::opaque || layout.cells() >= most)
            return std::nullopt;
    const std::optional<Run> again = faultless_with(inquiry, [&](Launch& launch) {
        for (const std::size_t buffer : overrun) grow(launch.buffers[buffer], most);
    });
    if (!again) return std::nullopt;

    Cause cause;
    for (const std::size_t buffer : overrun) {
        const auto count =
            std::ranges::find(counts, cells_used(*again, buffer).value_or(0), &Size::value);
        if (count == counts.end()) return std::nullopt;
        const auto& [name, layout] =
            std::tie(run.launch.buffers[buffer].name, run.launch.buffers[buffer].layout);
        cause.message += fmt::format("{} is allocated with {}, but needs {} * sizeof({}) = {}. ",
                                     name, counted(layout.size_bytes(), "byte"), count->name,
                                     traits_of(layout.type).spelling,
                                     number_words(count->value * bytes_of(layout.type)));
        add_lines(cause, {run.origin.allocations[buffer]});
    }
    cause.message += "With that much, every access is in bounds.";
    return cause;
}

} // namespace gridlens::diagnose
