#include "core/inspect/origins.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/inspect/place.hpp"

namespace gridlens::inspect {
namespace {

class OriginFollower {
public:
    OriginFollower(const ptx::Program& program, const Launch& launch)
        : program_(program), launch_(launch),
          threads_(static_cast<std::size_t>(launch.block.count())),
          registers_(program.register_bits.size()), locals_(threads_) {}

    void follow(const Step& step) {
        const ptx::Instruction& instruction = program_.code[step.instruction];
        if (instruction.is(ptx::Opcode::ld)) return load(instruction, step);
        if (instruction.is(ptx::Opcode::st)) return store(instruction, step);
        const bool carries = instruction.is(ptx::Opcode::mov, ptx::Opcode::cvt) &&
                             std::ranges::any_of(instruction.sources, [&](const auto& source) {
                                 const auto* reg = std::get_if<ptx::Register>(&source);
                                 return reg != nullptr && !registers_[reg->index].empty();
                             });
        if (carries) {
            for (const std::uint16_t thread : step.threads) carry(instruction, thread);
            return;
        }
        for (const ptx::Register result : instruction.results)
            if (!registers_[result.index].empty())
                for (const std::uint16_t thread : step.threads) set(result, thread, {});
    }

    std::map<std::size_t, std::vector<Origin>> finish() && { return std::move(first_); }

private:
    /// Of a register, from its lowest.
    using Bytes = std::array<Origin, 8>;

    [[nodiscard]] std::size_t width_of(ptx::Register reg) const {
        return program_.register_bits[reg.index] / 8U;
    }

    [[nodiscard]] Bytes get(const ptx::Operand& operand, std::uint16_t thread) const {
        const auto* reg = std::get_if<ptx::Register>(&operand);
        if (reg == nullptr || registers_[reg->index].empty()) return {};
        return registers_[reg->index][thread];
    }

    void set(ptx::Register reg, std::uint16_t thread, const Bytes& bytes) {
        std::vector<Bytes>& held = registers_[reg.index];
        if (held.empty() && bytes == Bytes{}) return;
        held.resize(threads_);
        held[thread] = bytes;
    }

    void carry(const ptx::Instruction& instruction, std::uint16_t thread) {
        const std::size_t sources = instruction.sources.size();
        const std::size_t width = width_of(instruction.results[0]);
        const std::size_t share = width * instruction.results.size() / sources;
        const bool converts = instruction.is(ptx::Opcode::cvt);
        std::array<Origin, 2 * sizeof(Bytes) / sizeof(Origin)> whole{};
        for (std::size_t source = 0; source < sources; ++source) {
            // A conversion of two puts its first in the upper half.
            const Bytes bytes =
                get(instruction.sources[converts ? sources - 1 - source : source], thread);
            const bool rounds = converts && instruction.type().find('f') != std::string_view::npos;
            for (std::size_t byte = 0; byte < std::min(share, bytes.size()); ++byte)
                whole.at(source * share + byte) = bytes[rounds ? 0 : byte];
        }
        for (std::size_t part = 0; const ptx::Register result : instruction.results) {
            Bytes bytes{};
            for (std::size_t byte = 0; byte < width; ++byte) bytes[byte] = whole.at(part++);
            set(result, thread, bytes);
        }
    }

    /// Null outside the array.
    Origin* shared_byte(std::map<std::size_t, std::vector<Origin>>& memory, std::size_t region,
                        std::uint64_t address) {
        const auto [found, added] = memory.try_emplace(region);
        if (added) {
            const ArrayShape shape = shape_of(program_.regions[region], launch_);
            found->second.resize(static_cast<std::size_t>(shape.elements * shape.element_bytes));
        }
        const auto byte = static_cast<std::size_t>(byte_offset_of(address));
        return byte < found->second.size() ? &found->second[byte] : nullptr;
    }

    Origin origin_at(std::uint64_t address, std::uint16_t thread) {
        if (const auto region = shared_region_at(program_, address)) {
            const Origin* origin = shared_byte(present_, *region, address);
            return origin != nullptr ? *origin : no_origin;
        }
        if (window_of(address) - first_buffer_window < launch_.buffers.size()) {
            const Place place = place_of(program_, launch_, address);
            if (place.fit == Place::Fit::outside) return no_origin;
            return address - static_cast<std::uint64_t>(place.byte_offset % place.element_bytes);
        }
        const auto found = locals_[thread].find(address);
        return found != locals_[thread].end() ? found->second : no_origin;
    }

    void put(std::uint64_t address, std::uint16_t thread, Origin origin) {
        if (const auto region = shared_region_at(program_, address)) {
            Origin* first = shared_byte(first_, *region, address);
            if (first == nullptr) return;
            if (*first == no_origin) *first = origin;
            *shared_byte(present_, *region, address) = origin;
        } else if (origin == no_origin) {
            locals_[thread].erase(address);
        } else if (window_of(address) - first_buffer_window >= launch_.buffers.size()) {
            locals_[thread][address] = origin;
        }
    }

    void load(const ptx::Instruction& instruction, const Step& step) {
        const auto part_bytes = static_cast<std::size_t>(ptx::bits_of(instruction.type())) / 8;
        for (std::size_t slot = 0; slot < step.threads.size(); ++slot)
            for (std::uint64_t address = step.addresses[slot];
                 const ptx::Register result : instruction.results) {
                Bytes bytes{};
                for (std::size_t byte = 0; byte < std::min(part_bytes, bytes.size()); ++byte)
                    bytes[byte] = origin_at(address++, step.threads[slot]);
                set(result, step.threads[slot], bytes);
            }
    }

    void store(const ptx::Instruction& instruction, const Step& step) {
        const auto part_bytes = static_cast<std::size_t>(ptx::bits_of(instruction.type())) / 8;
        for (std::size_t slot = 0; slot < step.threads.size(); ++slot) {
            std::uint64_t address = step.addresses[slot];
            for (std::size_t source = 1; source < instruction.sources.size(); ++source) {
                const Bytes bytes = get(instruction.sources[source], step.threads[slot]);
                for (std::size_t byte = 0; byte < std::min(part_bytes, bytes.size()); ++byte)
                    put(address++, step.threads[slot], bytes[byte]);
            }
        }
    }

    const ptx::Program& program_;
    const Launch& launch_;
    std::size_t threads_;
    std::vector<std::vector<Bytes>> registers_; ///< by thread; empty until one has an origin
    std::vector<std::unordered_map<std::uint64_t, Origin>> locals_; ///< by thread and address
    std::map<std::size_t, std::vector<Origin>> first_, present_;
};

} // namespace

std::map<std::size_t, std::vector<Origin>>
first_origins(const ptx::Program& program, const Launch& launch, const BlockLog& log) {
    // What is stored after the last store to shared memory cannot matter.
    const auto last = std::find_if(log.steps.rbegin(), log.steps.rend(), [&](const Step& step) {
        return program.code[step.instruction].is(ptx::Opcode::st) && !step.addresses.empty() &&
               shared_region_at(program, step.addresses[0]);
    });
    OriginFollower follower(program, launch);
    std::for_each(log.steps.begin(), last.base(), [&](const Step& step) { follower.follow(step); });
    return std::move(follower).finish();
}

} // namespace gridlens::inspect
