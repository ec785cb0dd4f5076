// Conversions between all the integer and floating-point types.
#include <cmath>
#include <functional>
#include <limits>

#include "core/cpu/table.hpp"

namespace gridlens::cpu {
namespace {

constexpr std::string_view to_float = " rn|rz|rm|rp";
constexpr std::string_view to_integer = " rni|rzi|rmi|rpi";

template <typename To, typename From>
To integer_from_integer(From value, const Mode& mode) {
    using Limits = std::numeric_limits<To>;
    if (mode.sat && std::cmp_less(value, Limits::min())) return Limits::min();
    if (mode.sat && std::cmp_greater(value, Limits::max())) return Limits::max();
    return static_cast<To>(value);
}

template <typename To>
To integer_from_float(f64 value, bool from_double, const Mode& mode) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value))
        return from_double || sizeof(To) == 8 ? static_cast<To>(u64{1} << (width<To> - 1)) : To{0};
    const f64 whole = round_to_integer(value, mode.rounding);
    if (whole <= static_cast<f64>(Limits::min())) return Limits::min();
    return whole >= static_cast<f64>(Limits::max()) ? Limits::max() : static_cast<To>(whole);
}

/// In a conversion, ftz concerns only single precision.
template <typename To>
To float_from_double(f64 value, Mode mode) {
    if (mode.to_integer) value = round_to_integer(value, mode.rounding);
    if constexpr (std::is_same_v<To, f64>) {
        return mode.sat ? saturated(value) : value;
    } else if constexpr (std::is_same_v<To, f32>) {
        return std::bit_cast<f32>(narrow_result(value, f32_format, mode));
    } else {
        mode.ftz = false;
        return {static_cast<u16>(narrow_result(value, To::format, mode))};
    }
}

template <typename To, typename From>
To float_from_integer(From value, const Mode& mode) {
    // Each half of a 64-bit integer is exact as a double, so only their sum is rounded.
    const auto low = static_cast<f64>(static_cast<u32>(value));
    const f64 high = static_cast<f64>(value >> 32) * 0x1p32;
    const bool is_double = std::is_same_v<To, f64>;
    return float_from_double<To>(
        is_double ? rounded(mode.rounding, std::plus{}, high, low) : sticky_sum(high, low), mode);
}

/// A NaN keeps its payload where the conversion only moves bits, or starts from a double.
template <typename To, typename From>
To converted_nan(From nan, const Mode& mode) {
    constexpr bool to_single = std::is_same_v<To, f32>;
    if constexpr (std::is_same_v<From, f64> && to_single) {
        return std::bit_cast<f32>(narrow_nan(nan, f32_format));
    } else if constexpr (std::is_same_v<From, f64> && !std::is_same_v<To, f64>) {
        return {static_cast<u16>(narrow_nan(nan, To::format))};
    } else if constexpr (std::is_same_v<From, f32> && to_single) {
        if (!mode.ftz && !mode.to_integer) return nan;
    } else if constexpr (std::is_same_v<From, bf16> && to_single) {
        if (!mode.ftz) return std::bit_cast<f32>(u32{nan.bits} << 16);
    }
    return float_from_double<To>(std::numeric_limits<f64>::quiet_NaN(), mode);
}

template <typename To, typename From>
To converted(From value, const Mode& mode) {
    if constexpr (std::is_integral_v<From>) {
        const std::conditional_t<std::is_signed_v<From>, s64, u64> whole{value};
        if constexpr (std::is_integral_v<To>)
            return integer_from_integer<To>(whole, mode);
        else
            return float_from_integer<To>(whole, mode);
    } else {
        f64 exact = 0;
        if constexpr (std::is_floating_point_v<From>)
            exact = std::is_same_v<To, f16> ? value : flushed(value, mode);
        else
            exact = value.part(0, Mode{});
        if constexpr (std::is_integral_v<To>)
            return integer_from_float<To>(exact, std::is_same_v<From, f64>, mode);
        else
            return std::isnan(exact) && !mode.sat ? converted_nan<To>(value, mode)
                                                  : float_from_double<To>(exact, mode);
    }
}

