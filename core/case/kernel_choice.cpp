#include "core/case/kernel_choice.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/case/source.hpp"

namespace gridlens {
namespace {

using Kernels = std::vector<ptx::KernelInfo>;

/// Template arguments reduced to what the user's spelling and the demangler's have in common.
std::string comparable(std::string_view arguments) {
    std::string text;
    for (const std::string_view piece : split(arguments, ',')) {
        std::string argument(trimmed(piece));
        if (argument.find_first_of("-0123456789") == 0)
            argument.resize(argument.find_last_not_of("ul") + 1);
        std::erase(argument, ' ');
        text += (argument == "true" ? "1" : argument == "false" ? "0" : argument) + ",";
    }
    return text;
}

std::string base_name(const ptx::KernelInfo& kernel) {
    return kernel.name.substr(0, kernel.name.find('<'));
}

std::string arguments_in_name(const ptx::KernelInfo& kernel) {
    const std::size_t open = kernel.name.find('<');
    if (open == std::string::npos) return "";
    return comparable(kernel.name.substr(open + 1, kernel.name.size() - open - 2));
}

class KernelChooser {
public:
    KernelChooser(const Case& of, const LaunchLine& line, std::span<const Argument> arguments,
                  const Control& control)
        : case_(of), name_(line.kernel), arguments_(arguments), control_(control),
          job_(compile_job(of)), template_arguments_(template_arguments_of(line, of)),
          full_name_(instance_name(line, of)) {}

    [[nodiscard]] ChosenKernel choose() const {
        if (const NamedFile& given = case_.numba_ptx; !given.path.empty()) {
            const auto ready = adopt_ptx(job_, read_file(given.path), "");
            if (const Kernels found = named_in(*ready); !found.empty())
                return {ready, best_of(found)};
            throw Error(given.where, given.path.string() + " has no kernel `" + name_ + "`");
        }
        if (case_.prebuilt_ptx) {
            const auto ready = adopt_ptx(job_, *case_.prebuilt_ptx, case_.prebuilt_optimized_ptx);
            if (const Kernels found = spelled_alike(named_in(*ready)); !found.empty())
                return {ready, best_of(found)};
        }
        require_source(case_);
        if (std::optional<ChosenKernel> direct = template_arguments_.empty() ? plain() : instance())
            return *direct;
        return deduced();
    }

private:
    [[nodiscard]] std::shared_ptr<const Compilation> compile_with(const std::string& more) const {
        CompileJob job = job_;
        job.epilogue += more;
        return compile(job, control_);
    }

    /// With nothing instantiated. One compile serves every launch of the file's plain kernels.
    [[nodiscard]] std::shared_ptr<const Compilation> whole_source() const {
        try {
            return compile_with("");
        } catch (const EpilogueError& error) {
            throw Error({case_.source}, error.what());
        }
    }

    [[nodiscard]] std::optional<ChosenKernel> plain() const {
        const auto compilation = whole_source();
        const Kernels named = named_in(*compilation);
        const Kernels found = spelled_alike(named);
        const auto fits = [&](auto& kernel) {
            return conversion_cost(arguments_, kernel).has_value();
        };
        if (found.empty() || (found.size() < named.size() && std::ranges::none_of(found, fits)))
            return std::nullopt;
        return ChosenKernel{compilation, best_of(found)};
    }

    /// Nothing if the template arguments alone do not settle which function is meant.
    [[nodiscard]] std::optional<ChosenKernel> instance() const {
        try {
            const auto compilation = compile_with(instance_epilogue(full_name_));
            if (const ptx::KernelInfo* kernel = compilation->instance())
                return ChosenKernel{compilation, *kernel};
            return std::nullopt;
        } catch (const EpilogueError&) {
            return std::nullopt;
        }
    }

