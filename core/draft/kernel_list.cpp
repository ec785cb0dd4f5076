#include "core/draft/draft.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/text.hpp"
#include "core/case/arguments.hpp"
#include "core/case/expression.hpp"
#include "core/case/source.hpp"
#include "core/compile/compile.hpp"
#include "core/draft/source_text.hpp"

namespace gridlens {
namespace {

using draft::last_word;
using draft::without_comments;

/// A template leaves no trace in the PTX until it is instantiated, so it is looked for in the text.
struct TemplateText {
    std::string name;
    SourceLine declared;
    std::vector<std::string> parameters; ///< "int TILE = 16"
};

std::vector<TemplateText> templates_in(const std::filesystem::path& file) {
    const std::string whole = without_comments(read_file(file));
    const std::string_view text = whole;
    std::vector<TemplateText> found;
    for (std::size_t at = 0; (at = text.find("__global__", at + 1)) != std::string_view::npos;) {
        std::string_view head = text.substr(0, at);
        head.remove_prefix(head.find_last_of(";{}") + 1);
        head.remove_prefix(std::min(head.rfind("template"), head.size()));
        const std::size_t open = head.find('<');
        const std::size_t close = head.rfind('>');
        if (close == std::string_view::npos || open + 1 >= close) continue;

        TemplateText kernel{
            .declared = {file, 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'))}};
        for (std::size_t call = at; (call = text.find('(', call + 1)) != std::string_view::npos;) {
            kernel.name = last_word(text.substr(0, call));
            if (!kernel.name.empty() && !kernel.name.starts_with("__")) break;
            call = std::min(text.find(')', call), text.size()); // past __launch_bounds__(...)
        }
        for (const std::string_view parameter : split(head.substr(open + 1, close - open - 1), ','))
            kernel.parameters.emplace_back(trimmed(parameter));
        if (std::ranges::count(found, kernel.name, &TemplateText::name) == 0)
            found.push_back(kernel);
    }
    return found;
}

/// The values of the well-known SGEMM tutorials, for the names that they use.
std::string usual_value(const std::string& name, const TemplateText& kernel) {
    const bool two_dimensional = std::ranges::any_of(
        kernel.parameters, [](const std::string& text) { return text.ends_with(" TN"); });
    if (name == "BM" || name == "BN") return two_dimensional ? "128" : "64";
    return name == "BK" || name == "TM" || name == "TN" ? "8" : "16";
}

/// `known` holds the arguments of an instance that the host code makes, if it makes one.
ListedKernel instance_of(const TemplateText& kernel, const std::string& name,
                         std::string_view known, CompileJob job, const Control& control) {
    ListedKernel listed{.info = {.name = name, .declared = kernel.declared}};
    const std::vector<std::string_view> given = split(known, ',');
    std::vector<std::string> values;
    std::vector<std::string> written;
    for (const std::string_view parameter : kernel.parameters) {
        const std::size_t equals = parameter.find('=');
        const std::string word = last_word(parameter.substr(0, equals));
        const bool is_type = parameter.starts_with("typename") || parameter.starts_with("class");
        std::string value = is_type ? "float"
                            : parameter.find("bool ") != std::string::npos
                                ? "false"
                                : usual_value(word, kernel);
        if (given.size() == kernel.parameters.size())
            value = trimmed(given[values.size()]);
        else if (equals != std::string_view::npos)
            value = trimmed(parameter.substr(equals + 1));
        const bool is_size = !value.empty() && value.size() < 8 && value[0] > '0' &&
                             value.find_first_not_of("0123456789ul") == std::string::npos &&
                             value[0] <= '9' && is_identifier(word) && !is_reserved(word);
        if (is_size) listed.template_sizes.push_back({word, std::stoll(value)});
        values.push_back(is_size ? std::to_string(std::stoll(value)) : value);
        written.push_back(is_size ? word : value);
    }
    listed.call = name + "<" + joined(written) + ">";
    listed.instance = name + "<" + joined(values) + ">";
    listed.signature = listed.call;
    try {
        job.epilogue = instance_epilogue(listed.instance);
        const auto compilation = compile(job, control);
        if (const ptx::KernelInfo* info = compilation->instance()) {
            listed.info = *info;
            listed.signature = signature_of(*info);
        } else {
            listed.problem = "it is not a kernel";
        }
    } catch (const Error& error) {
        listed.problem = error.what();
    }
    return listed;
}

} // namespace

std::vector<ListedKernel> list_kernels(const Case& blank, const Control& control) {
    const CompileJob job = compile_job(blank);
    const auto compilation = compile(job, control);
    std::vector<ptx::KernelInfo> compiled = compilation->module().kernels();
    std::vector<ListedKernel> listed;
    for (const std::filesystem::path& file : compilation->sources()) {
        for (const TemplateText& kernel : templates_in(file)) {
            const auto is_instance = [&](const ptx::KernelInfo& info) {
                return info.name.ends_with('>') &&
                       last_word(info.name.substr(0, info.name.find('<'))) == kernel.name;
            };
            const auto used = std::ranges::find_if(compiled, is_instance);
            const std::string name = used != compiled.end() ? used->name : kernel.name + "<>";
            const std::size_t open = name.find('<');
            listed.push_back(instance_of(kernel, name.substr(0, open),
                                         name.substr(open + 1, name.size() - open - 2), job,
                                         control));
            std::erase_if(compiled, is_instance);
        }
    }
    for (const ptx::KernelInfo& info : compiled)
        listed.push_back({info, signature_of(info), info.name, info.name});
    if (listed.empty()) throw Error({blank.source}, "there is no __global__ function in this file");
    std::ranges::stable_sort(listed, {},
                             [](const ListedKernel& kernel) { return kernel.info.declared; });
    return listed;
}

} // namespace gridlens
