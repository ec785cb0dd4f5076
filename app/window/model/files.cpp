#include "app/window/model/files.hpp"

namespace gridlens::window {

std::vector<std::string> source_names(const State& state) {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    };
    const Document& document = state.document;
    const Checked* checked = checked_of(state);
    const std::optional<Case>& of = document.of || !checked ? document.of : checked->of;
    if (document.of) add(document.of->source);
    if (checked != nullptr && (!of || checked->of->source == of->source)) {
        const Execution& execution = checked->execution;
        for (const Run& run : execution.launches) std::ranges::for_each(run.program->files, add);
        if (execution.kind != Execution::Kind::kernel || !execution.host.findings.empty())
            std::ranges::for_each(execution.sources, add);
    }
    if (document.program) std::ranges::for_each(document.program->sources, add);
    if (of && !of->reference.text.empty()) add(of->reference_source.path);
    if (const Failure* failure = run_failure(state))
        for (const Failure::Mark& mark : failure->marks)
            if (std::filesystem::path(mark.where.file).extension() != ".toml") add(mark.where.file);
    return names;
}

std::vector<Listing> list_sources(const std::vector<std::string>& names,
                                  const std::map<std::string, std::string>* saved) {
    std::vector<Listing> listings;
    for (const std::string& name : names) {
        std::error_code unreadable;
        if (saved != nullptr) {
            if (saved->contains(name)) listings.push_back(list_source(name, saved->at(name)));
        } else if (std::filesystem::is_regular_file(name, unreadable)) {
            listings.push_back(list_source(name, read_file(name)));
        }
    }
    return listings;
}

std::vector<std::filesystem::path> files_to_watch(const State& state) {
    std::vector<std::filesystem::path> files{state.importing};
    const auto add = [&](const auto& more) { files.insert(files.end(), more.begin(), more.end()); };
    if (const std::optional<Case>& of = state.document.of) {
        files.push_back(of->file);
        for (const BufferSpec& buffer : of->buffers)
            add(std::array{buffer.file.path, buffer.expected.path});
    }
    if (state.document.saved_run.empty()) {
        add(source_names(state));
        if (const Checked* checked = checked_of(state)) {
            add(checked->execution.sources);
            if (const SharedOracle& oracle = checked->execution.oracle) add(oracle->sources);
        }
    }
    std::erase(files, "");
    return files;
}

bool is_read_only(const std::filesystem::path& file) {
    return std::filesystem::exists(file) &&
           (std::filesystem::status(file).permissions() & std::filesystem::perms::owner_write) ==
               std::filesystem::perms::none;
}

} // namespace gridlens::window
