// The types that a buffer can hold, and the one table that says all about each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace gridlens {

/// Saved runs hold these numbers, so a new type goes at the end.
enum class ElementType : std::uint8_t {
    float32,
    float64,
    int32,
    opaque, ///< memory of a type that is not known or is no number, traced byte by byte
    float16,
    bfloat16,
    int8,
    uint8,
    int16,
    uint16,
    uint32,
    int64,
    uint64,
};

/// Holds any element exactly, 64-bit integers too.
using Number = long double;

struct ElementTraits {
    enum class Kind : std::uint8_t { real, signed_integer, unsigned_integer, opaque };

    ElementType type;
    Kind kind;
    std::string_view name;     ///< in case files and messages
    std::string_view spelling; ///< in CUDA C++
    std::int64_t bytes;
    Number lowest, highest; ///< of the finite values
    /// The most that storing changes a value by, relative to it. Zero for integers.
    double roundoff;
    /// Below this magnitude a real loses digits, or is flushed to zero.
    double smallest_normal;

    Number (*load)(const std::byte* from);
    /// A real is rounded to the nearest. An integer loses its fraction, and wraps around.
    void (*store)(std::byte* to, Number value);
    /// Stores a value for an input, made of random bits. It is never so small that a term of a sum
    /// could go missing unseen.
    void (*store_random)(std::byte* to, std::uint64_t bits);

    [[nodiscard]] bool is_real() const { return kind == Kind::real; }
    [[nodiscard]] bool is_integer() const { return kind != Kind::real && kind != Kind::opaque; }
    /// Whether `value` is within the range, and whole if it has to be.
    [[nodiscard]] bool holds(Number value) const;
    /// What is left of `value` once it is stored.
    [[nodiscard]] Number rounded(Number value) const;
};

/// In the order of ElementType.
std::span<const ElementTraits> element_types();

inline const ElementTraits& traits_of(ElementType type) {
    return element_types()[static_cast<std::size_t>(type)];
}

inline std::int64_t bytes_of(ElementType type) { return traits_of(type).bytes; }

/// By its name, or as C and CUDA spell it: "uint8", "unsigned char", "std::uint8_t".
std::optional<ElementType> element_type_named(std::string_view name);

/// Element number `element` of `memory`.
inline Number load_number(ElementType type, std::span<const std::byte> memory,
                          std::int64_t element) {
    const ElementTraits& traits = traits_of(type);
    return traits.load(memory.data() + element * traits.bytes);
}

/// The same for pictures and arithmetic, which can spare the last digits of a 64-bit integer.
inline double load_element(ElementType type, std::span<const std::byte> memory,
                           std::int64_t element) {
    return static_cast<double>(load_number(type, memory, element));
}

inline void store_element(ElementType type, std::span<std::byte> memory, std::int64_t element,
                          Number value) {
    const ElementTraits& traits = traits_of(type);
    traits.store(memory.data() + element * traits.bytes, value);
}

/// Two's complement, modulo 2^64. Zero for what is not finite.
std::uint64_t wrapped_integer(Number value);

} // namespace gridlens
