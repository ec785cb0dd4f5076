#include "core/gpu/instrument.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "core/gpu/hardware.hpp"
#include "core/gpu/protocol.hpp"
#include "core/gpu/recorder_text.hpp"
#include "core/ptx/architectures.hpp"
#include "core/ptx/print.hpp"
#include "kernels/recorder/shuffle.hpp"

namespace gridlens::gpu {
namespace {

// A driver refuses a PTX version newer than itself and a target newer than its GPU, so a module
// claims no more than its code can need: gridlens runs no instruction that is newer than sm_90.

Architecture target_for(const ptx::Program& program, Architecture device) {
    return std::min({ptx::architecture_of(program.target).value_or(device), device, 90});
}

std::string_view version_for(const ptx::Program& program) {
    const auto saturates = [](const ptx::Instruction& instruction) {
        return instruction.is(Opcode::cvt) && instruction.has("satfinite");
    };
    return std::ranges::any_of(program.code, saturates) ? "8.1" : "8.0";
}

/// The driver may fuse a multiplication and an addition unless they name their rounding.
ptx::Instruction with_rounding(ptx::Instruction instruction) {
    const bool fusable = instruction.is(Opcode::add, Opcode::sub, Opcode::mul) &&
                         instruction.type().find('f') != std::string_view::npos;
    const auto has = [&](std::string_view rounding) { return instruction.has(rounding); };
    if (fusable && std::ranges::none_of(std::array{"rn", "rz", "rm", "rp"}, has))
        instruction.modifiers.insert(instruction.modifiers.begin(), "rn");
    return instruction;
}

class KernelWriter : PtxWriter {
public:
    KernelWriter(const Job& job, const Tracking& tracking, Architecture target)
        : job_(job), tracking_(tracking),
          program_(job.streamlined ? *job.streamlined : job.program), target_(target) {}

    std::string write() && {
        begin();
        std::vector<bool> targets(program_.code.size());
        for (const ptx::Instruction& instruction : program_.code)
            if (instruction.is(Opcode::bra)) targets[instruction.target] = true;
        for (; index_ < program_.code.size(); ++index_) {
            if (targets[index_] || (instruction().does(ptx::effect::any) && !hurries()))
                test_doubt();
            if (targets[index_]) line("$I{}:", index_);
            write_instruction();
        }
        line("$doubted:");
        call("ask_for_care");
        line("exit;");
        line("}}");
        return std::move(text);
    }

private:
    [[nodiscard]] const ptx::Instruction& instruction() const { return program_.code[index_]; }
    /// Its number in the job's own program, which is the one that the recorder reports.
    [[nodiscard]] std::size_t origin() const {
        return job_.streamlined ? instruction().origin : index_;
    }
    [[nodiscard]] const Surveyed& surveyed() const { return job_.survey.code[origin()]; }

    [[nodiscard]] std::string source(std::size_t at, std::string_view type) const {
        return ptx::to_text(instruction().sources[at], type);
    }

    [[nodiscard]] bool hurries() const {
        const auto& [role, site, memory, quiet] = surveyed();
        return instruction().is(Opcode::ld) && memory && tracking_.hurried[*memory] &&
               (quiet || job_.space(*memory) != Space::shared) && shortcut_for("hurry") != nullptr;
    }

    /// Before anything can come of a value that a hurried load should not have given.
    void test_doubt() {
        if (std::exchange(may_doubt_, false)) line("@%doubt bra $doubted;");
    }

