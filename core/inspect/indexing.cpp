#include "core/inspect/indexing.hpp"

#include <algorithm>

#include "core/inspect/steps.hpp"

namespace gridlens::inspect {
namespace {

using ptx::Opcode;

/// How an integer is put together.
struct Form {
    std::optional<std::int64_t> fixed; ///< its value, if that is the same for the whole launch
    std::int64_t scale = 1;            ///< the factor of its finest term
    std::int64_t row = 0;              ///< that of its coarsest, if it has several
    bool is_product = false;

    /// In (a * 8 + b) * 4 + c it is 4: what is inside the product is a row's number.
    [[nodiscard]] std::int64_t step() const { return is_product ? scale : std::max(row, scale); }
};

Form product_of(Form one, Form other) {
    constexpr std::int64_t widest = 1 << 20;
    if (one.fixed) std::swap(one, other);
    if (one.fixed) return one;
    if (other.fixed < 1 || other.fixed > widest || one.row > widest || one.scale > widest)
        return {};
    return {{}, one.scale * *other.fixed, one.row * *other.fixed, true};
}

Form sum_of(const Form& one, const Form& other) {
    if (one.fixed || other.fixed) return one.fixed ? other : one;
    const std::int64_t scale = std::min(one.scale, other.scale);
    const std::int64_t row = std::max(one.step(), other.step());
    return {{}, scale, row > scale ? row : std::max(one.row, other.row)};
}

class Forms {
public:
    explicit Forms(const ptx::Program& program)
        : program_(program), forms_(program.register_bits.size()), assignments_(forms_.size()) {
        for (const ptx::Instruction& instruction : program.code)
            for (const ptx::Register result : instruction.results)
                assignments_[result.index] += instruction.sets_junk ? 0 : 1;
    }

    [[nodiscard]] Form of(const ptx::Operand& operand) const {
        if (const auto* held = std::get_if<ptx::Register>(&operand)) return forms_[held->index];
        if (const auto* number = std::get_if<ptx::Immediate>(&operand))
            return {static_cast<std::int64_t>(number->bits)};
        return std::get<ptx::Special>(operand).name.starts_with("%n") ? Form{0} : Form{};
    }

    void follow(const ptx::Instruction& instruction, const Step& step) {
        if (instruction.results.size() != 1 || value_count(step) == 0) return;
        const std::uint32_t result = instruction.results[0].index;
        Form form = made_by(instruction, step);
        // A loop's counter starts as a constant too.
        if (form.fixed && assignments_[result] > 1) form = {};
        if (form.fixed) form.fixed = static_cast<std::int64_t>(value_bits(step, 0, 0));
        forms_[result] = form;
    }

private:
    [[nodiscard]] Form made_by(const ptx::Instruction& instruction, const Step& step) const {
        const auto source = [&](std::size_t index) { return of(instruction.sources[index]); };
        if (instruction.accesses_memory()) {
            const auto region = ptx::region_at(program_, step.addresses[0]);
            return region && program_.regions[*region].space == Space::parameter ? Form{0} : Form{};
        }
        if (instruction.is(Opcode::mov, Opcode::cvt, Opcode::cvta)) return source(0);
        if (instruction.is(Opcode::add, Opcode::sub)) return sum_of(source(0), source(1));
        if (instruction.is(Opcode::mul)) return product_of(source(0), source(1));
        if (instruction.is(Opcode::mad)) return sum_of(product_of(source(0), source(1)), source(2));
        if (instruction.is(Opcode::shl) && source(1).fixed)
            return product_of(source(0), {std::int64_t{1} << (*source(1).fixed & 31)});
        const auto is_fixed = [&](const ptx::Operand& one) { return of(one).fixed.has_value(); };
        return std::ranges::all_of(instruction.sources, is_fixed) ? Form{0} : Form{};
    }

    const ptx::Program& program_;
    std::vector<Form> forms_;
    std::vector<int> assignments_; ///< by register: how many instructions make one
};

} // namespace

std::map<std::size_t, std::int64_t> indexed_row_bytes(const ptx::Program& program,
                                                      const BlockLog& log) {
    Forms forms(program);
    std::map<std::size_t, std::map<std::int64_t, int>> votes;
    for (const Step& step : log.steps) {
        const ptx::Instruction& instruction = program.code[step.instruction];
        if (instruction.accesses_memory() && !step.addresses.empty())
            if (const auto region = shared_region_at(program, step.addresses[0]))
                if (const std::int64_t row = forms.of(instruction.sources[0]).row; row > 0)
                    ++votes[*region][row];
        forms.follow(instruction, step);
    }
    std::map<std::size_t, std::int64_t> rows;
    for (const auto& [region, widths] : votes)
        rows[region] =
            std::ranges::max_element(widths, {}, [](auto& one) { return one.second; })->first;
    return rows;
}

ArrayShape with_rows_of(std::int64_t row_bytes, ArrayShape shape, const ptx::Region& region) {
    // Such as 2 * thread + half, which is no matrix.
    constexpr std::int64_t fewest_columns = 3;
    const std::int64_t columns = row_bytes / shape.element_bytes;
    if (region.extents.size() < 2 && columns >= fewest_columns && columns < shape.elements)
        shape.columns = columns;
    return shape;
}

} // namespace gridlens::inspect
