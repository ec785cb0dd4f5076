// The running program, as gridlens sees it: a source of calls, and memory that can be reached
// while one of them is being served.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/process.hpp"
#include "core/host/host.hpp"
#include "core/host/runtime/protocol.hpp"

namespace gridlens::host {

/// Thrown by any method of Child when there is no more to be had from the program.
struct Ended : std::exception {
    explicit Ended(std::optional<Exit> how) : exit(how) {}

    std::optional<Exit> exit; ///< unset if it ran out of time
};

class Child {
public:
    Child(const Executable& executable, const Start& start, const Control& control);

    /// Only the size of what arrives is known to be right: a faulty program can send anything.
    [[nodiscard]] Call next_call();
    void finish(const Answer& answer);

    void peek(std::uint64_t address, std::span<std::byte> into);
    void poke(std::uint64_t address, std::span<const std::byte> bytes);
    void print(std::string_view text);
    /// See room_at() in the runtime.
    [[nodiscard]] std::uint64_t room(std::uint64_t address);
    [[nodiscard]] bool map(std::uint64_t address, std::int64_t bytes);
    /// See guarded_block() in the runtime.
    [[nodiscard]] std::uint64_t lend(std::int64_t bytes);
    /// For the orders that bring nothing and get no reply.
    void order(Errand::Kind kind, std::uint64_t address, std::int64_t bytes);

    template <typename T>
    [[nodiscard]] T peek(std::uint64_t address) {
        T value{};
        peek(address, std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }

    /// Returns what `work` does, and takes its time off the host code's account.
    auto excused(const auto& work) {
        const auto start = std::chrono::steady_clock::now();
        auto result = work();
        deadline_ += std::chrono::steady_clock::now() - start;
        return result;
    }

    /// Kills the program if it still runs, and returns what was collected of its output.
    [[nodiscard]] std::string end();

private:
    void send(std::span<const std::byte> bytes);
    void receive(std::span<std::byte> into);
    template <typename T>
    T receive();
    void await(short event);
    void collect_output();
    [[nodiscard]] bool waits_for_input() const;
    [[nodiscard]] std::string top_of_stack() const;
    [[nodiscard]] bool earns_more_time();

    Control control_;
    bool may_read_input_;
    Descriptor socket_;
    Descriptor output_pipe_;
    std::string output_;
    std::optional<Process> process_;
    std::chrono::steady_clock::time_point deadline_;
    std::chrono::seconds patience_;
    int extensions_left_;
};

} // namespace gridlens::host