    void begin() {
        const std::size_t local_bytes =
            recorder::thread_state_bytes + job_.packed_bytes(Space::local);
        // The bound keeps registers few enough for any block, so its size can change freely. A long
        // launch mostly waits for loads, and gains from more warps unless it has arrays to keep.
        const bool is_light = job_.streamlined && job_.packed_bytes(Space::local) == 0;
        line(".visible .entry {}() {} {{", kernel_symbol,
             is_light ? ".maxnreg 48" : ".maxntid 1024, 1, 1");
        line(".local .align 16 .b8 thread_bytes[{}];", local_bytes);
        line(".reg .b64 %thread, %site, %address, %offset, %low, %high, %bits;");
        line(".reg .b32 %memory, %stamp, %steps, %word;");
        line(".reg .pred %test, %variables_pending, %doubt;");
        for (std::uint32_t index = 0; index < program_.register_bits.size(); ++index) {
            const int bits = program_.register_bits[index];
            line(".reg .{} {};", bits == 1 ? "pred" : fmt::format("b{}", bits),
                 ptx::to_text(ptx::Register{index}));
        }
        line("cvta.local.u64 %thread, thread_bytes;");
        line("mov.b32 %steps, 0;");
        line("mov.pred %doubt, 0;");
        line("mov.pred %variables_pending, 1;");
        call("enter", {}, b32("%stamp"));
        line("setp.eq.u32 %test, %stamp, 0;");
        line("@%test exit;");
    }

    void write_instruction() {
        const bool skips = instruction().is(Opcode::bra) && instruction().target > index_;
        if (skips || !instruction().does(ptx::effect::any)) return write_plain();

        const Role role = surveyed().role;
        const std::optional<ptx::Guard>& guard = instruction().guard;
        if (guard)
            line("@{}{} bra $skip{};", guard->negated ? "" : "!", ptx::to_text(guard->predicate),
                 index_);
        switch (role) {
        case Role::plain:
        case Role::branch: write_loop(); break;
        case Role::load: write_load(); break;
        case Role::store: write_store(); break;
        case Role::atomic: write_atomic(); break;
        case Role::exit: write_exit(); break;
        case Role::block_barrier: write_block_barrier(); break;
        case Role::warp_barrier:
        case Role::warp_exchange: write_warp_meeting(); break;
        case Role::warp_wide: write_warp_wide(*this, instruction(), surveyed().site); break;
        case Role::mbarrier: write_mbarrier(*this, instruction(), target_); break;
        case Role::fence: call("memory_fence"); break;
        case Role::copies: break;
        case Role::print: write_print(); break;
        case Role::assertion: write_assertion(); break;
        case Role::give_up:
            call("give_up", {number(origin())});
            line("exit;");
            break;
        }
        if (guard) line("$skip{}:", index_);
    }

    void write_plain() {
        ptx::Instruction plain = with_rounding(instruction());
        // The real value includes the static arrays and the recorder's own bytes.
        std::ranges::replace(
            plain.sources, ptx::Operand{ptx::Special{"%dynamic_smem_size"}},
            ptx::Immediate{static_cast<std::uint64_t>(job_.launch.dynamic_shared_bytes)});
        line("{}", ptx::to_text(plain));
    }

    void write_loop() {
        line("sub.s32 %steps, %steps, {};", instruction().turns);
        line("setp.ge.s32 %test, %steps, 0;");
        line("@%test bra $I{};", instruction().target);
        call("grant_steps", {number(origin()), b32("%steps")}, b32("%steps"));
        line("setp.ge.s32 %test, %steps, 0;");
        line("@%test bra $I{};", instruction().target);
        line("exit;");
    }

    void write_site_and_address() {
        line("mov.b64 %site, {:#x};", std::bit_cast<std::uint64_t>(surveyed().site));
        line("add.s64 %address, {}, {};", source(0, "u64"), instruction().byte_offset);
    }

    /// Null if the recorder has none for this action, memory and width.
    [[nodiscard]] const std::string* shortcut_for(std::string_view action) const {
        using recorder::Site;
        const auto& [role, site, memory, quiet] = surveyed();
        if (!memory || site.part_bytes < 4 ||
            (site.flags & (Site::atomic | Site::is_volatile)) != 0)
            return nullptr;
        const Space space = job_.space(*memory);
        const std::string name =
            space == Space::local ? fmt::format("{}_local_{}", action, site.bytes)
            : space == Space::shared
                ? fmt::format("{}_{}_{}", action, quiet ? "quiet" : "shared", site.bytes)
                : fmt::format("{}_global_{}_{}", action, site.bytes,
                              site.bytes / job_.element_bytes(*memory));
        const auto shortcut = recorder_text().shortcuts.find(name);
        return shortcut != recorder_text().shortcuts.end() ? &shortcut->second : nullptr;
    }

