#include "core/compile/ptx_cache.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <sys/stat.h>

#include "core/base/text.hpp"
#include "core/compile/checksum.hpp"

namespace gridlens {
namespace {

namespace fs = std::filesystem;

fs::path entries_folder() { return cache_folder() / "ptx"; }

std::string content_state(const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) ? checksum(read_file(file)) : "";
}

/// The time of the last change of any kind, which no program can set back.
std::pair<long, long> change_time(const fs::path& file) {
    struct stat status{};
    stat(file.c_str(), &status);
    return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

/// The names in `#include` and `__has_include`, whether or not the preprocessor reached them.
std::vector<std::string> names_included_by(std::string_view text) {
    std::vector<std::string> names;
    for (const std::string_view line : split(text, '\n')) {
        if (line.find('#') == std::string_view::npos) continue;
        for (std::size_t at = 0; (at = line.find("include", at)) != std::string_view::npos;) {
            const std::size_t open = line.find_first_of("\"<", at);
            if (open == std::string_view::npos) break;
            at = line.find_first_of("\">", open + 1);
            names.emplace_back(line.substr(open + 1, at - open - 1));
        }
    }
    return names;
}

// An entry is its checksum and then records of three fields. Each field follows its length.

void put_field(std::string& bytes, std::string_view field) {
    bytes.append(std::to_string(field.size())).append(":").append(field);
}

/// Empty at the end, or where the bytes make no sense.
std::string_view take_field(std::string_view& bytes) {
    const std::size_t colon = bytes.find(':');
    const auto length = number_from<std::size_t>(bytes.substr(0, colon));
    const std::string_view field = bytes.substr(colon + 1, length.value_or(0));
    bytes.remove_prefix(length ? colon + 1 + field.size() : bytes.size());
    return field;
}

std::string encode_entry(const CacheEntry& entry) {
    std::string body;
    const auto record = [&](std::string_view tag, std::string_view key, std::string_view value) {
        for (const std::string_view field : {tag, key, value}) put_field(body, field);
    };
    record("ptx", entry.compiled.source, entry.compiled.ptx);
    record("executable", "", entry.executable);
    record("error", "", entry.epilogue_error);
    for (const auto& [path, shown] : entry.compiled.user_files) record("name", path, shown);
    for (const auto& [symbol, count] : entry.compiled.registers)
        record("registers", symbol, std::to_string(count));
    for (const fs::path& source : entry.sources) record("source", source.native(), "");
    for (const auto& [file, state] : entry.user) record("user", file.native(), state);
    for (const auto& [file, state] : entry.library) record("library", file.native(), state);
    std::string bytes;
    put_field(bytes, checksum(body));
    return bytes + body;
}

std::optional<CacheEntry> decode_entry(std::string_view bytes) {
    if (const std::string_view sum = take_field(bytes); sum != checksum(bytes)) return std::nullopt;
    CacheEntry entry;
    while (!bytes.empty()) {
        const std::string_view tag = take_field(bytes);
        const std::string key(take_field(bytes));
        const std::string value(take_field(bytes));
        if (tag == "ptx") entry.compiled = {value, key};
        if (tag == "registers") entry.compiled.registers[key] = number_from<int>(value).value_or(0);
        if (tag == "executable") entry.executable = value;
        if (tag == "error") entry.epilogue_error = value;
        if (tag == "name") entry.compiled.user_files[key] = value;
        if (tag == "source") entry.sources.emplace_back(key);
        if (tag == "user") entry.user.push_back({key, value});
        if (tag == "library") entry.library.push_back({key, value});
    }
    return entry;
}

/// Every save of a source makes a new entry, so the oldest have to go.
void remove_old_entries() {
    constexpr std::size_t max_entries = 1000;
    constexpr std::uintmax_t max_bytes = 1 << 30;
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    std::error_code ignored; // another process may be removing the same files
    for (const fs::directory_entry& file : fs::directory_iterator(entries_folder()))
        entries.emplace_back(file.last_write_time(ignored), file.path());
    std::ranges::sort(entries, std::greater{});
    std::uintmax_t newer_bytes = 0;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (index >= max_entries || newer_bytes > max_bytes)
            fs::remove(entries[index].second, ignored);
        else if (const std::uintmax_t bytes = fs::file_size(entries[index].second, ignored);
                 !ignored)
            newer_bytes += bytes;
    }
}

} // namespace

bool CacheEntry::user_files_unchanged() const {
    return std::ranges::all_of(
        user, [](const Witness& witness) { return content_state(witness.file) == witness.state; });
}

std::string stamp_of(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return "";
    return std::to_string(status.st_size) + " " + std::to_string(status.st_mtim.tv_sec) + "." +
           std::to_string(status.st_mtim.tv_nsec);
}

void take_witnesses(CacheEntry& entry, const Inclusions& inclusions, const CompileOptions& options,
                    const fs::path& marker) {
    entry.sources = inclusions.user;
    std::set<fs::path> places(inclusions.user.begin(), inclusions.user.end());
    for (const fs::path& file : inclusions.user) {
        for (const std::string& name : names_included_by(read_file(file))) {
            places.insert(file.parent_path() / name);
            for (const fs::path& folder : options.include_folders) places.insert(folder / name);
        }
    }
    for (const fs::path& place : places) {
        entry.user.push_back({place, content_state(place)});
        if (change_time(place) > change_time(marker)) entry.user.back().state = "changing";
    }
    for (const fs::path& file : inclusions.library) entry.library.push_back({file, stamp_of(file)});
}

std::optional<CacheEntry> load_cached(const std::string& key) {
    const auto unchanged = [](const Witness& header) {
        return stamp_of(header.file) == header.state;
    };
    try {
        std::optional<CacheEntry> entry = decode_entry(read_file(entries_folder() / key));
        if (entry && entry->user_files_unchanged() &&
            std::ranges::all_of(entry->library, unchanged))
            return entry;
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void store_cached(const std::string& key, const CacheEntry& entry) {
    try {
        fs::create_directories(entries_folder());
        write_file(entries_folder() / key, encode_entry(entry));
        remove_old_entries();
    } catch (const std::runtime_error&) {
        return;
    }
}

} // namespace gridlens
