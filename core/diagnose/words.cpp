#include "core/diagnose/words.hpp"

#include <algorithm>

#include <fmt/args.h>
#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/check/phrases.hpp"
#include "core/check/words.hpp"

namespace gridlens::diagnose {
namespace {

using source::Kind;
using source::Node;

enum Trait : std::uint8_t { harmless = 0, alters = 1, removes = 2 };

enum class Telling : std::uint8_t { whole, hint };

struct Row {
    int traits;
    /// {0} and so on are the fix's terms, {line} is its first line, and {edits} says what its edits
    /// find and what they make of it. A hint stops at the |.
    std::string_view sentence;
};

Row row_of_edit(Mistake mistake) {
    using enum Mistake;
    switch (mistake) {
    case slip: return {alters, "{edits}."};
    case surplus: return {alters | removes, "{edits}."};
    case loose_test: return {harmless, "{edits}."};
    case rounded_down:
        return {harmless,
                "{edits}: dividing integers drops the remainder|, so this must round up."};
    case integer_quotient: return {alters, "{edits}: dividing integers drops the fraction."};
    case pitch_in_bytes:
        return {alters, "`{0}` is in bytes, but line {line} adds it to a pointer that counts in "
                        "elements.| Cast the pointer to char* first."};
    case pitch_ignored:
        return {
            alters,
            "The pitch of {0} is ignored. Line {line} moves along {1} by `{2}` ({3}) for each {4}, "
            "but with their padding its {4}s lie {5} apart.| Pass the pitch, and step by it."};
    case missing_guard:
        return {harmless,
                "Threads past the edge of {0} still get to line {line}.| Guard it with `{1}`."};
    case missing_guards:
        return {harmless, "Threads past the edge still get to several accesses, from line {line} "
                          "on.| Guard {0}."};
    case vector_tail:
        return {alters, "Line {line} moves {0} elements at once, so the last vector runs past the "
                        "end.| Use a vector only where all {0} fit, and do the rest one by one."};
    case missing_barrier:
        return {harmless, "{0} missing: line {line} writes {1} while other threads still {2} it on "
                          "line {3}.| Add {4} {5}."};
    case missing_fence:
        return {harmless, "Another thread can see line {0} happen before line {1} "
                          "does.| Put __threadfence() between the two."};
    case narrow_scope:
        return {harmless, "{edits}: that holds only among some of the threads that count on it."};
    case missing_atomic:
        return {removes, "Several threads add to the same cell of `{0}` on line {line}, so that "
                         "one's sum can replace another's.| Use atomicAdd() there."};
    case unelected:
        return {alters, "All threads of a block write the same cell on line {line}.| Leave that to "
                        "one: `if ({0})`."};
    case misplaced: return {alters, "`{0}` on line {1} is in the wrong place.| It belongs {2}."};
    case early_exit:
        return {removes, "Line {line} sends threads away before a barrier, so they never store "
                         "their share of the shared memory that the others then read.| Let every "
                         "thread reach the barriers, and guard only the store."};
    case needless_statement:
        return {alters | removes, "`{0}` on line {line} does harm|, and must go."};
    case unset:
        return {harmless, "Line {line} builds on what `{0}` held before, and nothing has cleared "
                          "it.| Start it at zero."};
    case narrow_type:
        return {alters | removes, "`{0}` is declared {1} on line {line}, which cannot hold what it "
                                  "is given.| Make it {2}."};
    case unsigned_counter:
        return {removes,
                "`{0}` is unsigned, so below 0 it wraps round to a huge number.| Make it signed."};
    case wrong_space:
        return {alters | removes,
                "`{0}` on line {line} is {1}, but it is not used so|: it must be {2}."};
    case overlapping_arrays:
        return {alters, "All `extern __shared__` arrays start at the same address, so `{0}` "
                        "overwrites `{1}`.| Let it point past the end of `{1}`."};
    case size_in_elements: return {harmless, "{edits}: that size is in bytes."};
    case small_grid: return {harmless, "{edits}: the grid does not reach all of {0}."};
    case missing_wait:
        return {harmless,
                "The host goes on to line {0} while the GPU is still at work.| Wait for it first."};
    default: return {};
    }
}

Row row_of_launch(Mistake mistake) {
    using enum Mistake;
    switch (mistake) {
    case grid_swapped:
        return {harmless, "The grid spans {0}, but {1} has {2}: x and y are swapped."};
    case grid_rounded_down:
        return {harmless, "The grid spans {0}, but {1} has {2}: its size is rounded down, since "
                          "dividing integers drops the remainder."};
    case grid_crossed:
        return {harmless, "The grid spans {0}, but {1} has {2}: each axis is divided by the "
                          "block's size along the other."};
    case grid_misfit:
        return {harmless, "The grid spans {0}, but {1} has {2}: each block covers {3}."};
    case grid_short:
        return {harmless, "The grid spans {0}, but {1} has {2}, so no thread gets to the rest."};
    case block_too_large:
        return {harmless, "A block of {0} threads is more than the {1} allowed|: the work must be "
                          "split over more, smaller blocks."};
    case block_empty:
        return {harmless, "A block of {0} threads has none: each of its sides must be at least 1."};
    case block_lacks_y:
        return {harmless, "The kernel uses threadIdx.y, but the blocks have only one dimension, so "
                          "every thread's y is 0."};
    case block_has_y:
        return {harmless, "The blocks are {0} threads, but the kernel never uses threadIdx.y, so "
                          "threads with the same x do the same work."};
    case block_odd:
        return {harmless, "The kernel halves its stride in a loop, which loses a value whenever "
                          "that is odd.| It needs a power of two threads in a block, not {0}."};
    case block_misfit:
        return {alters,
                "The kernel is not right for blocks of {0} threads|, but it is for blocks of {1}."};
    case arguments: return {alters, "The arguments are {0}.| The parameter {1}."};
    case wrong_pitch:
        return {alters, "The kernel is told the wrong pitch: the {0}s of {1} lie {2} apart, not "
                        "{3}.| The parameter {4}."};
    case shared_request:
        return {harmless, "The size of `extern __shared__` memory, in bytes, is the third value in "
                          "<<<...>>>. The launch asks for {0}, which is too {1}."};
    default: return row_of_edit(mistake);
    }
}

Row row_of(Mistake mistake) {
    using enum Mistake;
    const auto told = [](std::string_view sentence) { return Row{harmless, sentence}; };
    switch (mistake) {
    case serial_kernel:
        return told("The kernel never uses threadIdx, so all threads of a block do the same work "
                    "and store the same cells on line {line}.| Let each take its own part.");
    case barriers_apart:
        return told("Some threads of a block wait at the barrier on line {line} while others wait "
                    "on line {0}. All must reach the same __syncthreads()|: move it out of the "
                    "branch or loop that they do not all take.");
    case exit_before_barrier:
        return told("Line {line} sends {1} past the barrier on line {0}, so they never store their "
                    "share of the shared memory that the others then read.| Let every thread load "
                    "and reach the barrier, and guard only its accesses to the buffers.");
    case endless_wait:
        return told(
            "Line {line} waits for a value that never comes.| If that is a lock, the thread "
            "that took it must give it back. If it is a flag, check which thread sets it, "
            "and that nothing holds that thread up.");
    case copy_in_flight:
        return told("Line {0} uses a cell that the copy on line {1} may not have filled yet.| "
                    "Commit that copy, or give it to the barrier, and wait for it first: a wait "
                    "for n leaves the last n groups in flight.");
    case miscounted_bytes:
        return told("The bytes that the barrier is told to expect must be those of its phase's "
                    "bulk copies, and it must be told before its last arrival.");
    case miscounted_arrivals:
        return told(
            "A phase takes exactly as many arrivals as the barrier was initialized with, and the "
            "parity to wait for flips with each. In a cuda::pipeline, every producer_acquire needs "
            "its producer_commit, and every consumer_wait its consumer_release.");
    case unconverted_pointer:
        return told("Line {line} takes the low 32 bits of a pointer for an address in shared "
                    "memory.| Convert it with __cvta_generic_to_shared first.");
    case misaligned_fragment:
        return told("The matrix that line {line} moves does not lie as tensor cores need it.| Pad "
                    "its rows to a multiple of 16 bytes, and start each tile at a whole fragment.");
    case misaligned_vector:
        return told(
            "Line {line} moves {0} elements of {1} at once, which must start at a multiple of {2} "
            "bytes. But {1}'s {3}s lie {4} apart, so most of them start elsewhere.| Pad them to a "
            "multiple of {0}, or go element by element up to an aligned address.");
    case padding_entered:
        return told("Line {line} goes into the padding of {0}, whose {1}s lie {2} apart.| Step "
                    "from one to the next by the pitch, and stay within each.");
    case misplaced_value:
        return told("{0} gets the value that belongs in {1}. An index is wrong on the way from the "
                    "load on line {2} to the store on line {3}.");
    case foreign_terms:
        return told("{0} is fed by {1}, which it should not read. They come by way of {2}.");
    case mixed_by_shuffle:
        return told("{0} is fed by {1}, which it should not read. Other threads load them on line "
                    "{2}, and the shuffle on line {line} mixes them in.");
    case repeated_terms:
        return told(
            "Part of the sum is repeated: {0} counts {1} more than once. They come by way of {2}.");
    case dropped_terms:
        return told("Part of the sum is dropped: {0} never gets {1}. The terms that it does get "
                    "come by way of {2}.");
    case miscomputed:
        return told("{0} is fed by exactly the right cells, so what is wrong is how they are "
                    "paired or combined ({1}), or what it is compared with.");
    case bad_access:
        return told("No fix was found. The first bad access is on line {line}, by {0}.| {1}");
    case unread_input:
        return told(
            "No fix was found. {0} is made of {1}, by way of {2}, and no thread reads {3}.");
    case unexplained: return told("No fix was found, and no access is out of place by itself.");
    default: return row_of_launch(mistake);
    }
}

bool has_trait(const Fix& fix, Trait trait) {
    if (fix.parts.empty()) return (row_of(fix.mistake).traits & trait) != 0;
    return has_trait(fix.parts[0], trait) || has_trait(fix.parts[1], trait);
}

/// Enough of the code round an edit to find it by, and no more than reads well in a sentence.
std::string_view phrase_around(const source::Edit& edit, const source::Code& code) {
    constexpr std::size_t easy_length = 44;
    const Node* node = nullptr;
    for (const Node& one : code.syntax().nodes)
        if (source::lies_in(edit.old, one.text) && (!node || one.text.size() < node->text.size()))
            node = &one;
    if (node == nullptr || node->is_statement() || node->is(Kind::function)) return edit.old;
    while (node->parent != nullptr && node->parent->kind <= Kind::declarator &&
           !node->parent->is(Kind::function) && !node->is(Kind::index) &&
           (node->parent->text.size() <= easy_length ||
            (node->parts.empty() && node->parent->text.size() <= 2 * easy_length)))
        node = node->parent;
    return node->text;
}

std::string on_one_line(std::string_view code) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(code, '\n')) lines.emplace_back(trimmed(line));
    return joined(lines, " ");
}