    bool write_shortcut(std::string_view action) {
        const std::string* const shortcut = shortcut_for(action);
        if (shortcut == nullptr) return false;
        line("mov.b32 %memory, {};", *surveyed().memory);
        line("add.s64 %offset, {}, {:#x};", source(0, "u64"),
             static_cast<std::uint64_t>(instruction().byte_offset) -
                 job_.origin(*surveyed().memory));
        line("{}", *shortcut);
        return true;
    }

    void write_load() {
        if (const auto offset = argument_offset(instruction(), program_))
            return write_argument_load(*offset);
        write_site_and_address();
        may_doubt_ |= hurries();
        if (!write_shortcut(hurries() ? "hurry" : "load"))
            call("load", {b64("%site"), b64("%address")}, Passed{"v2.b64", "{%low, %high}"});

        const int bits = surveyed().site.part_bytes * 8;
        const char sign = instruction().type().front() == 's' ? 's' : 'u';
        int at = 0;
        for (const ptx::Register result : instruction().results) {
            line("shr.b64 %bits, {}, {};", at < 64 ? "%low" : "%high", at % 64);
            line("cvt.{0}{1}.{0}{2} {3}, %bits;", sign, program_.register_bits[result.index], bits,
                 ptx::to_text(result));
            at += bits;
        }
    }

    void write_argument_load(std::size_t offset) {
        offset += offsetof(recorder::Plan, arguments);
        for (const ptx::Register result : instruction().results) {
            line("ld.const.{} {}, [{}+{}];", instruction().type(), ptx::to_text(result),
                 plan_symbol, offset);
            offset += surveyed().site.part_bytes;
        }
    }

    void write_store() {
        const int bits = surveyed().site.part_bytes * 8;
        line("mov.b64 %low, 0;");
        line("mov.b64 %high, 0;");
        int at = 0;
        for (const ptx::Operand& value : std::span(instruction().sources).subspan(1)) {
            if (const auto* constant = std::get_if<ptx::Immediate>(&value))
                line("mov.b64 %bits, {:#x};", constant->bits << (64 - bits) >> (64 - bits));
            else
                line("cvt.u64.u{} %bits, {};", bits, ptx::to_text(value, {}));
            line("shl.b64 %bits, %bits, {};", at % 64);
            line("or.b64 {0}, {0}, %bits;", at < 64 ? "%low" : "%high");
            at += bits;
        }
        write_site_and_address();
        if (!write_shortcut("store"))
            call("store", {b64("%site"), b64("%address"), b64("%low"), b64("%high")});
        write_variables_after_store();
    }

    void write_atomic() {
        write_site_and_address();
        call("locate_atomic", {b64("%site"), b64("%address")}, b64("%address"));
        line("setp.ne.u64 %test, %address, 0;");
        // A result may also be an operand, so it is not cleared ahead of the operation.
        std::string operands;
        for (const ptx::Register result : instruction().results)
            operands += ptx::to_text(result) + ", ";
        operands += "[%address]";
        for (std::size_t at = 1; at < instruction().sources.size(); ++at)
            operands += ", " + source(at, instruction().type());
        line("@%test {} {};", instruction().name(), operands);
        for (const ptx::Register result : instruction().results)
            line("@!%test mov.b{} {}, 0;", program_.register_bits[result.index],
                 ptx::to_text(result));
        write_variables_after_store();
    }

