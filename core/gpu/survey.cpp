#include "core/gpu/survey.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include <fmt/format.h>

#include "core/ptx/fragments.hpp"
#include "core/ptx/memory_order.hpp"

namespace gridlens::gpu {
namespace {

using recorder::Site;

/// `words` are separated by spaces, with one at either end.
bool listed(std::string_view words, std::string_view word) {
    return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

constexpr std::string_view known_specials =
    " %tid.x %tid.y %tid.z %ntid.x %ntid.y %ntid.z %ctaid.x %ctaid.y %ctaid.z %nctaid.x %nctaid.y"
    " %nctaid.z %laneid %warpid %nwarpid %smid %nsmid %lanemask_eq %lanemask_le %lanemask_lt"
    " %lanemask_ge %lanemask_gt %clock %clock64 %globaltimer %dynamic_smem_size %gridid %envreg1"
    " %envreg2 ";

std::optional<Role> barrier_role(const ptx::Instruction& barrier) {
    if (barrier.is_warp_barrier()) return Role::warp_barrier;
    const std::optional<ptx::BarrierRules> rules = ptx::rules_of_barrier(barrier);
    if (!rules || rules->counted || !rules->waits) return std::nullopt;
    return Role::block_barrier;
}

std::optional<Role> role_of(const ptx::Instruction& instruction) {
    for (const ptx::Operand& source : instruction.sources)
        if (const auto* special = std::get_if<ptx::Special>(&source))
            if (!listed(known_specials, special->name)) return std::nullopt;
    if (instruction.accesses_memory()) {
        if (instruction.access_bytes() > 16 || instruction.has("async")) return std::nullopt;
        if (instruction.is(Opcode::ld)) return Role::load;
        if (instruction.is(Opcode::st)) return Role::store;
        const bool scalar =
            instruction.access_bytes() * 8 == unsigned(ptx::bits_of(instruction.type()));
        return scalar ? std::optional(Role::atomic) : std::nullopt;
    }
    if (!instruction.does(ptx::effect::any)) return Role::plain;
    if (instruction.is_warp_wide()) return Role::warp_wide;
    if (ptx::rules_of_mbarrier(instruction)) return Role::mbarrier;
    if (instruction.is_barrier()) return barrier_role(instruction);
    if (instruction.is_fence() && !instruction.has("proxy")) return Role::fence;
    if (instruction.does(ptx::effect::waits) && instruction.has("sync")) return Role::warp_exchange;
    switch (instruction.opcode) {
    case Opcode::assertfail:
    case Opcode::trap: return Role::assertion;
    case Opcode::copies: return Role::copies;
    case Opcode::bra: return Role::branch;
    case Opcode::exit: return Role::exit;
    case Opcode::printf: return Role::print;
    case Opcode::give_up: return Role::give_up;
    default: return std::nullopt;
    }
}

std::vector<bool> registers_read(const ptx::Program& program) {
    std::vector<bool> read(program.register_bits.size());
    for (const ptx::Instruction& instruction : program.code)
        for (const ptx::Operand& source : instruction.sources)
            if (const auto* reg = std::get_if<ptx::Register>(&source)) read[reg->index] = true;
    return read;
}

Site site_of(const ptx::Instruction& access, std::size_t index, const ptx::AccessRules& rules) {
    const auto flag = [](Site::Flag which, bool holds) { return holds ? which : 0; };
    // To the recorder a volatile access is a kind of its own, since it knows who has fenced.
    const int flags = flag(Site::reads, access.does(ptx::effect::reads)) |
                      flag(Site::needs_old_value, rules.reads) | flag(Site::writes, rules.writes) |
                      flag(Site::is_volatile, rules.is_volatile) |
                      flag(Site::atomic, rules.atomic && !rules.is_volatile) |
                      flag(Site::for_block, rules.scope == ptx::Scope::block) |
                      flag(Site::releases, rules.releases);
    return {.instruction = static_cast<std::uint32_t>(index),
            .bytes = static_cast<std::uint8_t>(access.access_bytes()),
            .part_bytes = static_cast<std::uint8_t>(ptx::bits_of(access.type()) / 8),
            .alignment_bytes = static_cast<std::uint8_t>(access.alignment_bytes),
            .flags = static_cast<std::uint8_t>(flags)};
}

/// As check_lines() and check_stride() read it.
Site site_of_warp_wide(const ptx::Instruction& instruction, std::size_t index) {
    Site site{.instruction = static_cast<std::uint32_t>(index)};
    if (const std::optional<ptx::Transfer> transfer = ptx::transfer_of(instruction)) {
        site.bytes = static_cast<std::uint8_t>(transfer->stride_alignment_bytes);
        site.part_bytes = static_cast<std::uint8_t>(transfer->touched.element_bytes());
        site.alignment_bytes = static_cast<std::uint8_t>(transfer->pointer_alignment_bytes);
    }
    return site;
}

/// Follows pointers from constants and parameters through the arithmetic on them, whatever the
/// order in which it runs.
class Provenance {
public:
    Provenance(const ptx::Program& program, const Launch& launch)
        : program_(program), launch_(launch), memories_(program.register_bits.size()) {
        do {
            changed_ = false;
            for (const ptx::Instruction& instruction : program.code) follow(instruction);
        } while (changed_);
    }

    [[nodiscard]] std::optional<std::uint32_t> guess(const ptx::Operand& address) const {
        const Guess found = of(address);
        return found == several ? std::nullopt : found;
    }

private:
    using Guess = std::optional<std::uint32_t>;
    static constexpr std::uint32_t several = ~std::uint32_t{0};

    [[nodiscard]] Guess of(const ptx::Operand& operand) const {
        if (const auto* reg = std::get_if<ptx::Register>(&operand)) return memories_[reg->index];
        const auto* constant = std::get_if<ptx::Immediate>(&operand);
        return constant != nullptr ? memory_at(constant->bits, program_, launch_) : std::nullopt;
    }

    void add(ptx::Register to, Guess guess) {
        Guess& known = memories_[to.index];
        if (!guess || known == guess || known == several) return;
        known = known ? several : guess;
        changed_ = true;
    }

    void follow(const ptx::Instruction& instruction) {
        if (instruction.results.empty() || ptx::bits_of(instruction.type()) != 64) return;
        const std::vector<ptx::Operand>& sources = instruction.sources;
        const ptx::Register result = instruction.results[0];
        if (const auto offset = argument_offset(instruction, program_))
            follow_arguments(instruction.results, *offset);
        else if (instruction.is(Opcode::locate))
            for (const ptx::Register address : instruction.results) add(address, of(sources[0]));
        else if (instruction.is(Opcode::mad))
            add(result, of(sources[2]));
        else if (instruction.is(Opcode::sub) && !of(sources[1]))
            add(result, of(sources[0]));
        else if (instruction.is(Opcode::mov, Opcode::add, Opcode::selp, Opcode::bit_and))
            for (const ptx::Operand& source : sources) add(result, of(source));
    }

    void follow_arguments(std::span<const ptx::Register> results, std::size_t offset) {
        for (const ptx::Register result : results) {
            std::uint64_t value = 0;
            if (offset + sizeof value > launch_.arguments.size()) return;
            std::memcpy(&value, &launch_.arguments[offset], sizeof value);
            add(result, memory_at(value, program_, launch_));
            offset += sizeof value;
        }
    }

    const ptx::Program& program_;
    const Launch& launch_;
    std::vector<Guess> memories_; ///< by register
    bool changed_ = false;
};

/// The instructions that threads can come to from `start` before they meet at a barrier.
std::vector<std::size_t> phase_from(std::size_t start, const ptx::Program& program,
                                    const Survey& survey) {
    std::vector<std::size_t> phase{start};
    std::vector<bool> seen(program.code.size());
    const auto reach = [&](std::size_t index) {
        if (!seen[index]) phase.push_back(index);
        seen[index] = true;
    };
    for (std::size_t visited = 0; visited < phase.size();) { // it grows meanwhile
        const std::size_t index = phase[visited++];
        const ptx::Instruction& instruction = program.code[index];
        if (instruction.is(Opcode::bra)) reach(instruction.target);
        if (instruction.guard || !(instruction.is(Opcode::bra, Opcode::exit) ||
                                   survey.code[index].role == Role::block_barrier))
            reach(index + 1);
    }
    return phase;
}

/// Relies on the guesses of where stores go, so the recorder holds each store to its guess.
void find_quiet_phases(Survey& survey, const ptx::Program& program, const Launch& launch) {
    for (auto& [role, site, memory, quiet] : survey.code) {
        quiet = true;
        if (memory && (*memory < launch.buffers.size() ||
                       program.regions[*memory - launch.buffers.size()].space != Space::shared))
            site.flags |= Site::not_shared;
    }
    const auto may_store_shared = [&](std::size_t index) {
        return (survey.code[index].site.flags & (Site::writes | Site::not_shared)) == Site::writes;
    };
    for (std::size_t start = 0; start < survey.code.size(); ++start) {
        if (start != 0 && survey.code[start - 1].role != Role::block_barrier) continue;
        if (const auto phase = phase_from(start, program, survey);
            std::ranges::any_of(phase, may_store_shared))
            for (const std::size_t index : phase) survey.code[index].quiet = false;
    }
}

} // namespace

std::optional<std::uint32_t> memory_at(std::uint64_t address, const ptx::Program& program,
                                       const Launch& launch) {
    const std::uint32_t buffer = window_of(address) - first_buffer_window;
    const std::uint32_t region = window_of(address) - first_region_window;
    if (buffer < launch.buffers.size()) return buffer;
    if (region < program.regions.size())
        return static_cast<std::uint32_t>(launch.buffers.size()) + region;
    return std::nullopt;
}

std::optional<std::size_t> argument_offset(const ptx::Instruction& load,
                                           const ptx::Program& program) {
    if (!load.is(Opcode::ld)) return std::nullopt;
    const auto* constant = std::get_if<ptx::Immediate>(load.sources.data());
    if (constant == nullptr) return std::nullopt;
    const std::uint32_t region = window_of(constant->bits) - first_region_window;
    if (region >= program.regions.size() || program.regions[region].space != Space::parameter)
        return std::nullopt;
    const std::int64_t offset = byte_offset_of(constant->bits) + load.byte_offset;
    const std::int64_t end =
        std::min<std::int64_t>(program.argument_bytes, recorder::max_quick_argument_bytes);
    if (offset < 0 || offset + load.access_bytes() > end || offset % load.alignment_bytes != 0)
        return std::nullopt;
    return offset;
}

Survey survey_of(const ptx::Program& program, const Launch& launch) {
    if (launch.buffers.size() + program.regions.size() > recorder::max_memories)
        throw Error(fmt::format("the GPU engine tracks at most {} buffers, arrays, variables and "
                                "strings in one launch. Use --engine cpu.",
                                recorder::max_memories));
    const std::vector<bool> read = registers_read(program);
    const Provenance provenance(program, launch);
    Survey survey;
    for (const ptx::Instruction& instruction : program.code) {
        const std::optional<Role> role = role_of(instruction);
        if (!role) throw ptx::unsupported(program, instruction);
        Surveyed found{.role = *role};
        if (instruction.accesses_memory()) {
            const bool used = !instruction.results.empty() && read[instruction.results[0].index];
            const ptx::AccessRules rules = ptx::rules_of_access(instruction, used);
            found.site = site_of(instruction, survey.code.size(), rules);
            survey.has_atomics |= rules.atomic || rules.is_volatile;
            survey.may_hand_over |= rules.observes || rules.scope == ptx::Scope::block;
            survey.copies_asynchronously |= rules.pending;
            found.memory = provenance.guess(instruction.sources[0]);
        }
        if (role == Role::warp_wide)
            found.site = site_of_warp_wide(instruction, survey.code.size());
        survey.has_mbarriers |= role == Role::mbarrier;
        survey.waits_for_lanes |=
            role == Role::warp_barrier || role == Role::warp_exchange || role == Role::warp_wide;
        survey.prints |= role == Role::print;
        survey.code.push_back(found);
    }
    find_quiet_phases(survey, program, launch);
    return survey;
}

} // namespace gridlens::gpu
