// One word for another: a name, a number, an operator or a function.
#include <algorithm>
#include <cmath>

#include "core/diagnose/fixes/generators.hpp"

namespace gridlens::diagnose {
namespace {

struct Confusion {
    std::string_view one, other;
    double cost;
    Mistake mistake = Mistake::slip;
};

/// Each goes both ways.
constexpr auto confused_operators = std::to_array<Confusion>({
    {"<", "<=", 3, Mistake::loose_test},
    {">", ">=", 3, Mistake::loose_test},
    {"&&", "||", 3, Mistake::loose_test},
    {"==", "!=", 4},
    {"<", ">", 4.5},
    {"<", ">=", 4.5},
    {">", "<=", 5},
    {"<=", ">=", 5},
    {"==", "<", 5.5},
    {"==", ">=", 5.5},
    {"==", "<=", 6},
    {"+", "-", 3.8},
    {"/", "%", 3},
    {"+", "*", 4.2},
    {"*", "/", 4.5},
    {"-", "*", 6},
    {"*", "%", 6},
    {"<<", ">>", 3.5},
    {"&", "|", 4},
    {"^", "|", 4.5},
    {"^", "&", 4.5},
    {"^", "+", 6},
    {"&", "%", 5},
    {"=", "+=", 3.2},
    {"+=", "-=", 4},
    {"+=", "*=", 4.8},
    {"*=", "/=", 4},
    {"=", "*=", 6},
    {"=", "-=", 6},
    {"<<=", ">>=", 3.5},
    {"/=", ">>=", 5},
    {"++", "--", 4},
});

constexpr auto confused_words = std::to_array<Confusion>({
    {"row_major", "col_major", 3},
    {"mem_row_major", "mem_col_major", 3},
    {"min", "max", 3},
    {"fminf", "fmaxf", 3},
    {"fmin", "fmax", 3},
    {"atomicMin", "atomicMax", 3},
    {"atomicAdd", "atomicExch", 5},
    {"true", "false", 4},
    {"floor", "ceil", 3},
    {"sqrtf", "rsqrtf", 4},
    {"break", "continue", 4},
    {"return", "continue", 4},
    {"__shfl_down_sync", "__shfl_xor_sync", 3.5},
    {"__shfl_down_sync", "__shfl_up_sync", 3.5},
    {"__shfl_sync", "__shfl_xor_sync", 4.5},
    {"__shfl_sync", "__shfl_down_sync", 4.5},
    {"cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost", 3},
    {"CUBLAS_OP_N", "CUBLAS_OP_T", 4},
});

/// Nobody adds 0 or multiplies by 1: the operand should go instead.
bool is_idle(const Node& node, std::string_view number) {
    const Node& parent = *node.parent;
    if (parent.is(Kind::declarator) && parent.parts.back() != &node) return number == "0";
    if (!parent.is_operation("+", "-", "*", "/", "%", "<<", ">>")) return false;
    return number == "0" || (number == "1" && parent.is_operation("*", "/", "%") &&
                             (parent.word == "*" || parent.parts[1] == &node));
}

void add_numbers(const Clues& clues, const Node& node, const Term& written, Ranking& out) {
    const auto add = [&](const std::string& text, double cost) {
        if (is_idle(node, text)) return;

        out.add({Mistake::slip, cost + clues.distance(node), {replacing(node, {text})}});
    };
    const std::optional<std::int64_t> number = number_in(node);
    if (written.origin == Term::Origin::number && written.sort == Sort::real) {
        // In the author's own spelling: 1.0f becomes 0.0f. Any other number was chosen with care.
        const std::string digits =
            written.text.substr(0, written.text.find_last_not_of("0.fF") + 1);
        if (!digits.empty() && digits != "1") return;
        for (const char digit : {'0', '1'})
            add(digit + written.text.substr(std::min(written.text.find('.'), written.text.size())),
                3.5);
    } else if (number) {
        const bool is_small = *number <= 2;
        add(std::to_string(*number + 1), is_small ? 3.7 : 4.2);
        if (*number > 0) add(std::to_string(*number - 1), *number == 1 ? 3.2 : 4.2);
        add(std::to_string(*number * 2), 4.2);
        if (*number % 2 == 0) add(std::to_string(*number / 2), 4.2);
    }
    // A loop in steps of the block is meant for any block.
    if (written.sort != Sort::integer || must_be_place(node) ||
        (written.origin == Term::Origin::built_in && statement_of(node).is_part(2, Kind::loop)))
        return;
    const double unused = cost_of_losing(written);
    for (const char* plain : {"0", "1"}) add(plain, (number ? 5.5 : 7) + unused);
    for (const std::int64_t other : clues.terms.numbers())
        if (written.measure != Term::Measure::position)
            add(std::to_string(other), (number ? 5 : 6.3) + unused);
}

/// In a launch with one block along an axis, `gridDim` is only a 1 and `blockIdx` a 0.
double cost_of_disguise(const Clues& clues, const Term& meant) {
    if (meant.origin != Term::Origin::built_in || clues.suspect.in_host) return 0;
    const Launch& launch = clues.suspect.run->launch;
    const Dim3 extents = meant.text.starts_with("gridDim") || meant.text.starts_with("blockIdx")
                             ? launch.grid
                             : launch.block;
    const char axis = meant.text.back();
    return (axis == 'x' ? extents.x : axis == 'y' ? extents.y : extents.z) == 1 ? 1 : 0;
}

/// A test of something against itself is no test.
bool makes_twins(const Node& node, std::string_view text) {
    const Node& parent = *node.parent;
    return (parent.is_comparison() || parent.is_operation("-", "/", "%", "^")) &&
           parent[parent.parts[0] == &node ? 1 : 0].text == text;
}

} // namespace

void wrong_terms(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes()) {
        const std::optional<Term> written = clues.terms.of(*node);
        if (!written || (node->is_part(0, Kind::member) && clues.terms.of(*node->parent))) continue;
        add_numbers(clues, *node, *written, out);
        const std::vector<Term> terms = clues.terms.at(*node);
        // The more names there are, the less likely each is.
        const auto rivals = std::ranges::count_if(terms, [&](const Term& one) {
            return one.sort == written->sort && one.origin == written->origin;
        });
        const double crowd = written->origin == Term::Origin::built_in
                                 ? 0
                                 : 0.7 * std::log((static_cast<double>(rivals) + 2) / 6);
        for (const Term& meant : terms) {
            const std::optional<double> cost = cost_of_confusing(*written, meant);
            const bool fits = meant.sort != Sort::real || written->sort == Sort::real;
            if (!cost || !fits || makes_twins(*node, meant.text)) continue;
            // A tile's side that is set by a number was not meant to be another name.
            const double chosen = node->is(Kind::number) && node->parent->is(Kind::declarator) &&
                                          node->parent->variable->role == Variable::Role::constant
                                      ? 2
                                      : 0;
            Fix fix{Mistake::slip,
                    *cost + crowd + chosen + cost_of_disguise(clues, meant) +
                        clues.distance(*node) + cost_of_place(*node, meant),
                    {replacing(*node, {meant.text})}};
            for (const Term* term : {&*written, &meant})
                if (term->origin == Term::Origin::local && term->sort == Sort::integer)
                    fix.lines.push_back(clues.line_of(*term->variable->declarator));
            out.add(std::move(fix));
        }
    }
}

