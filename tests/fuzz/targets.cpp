#include "tests/fuzz/targets.hpp"

#include <array>
#include <stdexcept>

#include "core/base/files.hpp"
#include "core/case/expression.hpp"
#include "core/case/formula.hpp"
#include "core/case/launch_line.hpp"
#include "core/ptx/debug_info.hpp"
#include "core/ptx/module.hpp"
#include "core/ptx/vectors.hpp"
#include "core/source/syntax.hpp"

namespace gridlens {
namespace {

bool succeeds(auto attempt) {
    try {
        attempt();
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// What gridlens writes it must read back, and then write the same.
void require_stable(const std::string& written, auto rewrite) {
    std::string again;
    if (!succeeds([&] { again = rewrite(written); }) || again != written)
        throw std::logic_error("this does not read back as it was written:\n" + written);
}

bool accepts_ptx(std::string_view input) {
    return succeeds([&] {
        const ptx::Compiled compiled{std::string(input), "kernel.cu", {{"kernel.cu", "kernel.cu"}}};
        const ptx::Module module(compiled);
        for (const ptx::KernelInfo& kernel : module.kernels()) {
            ptx::Program program = module.program(kernel.symbol);
            if (ptx::may_hide_vectors(program)) ptx::restore_vector_alignment(program, compiled);
        }
    });
}

/// The input is a list of bytes to change in real sections: random text would seldom get as far.
bool accepts_debug_sections(std::string_view input) {
    static const std::string text = read_file("tests/fuzz/inputs/ptx/good-debug");
    static const ptx::syntax::File original = ptx::syntax::parse(text);
    ptx::syntax::File file{.sections = original.sections};
    for (; input.size() >= 4; input.remove_prefix(4)) {
        const auto byte = [&](std::size_t index) {
            return static_cast<std::uint8_t>(input[index]);
        };
        auto& bytes =
            std::next(file.sections.begin(), byte(0) % std::ssize(file.sections))->second.bytes;
        if (!bytes.empty()) bytes[(byte(1) * 256U + byte(2)) % bytes.size()] = byte(3);
    }
    return succeeds([&] { const ptx::DebugInfo debug(file); });
}

bool accepts_phrase(std::string_view input) {
    static const std::vector<Size> sizes{{"M", 2}, {"N", 3}, {"BIG", INT32_MAX}};
    static const std::vector<Buffer> buffers{{"A", {.extents = {2, 3}, .pitch_elements = 4}},
                                             {"T", {.extents = {2, 2, 3}, .pitch_elements = 3}},
                                             {"x", {.extents = {3}, .pitch_elements = 3}}};
    const Phrase phrase{std::string(input)};
    const auto rewrite = [](const std::string& line) {
        return to_string(parse_launch_line({line}));
    };
    const bool expression =
        succeeds([&] { evaluate_integer(parse_expression(phrase), {sizes, buffers}, {}); });
    const bool formula =
        succeeds([&] { cells_due(bind_formula(phrase, buffers, sizes), buffers, {}); });
    const bool launch = succeeds([&] { require_stable(rewrite(phrase.text), rewrite); });
    return expression || formula || launch;
}

bool accepts_case_file(std::string_view input) {
    const auto rewrite = [](std::string_view text) {
        Case read = parse_case(text, "case.toml");
        read.source = "kernel.cu"; // another path would be looked up on the disk
        return to_toml(read);
    };
    return succeeds([&] { require_stable(rewrite(input), rewrite); });
}

/// The parser refuses nothing. What must hold is that its nodes are parts of the text.
bool accepts_source(std::string_view input) {
    const source::Syntax syntax = source::parse({&input, 1});
    for (const source::Definition& definition : syntax.definitions)
        for (const source::Node* root : definition.roots)
            for (const source::Node* node : nodes_in(*root))
                if (!node->text.empty() && !source::lies_in(node->text, input))
                    throw std::logic_error("a node lies outside the text");
    return !syntax.definitions.empty();
}

} // namespace

std::span<const FuzzTarget> fuzz_targets() {
    static constexpr auto targets = std::to_array<FuzzTarget>({{"ptx", accepts_ptx},
                                                               {"debug", accepts_debug_sections},
                                                               {"phrase", accepts_phrase},
                                                               {"case", accepts_case_file},
                                                               {"source", accepts_source}});
    return targets;
}

} // namespace gridlens
