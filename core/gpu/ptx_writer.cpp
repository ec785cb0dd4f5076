#include "core/gpu/ptx_writer.hpp"

namespace gridlens::gpu {

void PtxWriter::call(std::string_view function, std::vector<Passed> arguments,
                     const std::optional<Passed>& result) {
    arguments.insert(arguments.begin(), b64("%thread"));
    line("{{");
    std::string names;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        line(".param .{0} argument{1}; st.param.{0} [argument{1}], {2};", arguments[at].type, at,
             arguments[at].operand);
        names += fmt::format("{}argument{}", at == 0 ? "" : ", ", at);
    }
    if (result) {
        if (result->type == "v2.b64")
            line(".param .align 16 .b8 result[16];");
        else
            line(".param .{} result;", result->type);
        line("call (result), {}, ({});", function, names);
        line("ld.param.{} {}, [result];", result->type, result->operand);
    } else {
        line("call {}, ({});", function, names);
    }
    line("}}");
}

} // namespace gridlens::gpu
