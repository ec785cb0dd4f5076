// C++ as a tree over the user's own text. It is read without headers or expansion, so it is a good
// guess and no more: whatever is made of it must still get past the compiler.
#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/source/tokens.hpp"

namespace gridlens::source {

/// What a value is, as far as it matters for what may stand in its place.
enum class Sort : std::uint8_t { other, integer, real, truth, pointer };

struct Node;

struct Variable {
    enum class Role : std::uint8_t { local, parameter, constant };

    std::string_view name;
    Role role = Role::local;
    Sort sort = Sort::other;
    Sort element = Sort::other; ///< of a pointer or an array
    int rank = 0;               ///< how many subscripts lead to an element
    bool writable = true;
    bool elements_writable = true;
    const Node* declarator = nullptr;
    std::string_view scope; ///< where it can be named
    std::vector<const Node*> mentions;
};

/// Of a node, with its parts in braces.
enum class Kind : std::uint8_t {
    nothing,     ///< a part that is left out
    name,        ///< with its namespaces and template arguments; `word` is without them
    number,      ///< or any other literal
    member,      ///< {object}; `word` is the member
    call,        ///< {function, list}, and a kernel's launch has a second list: its grid
    index,       ///< {array, subscript}
    unary,       ///< {operand}; `word` is the operator, as for the next two
    binary,      ///< {left, right}
    assignment,  ///< {target, value}
    choice,      ///< {test, then, otherwise}
    cast,        ///< {operand}; `word` is the type
    size_of,     ///< `word` is what its parentheses hold
    group,       ///< {inner}, in parentheses
    list,        ///< arguments or initializers, with their brackets
    function,    ///< {declarations of parameters..., body}; a lambda or a macro too
    declarator,  ///< {extents..., initial value}; `word` is the name
    declaration, ///< {declarators...}; `word` is the type. From here on, all are statements.
    action,      ///< {expressions...}
    jump,        ///< {value}; `word` is `return`, `break` or `continue`
    branch,      ///< {test, then, otherwise}
    loop,        ///< {start, test, step, body}
    block,       ///< {statements...}
};

/// Every `text` and `word` is a part of the file's text, so it also says where the node is.
struct Node {
    Kind kind = Kind::nothing;
    std::string_view text, word;
    std::vector<const Node*> parts;
    Sort sort = Sort::other;
    const Node* parent = nullptr;
    const Variable* variable = nullptr; ///< that a name stands for, or a declarator makes

    [[nodiscard]] bool is(std::same_as<Kind> auto... any) const { return ((kind == any) || ...); }
    [[nodiscard]] bool is_operation(auto... operators) const {
        return kind == Kind::binary && is_one_of(word, operators...);
    }
    [[nodiscard]] bool is_comparison() const {
        return is_operation("<", "<=", ">", ">=", "==", "!=");
    }
    [[nodiscard]] bool is_statement() const { return kind >= Kind::declaration; }
    [[nodiscard]] bool is_part(std::size_t index, Kind of) const {
        return parent != nullptr && parent->kind == of && parent->parts[index] == this;
    }
    /// The nearest node that is this one or around it, and of one of these kinds. May be null.
    [[nodiscard]] const Node* within(std::same_as<Kind> auto... any) const {
        const Node* node = this;
        while (node != nullptr && !node->is(any...)) node = node->parent;
        return node;
    }
    const Node& operator[](std::size_t index) const { return *parts[index]; }
};

/// What stands by itself in a file or a namespace: a function, a macro, variables or a type.
struct Definition {
    std::string_view text;
    std::vector<std::string_view> names;
    std::string space;              ///< its namespaces: "ops::detail::"
    std::vector<const Node*> roots; ///< its functions and declarations
    bool is_function = false;
    bool on_device = false; ///< marked __device__ or __global__
    bool is_kernel = false;
};

struct Syntax {
    std::deque<Node> nodes;
    std::deque<Variable> variables;
    std::deque<Definition> definitions;
};

/// `files` are parts of one text, each after those that it includes. What is not understood is
/// passed over, a statement at a time.
Syntax parse(std::span<const std::string_view> files);

/// How tightly a binary operator binds, from 3 for `||` to 12 for `*`. Zero for any other word.
int precedence_of(std::string_view word);
inline constexpr int tightest = 14;
int precedence_of(const Node& node);

/// The node and all below it, each before its parts.
std::vector<const Node*> nodes_in(const Node& node);
const Node& ungrouped(const Node& node);
/// The operands of a chain such as a + b + c; of any other node, itself.
std::vector<const Node*> chain_of(const Node& node, std::string_view word);
/// The innermost statement around a node, or else its root.
const Node& statement_of(const Node& node);
/// The variable that a target or an address starts from: `a` in a[i][j], *(a + i) or &a[i].x.
const Variable* base_of(const Node& node);
/// Null for a variable that is declared without one.
const Node* initial_value(const Variable& variable);
/// Of a decimal integer with no suffix.
std::optional<std::int64_t> number_in(const Node& node);
/// Whether the node is assigned to or stepped.
bool is_target(const Node& node);
/// Whether it is that, or has its address taken.
bool must_be_place(const Node& node);
/// Whether `node` has a call of a function whose name has this part.
bool calls(const Node& node, std::string_view part_of_name);

} // namespace gridlens::source