void wrong_operators(const Clues& clues, Ranking& out) {
    for (const Node* node : clues.nodes(Kind::binary, Kind::assignment, Kind::unary))
        for (const auto& [one, other, cost, mistake] : confused_operators) {
            if (node->word != one && node->word != other) continue;
            const std::string_view meant = node->word == one ? other : one;
            const bool on_integers = std::ranges::all_of(node->parts, [](const Node* part) {
                return part->sort == Sort::integer || part->sort == Sort::other;
            });
            if ((node->is(Kind::unary) && meant.size() == 1) ||
                (node->word == "=" && (*node)[1].is(Kind::number)) ||
                (meant.find_first_of("%^") != std::string_view::npos && !on_integers) ||
                (node->sort == Sort::pointer &&
                 (meant.find_first_of("*/") != std::string_view::npos ||
                  (node->is(Kind::assignment) && (node->word == "=" || meant == "=")))))
                continue;
            out.add({mistake, cost + clues.distance(*node), {{node->word, std::string(meant)}}});
        }
}

void wrong_words(const Clues& clues, Ranking& out) {
    for (const Node* statement : clues.nodes(Kind::declaration, Kind::action, Kind::jump))
        for (const source::Token& token : source::tokenize(statement->text)) {
            const std::string_view word = token.text;
            for (const auto& [one, other, cost, mistake] : confused_words)
                if ((word == one || word == other) &&
                    (other != "continue" || statement->within(Kind::loop)))
                    out.add({mistake,
                             cost + clues.distance(*statement) / 2,
                             {{word, std::string(word == one ? other : one)}}});
            if (token.kind == source::Token::Kind::name && word.ends_with("_block"))
                out.add({Mistake::narrow_scope,
                         2,
                         {{word, std::string(word.substr(0, word.rfind('_')))}}});
            if (word == "__syncwarp" && statement->text.ends_with("();"))
                out.add({Mistake::narrow_scope, 3, {{word, "__syncthreads"}}});
            // The number of groups that a wait leaves in flight, in an `asm`.
            constexpr std::string_view wait = "wait_group ";
            if (const std::size_t at = word.find(wait); at != std::string_view::npos)
                for (const char* groups : {"2", "1", "0"})
                    out.add({Mistake::slip, 5, {{word.substr(at + wait.size(), 1), groups}}});
        }
}

} // namespace gridlens::diagnose
