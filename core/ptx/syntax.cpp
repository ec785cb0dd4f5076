#include "core/ptx/syntax.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

#include "core/base/text.hpp"
#include "core/ptx/lexer.hpp"
#include "core/ptx/program.hpp"

namespace gridlens::ptx::syntax {
namespace {

using Kind = Token::Kind;

constexpr std::int64_t max_variable_bytes = std::int64_t{1} << 30;

bool is_space(std::string_view directive) {
    return directive == ".reg" || directive == ".param" || directive == ".local" ||
           directive == ".shared" || directive == ".global" || directive == ".const";
}

using Site = std::tuple<std::int64_t, int, std::uint64_t>;

class Parser {
public:
    explicit Parser(std::string_view text) : lexer_(text) {}

    File file() {
        File file;
        bool external = false;
        while (!lexer_.at(Kind::end)) {
            if (lexer_.accept(".visible") || lexer_.accept(".weak") || lexer_.accept(".common"))
                continue;
            if (lexer_.accept(".extern")) {
                external = true;
                continue;
            }
            top_level(file, external);
            external = false;
        }
        if (file.version.empty()) lexer_.fail("there is no .version directive");
        return file;
    }

private:
    void top_level(File& file, bool external) {
        if (lexer_.accept(".version")) {
            file.version = lexer_.expect(Kind::number);
        } else if (lexer_.accept(".target")) {
            file.target = lexer_.expect(Kind::word);
            while (lexer_.accept(",")) lexer_.take();
        } else if (lexer_.accept(".address_size")) {
            lexer_.expect("64");
        } else if (lexer_.accept(".file")) {
            const std::int64_t number = lexer_.count(INT_MAX);
            file.paths[number] = lexer_.string();
            while (lexer_.accept(",")) lexer_.take();
        } else if (lexer_.accept(".section")) {
            section(file.sections[lexer_.expect(Kind::directive)]);
        } else if (lexer_.at(".entry") || lexer_.at(".func")) {
            Function found = function();
            if (!found.body.empty()) file.functions.push_back(std::move(found));
        } else if (is_space(lexer_.peek().text)) {
            for (Declaration& variable : declarations()) {
                variable.external = external;
                file.variables.insert_or_assign(variable.name, variable);
            }
        } else {
            lexer_.expect(Kind::directive);
            skip_statement();
        }
    }

    void skip_statement() {
        while (!lexer_.accept(";")) lexer_.take();
    }

    void skip_attribute() {
        for (int depth = 0; lexer_.at("(") || depth > 0; lexer_.take())
            depth += int{lexer_.at("(")} - int{lexer_.at(")")};
    }

    void section(Section& section) {
        lexer_.expect("{");
        while (!lexer_.accept("}")) {
            if (lexer_.at(Kind::word)) { // a label, which only optimized code has
                lexer_.take();
                lexer_.expect(":");
                continue;
            }
            const auto bytes =
                static_cast<std::size_t>(bits_of(lexer_.expect(Kind::directive).substr(1)) / 8);
            if (bytes == 0 || bytes > 8) lexer_.fail("expected .b8, .b16, .b32 or .b64");
            do {
                std::uint64_t value = 0;
                if (lexer_.at(Kind::word) || lexer_.at(Kind::directive)) {
                    section.symbols[section.bytes.size()] = {lexer_.take().text, bytes};
                    if (lexer_.accept("+")) value = lexer_.integer();
                    if (lexer_.accept("-")) lexer_.take();
                } else {
                    value = lexer_.integer();
                }
                for (std::size_t byte = 0; byte < bytes; ++byte)
                    section.bytes.push_back(static_cast<std::uint8_t>(value >> (8 * byte)));
            } while (lexer_.accept(","));
        }
    }

    Term literal() {
        const bool negative = lexer_.accept("-");
        const std::string_view text = lexer_.peek().text;
        const char prefix = text.size() > 2 && text[0] == '0' ? char(text[1] | ' ') : char{};
        Term term;
        if (prefix == 'f' || prefix == 'd') {
            term.kind = prefix == 'f' ? Term::Kind::float32 : Term::Kind::float64;
            const auto bits = number_from<std::uint64_t>(text.substr(2), 16);
            if (!bits) lexer_.fail("expected the hexadecimal digits of a float");
            term.bits = *bits;
        } else if (lexer_.at(Kind::number) && text.find('.') != std::string_view::npos) {
            const auto value = number_from<double>(text);
            if (!value) lexer_.fail("expected a number");
            term = {.kind = Term::Kind::float64, .bits = std::bit_cast<std::uint64_t>(*value)};
        } else {
            const std::uint64_t value = lexer_.integer();
            return {.bits = negative ? -value : value};
        }
        lexer_.take();
        if (negative) term.bits ^= std::uint64_t{1} << (prefix == 'f' ? 31 : 63);
        return term;
    }

