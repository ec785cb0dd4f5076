// A case file as its author wrote it: expressions are still text, so that sizes can change.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.hpp"
#include "core/trace/architecture.hpp"
#include "core/trace/layout.hpp"

namespace gridlens {

/// Text with the place that a message about it should name: a line of the file, or a flag.
struct Phrase {
    std::string text;
    SourceLine where;
};

/// From 1 to INT32_MAX: it is an `int` in expressions.
struct Size {
    std::string name;
    std::int64_t value = 0;

    bool operator==(const Size&) const = default;
};

/// Throws Error at `where` if the value is out of that range.
void check_size(const Size& size, const SourceLine& where);

inline constexpr std::string_view default_formula = "C[i,j] = A[i,k] * B[k,j]";

/// In `expect`, it waives the judging of values.
inline constexpr std::string_view no_formula = "none";

/// A file that a case names.
struct NamedFile {
    std::filesystem::path path; ///< usable from the current folder; empty if none is named
    SourceLine where;
};

struct BufferSpec {
    std::string name;
    Phrase shape; ///< "M, K"
    ElementType type = ElementType::float32;
    Order order = Order::row;
    bool pitched = false;
    std::optional<std::int64_t> pitch_alignment_bytes;
    bool output = false; ///< marked as a result, which the left side of a formula is anyway
    NamedFile expected;  ///< an array that holds that result

    // What it holds at the start: one of these at most.
    std::optional<Number> fill;
    bool uninitialized = false;              ///< junk, though it is no result
    std::vector<std::vector<Number>> values; ///< the rows of all slices
    NamedFile file;
    std::optional<std::pair<Number, Number>> range; ///< of random values, with both ends

    /// Whether the user chose its very values.
    [[nodiscard]] bool has_given_values() const {
        return fill || !values.empty() || !file.path.empty();
    }
};

/// Where the buffers lie that a host function is given.
enum class Pointers : std::uint8_t { device, host };

/// A source of a built-in lesson, with what nvcc made of it when gridlens was built.
struct Prebuilt {
    std::filesystem::path source;
    std::string_view ptx, optimized_ptx;
};

struct Case {
    std::filesystem::path file;   ///< the case file, as it was named
    std::filesystem::path source; ///< usable from the current folder
    int source_line = 0;          ///< where the case file names it
    /// Set for a built-in lesson, whose source was compiled when gridlens was built, with the
    /// present `defines`. A launch of a kernel that it lacks falls back on nvcc.
    std::optional<std::string_view> prebuilt_ptx;
    /// The same with -lineinfo in place of -G, for a source with vector types.
    std::string_view prebuilt_optimized_ptx;
    /// The lesson's other sources. An edit that leads to one of them needs no nvcc either.
    std::vector<Prebuilt> prebuilt_others;
    /// What Numba made of `source`, which is then Python. See core/case/numba.hpp.
    NamedFile numba_ptx;
    /// Set if `source` is a submission: all the user's files that its compile may read.
    std::optional<std::vector<std::filesystem::path>> readable;
    Phrase launch; ///< a kernel's launch, or the call of a host function
    Pointers pointers = Pointers::device;
    Phrase expect;    ///< a formula, `no_formula`, or empty
    Phrase reference; ///< a launch or a call that computes the results, or empty
    NamedFile reference_source;
    std::optional<double> tolerance;
    Phrase require; ///< empty if the kernel assumes nothing
    std::vector<std::string> defines;
    std::vector<std::string> flags;
    std::optional<Architecture> architecture; ///< unset: as `flags` say, or else the engine's
    bool guessed = false;                     ///< a draft whose guesses no run has confirmed
    std::vector<Size> sizes;                  ///< in the file's order
    std::vector<BufferSpec> buffers;
};

/// Throws Error, with the file and line, for anything that is not a valid case.
Case load_case(const std::filesystem::path& file);

/// The same, for the text of a file that need not exist.
Case parse_case(std::string_view text, const std::filesystem::path& file);

/// `text` as a TOML string, in its quotes.
std::string toml_string(std::string_view text);

/// The text of a case file that load_case() reads back as `of`, were it saved as `of.file`.
std::string to_toml(const Case& of);

/// Throws Error if the case has no such size, or if the value is not a valid one.
Case with_size(Case of, std::string_view name, std::int64_t value);

/// Whether `values`, a `file` or an `expected` array ties the case to its present shapes.
bool has_values(const Case& of);

/// The case without those, and so with seeded random inputs.
Case without_values(Case of);

/// The case with `expect` in place of its own formula, reference or arrays.
Case with_formula(Case of, Phrase expect);

/// Whether `require` holds at the case's sizes.
bool meets_requirement(const Case& of);

/// The sizes that buffer shapes use, in the order of `sizes`.
std::vector<std::string> shape_sizes(const Case& of);

} // namespace gridlens
