#include "core/cpu/table.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>

#include "core/ptx/program.hpp"

namespace gridlens::cpu {
namespace {

using Words = std::vector<std::string_view>;

const Table& the_table() {
    static const Table table = [] {
        Table all;
        for (const auto add : {add_ops_integer, add_ops_bits, add_ops_float, add_ops_half,
                               add_ops_compare, add_ops_convert, add_ops_atomic, add_ops_warp})
            add(all);
        return all;
    }();
    return table;
}

Words split(std::string_view text, char separator) {
    Words words;
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = text.find(separator, start);
        if (const auto word = text.substr(start, end - start); !word.empty()) words.push_back(word);
    }
    return words;
}

bool holds(const Words& words, std::string_view word) {
    return std::ranges::find(words, word) != words.end();
}

Words alternatives(std::string_view choice) {
    return split(choice.substr(0, choice.find('?')), '|');
}

/// Inline assembly may give modifiers in any order, except that the types keep theirs.
bool matches(std::string_view pattern, Words words) {
    const auto is_type = [](std::string_view word) { return ptx::bits_of(word) != 0; };
    for (const std::string_view choice : split(pattern, ' ')) {
        const Words wanted = alternatives(choice);
        const auto found = std::ranges::find_if(words, [&](std::string_view word) {
            return is_type(wanted.front()) ? is_type(word) : holds(wanted, word);
        });
        if (found != words.end() && holds(wanted, *found))
            words.erase(found);
        else if (!choice.ends_with('?'))
            return false;
    }
    return words.empty();
}

Mode mode_of(const Words& words) {
    using namespace relation;
    static constexpr auto comparisons = std::to_array<std::pair<std::string_view, int>>({
        {"lt", less},
        {"le", less | equal},
        {"eq", equal},
        {"gt", greater},
        {"ge", greater | equal},
        {"ne", less | greater},
        {"lo", less},
        {"ls", less | equal},
        {"num", less | equal | greater},
        {"hi", greater},
        {"hs", greater | equal},
        {"nan", unordered},
    });
    static constexpr auto roundings = std::to_array<std::pair<std::string_view, Rounding>>({
        {"rn", Rounding::nearest},
        {"rz", Rounding::toward_zero},
        {"rm", Rounding::down},
        {"rp", Rounding::up},
    });
    Mode mode{.ftz = holds(words, "ftz"),
              .sat = holds(words, "sat"),
              .satfinite = holds(words, "satfinite"),
              .relu = holds(words, "relu"),
              .nan = holds(words, "NaN"),
              .clamp = holds(words, "clamp")};
    if (holds(words, "or")) mode.logic = Mode::Logic::disjunction;
    if (holds(words, "xor")) mode.logic = Mode::Logic::difference;
    for (const auto& [name, relations] : comparisons) {
        if (holds(words, name)) mode.relations = static_cast<u8>(relations);
        if (holds(words, std::string(name) + 'u'))
            mode.relations = static_cast<u8>(relations | unordered);
    }
    for (const auto& [name, rounding] : roundings) {
        const bool to_integer = holds(words, std::string(name) + 'i');
        if (to_integer || holds(words, name)) mode.rounding = rounding;
        mode.to_integer |= to_integer;
    }
    return mode;
}

std::optional<Operation> look_up(Opcode opcode, std::string_view modifiers) {
    const Words words = split(modifiers, '.');
    for (const auto& [pattern, operation] : the_table().rows(opcode)) {
        if (!matches(pattern, words)) continue;
        Operation found = operation;
        found.mode = mode_of(words);
        return found;
    }
    return std::nullopt;
}

void expand(const std::string& start, std::span<const std::string_view> choices,
            std::vector<std::string>& forms) {
    if (choices.empty()) {
        forms.push_back(start);
        return;
    }
    if (choices.front().ends_with('?')) expand(start, choices.subspan(1), forms);
    for (const std::string_view word : alternatives(choices.front()))
        expand(start + '.' + std::string(word), choices.subspan(1), forms);
}

} // namespace

u32 narrow_result(double value, FloatFormat format, const Mode& mode) {
    if (mode.sat) value = saturated(value);
    if (mode.relu && value <= 0) value = 0;
    u32 bits = narrow(value, format, mode.rounding);
    if (mode.satfinite && (bits & ~format.sign()) == format.infinity()) --bits;
    return mode.ftz && is_tiny(value, format, mode.rounding) ? bits & format.sign() : bits;
}

void Table::add_row(Opcode opcode, std::string_view pattern, const Operation& operation,
                    std::string_view type, int bits) {
    std::string filled;
    for (const char letter : pattern) {
        if (letter == '$')
            filled += type;
        else if (letter == '#')
            filled += std::to_string(bits);
        else
            filled += letter;
    }
    rows_[static_cast<std::size_t>(opcode)].push_back({filled, operation});
}

const Operation* find_operation(Opcode opcode, const std::string& modifiers) {
    // A sweep decodes the same few forms thousands of times.
    using Known = std::unordered_map<std::string, std::optional<Operation>>;
    thread_local std::array<Known, ptx::opcodes.size()> known;
    const auto [entry, is_new] = known[static_cast<std::size_t>(opcode)].try_emplace(modifiers);
    if (is_new) entry->second = look_up(opcode, modifiers);
    return entry->second ? &*entry->second : nullptr;
}

std::vector<std::string> forms_of(Opcode opcode) {
    std::vector<std::string> forms;
    for (const Table::Row& row : the_table().rows(opcode))
        expand("", split(row.pattern, ' '), forms);
    std::ranges::sort(forms);
    forms.erase(std::ranges::unique(forms).begin(), forms.end());
    return forms;
}

} // namespace gridlens::cpu
