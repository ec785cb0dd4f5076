#include "core/draft/precedents.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/case/source.hpp"
#include "core/draft/source_text.hpp"
#include "core/host/host.hpp"

namespace gridlens::draft {
namespace {

constexpr std::size_t max_references = 4;

/// A case can pass only numbers and pointers.
bool takes_plain_pointers(const HostFunctionText& function) {
    return function.name != "main" &&
           function.parameters.find_first_of("*[") != std::string::npos &&
           function.parameters.find_first_of("&<(") == std::string::npos &&
           !contains(function.parameters, "**");
}

bool stays_on_host(const HostFunctionText& function) {
    return std::ranges::none_of(std::array{"<<<", "cuda", "cublas", "rand", "printf", "cout"},
                                [&](const char* word) { return contains(function.body, word); });
}

/// Only a kernel's parameters have debug information in the PTX, so each function gets one as a
/// twin.
std::vector<ListedKernel> described(const Case& blank, std::span<const HostFunctionText> functions,
                                    const Control& control) {
    CompileJob job = compile_job(blank);
    for (std::size_t number = 0; const HostFunctionText& function : functions)
        job.epilogue += fmt::format(
            "namespace gridlens_{} {{ {} __global__ void twin({}) {{}} }}\n", number++,
            function.type_parameter.empty() ? "" : "using " + function.type_parameter + " = float;",
            function.parameters);
    const auto compilation = compile(job, control);
    const std::vector<ptx::KernelInfo>& kernels = compilation->module().kernels();
    std::vector<ListedKernel> listed;
    for (const HostFunctionText& function : functions) {
        const auto twin = std::ranges::find(
            kernels, fmt::format("gridlens_{}::twin", listed.size()), &ptx::KernelInfo::name);
        if (twin == kernels.end()) return {};
        const std::string call = function.name + (function.type_parameter.empty() ? "" : "<float>");
        listed.push_back({*twin, call, call, call});
    }
    return listed;
}

struct Seen : std::exception {
    explicit Seen(Observed what) : launch(std::move(what)) {}
    Observed launch;
};

Observed observed_in(const Run& run) {
    const Launch& launch = run.launch;
    const std::vector<LaunchArgument> arguments = arguments_of(*run.program, launch);
    Observed observed{launch.grid, launch.block, launch.dynamic_shared_bytes,
                      sizes_among(arguments)};
    for (const LaunchArgument& argument : arguments)
        if (const auto buffer = argument.buffer(launch))
            observed.sizes.push_back({argument.name, launch.buffers[*buffer].layout.cells()});
    return observed;
}

/// Runs main() confined, up to that launch. The launches before it do nothing.
std::optional<Observed> observe(const Case& blank, const ListedKernel& kernel, Engine& engine,
                                const Control& control) {
    CompileJob job = compile_job(blank);
    job.epilogue = "extern \"C\" int __real_main(int, const char**);\n"
                   "extern \"C\" int __wrap_main() {\n"
                   "    const char* gridlens_arguments[] = {\"program\", nullptr};\n"
                   "    return __real_main(1, gridlens_arguments);\n"
                   "}\n";
    const auto examine = [&](Run run) {
        if (run.program->symbol == kernel.info.symbol) throw Seen(observed_in(run));
        for (const Buffer& buffer : run.launch.buffers)
            run.trace.buffers.push_back({buffer.content});
        return host::Examined{std::move(run)};
    };
    try {
        host::run_host_code(host::build_function(job, true, control),
                            {.call = host::FunctionCall{}, .patience = std::chrono::seconds(2)},
                            examine, engine, control);
    } catch (const Seen& seen) {
        return seen.launch;
    }
    return std::nullopt;
}

/// h_A and d_a name the same thing.
std::string bare_name(std::string name) {
    name = lower_case(std::move(name));
    return name.starts_with("h_") || name.starts_with("d_") ? name.substr(2) : name;
}

int family_of(const ptx::Parameter& parameter) {
    const ptx::Type::Kind kind = parameter.type.kind;
    return static_cast<int>(kind == ptx::Type::Kind::unsigned_int ? ptx::Type::Kind::signed_int
                                                                  : kind);
}

} // namespace

Precedents precedents_of(const Case& blank, const ListedKernel& kernel, Engine& engine,
                         const Control& control) {
    const std::string name = last_word(kernel.call.substr(0, kernel.call.find('<')));
    std::vector<HostFunctionText> functions =
        host_functions_in(without_comments(read_file(blank.source)));
    const auto launches = [&](const HostFunctionText& function) { return function.launches(name); };
    const bool runs = std::ranges::any_of(functions, launches) &&
                      std::ranges::count(functions, "main", &HostFunctionText::name) > 0;
    std::erase_if(functions, [&](const HostFunctionText& function) {
        return !takes_plain_pointers(function) || !(launches(function) || stays_on_host(function));
    });
    std::ranges::stable_partition(functions, launches);
    functions.resize(std::min(functions.size(), 1 + max_references));

    Precedents found;
    try {
        const std::vector<ListedKernel> listed =
            functions.empty() ? std::vector<ListedKernel>() : described(blank, functions, control);
        for (std::size_t at = 0; at < listed.size(); ++at) {
            if (!launches(functions[at])) found.references.push_back(listed[at]);
            if (!launches(functions[at]) || found.launcher) continue;
            found.launcher = listed[at];
            found.launcher->info.name = kernel.info.name;
            found.launcher->template_sizes = kernel.template_sizes;
            found.launches_several =
                functions[at].body.find("<<<") != functions[at].body.rfind("<<<");
            if (contains(functions[at].body, "HostToDevice")) found.pointers = Pointers::host;
        }
        if (runs && !found.launcher) found.observed = observe(blank, kernel, engine, control);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the kernel's own code remains to go by
    }
    return found;
}

bool names_a_reference(std::string_view call) {
    return has_any(std::string(call.substr(0, call.find('('))), "cpu host ref gold serial seq");
}

std::optional<std::string> call_of(const ListedKernel& reference, const ListedKernel& subject,
                                   const Reading& reading) {
    const std::vector<ptx::Parameter>& wanted = reference.info.parameters;
    const std::vector<ptx::Parameter>& known = subject.info.parameters;
    std::vector<std::string> arguments(wanted.size());
    std::vector<bool> taken(known.size());
    // By name first, then by whether they may be written, and then in order.
    for (int round = 0; round < 3; ++round)
        for (std::size_t at = 0; at < wanted.size(); ++at)
            for (std::size_t from = 0; from < known.size() && arguments[at].empty(); ++from) {
                const bool alike =
                    round == 0
                        ? bare_name(wanted[at].name) == bare_name(known[from].name)
                        : round == 2 || wanted[at].pointee_const == known[from].pointee_const;
                if (taken[from] || !alike || family_of(wanted[at]) != family_of(known[from]))
                    continue;
                taken[from] = true;
                arguments[at] = reading.arguments[from];
            }
    const auto is_given = [&](const BufferSpec& buffer) {
        return std::ranges::count(arguments, buffer.name) > 0;
    };
    if (std::ranges::count(arguments, "") > 0 || !std::ranges::all_of(reading.buffers, is_given))
        return std::nullopt;
    return reference.call + "(" + joined(arguments) + ")";
}

} // namespace gridlens::draft
