#include "core/case/submission.hpp"

#include <algorithm>
#include <array>

#include "core/compile/nvcc.hpp"

namespace gridlens {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path), ignored);
}

bool lies_below(const fs::path& file, const fs::path& folder) {
    return std::ranges::mismatch(folder, file).in1 == folder.end();
}

/// A link is left out, since it could lead anywhere.
void add_headers(std::vector<fs::path>& headers, const fs::path& folder) {
    constexpr std::array extensions{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".tpp"};
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
             folder, fs::directory_options::skip_permission_denied, unreadable))
        if (!entry.is_symlink() && entry.is_regular_file() &&
            std::ranges::count(extensions, entry.path().extension()) > 0)
            headers.push_back(entry.path());
}

} // namespace

Case with_submission(Case of, const fs::path& source, std::span<const fs::path> submissions) {
    if (std::error_code ignored; fs::is_symlink(source, ignored))
        throw Error({source},
                    "a submission may not be a symbolic link, which could lead to any file");
    std::vector<fs::path> others{real_path(of.file), real_path(of.source)};
    if (!of.reference.text.empty()) others.push_back(real_path(of.reference_source.path));
    for (const fs::path& submission : submissions)
        if (submission != source) others.push_back(real_path(submission));

    std::vector<fs::path> readable;
    for (const fs::path& folder :
         parse_flags(of.flags, of.file.parent_path(), {of.file}).include_folders)
        add_headers(readable, real_path(folder));
    const fs::path own_folder = real_path(fs::absolute(source).parent_path());
    if (std::ranges::none_of(others, [&](auto& other) { return lies_below(other, own_folder); }))
        add_headers(readable, own_folder);
    std::erase_if(readable, [&](auto& file) { return std::ranges::count(others, file) > 0; });
    std::ranges::sort(readable);
    readable.push_back(source);

    of.readable = std::move(readable);
    of.source = source;
    of.source_line = 0;
    of.prebuilt_ptx.reset();
    return of;
}

} // namespace gridlens
