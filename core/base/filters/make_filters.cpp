// Writes the seccomp filters of Confinement::Role, as BPF, into the current folder. It runs while
// gridlens is built, so that the program itself needs no libseccomp.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <unistd.h>

#include "core/base/filters/blanks.hpp"

namespace {

class Filter {
public:
    explicit Filter(std::uint32_t otherwise) : context_(seccomp_init(otherwise)) {}
    Filter(const Filter&) = delete;
    Filter& operator=(const Filter&) = delete;
    ~Filter() { seccomp_release(context_); }

    void add(std::uint32_t action, std::initializer_list<const char*> calls,
             std::initializer_list<scmp_arg_cmp> conditions = {}) {
        for (const char* call : calls)
            require(seccomp_rule_add_array(context_, action, seccomp_syscall_resolve_name(call),
                                           static_cast<unsigned>(conditions.size()),
                                           conditions.begin()),
                    call);
    }

    void write(const char* file) const {
        const int descriptor = creat(file, 0644);
        require(seccomp_export_bpf(context_, descriptor), file);
        close(descriptor);
    }

private:
    static void require(int status, const char* what) {
        if (status == 0) return;
        std::fprintf(stderr, "libseccomp refused %s: error %d\n", what, -status);
        std::exit(1);
    }

    scmp_filter_ctx context_;
};

constexpr scmp_arg_cmp equals(unsigned argument, scmp_datum_t value) {
    return {argument, SCMP_CMP_EQ, value, 0};
}

constexpr scmp_arg_cmp masked(unsigned argument, scmp_datum_t mask, scmp_datum_t value) {
    return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

/// All is refused but what the loader, the C++ library and threads need.
void write_host_code_filter() {
    namespace blank = gridlens::blank;
    constexpr std::uint32_t allow = SCMP_ACT_ALLOW;
    Filter filter(SCMP_ACT_ERRNO(EPERM));
    filter.add(allow, {"read", "readv", "pread64", "write", "writev", "lseek", "close"});
    filter.add(allow, {"access", "stat", "fstat", "newfstatat"});
    filter.add(allow, {"brk", "mmap", "mprotect", "mremap", "munmap", "madvise"});
    filter.add(allow, {"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack"});
    filter.add(allow, {"clock_gettime", "clock_getres", "clock_nanosleep", "nanosleep", "time",
                       "gettimeofday", "times", "getrusage", "restart_syscall", "pause"});
    filter.add(allow, {"futex", "sched_yield", "sched_getaffinity", "set_robust_list", "rseq",
                       "set_tid_address", "arch_prctl", "getpid", "gettid", "getrandom", "uname"});
    filter.add(allow, {"exit", "exit_group"});

    // Landlock decides which files may be read. Before Linux 6.2 it would let them be truncated.
    filter.add(allow, {"openat"}, {masked(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY)});
    filter.add(allow, {"fcntl"}, {equals(1, F_SETFD)});
    filter.add(allow, {"prlimit64"}, {equals(0, 0), equals(2, 0)});
    filter.add(allow, {"tgkill"}, {equals(0, blank::process_id)}); // abort()
    filter.add(allow, {"execve"},
               {equals(0, scmp_datum_t{blank::path_high} << 32 | blank::path_low)});
    // A filter cannot see the flags of clone3, and this answer makes glibc use clone.
    filter.add(SCMP_ACT_ERRNO(ENOSYS), {"clone3"});
    filter.add(allow, {"clone"}, {masked(0, CLONE_THREAD, CLONE_THREAD)});
    filter.write("host_code.bpf");
}

/// A compiler runs none of the code that it reads, so this is only a second line of defence.
void write_compiler_filter() {
    Filter filter(SCMP_ACT_ALLOW);
    filter.add(SCMP_ACT_ERRNO(EPERM),
               {"socket", "io_uring_setup", "kill", "ptrace", "process_vm_writev", "setsid"});
    filter.write("compiler.bpf");
}

} // namespace

int main() {
    write_host_code_filter();
    write_compiler_filter();
}
