// The actions that change the case.
#include "app/window/model/actions.hpp"

namespace gridlens::window::act {
namespace {

/// Given `values` fit one shape only, so another shape gets random ones.
Case resized(Case of, const Size& size) {
    const auto old = std::ranges::find(of.sizes, size.name, &Size::name);
    if (old == of.sizes.end() || old->value == size.value) return of;
    if (std::ranges::count(shape_sizes(of), size.name) > 0) of = without_values(std::move(of));
    return with_size(std::move(of), size.name, size.value);
}

Case with_pitch(Case of, bool pitched) {
    for (BufferSpec& buffer : of.buffers) {
        buffer.pitched = pitched && has_rows(buffer);
        if (!pitched) buffer.pitch_alignment_bytes.reset();
    }
    return of;
}

} // namespace

bool has_rows(const BufferSpec& buffer) { return buffer.shape.text.find(',') != std::string::npos; }

bool is_pitched(const Case& of) { return std::ranges::any_of(of.buffers, &BufferSpec::pitched); }

bool calls_host_function(const Case& of) { return of.launch.text.find("<<<") == std::string::npos; }

Case variant_case(const State& state, std::size_t variant) {
    const OpenLesson& open = *state.document.lesson;
    const Case& shown = *state.document.of;
    const Case& original = open.lesson.variants[open.variant].of;
    Case other = open.lesson.variants[variant].of;
    for (const Size& size : shown.sizes)
        if (std::ranges::count(original.sizes, size) == 0) other = resized(std::move(other), size);
    if (is_pitched(shown) != is_pitched(original)) return with_pitch(other, is_pitched(shown));
    return other;
}

void adjust_case(State& state, const std::function<Case(Case)>& adjust) {
    std::optional<Case>& of = state.document.of;
    if (!of || !adjust) return;
    for (const Size& size : adjust(*of).sizes) of = resized(std::move(*of), size);
    of = adjust(std::move(*of));
}

Case with_source(Case of, const std::filesystem::path& from, const std::filesystem::path& to) {
    for (std::filesystem::path* source : {&of.source, &of.reference_source.path})
        if (*source == from) *source = to;
    return of;
}

void change_case(State& state, Case of, bool continues) {
    Document& document = state.document;
    if (!continues || document.undo.empty()) document.undo.push_back({document.of});
    document.redo.clear();
    document.of = std::move(of);
    ++state.revision;
}

void set_sizes(State& state, const std::vector<Size>& sizes, bool continues) {
    Case of = *state.document.of;
    for (const Size& size : sizes) of = resized(std::move(of), size);
    change_case(state, std::move(of), continues);
}

void set_pitched(State& state, bool pitched) {
    change_case(state, with_pitch(*state.document.of, pitched), false);
}

void set_launch(State& state, const std::string& line, bool continues) {
    Case of = *state.document.of;
    of.launch = {line, {"the launch line"}};
    change_case(state, std::move(of), continues);
}

void run_again(State& state) {
    ++state.revision;
    ++state.files_revision;
}

void cancel(State& state) { state.cancelling = true; }

} // namespace gridlens::window::act
