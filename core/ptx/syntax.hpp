// A PTX file as it is written. Names are views of its text, and are not looked up yet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/ptx/opcode.hpp"

namespace gridlens::ptx::syntax {

/// A name with an offset, or a literal.
struct Term {
    enum class Kind : std::uint8_t { name, integer, float32, float64 };
    Kind kind = Kind::integer;
    std::string_view name;
    std::uint64_t bits = 0; ///< the literal, or what is added to the name
    bool negated = false;   ///< !predicate

    /// The literal as an instruction or a variable of `type` holds it.
    [[nodiscard]] std::uint64_t bits_as(std::string_view type) const;
};

struct Argument {
    enum class Shape : std::uint8_t {
        plain,   ///< a, or a|b
        vector,  ///< {a, b}
        address, ///< [a+4]
        list,    ///< (a, b)
    };
    Shape shape = Shape::plain;
    std::vector<Term> terms;
};

/// From a `.loc` directive. `file` is a key of File::paths.
struct Position {
    std::int64_t file = 0;
    int line = 0;
};

struct Operation {
    std::optional<Term> guard;
    Opcode opcode = Opcode::unsupported;
    std::string_view mnemonic;               ///< the opcode as it is written
    std::vector<std::string_view> modifiers; ///< without their dots
    std::vector<Argument> arguments;
    /// False if the arguments have a form that only textures and tensor maps use.
    bool understood = true;
    Position position;
    Position inlined_at; ///< in optimized code only
    /// `position`, or for code that was inlined from another file, the call in its function's own.
    Position in_own_file;
};

/// Part of an initializer that is an address: (address of `target`) >> `shift_bits`.
struct Relocation {
    std::int64_t byte_offset = 0;
    std::int64_t size_bytes = 0;
    int shift_bits = 0;
    Term target;
};

struct Declaration {
    std::string_view space; ///< "reg", "param", "local", "shared", "global" or "const"
    std::string_view name;
    std::string_view type;
    std::int64_t size_bytes = 0;
    std::int64_t alignment_bytes = 1;
    bool numbered = false; ///< %r<12> stands for %r0 to %r11
    bool external = false;
    std::vector<std::byte> content; ///< the initializer, which may be shorter than the variable
    std::vector<Relocation> relocations;
};

struct Label {
    std::string_view name;
};

struct OpenScope {};
struct CloseScope {};

using Statement = std::variant<Operation, Declaration, Label, OpenScope, CloseScope>;

struct Function {
    std::string_view name;
    bool entry = false;
    std::vector<Declaration> results;
    std::vector<Declaration> parameters;
    std::optional<std::int64_t> max_threads;
    std::vector<Statement> body; ///< with its outer braces, which match
};

/// Debug data. Where it holds an address, `bytes` holds only what is added to the symbol.
struct Section {
    struct Symbol {
        std::string_view name;
        std::size_t size_bytes = 0;
    };
    std::vector<std::uint8_t> bytes;
    std::map<std::size_t, Symbol> symbols; ///< by offset
};

struct File {
    std::string_view version;
    std::string_view target;
    std::map<std::int64_t, std::string> paths;
    std::map<std::string_view, Declaration> variables;
    std::vector<Function> functions; ///< those with a body, in the file's order
    std::map<std::string_view, Section> sections;
};

/// `text` must outlive the result. Throws Error.
File parse(std::string_view text);

} // namespace gridlens::ptx::syntax
