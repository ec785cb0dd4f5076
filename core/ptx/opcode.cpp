#include "core/ptx/opcode.hpp"

#include <unordered_map>

namespace gridlens::ptx {

Opcode opcode_named(std::string_view name) {
    static const auto by_name = [] {
        std::unordered_map<std::string_view, Opcode> all;
        for (const OpcodeInfo& info : opcodes) all[info.name] = info.opcode;
        return all;
    }();
    const auto found = by_name.find(name);
    return found != by_name.end() ? found->second : Opcode::unsupported;
}

} // namespace gridlens::ptx
