#include "core/infer/edits/far_fetched.hpp"

#include <algorithm>
#include <set>

#include "core/infer/edits/idioms.hpp"

namespace gridlens::infer::edits {
namespace {

std::set<CodeIndex> steps_of(const std::vector<ThreadIndex>& indices) {
    std::set<CodeIndex> steps;
    for (const ThreadIndex& index : indices) {
        steps.insert({index.sum, index.product});
        for (const Mention& word : index.words) steps.insert(word.use.at);
    }
    return steps;
}

/// Whether the index is left with built-in variables that do not belong together.
bool jumbles(const Correction& correction, ThreadIndex index) {
    for (const Edit& edit : correction)
        for (Mention& word : index.words)
            if (edit.kind == Edit::Kind::replace && edit.leaf.kind == Leaf::Kind::special &&
                edit.use == word.use)
                word.leaf = edit.leaf;
    return !index.standard();
}

} // namespace

void drop_far_fetched(const Lexicon& words, Tier& tier) {
    std::vector<ThreadIndex> indices = thread_indices(words);
    std::erase_if(indices, [](const ThreadIndex& index) { return !index.standard(); });
    const std::set<CodeIndex> standard = steps_of(indices);
    const std::set<CodeIndex> strides = block_strides(words);
    // A tile in shared memory may be stored by another block's place, as in a transpose.
    const bool tiled = !words.arrays().empty();
    const auto far_fetched = [&](const Edit& edit) {
        const auto any_word = [&](const auto& test) {
            return test(edit.leaf) || (edit.factor && test(*edit.factor));
        };
        // Leaving the operand out says the same more plainly.
        if (edit.kind == Edit::Kind::replace && edit.leaf == number(1) && edit.use.source == 1 &&
            is_binary(words.code[edit.use.at], Opcode::mul, Opcode::div))
            return true;
        // With a constant in its place, some threads' work would be doubled or go to waste.
        if (strides.contains(edit.use.at) && edit.kind == Edit::Kind::replace) return true;
        // The standard index may lack a tile's factor, but no size or variable belongs in it.
        if (standard.contains(edit.use.at))
            return any_word([](const Leaf& leaf) {
                return leaf.kind == Leaf::Kind::parameter || leaf.kind == Leaf::Kind::variable;
            });
        // A test is about what the kernel computes, so it cannot lack a word that nothing uses.
        return edit.kind == Edit::Kind::extend && words.code[edit.use.at].is(Opcode::setp) &&
               any_word([&](const Leaf& leaf) {
                   return leaf.kind == Leaf::Kind::special &&
                          std::ranges::count(words.integers, leaf, &Mention::leaf) == 0;
               });
    };
    std::erase_if(tier, [&](const Correction& correction) {
        const auto jumbled = [&](const ThreadIndex& index) { return jumbles(correction, index); };
        return std::ranges::any_of(correction, far_fetched) ||
               (!tiled && std::ranges::any_of(indices, jumbled));
    });
}

} // namespace gridlens::infer::edits
