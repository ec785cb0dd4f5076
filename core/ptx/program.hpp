// One kernel as both engines run it: its PTX with every call inlined and every name resolved.
//
// Lowering has removed what is not particular to an engine. There are no calls, no state spaces and
// no address conversions: every access is an `ld`, `st`, `atom` or `red` of a generic address in
// the map of kernels/recorder/records.hpp. Copies, constants and jumps are folded, but no access
// that could be a finding is dropped, merged or moved.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/error.hpp"
#include "core/ptx/opcode.hpp"
#include "core/trace/trace.hpp"

namespace gridlens::ptx {

/// Registers have a width but no type. None is read before it is assigned.
struct Register {
    std::uint32_t index = 0;

    bool operator==(const Register&) const = default;
};

/// Already in the representation that the instruction reads; bits past that width mean nothing.
struct Immediate {
    std::uint64_t bits = 0;

    bool operator==(const Immediate&) const = default;
};

/// Such as "%tid.x". Only ever the source of a `mov`.
struct Special {
    std::string name;

    bool operator==(const Special&) const = default;
};

using Operand = std::variant<Register, Immediate, Special>;

struct Guard {
    Register predicate;
    bool negated = false;
};

/// A line of the user's own files: code from a library header counts as the line that called it.
struct Location {
    std::uint32_t file = 0; ///< index into Program::files
    int line = 0;
    /// Inside a device function: the line of the kernel's own body whose call led there. Else 0.
    int called_from_line = 0;

    bool operator==(const Location&) const = default;
};

/// Opcodes, modifiers and the order of operands are PTX's, with braces and `|` flattened:
///
///   ld, st, atom, red   sources[0] + byte_offset is the address; values to store follow it. The
///                       space and cache hints are gone; `volatile` and memory orders remain.
///   mov                 packs if it has several sources, and unpacks if it has several results
///   bra                 goes to `target`
///   exit                ends the thread; the last instruction is an unguarded `bra` or `exit`
///   printf              results {count}, sources {format, packed arguments}, as for vprintf
///   assertfail          sources {condition text, file, line, function}; ends the thread
///   ld.copied           reads all or a part of what the next `st.pending` stores
///   st.pending          a store that is in flight until a wait covers it. Both also have `bulk` in
///                       the loop that a bulk copy becomes.
///   copies              `commit` closes a group of those; `wait` leaves sources[0] groups open;
///                       `size` checks that the next copy reads no more, sources[0], than it stores
///   mbarrier            sources {address, number}. An `ld.mbarrier` or `st.mbarrier` of its word
///                       goes before it. `test_wait` stands for `try_wait` too. `copies` hands the
///                       thread's pending stores to the barrier, and `complete_tx.bulk` its last
///                       bulk copy.
///   mma, wmma           a product of fragments; see fragments.hpp
///   locate              of the `ldmatrix`, `stmatrix`, `wmma.load` or `wmma.store` in its
///                       modifiers. Sources {pointer, stride in elements if it has one}; results
///                       the address of each `ld.fragment` or `st.fragment` that follows.
///   give_up             the run must throw reason_to_give_up()
struct Instruction {
    Opcode opcode = Opcode::unsupported;
    std::vector<std::string> modifiers; ///< {"rn", "f32"}
    std::vector<Register> results;
    std::vector<Operand> sources;
    std::optional<Guard> guard;
    std::int64_t byte_offset = 0;
    /// What the address must be a multiple of: the access's width, or more for the first part of a
    /// vector access that -G split into scalars.
    std::uint32_t alignment_bytes = 0;
    std::uint32_t target = 0;
    Location location;
    bool sets_junk = false; ///< a `mov` into a register that the kernel may read before it sets it
    // These two are for streamlined().
    std::uint32_t origin = 0; ///< the instruction that findings name in its place
    std::uint32_t turns = 1;  ///< that a backward branch counts for, with those of unrolled loops

