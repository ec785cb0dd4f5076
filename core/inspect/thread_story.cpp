#include "core/inspect/thread_story.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "core/inspect/registers.hpp"
#include "core/inspect/steps.hpp"

namespace gridlens::inspect {
namespace {

constexpr std::size_t longest_story = 20'000, most_values_of_variable = 256;

const ptx::Parameter* parameter_at(const std::vector<ptx::Parameter>& parameters,
                                   std::int64_t byte_offset) {
    for (const ptx::Parameter& parameter : parameters) {
        if (const auto* member = parameter_at(parameter.members, byte_offset)) return member;
        if (parameter.byte_offset == byte_offset) return &parameter;
    }
    return nullptr;
}

/// The compiler may move floats as plain bits, and then only the buffer knows better.
std::string_view type_moved(const ptx::Instruction& instruction, const Launch& launch,
                            const Place& place) {
    const std::string_view type = instruction.type();
    if (!place.buffer || ptx::bits_of(type) != 8 * place.element_bytes) return type;
    const ElementType held = launch.buffers[*place.buffer].layout.type;
    const auto* real = std::ranges::find(real_types, held, &RealType::element);
    return real == real_types.end() ? type : real->ptx;
}

std::string values_moved(std::string_view type, const Step& step, std::size_t slot) {
    std::vector<std::string> values;
    for (std::size_t number = 0; number < value_count(step); ++number) {
        const std::uint64_t bits = value_bits(step, number, slot);
        values.push_back(
            type[0] == 'f' ? fmt::format("{:.6g}", number_in(type, bits))
                           : fmt::to_string(sign_extended(bits, std::min(ptx::bits_of(type), 64))));
    }
    return fmt::to_string(fmt::join(values, ", "));
}

Access::Kind kind_of(const ptx::Instruction& instruction) {
    if (instruction.is(ptx::Opcode::ld)) return Access::Kind::read;
    return instruction.is(ptx::Opcode::st) ? Access::Kind::write : Access::Kind::atomic;
}

class StoryTeller {
public:
    StoryTeller(const ptx::Program& program, const Launch& launch, const BlockLog& log)
        : program_(program), launch_(launch), log_(log), registers_(program, launch) {}

    ThreadStory tell(std::uint16_t thread, const Control& control) && {
        log_.for_each_step(
            [&](std::size_t now, const Step& step) {
                story_.truncated =
                    story_.accesses.size() + story_.assignments.size() >= longest_story;
                const auto found = std::ranges::lower_bound(step.threads, thread);
                if (story_.truncated || found == step.threads.end() || *found != thread) return;
                now_ = now;
                follow(step, static_cast<std::size_t>(found - step.threads.begin()));
            },
            control);
        story_.truncated |= log_.truncated && !ended_;
        return std::move(story_);
    }

private:
    void follow(const Step& step, std::size_t slot) {
        const ptx::Instruction& instruction = program_.code[step.instruction];
        ended_ = instruction.is(ptx::Opcode::exit);
        if (instruction.accesses_memory()) {
            access(instruction, step, slot);
        } else if (const auto variable = registers_.assigned_by(instruction)) {
            assign(instruction, *variable, static_cast<std::int64_t>(value_bits(step, 0, slot)));
        } else {
            const std::size_t results = std::min(instruction.results.size(), value_count(step));
            for (std::size_t which = 0; which < results; ++which)
                registers_.compute(instruction, which, value_bits(step, which, slot));
        }
    }

    void assign(const ptx::Instruction& instruction, std::size_t variable, std::int64_t value) {
        if (value == unassigned) return;
        const std::string& name = program_.variables[variable].name;
        const Term term = registers_.assign(instruction, variable, value);
        if (term.names == name) return; // it only moved to another register
        // The counters of inner loops must not crowd the accesses out.
        if (++times_assigned_[variable] > most_values_of_variable) return;
        story_.assignments.push_back(
            {name, term, program_.source_line(instruction.location), now_});
    }

    void access(const ptx::Instruction& instruction, const Step& step, std::size_t slot) {
        const Place place = place_of(program_, launch_, step.addresses[slot]);
        const bool own = place.space == Space::parameter || place.space == Space::local;
        if (!own || place.fit != Place::Fit::inside)
            story_.accesses.push_back(
                {kind_of(instruction), place, to_string(program_, launch_, place),
                 values_moved(type_moved(instruction, launch_, place), step, slot),
                 registers_.index_of(instruction, place), instruction.access_bytes(),
                 program_.source_line(instruction.location), now_});

        const auto part_bytes = static_cast<std::uint64_t>(ptx::bits_of(instruction.type()) / 8);
        for (std::size_t which = 0; which < instruction.results.size(); ++which) {
            const ptx::Register result = instruction.results[which];
            const std::int64_t value =
                sign_extended(value_bits(step, which, slot), program_.register_bits[result.index]);
            registers_.load(result, loaded(step.addresses[slot] + which * part_bytes, value),
                            place.space == Space::parameter);
        }
    }

    [[nodiscard]] Term loaded(std::uint64_t address, std::int64_t value) const {
        const Place place = place_of(program_, launch_, address);
        if (place.space == Space::parameter) {
            const ptx::Parameter* parameter = parameter_at(program_.parameters, place.byte_offset);
            return parameter != nullptr ? named_term(parameter->name, value) : number_term(value);
        }
        if (place.space == Space::local || place.space == Space::none) return number_term(value);
        return named_term(to_string(program_, launch_, place), value);
    }

    const ptx::Program& program_;
    const Launch& launch_;
    const BlockLog& log_;
    Registers registers_;
    ThreadStory story_;
    std::map<std::size_t, std::size_t> times_assigned_; ///< by variable
    std::size_t now_ = 0;
    bool ended_ = false;
};

} // namespace

std::string to_string(const Arithmetic& arithmetic) {
    const std::string value = std::to_string(arithmetic.value);
    std::string text = arithmetic.names;
    if (arithmetic.numbers != arithmetic.names) text += " = " + arithmetic.numbers;
    if (value != arithmetic.numbers) text += " = " + value;
    return text;
}

std::string to_string(const Assignment& assignment) {
    return assignment.name + " = " + to_string(assignment.arithmetic);
}

ThreadStory thread_story(const ptx::Program& program, const Launch& launch, const BlockLog& log,
                         ThreadId thread, const Control& control) {
    return StoryTeller(program, launch, log)
        .tell(static_cast<std::uint16_t>(thread % launch.block.count()), control);
}

} // namespace gridlens::inspect
