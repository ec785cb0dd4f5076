#include <doctest/doctest.h>

#include "tests/host/scene.hpp"

namespace gridlens::test {
namespace {

Execution play_waits(std::string_view name, const Setup& setup = on_cpu()) {
    ProgramRequest request = scene("waits.cu", name);
    request.expectations = {{"none"}};
    return play(request, setup);
}

} // namespace

TEST_CASE("only a call that waits for the work lets the host use its memory") {
    for (const std::string name :
         {"after-nothing", "after-memset", "after-device-copy", "after-async-copy",
          "after-other-stream", "after-unrecorded-event", "after-null-free", "after-callback",
          "after-one-query", "source-refilled", "registered", "memset-overtaken"})
        CHECK_MESSAGE(verdict_of(play_waits(name)) == "write-race", name);
    for (const std::string name :
         {"after-polling", "after-copy-back", "after-event", "after-own-stream", "source-read"})
        CHECK_MESSAGE(verdict_of(play_waits(name)) == "pass", name);
    CHECK(play_waits("timed-too-early").output == "600\n");
}

TEST_CASE("a kernel's fault shows at the next wait, and stays") {
    CHECK(play_waits("trap").output == "0 719 719\n");
    CHECK(play_waits("assert").output.ends_with("0 710 710\n"));
    CHECK(play_waits("null").output == "0 700 700\n");
}

TEST_CASE("cuBLAS checks its arguments, and a call that it lacks is named when it is reached") {
    CHECK(verdict_of(play_waits("blas-right")) == "pass");
    CHECK(play_waits("blas-host-scalars").failed());
    CHECK(play_waits("blas-negative-size").output == "7\n");
    CHECK(play_waits("blas-unknown").incomplete.find("cublasSscal") != std::string::npos);
}

TEST_CASE("memory that only a real GPU has ends the check, and more than that is the program's to "
          "handle") {
    CHECK(play_waits("six-gigabytes").incomplete.find("4 GiB") != std::string::npos);
    CHECK(play_waits("a-terabyte").output == "2\n");
}

TEST_CASE("two ints are no pointer, whatever they hold") {
    CHECK(verdict_of(play_waits("ints-like-a-pointer")) == "pass");
}

TEST_CASE("a program that is still at work outlasts the patience" * doctest::test_suite("bulk")) {
    Setup setup = on_cpu();
    setup.patience = std::chrono::seconds(1);
    CHECK(verdict_of(play_waits("long-work", setup)) == "pass");
}

} // namespace gridlens::test
