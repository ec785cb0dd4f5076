#include "core/diagnose/ranking.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include <fmt/format.h>

#include "core/diagnose/suspect.hpp"

namespace gridlens::diagnose {
namespace {

constexpr std::size_t max_fixes = 6000;
constexpr double weight_of_familiarity = 1.5, weight_of_global_index = 2;

/// What every reader of CUDA has seen, whether or not this source has it twice.
constexpr std::string_view common_phrases =
    "= blockIdx.x * blockDim.x + threadIdx.x; = blockIdx.y * blockDim.y + threadIdx.y;"
    "= threadIdx.x + blockIdx.x * blockDim.x; = threadIdx.y + blockIdx.y * blockDim.y;"

    "= threadIdx.y * blockDim.x + threadIdx.x; += blockDim.x * gridDim.x) += gridDim.x * "
    "blockDim.x)"
    "threadIdx.x % 32; threadIdx.x / 32; (threadIdx.x == 0) = 0;";

/// The axis of a built-in variable goes with its name, as one word.
std::vector<source::Token> words_in(std::string_view text) {
    std::vector<source::Token> words;
    for (const source::Token& token : source::tokenize(text))
        if (!words.empty() && (token.text == "." || words.back().text.ends_with('.')) &&
            words.back().kind == source::Token::Kind::name)
            words.back().text = source::through(words.back().text, token.text);
        else
            words.push_back(token);
    return words;
}

std::vector<std::size_t> phrases_in(std::string_view text) {
    const std::vector<source::Token> words = words_in(text);
    const std::hash<std::string_view> hash;
    std::vector<std::size_t> phrases;
    for (std::size_t at = 2; at < words.size(); ++at)
        phrases.push_back((hash(words[at - 2].text) * 31 + hash(words[at - 1].text)) * 31 +
                          hash(words[at].text));
    return phrases;
}

/// How often the text has a thread's place in the grid, in any order of its terms.
int global_indices_in(std::string_view text) {
    static const std::vector<std::string> spellings = [] {
        std::vector<std::string> all;
        for (const char axis : {'x', 'y', 'z'})
            for (const char* product : {"blockIdx.? * blockDim.?", "blockDim.? * blockIdx.?"})
                for (std::string sum : {product + std::string(" + threadIdx.?"),
                                        "threadIdx.? + " + std::string(product)}) {
                    std::ranges::replace(sum, '?', axis);
                    all.push_back(source::without_layout(sum));
                }
        return all;
    }();
    const std::string bare = source::without_layout(text);
    return static_cast<int>(std::ranges::count_if(
        spellings, [&](const std::string& one) { return bare.find(one) != std::string::npos; }));
}

/// An edit with no more of the text than it changes, so that two ways to one result are equal.
std::string essence_of(const source::Edit& edit) {
    const auto [old, now] = std::ranges::mismatch(edit.old, edit.text);
    std::string_view removed(old, edit.old.end());
    std::string_view added(now, edit.text.end());
    while (!removed.empty() && added.ends_with(removed.back())) {
        removed.remove_suffix(1);
        added.remove_suffix(1);
    }
    return fmt::format("{} {} {}\n", fmt::ptr(std::to_address(removed.begin())), removed.size(),
                       added);
}

/// Host code is to blame first for findings of its own, and for a launch that falls short or is
/// refused. It seldom is for a result that is merely wrong.
double doubt_about(const Suspect& suspect) {
    using enum FindingKind;
    if (!suspect.in_host) return 0;
    if (suspect.found_only(wrong_value)) return 4;
    return suspect.execution.host.failed() || suspect.found(unwritten, launch_refused) ? 0 : 1;
}

/// Nothing says what a program's host code should compute, so an edit that made it copy or launch
/// less would pass. It may put one name for another, or scale a size up.
bool asks_no_less(const Fix& fix, const Suspect& suspect) {
    if (fix.mistake != Mistake::slip) return fix.mistake != Mistake::surplus;
    std::multiset<std::string_view> old;
    for (const source::Edit& edit : fix.edits)
        for (const source::Token& token : source::tokenize(edit.old)) old.insert(token.text);
    for (const source::Edit& edit : fix.edits)
        for (const source::Token& token : source::tokenize(edit.text)) {
            const bool is_block_size = suspect.found(FindingKind::launch_refused) &&
                                       token.text.size() > 1 &&
                                       token.kind == source::Token::Kind::number;
            if (!old.extract(token.text) && token.kind != source::Token::Kind::name &&
                !is_block_size && !source::is_one_of(token.text, "*", "(", ")", "."))
                return false;
        }
    return true;
}

bool can_be_confirmed(const Fix& fix, const Suspect& suspect) {
    if (suspect.execution.kind == Execution::Kind::program) return asks_no_less(fix, suspect);
    return suspect.trials.values_judged || !changes_values(fix) ||
           (suspect.in_host && asks_no_less(fix, suspect));
}

} // namespace

void Ranking::turn_to(const Suspect& suspect) {
    suspect_ = &suspect;
    doubt_ = doubt_about(suspect);
    if (!tokens_.empty() || suspect.definitions.empty()) return;
    for (const source::Code::File& file : code_.files()) {
        std::ranges::copy(words_in(file.text), std::back_inserter(tokens_));
        for (const std::size_t phrase : phrases_in(file.text)) ++phrases_[phrase];
    }
    for (const std::size_t phrase : phrases_in(common_phrases)) ++phrases_[phrase];
}

double Ranking::gain_in_familiarity(const source::Edits& edits) const {
    const auto end_of_token = [](const source::Token& token) { return token.text.end(); };
    std::vector<std::size_t> before, after;
    for (const source::Edit& edit : edits) {
        const auto first = std::ranges::upper_bound(tokens_, edit.old.begin(), {}, end_of_token);
        const auto last = std::ranges::lower_bound(tokens_, edit.old.end(), {}, end_of_token);
        if (edit.old.empty() || first - tokens_.begin() < 2 || tokens_.end() - last < 3) continue;
        const std::string_view around = source::through(first[-2].text, last[2].text);
        std::ranges::copy(phrases_in(around), std::back_inserter(before));
        std::ranges::copy(phrases_in(source::edited(around, {edit})), std::back_inserter(after));
    }
    // What only moves from one edit to another is no more familiar for it.
    std::erase_if(after, [&](std::size_t phrase) { return std::erase(before, phrase) > 0; });
    const auto share_seen = [&](const std::vector<std::size_t>& phrases, int besides) {
        const auto seen = std::ranges::count_if(phrases, [&](std::size_t phrase) {
            const auto found = phrases_.find(phrase);
            return found != phrases_.end() && found->second > besides;
        });
        return static_cast<double>(seen) /
               static_cast<double>(std::max<std::size_t>(phrases.size(), 1));
    };
    return share_seen(after, 0) - share_seen(before, 1);
}

void Ranking::add(Fix fix) {
    fix.cost += doubt_;
    const auto changes_nothing = [](const source::Edit& edit) { return edit.old == edit.text; };
    std::erase_if(fix.edits, changes_nothing);
    if (fix.cost - 2 * weight_of_familiarity > worst_kept_ ||
        (fix.edits.empty() && fix.launch.empty()) || !source::are_apart(fix.edits) ||
        !can_be_confirmed(fix, *suspect_) || !can_try_(fix))
        return;
    if (fix.mistake != Mistake::misplaced)
        fix.cost -= weight_of_familiarity * gain_in_familiarity(fix.edits);
    if (!fix.edits.empty())
        if (const std::string_view lines = code_.lines_around(fix.edits[0].old);
            lines.find("Idx") != std::string_view::npos)
            fix.cost -=
                weight_of_global_index *
                (global_indices_in(source::edited(lines, fix.edits)) - global_indices_in(lines));
    if (fix.meaning.empty()) {
        fix.meaning = fix.launch;
        for (const source::Edit& edit : fix.edits) fix.meaning += essence_of(edit);
    }
    fix.suspect = suspect_;
    fixes_.push_back(std::move(fix));
    if (fixes_.size() == 2 * max_fixes) trim();
}

void Ranking::trim() {
    std::ranges::stable_sort(fixes_, {}, &Fix::cost);
    std::unordered_set<std::string> meanings;
    std::erase_if(fixes_, [&](const Fix& fix) { return !meanings.insert(fix.meaning).second; });
    if (fixes_.size() <= max_fixes) return;
    fixes_.resize(max_fixes);
    worst_kept_ = fixes_.back().cost;
}

std::vector<Fix> Ranking::take() && {
    trim();
    return std::move(fixes_);
}

} // namespace gridlens::diagnose
