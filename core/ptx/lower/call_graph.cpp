#include "core/ptx/lower/call_graph.hpp"

#include <set>
#include <utility>

namespace gridlens::ptx::lower {

std::optional<Call> as_call(const syntax::Operation& operation) {
    if (operation.opcode != Opcode::call || !operation.understood) return std::nullopt;
    std::span<const syntax::Argument> rest = operation.arguments;
    const auto list = [&]() -> std::span<const syntax::Term> {
        if (rest.empty() || rest[0].shape != syntax::Argument::Shape::list) return {};
        return std::exchange(rest, rest.subspan(1))[0].terms;
    };
    Call call{.results = list()};
    if (rest.empty() || rest[0].terms.size() != 1) return std::nullopt;
    call.callee = std::exchange(rest, rest.subspan(1))[0].terms[0].name;
    call.arguments = list();
    return call;
}

std::vector<const syntax::Function*> CallGraph::targets(const Call& call) const {
    std::vector<const syntax::Function*> found;
    if (const syntax::Function* callee = source_.function(call.callee))
        found = {callee};
    else if (call.callee.starts_with('%'))
        found = source_.address_taken;
    std::erase_if(found, [&](const syntax::Function* function) {
        return function->entry || function->results.size() != call.results.size() ||
               function->parameters.size() != call.arguments.size();
    });
    return found;
}

const std::vector<const syntax::Function*>& CallGraph::callees(const syntax::Function& function) {
    const auto [known, is_new] = callees_.try_emplace(&function);
    if (!is_new) return known->second;
    for (const syntax::Statement& statement : function.body) {
        const auto* operation = std::get_if<syntax::Operation>(&statement);
        if (const auto call = operation != nullptr ? as_call(*operation) : std::nullopt)
            for (const syntax::Function* callee : targets(*call)) known->second.push_back(callee);
    }
    return known->second;
}

bool CallGraph::is_recursive(const syntax::Function& function) {
    const auto [known, is_new] = recursive_.try_emplace(&function);
    if (!is_new) return known->second;
    std::set<const syntax::Function*> reached;
    for (std::vector pending{&function}; !pending.empty();) {
        const syntax::Function* caller = pending.back();
        pending.pop_back();
        for (const syntax::Function* callee : callees(*caller))
            if (reached.insert(callee).second) pending.push_back(callee);
    }
    return known->second = reached.contains(&function);
}

double CallGraph::inlined_size(const syntax::Function& function) {
    // Callees come first, with no recursion of our own, since calls may nest to any depth.
    std::vector<std::pair<const syntax::Function*, bool>> pending{{&function, false}};
    while (!pending.empty()) {
        const auto [next, is_ready] = pending.back();
        pending.pop_back();
        if (is_ready) {
            double size =
                static_cast<double>(std::ranges::count_if(next->body, [](const auto& one) {
                    return std::holds_alternative<syntax::Operation>(one);
                }));
            for (const syntax::Function* callee : callees(*next)) size += sizes_[callee];
            sizes_[next] = size;
        } else if (sizes_.emplace(next, 0).second) {
            pending.emplace_back(next, true);
            for (const syntax::Function* callee : callees(*next))
                pending.emplace_back(callee, false);
        }
    }
    return sizes_[&function];
}

std::uint64_t CallGraph::pointer_to(const syntax::Function& function) const {
    // Even, because C++ marks a pointer to a virtual member with the lowest bit.
    return 16 * static_cast<std::uint64_t>(&function - source_.file.functions.data() + 1);
}

} // namespace gridlens::ptx::lower