/// "Line 4 has `cell / m` where it needs `cell / n`"
std::string edits_words(const source::Edits& edits, const source::Code& code, Telling telling) {
    constexpr std::size_t max_told = 3;
    std::vector<std::string_view> phrases;
    for (const source::Edit& edit : edits) phrases.push_back(phrase_around(edit, code));
    std::ranges::sort(phrases, {}, [](std::string_view phrase) {
        return std::pair(phrase.begin(), -std::ssize(phrase));
    });
    std::vector<std::string> told;
    for (std::string_view last; const std::string_view phrase : phrases)
        if (last.empty() || !source::lies_in(phrase, last))
            told.push_back(fmt::format(fmt::runtime(telling == Telling::hint
                                                        ? "line {} has a mistake in `{}`"
                                                        : "line {} has `{}` where it needs `{}`"),
                                       code.line_of(phrase).line, on_one_line(last = phrase),
                                       on_one_line(source::edited(phrase, edits))));
    if (told.size() > max_told)
        told = {told[0], "likewise in " + counted(std::ssize(told) - 1, "more place")};
    return capitalized(joined(told, ", and "));
}

std::string sentence_for(const Fix& fix, const source::Code* code,
                         Telling telling = Telling::whole) {
    if (!fix.parts.empty())
        return fmt::format("There are two mistakes. {} And then: {}",
                           sentence_for(fix.parts[0], code, telling),
                           sentence_for(fix.parts[1], code, telling));
    fmt::dynamic_format_arg_store<fmt::format_context> terms;
    for (const std::string& term : fix.terms) terms.push_back(on_one_line(term));
    const int line = !fix.lines.empty()   ? fix.lines[0].line
                     : !fix.edits.empty() ? code->line_of(fix.edits[0].old).line
                                          : 0;
    terms.push_back(fmt::arg("line", line));
    const std::string edits = fix.edits.empty() ? "" : edits_words(fix.edits, *code, telling);
    terms.push_back(fmt::arg("edits", edits));
    std::string sentence(row_of(fix.mistake).sentence);
    if (const std::size_t mark = sentence.find('|'); mark != std::string::npos)
        sentence.erase(mark, telling == Telling::hint ? std::string::npos : 1);
    if (telling == Telling::hint && !sentence.ends_with('.') && !sentence.ends_with('}'))
        sentence += '.';
    return fmt::vformat(sentence, terms);
}

