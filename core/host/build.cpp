#include "core/host/build.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <span>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include "core/base/embedded.hpp"
#include "core/base/text.hpp"
#include "core/compile/checksum.hpp"
#include "core/compile/ptx_cache.hpp"
#include "core/host/runtime/protocol.hpp"

namespace gridlens {
std::span<const EmbeddedFile> stand_in_files();
} // namespace gridlens

namespace gridlens::host {
namespace {

namespace fs = std::filesystem;

const std::string stand_in_folder(Nvcc::own_folder);

/// The number under which a child process finds the executable.
constexpr int image_descriptor = socket_descriptor + 1;

/// What `make` gives with this toolchain, which follows from `inputs` alone.
std::string cached_build(std::string inputs, const std::function<std::string()>& make) {
    const Toolchain toolchain = find_toolchain();
    for (const fs::path& tool : {toolchain.nvcc, toolchain.host_compiler})
        inputs += tool.string() + stamp_of(tool);
    for (const EmbeddedFile& file : stand_in_files()) inputs += file.content;
    const std::string key = checksum(inputs);
    if (std::optional<CacheEntry> kept = load_cached(key)) return std::move(kept->executable);
    CacheEntry entry{.executable = make()};
    store_cached(key, entry);
    return std::move(entry.executable);
}

/// It is compiled by the user's toolkit, since structs such as cudaDeviceProp differ between them.
std::string runtime_object(const Control& control) {
    return cached_build("runtime", [&] {
        std::string whole;
        for (const EmbeddedFile& file : stand_in_files())
            if (file.name.ends_with(".cpp"))
                whole += fmt::format("#include \"{}/{}\"\n", stand_in_folder, file.name);
        const Nvcc nvcc({.standard = "c++17"});
        nvcc.unpack(stand_in_files());
        write_file(nvcc.folder() / "runtime.cpp", whole);
        nvcc.run({"-c", "runtime.cpp", "-o", "runtime.o"}, control);
        return read_file(nvcc.folder() / "runtime.o");
    });
}

/// From the linker's complaints: "undefined reference to `cudaGraphLaunch'".
std::set<std::string> missing_cuda_functions(std::string_view complaints) {
    constexpr std::string_view opening = "undefined reference to `";
    std::set<std::string> names;
    for (const std::string_view line : split(complaints, '\n')) {
        const std::size_t start = line.find(opening);
        if (start == std::string_view::npos) continue;
        std::string_view name = line.substr(start + opening.size());
        name = name.substr(0, name.find('\''));
        const bool library = std::ranges::any_of(
            std::array{"cuda", "__cuda", "cublas", "curand", "cufft", "cusparse", "cusolver",
                       "cudnn", "nvml", "nvrtc", "nccl"},
            [&](const char* prefix) { return name.starts_with(prefix); });
        const bool driver = name.starts_with("cu") && name.size() > 2 && std::isupper(name[2]) != 0;
        if (is_identifier(name) && (library || driver)) names.emplace(name);
    }
    return names;
}

/// A call that the program never reaches, as in a header of helpers, must not stop the check.
void link_program(const Nvcc& nvcc, std::vector<std::string> objects, const Control& control) {
    write_file(nvcc.folder() / "runtime.o", runtime_object(control));
    objects.insert(objects.end(),
                   {"runtime.o", "-cudart=none", "-cudadevrt=none", "--no-device-link",
                    "-Xcompiler=-no-pie,-pthread,-fopenmp", "-lm", "-ldl", "-o", "program"});
    try {
        nvcc.run(objects, control);
    } catch (const CompileError& error) {
        const std::set<std::string> missing = missing_cuda_functions(error.what());
        if (missing.empty()) throw;
        std::string stubs = "extern \"C\" int gridlens_unsupported(const char*);\n";
        for (const std::string& name : missing)
            stubs += fmt::format(
                "extern \"C\" int {0}() {{ return gridlens_unsupported(\"{0}\"); }}\n", name);
        write_file(nvcc.folder() / "missing.cpp", stubs);
        objects.emplace_back("missing.cpp");
        nvcc.run(objects, control);
    }
}

std::string c_object(Executable& executable, const fs::path& source, const CompileOptions& options,
                     const Control& control) {
    Nvcc nvcc(options);
    fs::rename(nvcc.folder() / nvcc.wrap(source), nvcc.folder() / "unit.c");
    nvcc.run({"-c", "-g", "-Xcompiler=-fopenmp", "unit.c"}, control);
    executable.sources.push_back(source);
    executable.user_files[fs::absolute(source)] = source;
    return read_file(nvcc.folder() / "unit.o");
}

std::string cuda_object(Executable& executable, const fs::path& source,
                        const CompileOptions& options, const Control& control) {
    const HostBuild unlinked{
        {}, {"-g"}, [](const Nvcc& nvcc, const std::string& object, const Control&) {
            return read_file(nvcc.folder() / object);
        }};
    const Compilation& unit =
        *executable.units.emplace_back(compile({source, options, "", unlinked}, control));
    for (const fs::path& file : unit.sources())
        if (std::ranges::find(executable.sources, file) == executable.sources.end())
            executable.sources.push_back(file);
    executable.user_files.insert(unit.compiled().user_files.begin(),
                                 unit.compiled().user_files.end());
    return unit.executable();
}

std::string linked(const std::vector<std::string>& objects, const CompileOptions& options,
                   const Control& control) {
    return cached_build(joined(objects), [&] {
        const Nvcc nvcc(options);
        std::vector<std::string> names;
        for (const std::string& object : objects)
            write_file(nvcc.folder() / names.emplace_back(fmt::format("unit{}.o", names.size())),
                       object);
        link_program(nvcc, names, control);
        return read_file(nvcc.folder() / "program");
    });
}

/// The file's own main(), if it has one, is left out with all that only it needs.
std::string link_function(const Nvcc& nvcc, const std::string& object, const Control& control) {
    link_program(nvcc, {object, "-Xlinker=--wrap=main,--gc-sections"}, control);
    return read_file(nvcc.folder() / "program");
}

/// Sealed, since the code in it could otherwise change what later runs start.
std::shared_ptr<const Descriptor> image_of(std::string_view bytes) {
    auto image =
        std::make_shared<Descriptor>(memfd_create("host code", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (write(image->get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
        fcntl(image->get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) != 0)
        throw Error("cannot keep the host code in memory: " +
                    std::generic_category().message(errno));
    return image;
}

} // namespace

fs::path Executable::hand_to(Command& command) const {
    command.descriptors[image_descriptor] = image->get();
    return fmt::format("/proc/self/fd/{}", image_descriptor);
}

Executable build_function(CompileJob job, bool optimized, const Control& control) {
    require_confinement(); // before the wait for nvcc
    job.host = {stand_in_files(),
                {"-g", optimized ? "-O2" : "-O0", "-Xcompiler=-ffunction-sections"},
                link_function};
    const std::shared_ptr<const Compilation> compilation = compile(job, control);

    constexpr std::size_t max_kept = 16;
    static std::mutex mutex;
    static std::deque<Executable> kept; // with the lines that have been looked up in them
    const std::scoped_lock lock(mutex);
    for (const Executable& executable : kept)
        if (executable.units.front() == compilation) return executable;
    if (kept.size() == max_kept) kept.pop_front();
    return kept.emplace_back(
        Executable{.image = image_of(compilation->executable()),
                   .units = {compilation},
                   .sources = compilation->sources(),
                   .user_files = compilation->compiled().user_files,
                   .architecture = job.options.architecture.value_or(default_architecture)});
}

Executable build_program(const std::vector<fs::path>& sources, const CompileOptions& options,
                         const Control& control) {
    if (sources.empty()) throw Error("name the source files of the program to run");
    Executable executable{.trusted = true,
                          .architecture = options.architecture.value_or(default_architecture)};
    std::vector<std::string> objects;
    for (const fs::path& source : sources) {
        const auto compiler = source.extension() == ".c" ? c_object : cuda_object;
        objects.push_back(compiler(executable, source, options, control));
    }
    try {
        executable.image = image_of(linked(objects, options, control));
    } catch (const CompileError& error) {
        if (std::string_view(error.what()).find("to `main'") == std::string_view::npos) throw;
        throw Error({sources[0]}, "there is no main() to run. Name the file that has it "
                                  "too, or check the kernel alone with a case file.");
    }
    return executable;
}

} // namespace gridlens::host
