#include "core/diagnose/builder.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/case/source.hpp"
#include "core/diagnose/variants.hpp"

namespace gridlens::diagnose {
namespace {

Build from_case(std::function<Case(Case)> change) {
    return {[change = std::move(change)](const Task& task, const Control& control) {
        return workload_of(change(task.of), task.oracle->buffers, control);
    }};
}

std::ptrdiff_t token_bytes(std::string_view text) {
    std::ptrdiff_t bytes = 0;
    for (const source::Token& token : source::tokenize(text)) bytes += std::ssize(token.text);
    return bytes;
}

Case with_line(Case of, const std::string& line) {
    if (!line.empty()) of.launch.text = line;
    return of;
}

Build from_program(host::Executable executable, ProgramRequest request,
                   std::shared_ptr<const Workcopy> copy) {
    request.output = host::Output::collected;
    request.trial = true;
    return {[workload = program_workload(std::move(executable), std::move(request)),
             copy = std::move(copy)](const Task&, const Control&) { return workload; }};
}

/// Runs in place of the suspect's kernel, wherever that is launched.
Build in_place_of(const Suspect& suspect, ptx::Program program, const std::string& line) {
    Build build = line.empty() ? Build{} : with_launch_line(line);
    if (suspect.execution.kind == Execution::Kind::host_function)
        build.in_launch.symbol = suspect.run->program->symbol;
    build.in_launch.program = std::make_shared<const ptx::Program>(std::move(program));
    return build;
}

/// "ops::tiled_gridlens3<16>" for "ops::tiled<16>".
std::string kernel_variant(const std::string& name, std::size_t fix) {
    const std::size_t end = std::min(name.find('<'), name.size());
    return variant_name(name.substr(0, end), fix) + name.substr(end);
}

/// Throws Error if there is none.
const std::string& symbol_of(const ptx::Module& module, const std::string& name,
                             const ptx::Program& original) {
    const auto size = [](const ptx::Parameter& parameter) { return parameter.type.size_bytes; };
    for (const ptx::KernelInfo& kernel : module.kernels())
        if (kernel.name == name &&
            std::ranges::equal(kernel.parameters, original.parameters, {}, size, size))
            return kernel.symbol;
    throw Error("the edited source has no kernel " + name);
}

/// A function that calls the variant of host code that its first argument names.
source::Edits dispatcher_for(std::span<const Fix* const> fixes, const Suspect& suspect,
                             const source::Code& code, bool of_program) {
    const source::Definition& root = *suspect.root;
    std::string function = root.space + std::string(root.names[0]);
    std::string arguments = "arguments...";
    if (of_program)
        arguments = root.roots[0]->parts.size() > 1 ? "count - 1, words + 1" : "";
    else
        function =
            instance_name(parse_launch_line(suspect.trials.task.of.launch), suspect.trials.task.of);
    std::string cases;
    for (std::size_t fix = 0; fix < fixes.size(); ++fix)
        if (fixes[fix] != nullptr)
            cases += fmt::format("case {}: {}{}({}); break;\n", fix, of_program ? "return " : "",
                                 kernel_variant(function, fix), arguments);
    if (!of_program)
        return {{source::end_of(code.files().back().text),
                 "\ntemplate <class... Types> void gridlens_pick(int fix, Types... arguments) {\n"
                 "switch (fix) {\n" +
                     cases + "}\n}\n"}};
    return {{root.names[0], "gridlens_unchanged"},
            {source::end_of(code.file_of(root.text).text),
             "\n#include <stdlib.h>\nint main(int count, char** words) {\n"
             "switch (atoi(words[1])) {\n" +
                 cases + "}\n}\n"}};
}

/// For a failed compile that does not say which fix it was.
void drop_later_half(std::vector<const Fix*>& fixes) {
    const auto left =
        std::ranges::find_if(fixes | std::views::reverse, std::identity()).base() - fixes.begin();
    std::fill(fixes.begin() + left / 2, fixes.end(), nullptr);
}

} // namespace

Build with_launch_line(std::string line) {
    return from_case([line = std::move(line)](Case of) { return with_line(std::move(of), line); });
}

Builder::Builder(const source::Code& code, const Case& of, const ProgramRequest* program,
                 const Setup& setup)
    : code_(code), program_(program), setup_(setup) {
    if (!of.prebuilt_ptx || code.files().empty()) return;
    for (const Prebuilt& other : of.prebuilt_others) {
        const std::string text = read_file(other.source);
        prebuilt_[source::without_layout(text)] = &other;
        prebuilt_growths_.insert(token_bytes(text) - token_bytes(code.files()[0].text));
    }
}

const Prebuilt* Builder::prebuilt_for(const Fix& fix) const {
    if (prebuilt_.empty()) return nullptr;
    std::ptrdiff_t growth = 0;
    for (const source::Edit& edit : fix.edits)
        growth += token_bytes(edit.text) - token_bytes(edit.old);
    if (!prebuilt_growths_.contains(growth)) return nullptr;
    const auto found =
        prebuilt_.find(source::without_layout(source::edited(code_.files()[0].text, fix.edits)));
    return found == prebuilt_.end() ? nullptr : found->second;
}

bool Builder::is_ready(const Fix& fix) const {
    return fix.edits.empty() || prebuilt_for(fix) != nullptr;
}

CompileJob Builder::job_for(const Suspect& suspect, const Workcopy& copy) const {
    if (program_ == nullptr) return compile_job(copy.redirected(suspect.trials.task.of));
    CompileJob job{copy.path_of(suspect.run->program->files.front()),
                   parse_flags(copy.redirected(*program_).flags, {}, {})};
    job.options.architecture = job.options.architecture.value_or(setup_.engine.architecture());
    return job;
}

std::optional<Build> Builder::build(const Fix& fix) const try {
    const Suspect& suspect = *fix.suspect;
    if (fix.edits.empty()) return with_launch_line(fix.launch);
    if (const Prebuilt* ready = prebuilt_for(fix))
        return from_case([ready, line = fix.launch](Case of) {
            std::tie(of.source, of.prebuilt_ptx, of.prebuilt_optimized_ptx) =
                std::tie(ready->source, ready->ptx, ready->optimized_ptx);
            return with_line(std::move(of), line);
        });
    const auto copy = std::make_shared<const Workcopy>(code_, fix.edits);
    if (program_ == nullptr)
        return from_case([copy, line = fix.launch](Case of) {
            return copy->redirected(with_line(std::move(of), line));
        });
    const Setup quiet{setup_.engine, {}, setup_.control.silent()};
    if (suspect.in_host) {
        const ProgramRequest request = copy->redirected(*program_);
        return from_program(build_program(request, quiet), request, copy);
    }
    const ptx::Program& original = *suspect.run->program;
    const auto compiled = compile(job_for(suspect, *copy), quiet.control);
    return in_place_of(
        suspect,
        *compiled->program(symbol_of(compiled->module(), original.name, original), quiet.control),
        {});
} catch (const Error&) {
    return std::nullopt;
}

Builder::Drafts Builder::kernel_drafts(std::span<const Fix* const> fixes, const Suspect& suspect,
                                       const Workcopy& copy) const {
    const CompileJob job = job_for(suspect, copy);
    std::string name = suspect.run->program->name;
    replace_all(name, "(anonymous namespace)::", "");
    std::string instances;
    for (std::size_t fix = 0; fix < fixes.size() && name.ends_with('>'); ++fix)
        if (fixes[fix] != nullptr)
            instances += fmt::format("__device__ void* gridlens_kernel{} = (void*)&{};\n", fix,
                                     kernel_variant(name, fix));
    // No cache: nobody will ask for this text again, and its PTX is large.
    Nvcc nvcc(job.options);
    const std::string wrapper = nvcc.wrap(job.source, instances);
    ptx::Compiled compiled{nvcc.compile_device_code(wrapper,
                                                    {"-G", "-ptx", "-Xcudafe=--error_limit=1000"},
                                                    setup_.control.silent()),
                           job.source};
    compiled.user_files = nvcc.inclusions(wrapper).user_files;
    return [module = ptx::Module(compiled), &suspect,
            fixes = std::vector(fixes.begin(), fixes.end())](std::size_t fix) {
        const ptx::Program& original = *suspect.run->program;
        return in_place_of(
            suspect,
            module.program(symbol_of(module, kernel_variant(original.name, fix), original)),
            fixes[fix]->launch);
    };
}

Builder::Drafts Builder::host_drafts(const Suspect& suspect,
                                     const std::shared_ptr<const Workcopy>& copy) const {
    const Setup quiet{setup_.engine, {}, setup_.control.silent()};
    if (program_ != nullptr) {
        const ProgramRequest request = copy->redirected(*program_);
        return [=, executable = build_program(request, quiet)](std::size_t fix) {
            ProgramRequest picked = request;
            picked.arguments.insert(picked.arguments.begin(), std::to_string(fix));
            return from_program(executable, picked, copy);
        };
    }
    auto draft = [copy](std::size_t fix) {
        return from_case([copy, fix](Case of) {
            LaunchLine call{"gridlens_pick"};
            call.arguments = parse_launch_line(of.launch).arguments;
            call.arguments.insert(call.arguments.begin(), std::to_string(fix));
            return copy->redirected(with_line(std::move(of), to_string(call)));
        });
    };
    draft(0).workload(suspect.trials.task, quiet.control); // compiles, and throws if that fails
    return draft;
}

std::vector<Builder::Draft> Builder::drafts(std::vector<const Fix*> fixes) const {
    constexpr int max_compiles = 3;
    const Suspect& suspect = *fixes.front()->suspect;
    std::vector<Draft> made(fixes.size(), [] { return std::nullopt; });
    made[0] = [this, likeliest = fixes[0]] { return build(*likeliest); }; // if no copy compiles
    for (int compiles = 0; compiles < max_compiles; ++compiles) {
        source::Edits edits = variants_of(fixes, code_);
        if (suspect.in_host)
            std::ranges::move(dispatcher_for(fixes, suspect, code_, program_ != nullptr),
                              std::back_inserter(edits));
        const auto copy = std::make_shared<const Workcopy>(code_, edits);
        try {
            const auto all = std::make_shared<const Drafts>(
                suspect.in_host ? host_drafts(suspect, copy)
                                : kernel_drafts(fixes, suspect, *copy));
            for (std::size_t fix = 0; fix < fixes.size(); ++fix)
                if (fixes[fix] != nullptr)
                    made[fix] = [all, fix]() -> std::optional<Build> {
                        try {
                            return (*all)(fix);
                        } catch (const Error&) {
                            return std::nullopt;
                        }
                    };
            break;
        } catch (const CompileError& error) {
            const std::vector<const Fix*> before = fixes;
            for (const source::Code::File& file : code_.files())
                for (const std::size_t fix :
                     variants_blamed(copy->path_of(file.path), error.what()))
                    fixes[fix] = nullptr;
            if (fixes == before) drop_later_half(fixes);
        } catch (const Error&) {
            drop_later_half(fixes);
        }
    }
    return made;
}

} // namespace gridlens::diagnose
