// The words that a kernel's source is made of, and which of them are easily mistaken for which.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/infer/edits/edit.hpp"

namespace gridlens::infer::edits {

using Leaves = std::vector<Leaf>;

Leaves operator+(Leaves left, const Leaves& right);

inline Leaf number(std::int64_t value) { return {.value = value}; }
inline Leaf special(std::string name) { return {Leaf::Kind::special, std::move(name)}; }

/// The x and the y of each family, such as "%tid".
Leaves specials(std::initializer_list<std::string_view> families);

struct Mention {
    Use use;
    Leaf leaf;
};

class Lexicon {
public:
    /// `code_map` must outlive it.
    explicit Lexicon(const CodeMap& code_map);

    [[nodiscard]] Leaves parameters(std::initializer_list<ptx::Type::Kind> kinds) const;
    /// The latest to be set come first.
    [[nodiscard]] Leaves variables(CodeIndex at) const;
    [[nodiscard]] Leaves arrays() const;

    const CodeMap& code;
    std::vector<Mention> integers, floats, pointers;
    std::vector<CodeIndex> operations;
    std::vector<CodeIndex> pointer_steps; ///< where a loop moves a pointer on by a constant
    Leaves sizes, tiles;

private:
    void note(Use use, bool plumbing);
};

/// What is most easily written in place of a word: another of its own sort.
Leaves kin_of(const Lexicon& words, const Mention& mention);

/// The words of other sorts that could have been meant.
Leaves strangers_of(const Lexicon& words, const Mention& mention);

/// The numbers above 1 by which the kernel steps, scales or divides its indices. Ascending.
std::vector<std::int64_t> tile_constants(const CodeMap& code);

} // namespace gridlens::infer::edits
