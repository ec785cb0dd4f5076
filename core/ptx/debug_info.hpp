// What the debug information says in the user's terms: the names and types of parameters, the
// shapes of arrays, and where each integer variable lives.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/ptx/dwarf.hpp"
#include "core/ptx/program.hpp"
#include "core/ptx/syntax.hpp"

namespace gridlens::ptx {

struct DebugVariable {
    std::string_view name;
    syntax::Position declared;
    bool is_parameter = false;
    std::string type; ///< as PTX names it: "s32"
    std::vector<dwarf::Place> places;
};

struct DebugFunction {
    syntax::Position declared;
    std::vector<Parameter> parameters; ///< without their offsets
    std::vector<DebugVariable> integers;
};

struct DebugMemory {
    std::string name;
    std::int64_t element_bytes = 0;
    std::vector<std::int64_t> extents;
    std::optional<ElementType> element_type;
};

class DebugInfo {
public:
    /// `file` must outlive this.
    explicit DebugInfo(const syntax::File& file);

    /// Empty for a function that has no debug information.
    [[nodiscard]] const DebugFunction& of(const syntax::Function& function) const;

    /// The variable behind a symbol. Null if nothing is known.
    [[nodiscard]] const DebugMemory* memory(std::string_view symbol) const;

    /// The variables in a function's local frame, by their offsets.
    [[nodiscard]] std::map<std::int64_t, DebugMemory> variables_in(std::string_view frame) const;

private:
    std::map<std::string_view, DebugFunction> functions_; ///< by the label at their start
    std::map<std::string_view, DebugMemory> memories_;
    std::map<std::string_view, std::map<std::int64_t, DebugMemory>> frames_;
};

} // namespace gridlens::ptx
