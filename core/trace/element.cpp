#include "core/trace/element.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "core/base/text.hpp"

namespace gridlens {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

using Kind = ElementTraits::Kind;

template <typename T>
T item_at(const std::byte* from) {
    T item;
    std::memcpy(&item, from, sizeof item);
    return item;
}

template <typename T>
void put_item(std::byte* to, T item) {
    std::memcpy(to, &item, sizeof item);
}

template <typename T>
Number load_native(const std::byte* from) {
    return item_at<T>(from);
}

/// Of either sign, with a magnitude in [0.5, 1).
float random_float(std::uint64_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits >> 32 & 0x807fffff) | 126 << 23);
}

double random_double(std::uint64_t bits) {
    return std::bit_cast<double>((bits & 0x800fffffffffffff) | std::uint64_t{1022} << 52);
}

template <typename T, T random(std::uint64_t)>
constexpr ElementTraits native_real(ElementType type, std::string_view name) {
    using Limits = std::numeric_limits<T>;
    return {type,
            Kind::real,
            name,
            name,
            sizeof(T),
            Limits::lowest(),
            Limits::max(),
            Limits::epsilon() / 2,
            Limits::min(),
            load_native<T>,
            [](std::byte* to, Number value) { put_item(to, static_cast<T>(value)); },
            [](std::byte* to, std::uint64_t bits) { put_item(to, random(bits)); }};
}

/// A binary format of 16 bits.
template <int fraction_bits>
struct ShortReal {
    static constexpr int one = 1 << fraction_bits;
    static constexpr int sign = 0x8000;
    static constexpr int infinity = sign - one;
    static constexpr int least_exponent = 1 - infinity / one / 2;

    static constexpr Number power_of_two(int exponent) {
        return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
    }

    static constexpr Number magnitude_of(int bits) {
        const int steps = std::max(bits / one - 1, 0); // subnormals have the first exponent too
        return (bits - steps * one) * power_of_two(least_exponent + steps - fraction_bits);
    }

    static Number load(const std::byte* from) {
        const int bits = item_at<std::uint16_t>(from);
        const int rest = bits & ~sign;
        const Number magnitude = rest < infinity    ? magnitude_of(rest)
                                 : rest == infinity ? HUGE_VALL
                                                    : std::numeric_limits<Number>::quiet_NaN();
        return bits == rest ? magnitude : -magnitude;
    }

    static void store(std::byte* to, Number value) {
        int bits = std::isnan(value) ? sign - 1 : infinity;
        if (const double magnitude = std::abs(static_cast<double>(value)); magnitude < 0x1p128) {
            const int exponent = std::max(std::ilogb(magnitude), least_exponent);
            // A fraction that rounds up to 2 carries into the exponent, as it should.
            const double fraction = std::nearbyint(std::ldexp(magnitude, fraction_bits - exponent));
            bits = std::min((exponent - least_exponent) * one + static_cast<int>(fraction), bits);
        }
        put_item(to, static_cast<std::uint16_t>(std::signbit(value) ? bits | sign : bits));
    }

    static constexpr ElementTraits traits(ElementType type, std::string_view name,
                                          std::string_view spelling) {
        return {type,
                Kind::real,
                name,
                spelling,
                2,
                -magnitude_of(infinity - 1),
                magnitude_of(infinity - 1),
                0.5 / one,
                static_cast<double>(magnitude_of(one)),
                load,
                store,
                [](std::byte* to, std::uint64_t bits) { store(to, random_float(bits)); }};
    }
};

/// Random values have a magnitude from 1 to `most_random`.
template <typename T, std::uint64_t most_random>
constexpr ElementTraits integer(ElementType type, std::string_view name,
                                std::string_view spelling) {
    using Limits = std::numeric_limits<T>;
    return {
        type,
        Limits::is_signed ? Kind::signed_integer : Kind::unsigned_integer,
        name,
        spelling,
        sizeof(T),
        Limits::lowest(),
        Limits::max(),
        0,
        0,
        load_native<T>,
        [](std::byte* to, Number value) { put_item(to, static_cast<T>(wrapped_integer(value))); },
        [](std::byte* to, std::uint64_t bits) {
            const std::uint64_t magnitude = 1 + (bits >> 32) % most_random;
            put_item(to,
                     static_cast<T>(Limits::is_signed && (bits & 1) == 0 ? -magnitude : magnitude));
        }};
}

