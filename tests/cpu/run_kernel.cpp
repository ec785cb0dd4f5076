#include "tests/cpu/run_kernel.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include <doctest/doctest.h>

#include "tests/support/cases.hpp"

namespace gridlens::test {
namespace {

template <typename T>
bool same_bytes(const SharedArray<T>& left, const SharedArray<T>& right) {
    return std::ranges::equal(std::as_bytes(left.span()), std::as_bytes(right.span()));
}

bool same_buffer(const BufferTrace& left, const BufferTrace& right) {
    return same_bytes(left.content, right.content) && same_bytes(left.marks, right.marks) &&
           same_bytes(left.writes, right.writes) && same_bytes(left.reads, right.reads) &&
           same_bytes(left.lowest_writer, right.lowest_writer) &&
           same_bytes(left.highest_writer, right.highest_writer);
}

auto essence(const Fault& fault) {
    return std::tuple(fault.kind, fault.count, fault.party.thread, fault.party.instruction,
                      fault.other.value_or(Party{}).thread, fault.byte_offset);
}

} // namespace

Run prepare_kernel(const std::string& launch, std::string_view buffers, const std::string& source) {
    const std::string text = "source = '" + source + "'\nexpect = 'none'\nlaunch = '" + launch +
                             "(out, in)'\n[buffers]" + std::string(buffers);
    return prepared(parse_case(text, "tests/cpu/case.toml"));
}

Trace run_prepared(const Run& prepared, const Recording& recording) {
    Trace alone = cpu::make_engine(1)->run(*prepared.program, prepared.launch, recording, {});
    const Trace several =
        cpu::make_engine(5)->run(*prepared.program, prepared.launch, recording, {});
    CHECK(std::ranges::equal(alone.buffers, several.buffers, same_buffer));
    CHECK(std::ranges::equal(alone.faults, several.faults, {}, essence, essence));
    CHECK(std::ranges::equal(alone.threads, several.threads, [](auto left, auto right) {
        return std::memcmp(&left, &right, sizeof left) == 0;
    }));
    CHECK(alone.printed == several.printed);
    CHECK(alone.cut_short == several.cut_short);
    return alone;
}

Trace run_kernel(const std::string& launch, std::string_view buffers) {
    return run_prepared(prepare_kernel(launch, buffers));
}

Kinds kinds_of(const Trace& trace) {
    Kinds kinds;
    for (const Fault& fault : trace.faults) kinds.insert(fault.kind);
    return kinds;
}

std::vector<int> output_of(const Trace& trace, std::size_t cells) {
    std::vector<int> values(cells);
    std::memcpy(values.data(), trace.buffers[0].content.data(), cells * sizeof(int));
    return values;
}

} // namespace gridlens::test