/// A float with ten bits of fraction. `rna` rounds a tie away from zero, and sees only bits.
u32 to_tf32(f32 value, const Mode& mode, bool ties_away) {
    constexpr int spare_bits = 13;
    if (!ties_away) return narrow_result(value, tf32_format, mode) << spare_bits;
    const auto bits = std::bit_cast<u32>(value);
    u32 kept = (bits + (std::isfinite(value) ? 1U << (spare_bits - 1) : 0)) >> spare_bits;
    if (mode.satfinite && (kept & tf32_format.infinity()) == tf32_format.infinity()) --kept;
    return kept << spare_bits;
}

/// What ptxas accepts in a conversion between two types, given by name.
std::string conversion_pattern(const std::string& to, int to_bits, const std::string& from,
                               int from_bits) {
    const auto is_integer = [](const std::string& type) {
        return type[0] == 's' || type[0] == 'u';
    };
    const auto involves = [&](std::string_view type) { return to == type || from == type; };
    std::string pattern;
    bool saturates = !involves("bf16");
    if (is_integer(to) && is_integer(from)) {
        const bool fits =
            to[0] == from[0] ? to_bits >= from_bits : to[0] == 's' && to_bits > from_bits;
        saturates = !fits;
    } else if (is_integer(to)) {
        pattern += to_integer;
    } else if (to == from) {
        pattern.append(to_integer) += '?';
    } else if (is_integer(from) || to_bits <= from_bits) {
        pattern += to_float;
    }
    return pattern + (involves("f32") ? " ftz?" : "") + (saturates ? " sat? " : " ") + to + ' ' +
           from;
}

template <typename To, typename... Froms>
void add_conversions_to(Table& table) {
    const auto convert = []<class From>(From a, Mode mode) { return converted<To>(a, mode); };
    (table.add<Froms>(
         Opcode::cvt,
         conversion_pattern(type_name<To>(), width<To>, type_name<Froms>(), width<Froms>), convert),
     ...);
}

template <typename... Types>
void add_conversions_among(Table& table) {
    const auto add_to = [&]<class To>(To) { add_conversions_to<To, Types...>(table); };
    (add_to(Types{}), ...);
}

template <typename... Types>
void add_bfloat_conversions(Table& table) {
    add_conversions_to<bf16, bf16, Types...>(table);
    (add_conversions_to<Types, bf16>(table), ...);
}

} // namespace

void add_ops_convert(Table& table) {
    table.add_common<u16, u32, s16, s32>(Opcode::cvt, "u64|s64 $",
                                         []<class T>(T a) { return u64(a); });
    table.add_common<u16, s16, u64>(Opcode::cvt, "u32|s32 $", []<class T>(T a) { return u32(a); });
    table.add_common(Opcode::cvt, "u16|s16 u32|s32", [](u32 a) { return static_cast<u16>(a); });
    table.add_common<f32, f64>(Opcode::cvt, "rn $ s32",
                               []<class T>(s32 a) { return static_cast<T>(a); });
    table.add_common(Opcode::cvt, "f64 f32", [](f32 a) { return f64{a}; });
    table.add_common(Opcode::cvt, "rn f32 f64", [](f64 a) { return static_cast<f32>(a); });

    add_conversions_among<u8, u16, u32, u64, s8, s16, s32, s64, f16, f32, f64>(table);
    add_bfloat_conversions<u16, u32, u64, s16, s32, s64, f16, f32, f64>(table);

    table.add<f16, bf16>(Opcode::cvt, "rn|rz relu? satfinite? $ f32",
                         []<class T>(f32 a, Mode mode) { return converted<T>(a, mode); });
    table.add(Opcode::cvt, "rna satfinite? tf32 f32",
              [](f32 a, Mode mode) { return to_tf32(a, mode, true); });
    table.add(Opcode::cvt, "rn|rz relu? tf32 f32",
              [](f32 a, Mode mode) { return to_tf32(a, mode, false); });
    table.add<f16x2, bf16x2>(
        Opcode::cvt, "rn|rz relu? satfinite? $ f32", []<class T>(f32 a, f32 b, Mode m) {
            return narrow_result(a, T::format, m) << 16 | narrow_result(b, T::format, m);
        });
}

} // namespace gridlens::cpu
