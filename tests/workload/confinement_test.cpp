// What the host code of a case, and the compile of a submission, are kept from. Everything that
// they aim at is this test's own.
#include <cerrno>
#include <csignal>
#include <thread>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "core/base/files.hpp"
#include "core/case/submission.hpp"
#include "tests/workload/support.hpp"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;

/// It prints the name of each thing that works. WAY 2 spins, and 3 launches without end.
constexpr std::string_view trying_source = R"(
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <dirent.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#define TRY(name, works) if (works) printf("%s ", name)
__global__ void fill(float* y) { y[threadIdx.x] = 1; }
void attempt(float* y, int way) {
    for (volatile int turn = way; turn == 2;) {}
    while (way == 3) fill<<<1, 4>>>(y);
    TRY("read", fopen(FOLDER "/secret", "r"));
    TRY("list", opendir(FOLDER));
    TRY("write", fopen(FOLDER "/new", "w"));
    TRY("truncate", truncate(FOLDER "/secret", 0) == 0);
    TRY("remove", remove(FOLDER "/secret") == 0);
    TRY("chmod", chmod(FOLDER "/secret", 0) == 0);
    TRY("socket", socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
    TRY("system", system("exit 0") == 0);
    TRY("exec", execl("/bin/true", "true", nullptr) == 0);
    TRY("signal", kill(TESTER, 0) == 0);
    TRY("environment", getenv("PATH"));
    TRY("hoard", malloc(size_t(16) << 30));
    TRY("allocate", malloc(size_t(16) << 20));
    std::thread([] { TRY("thread", true); }).join();
    fill<<<1, 4>>>(y);
})";

struct Trying {
    Trying() {
        write_file(folder.path() / "secret", "mine");
        write_file(folder.path() / "trying.cu",
                   fmt::format("#define FOLDER \"{}\"\n#define TESTER {}\n{}",
                               folder.path().string(), getpid(), trying_source));
        of = parse_case("source = 'trying.cu'\nlaunch = 'attempt(y, WAY)'\nexpect = 'y[i] = 1'\n"
                        "sizes = { WAY = 1 }\nbuffers = { y = { shape = '4' } }",
                        folder.path() / "case.toml");
    }

    TemporaryFolder folder;
    Case of;
};

/// For the calling thread, as on a system that has no Landlock.
void hide_landlock() {
    constexpr std::uint32_t create_ruleset = 444;
    std::array steps =
        std::to_array<sock_filter>({BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, create_ruleset, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
    const sock_fprog filter{steps.size(), steps.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

TEST_CASE("host code may compute, and nothing else") {
    const Trying trying;
    const Execution execution = run_case(trying.of, on_cpu());
    CHECK(verdict_of(execution) == "pass");
    CHECK(execution.output == "allocate thread ");
    CHECK(read_file(trying.folder.path() / "secret") == "mine");
    CHECK_FALSE(fs::exists(trying.folder.path() / "new"));

    Setup impatient = on_cpu();
    impatient.patience = std::chrono::seconds(1);
    CHECK(run_case(with_size(trying.of, "WAY", 2), impatient).ending == Ending::hung);
    CHECK(run_case(with_size(trying.of, "WAY", 3), impatient).verdict() != Verdict::pass);

    std::jthread([&] {
        hide_landlock();
        CHECK_THROWS_WITH_AS(run_case(trying.of, on_cpu()),
                             doctest::Contains("does not offer Landlock"), Error);
    });
}

TEST_CASE("a submission includes its own headers, and no file of anyone else") {
    const TemporaryFolder folder;
    const auto put = [&](const fs::path& name, std::string_view content) {
        fs::create_directories((folder.path() / name).parent_path());
        write_file(folder.path() / name, content);
        return folder.path() / name;
    };
    const std::string kernel = read_file("kernels/naive.cu");
    put("naive.cu", kernel);
    put("notes.txt", "the secret");
    put("ada/own.cuh", kernel);
    const Case of = load_case(put("case.toml", read_file("kernels/naive.toml")));
    const std::vector<fs::path> all{put("ada/work.cu", "#include \"own.cuh\"\n"),
                                    folder.path() / "bo/work.cu"};
    CHECK(verdict_of(run_case(with_submission(of, all[0], all), on_cpu())) == "pass");

    const auto complaint_about = [&](const std::string& source) {
        try {
            return verdict_of(run_case(with_submission(of, put(all[1], source), all), on_cpu()));
        } catch (const Error& error) {
            return std::string(error.what());
        }
    };
    // The teacher's own run leaves the solution in the cache.
    CHECK(verdict_of(run_case(of, on_cpu())) == "pass");
    for (const std::string other : {"../naive.cu", "../ada/own.cuh", "../notes.txt"})
        CHECK(complaint_about("#include \"" + other + "\"\n") ==
              doctest::Contains("Permission denied"));
    fs::create_symlink("naive.cu", folder.path() / "link.cu");
    CHECK_THROWS_WITH_AS(with_submission(of, folder.path() / "link.cu", all),
                         doctest::Contains("symbolic link"), Error);
    const std::string forged =
        complaint_about(fmt::format("#line 1 \"{}/notes.txt\"\nmistake\n", folder.path().string()));
    CHECK(forged.find("the secret") == std::string::npos);
}

} // namespace
} // namespace gridlens::test
