#include "core/diagnose/clues.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/diagnose/slice.hpp"
#include "core/diagnose/symptoms.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::diagnose {
namespace {

using Nodes = std::vector<const Node*>;

constexpr std::size_t max_nodes = 1500, max_leads = 8;
constexpr double cost_of_no_lead = 3.5;
constexpr double cost_of_indirect_lead = 1;
constexpr std::int64_t max_followed_threads = 1 << 14;
constexpr int max_aliases = 6;

Nodes nodes_of(const Suspect& suspect) {
    Nodes all;
    for (const source::Definition* definition : suspect.definitions)
        for (const Node* root : definition->roots)
            std::ranges::copy(nodes_in(*root), std::back_inserter(all));
    return all;
}

const Run* small_run_of(const Suspect& suspect) {
    const Site* screen = suspect.trials.screen();
    if (suspect.run == nullptr || screen == nullptr || screen->corner ||
        screen->task->of.launch.text != suspect.trials.task.of.launch.text)
        return suspect.run;
    for (const Run& run : screen->unchanged->execution->launches)
        if (run.origin.where == suspect.run->origin.where && !run.is_sketch()) return &run;
    return suspect.run;
}

/// With its numbers left out, so that the turns of an unrolled loop are alike.
std::string pattern_of(const Node& statement) {
    std::string pattern;
    for (const source::Token& token : source::tokenize(statement.text))
        if (token.kind != source::Token::Kind::number) pattern += token.text;
    return pattern;
}

/// The initial value of a variable that keeps it; of any other node, itself.
const Node& seen_through(const Node& node) {
    const Variable* variable = node.variable;
    const Node* value = variable != nullptr ? source::initial_value(*variable) : nullptr;
    const bool is_constant =
        value != nullptr && std::ranges::none_of(variable->mentions, [](const Node* mention) {
            return is_target(*mention);
        });
    return *(is_constant ? value : &node);
}

bool only_shapes_launches(const Variable& variable, int depth) {
    return std::ranges::all_of(variable.mentions, [&](const Node* mention) {
        for (const Node* list = mention->within(Kind::list); list != nullptr;
             list = list->parent->within(Kind::list))
            if (list->parent->is(Kind::call) && list->parent->parts.size() == 3)
                return list == list->parent->parts[2];
        const Node* user = mention->within(Kind::declarator);
        return user != nullptr && depth > 0 && user->parts.size() == 1 &&
               only_shapes_launches(*user->variable, depth - 1);
    });
}

void add_summands(const Node& sum, Nodes& summands) {
    const Node* bare = &ungrouped(sum);
    while (bare->is(Kind::cast)) bare = &ungrouped((*bare)[0]);
    const Node& value = seen_through(*bare);
    if (bare->is_operation("+") || bare->is(Kind::index)) {
        add_summands((*bare)[0], summands);
        add_summands((*bare)[1], summands);
    } else if (bare->is(Kind::unary) && source::is_one_of(bare->word, "*", "&")) {
        add_summands((*bare)[0], summands);
    } else if (bare->sort != Sort::pointer) {
        summands.push_back(bare);
    } else if (&value != bare) {
        add_summands(value, summands);
    }
}

} // namespace

Clues::Clues(const source::Code& source, const Suspect& whose, const Control& control)
    : code(source), suspect(whose), small(small_run_of(whose)), all_nodes(nodes_of(whose)),
      terms(code, suspect, all_nodes), control_(control) {
    if (small != nullptr && !suspect.in_host) {
        for (const LaunchArgument& argument : arguments_of(*small->program, small->launch))
            if (argument.is_integer())
                arguments_[argument.parameter->name] = argument.integer;
            else if (const auto buffer = argument.buffer(small->launch))
                buffers_[argument.parameter->name] = suspect.run->launch.buffers[*buffer].name;
    }
    if (!all_nodes.empty()) choose_nodes();
}

std::string_view Clues::memory_behind(const Node& pointer) const {
    if (pointer.is(Kind::index) && buffers_.contains(pointer[0].text))
        return buffers_.find(pointer[0].text)->second;
    const Variable* variable = base_of(pointer);
    for (int depth = 0; variable != nullptr && depth < max_aliases; ++depth) {
        const Node* value = source::initial_value(*variable);
        if (value == nullptr || base_of(*value) == nullptr) {
            const auto buffer = buffers_.find(variable->name);
            return buffer == buffers_.end() ? variable->name : buffer->second;
        }
        variable = base_of(*value);
    }
    return {};
}

Nodes Clues::accesses_to(std::string_view memory) const {
    Nodes found;
    for (const Node* node : all_nodes)
        if ((node->is(Kind::index) || (node->is(Kind::unary) && node->word == "*")) &&
            !node->is_part(0, Kind::index) && memory_behind(*node) == memory)
            found.push_back(node);
    return found;
}

