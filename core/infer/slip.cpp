#include "core/infer/slip.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/cpu/cpu_engine.hpp"
#include "core/engine/limits.hpp"
#include "core/infer/edits/corrections.hpp"
#include "core/infer/edits/rewrites.hpp"
#include "core/infer/inference.hpp"
#include "core/infer/random_inputs.hpp"
#include "core/infer/share.hpp"

namespace gridlens::infer {
namespace {

using edits::Edit;
using edits::Leaf;

// Effort is reckoned in nanoseconds.
constexpr double search_effort = 4e9;
constexpr double effort_of_instruction = 600, effort_of_turn = 6, effort_of_fault = 60,
                 effort_of_byte = 0.5;
constexpr int max_whole_launches = 3;
constexpr std::size_t watched_cells = 3;

/// Whether the instruction is part of a test for equality that does not end a loop. Such a test
/// singles terms out, as for a diagonal or a checkerboard.
bool is_part_of_mask(const ptx::CodeMap& code, ptx::CodeIndex at) {
    const auto unnamed = [&](ptx::CodeIndex one) {
        return code.variable_set_by(one, one) == nullptr;
    };
    return unnamed(at) && std::ranges::any_of(code.fed_by(at, unnamed), [&](ptx::CodeIndex one) {
               return code[one].is(ptx::Opcode::setp) &&
                      (code[one].has("eq") || code[one].has("ne")) && code.in_loop(one) &&
                      !edits::tests_loop(code, one);
           });
}

/// Whether the edit undoes what may well be meant: an operation, a test, a clamp, a constant term,
/// or a loop over a fixed number of terms.
bool takes_away(const ptx::CodeMap& code, const Edit& edit) {
    const ptx::Instruction& instruction = code[edit.use.at];
    if (is_part_of_mask(code, edit.use.at)) return true;
    switch (edit.kind) {
    case Edit::Kind::keep:
    case Edit::Kind::settle: return true;
    case Edit::Kind::rename: return ptx::is_floating(instruction);
    case Edit::Kind::replace:
        if (instruction.is(ptx::Opcode::min, ptx::Opcode::max)) return true;
        if (ptx::is_floating(instruction)) return !instruction.is(ptx::Opcode::mov);
        return code.number_in(edit.use) && edit.leaf.kind != Leaf::Kind::number &&
               edits::tests_loop(code, edit.use.at);
    default: return false;
    }
}

constexpr double turns_in_a_product =
    25; ///< what a turn with a tensor core's instruction counts as

bool reaches_a_test(const ptx::CodeMap& code, const Edit& edit) {
    const auto computes = [&](ptx::CodeIndex at) { return !code[at].accesses_memory(); };
    return std::ranges::any_of(code.fed_by(edit.use.at, computes), [&](ptx::CodeIndex at) {
        return code[at].is(ptx::Opcode::setp, ptx::Opcode::min, ptx::Opcode::max);
    });
}

/// The likeliest first. Where tests may make a mask, they must stay as they are.
std::vector<edits::Rewrite> small_changes(const ptx::CodeMap& code, bool may_be_masked) {
    std::vector<edits::Rewrite> changes = edits::rewrites_of(code);
    std::vector<edits::Tier> tiers = edits::other_corrections(code);
    tiers.insert(tiers.begin(), edits::likely_corrections(code));
    tiers.insert(tiers.begin() + 2, edits::size_pairs(code));
    for (const edits::Correction& correction : std::views::join(tiers))
        if (std::ranges::none_of(correction, [&](const Edit& edit) {
                return takes_away(code, edit) || (may_be_masked && reaches_a_test(code, edit));
            }))
            changes.push_back({correction.front().use.at,
                               [correction, &code] { return edits::corrected(code, correction); }});
    return changes;
}

/// A product that the run may be meant for.
struct Suspect {
    const Reading& reading;
    Run shaped;
    Formula formula;
    std::map<std::int64_t, std::vector<double>> addends; ///< by element, as they are needed

    bool holds(std::span<const std::byte> output, std::int64_t element) {
        const Layout& layout = shaped.launch.buffers[formula.output.buffer].layout;
        const auto [known, added] = addends.try_emplace(element);
        if (added) known->second = addends_at(shaped, formula, layout.cell_at(element));
        return is_sum(shaped, formula, load_number(layout.type, output, element), known->second);
    }
};

class SlipSearch {
public:
    SlipSearch(const Run& run, Engine& engine, const Control& control)
        : run_(run), engine_(engine), control_(control), output_(*run.launch.output) {}