    /// Whether it has one of these opcodes.
    [[nodiscard]] bool is(std::same_as<Opcode> auto... any) const {
        return ((opcode == any) || ...);
    }
    /// Whether it has this opcode, these modifiers and no others.
    [[nodiscard]] bool is_exactly(Opcode wanted,
                                  std::initializer_list<std::string_view> with) const;
    /// Whether it has one of these effects.
    [[nodiscard]] bool does(Effects effects) const { return has_effect(opcode, effects); }
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// The last modifier that is a type, which is that of the sources; empty if there is none.
    [[nodiscard]] std::string_view type() const;
    [[nodiscard]] bool accesses_memory() const { return does(effect::reads | effect::writes); }
    [[nodiscard]] bool is_barrier() const { return does(effect::orders) && does(effect::waits); }
    [[nodiscard]] bool is_warp_barrier() const { return is_barrier() && has("warp"); }
    [[nodiscard]] bool is_fence() const { return is(Opcode::fence, Opcode::membar); }
    /// All 32 lanes of a warp must execute it together.
    [[nodiscard]] bool is_warp_wide() const {
        return is(Opcode::locate, Opcode::mma, Opcode::movmatrix, Opcode::wmma);
    }
    /// For a memory access: all the bytes that it touches, over its vector's components.
    [[nodiscard]] std::uint32_t access_bytes() const;
    /// "add.rn.f32"
    [[nodiscard]] std::string name() const;
    /// Sets the opcode and the modifiers from such a name.
    void rename(std::string_view name);
};

/// 32 for "f32" or "f16x2", 1 for "pred", and 0 for a modifier that is not a type.
int bits_of(std::string_view type);

inline constexpr int max_call_depth = 64;

/// Memory that the program brings with it. Region number r has window first_region_window + r.
/// A shared region exists once for each block, and a local one once for each thread.
struct Region {
    Space space = Space::none;
    std::string name;   ///< as the user wrote it, where that is known
    std::string symbol; ///< the key in Launch::globals
    std::int64_t size_bytes = 0;
    /// All `extern __shared__` names are one region, whose size the launch gives.
    bool dynamic = false;
    std::vector<std::byte> content; ///< global and constant regions: size_bytes of initial content
    std::int64_t element_bytes = 0; ///< of an array, from the debug information; 0 if unknown
    std::vector<std::int64_t> extents;       ///< of an array, outermost first; empty if unknown
    std::optional<ElementType> element_type; ///< of an array of numbers
    std::uint32_t junk = 0; ///< shared and local regions: what each word holds at the start
};

constexpr std::uint64_t region_address(std::size_t region) {
    return window_origin(first_region_window + static_cast<std::uint32_t>(region));
}

// PTX keeps shared addresses in 32 bits. That form has windows too, only narrower: the shared
// regions come first, so the top byte is the region's number.
inline constexpr int narrow_window_bits = 24;
inline constexpr std::uint64_t narrow_origin = std::uint64_t{1} << (narrow_window_bits - 1);

/// A C++ type, as far as passing an argument needs it. Typedefs and qualifiers are looked through.
struct Type {
    enum class Kind : std::uint8_t { boolean, signed_int, unsigned_int, floating, pointer, other };
    Kind kind = Kind::other;
    std::int64_t size_bytes = 0;
    std::string spelling; ///< "const float*"
};

struct Parameter {
    std::string name;
    Type type;
    std::optional<Type> pointee; ///< for a pointer to anything but void
    bool pointee_const = false;
    std::int64_t byte_offset = 0; ///< in Launch::arguments, which the parameter region holds
    /// Of a struct passed by value: its scalars and pointers, nested ones too, named as "a.cells".
    std::vector<Parameter> members;
};

/// An integer variable of the user's code. `holder` is 64 bits wide: it starts as `unassigned`,
/// follows every assignment, and is read by no instruction.
struct Variable {
    std::string name;
    Location declared;
    Register holder;
};

struct Program {
    std::string name;        ///< demangled, with template arguments: "tiled<16>"
    std::string symbol;      ///< the entry's name in the PTX
    std::string isa_version; ///< "9.0"
    std::string target;      ///< "sm_90"
    Location declared;
    std::vector<std::string> files; ///< the user's; the first is the source itself
    std::vector<Parameter> parameters;
    std::int64_t argument_bytes = 0;
    std::optional<std::int64_t> max_block_threads; ///< from __launch_bounds__
    std::vector<std::uint8_t> register_bits;       ///< by Register::index: 1, 16, 32 or 64
    std::vector<Region> regions;
    std::vector<Variable> variables;
    std::vector<Instruction> code;
    std::uint32_t shuffle_junk = 0; ///< what a shuffle gets from a lane that takes no part in it
    bool optimized = false;         ///< its code is not that of -G; see Module::is_unwieldy()

    [[nodiscard]] SourceLine source_line(Location location) const {
        return {files[location.file], location.line};
    }
};

/// The program as if all of it stood on one line: for a kernel whose source is not the user's.
Program placed_at(Program program, const SourceLine& where);

/// Recursion went deeper than max_call_depth, or a thread came to what the modifier names.
Error reason_to_give_up(const Program& program, const Instruction& give_up);

/// The error for an instruction that an engine cannot run or trace, with its name and line.
Error unsupported(const Program& program, const Instruction& instruction);
Error unsupported(const Program& program, Location location, const std::string& what);

} // namespace gridlens::ptx
