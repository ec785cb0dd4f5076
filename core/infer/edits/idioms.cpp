#include "core/infer/edits/idioms.hpp"

#include <algorithm>

namespace gridlens::infer::edits {
namespace {

/// The built-in variable that an instruction copies, by way of any number of variables.
std::optional<Mention> built_in_at(const CodeMap& code, std::optional<CodeIndex> at) {
    while (at && code[*at].is(Opcode::mov)) {
        if (const auto* name = std::get_if<ptx::Special>(&code.operand({*at, 0})))
            return Mention{{*at, 0}, special(name->name)};
        const auto from = code.definition({*at, 0});
        at = from < at ? from : std::nullopt;
    }
    return std::nullopt;
}

} // namespace

bool ThreadIndex::standard() const { return standardized().empty(); }

Correction ThreadIndex::standardized() const {
    const auto axis_of = [&](std::size_t word) { return words[word].leaf.name.back(); };
    const char axis = axis_of(0) == axis_of(1) ? axis_of(0) : axis_of(2);
    std::array<std::string, 3> due{"%ctaid.", "%ntid.", "%tid."};
    if (words[0].leaf.name.starts_with(due[1]) || words[1].leaf.name.starts_with(due[0]))
        std::swap(due[0], due[1]);
    Correction edits;
    for (std::size_t word = 0; word < words.size(); ++word)
        if (const Leaf leaf = special(due[word] + axis); leaf != words[word].leaf)
            edits.push_back({Edit::Kind::replace, words[word].use, leaf});
    return edits;
}

std::vector<ThreadIndex> thread_indices(const Lexicon& words) {
    const CodeMap& code = words.code;
    std::vector<ThreadIndex> indices;
    for (const CodeIndex sum : words.operations) {
        if (!is_binary(code[sum], Opcode::add)) continue;
        for (const std::size_t side : {std::size_t{0}, std::size_t{1}}) {
            const auto product = code.definition({sum, 1 - side});
            if (!product || !is_binary(code[*product], Opcode::mul)) continue;
            const auto left = built_in_at(code, code.definition({*product, 0}));
            const auto right = built_in_at(code, code.definition({*product, 1}));
            const auto term = built_in_at(code, code.definition({sum, side}));
            if (left && right && term) indices.push_back({sum, *product, {*left, *right, *term}});
        }
    }
    return indices;
}

std::set<CodeIndex> block_strides(const Lexicon& words) {
    const CodeMap& code = words.code;
    const auto is_thread = [&](CodeIndex at) {
        const auto start = built_in_at(code, at);
        return start && start->leaf == special("%tid.x");
    };
    std::set<CodeIndex> strides;
    for (const CodeIndex sum : words.operations) {
        if (!is_binary(code[sum], Opcode::add) || code.definitions({sum, 0}).size() < 2) continue;
        const auto step = built_in_at(code, code.definition({sum, 1}));
        if (step && step->leaf == special("%ntid.x") &&
            std::ranges::any_of(code.definitions({sum, 0}), is_thread))
            strides.insert(step->use.at);
    }
    return strides;
}

} // namespace gridlens::infer::edits
