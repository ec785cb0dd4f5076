#include <algorithm>
#include <map>
#include <span>
#include <string>

#include "core/ptx/lower/passes.hpp"

namespace gridlens::ptx::lower {
namespace {

/// The bytes of a frame that are accessed from one offset.
struct Slot {
    int widest_bits = 0;
    int narrowest_store_bits = 64;
    std::optional<Register> home;
};

struct Frame {
    bool escapes = false; ///< its address is used for more than a plain, constant access
    std::map<std::int64_t, Slot> slots;

    /// A register can be read in part, but not written in part.
    [[nodiscard]] bool fits_registers() const {
        std::int64_t end_byte = 0;
        for (const auto& [byte_offset, slot] : slots) {
            if (byte_offset < end_byte || slot.narrowest_store_bits < slot.widest_bits)
                return false;
            end_byte = byte_offset + slot.widest_bits / 8;
        }
        return !escapes;
    }
};

std::optional<Address> plain_target(const Draft& draft, const Instruction& instruction) {
    if (!instruction.is(Opcode::ld, Opcode::st)) return std::nullopt;
    return draft.safe_target(instruction);
}

std::map<std::size_t, Frame> promotable_frames(const Draft& draft) {
    std::map<std::size_t, Frame> frames;
    for (const Instruction& instruction : draft.program.code) {
        const std::optional<Address> target = plain_target(draft, instruction);
        for (const Operand& source : std::span(instruction.sources).subspan(target ? 1 : 0))
            if (const auto address = draft.address_in(source))
                frames[address->region].escapes = true;
        if (!target) continue;
        const int bits = bits_of(instruction.type());
        for (std::int64_t byte = 0; byte < instruction.access_bytes(); byte += bits / 8) {
            Slot& slot = frames[target->region].slots[target->byte_offset + byte];
            slot.widest_bits = std::max(slot.widest_bits, bits);
            if (instruction.is(Opcode::st))
                slot.narrowest_store_bits = std::min(slot.narrowest_store_bits, bits);
        }
    }
    std::erase_if(frames, [&](const auto& entry) {
        return draft.program.regions[entry.first].space != Space::local ||
               !entry.second.fits_registers();
    });
    return frames;
}

/// Moves the low `bits` of a value into a register, extended as a load of `type` would.
Instruction converted(const Program& program, Register to, const Operand& from,
                      std::string_view type, Location location) {
    const auto* reg = std::get_if<Register>(&from);
    const int to_bits = program.register_bits[to.index];
    const int from_bits = reg != nullptr ? program.register_bits[reg->index] : to_bits;
    const bool extends = bits_of(type) < to_bits;
    if (!extends && from_bits == to_bits) return make_copy(program, to, from, location);
    const std::string sign = type[0] == 's' ? ".s" : ".u";
    return make("cvt" + sign + std::to_string(to_bits) + sign +
                    std::to_string(extends ? bits_of(type) : from_bits),
                {to}, {from}, location);
}

} // namespace

bool promote_frames(Draft& draft) {
    Program& program = draft.program;
    std::map<std::size_t, Frame> frames = promotable_frames(draft);
    if (frames.empty()) return false;
    rewrite(program, [&](std::size_t, Instruction&& access, Code& out) {
        const std::optional<Address> target = plain_target(draft, access);
        const auto frame = target ? frames.find(target->region) : frames.end();
        if (frame == frames.end()) {
            out.push_back(std::move(access));
            return;
        }
        const std::string_view type = access.type();
        const std::int64_t part_bytes = bits_of(type) / 8;
        for (std::int64_t part = 0; part < access.access_bytes() / part_bytes; ++part) {
            Slot& slot = frame->second.slots[target->byte_offset + part * part_bytes];
            if (!slot.home) slot.home = new_register(program, std::max(slot.widest_bits, 16));
            const auto index = static_cast<std::size_t>(part);
            out.push_back(
                access.is(Opcode::ld)
                    ? converted(program, access.results[index], *slot.home, type, access.location)
                    : converted(program, *slot.home, access.sources[index + 1], type,
                                access.location));
            out.back().guard = access.guard;
        }
    });
    return true;
}

} // namespace gridlens::ptx::lower
