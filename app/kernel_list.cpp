#include "app/kernel_list.hpp"

#include <nlohmann/json.hpp>

#include "core/case/source.hpp"

namespace gridlens::app {

std::string kernels_as_json(const Options& options, const Control& control) {
    // By ptx::Type::Kind.
    constexpr std::array kinds{"boolean", "integer", "integer", "real", "pointer", "other"};
    const std::string& source = options.targets.front();
    CompileJob job{source, parse_flags(compiler_flags(options), {}, {})};
    job.options.architecture = job.options.architecture.value_or(default_architecture);
    if (options.targets.size() > 1) job.epilogue = instance_epilogue(options.targets[1]);
    const std::shared_ptr<const Compilation> compilation = compile(job, control);

    auto all = nlohmann::ordered_json::array();
    for (const ptx::KernelInfo& kernel : compilation->module().kernels()) {
        if (options.targets.size() > 1 && &kernel != compilation->instance()) continue;
        auto parameters = nlohmann::ordered_json::array();
        for (const ptx::Parameter& one : kernel.parameters)
            parameters.push_back({{"name", one.name},
                                  {"type", one.type.spelling},
                                  {"kind", kinds.at(static_cast<std::size_t>(one.type.kind))},
                                  {"bytes", one.type.size_bytes}});
        all.push_back({{"name", kernel.name}, {"parameters", parameters}});
    }
    return all.dump(2, ' ', true, nlohmann::json::error_handler_t::replace);
}

} // namespace gridlens::app
