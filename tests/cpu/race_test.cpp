#include <doctest/doctest.h>

#include "tests/cpu/run_kernel.hpp"

namespace gridlens::test {

TEST_CASE("accesses that nothing orders race, whichever ran first") {
    for (const std::string launch :
         {"write_then_read<<<1, 64>>>", "read_then_write<<<1, 64>>>", "beyond_warp<<<1, 64>>>",
          "beyond_half_warp<<<1, 64>>>", "volatile_reduction<<<1, 32>>>",
          "uncleared_histogram<<<1, 64>>>"}) {
        CAPTURE(launch);
        CHECK(kinds_of(run_kernel(launch)) == Kinds{FindingKind::shared_race});
    }
    for (const std::string launch :
         {"equal_stores<<<1, 33>>>", "equal_stores<<<3, 1>>>", "unequal_stores<<<1, 2>>>",
          "equal_stores_in_turn<<<1, 2>>>", "later_block_writes<<<300, 32>>>",
          "unrelated_atomic<<<4, 32>>>"}) {
        CAPTURE(launch);
        CHECK(kinds_of(run_kernel(launch)) == Kinds{FindingKind::write_race});
    }
}

TEST_CASE("accesses that are ordered, atomic or apart do not") {
    for (const std::string launch :
         {"within_warp<<<1, 64>>>", "within_half_warp<<<1, 64>>>", "equal_stores<<<1, 32>>>",
          "bytes_of_a_word<<<200, 62>>>", "histogram<<<50, 64>>>"}) {
        CAPTURE(launch);
        CHECK(run_kernel(launch).faults.empty());
    }
}

TEST_CASE("atomics hand data over") {
    for (const auto& [launch, total] : {std::pair{"spin_lock<<<4, 96>>>", 384},
                                        {"last_block_sums<<<20, 64>>>", 1280},
                                        {"waits_for_next_block<<<30, 1>>>", 30}}) {
        INFO(std::string(launch));
        const Trace trace = run_kernel(launch);
        CHECK(trace.faults.empty());
        CHECK(output_of(trace, 1)[0] == total);
    }
}

TEST_CASE("a race names both sides and marks its cell") {
    const Run prepared = prepare_kernel("later_block_writes<<<3, 2>>>");
    const Trace trace = run_prepared(prepared);
    REQUIRE(trace.faults.size() == 1);
    const Fault& race = trace.faults[0];
    CHECK(race.party.thread == 5);
    CHECK(race.party.writes);
    CHECK(race.other->thread == 0);
    CHECK_FALSE(race.other->writes);
    CHECK(race.other->where.line + 1 == race.party.where.line);
    CHECK((marks_at(prepared.launch.buffers[1].layout, trace.buffers[1], 0) & mark::raced) != 0);
}

} // namespace gridlens::test
