// Every opcode that gridlens knows, with its name and what it does besides computing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gridlens::ptx {

using Effects = std::uint8_t;

namespace effect {
inline constexpr Effects none = 0;
inline constexpr Effects reads = 1;    ///< the memory that its first source points to
inline constexpr Effects writes = 2;   ///< that memory
inline constexpr Effects orders = 4;   ///< the accesses before it ahead of those after it
inline constexpr Effects waits = 8;    ///< for other threads
inline constexpr Effects diverts = 16; ///< the thread jumps or ends
inline constexpr Effects prints = 32;
inline constexpr Effects any = reads | writes | orders | waits | diverts | prints;
// These two say how it is written.
inline constexpr Effects no_result = 64; ///< its first operand is a source
inline constexpr Effects internal = 128; ///< it means something in a Program, and nothing in PTX
} // namespace effect

// The GPU engine runs an opcode with no effects as it stands, so a row must not leave any out.
// `unsupported` stands for all that has no row.
#define GRIDLENS_OPCODES(ROW)                                                                      \
    ROW(unsupported, "unsupported", internal)                                                      \
    /* arithmetic */                                                                               \
    ROW(abs, "abs", none)                                                                          \
    ROW(add, "add", none)                                                                          \
    ROW(addc, "addc", none)                                                                        \
    ROW(copysign, "copysign", none)                                                                \
    ROW(cos, "cos", none)                                                                          \
    ROW(div, "div", none)                                                                          \
    ROW(dp2a, "dp2a", none)                                                                        \
    ROW(dp4a, "dp4a", none)                                                                        \
    ROW(ex2, "ex2", none)                                                                          \
    ROW(fma, "fma", none)                                                                          \
    ROW(lg2, "lg2", none)                                                                          \
    ROW(mad, "mad", none)                                                                          \
    ROW(mad24, "mad24", none)                                                                      \
    ROW(madc, "madc", none)                                                                        \
    ROW(max, "max", none)                                                                          \
    ROW(min, "min", none)                                                                          \
    ROW(mul, "mul", none)                                                                          \
    ROW(mul24, "mul24", none)                                                                      \
    ROW(neg, "neg", none)                                                                          \
    ROW(rcp, "rcp", none)                                                                          \
    ROW(rem, "rem", none)                                                                          \
    ROW(rsqrt, "rsqrt", none)                                                                      \
    ROW(sad, "sad", none)                                                                          \
    ROW(sin, "sin", none)                                                                          \
    ROW(sqrt, "sqrt", none)                                                                        \
    ROW(sub, "sub", none)                                                                          \
    ROW(subc, "subc", none)                                                                        \
    ROW(tanh, "tanh", none)                                                                        \
    /* bits */                                                                                     \
    ROW(bit_and, "and", none)                                                                      \
    ROW(bit_not, "not", none)                                                                      \
    ROW(bit_or, "or", none)                                                                        \
    ROW(bit_xor, "xor", none)                                                                      \
    ROW(bfe, "bfe", none)                                                                          \
    ROW(bfi, "bfi", none)                                                                          \
    ROW(bfind, "bfind", none)                                                                      \
    ROW(bmsk, "bmsk", none)                                                                        \
    ROW(brev, "brev", none)                                                                        \
    ROW(clz, "clz", none)                                                                          \
    ROW(cnot, "cnot", none)                                                                        \
    ROW(fns, "fns", none)                                                                          \
    ROW(lop3, "lop3", none)                                                                        \
    ROW(popc, "popc", none)                                                                        \
    ROW(prmt, "prmt", none)                                                                        \
    ROW(shf, "shf", none)                                                                          \
    ROW(shl, "shl", none)                                                                          \
    ROW(shr, "shr", none)                                                                          \
    ROW(szext, "szext", none)                                                                      \
    /* moves, conversions and tests */                                                             \
    ROW(cvt, "cvt", none)                                                                          \
    ROW(mov, "mov", none)                                                                          \
    ROW(selp, "selp", none)                                                                        \
    ROW(set, "set", none)                                                                          \
    ROW(setp, "setp", none)                                                                        \
    ROW(slct, "slct", none)                                                                        \
    ROW(testp, "testp", none)                                                                      \
    /* memory */                                                                                   \
    ROW(atom, "atom", reads | writes)                                                              \
    ROW(ld, "ld", reads)                                                                           \
    ROW(red, "red", reads | writes | no_result)                                                    \
    ROW(st, "st", writes | no_result)                                                              \
    ROW(fence, "fence", orders | no_result)                                                        \
    ROW(membar, "membar", orders | no_result)                                                      \
    /* threads together */                                                                         \
    ROW(activemask, "activemask", none)                                                            \
    ROW(bar, "bar", waits | orders | no_result)                                                    \
    ROW(barrier, "barrier", waits | orders | no_result)                                            \
    ROW(elect, "elect", waits)                                                                     \
    ROW(match, "match", waits)                                                                     \
    ROW(mbarrier, "mbarrier", orders)                                                              \
    ROW(nanosleep, "nanosleep", no_result)                                                         \
    ROW(redux, "redux", waits)                                                                     \
    ROW(shfl, "shfl", waits)                                                                       \
    ROW(vote, "vote", waits)                                                                       \
    /* tensor cores */                                                                             \
    ROW(mma, "mma", waits)                                                                         \
    ROW(movmatrix, "movmatrix", waits)                                                             \
    ROW(wmma, "wmma", waits)                                                                       \
    /* control */                                                                                  \
    ROW(bra, "bra", diverts)                                                                       \
    ROW(brkpt, "brkpt", diverts)                                                                   \
    ROW(exit, "exit", diverts)                                                                     \
    ROW(trap, "trap", diverts)                                                                     \
    /* what lowering makes */                                                                      \
    ROW(assertfail, "assertfail", diverts | internal)                                              \
    ROW(copies, "copies", orders | no_result | internal)                                           \
    ROW(give_up, "give_up", diverts | internal)                                                    \
    ROW(locate, "locate", waits | internal)                                                        \
    ROW(printf, "printf", prints | internal)                                                       \
    /* what lowering replaces or drops */                                                          \
    ROW(call, "call", diverts)                                                                     \
    ROW(cp, "cp", reads | writes | no_result)                                                      \
    ROW(cvta, "cvta", none)                                                                        \
    ROW(griddepcontrol, "griddepcontrol", no_result)                                               \
    ROW(isspacep, "isspacep", none)                                                                \
    ROW(ldmatrix, "ldmatrix", reads | waits)                                                       \
    ROW(ldu, "ldu", reads)                                                                         \
    ROW(prefetch, "prefetch", none)                                                                \
    ROW(prefetchu, "prefetchu", none)                                                              \
    ROW(ret, "ret", diverts)                                                                       \
    ROW(stmatrix, "stmatrix", writes | waits | no_result)

enum class Opcode : std::uint8_t {
#define GRIDLENS_ENUMERATOR(opcode, name, effects) opcode,
    GRIDLENS_OPCODES(GRIDLENS_ENUMERATOR)
#undef GRIDLENS_ENUMERATOR
};

struct OpcodeInfo {
    Opcode opcode;
    std::string_view name;
    Effects effects;
};

/// In the order of Opcode.
inline constexpr std::array opcodes = [] {
    using namespace effect;
#define GRIDLENS_INFO(opcode, name, effects) {Opcode::opcode, name, effects},
    return std::to_array<OpcodeInfo>({GRIDLENS_OPCODES(GRIDLENS_INFO)});
#undef GRIDLENS_INFO
}();

#undef GRIDLENS_OPCODES

constexpr std::string_view name_of(Opcode opcode) {
    return opcodes[static_cast<std::size_t>(opcode)].name;
}

/// Whether it has at least one of `effects`.
constexpr bool has_effect(Opcode opcode, Effects effects) {
    return (opcodes[static_cast<std::size_t>(opcode)].effects & effects) != 0;
}

/// Opcode::unsupported if the table has no such name.
Opcode opcode_named(std::string_view name);

} // namespace gridlens::ptx
