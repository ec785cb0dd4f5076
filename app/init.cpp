#include "app/init.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/files.hpp"
#include "core/draft/draft.hpp"

namespace gridlens::app {
namespace {

std::filesystem::path draft_file(const std::filesystem::path& source, const ListedKernel& kernel,
                                 bool first) {
    std::string name = kernel.call.substr(0, kernel.call.find('<'));
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return source.parent_path() / (source.stem().string() + (first ? "" : "-" + name) + ".toml");
}

} // namespace

void write_drafts(const std::filesystem::path& source, const std::vector<std::string>& flags,
                  Terminal& terminal, const Control& control) {
    Case blank = blank_case(source, flags);
    const std::vector<ListedKernel> kernels = list_kernels(blank, control);
    bool first = true, written = false;
    for (const ListedKernel& kernel : kernels) {
        Text text = terminal.text().lines(kernel.signature, 0, Style::strong);
        try {
            if (!kernel.problem.empty()) throw Error(kernel.problem);
            const std::filesystem::path file =
                draft_file(source, kernel, std::exchange(first, false));
            if (std::filesystem::exists(std::filesystem::symlink_status(file)))
                throw Error(file.string() + " exists, and was left as it is.");
            blank.file = file;
            const Draft draft = draft_case(blank, kernel, {}, control);
            write_file(file, draft.toml);
            written = true;
            for (const std::string& guess : draft.guesses)
                text.add("  guess: ", Style::odd).lines(guess);
            text.lines(draft.outcome, 2).lines("Wrote " + file.string(), 2, Style::good);
        } catch (const Error& error) {
            text.lines(error.what(), 2);
        }
        terminal.print(text);
    }
    if (!written) throw Error({source}, "no case was written");
}

} // namespace gridlens::app
