// The table of operations, and the templates that make a row of it from a lambda for one lane.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/cpu/operation.hpp"
#include "core/cpu/simd.hpp"

namespace gridlens::cpu {

// PTX's types. A predicate is a bool.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using f32 = float;
using f64 = double;

/// One or two 16-bit floats in a register.
template <FloatFormat part_format, typename Bits>
struct Halves {
    static constexpr FloatFormat format = part_format;
    static constexpr int parts = sizeof(Bits) / 2;

    Bits bits;

    [[nodiscard]] double part(int index, const Mode& mode) const {
        const u32 own = u32{bits} >> (16 * index) & 0xffff;
        return widen(mode.ftz ? format.flushed(own) : own, format);
    }
};
using f16 = Halves<f16_format, u16>;
using f16x2 = Halves<f16_format, u32>;
using bf16 = Halves<bf16_format, u16>;
using bf16x2 = Halves<bf16_format, u32>;

/// `value` as bits of `format`, after every modifier that applies to a result.
u32 narrow_result(double value, FloatFormat format, const Mode& mode);

inline f32 flushed(f32 value, const Mode& mode) {
    return mode.ftz ? std::bit_cast<f32>(f32_format.flushed(std::bit_cast<u32>(value))) : value;
}
inline f64 flushed(f64 value, const Mode&) { return value; }

template <typename T>
inline constexpr int width = std::is_same_v<T, bool> ? 1 : 8 * sizeof(T);

/// How a lane of type T lies in a register's array.
template <typename T>
using Bits = std::conditional_t<
    sizeof(T) == 1, u8,
    std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

template <typename T>
T from_bits(Bits<T> bits) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<T>(bits);
    else
        return std::bit_cast<T>(bits);
}

template <typename T>
u64 to_bits(T value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<u64>(value);
    else
        return std::bit_cast<Bits<T>>(value);
}

template <typename T>
std::string type_name() {
    if constexpr (std::is_same_v<T, bool>)
        return "pred";
    else if constexpr (std::is_floating_point_v<T>)
        return "f" + std::to_string(width<T>);
    else if constexpr (std::is_integral_v<T>)
        return (std::is_signed_v<T> ? "s" : "u") + std::to_string(width<T>);
    else
        return std::string(T::format.bias() == f16_format.bias() ? "f16" : "bf16") +
               (T::parts == 2 ? "x2" : "");
}

/// What an operation with several results returns: one of these, or a std::array.
template <typename T>
struct Flagged {
    T value;
    bool flag;
};

template <typename T>
struct Results {
    static constexpr std::array<u8, Operation::max_operands> bits{width<T>};
    static void put(T value, u64* results) { *results = to_bits(value); }
};

template <typename T>
struct Results<Flagged<T>> {
    static constexpr std::array<u8, Operation::max_operands> bits{width<T>, 1};
    static void put(Flagged<T> pair, u64* results) {
        results[0] = to_bits(pair.value);
        results[1] = to_bits(pair.flag);
    }
};

template <typename T, std::size_t count>
struct Results<std::array<T, count>> {
    static constexpr u8 rest = count == 4 ? width<T> : 0;
    static constexpr std::array<u8, Operation::max_operands> bits{width<T>, width<T>, rest, rest};
    static void put(std::array<T, count> values, u64* results) {
        for (const T value : values) *results++ = to_bits(value);
    }
};

/// The entry points of a lambda that takes its operands by value, and perhaps a Mode after them.
template <auto call, typename Signature = decltype(call)>
struct Entries;

template <auto call, typename Lambda, typename Result, typename... Parameters>
struct Entries<call, Result (Lambda::*)(Parameters...) const> {
    using Indices = std::index_sequence_for<Parameters...>;

    template <typename T>
    static T argument(const u64* source, const Mode& mode) {
        if constexpr (std::is_same_v<T, Mode>)
            return mode;
        else
            return from_bits<T>(static_cast<Bits<T>>(*source));
    }

    static void scalar(const u64* sources, u64* results, const Mode& mode) {
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            Results<Result>::put((Lambda{}.*call)(argument<Parameters>(sources + index, mode)...),
                                 results);
        }(Indices{});
    }

    template <std::size_t... index>
    static void loop(void* result, std::array<const void*, 3> sources, std::size_t lanes,
                     std::index_sequence<index...>) {
        for (Lane warp = 0; warp < lanes; warp += warp_size) {
            GRIDLENS_EACH_LANE
            for (Lane lane = 0; lane < warp_size; ++lane)
                static_cast<Bits<Result>*>(result)[warp + lane] =
                    static_cast<Bits<Result>>(to_bits((Lambda{}.*call)(from_bits<Parameters>(
                        static_cast<const Bits<Parameters>*>(sources[index])[warp + lane])...)));
        }
    }

    static void lanes(void* result, const void* a, const void* b, const void* c,
                      std::size_t count) {
        loop(result, {a, b, c}, count, Indices{});
    }

    template <bool common>
    static Operation operation() {
        Operation made{.scalar = scalar, .result_bits = Results<Result>::bits};
        std::size_t index = 0;
        ((std::is_same_v<Parameters, Mode> || (made.source_bits[index++] = width<Parameters>)),
         ...);
        if constexpr (common) made.lanes = vectorized<lanes>();
        return made;
    }
};

/// A row's pattern is the modifiers of its opcode, with `|` between alternatives and `?` after
/// what is optional: "rn|rz? ftz? f32". The first row that matches wins.
///
/// Given types, a row is made for each from a lambda with one template parameter. In the pattern
/// `$` then stands for the type's name, and `#` for its width.
class Table {
public:
    struct Row {
        std::string pattern;
        Operation operation;
    };

    /// An operation that is run lane by lane.
    template <typename... Types, typename Lambda>
    void add(Opcode opcode, std::string_view pattern, Lambda) {
        add_rows<false, Lambda, Types...>(opcode, pattern);
    }

    /// One that inner loops are made of, which also gets a vector loop.
    template <typename... Types, typename Lambda>
    void add_common(Opcode opcode, std::string_view pattern, Lambda) {
        add_rows<true, Lambda, Types...>(opcode, pattern);
    }

    void add_row(Opcode opcode, std::string_view pattern, const Operation& operation,
                 std::string_view type = {}, int bits = 0);

    [[nodiscard]] const std::vector<Row>& rows(Opcode opcode) const {
        return rows_[static_cast<std::size_t>(opcode)];
    }

private:
    template <bool common, typename Lambda, typename... Types>
    void add_rows(Opcode opcode, std::string_view pattern) {
        if constexpr (sizeof...(Types) == 0)
            add_row(opcode, pattern, Entries<&Lambda::operator()>::template operation<common>());
        (add_row(opcode, pattern,
                 Entries<&Lambda::template operator()<Types>>::template operation<common>(),
                 type_name<Types>(), width<Types>),
         ...);
    }

    std::array<std::vector<Row>, ptx::opcodes.size()> rows_;
};

// One for each family of instructions, in the file of that name.
void add_ops_integer(Table& table);
void add_ops_bits(Table& table);
void add_ops_float(Table& table);
void add_ops_half(Table& table);
void add_ops_compare(Table& table);
void add_ops_convert(Table& table);
void add_ops_atomic(Table& table);
void add_ops_warp(Table& table);

} // namespace gridlens::cpu
