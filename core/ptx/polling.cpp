#include "core/ptx/polling.hpp"

#include "core/ptx/code_map.hpp"

#include <algorithm>

namespace gridlens::ptx {

std::vector<bool> polling_loads(const Program& program) {
    const auto may_poll = [](const Instruction& one) {
        return (one.is(Opcode::ld) && one.has("volatile")) || one.has("test_wait");
    };
    std::vector<bool> polls(program.code.size());
    if (std::ranges::none_of(program.code, may_poll)) return polls;
    const CodeMap code(program);
    for (CodeIndex load = 0; load < code.size(); ++load) {
        if (!may_poll(code[load]) || !code.in_loop(load)) continue;
        const Loop loop = code.loops_around(load).front();
        const std::set<CodeIndex> fed =
            code.fed_by(load, [&](CodeIndex at) { return loop.contains(at); });
        const auto is_fed = [&](CodeIndex test) { return fed.contains(test); };
        for (CodeIndex at = loop.first; at <= loop.last && !polls[load]; ++at)
            polls[load] = code[at].guard && std::ranges::any_of(code.conditions_of(at), is_fed) &&
                          code.ends_loop(at);
    }
    return polls;
}

} // namespace gridlens::ptx
