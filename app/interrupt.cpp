#include "app/interrupt.hpp"

#include <atomic>
#include <csignal>

#include <semaphore.h>

namespace gridlens::app {
namespace {

// A handler may do little more than post a semaphore, so a thread makes the request for it.
sem_t wake_listener;
std::atomic<int> caught_signal = 0;

void on_signal(int number) {
    caught_signal = number;
    sem_post(&wake_listener);
}

} // namespace

Interrupt::Interrupt() {
    sem_init(&wake_listener, 0, 0);
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr); // nohup
    listener_ = std::jthread([this] {
        while (sem_wait(&wake_listener) != 0) {
        }
        source_.request_stop();
    });
}

Interrupt::~Interrupt() {
    sem_post(&wake_listener);
    listener_.join();
    if (caught_signal != 0) std::raise(caught_signal);
}

} // namespace gridlens::app
