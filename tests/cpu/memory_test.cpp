#include <cstring>

#include <doctest/doctest.h>

#include "tests/cpu/run_kernel.hpp"

namespace gridlens::test {

TEST_CASE("module variables start from their initializers, and have bounds") {
    const Trace trace = run_kernel("module_variables<<<2, 4>>>");
    int total = 0;
    std::memcpy(&total, trace.globals.at("total").data(), sizeof total);
    CHECK(total == 5 + 2 * 9);
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::out_of_bounds_read});
    CHECK(trace.faults[0].space == Space::constant);
    CHECK(trace.faults[0].memory == "weights");
}

TEST_CASE("each thread has its own local arrays, with bounds") {
    const Trace trace = run_kernel("local_arrays<<<1, 7>>>");
    CHECK(output_of(trace, 7) == std::vector{0, 0, 6, 9, 0, 6, 9});
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::out_of_bounds_read});
    CHECK(trace.faults[0].space == Space::local);
    CHECK(trace.faults[0].party.thread == 4);
}

TEST_CASE("a wild pointer belongs to no memory") {
    const Trace trace = run_kernel("wild<<<1, 1>>>");
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::out_of_bounds_read});
    CHECK(trace.faults[0].space == Space::none);
    CHECK(trace.faults[0].byte_offset == 64);
}

TEST_CASE("reads before a buffer, in its padding and of its junk are told apart") {
    const Run prepared = prepare_kernel("shifted_copy<<<2, 5>>>", R"(
out = { shape = "10", type = "int", fill = 9 }
in = { shape = "2, 3", type = "int", pitched = true, pitch_alignment = 16, uninitialized = true })");
    const Trace trace = run_prepared(prepared);
    REQUIRE(trace.faults.size() == 3);
    for (const Fault& fault : trace.faults) {
        CAPTURE(fault.byte_offset);
        CHECK(fault.count == (fault.kind == FindingKind::uninitialized_read ? 6 : 2));
        if (fault.kind == FindingKind::out_of_bounds_read) CHECK(fault.byte_offset == -8);
        if (fault.kind == FindingKind::padding_read) CHECK(fault.party.thread == 5);
    }
    CHECK(output_of(trace, 2) == std::vector{0, 0});
    const Layout& layout = prepared.launch.buffers[1].layout;
    CHECK(marks_at(layout, trace.buffers[1], -3) == 0);
    CHECK(marks_at(layout, trace.buffers[1], -2) == mark::read);
    CHECK(marks_at(layout, trace.buffers[1], 0) == (mark::read | mark::read_uninitialized));
    CHECK(trace.threads[5].deeds == deed::stray_read);
    CHECK(trace.threads[6].element == 6);
}

TEST_CASE("a vector that straddles the end is judged element by element") {
    const Trace trace = run_kernel("vector_copy<<<1, 2>>>", R"(
out = { shape = "6", type = "int", fill = 0 }
in = { shape = "5", type = "int", fill = 3 })");
    CHECK(output_of(trace, 6) == std::vector{3, 3, 3, 3, 3, 0});
    REQUIRE(kinds_of(trace) ==
            Kinds{FindingKind::out_of_bounds_read, FindingKind::out_of_bounds_write});
    CHECK(trace.faults[0].count == 1);
    CHECK(trace.faults[0].byte_offset == 20);
    CHECK(trace.threads[1].stores == 4);
}

TEST_CASE("so is a word that holds several narrow elements") {
    Run prepared = prepare_kernel("last_word<<<1, 1>>>");
    prepared.launch.buffers[0].layout = Layout::dense(ElementType::opaque, {6});
    prepared.launch.buffers[0].content = SharedArray(std::vector<std::byte>(6));
    const Trace trace = run_prepared(prepared);
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::out_of_bounds_write});
    CHECK(trace.faults[0].count == 1);
    CHECK(trace.faults[0].byte_offset == 6);
    CHECK(trace.buffers[0].content[5] == std::byte{2});
}

TEST_CASE("a vector must be aligned as a whole") {
    const Trace trace = run_kernel("odd_vector<<<1, 2>>>");
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::misaligned});
    CHECK(trace.faults[0].access_bytes == 8);
}

TEST_CASE("a store to an input is a fault") {
    Run prepared = prepare_kernel("shifted_copy<<<1, 4>>>");
    prepared.launch.buffers[0].read_only = true;
    CHECK(kinds_of(run_prepared(prepared)).contains(FindingKind::input_overwritten));
}

TEST_CASE("reads and writes are counted for each element") {
    const Trace trace =
        run_prepared(prepare_kernel("all_read_all<<<100, 40>>>"), {.count_reads = true});
    CHECK(trace.faults.empty());
    CHECK(trace.buffers[1].reads[0] == 4000 + 8000);
    CHECK(trace.buffers[1].reads[7] == 4000);
    CHECK(trace.buffers[1].reads[8] == 0);
    CHECK(trace.buffers[1].writes.empty());
    CHECK(trace.buffers[0].writes[3999] == 8);
    CHECK(trace.buffers[0].highest_writer[3999] == 3999);
    CHECK(trace.buffers[0].lowest_writer[4000] == no_thread);
}

TEST_CASE("each shared array has its own bounds, and starts unwritten in every block") {
    const Trace overrun = run_kernel("shared_overrun<<<1, 9>>>");
    REQUIRE(kinds_of(overrun) == Kinds{FindingKind::shared_out_of_bounds});
    CHECK(overrun.faults[0].memory == "first");

    const Trace unwritten = run_kernel("shared_unwritten<<<1, 40>>>");
    REQUIRE(kinds_of(unwritten) == Kinds{FindingKind::uninitialized_read});
    CHECK(unwritten.faults[0].party.thread == 39);
    CHECK(run_kernel("shared_unwritten<<<3, 40>>>").faults[0].count == 3);
}

} // namespace gridlens::test
