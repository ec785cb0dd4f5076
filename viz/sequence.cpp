// The launches of host code from top to bottom, and the buffers that pass between them.
#include <fmt/format.h>

#include "core/check/words.hpp"
#include "viz/views.hpp"

namespace gridlens::viz {
namespace {

constexpr std::int64_t rows_to_a_launch = 2; ///< the second is for the lines
constexpr std::size_t longest_kernel_name = 14, longest_buffer_name = 10;

struct Use {
    bool reads = false, writes = false, blamed = false;
    std::string name; ///< what this launch calls the buffer

    [[nodiscard]] const char* word() const {
        return reads && writes ? "both" : writes ? "writes" : "reads";
    }
    [[nodiscard]] Shade shade() const {
        if (blamed) return Shade::first_error;
        return writes ? Shade::good : reads ? Shade::read : Shade::nothing;
    }
};

Use use_of(const Run& run, std::size_t buffer) {
    if (buffer >= run.trace.buffers.size()) return {};
    const auto is_about = [&](const Finding& finding) { return finding.buffer == buffer; };
    return {was_read(run.trace, buffer), !run.trace.buffers[buffer].writes.empty(),
            std::ranges::any_of(run.report.findings, is_about), run.launch.buffers[buffer].name};
}

/// By allocation, as far as some launch uses it, and then by launch.
std::vector<std::vector<Use>> uses_in(const Execution& execution) {
    std::size_t buffers = 0;
    for (const Run& run : execution.launches) buffers = std::max(buffers, run.trace.buffers.size());
    std::vector<std::vector<Use>> uses(buffers);
    for (std::size_t buffer = 0; buffer < buffers; ++buffer)
        for (const Run& run : execution.launches) uses[buffer].push_back(use_of(run, buffer));
    const auto first_use = [](const std::vector<Use>& all) {
        const auto first =
            std::ranges::find_if(all, [](const Use& use) { return use.shade() != Shade::nothing; });
        return std::pair(first - all.begin(), first != all.end() && first->writes);
    };
    std::erase_if(uses, [&](const auto& all) { return first_use(all).first == std::ssize(all); });
    std::ranges::stable_sort(uses, {}, first_use);
    return uses;
}

std::string shortened(const std::string& name, std::size_t most) {
    return name.size() > most ? name.substr(0, most - 2) + ".." : name;
}

/// From the launch that last wrote each buffer, to those that read it.
std::vector<Link> links_of(const std::vector<std::vector<Use>>& uses) {
    std::vector<Link> links;
    for (Cell spot; const std::vector<Use>& all : uses) {
        std::optional<Cell> from;
        for (spot.row = 0; const Use& use : all) {
            if (use.reads && from) links.push_back({*from, spot});
            if (use.writes || (use.reads && from)) from = spot;
            spot.row += rows_to_a_launch;
        }
        ++spot.column;
    }
    return links;
}

} // namespace

Scene sequence_scene(const SharedSubject& subject) {
    const std::shared_ptr<const Execution>& execution = subject->execution;
    const auto uses = std::make_shared<const std::vector<std::vector<Use>>>(
        execution ? uses_in(*execution) : std::vector<std::vector<Use>>{});
    if (uses->empty()) return {.title = "Launches", .axes = "No launch touched a buffer."};
    const auto launch_at = [](Site site) {
        return static_cast<std::size_t>(site.at.row / rows_to_a_launch);
    };
    const auto use_at = [uses, launch_at](Site site) {
        return site.at.row % rows_to_a_launch == 0
                   ? (*uses)[static_cast<std::size_t>(site.at.column)][launch_at(site)]
                   : Use{};
    };

    Layer layer{.name = "Launches",
                .subtitle = "a click shows one",
                .matrix = {{},
                           {rows_to_a_launch * (std::ssize(execution->launches) - 1) + 1,
                            std::ssize(*uses)}},
                .links = links_of(*uses),
                .launch_at = launch_at};
    layer.shades = Pyramid::of(layer.matrix, [&](Cell spot) { return use_at({spot}).shade(); });
    layer.label = [use_at](Site site) {
        return use_at(site).shade() == Shade::nothing
                   ? std::nullopt
                   : std::optional(Label{.word = use_at(site).word()});
    };
    layer.tip = [use_at, launch_at, execution](Site site) {
        const Run& run = execution->launches[launch_at(site)];
        Tip tip{
            fmt::format("Launch {}, {}", launch_at(site) + 1, run.launch.kernel),
            {{use_at(site).reads && use_at(site).writes ? "reads and writes" : use_at(site).word(),
              use_at(site).name},
             {"as", run.origin.line}}};
        if (run.origin.repeats > 1)
            tip.facts.push_back({"made", counted(run.origin.repeats, "time")});
        return tip;
    };
    for (std::size_t number = 0; const Run& run : execution->launches) {
        layer.row_names.push_back(fmt::format("{}{}. {}", number == subject->number ? "> " : "",
                                              number + 1,
                                              shortened(run.launch.kernel, longest_kernel_name)));
        layer.row_names.resize(++number * rows_to_a_launch);
    }
    for (const std::vector<Use>& all : *uses)
        layer.column_names.push_back(shortened(
            std::ranges::find_if(all, [](const Use& use) { return use.shade() != Shade::nothing; })
                ->name,
            longest_buffer_name));

    Scene scene{.title = "Launches",
                .axes = "→ buffer   ↓ time",
                .layers = {std::move(layer)},
                .row_height = 40};
    scene.legend = {{.text = "read", .shade = Shade::read},
                    {.text = "written", .shade = Shade::good}};
    explain_shade(scene, Shade::first_error, "with a finding");
    return scene;
}

} // namespace gridlens::viz
