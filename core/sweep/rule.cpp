#include "core/sweep/rule.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/sweep/sizes.hpp"

namespace gridlens {
namespace {

constexpr std::size_t max_clauses = 3;
constexpr std::size_t max_freedom = 3;

using Shapes = std::vector<const Shape*>;
using Measure = std::function<std::int64_t(const Shape&)>;

struct Clause {
    std::string text;
    std::string opposite;
    std::function<bool(const Shape&)> holds;
    /// How easily it fits by chance: 0 for equal sizes, 2 for a product or a number of tiles.
    std::size_t freedom = 1;
};

struct Sample {
    Shapes passes;
    Shapes failures;
};

/// The clauses that a rule may use, the plainest first.
class Vocabulary {
public:
    Vocabulary(std::span<const std::string> sizes, const Sample& sample,
               std::span<const std::int64_t> edges, std::span<const Size> fixed)
        : sizes_(sizes), sample_(sample) {
        std::set<std::int64_t> tiles(edges.begin(), edges.end());
        for (std::int64_t tile = 2; tile <= 256; tile *= 2) tiles.insert(tile);
        tiles.insert(3);

        each_pair([&](std::size_t a, std::size_t b) { add_equality(a, b); });
        for (std::size_t a = 0; a < sizes.size(); ++a)
            for (const Size& other : fixed) add_equality(a, other);
        for (Clause& clause : clauses) clause.freedom = 0;

        // Where a fixed size has the value of a tile, the tile is the likelier reason.
        for (std::size_t a = 0; a < sizes.size(); ++a)
            for (const Size& other : fixed)
                if (!tiles.contains(other.value)) add_order(a, other);
        for (std::size_t a = 0; a < sizes.size(); ++a) {
            const Measure size = [a](const Shape& shape) { return shape[a]; };
            for (const std::int64_t tile : tiles) add_multiple(sizes[a], size, tile);
        }
        for (std::size_t a = 0; a < sizes.size(); ++a) add_size(a);
        each_pair([&](std::size_t a, std::size_t b) { add_order(a, b), add_order(b, a); });

        const std::size_t plain = clauses.size();
        each_pair([&](std::size_t a, std::size_t b) {
            const std::string name = fmt::format("{} * {}", sizes[a], sizes[b]);
            const Measure product = [a, b](const Shape& shape) { return shape[a] * shape[b]; };
            add_bounds(name, product);
            for (const std::int64_t tile : tiles) {
                add_multiple(name, product, tile);
                add_tile_counts(a, b, tile);
            }
        });
        for (Clause& clause : std::span(clauses).subspan(plain)) clause.freedom = 2;
    }

    std::vector<Clause> clauses;

private:
    void each_pair(const std::function<void(std::size_t, std::size_t)>& visit) const {
        for (std::size_t a = 0; a < sizes_.size(); ++a)
            for (std::size_t b = a + 1; b < sizes_.size(); ++b) visit(a, b);
    }

    void add_relation(const std::string& left, std::string_view is, std::string_view is_not,
                      const std::string& right, std::function<bool(const Shape&)> holds) {
        clauses.push_back({fmt::format("{} {} {}", left, is, right),
                           fmt::format("{} {} {}", left, is_not, right), std::move(holds)});
    }

    void add_equality(std::size_t a, std::size_t b) {
        add_relation(sizes_[a], "=", "differs from", sizes_[b],
                     [=](const Shape& shape) { return shape[a] == shape[b]; });
    }

    void add_order(std::size_t a, std::size_t b) {
        add_relation(sizes_[a], "<=", ">", sizes_[b],
                     [=](const Shape& shape) { return shape[a] <= shape[b]; });
        add_relation(sizes_[a], "is a multiple of", "is not a multiple of", sizes_[b],
                     [=](const Shape& shape) { return shape[a] % shape[b] == 0; });
    }

    void add_equality(std::size_t a, const Size& fixed) {
        add_relation(sizes_[a], "=", "differs from", fixed.name,
                     [a, value = fixed.value](const Shape& shape) { return shape[a] == value; });
    }