Nodes Clues::accesses_of(const Fault& fault) const {
    Nodes found = accesses_to(fault.memory);
    const std::string_view line = code.line_at(fault.party.where);
    std::erase_if(found, [&](const Node* node) {
        return line.empty() || !source::lies_in(line, code.lines_around(statement_of(*node).text));
    });
    return found;
}

Nodes Clues::statements_on(const SourceLine& where) const {
    const std::string_view line = code.line_at(where);
    Nodes found;
    for (const Node* node : all_nodes)
        if (node->is(Kind::declaration, Kind::action, Kind::jump) && !line.empty() &&
            node->text.begin() < line.end() && node->text.end() > line.begin())
            found.push_back(node);
    return found;
}

std::vector<Nodes> Clues::leads_in_kernel() const {
    using enum FindingKind;
    const Run& run = *suspect.run;
    std::vector<Nodes> leads;
    for (const Finding& finding : run.report.findings) {
        if (finding.kind == wrong_value || leads.size() == max_leads) continue;
        const bool strays = finding.fault && !finding.other && finding.kind != uninitialized_read;
        Nodes lead = strays ? accesses_of(*finding.fault) : accesses_to(finding.memory);
        // What goes through a call, a macro or a fragment has no subscript to go by.
        if (lead.empty() || (finding.fault && accesses_of(*finding.fault).empty()))
            std::ranges::copy(statements_on(finding.where), std::back_inserter(lead));
        for (const Node* node : all_nodes)
            if (!strays && node->is_part(1, Kind::call) &&
                std::ranges::any_of(node->parts, [&](const Node* argument) {
                    return argument->sort == Sort::pointer &&
                           memory_behind(*argument) == finding.memory;
                }))
                lead.push_back(node->parent);
        if (finding.kind != timeout && finding.kind != barrier_divergence && !lead.empty())
            leads.push_back(std::move(lead));
    }
    if (!leads.empty() || small->launch.threads() > max_followed_threads) return leads;
    Nodes lead;
    for (const SourceLine& where : lines_of_misfeed(*small, control_))
        std::ranges::copy(statements_on(where), std::back_inserter(lead));
    if (!lead.empty()) leads.push_back(std::move(lead));
    return leads;
}

std::vector<Nodes> Clues::leads_in_host() const {
    Nodes lead;
    const auto add = [&](const SourceLine& where) {
        std::ranges::copy(statements_on(where), std::back_inserter(lead));
    };
    for (const Finding& finding : suspect.execution.host.findings) {
        add(finding.where);
        add(finding.other.value_or(SourceLine{}));
    }
    for (const Run& run : suspect.execution.launches) add(run.origin.where);
    return {lead};
}

/// A program whose sizes or data are changed may well pass, but it is another program.
bool Clues::states_the_problem(const Node& node) const {
    const Node* declarator = node.within(Kind::declarator, Kind::function);
    if (node.sort == Sort::real) return true;
    if (declarator == nullptr || !declarator->is(Kind::declarator)) return false;
    if (declarator->sort == Sort::real || declarator->parts.size() > 1) return true;
    if (declarator->parts.back()->is(Kind::list))
        return !declarator->parent->word.ends_with("dim3");
    return declarator->sort == Sort::integer &&
           std::ranges::none_of(
               nodes_in(*declarator),
               [](const Node* part) { return part->is(Kind::name, Kind::size_of); }) &&
           !only_shapes_launches(*declarator->variable, max_aliases);
}

/// A test can keep threads from a wait that never ends, or from a misaligned access, but it does
/// not mend either, unless it is about alignment.
bool Clues::only_switches_off(const Node& node) const {
    const Node& statement = statement_of(node);
    if (!statement.is(Kind::loop, Kind::branch)) return false;
    const Node& test = statement[statement.is(Kind::loop) ? 1 : 0];
    if (suspect.found(FindingKind::timeout))
        return std::ranges::any_of(nodes_in(test),
                                   [](const Node* part) { return part->is(Kind::call); });
    return suspect.found_only(FindingKind::misaligned) &&
           std::ranges::none_of(nodes_in(test),
                                [](const Node* part) { return part->is_operation("%", "&"); });
}

/// Below zero for what is seldom right, and above it for what is seldom wrong.
double Clues::plainness(const Node& node) const {
    const auto measure = [&](const Node& operand) {
        const std::optional<Term> term = terms.of(operand);
        return term && term->sort == Sort::integer ? term->measure : Term::Measure::unknown;
    };
    for (const Node* product : {&node, node.parent})
        if (product != nullptr && product->is_operation("*") &&
            measure((*product)[0]) == Term::Measure::position &&
            measure((*product)[1]) == Term::Measure::position)
            return -1.5;
    const Node& statement = statement_of(node);
    if (statement.text.starts_with("static_assert")) return cost_of_no_lead;
    // A loop's head that tests and steps its own counter.
    const Node* loop = statement.is_part(2, Kind::loop) ? statement.parent : &statement;
    if (!loop->is(Kind::loop) || !(*loop)[0].is(Kind::declaration)) return 0;
    const Node& named =
        node.is(Kind::unary, Kind::assignment) && source::is_one_of(node.word, "++", "+=") ? node[0]
                                                                                           : node;
    const bool is_alone =
        is_target(named) || named.is_part(0, Kind::binary) == named.parent->is_comparison();
    return named.variable == (*loop)[0][0].variable && is_alone && (*loop)[1].word != ">" ? 3 : 0;
}