    /// Lets C++ deduce the rest from a launch with arguments of the same types.
    [[nodiscard]] ChosenKernel deduced() const {
        std::vector<std::string> stand_ins;
        for (const auto& [text, value] : arguments_) {
            const std::string& type = value.type.spelling;
            stand_ins.push_back(type == "nullptr_t" ? "nullptr"
                                : type == "a list"  ? "{}"
                                                    : "*(" + type + "*)memory");
        }
        std::string complaint = "it is not a __global__ function";
        try {
            const auto compilation =
                compile_with("void gridlens_launch(void* memory) { " + full_name_ + "<<<1, 1>>>(" +
                             joined(stand_ins) + "); }\n");
            const Kernels named = named_in(*compilation);
            if (!named.empty()) return {compilation, launched_among(named)};
        } catch (const EpilogueError& error) {
            complaint = error.what();
        }
        throw not_launchable(complaint);
    }

    /// The one that the launch added to the file, unless the host code had instantiated it already.
    [[nodiscard]] ptx::KernelInfo launched_among(const Kernels& named) const {
        if (named.size() == 1) return named.front();
        const Kernels before = named_in(*whole_source());
        for (const ptx::KernelInfo& kernel : named)
            if (std::ranges::count(before, signature_of(kernel), signature_of) == 0) return kernel;
        const Kernels alike = spelled_alike(named);
        return best_of(alike.empty() ? named : alike);
    }

    [[nodiscard]] Error not_launchable(const std::string& complaint) const {
        const auto compilation = whole_source();
        const Kernels named = named_in(*compilation);
        const bool undefined = complaint.find('"' + name_ + "\" is undefined") != std::string::npos;
        if (named.empty() && undefined) {
            std::vector<std::string> known;
            for (const ptx::KernelInfo& kernel : compilation->module().kernels())
                if (std::ranges::count(known, base_name(kernel)) == 0)
                    known.push_back(base_name(kernel));
            return {case_.launch.where,
                    case_.source.string() + " has no kernel `" + name_ + "`." +
                        (known.empty() ? "" : suggestion(name_, known, "kernels"))};
        }
        std::vector<std::string> types;
        for (const Argument& argument : arguments_) types.push_back(argument.value.type.spelling);
        return {case_.launch.where, "cannot launch " + full_name_ +
                                        " with arguments of the types (" + joined(types) +
                                        "): " + complaint};
    }

    /// The namespace may be left out, as after `using namespace`.
    [[nodiscard]] Kernels named_in(const Compilation& compilation) const {
        Kernels exact;
        Kernels nested;
        for (const ptx::KernelInfo& kernel : compilation.module().kernels()) {
            if (base_name(kernel) == name_) exact.push_back(kernel);
            if (base_name(kernel).ends_with("::" + name_)) nested.push_back(kernel);
        }
        return exact.empty() ? nested : exact;
    }

    /// Those whose template arguments begin with the launch's, or that like the launch have none.
    [[nodiscard]] Kernels spelled_alike(Kernels kernels) const {
        const std::string given = comparable(template_arguments_);
        std::erase_if(kernels, [&](const ptx::KernelInfo& kernel) {
            const std::string own = arguments_in_name(kernel);
            return !own.starts_with(given) || own.empty() != given.empty();
        });
        return kernels;
    }

    [[nodiscard]] ptx::KernelInfo best_of(const Kernels& kernels) const {
        if (kernels.size() == 1) return kernels.front();
        std::map<int, std::vector<const ptx::KernelInfo*>> by_cost;
        std::string listing;
        for (const ptx::KernelInfo& kernel : kernels) {
            if (const auto cost = conversion_cost(arguments_, kernel))
                by_cost[*cost].push_back(&kernel);
            listing += "\n  " + to_string(kernel.declared) + ": " + signature_of(kernel);
        }
        if (by_cost.empty())
            throw Error(case_.launch.where, "the arguments fit none of these kernels:" + listing);
        if (by_cost.begin()->second.size() > 1)
            throw Error(case_.launch.where, "the launch could mean several of these kernels. Give "
                                            "the namespace, all template arguments, or casts:" +
                                                listing);
        return *by_cost.begin()->second.front();
    }

    const Case& case_;
    const std::string& name_;
    std::span<const Argument> arguments_;
    const Control& control_;
    CompileJob job_;
    std::string template_arguments_; ///< "16, float"
    std::string full_name_;
};

} // namespace

ChosenKernel choose_kernel(const Case& of, const LaunchLine& line,
                           std::span<const Argument> arguments, const Control& control) {
    return KernelChooser(of, line, arguments, control).choose();
}

} // namespace gridlens
