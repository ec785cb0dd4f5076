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

/// The number under which a child process finds an executable that is only in memory.
constexpr int image_descriptor = socket_descriptor + 1;

/// It is compiled by the user's toolkit, since structs such as cudaDeviceProp differ between them.
std::string runtime_object(const Control& control) {
    const Toolchain toolchain = find_toolchain();
    std::string whole;
    std::string key;
    for (const fs::path& tool : {toolchain.nvcc, toolchain.host_compiler})
        key += tool.string() + stamp_of(tool);
    for (const auto& [name, content] : stand_in_files()) {
        key += content;
        if (name.ends_with(".cpp"))
            whole += fmt::format("#include \"{}/{}\"\n", stand_in_folder, name);
    }
    const fs::path cached = cache_folder() / "runtime" / checksum(key);
    std::error_code failure;
    if (fs::is_regular_file(cached, failure)) { // its checksum, and then the object
        const std::string kept = read_file(cached);
        std::string object = kept.substr(std::min(kept.size(), checksum("").size()));
        if (kept.starts_with(checksum(object))) return object;
    }

    const Nvcc nvcc({.standard = "c++17"});
    nvcc.unpack(stand_in_files());
    write_file(nvcc.folder() / "runtime.cpp", whole);
    nvcc.run({"-c", "runtime.cpp", "-o", "runtime.o"}, control);
    std::string object = read_file(nvcc.folder() / "runtime.o");
    if (fs::create_directories(cached.parent_path(), failure); !failure) try {
            write_file(cached, checksum(object) + object);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): a full cache only costs time
        }
    return object;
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

std::string with_extension(const std::string& wrapper, const char* extension) {
    return fs::path(wrapper).replace_extension(extension);
}

void compile_c(Executable& executable, const fs::path& source, const std::string& wrapper,
               const Control& control) {
    const Nvcc& nvcc = *executable.nvcc;
    fs::rename(nvcc.folder() / wrapper, nvcc.folder() / with_extension(wrapper, ".c"));
    nvcc.run({"-c", "-g", "-Xcompiler=-fopenmp", with_extension(wrapper, ".c")}, control);
    executable.sources.push_back(source);
    executable.user_files[fs::absolute(source)] = source;
}

void compile_cuda(Executable& executable, const fs::path& source, const std::string& wrapper,
                  const Control& control) {
    const std::shared_ptr<const Nvcc>& nvcc = executable.nvcc;
    ptx::Compiled debug{.ptx = nvcc->compile_device_code(wrapper, {"-c", "-G", "-g"}, control)};

    const Inclusions found = nvcc->inclusions(wrapper);
    for (const fs::path& file : found.user)
        if (std::ranges::find(executable.sources, file) == executable.sources.end())
            executable.sources.push_back(file);
    executable.user_files.insert(found.user_files.begin(), found.user_files.end());

    const auto attributed = [source, names = found.user_files](ptx::Compiled compiled) {
        compiled.source = source;
        compiled.user_files = names;
        return compiled;
    };
    const auto optimizer = [=](const Control& later) {
        const std::string ptx = nvcc->compile_device_code(wrapper, {"-ptx", "-lineinfo"}, later);
        return attributed({.ptx = ptx, .registers = nvcc->count_registers(ptx, later)});
    };
    executable.units.push_back(
        std::make_shared<Compilation>(attributed(std::move(debug)), found.user, optimizer));
}

/// The file's own main(), if it has one, is left out with all that only it needs.
std::string link_function(const Nvcc& nvcc, const std::string& object, const Control& control) {
    link_program(nvcc, {object, "-Xlinker=--wrap=main,--gc-sections"}, control);
    return read_file(nvcc.folder() / "program");
}

/// Sealed, since the code in it could otherwise change what later runs start.
std::shared_ptr<const Descriptor> image_of(std::string_view bytes) {
    auto image = std::make_shared<Descriptor>(
        memfd_create("host function", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (write(image->get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
        fcntl(image->get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) != 0)
        throw Error("cannot keep the host code in memory: " +
                    std::generic_category().message(errno));
    return image;
}

} // namespace

void Executable::hand_to(Command& command) const {
    if (image) command.descriptors[image_descriptor] = image->get();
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
                   .file = fmt::format("/proc/self/fd/{}", image_descriptor),
                   .units = {compilation},
                   .sources = compilation->sources(),
                   .user_files = compilation->compiled().user_files,
                   .architecture = job.options.architecture.value_or(default_architecture)});
}

Executable build_program(const std::vector<fs::path>& sources, const CompileOptions& options,
                         const Control& control) {
    if (sources.empty()) throw Error("name the source files of the program to run");
    const auto nvcc = std::make_shared<Nvcc>(options);
    Executable executable{.nvcc = nvcc,
                          .file = nvcc->folder() / "program",
                          .architecture = options.architecture.value_or(default_architecture)};
    std::vector<std::string> objects;
    for (const fs::path& source : sources) {
        control.progress("compiling",
                         static_cast<double>(objects.size()) / static_cast<double>(sources.size()));
        const std::string wrapper = nvcc->wrap(source);
        (source.extension() == ".c" ? compile_c : compile_cuda)(executable, source, wrapper,
                                                                control);
        objects.push_back(with_extension(wrapper, ".o"));
    }
    try {
        link_program(*nvcc, std::move(objects), control);
    } catch (const CompileError& error) {
        if (std::string_view(error.what()).find("to `main'") == std::string_view::npos) throw;
        throw Error({sources[0]}, "there is no main() to run. Name the file that has it "
                                  "too, or check the kernel alone with a case file.");
    }
    return executable;
}

} // namespace gridlens::host
