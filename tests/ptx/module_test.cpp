#include <algorithm>
#include <string>

#include <doctest/doctest.h>

#include "core/ptx/vectors.hpp"
#include "tests/ptx/samples.hpp"

namespace gridlens::ptx::samples {

TEST_CASE("a kernel is described in the user's terms") {
    const KernelInfo* kernel = parsed().kernel_in_variable("chosen");
    REQUIRE(kernel != nullptr);
    CHECK(kernel->name == "ops::described<8>");
    CHECK(kernel->declared == SourceLine{"samples.cu", line_of("described(char")});

    const Program program = parsed().program(kernel->symbol);
    CHECK(program.max_block_threads == 64);
    CHECK(program.argument_bytes == 32);
    REQUIRE(program.parameters.size() == 3);
    CHECK(program.parameters[2].name == "out");
    CHECK(program.parameters[2].type.spelling == "float*");
    REQUIRE(program.parameters[1].members.size() == 2);
    const Parameter& cells = program.parameters[1].members[1];
    CHECK(cells.name == "view.inner.cells");
    CHECK(cells.byte_offset == 16);
    CHECK(cells.pointee_const);

    CHECK(program.regions[0].name == "tile");
    CHECK(program.regions[0].extents == std::vector<std::int64_t>{8, 9});
    REQUIRE(program.variables.size() == 1);
    CHECK(program.variables[0].name == "row");
}

TEST_CASE("library code counts as the line that called it, and a return as its own") {
    const Program program = lowered("lines");
    const auto atomic = std::ranges::find(program.code, Opcode::atom, &Instruction::opcode);
    REQUIRE(atomic != program.code.end());
    CHECK(atomic->location.line == line_of("atomicAdd"));
    CHECK(atomic->location.called_from_line == line_of("count(out)"));
    CHECK(std::ranges::find(program.code, Opcode::exit, &Instruction::opcode)->location.line ==
          line_of("return;"));
}

TEST_CASE("what cannot be lowered is named with its line, for the kernel that reaches it") {
    const auto at = [](const char* text) { return "samples.cu:" + std::to_string(line_of(text)); };
    CHECK_THROWS_WITH_AS(
        lowered("textured"),
        doctest::Contains(
            (at("tex1Dfetch") + ": the kernel can reach the instruction tex.1d").c_str()),
        Error);
    CHECK_THROWS_WITH_AS(
        lowered("allocating"),
        doctest::Contains((at("new int") + ": the kernel can reach a call to malloc").c_str()),
        Error);
}

TEST_CASE("a vector that -G split needs its alignment, and neighbouring scalars do not") {
    const auto demands_of = [](std::string_view kernel) {
        Program program = lowered(kernel);
        REQUIRE(may_hide_vectors(program));
        restore_vector_alignment(program, compiled(true));
        std::string demands;
        for (const Instruction& access : program.code)
            if (access.alignment_bytes > access.access_bytes())
                demands += std::string(name_of(access.opcode)) + " " +
                           std::to_string(access.alignment_bytes) + ";";
        return demands;
    };
    CHECK(demands_of("split") == "st 16;");
    CHECK(demands_of("shifted") == "ld 8;");
    CHECK_FALSE(may_hide_vectors(lowered("lines")));
}

TEST_CASE("text that is not PTX is refused with its line") {
    CHECK_THROWS_WITH_AS(Module({".version 9.0\n.entry k() {\nadd.s32 %r1, 0x;\n}"}),
                         doctest::Contains("line 3"), Error);
    CHECK_THROWS_AS(Module({""}), Error);
    CHECK_THROWS_AS(Module({compiled().ptx.substr(0, compiled().ptx.size() / 2)}), Error);
}

} // namespace gridlens::ptx::samples