    void add_order(std::size_t a, const Size& fixed) {
        const std::int64_t value = fixed.value;
        add_relation(sizes_[a], "<=", ">", fixed.name,
                     [=](const Shape& shape) { return shape[a] <= value; });
        add_relation(sizes_[a], ">=", "<", fixed.name,
                     [=](const Shape& shape) { return shape[a] >= value; });
    }

    void add_multiple(const std::string& name, const Measure& measure, std::int64_t tile) {
        add_relation(name, "is a multiple of", "is not a multiple of", std::to_string(tile),
                     [=](const Shape& shape) { return measure(shape) % tile == 0; });
    }

    void add_size(std::size_t a) {
        add_bounds(sizes_[a], [a](const Shape& shape) { return shape[a]; });
        add_relation(sizes_[a], "is", "is not", "a power of two", [a](const Shape& shape) {
            return std::has_single_bit(static_cast<std::uint64_t>(shape[a]));
        });
    }

    /// The only bounds that can fit are the extremes of the shapes that pass.
    void add_bounds(const std::string& name, const Measure& measure) {
        std::set<std::int64_t> values;
        for (const Shape* shape : sample_.passes) values.insert(measure(*shape));
        const std::int64_t least = *values.begin();
        std::int64_t most = *values.rbegin();
        // A limit is more likely the next power of two, if no shape that ran tells the two apart.
        const auto round = static_cast<std::int64_t>(std::bit_ceil(std::uint64_t(most)));
        if (std::ranges::none_of(sample_.failures, [&](const Shape* shape) {
                return measure(*shape) > most && measure(*shape) <= round;
            }))
            most = round;
        add_relation(name, most == 1 ? "=" : "<=", ">", std::to_string(most),
                     [=](const Shape& shape) { return measure(shape) <= most; });
        add_relation(name, ">=", "<", std::to_string(least),
                     [=](const Shape& shape) { return measure(shape) >= least; });
    }

    void add_tile_counts(std::size_t a, std::size_t b, std::int64_t tile) {
        const auto name = [&](std::size_t size) {
            return fmt::format("cdiv({}, {})", sizes_[size], tile);
        };
        const auto excess = [=](const Shape& shape) {
            return cdiv(shape[a], tile) - cdiv(shape[b], tile);
        };
        add_relation(name(a), "=", "differs from", name(b),
                     [=](const Shape& shape) { return excess(shape) == 0; });
        add_relation(name(a), "<=", ">", name(b),
                     [=](const Shape& shape) { return excess(shape) <= 0; });
        add_relation(name(b), "<=", ">", name(a),
                     [=](const Shape& shape) { return excess(shape) >= 0; });
    }

    std::span<const std::string> sizes_;
    const Sample& sample_;
};

struct Fit {
    std::vector<std::string> texts;
    std::size_t unexplained = 0; ///< shapes outside that meet every clause all the same
    std::size_t freedom = 0;     ///< of all its clauses
    bool contrived = false;      ///< too involved, or drawn round too few shapes, to mean much