    void write_variables_after_store() {
        const std::optional<std::uint32_t> memory = surveyed().memory;
        if (job_.variables == 0 || (memory && job_.region(*memory) != nullptr)) return;
        call("has_stored", {}, b32("%word"));
        line("setp.ne.and.u32 %test, %word, 0, %variables_pending;");
        write_variables("%test");
    }

    void write_variables(std::string_view condition) {
        line("@!{} bra $recorded{};", condition, index_);
        for (std::size_t variable = 0; variable < job_.variables; ++variable)
            call("record_variable",
                 {number(variable), b64(ptx::to_text(program_.variables[variable].holder))});
        line("mov.pred %variables_pending, 0;");
        line("$recorded{}:", index_);
    }

    void write_exit() {
        write_variables("%variables_pending");
        call("leave", {number(origin())});
        line("exit;");
    }

    void write_assertion() {
        write_variables("%variables_pending");
        call("fail_assertion",
             {number(origin()), b64(instruction().sources.empty() ? "0" : source(0, "u64"))});
        line("exit;");
    }

    void write_block_barrier() {
        // All threads agree when none votes against.
        const bool unanimous = instruction().has("and");
        if (instruction().has("red")) {
            line("mov.pred %test, {};", source(1, "pred"));
            line("selp.u32 %word, {}, %test;", unanimous ? "0, 1" : "1, 0");
        } else {
            line("mov.b32 %word, 0;");
        }
        call("block_barrier", {number(origin()), b32("%word")}, b64("%bits"));
        line("mov.b64 {{%stamp, %word}}, %bits;");
        for (const ptx::Register result : instruction().results) {
            if (instruction().has("popc"))
                line("mov.b32 {}, %word;", ptx::to_text(result));
            else
                line("setp.{}.u32 {}, %word, 0;", unanimous ? "eq" : "ne", ptx::to_text(result));
        }
    }

    void write_warp_meeting() {
        const Passed mask = b32(source(instruction().sources.size() - 1, "u32"));
        call("may_meet", {mask}, b32("%word"));
        line("setp.eq.u32 %test, %word, 0;");
        line("@%test exit;");
        call("note_waiting", {number(origin() + 1)});
        if (surveyed().role == Role::warp_barrier) {
            call("warp_barrier", {mask});
        } else if (instruction().is(Opcode::shfl)) {
            write_shuffle(mask);
        } else {
            line("{}", ptx::to_text(instruction()));
        }
        call("note_waiting", {number(0)});
    }

    void write_shuffle(const Passed& mask) {
        const Shuffle kind = instruction().has("up")     ? Shuffle::up
                             : instruction().has("down") ? Shuffle::down
                             : instruction().has("bfly") ? Shuffle::butterfly
                                                         : Shuffle::index;
        call("takes_junk",
             {number(origin()), number(static_cast<std::size_t>(kind)), b32(source(1, "u32")),
              b32(source(2, "u32")), mask},
             b32("%word"));
        line("setp.ne.u32 %test, %word, 0;");
        line("{}", ptx::to_text(instruction()));
        line("@%test mov.b32 {}, {};", ptx::to_text(instruction().results[0]),
             program_.shuffle_junk);
    }

    void write_print() {
        call("print", {b64(source(0, "u64")), b64(source(1, "u64"))}, b32("%word"));
        for (const ptx::Register result : instruction().results)
            line("mov.b32 {}, %word;", ptx::to_text(result));
    }

    const Job& job_;
    const Tracking& tracking_;
    const ptx::Program& program_;
    Architecture target_;
    std::size_t index_ = 0;
    bool may_doubt_ = false; ///< a hurried load has been written since the last test of %doubt
};

} // namespace

std::string instrument(const Job& job, const Tracking& tracking, Architecture device) {
    const Architecture target = target_for(job.program, device);
    return fmt::format(".version {}\n.target sm_{}\n", version_for(job.program), target) +
           recorder_text().functions + KernelWriter(job, tracking, target).write();
}

} // namespace gridlens::gpu
