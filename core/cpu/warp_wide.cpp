#include "core/cpu/warp_wide.hpp"

namespace gridlens::cpu {
namespace {

LaneMask whole_warps_in(LaneMask lanes) {
    for (WarpMask& warp : lanes.warps)
        if (warp != whole_warp) warp = 0;
    return lanes;
}

} // namespace

WarpTable::Locator::Locator(const ptx::Transfer& of) : transfer(of) {
    for (int access = 0; access < of.accesses(); ++access)
        for (int lane = 0; Cell& start : starts.emplace_back()) {
            start = of.start_of(lane++, access);
            start.column *= of.touched.element_bytes();
        }
}

std::shared_ptr<const WarpTable> table_for(const ptx::Instruction& instruction) {
    if (const auto product = ptx::product_of(instruction))
        return std::make_shared<WarpTable>(Multiplier(instruction, *product));
    if (const auto transfer = ptx::transfer_of(instruction))
        return std::make_shared<WarpTable>(WarpTable::Locator(*transfer));
    return instruction.is(Opcode::movmatrix) ? std::make_shared<WarpTable>() : nullptr;
}

void WarpWide::arrive(std::uint32_t pc, const Active& active) {
    const LaneMask whole = whole_warps_in(active.lanes);
    block_.schedule.parked.add(pc, active.lanes);
    waiting_ |= active.lanes - whole;
    block_.resume(whole, [&](const Op& op, const LaneMask& lanes) { run(op, lanes); });
}

std::vector<Group> WarpWide::settle() {
    if (waiting_.none()) return {};
    LaneMask met = waiting_;
    for (std::size_t warp = 0; warp < max_warps; ++warp)
        if (met.warps[warp] != block_.alive.warps[warp]) met.warps[warp] = 0;
    waiting_ = waiting_ - met;
    LaneMask whole;
    for (const Group& group : block_.schedule.parked) whole |= whole_warps_in(group.lanes & met);
    block_.resume(whole, [&](const Op& op, const LaneMask& lanes) { run(op, lanes); });

    std::vector<Group> broken;
    block_.schedule.parked.take(met - whole, [&](const Group& group) {
        block_.findings.faults.add({.kind = FindingKind::barrier_divergence,
                                    .actor = block_.actor_of(group),
                                    .count = group.lanes.count()});
        broken.push_back(group);
    });
    return broken;
}

void WarpWide::run(const Op& op, const LaneMask& lanes) {
    Registers& registers = block_.registers;
    for (Lane first = 0; first < max_lanes; first += warp_size) {
        if (!lanes.has(first)) continue;
        for (std::size_t source = 0; source < op.sources.size(); ++source)
            registers.get_warp(op.sources[source], first, sources_[source]);
        if (const auto* multiplier = std::get_if<Multiplier>(&op.table->of))
            multiplier->run(sources_, std::span(results_).first(op.results.size()));
        else if (const auto* locator = std::get_if<WarpTable::Locator>(&op.table->of))
            locate(op, *locator, first);
        else
            transpose();
        for (std::size_t result = 0; result < op.results.size(); ++result)
            registers.set_warp(op.results[result], first, results_[result]);
    }
}

void WarpWide::locate(const Op& op, const WarpTable::Locator& locator, Lane first) {
    const ptx::Transfer& transfer = locator.transfer;
    check_pointers(op, transfer, first);
    const WarpValues& pointers = sources_[0];
    const WarpValues& strides = sources_[1];
    const auto element_bytes = static_cast<std::uint64_t>(transfer.touched.element_bytes());
    for (std::size_t access = 0; access < locator.starts.size(); ++access)
        for (Lane lane = 0; lane < warp_size; ++lane) {
            const Cell start = locator.starts[access][lane];
            const auto line = static_cast<std::uint64_t>(start.row);
            results_[access][lane] = (transfer.lanes_give_lines
                                          ? pointers[line]
                                          : pointers[lane] + line * strides[lane] * element_bytes) +
                                     static_cast<std::uint64_t>(start.column);
        }
}

void WarpWide::check_pointers(const Op& op, const ptx::Transfer& transfer, Lane first) {
    const WarpValues& pointers = sources_[0];
    const WarpValues& strides = sources_[1];
    const auto report = [&](Lane lane, Incident incident) {
        incident.actor = {block_.thread(first + lane), op.instruction};
        block_.findings.faults.add(incident);
    };
    const auto givers = static_cast<Lane>(transfer.lanes_give_lines ? transfer.touched.rows() : 1);
    const auto alignment = static_cast<std::uint64_t>(transfer.pointer_alignment_bytes);
    for (Lane lane = 0; lane < givers; ++lane) {
        const Space space = block_.space_at(pointers[lane]);
        Incident incident{.window = window_of(pointers[lane]),
                          .byte_offset = byte_offset_of(pointers[lane])};
        if (space == Space::none) continue; // its accesses will be out of bounds
        if (transfer.lanes_give_lines && space != Space::shared) {
            incident.kind = FindingKind::invalid_call;
        } else if (pointers[lane] % alignment != 0) {
            incident.kind = FindingKind::misaligned;
            incident.access_bytes = transfer.pointer_alignment_bytes;
        } else {
            continue;
        }
        report(lane, incident);
    }
    if (transfer.lanes_give_lines) return;

    const auto stride = static_cast<std::int64_t>(strides[0]);
    if (stride * transfer.touched.element_bytes() % transfer.stride_alignment_bytes != 0)
        report(0, {.kind = FindingKind::misaligned,
                   .byte_offset = stride,
                   .access_bytes = transfer.stride_alignment_bytes});
    for (Lane lane = 1; lane < warp_size; ++lane)
        if (pointers[lane] != pointers[0] || strides[lane] != strides[0])
            report(lane, {FindingKind::invalid_call});
}

void WarpWide::transpose() {
    static const auto holders = [] {
        std::array<std::array<ptx::Fragment::Holder, 2>, warp_size> all{};
        for (int lane = 0; auto& own : all) {
            for (int element = 0; auto& holder : own) {
                const Cell cell = ptx::square_fragment().at(lane, element++);
                holder = ptx::square_fragment().holder_of({cell.column, cell.row});
            }
            ++lane;
        }
        return all;
    }();
    const auto half_of = [&](ptx::Fragment::Holder holder) {
        return sources_[0][static_cast<Lane>(holder.lane)] >> 16 * holder.element & 0xffff;
    };
    for (Lane lane = 0; lane < warp_size; ++lane)
        results_[0][lane] = half_of(holders[lane][0]) | half_of(holders[lane][1]) << 16;
}

} // namespace gridlens::cpu
