#include "core/case/source.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/case/expression.hpp"

namespace gridlens {
namespace {

/// A template argument as C++ text, with the case's sizes filled in.
std::string resolved(const std::string& argument, const Case& of) {
    const Phrase phrase{argument, of.launch.where};
    std::string text;
    bool only_sizes = true;
    for (Tokens tokens(phrase); !tokens.at_end();) {
        const Token token = tokens.take();
        const auto size = std::ranges::find(of.sizes, token.text, &Size::name);
        if (token.kind == Token::Kind::name && size == of.sizes.end())
            only_sizes &= tokens.peek().text == "(" && !is_reserved(token.text);
        if (token.kind != Token::Kind::symbol && !text.empty()) text += ' ';
        text += size != of.sizes.end() ? std::to_string(size->value) : std::string(token.text);
    }
    // Evaluated here if it can be, so that cdiv() works and equal values share one compile.
    return only_sizes ? std::to_string(
                            evaluate_integer(parse_expression(phrase), {of.sizes}, phrase.where))
                      : text;
}

} // namespace

CompileJob compile_job(const Case& of) {
    CompileJob job{of.source, parse_flags(of.flags, of.file.parent_path(), {of.file})};
    job.options.readable = of.readable;
    if (of.architecture) job.options.architecture = of.architecture;
    for (const Size& size : of.sizes) {
        if (std::ranges::count(of.defines, size.name) == 0) continue;
        const std::string value = std::to_string(size.value);
        job.options.directives.push_back("#define " + size.name + " " + value);
        // A #define in the source would win without a word, and the launch would not match it.
        job.epilogue += "#ifdef " + size.name + "\nstatic_assert((" + size.name + ") == " + value +
                        ", \"the source has its own #define " + size.name +
                        ", which overrides the case's. Put #ifndef " + size.name +
                        " around it.\");\n#endif\n";
    }
    return job;
}

void require_source(const Case& of) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(of.source, ignored))
        throw Error({of.file, of.source_line},
                    "the source " + of.source.string() + " was not found");
}

std::string template_arguments_of(const LaunchLine& line, const Case& of) {
    std::vector<std::string> texts;
    for (const std::string& text : line.template_arguments) texts.push_back(resolved(text, of));
    return joined(texts);
}

std::string instance_name(const LaunchLine& line, const Case& of) {
    if (line.template_arguments.empty()) return line.kernel;
    return line.kernel + "<" + template_arguments_of(line, of) + ">";
}

std::vector<Argument> evaluate_arguments(const LaunchLine& line, const Case& of,
                                         std::span<const Buffer> buffers) {
    const SourceLine& where = of.launch.where;
    std::vector<Argument> arguments;
    for (const std::string& text : line.arguments)
        arguments.push_back(
            {text, evaluate(parse_expression({text, where}), {of.sizes, buffers}, where)});
    return arguments;
}

} // namespace gridlens