    [[nodiscard]] bool exact() const { return unexplained == 0 && !contrived; }
};

using Conjunction = std::vector<const Clause*>;

std::size_t admitted(const Conjunction& clauses, const Shapes& shapes) {
    return static_cast<std::size_t>(std::ranges::count_if(shapes, [&](const Shape* shape) {
        return std::ranges::all_of(clauses, [&](const Clause* one) { return one->holds(*shape); });
    }));
}

/// Clauses that all shapes `inside` meet, chosen greedily to shut out the shapes `outside`.
Fit separate(const std::vector<Clause>& clauses, const Shapes& inside, const Shapes& outside) {
    Conjunction usable;
    for (const Clause& clause : clauses)
        if (std::ranges::all_of(inside, [&](const Shape* shape) { return clause.holds(*shape); }))
            usable.push_back(&clause);
    Conjunction chosen;
    for (Shapes left = outside;
         !left.empty() && !usable.empty() && chosen.size() < 2 * max_clauses;) {
        const Clause* best =
            std::ranges::min(usable, {}, [&](const Clause* one) { return admitted({one}, left); });
        if (std::erase_if(left, [&](const Shape* shape) { return !best->holds(*shape); }) == 0)
            break;
        chosen.push_back(best);
    }
    // Later choices can make an early one needless. The least plain go first.
    std::ranges::sort(chosen);
    for (std::size_t index = chosen.size(); index-- > 0;) {
        Conjunction fewer = chosen;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
        if (admitted(fewer, outside) == admitted(chosen, outside)) chosen = fewer;
    }
    while (chosen.size() > max_clauses) chosen.pop_back();
    Fit fit{.unexplained = admitted(chosen, outside)};
    for (const Clause* clause : chosen) {
        fit.texts.push_back(clause->text);
        fit.freedom += clause->freedom;
    }
    fit.contrived = fit.freedom > max_freedom || inside.size() + 1 < 2 * fit.freedom;
    return fit;
}

/// A greedy choice goes for the tightest clause, which is seldom the plainest. So the freer clauses
/// are used only if they give a simpler rule.
Fit simplest(std::vector<Clause> clauses, const Shapes& inside, const Shapes& outside) {
    Fit best = separate(clauses, inside, outside);
    for (const std::size_t most : {std::size_t{1}, std::size_t{0}}) {
        std::erase_if(clauses, [&](const Clause& clause) { return clause.freedom > most; });
        const Fit fit = separate(clauses, inside, outside);
        if (fit.exact() && (!best.exact() || fit.freedom <= best.freedom)) best = fit;
    }
    return best;
}

std::vector<Clause> opposites(const std::vector<Clause>& clauses) {
    std::vector<Clause> result;
    result.reserve(clauses.size());
    for (const Clause& clause : clauses)
        result.push_back({clause.opposite, clause.text, std::not_fn(clause.holds), clause.freedom});
    return result;
}

std::string worded(std::string_view start, const Fit& fit) {
    return fmt::format("{} {}", start, fmt::join(fit.texts, " and "));
}

/// A rule that tells every pass from every failure.
std::optional<std::string> exact_rule(const std::vector<Clause>& clauses, const Sample& sample) {
    const Fit passing = simplest(clauses, sample.passes, sample.failures);
    const Fit failing = simplest(opposites(clauses), sample.failures, sample.passes);
    // "fails when N > 1024" reads better than its opposite, and "passes only when M = N" likewise.
    const bool limit = failing.texts.size() == 1 && failing.texts[0].find('>') != std::string::npos;
    if (failing.exact() &&
        (limit || !passing.exact() || failing.texts.size() < passing.texts.size()))
        return worded("fails when", failing);
    if (passing.exact()) return worded("passes only when", passing);
    return std::nullopt;
}

Sample without_ones(Sample sample) {
    const auto degenerate = [](const Shape* shape) { return std::ranges::count(*shape, 1) > 0; };
    std::erase_if(sample.passes, degenerate);
    std::erase_if(sample.failures, degenerate);
    return sample;
}

} // namespace

std::string find_rule(std::span<const std::string> sizes, std::span<const ShapeResult> results,
                      std::span<const std::int64_t> edges, std::span<const Size> fixed) {
    Sample sample;
    for (const ShapeResult& result : results) {
        if (result.has_no_finding()) sample.passes.push_back(&result.shape);
        if (result.outcome == ShapeOutcome::fail) sample.failures.push_back(&result.shape);
    }
    if (sample.failures.empty()) return {};
    if (sample.passes.empty()) return "fails at every shape";
    const Vocabulary all(sizes, sample, edges, fixed);
    if (const auto rule = exact_rule(all.clauses, sample)) return *rule;

    // A size of 1 hides many a wrong stride, and so spoils a rule that holds everywhere else.
    const Sample proper = without_ones(sample);
    if (proper.passes.empty()) return "passes only when some size is 1";
    if (proper.failures.empty()) return "fails only when some size is 1";
    if (const auto rule = exact_rule(Vocabulary(sizes, proper, edges, fixed).clauses, proper))
        return *rule + " (leaving aside shapes with a size of 1)";

    const Fit partial = separate(all.clauses, sample.passes, sample.failures);
    if (partial.contrived || partial.unexplained * 4 > sample.failures.size()) return {};
    return worded("passes only when", partial) + ", and not always then";
}

} // namespace gridlens
