// The reader behind parse() of syntax.hpp. Its three files read expressions, statements and files.
#pragma once

#include <map>

#include "core/source/syntax.hpp"

namespace gridlens::source {

class Parser {
public:
    Syntax read(std::span<const std::string_view> files) &&;

private:
    /// Thrown at what is not understood.
    struct Lost {};

    /// Keeps a text that nests without end from using up the stack.
    class Level {
    public:
        explicit Level(int& depth) : depth_(depth) {
            constexpr int max_depth = 200;
            if (depth_ == max_depth) throw Lost{};
            ++depth_;
        }
        ~Level() { --depth_; }
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;

    private:
        int& depth_;
    };

    [[nodiscard]] const Token& token(std::size_t at) const {
        return tokens_[std::min(at, tokens_.size() - 1)];
    }
    [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
        return token(at_ + ahead).text;
    }
    [[nodiscard]] bool is_name(std::size_t at) const { return token(at).kind == Token::Kind::name; }
    [[nodiscard]] bool at_end() const { return token(at_).kind == Token::Kind::end; }
    std::string_view take() { return token(at_++).text; }
    bool accept(std::string_view word) { return peek() == word && (++at_, true); }
    void expect(std::string_view word) {
        if (!accept(word)) throw Lost{};
    }
    [[nodiscard]] std::string_view text_since(std::size_t first) const {
        return first >= at_ ? start_of(peek()) : through(token(first).text, token(at_ - 1).text);
    }
    Node& make(Kind kind, std::size_t first, std::string_view word = {},
               const std::vector<Node*>& parts = {}, Sort sort = Sort::other);
    Node* nothing() { return &make(Kind::nothing, at_); }

    // parse_expressions.cpp. Those named past_*() return `at` itself if no such thing starts there.
    [[nodiscard]] std::size_t past_brackets(std::size_t at) const;
    [[nodiscard]] std::size_t past_angles(std::size_t at) const;
    [[nodiscard]] std::size_t past_type(std::size_t at) const;
    [[nodiscard]] Sort sort_of_type(std::string_view type) const;
    [[nodiscard]] Variable* variable_named(std::string_view name) const;
    [[nodiscard]] bool is_at_cast() const;
    Node* expression(int least = 1);
    Node* operand();
    Node* primary();
    Node* named();
    Node* with_suffixes(Node* node, std::size_t first);
    Node* list(std::string_view closer);

    // parse_statements.cpp
    [[nodiscard]] bool is_at_declaration() const;
    Node* declaration(Variable::Role role);
    Node* declarator(std::string_view type, Variable::Role role);
    Node* function(std::size_t first, std::string_view name);
    Node* statement();
    Node* known_statement();
    Node* simple_statement(std::string_view closer);
    Node* block();
    Node* loop();
    void skip_statement();
    void declare(Node& declarator, Variable variable);
    /// Ends the scope of all but the first `kept` variables.
    void close_scope(std::size_t kept);

    // parse_files.cpp
    void start(std::vector<Token> tokens, std::string_view file);
    void definitions(const std::string& space);
    void definition(Definition& made);
    void template_parameters();
    void type_definition(Definition& made, std::size_t brace);
    void macro(std::vector<Token> line, std::string_view file);

    Syntax syntax_;
    std::vector<Token> tokens_; ///< they end in a Token::Kind::end
    std::size_t at_ = 0;
    int depth_ = 0;
    std::string_view all_;
    std::vector<Variable*> visible_;
    std::map<std::string_view, Sort> aliases_;
    std::map<std::string_view, Variable> members_; ///< of all structs alike
};

} // namespace gridlens::source
