// copy_trials() of trials.hpp. Each thread has 32 bytes of the tile, and a barrier, to itself.
#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "tests/conformance/forms/trials.hpp"

namespace gridlens::conformance {
namespace {

constexpr std::size_t own_words = 16;

/// In `script`, `[B]` is the barrier, `[T]` the thread's part of the tile, and a `?` records
/// whether the barrier's phase of parity 0 has ended. The part of the tile is recorded last.
Trial script_trial(const std::string& name, std::string_view script) {
    std::string body = R"(mad.lo.u32 %place, %thread, 64, %tile;
st.shared.v4.b32 [%place], {1, 2, 3, 4};
st.shared.v4.b32 [%place+16], {5, 6, 7, 8};
fence.proxy.async;
)";
    for (int word = 4; !script.empty(); script.remove_prefix(1)) {
        if (script.starts_with("B]"))
            body += "%place+32";
        else if (script.starts_with("T]"))
            body += "%place";
        else if (script.front() == '?')
            body += fmt::format("mbarrier.test_wait.parity.shared.b64 %p, [%place+32], 0;\n"
                                "selp.b32 %r0, 1, 0, %p;\nst.global.b32 [%own_out+{}], %r0;\n",
                                8 * word++);
        else
            body += script.front();
    }
    for (const int byte : {0, 16})
        body += fmt::format("\nld.shared.v4.b32 {0}, [%place+{1}];\n"
                            "st.global.v4.b32 [%own_out+{1}], {0};\n",
                            "{%r0, %r1, %r2, %r3}", byte);
    Words operands(cpu::warp_size * own_words);
    std::ranges::generate(operands, std::mt19937_64(3));
    return {name, trial_ptx(body, own_words), std::move(operands), cpu::warp_size};
}

} // namespace

std::vector<Trial> copy_trials() {
    std::vector<Trial> trials;
    const auto add = [&](const std::string& name, const std::string& script) {
        trials.push_back(script_trial(name, script));
    };
    for (const auto& [cache, bytes] : {std::pair{"ca", 4}, {"ca", 8}, {"ca", 16}, {"cg", 16}}) {
        const std::string name = fmt::format("cp.async.{}.{}", cache, bytes);
        const std::string copy =
            fmt::format("cp.async.{}.shared.global [T], [%own_in], {}", cache, bytes);
        add(name, copy + "; cp.async.commit_group; cp.async.wait_group 0;");
        add(name + ".filled",
            fmt::format("rem.u32 %r1, %thread, {}; {}, %r1; cp.async.wait_all;", bytes + 1, copy));
        add(name + ".ignored", "setp.lt.u32 %p, %thread, 9;" + copy + ", %p; cp.async.wait_all;");
    }

    const auto init = [](int count) {
        return fmt::format("mbarrier.init.shared.b64 [B], {}; fence.proxy.async;", count);
    };
    const std::string arrive = "mbarrier.arrive.shared.b64 %d0, [B];";
    const std::string keep = "selp.b32 %r0, 1, 0, %p; st.shared.b32 [T], %r0;";
    const std::string wait =
        "$again: mbarrier.try_wait.parity.shared.b64 %p, [B], 0; @!%p bra $again;";
    const std::string copy = "cp.async.cg.shared.global [T], [%own_in], 16;";
    add("mbarrier.arrive",
        init(2) + "?" + arrive + "?" + arrive + "?" + arrive + "?" + arrive + "?");
    add("mbarrier.arrive.count", init(5) + "mbarrier.arrive.shared.b64 _, [B], 4;?" + arrive + "?");
    add("mbarrier.arrive_drop",
        init(2) + "mbarrier.arrive_drop.shared.b64 _, [B];?" + arrive + "?" + arrive + "?");
    add("mbarrier.arrive.expect_tx", init(1) + "mbarrier.arrive.expect_tx.shared.b64 _, [B], 48;?"
                                               "mbarrier.complete_tx.shared.b64 [B], 32;?"
                                               "mbarrier.complete_tx.shared.b64 [B], 16;?");
    add("mbarrier.expect_tx", init(1) + "mbarrier.complete_tx.shared.b64 [B], 16;" + arrive +
                                  "?mbarrier.expect_tx.shared.b64 [B], 16;?");
    add("mbarrier.inval", init(1) + arrive + "?mbarrier.inval.shared.b64 [B];" + init(1) + "?");
    add("mbarrier.pending_count", init(7) + "mbarrier.arrive.noComplete.shared.b64 %d0, [B], 2;"
                                            "mbarrier.pending_count.b64 %r1, %d0;"
                                            "st.shared.b32 [T], %r1;?");
    add("mbarrier.test_wait.open",
        init(2) + arrive + "mbarrier.test_wait.shared.b64 %p, [B], %d0;" + keep);
    add("mbarrier.try_wait",
        init(1) + arrive + "mbarrier.try_wait.shared.b64 %p, [B], %d0;" + keep);
    add("mbarrier.test_wait.before_first",
        init(1) + "mbarrier.test_wait.parity.shared.b64 %p, [B], 1;" + keep);
    add("cp.async.mbarrier.arrive",
        init(1) + copy + "cp.async.mbarrier.arrive.shared.b64 [B];?" + arrive + wait);
    add("cp.async.mbarrier.arrive.noinc",
        init(1) + copy + "cp.async.mbarrier.arrive.noinc.shared.b64 [B];" + wait);
    add("cp.async.bulk", init(1) +
                             "mbarrier.arrive.expect_tx.shared.b64 _, [B], 32;?"
                             "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::"
                             "bytes [T], [%own_in], 32, [B];" +
                             wait);
    return trials;
}

} // namespace gridlens::conformance
