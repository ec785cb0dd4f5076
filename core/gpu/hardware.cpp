#include "core/gpu/hardware.hpp"

#include <bit>

#include "core/ptx/fragments.hpp"
#include "core/ptx/memory_order.hpp"
#include "core/ptx/print.hpp"

namespace gridlens::gpu {
namespace {

void write_locate(PtxWriter& out, const ptx::Instruction& locate, const ptx::Transfer& transfer,
                  const recorder::Site& site) {
    const bool by_lanes = transfer.lanes_give_lines;
    const int element_bytes = transfer.touched.element_bytes();
    out.line("{{ .reg .b32 %line, %place, %bit, %stride, %lower, %upper;");
    out.line("mov.b64 %site, {:#x};", std::bit_cast<std::uint64_t>(site));
    out.line("mov.b64 %address, {};", ptx::to_text(locate.sources[0], "u64"));
    out.call("check_lines", {b64("%site"), b64("%address"),
                             number(by_lanes ? std::size_t(transfer.touched.rows()) : 1)});
    if (!by_lanes) {
        out.line("mov.b32 %stride, {};", ptx::to_text(locate.sources[1], "u32"));
        out.call("check_stride", {b64("%site"), b64("%address"), b32("%stride")});
    }
    out.line("mov.b32 %word, %laneid; mov.b32 %line, 0; mov.b32 %place, 0;");
    for (std::size_t bit = 0; bit < ptx::Fragment::lane_bits; ++bit) {
        const Cell step = transfer.touched.steps[bit];
        out.line("bfe.u32 %bit, %word, {}, 1;", bit);
        out.line("mad.lo.u32 %line, %bit, {}, %line;", step.row);
        out.line("mad.lo.u32 %place, %bit, {}, %place;", step.column * element_bytes);
    }
    for (int access = 0; const ptx::Register result : locate.results) {
        const Cell start = transfer.start_of(0, access++);
        out.line("add.u32 %word, %line, {};", start.row);
        if (by_lanes) {
            out.line("mov.b64 {{%lower, %upper}}, %address;");
            for (const char* half : {"%lower", "%upper"})
                out.line("shfl.sync.idx.b32 {0}, {0}, %word, 31, -1;", half);
            out.line("mov.b64 %bits, {{%lower, %upper}};");
        } else {
            out.line("mul.lo.u32 %word, %word, {};", element_bytes);
            out.line("mad.wide.u32 %bits, %word, %stride, %address;");
        }
        out.line("add.u32 %word, %place, {};", start.column * element_bytes);
        out.line("mad.wide.u32 {}, %word, 1, %bits;", ptx::to_text(result));
    }
    out.line("}}");
}

} // namespace

void write_warp_wide(PtxWriter& out, ptx::Instruction instruction, const recorder::Site& site) {
    out.call("meet_whole_warp", {number(site.instruction)}, b32("%word"));
    out.line("setp.eq.u32 %test, %word, 0;");
    out.line("@%test exit;");
    instruction.guard.reset();
    if (const std::optional<ptx::Transfer> transfer = ptx::transfer_of(instruction)) {
        write_locate(out, instruction, *transfer, site);
        out.line("bar.warp.sync -1;");
    } else {
        out.line("bar.warp.sync -1;");
        out.line("{}", ptx::to_text(instruction));
    }
}

void write_mbarrier(PtxWriter& out, const ptx::Instruction& instruction, Architecture target) {
    using enum ptx::MbarrierRules::Form;
    const ptx::MbarrierRules rules = *ptx::rules_of_mbarrier(instruction);
    const std::string first = ptx::to_text(instruction.sources[0], "u64");
    const std::string result =
        instruction.results.empty() ? "" : ptx::to_text(instruction.results[0]) + ", ";
    if (rules.form == pending_count)
        return out.line("mbarrier.pending_count.b64 {}{};", result, first);

    // Copies are made at once here, and these say that they are over.
    if (rules.form == copies || rules.form == complete_tx) out.line("membar.cta;");
    if (rules.form == copies && !rules.counts_as_arrival) return;
    out.call("locate_mbarrier", {b64(first)}, b64("%address"));
    if (rules.form == copies) return out.line("mbarrier.arrive.b64 %bits, [%address];");

    std::string form = instruction.modifiers[0];
    if (rules.form == test_wait && target >= 90) form = "try_wait";
    if (rules.by_parity) form += ".parity";
    if (instruction.has("noComplete")) form += ".noComplete";
    out.line("mbarrier.{}.b64 {}[%address]{};", form, result,
             instruction.sources.size() > 1 ? ", " + ptx::to_text(instruction.sources[1], "u32")
                                            : "");
}

} // namespace gridlens::gpu
