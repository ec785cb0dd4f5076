// Which functions a call can reach, through pointers too, and which functions reach themselves.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/ptx/source.hpp"

namespace gridlens::ptx::lower {

struct Call {
    std::string_view callee; ///< a function, or a register that points to one
    std::span<const syntax::Term> results;
    std::span<const syntax::Term> arguments;
};

/// Nothing if the operation is not a well-formed call.
std::optional<Call> as_call(const syntax::Operation& operation);

class CallGraph {
public:
    explicit CallGraph(const Source& source) : source_(source) {}

    /// The callee, or for a pointer each function of that arity whose address is taken somewhere.
    [[nodiscard]] std::vector<const syntax::Function*> targets(const Call& call) const;

    [[nodiscard]] bool is_recursive(const syntax::Function& function);

    /// How many instructions it has with all its calls inlined, a recursive one aside.
    [[nodiscard]] double inlined_size(const syntax::Function& function);

    /// The value of a pointer to the function: a small number, in the window that has no memory.
    [[nodiscard]] std::uint64_t pointer_to(const syntax::Function& function) const;

private:
    const std::vector<const syntax::Function*>& callees(const syntax::Function& function);

    const Source& source_;
    std::map<const syntax::Function*, std::vector<const syntax::Function*>> callees_;
    std::map<const syntax::Function*, bool> recursive_;
    std::map<const syntax::Function*, double> sizes_;
};

} // namespace gridlens::ptx::lower
