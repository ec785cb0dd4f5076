#include "tests/conformance/forms/forms.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/ptx/program.hpp"

namespace gridlens::conformance {
namespace {

using Names = std::vector<std::string>;

/// There are no registers of 8 bits.
int register_bits(int bits) { return std::max(bits, 16); }

std::string declaration(const std::string& name, int bits) {
    return bits == 1 ? fmt::format(".reg .pred {};\n", name)
                     : fmt::format(".reg .b{} {};\n", register_bits(bits), name);
}

std::string load(const std::string& name, int bits, std::size_t word) {
    if (bits == 1)
        return fmt::format("ld.global.b32 %flag, [%in+{}];\nsetp.ne.b32 {}, %flag, 0;\n", 8 * word,
                           name);
    return fmt::format("ld.global.b{} {}, [%in+{}];\n", register_bits(bits), name, 8 * word);
}

std::string store(const std::string& name, int bits, std::size_t word) {
    if (bits == 1)
        return fmt::format("selp.b32 %flag, 1, 0, {};\nst.global.b32 [%out+{}], %flag;\n", name,
                           8 * word);
    return fmt::format("st.global.b{} [%out+{}], {};\n", register_bits(bits), 8 * word, name);
}

std::string listed(const Names& names) { return fmt::format("{}", fmt::join(names, ", ")); }

/// The carry flag has no name, so it is moved in and out through a sum or a difference.
std::string with_carry(const Form& form, Names sources) {
    const bool borrows = form.opcode == Opcode::sub || form.opcode == Opcode::subc;
    std::string text;
    if (form.takes_carry()) {
        text = fmt::format("selp.b32 %flag, 1, 0, {};\n", sources.back());
        text += borrows ? "sub.cc.u32 %flag, 0, %flag;\n" : "add.cc.u32 %flag, %flag, -1;\n";
        sources.pop_back();
    }
    text += fmt::format("{} %result0, {};\n", form.name, listed(sources));
    if (!form.has("cc")) return text;
    return text + (borrows ? "subc" : "addc") +
           ".u32 %flag, 0, 0;\nsetp.ne.b32 %result1, %flag, 0;\n";
}

std::string instruction(const Form& form, Names sources, const Names& results) {
    const std::string type = form.types().back();
    if (form.opcode == Opcode::mov && sources.size() > 1)
        return fmt::format("mov.{} %result0, {{{}}};\n", type, listed(sources));
    if (form.opcode == Opcode::mov && results.size() > 1)
        return fmt::format("mov.{} {{{}}}, %source0;\n", type, listed(results));
    if (form.has("cc") || form.takes_carry()) return with_carry(form, sources);
    if (form.opcode == Opcode::atom) {
        const int bits = ptx::bits_of(type);
        return store("%source0", bits, 0) +
               fmt::format("{} %result1, [%out], {};\nld.global.b{} %result0, [%out];\n", form.name,
                           listed({sources.begin() + 1, sources.end()}), bits);
    }
    if (form.opcode == Opcode::lop3) sources.back() = "0xb6"; // it has to be a constant
    if (form.operation.collective != nullptr) sources.emplace_back("0xffffffff");
    return fmt::format("{} {}, {};\n", form.name, fmt::join(results, "|"), listed(sources));
}

} // namespace

bool Form::takes_carry() const {
    return opcode == Opcode::addc || opcode == Opcode::subc || opcode == Opcode::madc;
}

bool Form::has(std::string_view modifier) const {
    return (name + '.').find('.' + std::string(modifier) + '.') != std::string::npos;
}

std::vector<std::string> Form::types() const {
    std::vector<std::string> found;
    for (const auto& word : split(name, '.'))
        if (ptx::bits_of(word) != 0) found.emplace_back(word);
    if (found.empty()) found.emplace_back("b32"); // as `elect` has none
    return found;
}

std::size_t Form::sources() const {
    const auto& bits = operation.source_bits;
    return static_cast<std::size_t>(std::ranges::find(bits, 0) - bits.begin());
}

std::vector<int> Form::result_bits() const {
    const auto& bits = operation.result_bits;
    if (opcode == Opcode::atom) return {bits[0], bits[0]};
    const bool sets_no_carry = takes_carry() && !has("cc");
    const bool sets_one_predicate = opcode == Opcode::setp && (has("f16") || has("bf16"));
    if (sets_no_carry || sets_one_predicate) return {bits[0]};
    return {bits.begin(), std::ranges::find(bits, 0)};
}

std::vector<Form> all_forms() {
    std::vector<Form> forms;
    for (const ptx::OpcodeInfo& info : ptx::opcodes) {
        for (const std::string& modifiers : cpu::forms_of(info.opcode)) {
            const bool packs = modifiers.find("pack") != std::string::npos;
            forms.push_back({info.opcode,
                             packs ? modifiers.substr(1) : std::string(info.name) + modifiers,
                             *cpu::find_operation(info.opcode, modifiers)});
        }
    }
    return forms;
}

std::string kernel_ptx(const Form& form) {
    std::string declarations;
    std::string loads;
    std::string stores;
    Names sources;
    Names results;
    for (std::size_t index = 0; index < form.sources(); ++index) {
        const std::string& name = sources.emplace_back(fmt::format("%source{}", index));
        declarations += declaration(name, form.operation.source_bits[index]);
        loads += load(name, form.operation.source_bits[index], index);
    }
    for (const int bits : form.result_bits()) {
        const std::string& name = results.emplace_back(fmt::format("%result{}", results.size()));
        declarations += declaration(name, bits);
        stores += store(name, bits, results.size() - 1);
    }
    return fmt::format(R"(.version 8.3
.target sm_90
.address_size 64
.visible .entry form(.param .u64 in, .param .u64 out) {{
.reg .b64 %in, %out, %start;
.reg .b32 %flag;
{}mov.u32 %flag, %tid.x;
mul.wide.u32 %start, %flag, {};
ld.param.u64 %in, [in];
ld.param.u64 %out, [out];
add.u64 %in, %in, %start;
add.u64 %out, %out, %start;
{}{}{}ret;
}}
)",
                       declarations, 8 * words_per_sample, loads,
                       instruction(form, sources, results), stores);
}

} // namespace gridlens::conformance
