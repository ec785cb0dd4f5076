#include "core/diagnose/workcopy.hpp"

namespace gridlens::diagnose {

Workcopy::Workcopy(const source::Code& code, const source::Edits& edits) {
    for (const auto& [path, text] : code.files()) {
        const std::filesystem::path& copy = copies_.emplace_back(path_of(path));
        std::error_code ignored; // the write says what is wrong
        std::filesystem::create_directories(copy.parent_path(), ignored);
        write_file(copy, source::edited(text, edits));
    }
}

std::filesystem::path Workcopy::path_of(const std::filesystem::path& original) const {
    return folder_.path() / std::filesystem::absolute(original).lexically_normal().relative_path();
}

void Workcopy::redirect_includes(std::vector<std::string>& flags,
                                 const std::filesystem::path& base) const {
    std::vector<std::string> first;
    for (const std::filesystem::path& included : parse_flags(flags, base, {}).include_folders)
        if (std::filesystem::exists(path_of(included)))
            first.push_back("-I" + path_of(included).string());
    flags.insert(flags.begin(), first.begin(), first.end());
}

Case Workcopy::redirected(Case of) const {
    of.source = path_of(of.source);
    of.prebuilt_ptx.reset();
    redirect_includes(of.flags, of.file.parent_path());
    if (of.readable) of.readable->insert(of.readable->end(), copies_.begin(), copies_.end());
    return of;
}

ProgramRequest Workcopy::redirected(ProgramRequest request) const {
    for (std::filesystem::path& source : request.sources) source = path_of(source);
    redirect_includes(request.flags, {});
    return request;
}

} // namespace gridlens::diagnose
