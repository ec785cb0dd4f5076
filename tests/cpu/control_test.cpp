#include <algorithm>
#include <thread>

#include <doctest/doctest.h>

#include "core/cpu/cpu_engine.hpp"
#include "tests/cpu/run_kernel.hpp"

namespace gridlens::test {

TEST_CASE("each thread takes its own way through a loop") {
    const Trace trace = run_kernel("collatz<<<40, 100>>>");
    std::vector<int> steps(4000);
    for (std::size_t start = 1; start <= steps.size(); ++start)
        for (auto n = start; n != 1; ++steps[start - 1]) n = n % 2 == 1 ? 3 * n + 1 : n / 2;
    CHECK(output_of(trace, steps.size()) == steps);
    CHECK(trace.faults.empty());

    const auto variable = std::ranges::find(trace.variables, "steps", &VariableTrace::name);
    REQUIRE(variable != trace.variables.end());
    CHECK(std::ranges::equal(variable->values, steps));
}

TEST_CASE("shuffles in the two arms of an if meet") {
    CHECK(output_of(run_kernel("shuffle_in_both_arms<<<1, 32>>>"), 4) ==
          std::vector{101, 200, 103, 202});
}

TEST_CASE("threads that have parted run together again") {
    const std::vector masks = output_of(run_kernel("reconverge<<<1, 20>>>"), 33);
    CHECK(masks[32] == 0xf);
    CHECK(masks[0] == 0xfffff);
}

TEST_CASE("barriers count and vote") {
    CHECK(output_of(run_kernel("barrier_votes<<<1, 64>>>"), 1)[0] == 2211);
    CHECK(output_of(run_kernel("barrier_votes<<<1, 65>>>"), 1)[0] == 2201);
}

TEST_CASE("a named barrier hands shared memory from one warp to another") {
    const Trace trace = run_kernel("producer_and_consumer<<<2, 96>>>");
    CHECK(output_of(trace, 2) == std::vector{62, 60});
    CHECK_FALSE(kinds_of(trace).contains(FindingKind::shared_race));
    CHECK_FALSE(trace.cut_short);
}

TEST_CASE("threads at different barriers diverge, and go on") {
    const Trace trace = run_kernel("two_barriers<<<1, 64>>>");
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::barrier_divergence});
    CHECK(trace.faults[0].count == 10);
    CHECK(trace.faults[0].other->thread == 10);
    CHECK(output_of(trace, 64) == std::vector(64, 1));
}

TEST_CASE("a deadlock cuts the launch short") {
    const Trace trace = run_kernel("deadlock<<<3, 32>>>");
    CHECK(kinds_of(trace) == Kinds{FindingKind::barrier_divergence});
    CHECK(trace.cut_short);
}

TEST_CASE("an early exit is a fault only if shared cells stay unwritten") {
    const Trace harmless = run_kernel("harmless_exit<<<1, 64>>>");
    CHECK(harmless.faults.empty());
    REQUIRE(harmless.early_exit);
    CHECK(harmless.early_exit->threads == 24);
    CHECK(harmless.early_exit->exit.thread == 40);
    CHECK(harmless.early_exit->exit.where.line + 1 == harmless.early_exit->barrier.where.line);
    CHECK(kinds_of(run_kernel("harmful_exit<<<1, 64>>>")) ==
          Kinds{FindingKind::barrier_divergence});
}

TEST_CASE("endless loops time out") {
    for (const std::string launch :
         {"endless<<<16, 64>>>", "endless_in_last_block<<<16, 64>>>", "endless_wait<<<16, 64>>>"}) {
        CAPTURE(launch);
        const Trace trace = run_prepared(prepare_kernel(launch), {.step_budget = 10'000});
        CHECK(kinds_of(trace) == Kinds{FindingKind::timeout});
        CHECK(trace.cut_short);
        CHECK(trace.threads[1023].block_x == 15);
    }
}

TEST_CASE("the step budget is each thread's own") {
    // Of the starts up to 30, 27 takes the longest: 111 turns.
    const Run prepared = prepare_kernel("collatz<<<1, 30>>>");
    CHECK(run_prepared(prepared, {.step_budget = 111}).faults.empty());
    const Trace trace = run_prepared(prepared, {.step_budget = 109});
    REQUIRE(trace.faults.size() == 1);
    CHECK(trace.faults[0].party.thread == 26);
}

TEST_CASE("a stop request ends an endless run") {
    const Run prepared = prepare_kernel("endless<<<16, 64>>>");
    std::stop_source source;
    const std::jthread canceller([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        source.request_stop();
    });
    CHECK_THROWS_AS((void)cpu::make_engine()->run(*prepared.program, prepared.launch,
                                                  {.step_budget = UINT64_MAX},
                                                  {source.get_token()}),
                    Cancelled);
}

TEST_CASE("a failed assertion ends its thread") {
    const Trace trace = run_kernel("asserts<<<1, 8>>>");
    REQUIRE(kinds_of(trace) == Kinds{FindingKind::assertion});
    CHECK(trace.faults[0].count == 3);
    CHECK(trace.faults[0].text == "TID < 5");
    CHECK(output_of(trace, 6) == std::vector{1, 1, 1, 1, 1, 0});
}

TEST_CASE("printf comes out in the order of the threads") {
    CHECK(run_kernel("prints<<<1, 2>>>").printed == "0:a 0.0%n|0:b 0.5%n|1:a 0.0%n|1:b 0.5%n|");
    const Trace flood = run_kernel("prints<<<48, 1024>>>");
    CHECK(flood.printed_truncated);
    CHECK(flood.printed.starts_with("0:a 0.0%n|0:b"));
}

TEST_CASE("an unknown instruction is refused by name") {
    CHECK_THROWS_WITH_AS(run_kernel("unsupported<<<1, 1>>>"), doctest::Contains("pmevent"), Error);
}

TEST_CASE("a block's log has each step's threads, addresses and values") {
    const Run prepared = prepare_kernel("shuffle_in_both_arms<<<2, 32>>>");
    const BlockLog log = cpu::log_block(*prepared.program, prepared.launch, 1, {});
    const auto first_step = [&](ptx::Opcode opcode) {
        return *std::ranges::find(log.steps, opcode, [&](const Step& step) {
            return prepared.program->code[step.instruction].opcode;
        });
    };
    CHECK_FALSE(log.truncated);
    const Step shuffle = first_step(ptx::Opcode::shfl);
    CHECK(shuffle.threads.size() == 16);
    CHECK(shuffle.addresses[0] == (shuffle.threads[0] ^ 1U));
    const Step store = first_step(ptx::Opcode::st);
    CHECK(store.addresses[2] == buffer_address(0) + 8);
    CHECK(store.values[2] == 103);
}

} // namespace gridlens::test
