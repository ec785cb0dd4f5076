#include "core/ptx/opcode.hpp"

#include <doctest/doctest.h>

#include "core/ptx/memory_order.hpp"
#include "core/ptx/module.hpp"

namespace gridlens::ptx {
namespace {

Program kernel_of(const std::string& statements) {
    const std::string text = ".version 8.3\n.target sm_90\n.address_size 64\n"
                             ".visible .entry k() {\n.reg .pred %p;\n" +
                             statements + "\nret;\n}\n";
    return Module({.ptx = text, .source = "k"}).program("k");
}

AccessRules rules_of(std::string_view name, bool result_is_read = true) {
    Instruction access;
    access.rename(name);
    return rules_of_access(access, result_is_read);
}

} // namespace

TEST_CASE("each opcode has a name of its own") {
    for (const OpcodeInfo& info : opcodes) CHECK(opcode_named(info.name) == info.opcode);
}

TEST_CASE("an instruction with no row is refused by name, if the kernel can reach it") {
    CHECK_THROWS_WITH_AS(kernel_of("mov.pred %p, 1;\n@%p pmevent.mask 1;"),
                         doctest::Contains("the instruction pmevent.mask,"), Error);
    CHECK_NOTHROW(kernel_of("mov.pred %p, 0;\n@%p pmevent.mask 1;"));
    CHECK_NOTHROW(kernel_of("bra past;\npmevent.mask 1;\npast:"));
}

TEST_CASE("PTX cannot name what only lowering makes") {
    CHECK_THROWS_WITH_AS(kernel_of("overflow;"), doctest::Contains("instruction overflow"), Error);
}

TEST_CASE("an access acquires and releases by its order, and an atomic observes by its use") {
    CHECK(!rules_of("ld.f32").atomic);
    CHECK(rules_of("ld.acquire.gpu.u32").acquires);
    CHECK(rules_of("ld.volatile.u32").atomic);
    CHECK(rules_of("st.release.gpu.u32").releases);
    CHECK(!rules_of("st.relaxed.gpu.u32").releases);
    CHECK(!rules_of("st.volatile.u32").atomic);
    CHECK(rules_of("st.volatile.u32").atomic_after_fence());
    CHECK(!rules_of("atom.add.u32").acquires);
    CHECK(rules_of("atom.add.u32").observes);
    CHECK(rules_of("atom.cta.add.u32").scope == Scope::block);
    CHECK(!rules_of("atom.add.u32", false).observes);
    CHECK(!rules_of("atom.exch.b32", false).reads);
}

} // namespace gridlens::ptx
