#include "core/host/child.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gridlens::host {
namespace {

using Clock = std::chrono::steady_clock;

template <typename T>
std::span<const std::byte> message_bytes(const T& message) {
    return std::as_bytes(std::span(&message, 1));
}

/// For a program that is still at work. Even an endless loop may look so.
constexpr int max_extensions = 19;

bool would_block() { return errno == EAGAIN || errno == EINTR; }

Confinement confinement_for(const FunctionCall& call) {
    Confinement confinement{.readable = library_folders(find_toolchain()),
                            .memory_bytes = host_function_memory_bytes};
    for (const Buffer& buffer : call.buffers) confinement.memory_bytes += 2 * buffer.content.size();
    return confinement;
}

} // namespace

Child::Child(const Executable& executable, const Start& start, const Control& control)
    : control_(control), may_read_input_(start.output != Output::collected),
      deadline_(Clock::now() + start.patience), patience_(start.patience),
      extensions_left_(start.call || start.confined ? 0 : max_extensions) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Error("cannot make a socket: " + std::generic_category().message(errno));
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);

    Pipe output;
    Command command{.arguments = start.arguments};
    if (start.call) command.confinement = confinement_for(*start.call);
    if (start.confined) {
        command.confinement = confinement_for({});
        command.confinement->readable.push_back(std::filesystem::current_path());
    }
    switch (start.output) {
    case Output::inherited: command.descriptors = {{0, 0}, {1, 1}, {2, 2}}; break;
    case Output::standard_error: command.descriptors = {{0, 0}, {1, 2}, {2, 2}}; break;
    case Output::collected:
        command.descriptors = {{1, output.writer.get()}, {2, output.writer.get()}};
        output_pipe_ = std::move(output.reader);
        fcntl(output_pipe_.get(), F_SETFL, O_NONBLOCK);
        break;
    }
    command.descriptors[socket_descriptor] = theirs.get();
    command.program = executable.hand_to(command);
    process_.emplace(command);
}

Call Child::next_call() {
    control_.throw_if_stopped();
    if (Clock::now() > deadline_) throw Ended(std::nullopt);
    auto call = receive<Call>();
    call.name[sizeof call.name - 1] = '\0';
    return call;
}

void Child::finish(const Answer& answer) {
    order(Errand::Kind::finish, 0, 0);
    send(message_bytes(answer));
}

void Child::peek(std::uint64_t address, std::span<std::byte> into) {
    order(Errand::Kind::peek, address, std::ssize(into));
    receive(into);
}

void Child::poke(std::uint64_t address, std::span<const std::byte> bytes) {
    order(Errand::Kind::poke, address, std::ssize(bytes));
    send(bytes);
}

void Child::print(std::string_view text) {
    if (text.empty()) return;
    order(Errand::Kind::print, 0, std::ssize(text));
    send(std::as_bytes(std::span(text)));
}

std::uint64_t Child::room(std::uint64_t address) {
    order(Errand::Kind::measure, address, 0);
    return receive<std::uint64_t>();
}

bool Child::map(std::uint64_t address, std::int64_t bytes) {
    order(Errand::Kind::map, address, bytes);
    return receive<std::uint64_t>() != 0;
}

std::uint64_t Child::lend(std::int64_t bytes) {
    order(Errand::Kind::lend, 0, bytes);
    return receive<std::uint64_t>();
}

void Child::order(Errand::Kind kind, std::uint64_t address, std::int64_t bytes) {
    send(message_bytes(Errand{kind, address, static_cast<std::uint64_t>(bytes)}));
}

std::string Child::end() {
    process_.reset();
    collect_output();
    return std::move(output_);
}

void Child::send(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count =
            ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0) {
            bytes = bytes.subspan(static_cast<std::size_t>(count));
            continue;
        }
        if (!would_block()) socket_.close();
        await(POLLOUT);
    }
}

void Child::receive(std::span<std::byte> into) {
    while (!into.empty()) {
        await(POLLIN);
        const ssize_t count = recv(socket_.get(), into.data(), into.size(), MSG_DONTWAIT);
        if (count > 0)
            into = into.subspan(static_cast<std::size_t>(count));
        else if (count == 0 || !would_block())
            socket_.close();
    }
}

template <typename T>
T Child::receive() {
    T message{};
    receive(std::as_writable_bytes(std::span(&message, 1)));
    return message;
}

/// With the socket closed, this waits for the program to end.
void Child::await(short event) {
    for (;;) {
        std::array<pollfd, 2> watched{{{socket_.get(), event, 0}, {output_pipe_.get(), POLLIN, 0}}};
        const Clock::time_point start = Clock::now();
        const int slice_milliseconds = socket_.get() < 0 ? 1 : 50;
        poll(watched.data(), watched.size(), slice_milliseconds);
        if (watched[1].revents != 0) collect_output();
        if (watched[0].revents != 0) return;

        control_.throw_if_stopped();
        if (const std::optional<Exit> exit = process_->poll()) throw Ended(exit);
        if (may_read_input_ && waits_for_input()) deadline_ += Clock::now() - start;
        if (Clock::now() > deadline_ && !earns_more_time()) throw Ended(std::nullopt);
    }
}

void Child::collect_output() {
    constexpr std::size_t kept_bytes = 1 << 20;
    std::array<char, 1 << 16> chunk; // as much as a pipe holds
    const ssize_t count = read(output_pipe_.get(), chunk.data(), chunk.size());
    if (count == 0) output_pipe_.close();
    if (count > 0) output_.append(chunk.data(), static_cast<std::size_t>(count));
    if (output_.size() > kept_bytes) output_.erase(0, output_.size() - kept_bytes);
}

/// The main thread's. Empty if it cannot be read.
std::string Child::top_of_stack() const {
    constexpr std::uint64_t most_bytes = 16 << 20;
    const std::string folder = "/proc/" + std::to_string(process_->id());
    std::ifstream maps(folder + "/maps");
    std::string line;
    while (std::getline(maps, line) && !line.ends_with("[stack]")) {
    }
    std::uint64_t low = 0, high = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> low >> dash >> high;
    std::string bytes(std::min(high - low, most_bytes), '\0');
    std::ifstream memory(folder + "/mem", std::ios::binary);
    memory.seekg(static_cast<std::streamoff>(high - bytes.size()))
        .read(bytes.data(), std::ssize(bytes));
    return bytes;
}

/// Host code is compiled without optimization, so a loop that is getting anywhere keeps changing
/// its variables on the stack. One that waits for what never comes does not.
bool Child::earns_more_time() {
    if (extensions_left_-- <= 0) return false;
    const std::string before = top_of_stack();
    pollfd call{socket_.get(), POLLIN, 0};
    const bool spoke = poll(&call, 1, 100) > 0;
    deadline_ = Clock::now() + patience_;
    return spoke || top_of_stack() != before;
}

bool Child::waits_for_input() const {
    std::ifstream state("/proc/" + std::to_string(process_->id()) + "/syscall");
    long number = -1;
    std::string first_argument;
    state >> number >> first_argument;
    return number == SYS_read && first_argument == "0x0";
}

} // namespace gridlens::host