    Term term() {
        const bool negated = lexer_.accept("!");
        if (!lexer_.at(Kind::word)) return literal();
        Term term{.kind = Term::Kind::name, .name = lexer_.take().text, .negated = negated};
        if (term.name == "generic" && lexer_.accept("(")) {
            term.name = lexer_.expect(Kind::word);
            lexer_.expect(")");
        } else if (lexer_.at(Kind::directive)) { // the .x of %tid.x
            term.name = {term.name.begin(), lexer_.take().text.end()};
        }
        if (lexer_.accept("+") || lexer_.at("-")) term.bits = lexer_.integer();
        return term;
    }

    void initializer(Declaration& variable) {
        const auto item_bytes = static_cast<std::size_t>(bits_of(variable.type) / 8);
        if (item_bytes == 0 || item_bytes > 8) lexer_.fail("this type takes no initializer");
        int depth = 0;
        do {
            while (lexer_.accept("{")) ++depth;
            Term item = term();
            int shift_bits = 0;
            if (lexer_.accept("(")) { // 0xFF00(address) picks one byte of it
                shift_bits = std::countr_zero(item.bits) % 64;
                item = term();
                lexer_.expect(")");
            }
            const std::size_t offset = variable.content.size();
            const std::uint64_t bits = item.bits_as(variable.type) >> shift_bits;
            variable.content.resize(offset + item_bytes);
            std::memcpy(&variable.content[offset], &bits, item_bytes);
            if (item.kind == Term::Kind::name)
                variable.relocations.push_back({static_cast<std::int64_t>(offset),
                                                static_cast<std::int64_t>(item_bytes), shift_bits,
                                                item});
            while (depth > 0 && lexer_.accept("}")) --depth;
        } while (depth > 0 && lexer_.accept(","));
        variable.size_bytes = std::max(variable.size_bytes, std::ssize(variable.content));
    }

    /// All that stands before a declaration's name.
    Declaration specifiers() {
        Declaration variable{.space = lexer_.expect(Kind::directive).substr(1)};
        std::int64_t components = 1;
        std::int64_t alignment_bytes = 0;
        bool pointer = false; // what follows .ptr describes the pointee
        while (lexer_.at(Kind::directive)) {
            const std::string_view word = lexer_.take().text.substr(1);
            pointer |= word == "ptr";
            if (word == "align") {
                const std::int64_t bytes = lexer_.count(max_variable_bytes);
                if (!pointer) alignment_bytes = bytes;
            }
            if (word == "attribute") skip_attribute();
            if (word == "v2" || word == "v4") components = word[1] - '0';
            if (bits_of(word) != 0) variable.type = word;
        }
        variable.size_bytes = components * bits_of(variable.type) / 8;
        variable.alignment_bytes =
            std::max({alignment_bytes, variable.size_bytes, std::int64_t{1}});
        return variable;
    }

    Declaration declarator(Declaration variable) {
        variable.name = lexer_.expect(Kind::word);
        if (lexer_.accept("<")) {
            variable.numbered = true;
            lexer_.integer();
            lexer_.expect(">");
        }
        while (lexer_.accept("[")) {
            variable.size_bytes *= lexer_.at("]") ? 0 : lexer_.count(max_variable_bytes);
            if (variable.size_bytes > max_variable_bytes)
                lexer_.fail("a variable may take 1 GiB at most");
            lexer_.expect("]");
        }
        if (lexer_.accept("=")) initializer(variable);
        return variable;
    }

    std::vector<Declaration> declarations() {
        const Declaration common = specifiers();
        std::vector<Declaration> variables;
        do variables.push_back(declarator(common));
        while (lexer_.accept(","));
        lexer_.expect(";");
        return variables;
    }

    std::vector<Declaration> parameter_list() {
        std::vector<Declaration> parameters;
        if (!lexer_.accept("(")) return parameters;
        for (; !lexer_.accept(")"); lexer_.accept(","))
            parameters.push_back(declarator(specifiers()));
        return parameters;
    }