constexpr ElementTraits opaque_bytes() {
    ElementTraits traits = integer<std::uint8_t, 255>(ElementType::opaque, "byte", "void");
    traits.kind = Kind::opaque;
    return traits;
}

constexpr std::array element_table{
    native_real<float, random_float>(ElementType::float32, "float"),
    native_real<double, random_double>(ElementType::float64, "double"),
    integer<std::int32_t, 9>(ElementType::int32, "int", "int"),
    opaque_bytes(),
    ShortReal<10>::traits(ElementType::float16, "half", "__half"),
    ShortReal<7>::traits(ElementType::bfloat16, "bfloat16", "__nv_bfloat16"),
    integer<std::int8_t, 127>(ElementType::int8, "int8", "signed char"),
    integer<std::uint8_t, 255>(ElementType::uint8, "uint8", "unsigned char"),
    integer<std::int16_t, 99>(ElementType::int16, "int16", "short"),
    integer<std::uint16_t, 99>(ElementType::uint16, "uint16", "unsigned short"),
    integer<std::uint32_t, 99>(ElementType::uint32, "uint32", "unsigned int"),
    integer<std::int64_t, 99>(ElementType::int64, "int64", "long"),
    integer<std::uint64_t, 99>(ElementType::uint64, "uint64", "unsigned long"),
};

/// C lets the words of an integer type come in any order: "long unsigned int".
std::optional<ElementType> c_integer_named(std::string_view name) {
    Kind kind = Kind::signed_integer;
    std::int64_t bytes = name.empty() ? 0 : 4;
    for (const std::string_view word : split(name, ' ')) {
        if (word == "unsigned")
            kind = Kind::unsigned_integer;
        else if (word == "char" || word == "short" || word == "long")
            bytes = word == "char" ? 1 : word == "short" ? 2 : 8;
        else if (word != "signed" && word != "int")
            return std::nullopt;
    }
    for (const ElementTraits& traits : element_table)
        if (traits.kind == kind && traits.bytes == bytes) return traits.type;
    return std::nullopt;
}

} // namespace

std::span<const ElementTraits> element_types() { return element_table; }

bool ElementTraits::holds(Number value) const {
    if (is_real()) return !std::isfinite(value) || std::isfinite(rounded(value));
    return value >= lowest && value <= highest && value == std::trunc(value);
}

Number ElementTraits::rounded(Number value) const {
    std::array<std::byte, sizeof(std::uint64_t)> item{};
    store(item.data(), value);
    return load(item.data());
}

std::optional<ElementType> element_type_named(std::string_view name) {
    static constexpr auto synonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"float16", "half"},
        {"float32", "float"},
        {"float64", "double"},
        {"int32", "int"},
        {"nv_bfloat16", "bfloat16"},
        {"uchar", "uint8"},
        {"ushort", "uint16"},
        {"uint", "uint32"},
        {"ulong", "uint64"},
        {"longlong", "int64"},
        {"ulonglong", "uint64"},
        {"size", "uint64"},
    });
    if (name.starts_with("std::")) name.remove_prefix(5);
    if (name.starts_with("__")) name.remove_prefix(2);
    if (name.ends_with("_t")) name.remove_suffix(2);
    for (const auto& [synonym, own] : synonyms)
        if (name == synonym) name = own;
    for (const ElementTraits& traits : element_table)
        if (traits.name == name && traits.kind != Kind::opaque) return traits.type;
    return c_integer_named(name);
}

std::uint64_t wrapped_integer(Number value) {
    if (std::abs(value) < 0x1p63L)
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    if (!std::isfinite(value)) return 0;
    const auto magnitude = static_cast<std::uint64_t>(std::fmod(std::abs(value), 0x1p64L));
    return value < 0 ? 0 - magnitude : magnitude;
}

} // namespace gridlens