void Clues::choose_nodes() {
    std::vector<Slice> slices;
    for (const Nodes& lead : suspect.in_host ? leads_in_host() : leads_in_kernel()) {
        slices.emplace_back(all_nodes);
        for (const Node* node : lead | std::views::take(max_nodes / 10)) slices.back().add(*node);
    }
    std::set<const Node*> named;
    for (const Report* report :
         suspect.in_host ? suspect.execution.reports() : std::vector<const Report*>{})
        for (const Finding& finding : report->findings)
            for (const SourceLine& where :
                 {finding.where,
                  finding.other.value_or(suspect.run ? suspect.run->origin.where : SourceLine{})})
                std::ranges::copy(statements_on(where), std::inserter(named, named.end()));
    std::map<std::string, int> patterns;
    int repeats = 0;
    for (const Node* node : all_nodes) {
        if (node->is_statement())
            repeats = node->is(Kind::action, Kind::declaration) ? patterns[pattern_of(*node)]++ : 0;
        const auto missed =
            std::ranges::count_if(slices, [&](const Slice& slice) { return !slice.has(*node); });
        if (suspect.in_host ? missed > 0 || states_the_problem(*node) : only_switches_off(*node))
            continue;
        double distance = plainness(*node) + std::log1p(std::max(repeats - 2, 0));
        if (missed > 0)
            distance += cost_of_no_lead * static_cast<double>(missed + 1) /
                        static_cast<double>(slices.size() + 1);
        if (suspect.in_host && !named.contains(&statement_of(*node)))
            distance += cost_of_indirect_lead;
        distances_[node] = distance;
        nodes_.push_back(node);
    }
    if (nodes_.size() <= max_nodes) return;
    std::ranges::stable_sort(nodes_, {}, [&](const Node* node) { return distances_[node]; });
    nodes_.resize(max_nodes);
}

double Clues::distance(const Node& node) const {
    const auto known = distances_.find(&node);
    return known == distances_.end() ? cost_of_no_lead : known->second;
}

std::optional<std::int64_t> Clues::value_of(const Node& node) const {
    if (const auto argument = arguments_.find(node.text); argument != arguments_.end())
        return argument->second;
    if (node.is(Kind::group)) return value_of(node[0]);
    if (const Node& value = seen_through(node); &value != &node) return value_of(value);
    if (!node.is_operation("+", "-", "*")) return number_in(node);
    const auto left = value_of(node[0]), right = value_of(node[1]);
    if (!left || !right || std::max(std::abs(*left), std::abs(*right)) > INT32_MAX)
        return std::nullopt;
    return node.word == "+" ? *left + *right : node.word == "-" ? *left - *right : *left * *right;
}

std::optional<std::int64_t> Clues::value_of(const Term& term) const {
    if (const auto argument = arguments_.find(term.text); argument != arguments_.end())
        return argument->second;
    const Node* value = term.variable != nullptr ? source::initial_value(*term.variable) : nullptr;
    return value != nullptr ? value_of(*value) : std::nullopt;
}

RowAndColumn taken_apart(const Clues& clues, const Node& access) {
    Nodes summands;
    add_summands(access, summands);
    const auto is_stride = [&](const Node& factor) {
        const std::optional<Term> term = clues.terms.of(ungrouped(factor));
        return term && term->is_size() && term->origin != Term::Origin::built_in;
    };
    const auto stride_side = [&](const Node& summand) -> std::optional<std::size_t> {
        if (!summand.is_operation("*") || is_stride(summand[0]) == is_stride(summand[1]))
            return summand.is_operation("*") && is_stride(summand[1]) ? std::optional(1)
                                                                      : std::nullopt;
        return is_stride(summand[0]) ? 0 : 1;
    };
    // A lone name may stand for the whole address.
    if (summands.size() == 1) {
        Nodes inner;
        add_summands(seen_through(*summands[0]), inner);
        if (std::ranges::any_of(inner,
                                [&](const Node* one) { return stride_side(*one).has_value(); }))
            summands = inner;
    }
    RowAndColumn parts;
    for (const Node* summand : summands) {
        const source::Spelling spelling = spelling_of(*summand);
        if (const auto side = stride_side(*summand); side && parts.stride == nullptr) {
            parts.stride = &ungrouped((*summand)[*side]);
            parts.row = spelling_of(ungrouped((*summand)[1 - *side]));
        } else
            parts.column = parts.column ? operation(*parts.column, "+", spelling) : spelling;
    }
    return parts;
}

} // namespace gridlens::diagnose
