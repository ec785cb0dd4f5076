#include "core/compile/compile.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <list>

#include "core/base/text.hpp"
#include "core/compile/checksum.hpp"
#include "core/compile/ptx_cache.hpp"
#include "core/ptx/vectors.hpp"

namespace gridlens {
namespace {

constexpr const char* debug_mode = "-G";
constexpr const char* optimized_mode = "-lineinfo";

/// The thread whose turn it is may be waiting for nvcc, and a stop must not wait with it.
std::unique_lock<std::timed_mutex> wait_for_turn(std::timed_mutex& turn, const Control& control) {
    std::unique_lock lock(turn, std::defer_lock);
    // A deadline on the system clock, because ThreadSanitizer does not see the other kind.
    while (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(10)))
        control.throw_if_stopped();
    return lock;
}

/// One key's place in memory. Threads that want the same key take turns, so nvcc runs once.
struct Slot {
    std::timed_mutex turn;
    std::optional<CacheEntry> entry; ///< its PTX has moved to `compilation`
    std::shared_ptr<const Compilation> compilation;
};

std::shared_ptr<Slot> slot_for(const std::string& key) {
    constexpr std::size_t max_slots = 64;
    static std::mutex mutex;
    static std::list<std::pair<std::string, std::shared_ptr<Slot>>> slots; // the newest is first
    const std::scoped_lock lock(mutex);
    auto found = std::ranges::find_if(slots, [&](const auto& slot) { return slot.first == key; });
    if (found == slots.end()) found = slots.emplace(slots.end(), key, std::make_shared<Slot>());
    slots.splice(slots.begin(), slots, found);
    if (slots.size() > max_slots) slots.pop_back();
    return slots.front().second;
}

/// All that decides the PTX, except for the headers: only nvcc can tell which those are.
std::string key_of(const CompileJob& job, const char* mode) {
    std::vector<std::string> parts{"entry format 4",      mode,
                                   read_file(job.source), job.epilogue,
                                   job.options.standard,  joined(job.options.directives, "\n")};
    // Messages show a path as it was named, so that counts too.
    parts.insert(parts.end(), {job.source, std::filesystem::absolute(job.source)});
    for (const std::filesystem::path& folder : job.options.include_folders)
        parts.insert(parts.end(), {folder, std::filesystem::absolute(folder)});
    parts.push_back(std::to_string(job.options.architecture.value_or(default_architecture)));
    parts.push_back(std::to_string(job.options.max_registers.value_or(0)));
    if (const auto& readable = job.options.readable) {
        parts.emplace_back("confined");
        parts.insert(parts.end(), readable->begin(), readable->end());
    }
    if (job.host) {
        parts.push_back(joined(job.host->arguments));
        for (const EmbeddedFile& file : job.host->files) parts.emplace_back(file.content);
    }
    const Toolchain toolchain = find_toolchain();
    for (const std::filesystem::path& tool : {toolchain.nvcc, toolchain.host_compiler})
        parts.insert(parts.end(), {tool, stamp_of(tool)});
    for (const char* variable :
         {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"}) {
        const char* value = std::getenv(variable);
        parts.emplace_back(value != nullptr ? value : "");
    }
    return checksum(joined(parts, std::string_view("\0", 1)));
}

CacheEntry entry_for(const CompileJob& job, const char* mode, const std::string& key,
                     const Control& control) {
    if (std::optional<CacheEntry> cached = load_cached(key)) return std::move(*cached);
    control.progress("compiling", 0);
    Nvcc nvcc(job.options);
    const std::string wrapper = nvcc.wrap(job.source, job.epilogue);
    CacheEntry entry;
    const bool links = job.host && mode == debug_mode;
    std::vector<std::string> arguments{mode, links ? "-c" : "-ptx"};
    if (links) std::ranges::copy(job.host->arguments, std::back_inserter(arguments));
    try {
        entry.compiled.ptx = nvcc.compile_device_code(wrapper, arguments, control);
        if (mode != debug_mode)
            entry.compiled.registers = nvcc.count_registers(entry.compiled.ptx, control);
        if (links)
            entry.executable = job.host->link(
                nvcc, std::filesystem::path(wrapper).replace_extension(".o"), control);
    } catch (const CompileError& error) {
        if (error.where().file != Nvcc::epilogue_name) throw;
        entry.epilogue_error = error.diagnostics().front().message;
        if (job.epilogue.empty())
            throw Error({job.source}, "at the end of the file: " + entry.epilogue_error);
    }
    const Inclusions inclusions = nvcc.inclusions(wrapper);
    entry.compiled.source = job.source;
    entry.compiled.user_files = inclusions.user_files;
    take_witnesses(entry, inclusions, job.options, nvcc.folder() / wrapper);
    store_cached(key, entry);
    return entry;
}

Compilation::Optimizer optimizer_for(const CompileJob& job) {
    return [job](const Control& control) {
        return entry_for(job, optimized_mode, key_of(job, optimized_mode), control).compiled;
    };
}

ptx::Compiled attributed_to(const std::filesystem::path& source, std::string_view ptx) {
    ptx::Compiled compiled{std::string(ptx), source};
    for (const std::string_view line : split(ptx, '\n')) {
        if (!trimmed(line).starts_with(".file")) continue;
        const std::size_t open = line.find('"') + 1;
        const std::filesystem::path path = unescaped(line.substr(open, line.rfind('"') - open));
        if (path.filename() == source.filename()) compiled.user_files[path] = source;
    }
    return compiled;
}

} // namespace

Compilation::Compilation(ptx::Compiled compiled, std::vector<std::filesystem::path> sources,
                         Optimizer optimizer, std::string executable)
    : compiled_(std::move(compiled)), module_(compiled_), sources_(std::move(sources)),
      optimizer_(std::move(optimizer)), executable_(std::move(executable)) {}

std::shared_ptr<const ptx::Program> Compilation::program(const std::string& symbol,
                                                         const Control& control) const {
    const auto lock = wait_for_turn(turn_, control);
    std::shared_ptr<const ptx::Program>& kept = programs_[symbol];
    if (kept) return kept;
    if (module_.is_unwieldy(symbol))
        return kept =
                   std::make_shared<const ptx::Program>(module_.program(symbol, optimize(control)));
    ptx::Program program = module_.program(symbol);
    if (ptx::may_hide_vectors(program)) ptx::restore_vector_alignment(program, optimize(control));
    return kept = std::make_shared<const ptx::Program>(std::move(program));
}

const ptx::Compiled& Compilation::optimize(const Control& control) const {
    if (optimized_.ptx.empty()) optimized_ = optimizer_(control);
    return optimized_;
}

int Compilation::registers(const std::string& symbol, const Control& control) const {
    const auto lock = wait_for_turn(turn_, control);
    const std::map<std::string, int>& counted = optimize(control).registers;
    return counted.contains(symbol) ? counted.at(symbol) : 0;
}

const ptx::KernelInfo* Compilation::instance() const {
    return module_.kernel_in_variable("gridlens_kernel");
}

std::string instance_epilogue(const std::string& kernel) {
    return "__device__ void* gridlens_kernel = (void*)&" + kernel + ";\n";
}

ptx::Compiled Compilation::optimized() const {
    const std::scoped_lock lock(turn_);
    return optimized_;
}

std::shared_ptr<const Compilation> compile(const CompileJob& job, const Control& control) {
    const std::string key = key_of(job, debug_mode);
    const std::shared_ptr<Slot> slot = slot_for(key);
    const auto lock = wait_for_turn(slot->turn, control);
    if (!slot->entry || !slot->entry->user_files_unchanged()) {
        CacheEntry entry = entry_for(job, debug_mode, key, control);
        slot->compilation =
            entry.epilogue_error.empty()
                ? std::make_shared<Compilation>(std::move(entry.compiled), entry.sources,
                                                optimizer_for(job), std::move(entry.executable))
                : nullptr;
        slot->entry = std::move(entry);
    }
    if (!slot->compilation) throw EpilogueError(slot->entry->epilogue_error);
    return slot->compilation;
}

std::shared_ptr<const Compilation> adopt_ptx(const CompileJob& job, std::string_view ptx,
                                             std::string_view optimized_ptx) {
    const std::shared_ptr<Slot> slot = slot_for(checksum(ptx) + job.source.string());
    const std::scoped_lock lock(slot->turn);
    if (slot->compilation) return slot->compilation;
    const auto optimizer =
        [ready = attributed_to(job.source, optimized_ptx.empty() ? ptx : optimized_ptx)](auto&) {
            return ready;
        };
    slot->compilation = std::make_shared<Compilation>(attributed_to(job.source, ptx),
                                                      std::vector{job.source}, optimizer);
    return slot->compilation;
}

} // namespace gridlens
