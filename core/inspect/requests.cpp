#include "core/inspect/requests.hpp"

#include <map>
#include <utility>

#include "core/inspect/place.hpp"
#include "core/inspect/steps.hpp"
#include "core/ptx/fragments.hpp"
#include "core/ptx/vectors.hpp"

namespace gridlens::inspect {
namespace {

/// An H100 makes `ldmatrix` of a `wmma` load whose lanes take words of 8 by 8 matrices.
bool moves_matrices(const ptx::Instruction& locate, const ptx::Transfer& transfer) {
    return transfer.lanes_give_lines ||
           ((locate.has("a") || locate.has("b")) && transfer.touched.element_bytes() <= 2 &&
            transfer.access_bytes() == 4);
}

class Issuer {
public:
    Issuer(const ptx::Program& program, const std::function<void(const Request&)>& visit)
        : program_(program), visit_(visit), later_parts_(ptx::later_vector_parts(program)) {}

    void follow(const Step& step) {
        const ptx::Instruction& instruction = program_.code[step.instruction];
        if (instruction.is(ptx::Opcode::locate)) return transfer(instruction, step);
        if (instruction.is(ptx::Opcode::mbarrier) && instruction.has("bulk"))
            return end_bulk_copy(instruction, step);
        if (!instruction.accesses_memory() || is_private(program_, step) ||
            instruction.has("fragment") || instruction.has("mbarrier") ||
            later_parts_.contains(step.instruction))
            return;
        if (instruction.has("copied")) return note_source(instruction, step);
        if (instruction.has("bulk")) return;
        if (instruction.has("pending")) return copy(instruction, step);
        issue({.access_bytes = std::max(instruction.access_bytes(), instruction.alignment_bytes),
               .writes = !instruction.is(ptx::Opcode::ld),
               .where = instruction.location},
              accesses_of(step));
    }

private:
    /// Lanes are numbered through the block.
    using Accesses = std::vector<LaneAccess>;

    /// What a thread has read for the copy that it is making.
    struct Source {
        std::uint64_t address = 0;
        std::int64_t bytes = 0;
    };

    static Accesses accesses_of(const Step& step) {
        Accesses accesses;
        for (std::size_t slot = 0; slot < step.threads.size(); ++slot)
            accesses.push_back({step.threads[slot], step.addresses[slot]});
        return accesses;
    }

    void issue(const Request& pattern, const Accesses& accesses) {
        std::map<std::pair<std::uint32_t, int>, Request> requests;
        for (const auto& [thread, address] : accesses)
            requests.try_emplace({window_of(address), thread / warp_lanes}, pattern)
                .first->second.lanes.push_back({thread % warp_lanes, address});
        for (const auto& [window_and_warp, request] : requests) visit_(request);
    }

    void transfer(const ptx::Instruction& locate, const Step& step) {
        constexpr int rows = 8, most_matrices = 4, lanes_to_a_row = 4, row_bytes = 16;
        const std::optional<ptx::Transfer> transfer = ptx::transfer_of(locate);
        if (!transfer) return;
        const bool by_rows = moves_matrices(locate, *transfer);
        Accesses matrices;
        for (int access = 0; access < transfer->accesses(); ++access) {
            Accesses plain;
            for (std::size_t slot = 0; slot < step.threads.size(); ++slot) {
                const int thread = step.threads[slot];
                const int lane = thread % warp_lanes;
                const auto address = value_bits(step, static_cast<std::size_t>(access), slot);
                if (!by_rows || !shared_region_at(program_, address))
                    plain.push_back({thread, address});
                else if (lane % lanes_to_a_row == 0)
                    matrices.push_back(
                        {thread - lane + access % most_matrices * rows + lane / lanes_to_a_row,
                         address});
            }
            issue({{},
                   transfer->access_bytes(),
                   Request::Kind::plain,
                   transfer->stores,
                   locate.location},
                  plain);
            if ((access + 1) % most_matrices == 0 || access + 1 == transfer->accesses())
                issue({{}, row_bytes, Request::Kind::matrices, transfer->stores, locate.location},
                      std::exchange(matrices, {}));
        }
    }

    void note_source(const ptx::Instruction& load, const Step& step) {
        for (std::size_t slot = 0; slot < step.threads.size(); ++slot) {
            Source& source = sources_.try_emplace(step.threads[slot], Source{step.addresses[slot]})
                                 .first->second;
            source.address = std::min(source.address, step.addresses[slot]);
            source.bytes += load.access_bytes();
        }
    }

    /// A lane that fills with zeros alone reads nothing.
    void copy(const ptx::Instruction& store, const Step& step) {
        Accesses read;
        for (const std::uint16_t thread : step.threads)
            if (const auto source = sources_.extract(thread))
                read.push_back({thread, source.mapped().address});
        issue({{}, store.access_bytes(), Request::Kind::copy, false, store.location}, read);
        issue({{}, store.access_bytes(), Request::Kind::copy, true, store.location},
              accesses_of(step));
    }

    void end_bulk_copy(const ptx::Instruction& completion, const Step& step) {
        for (const std::uint16_t thread : step.threads)
            if (const auto source = sources_.extract(thread))
                issue({{}, source.mapped().bytes, Request::Kind::bulk, false, completion.location},
                      {{thread, source.mapped().address}});
    }

    const ptx::Program& program_;
    const std::function<void(const Request&)>& visit_;
    std::set<std::size_t> later_parts_;
    std::map<std::uint16_t, Source> sources_; ///< by thread
};

} // namespace

void for_each_request(const ptx::Program& program, const BlockLog& log,
                      const std::function<void(const Request&)>& visit, const Control& control) {
    Issuer issuer(program, visit);
    log.for_each_step([&](std::size_t, const Step& step) { issuer.follow(step); }, control);
}

} // namespace gridlens::inspect