    Function function() {
        Function function{.entry = lexer_.take().text == ".entry"};
        if (lexer_.accept(".attribute")) skip_attribute();
        function.results = parameter_list();
        function.name = lexer_.expect(Kind::word);
        function.parameters = parameter_list();
        while (!lexer_.at("{")) {
            if (lexer_.accept(";")) return function;
            if (lexer_.accept(".pragma")) {
                skip_statement();
            } else if (lexer_.accept(".maxntid") || lexer_.accept(".reqntid")) {
                std::int64_t threads = lexer_.count(1 << 20);
                for (int axis = 1; axis < 3 && lexer_.accept(","); ++axis)
                    threads *= lexer_.count(1 << 20);
                function.max_threads = threads;
            } else {
                lexer_.take();
            }
        }
        position_ = inlined_at_ = in_own_file_ = {};
        calls_.clear();
        int depth = 0;
        do {
            depth += int{lexer_.at("{")} - int{lexer_.at("}")};
            statement(function.body);
        } while (depth > 0);
        return function;
    }

    /// With its column, which tells apart the calls on one line.
    std::pair<Position, Site> position() {
        const Position found{lexer_.count(INT_MAX), static_cast<int>(lexer_.count(INT_MAX))};
        return {found, {found.file, found.line, lexer_.integer()}};
    }

    void location() {
        const auto [here, site] = position();
        position_ = in_own_file_ = here;
        inlined_at_ = {};
        while (lexer_.accept(",")) {
            if (lexer_.take().text == "inlined_at") {
                const auto [call, call_site] = position();
                inlined_at_ = call;
                // Each call stands earlier in the text, with the call that it was inlined at.
                const Position outer = calls_.try_emplace(call_site, call).first->second;
                if (outer.file != here.file) in_own_file_ = outer;
                calls_[site] = in_own_file_;
            } else { // function_name
                lexer_.take();
                if (lexer_.accept("+")) lexer_.integer();
            }
        }
    }

    void statement(std::vector<Statement>& body) {
        if (lexer_.accept("{")) {
            body.emplace_back(OpenScope{});
        } else if (lexer_.accept("}")) {
            body.emplace_back(CloseScope{});
        } else if (lexer_.accept(".loc")) {
            location();
        } else if (is_space(lexer_.peek().text)) {
            for (Declaration& variable : declarations()) body.emplace_back(std::move(variable));
        } else if (lexer_.at(Kind::directive) || lexer_.at(";")) {
            skip_statement();
        } else {
            Operation found{
                .position = position_, .inlined_at = inlined_at_, .in_own_file = in_own_file_};
            if (lexer_.accept("@")) found.guard = term();
            found.mnemonic = lexer_.expect(Kind::word);
            if (lexer_.accept(":"))
                body.emplace_back(Label{found.mnemonic});
            else
                body.emplace_back(operation(std::move(found)));
        }
    }

    Operation operation(Operation found) {
        const Opcode opcode = opcode_named(found.mnemonic);
        found.opcode = has_effect(opcode, effect::internal) ? Opcode::unsupported : opcode;
        while (lexer_.at(Kind::directive)) found.modifiers.push_back(lexer_.take().text.substr(1));
        while (found.understood && !lexer_.at(";")) {
            found.understood =
                argument(found.arguments.emplace_back()) && (lexer_.accept(",") || lexer_.at(";"));
        }
        skip_statement();
        return found;
    }

    bool argument(Argument& argument) {
        using enum Argument::Shape;
        std::string_view close;
        if (lexer_.accept("{"))
            std::tie(argument.shape, close) = std::pair{vector, "}"};
        else if (lexer_.accept("["))
            std::tie(argument.shape, close) = std::pair{address, "]"};
        else if (lexer_.accept("("))
            std::tie(argument.shape, close) = std::pair{list, ")"};
        if (argument.shape == list && lexer_.accept(close)) return true;
        do {
            if (lexer_.at(Kind::mark) && !lexer_.at("-") && !lexer_.at("!")) return false;
            argument.terms.push_back(term());
        } while (lexer_.accept(close.empty() ? "|" : ","));
        return close.empty() || lexer_.accept(close);
    }

    Lexer lexer_;
    Position position_;
    Position inlined_at_;
    Position in_own_file_;
    std::map<Site, Position> calls_;
};

} // namespace

std::uint64_t Term::bits_as(std::string_view type) const {
    if (kind == Kind::float64 && type == "f32")
        return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
    if (kind == Kind::float32 && type == "f64")
        return std::bit_cast<std::uint64_t>(
            double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
    return bits;
}

File parse(std::string_view text) { return Parser(text).file(); }

} // namespace gridlens::ptx::syntax
