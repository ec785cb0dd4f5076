#include "core/base/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace gridlens {
namespace {

Error start_failure(const std::string& what, int code) {
    return Error(what + ": " + std::generic_category().message(code));
}

ssize_t read_some(const Descriptor& from, void* bytes, std::size_t count) {
    return TEMP_FAILURE_RETRY(read(from.get(), bytes, count));
}

std::vector<std::string> environment_of(const Command& command) {
    const std::map<std::string, std::string>& changes = command.environment;
    const bool inherits =
        !command.confinement || command.confinement->role != Confinement::Role::host_code;
    std::vector<std::string> entries;
    for (char** entry = environ; inherits && *entry != nullptr; ++entry) {
        const std::string text = *entry;
        if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
    }
    for (const auto& [name, value] : changes) entries.push_back(name + "=" + value);
    return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

/// Has the kernel kill our whole process group once nobody holds the pipe's other end. Unlike
/// PR_SET_PDEATHSIG, that reaches grandchildren and is not set off by the end of a parent's thread.
void hang_on_lifeline(int reader) {
    fcntl(reader, F_SETFD, 0);
    fcntl(reader, F_SETOWN, -getpid());
    fcntl(reader, F_SETSIG, SIGKILL);
    fcntl(reader, F_SETFL, O_ASYNC);
}

/// The child is left unreaped, so that its number cannot pass to a stranger before ~Process().
std::optional<Exit> exit_of(int id, int flags) {
    siginfo_t info{};
    TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(id), &info, WEXITED | WNOWAIT | flags));
    if (info.si_pid == 0) return std::nullopt;
    return info.si_code == CLD_EXITED ? Exit{.status = info.si_status}
                                      : Exit{.signal = info.si_status};
}

} // namespace

Pipe::Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw start_failure("cannot make a pipe", errno);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
}

Process::Process(const Command& command) {
    // Everything is allocated here: after fork(), a threaded program may only make system calls.
    const std::string what = "cannot start " + command.program.string();
    const std::string program = std::filesystem::absolute(command.program);
    std::vector<std::string> arguments = command.arguments;
    arguments.insert(arguments.begin(), command.program.string());
    std::vector<std::string> environment = environment_of(command);
    const std::vector<char*> argv = null_terminated(arguments);
    const std::vector<char*> envp = null_terminated(environment);

    std::optional<Jail> jail;
    if (command.confinement) jail.emplace(*command.confinement, program.c_str());

    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    std::map<int, int> descriptors = command.descriptors;
    for (const int standard : {0, 1, 2}) descriptors.try_emplace(standard, nothing.get());
    // Copies above every number that the child is given, so that no dup2() overwrites one.
    const auto raised = [&](int ours) {
        return Descriptor(fcntl(ours, F_DUPFD_CLOEXEC, descriptors.rbegin()->first + 1));
    };
    std::map<int, Descriptor> given;
    for (const auto& [theirs, ours] : descriptors) given[theirs] = raised(ours);
    Pipe lifeline;
    lifeline.reader = raised(lifeline.reader.get());
    Pipe failures;
    failures.writer = raised(failures.writer.get());

    id_ = fork();
    if (id_ < 0) throw start_failure(what, errno);
    if (id_ == 0) {
        setsid();
        const bool ready = !jail || jail->limit_files_and_memory();
        hang_on_lifeline(lifeline.reader.get());
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, nullptr);
        std::signal(SIGPIPE, SIG_DFL);
        for (const auto& [theirs, ours] : given) dup2(ours.get(), theirs);
        if (ready && (command.folder.empty() || chdir(command.folder.c_str()) == 0) &&
            (!jail || jail->limit_system_calls()))
            execve(program.c_str(), argv.data(), envp.data());
        const int code = errno;
        _exit(write(failures.writer.get(), &code, sizeof code) < 0 ? 126 : 127);
    }
    lifeline_ = std::move(lifeline.writer);
    failures.writer.close();
    if (int code = 0; read_some(failures.reader, &code, sizeof code) > 0) {
        TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
        throw start_failure(what, code);
    }
}

Process::~Process() {
    kill();
    TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

void Process::kill() const { ::kill(-id_, SIGKILL); }

std::optional<Exit> Process::poll() const { return exit_of(id_, WNOHANG); }

Exit Process::wait(const Control& control) const {
    const std::stop_callback on_stop(control.stop, [this] { kill(); });
    const std::optional<Exit> exit = exit_of(id_, 0);
    control.throw_if_stopped();
    if (!exit) throw start_failure("cannot wait for a child process", errno);
    return *exit;
}

Finished run_process(Command command, const Control& control) {
    constexpr std::size_t max_output_bytes = 1 << 20;
    Pipe output;
    command.descriptors[1] = command.descriptors[2] = output.writer.get();
    const Process process(command);
    output.writer.close();
    // The pipe ends only when the child's own children have gone too, so none of them can still be
    // writing files when the caller cleans up.
    const std::stop_callback on_stop(control.stop, [&] { process.kill(); });
    std::string text;
    std::array<char, 4096> chunk{};
    for (ssize_t count = 0; (count = read_some(output.reader, chunk.data(), chunk.size())) > 0;)
        if (text.size() < max_output_bytes) text.append(chunk.begin(), chunk.begin() + count);
    return {process.wait(control), std::move(text)};
}

std::optional<std::filesystem::path> find_on_path(const std::string& name) {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "");
    for (std::string folder; std::getline(folders, folder, ':');) {
        std::filesystem::path candidate = std::filesystem::path(folder) / name;
        if (candidate.is_absolute() && access(candidate.c_str(), X_OK) == 0) return candidate;
    }
    return std::nullopt;
}

} // namespace gridlens
