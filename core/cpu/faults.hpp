// Collects faults, so that a million of one kind from one instruction are one entry.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ptx/program.hpp"
#include "core/trace/trace.hpp"

namespace gridlens::cpu {

/// A Party without its line, which is looked up once at the end.
struct Actor {
    ThreadId thread = no_thread;
    std::uint32_t instruction = 0;
    bool writes = false;
};

Party party_of(const Actor& actor, const ptx::Program& program);

/// One thread doing one wrong thing.
struct Incident {
    FindingKind kind{};
    Actor actor;
    std::optional<Actor> other;
    std::uint32_t window = 0; ///< 0 if no memory is involved, or the pointer is wild
    std::int64_t byte_offset = 0;
    std::int64_t access_bytes = 0;
    /// If not 0, a number that the parts of one access share, so that they count once.
    std::uint64_t visit = 0;
    std::uint64_t count = 1;
    FaultDetail detail;
};

class FaultLog {
public:
    void add(const Incident& incident, std::string_view text = {});
    /// `other` is left empty.
    void take(FaultLog& other);
    void clear();

    /// Ordered by instruction, kind and memory.
    [[nodiscard]] std::vector<Fault> faults(const ptx::Program& program,
                                            const Launch& launch) const;

private:
    struct Key {
        std::uint32_t instruction;
        FindingKind kind;
        std::uint32_t window;

        auto operator<=>(const Key&) const = default;
    };
    struct Entry {
        Incident example;
        std::string text;
        std::uint64_t count = 0;
        std::uint64_t last_visit = 0;
    };

    std::map<Key, Entry> entries_;
};

/// The bytes of a region in this launch.
std::int64_t size_bytes_of(const ptx::Region& region, const Launch& launch);

} // namespace gridlens::cpu
