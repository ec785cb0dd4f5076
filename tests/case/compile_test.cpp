#include "core/compile/compile.hpp"

#include <cstdlib>
#include <thread>

#include "core/compile/ptx_cache.hpp"
#include "tests/case/fixture.hpp"

namespace gridlens {
namespace {

class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value) : name_(name) {
        if (const char* old = std::getenv(name)) old_ = old;
        setenv(name, value.c_str(), 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> old_;
};

std::string only_kernel(const CompileJob& job, const Control& control = {}) {
    return compile(job, control)->module().kernels().at(0).name;
}

} // namespace

TEST_CASE("what a shell would expand stays text in paths and macros") {
    const Scratch scratch;
    const std::string odd = "é $HOME `echo x` $(echo y); 'a', \"b\" #";
    std::filesystem::create_directory(scratch.path() / odd);
    const ScopedVariable temporary("TMPDIR", scratch.path() / odd);
    const auto header = scratch.put(odd + "/in" + odd + "/k.cuh", "\n__global__ void k() {}\n");
    const auto above = scratch.put("above.cuh", "__global__ void above() {}\n");
    const auto source = scratch.put(
        odd + "/" + odd + ".cu", "\xEF\xBB\xBF#include <k.cuh>\r\n#include \"../above.cuh\"\r\n"
                                 "static_assert(sizeof(TEXT) == 15 && TWICE(2) == 4 && ON);\r\n"
                                 "#ifdef OFF\r\n#error\r\n#endif\r\n__global__ void own() {}\r\n");
    const CompileOptions options =
        parse_flags({"-I", "in" + odd, "-DTEXT=\"`echo x` $HOME\"", "-DTWICE(x)=2*x", "-DON",
                     "-DOFF", "-UOFF", "-std=c++20"},
                    source.parent_path(), {});
    const auto made = compile({source, options}, {});
    REQUIRE(made->sources().size() == 3);
    CHECK(made->sources()[0] == source);
    std::map<std::string, SourceLine> declared;
    for (const auto& kernel : made->module().kernels()) declared[kernel.name] = kernel.declared;
    CHECK(declared["own"] == SourceLine{source, 7});
    CHECK(declared["k"] == SourceLine{header, 2});
    CHECK(std::filesystem::equivalent(declared["above"].file, above));
}

TEST_CASE("a compile error has the user's own file and line") {
    const Scratch scratch;
    const auto header = scratch.put("include/h (1).cuh", "\n\nint x = undeclared;\n");
    const auto source =
        std::filesystem::relative(scratch.put("a.cu", "\n#include \"h (1).cuh\"\n"));
    const auto place_of_error = [&](const CompileOptions& options) {
        try {
            compile({source, options}, {});
        } catch (const CompileError& error) {
            CHECK(std::string_view(error.what()).find("unit0") == std::string_view::npos);
            return error.where();
        }
        return SourceLine{};
    };
    CHECK(place_of_error({}) == SourceLine{source, 2});
    CHECK(place_of_error({{header.parent_path()}}) == SourceLine{header, 3});
}

TEST_CASE("a compile error comes without the warnings around it") {
    const Scratch scratch;
    const auto source = scratch.put("a.cu", "__global__ void j(int* p) { int a[2]; *p = a[2]; }\n"
                                            "__global__ void k(int* p) { *p = undeclared; }\n");
    std::string message;
    try {
        compile({source, {}}, {});
    } catch (const CompileError& error) {
        message = error.what();
    }
    CHECK(message.find("*p = undeclared") != std::string::npos);
    CHECK(message.find("warning") == std::string::npos);
    CHECK(message.find("a[2]") == std::string::npos);
}

TEST_CASE("nvcc runs again when a header changes or is hidden by a new one, and only then") {
    const Scratch scratch;
    const auto header = scratch.put("include/name.h", "#define NAME aaa\n");
    const CompileJob job{scratch.put("k.cu", "#include \"name.h\"\n__global__ void NAME() {}\n"),
                         {{header.parent_path()}}};
    std::atomic<int> compiles = 0;
    const Control counting{{}, [&](std::string_view, double) { ++compiles; }};
    {
        const std::jthread rival([&] { only_kernel(job, counting); });
        CHECK(only_kernel(job, counting) == "aaa");
    }
    CHECK(compiles == 1);

    const auto time = std::filesystem::last_write_time(header);
    write_file(header, "#define NAME bbb\n");
    std::filesystem::last_write_time(header, time);
    CHECK(only_kernel(job, counting) == "bbb");
    scratch.put("name.h", "#define NAME ccc\n");
    CHECK(only_kernel(job, counting) == "ccc");
    CHECK(only_kernel(job, counting) == "ccc");
    CHECK(compiles == 3);
}

TEST_CASE("an entry on disk is used only while it is whole and its files are as they were") {
    const Scratch scratch;
    const ScopedVariable cache("XDG_CACHE_HOME", scratch.path());
    const auto source = scratch.put("k.cu", "one");
    const auto library = scratch.put("library.h", "");
    CacheEntry entry{{"PTX", "k.cu", {{"/k.cu", "k.cu"}}}};
    take_witnesses(entry, {{source}, {library}}, {}, scratch.put("marker", ""));
    store_cached("key", entry);
    REQUIRE(load_cached("key"));
    CHECK(load_cached("key")->compiled.user_files == entry.compiled.user_files);

    const auto stored = cache_folder() / "ptx" / "key";
    SUBCASE("cut short") { write_file(stored, read_file(stored).substr(0, 60)); }
    SUBCASE("source edited") { write_file(source, "two"); }
    SUBCASE("library edited") { write_file(library, "newer"); }
    CHECK_FALSE(load_cached("key"));
}

TEST_CASE("a cancelled compile leaves no file") {
    const Scratch scratch;
    const auto source = scratch.put("k.cu", "#include <cooperative_groups.h>\n");
    const auto temporary = scratch.path() / "temporary";
    std::filesystem::create_directory(temporary);
    const ScopedVariable variable("TMPDIR", temporary);
    std::stop_source stop;
    const std::jthread stopper([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        stop.request_stop();
    });
    CHECK_THROWS_AS(compile({source}, {stop.get_token()}), Cancelled);
    CHECK(std::filesystem::is_empty(temporary));
}

TEST_CASE("nvcc is found with nothing on PATH, and a wrong GRIDLENS_NVCC is not passed over") {
    const ScopedVariable path("PATH", "/nowhere");
    CHECK(try_toolchain({}).starts_with("1"));
    const ScopedVariable nvcc("GRIDLENS_NVCC", "/nowhere/nvcc");
    CHECK_REFUSED(find_toolchain(), "GRIDLENS_NVCC names /nowhere/nvcc");
}

} // namespace gridlens