/// "passes at this shape and at 8 others"
std::string proof_words(const Proof& proof) {
    std::string text = proof.values_checked ? "passes at " : "has no findings at ";
    if (!proof.own_shape)
        text += counted(proof.others_passed, "smaller shape");
    else if (proof.others_passed == 0)
        text += "this shape";
    else
        text += "this shape and at " + counted(proof.others_passed, "other");
    return proof.failed_at.empty() ? text : text + ", though not at " + proof.failed_at;
}

} // namespace

bool changes_values(const Fix& fix) { return has_trait(fix, alters); }

bool takes_away(const Fix& fix) { return has_trait(fix, removes); }

Cause cause_for(const Fix& symptom) {
    Cause cause{.message = sentence_for(symptom, nullptr),
                .hint = sentence_for(symptom, nullptr, Telling::hint)};
    add_lines(cause, symptom.lines);
    return cause;
}

Cause cause_for(const Fix& fix, const Proof& proof, const source::Code& code,
                std::string_view subject) {
    Cause cause{fmt::format("{} With that {}, the {} {}.", sentence_for(fix, &code),
                            fix.edits.empty() ? "launch" : "edit", subject, proof_words(proof)),
                proof.failed_at.empty()};
    cause.hint = sentence_for(fix, &code, Telling::hint);
    // Where a whole line comes in, the lines that it is for say more than the one that follows it.
    const auto is_new_line = [](const source::Edit& edit) {
        return edit.old.empty() && edit.text.ends_with('\n');
    };
    for (const source::Edit& edit : fix.edits)
        if (!is_new_line(edit) && fix.edits.size() <= 2) add_lines(cause, {code.line_of(edit.old)});
    add_lines(cause, fix.lines);
    for (const source::Edit& edit : fix.edits)
        if (!is_new_line(edit) || cause.lines.empty()) add_lines(cause, {code.line_of(edit.old)});
    return cause;
}

} // namespace gridlens::diagnose