    std::optional<Slip> among(std::vector<Suspect> suspects) {
        watch_a_block(suspects.front());
        if (watched_.empty()) return std::nullopt;
        // Many a wrong change loops for ever, but a right one may loop far longer than the mistake
        // did.
        const std::uint64_t turns =
            try_block(*run_.program, default_step_budget(run_.launch)).turns;
        const auto budget =
            3 * turns + 2 * static_cast<std::uint64_t>(terms_of(suspects.front().formula));

        const ptx::CodeMap code(*run_.program);
        for (const edits::Rewrite& change :
             small_changes(code, !treats_cells_alike(suspects.front().formula))) {
            if (effort_ > search_effort || whole_launches_ == max_whole_launches) break;
            const ptx::Program changed = change.program();
            const cpu::BlockTrial trial = try_block(changed, budget);
            for (Suspect& suspect : suspects) {
                const auto holds = [&](std::int64_t element) {
                    return suspect.holds(trial.output.span(), element);
                };
                if (!trial.output.empty() && std::ranges::all_of(watched_, holds) &&
                    computes(changed, suspect.reading, budget))
                    return Slip{suspect.reading,
                                run_.program->source_line(code[change.at].location)};
            }
        }
        return std::nullopt;
    }

private:
    /// The last block with a wrong cell, since the first hides what is wrong about blockIdx.
    void watch_a_block(Suspect& likeliest) {
        const BufferTrace& after = run_.trace.buffers[output_];
        std::vector<std::int64_t> sample = sample_written(run_, output_, screened_cells);
        std::erase_if(sample, [&](std::int64_t element) {
            return likeliest.holds(after.content.span(), element);
        });
        if (sample.empty()) return;
        const auto block_of = [&](std::int64_t element) {
            return after.lowest_writer[static_cast<std::size_t>(element)] /
                   run_.launch.block.count();
        };
        std::ranges::sort(sample, std::greater{}, block_of);
        block_ = block_of(sample.front());
        for (const std::int64_t element : sample)
            if (block_of(element) == block_ && watched_.size() < watched_cells)
                watched_.push_back(element);
    }

    /// With -1 throughout one factor and 1 throughout the other, a cell holds minus its number of
    /// terms. In a mask, a triangle or a stencil, those differ.
    [[nodiscard]] bool treats_cells_alike(const Formula& product) const {
        Launch launch = run_.launch;
        const auto fill = [&](std::size_t buffer, double value) {
            fill_cells(launch.buffers[buffer], value);
        };
        fill(output_, 0);
        fill(product.terms[0].factors[0].buffer, product.terms[0].coefficient < 0 ? 1 : -1);
        fill(product.terms[0].factors[1].buffer, 1);
        const Trace trace = engine_.run(*run_.program, launch, {.variables = false}, control_);
        const BufferTrace& after = trace.buffers[output_];
        double least = HUGE_VAL, most = -HUGE_VAL;
        for (std::int64_t element = 0; element < std::ssize(after.writes); ++element) {
            if (after.writes[static_cast<std::size_t>(element)] == 0) continue;
            const double value =
                load_element(launch.buffers[output_].layout.type, after.content.span(), element);
            least = std::min(least, value);
            most = std::max(most, value);
        }
        // A read outside a buffer is a term less.
        const bool strays =
            std::ranges::count(trace.faults, FindingKind::out_of_bounds_read, &Fault::kind) > 0;
        return least < 0 && (least == most || (strays && most <= 0));
    }

    cpu::BlockTrial try_block(const ptx::Program& program, std::uint64_t budget) {
        cpu::BlockTrial trial;
        try {
            trial = cpu::try_block(program, run_.launch, block_, budget, control_);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): a change may make no sense
        }
        const bool is_warp_wide =
            std::ranges::any_of(program.code, &ptx::Instruction::is_warp_wide);
        effort_ +=
            effort_of_instruction * static_cast<double>(program.code.size()) +
            effort_of_turn * (is_warp_wide ? turns_in_a_product : 1) *
                static_cast<double>(trial.turns) *
                static_cast<double>(run_.launch.block.count() + 64) +
            effort_of_fault * static_cast<double>(trial.faults) +
            effort_of_byte * static_cast<double>(run_.launch.buffers[output_].content.size());
        return trial;
    }

    /// A change can also take a term away by having it read from where there is nothing.
    [[nodiscard]] bool finds_other_zeros(const Trace& mended) const {
        const auto is_new = [&](const Fault& fault) {
            return fault.buffer && std::ranges::none_of(run_.trace.faults, [&](const Fault& old) {
                       return old.kind == fault.kind && old.buffer == fault.buffer;
                   });
        };
        const auto is_read_only_now = [&](std::uint8_t marks) {
            return (marks & (mark::read | mark::atomic)) == mark::read;
        };
        return std::ranges::any_of(mended.faults, is_new) ||
               (!was_read(run_.trace, output_) &&
                std::ranges::any_of(mended.buffers[output_].marks, is_read_only_now));
    }

    bool computes(const ptx::Program& changed, const Reading& reading, std::uint64_t block_budget) {
        constexpr std::uint64_t spare = 16; // other blocks may have more to do
        ++whole_launches_;
        Run mended = run_;
        mended.trace =
            engine_.run(changed, run_.launch,
                        {.variables = false, .step_budget = spare * block_budget}, control_);
        if (mended.trace.cut_short || !writes_within(run_.trace.buffers[output_].writes,
                                                     mended.trace.buffers[output_].writes))
            return false;
        return !finds_other_zeros(mended.trace) && fits_whole(judged_by(mended, reading, control_));
    }

    const Run& run_;
    Engine& engine_;
    const Control& control_;
    std::size_t output_;
    std::int64_t block_ = 0;
    std::vector<std::int64_t> watched_; ///< elements of the output that the block writes
    double effort_ = 0;
    int whole_launches_ = 0;
};

} // namespace

std::optional<Slip> find_slip(const Run& run, std::span<const Reading> products, Engine& engine,
                              const Control& control) {
    std::vector<Suspect> suspects;
    for (const Reading& reading : products) {
        Run shaped = reshaped(run, reading.layouts);
        Formula formula = bind_formula({reading.formula}, shaped.launch.buffers, {});
        if (is_whole_product(shaped, formula))
            suspects.push_back({reading, std::move(shaped), std::move(formula)});
    }
    return suspects.empty() ? std::nullopt
                            : SlipSearch(run, engine, control).among(std::move(suspects));
}

} // namespace gridlens::infer
