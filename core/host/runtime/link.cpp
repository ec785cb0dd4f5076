#include "link.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <initializer_list>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

namespace gridlens::host {
namespace {

pthread_mutex_t line_mutex = PTHREAD_MUTEX_INITIALIZER;
thread_local bool on_the_line = false;

/// Once gridlens has gone, there is nothing left for the program to do.
template <typename Transfer>
void transfer_all(Transfer transfer, void* bytes, std::uint64_t count) {
    for (char* at = static_cast<char*>(bytes); count > 0;) {
        const ssize_t done = TEMP_FAILURE_RETRY(transfer(socket_descriptor, at, count));
        if (done <= 0) _exit(1);
        at += done;
        count -= static_cast<std::uint64_t>(done);
    }
}

void send_word(std::uint64_t word) { transfer_all(write, &word, sizeof word); }

/// Bytes pass through a buffer of ours, so that a bad pointer crashes as in the real runtime.
void move_bytes(const Errand& errand) {
    static char chunk[1 << 16];
    for (std::uint64_t done = 0; done < errand.bytes; done += sizeof chunk) {
        const std::size_t count =
            errand.bytes - done < sizeof chunk ? errand.bytes - done : sizeof chunk;
        if (errand.kind == Errand::Kind::peek) {
            std::memcpy(chunk, pointer_to(errand.address + done), count);
            transfer_all(write, chunk, count);
            continue;
        }
        transfer_all(read, chunk, count);
        if (errand.kind == Errand::Kind::print)
            std::fwrite(chunk, 1, count, stdout);
        else
            std::memcpy(pointer_to(errand.address + done), chunk, count);
    }
}

void run_errand(const Errand& errand) {
    void* const at = pointer_to(errand.address);
    constexpr int usable = PROT_READ | PROT_WRITE;
    switch (errand.kind) {
    case Errand::Kind::finish: break;
    case Errand::Kind::peek:
    case Errand::Kind::poke:
    case Errand::Kind::print: move_bytes(errand); break;
    case Errand::Kind::measure: send_word(room_at(errand.address)); break;
    case Errand::Kind::map:
        send_word(mmap(at, errand.bytes, usable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == at ? 1 : 0);
        break;
    case Errand::Kind::lend: send_word(guarded_block(errand.bytes)); break;
    case Errand::Kind::unmap: munmap(at, errand.bytes); break;
    case Errand::Kind::hide: mprotect(at, errand.bytes, PROT_NONE); break;
    case Errand::Kind::freeze: mprotect(at, errand.bytes, PROT_READ); break;
    case Errand::Kind::show: mprotect(at, errand.bytes, usable); break;
    }
}

_Unwind_Reason_Code note_frame(_Unwind_Context* context, void* stack) {
    int interrupted = 0;
    const std::uint64_t address = _Unwind_GetIPInfo(context, &interrupted);
    for (std::uint64_t& frame : static_cast<Stack*>(stack)->frames) {
        if (frame != 0) continue;
        // A return address may already belong to the next line.
        frame = interrupted != 0 || address == 0 ? address : address - 1;
        return _URC_NO_REASON;
    }
    return _URC_END_OF_STACK;
}

void report_signal(int number, siginfo_t* info, void* /*context*/) {
    if (!on_the_line && ask("", Service::signal, number, info->si_addr).first != 0) return;
    std::signal(number, SIG_DFL);
    std::raise(number);
}

/// Runs before the program's own constructors, which register its kernels.
[[gnu::constructor(101)]] void start_link() {
    fcntl(socket_descriptor, F_SETFD, FD_CLOEXEC);
    // What was printed before a crash or a hang must not be lost in a buffer.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);

    static char signal_stack[1 << 16]; // an overflow leaves no room on the usual one
    const stack_t stack{signal_stack, 0, sizeof signal_stack};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_sigaction = report_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
        sigaction(number, &action, nullptr);
}

} // namespace

Answer exchange(const char* name, Call call) {
    std::strncpy(call.name, name, sizeof call.name - 1);
    pthread_mutex_lock(&line_mutex);
    on_the_line = true;
    _Unwind_Backtrace(note_frame, &call.stack);
    transfer_all(write, &call, sizeof call);
    Errand errand{};
    do {
        transfer_all(read, &errand, sizeof errand);
        run_errand(errand);
    } while (errand.kind != Errand::Kind::finish);
    Answer answer;
    transfer_all(read, &answer, sizeof answer);
    on_the_line = false;
    pthread_mutex_unlock(&line_mutex);
    return answer;
}

} // namespace gridlens::host

/// These two stand around the call of a case's host function.
extern "C" void gridlens_enter(void* words) {
    gridlens::host::ask("", gridlens::host::Service::enter, words);
}

extern "C" void gridlens_leave() {
    std::fflush(nullptr);
    gridlens::host::ask("", gridlens::host::Service::leave);
}

/// What each CUDA function that the stand-in lacks is linked to.
extern "C" int gridlens_unsupported(const char* name) {
    using gridlens::host::Service;
    return static_cast<int>(gridlens::host::ask(name, Service::unsupported).status);
}
