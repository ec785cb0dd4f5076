#include <algorithm>

#include "core/source/parser.hpp"

namespace gridlens::source {

Syntax parse(std::span<const std::string_view> files) { return Parser().read(files); }

void Parser::start(std::vector<Token> tokens, std::string_view file) {
    tokens_ = std::move(tokens);
    tokens_.push_back({.text = end_of(tokens_.empty() ? file : tokens_.back().text)});
    at_ = 0;
}

Syntax Parser::read(std::span<const std::string_view> files) && {
    if (!files.empty()) all_ = through(files.front(), files.back());
    for (const std::string_view file : files) {
        std::vector<Token> code;
        const std::vector<Token> tokens = tokenize(file);
        for (auto line = tokens.begin(); line != tokens.end();) {
            const auto next = std::ranges::find(line + 1, tokens.end(), true, &Token::starts_line);
            if (line->text != "#")
                code.insert(code.end(), line, next);
            else if (next - line > 2 && line[1].text == "define")
                macro({line, next}, file);
            line = next;
        }
        start(std::move(code), file);
        do definitions("");
        while (accept("}"));
    }
    return std::move(syntax_);
}

void Parser::macro(std::vector<Token> line, std::string_view file) {
    const std::string_view name = line[2].text;
    Definition& made = syntax_.definitions.emplace_back(
        Definition{through(line.front().text, line.back().text), {name}});
    start(std::move(line), file);
    at_ = 3;
    const std::size_t outer = visible_.size();
    const bool takes_arguments = peek().begin() == name.end() && accept("(");
    std::vector<Node*> parts;
    while (takes_arguments && !at_end() && !accept(")")) {
        if (accept(",")) continue;
        const std::string_view word = take();
        parts.push_back(&make(Kind::declarator, at_ - 1, word, {nothing()}));
        declare(*parts.back(), {word, Variable::Role::parameter, Sort::integer});
    }
    const std::size_t body = at_;
    if (const Sort type = sort_of_type(through(peek(), made.text));
        type != Sort::other && past_type(at_) + 1 == tokens_.size()) {
        aliases_[name] = type;
    } else if (takes_arguments && !at_end()) {
        parts.push_back(statement());
        made.roots.push_back(&make(Kind::function, 2, name, parts));
    } else if (const Node* read = at_end() ? nullptr : statement();
               read != nullptr && read->is(Kind::action) && read->parts.size() == 1) {
        at_ = body;
        Node* value = expression();
        Node& node = make(Kind::declarator, 2, name, {value}, value->sort);
        made.roots.push_back(&node);
        return declare(node, {name, Variable::Role::constant, value->sort, {}, 0, false});
    }
    close_scope(outer);
}

void Parser::definitions(const std::string& space) {
    while (!at_end() && peek() != "}") {
        const std::size_t first = at_;
        const std::size_t outer = visible_.size();
        std::string inner = space;
        if (accept("namespace") || (peek() == "extern" && peek(2) == "{")) {
            for (; !at_end() && !is_one_of(peek(), "{", ";"); ++at_)
                if (is_name(at_) && peek() != "extern") inner.append(peek()) += "::";
            if (take() == ";") continue;
            try {
                const Level level(depth_);
                definitions(inner);
            } catch (const Lost&) {
                at_ = tokens_.size();
            }
            accept("}");
            continue;
        }
        Definition made{.space = space};
        try {
            definition(made);
            made.text = text_since(first);
            syntax_.definitions.push_back(std::move(made));
        } catch (const Lost&) {
            close_scope(outer);
            at_ = first;
            skip_statement();
        }
    }
}

void Parser::template_parameters() {
    const std::size_t after = past_angles(at_);
    for (; at_ < after; ++at_) {
        if (!is_name(at_) || !is_one_of(peek(1), ",", ">", "=")) continue;
        const std::string_view type = token(at_ - 1).text;
        if (is_one_of(type, "typename", "class")) aliases_[peek()] = Sort::real;
        if (!is_name(at_ - 1) || sort_of_type(type) == Sort::other) continue;
        const std::string_view name = take();
        declare(make(Kind::declarator, at_ - 1, name, {nothing()}),
                {name, Variable::Role::constant, sort_of_type(type), {}, 0, false});
        --at_;
    }
}

void Parser::definition(Definition& made) {
    const Level level(depth_);
    const std::size_t first = at_;
    const std::size_t outer = visible_.size();
    const bool is_template = accept("template");
    if (is_template) template_parameters();
    // Its head ends where a body, a value or a function's parameters begin.
    std::size_t head = at_;
    for (; !is_one_of(token(head).text, "", "{", "}", ";", "=", "("); ++head) {
        const std::string_view word = token(head).text;
        made.is_kernel |= word == "__global__";
        made.on_device |= is_one_of(word, "__global__", "__device__");
        if (word == "operator") head += token(head + 1).text == "(" ? 2 : 1;
        if (is_one_of(word, "__launch_bounds__", "__attribute__", "__align__", "alignas"))
            head = past_brackets(head + 1) - 1;
    }
    if (token(head).text == "(" && token(head + 1).text == "*") { // a pointer to a function
        made.names.push_back(token(head + 2).text);
        skip_statement();
    } else if (token(head).text == "(" && peek() != "typedef") {
        made.is_function = true;
        if (is_name(head - 1)) made.names.push_back(token(head - 1).text);
        at_ = head;
        if (token(past_brackets(head)).text == ";")
            skip_statement();
        else
            made.roots.push_back(function(first, token(head - 1).text));
    } else if (token(head).text == "{" &&
               is_one_of(peek(), "struct", "class", "union", "enum", "typedef")) {
        type_definition(made, head);
    } else if (is_one_of(peek(), "using", "typedef")) {
        made.names.push_back(token(head - 1).text);
        skip_statement();
        aliases_[made.names[0]] = sort_of_type(text_since(first));
    } else if (is_at_declaration()) {
        made.roots.push_back(declaration(Variable::Role::local));
        for (const Node* declared : made.roots.back()->parts) made.names.push_back(declared->word);
    } else
        throw Lost{};
    if (is_template) close_scope(outer);
}

void Parser::type_definition(Definition& made, std::size_t brace) {
    const bool is_enumeration = peek() == "enum";
    for (; at_ < brace && peek() != ":"; ++at_)
        if (is_name(at_) && is_one_of(peek(1), "{", ":") && !is_one_of(peek(), "struct", "enum"))
            made.names.push_back(peek());
    const std::size_t after = past_brackets(brace);
    for (at_ = brace + 1; is_enumeration && is_name(at_); accept(",")) {
        const std::size_t first = at_;
        const std::string_view name = made.names.emplace_back(take());
        Node* value = accept("=") ? expression() : nothing();
        Node& node = make(Kind::declarator, first, name, {value}, Sort::integer);
        declare(node, {name, Variable::Role::constant, Sort::integer, {}, 0, false});
        made.roots.push_back(&node);
    }
    const std::size_t outer = visible_.size();
    for (at_ = brace + 1; !is_enumeration && at_ + 1 < after;) {
        if (peek(1) == ":") at_ += 2;
        const std::size_t first = at_;
        Definition member;
        try {
            definition(member);
        } catch (const Lost&) {
            at_ = first;
            skip_statement();
        }
        at_ = std::max(at_, first + 1);
        made.roots.insert(made.roots.end(), member.roots.begin(), member.roots.end());
    }
    for (const Variable* member : std::span(visible_).subspan(outer))
        members_[member->name] = *member;
    at_ = after;
    close_scope(outer);
    if (is_name(at_)) made.names.push_back(peek());
    skip_statement();
}

} // namespace gridlens::source
