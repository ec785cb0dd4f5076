#include "core/base/confinement.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <span>
#include <system_error>

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "core/base/embedded.hpp"
#include "core/base/error.hpp"
#include "core/base/filters/blanks.hpp"

namespace gridlens {

/// In the order of Confinement::Role.
std::span<const EmbeddedFile> seccomp_filters();

namespace {

// Linux's own numbers, since gridlens is built against headers that are older than these calls.
constexpr long close_range_call = 436;
constexpr unsigned close_range_on_exec = 4;

namespace landlock {

constexpr long create_ruleset = 444, add_rule = 445, restrict_self = 446;
constexpr unsigned ask_version = 1, path_beneath = 1;
constexpr std::uint64_t execute = 1, write_file = 2, read_file = 4, read_folder = 8;

struct [[gnu::packed]] PathRule {
    std::uint64_t rights;
    std::int32_t descriptor;
};

long version() { return syscall(create_ruleset, nullptr, 0, ask_version); }

/// Version 1 has thirteen rights. The next two add moving between folders, and truncating.
std::uint64_t all_rights() { return (std::uint64_t{1} << (12 + std::min(version(), 3L))) - 1; }

} // namespace landlock

Error cannot_confine(const std::string& means) {
    return Error("gridlens runs a case's host code, and compiles submissions, only where it can "
                 "confine them, and this system does not offer " +
                 means + " (" + std::generic_category().message(errno) +
                 "). That takes Linux 5.13 or later with Landlock enabled, and a container that "
                 "passes its calls on.");
}

/// What does not exist needs no rule.
void allow(const Descriptor& ruleset, const std::filesystem::path& path, std::uint64_t rights) {
    const Descriptor opened(open(path.c_str(), O_PATH | O_CLOEXEC));
    if (opened.get() < 0) return;
    if (!std::filesystem::is_directory(path)) rights &= ~landlock::read_folder;
    const landlock::PathRule rule{rights, opened.get()};
    if (syscall(landlock::add_rule, ruleset.get(), landlock::path_beneath, &rule, 0) != 0)
        throw cannot_confine("a Landlock rule for " + path.string());
}

void fill_blank(std::span<sock_filter> filter, std::uint32_t blank, std::uint64_t value) {
    for (sock_filter& step : filter)
        if (step.k == blank) step.k = static_cast<std::uint32_t>(value);
}

bool set_limit(decltype(RLIMIT_AS) resource, rlim_t most) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, most);
    return setrlimit(resource, &limit) == 0;
}

} // namespace

void require_confinement() {
    if (landlock::version() < 1) throw cannot_confine("Landlock");
    if (prctl(PR_GET_SECCOMP) < 0) throw cannot_confine("seccomp");
}

Jail::Jail(const Confinement& confinement, const char* program)
    : memory_bytes_(confinement.memory_bytes) {
    require_confinement();
    const std::uint64_t all_rights = landlock::all_rights();
    ruleset_ = Descriptor(
        static_cast<int>(syscall(landlock::create_ruleset, &all_rights, sizeof all_rights, 0)));
    if (ruleset_.get() < 0) throw cannot_confine("Landlock");
    for (const std::filesystem::path& path : confinement.readable)
        allow(ruleset_, path, landlock::execute | landlock::read_file | landlock::read_folder);
    allow(ruleset_, confinement.writable, all_rights & ~landlock::execute);
    allow(ruleset_, "/dev/null", landlock::read_file | landlock::write_file);

    const std::string_view code = seccomp_filters()[std::size_t(confinement.role)].content;
    filter_.resize(code.size() / sizeof(sock_filter));
    std::memcpy(filter_.data(), code.data(), code.size());
    const auto address = reinterpret_cast<std::uint64_t>(program);
    fill_blank(filter_, blank::path_low, address);
    fill_blank(filter_, blank::path_high, address >> 32);
}

bool Jail::limit_files_and_memory() const {
    constexpr rlim_t max_file_bytes = 1 << 30;
    // Another thread of ours may have a file open just now, and not every library marks its own.
    return syscall(close_range_call, 0, ~0U, close_range_on_exec) == 0 &&
           prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && // it could close Process's lifeline
           set_limit(RLIMIT_AS, memory_bytes_) && set_limit(RLIMIT_FSIZE, max_file_bytes) &&
           set_limit(RLIMIT_CORE, 0) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(landlock::restrict_self, ruleset_.get(), 0) == 0;
}

bool Jail::limit_system_calls() {
    fill_blank(filter_, blank::process_id, static_cast<std::uint64_t>(getpid()));
    const sock_fprog program{static_cast<unsigned short>(filter_.size()), filter_.data()};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

} // namespace gridlens
