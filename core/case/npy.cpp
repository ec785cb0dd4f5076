#include "core/case/npy.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"

namespace gridlens {
namespace {

struct ArrayHeader {
    ElementType type{};
    bool big_endian = false;
    bool first_index_fastest = false;
    std::vector<std::int64_t> shape;
};

/// A shape without its extents of 1, which change nothing of how an array lies.
std::vector<std::int64_t> squeezed(const auto& extents) {
    std::vector<std::int64_t> kept(extents.begin(), extents.end());
    std::erase(kept, 1);
    return kept;
}

class ArrayReader {
public:
    ArrayReader(const NamedFile& file, const Buffer& buffer) : file_(file), buffer_(buffer) {
        if (std::error_code ignored; std::filesystem::is_regular_file(file.path, ignored))
            stream_.open(file.path, std::ios::binary);
        if (!stream_.is_open()) throw refusal("was not found, or cannot be read");
    }

    SharedArray<std::byte> read() && {
        const ArrayHeader header = read_header();
        const Layout& layout = buffer_.layout;
        if (squeezed(header.shape) != squeezed(layout.extents))
            throw refusal(fmt::format("has the shape ({}), but {} is ({})",
                                      fmt::join(header.shape, ", "), buffer_.name,
                                      fmt::join(layout.extents, ", ")));
        const ElementTraits& from = traits_of(header.type);
        const ElementTraits& to = traits_of(layout.type);
        std::string items = take(static_cast<std::size_t>(layout.cells() * from.bytes));
        std::vector<std::byte> content(static_cast<std::size_t>(layout.size_bytes()));
        for (std::int64_t number = 0; number < layout.cells(); ++number) {
            const auto item =
                std::as_writable_bytes(std::span(items))
                    .subspan(std::size_t(number * from.bytes), std::size_t(from.bytes));
            if (header.big_endian) std::ranges::reverse(item);
            const Number value = from.load(item.data());
            if (!to.holds(value))
                throw refusal(fmt::format("has the value {}, which {}, of type {}, cannot hold",
                                          static_cast<double>(value), buffer_.name, to.name));
            const Cell cell = header.first_index_fastest
                                  ? fortran_cell(number)
                                  : layout.cell_numbered(static_cast<std::size_t>(number));
            store_element(layout.type, content, layout.element_at(cell), value);
        }
        return SharedArray<std::byte>(std::move(content));
    }

private:
    [[nodiscard]] Error refusal(const std::string& why) const {
        return {file_.where, fmt::format("the array {} {}", file_.path.string(), why)};
    }

    std::string take(std::size_t bytes) {
        std::string taken(bytes, '\0');
        if (!stream_.read(taken.data(), std::ssize(taken))) throw refusal("is cut short");
        return taken;
    }

    [[nodiscard]] Cell fortran_cell(std::int64_t number) const {
        Indices indices;
        for (const std::int64_t extent : buffer_.layout.extents)
            indices.push_back(std::exchange(number, number / extent) % extent);
        return buffer_.layout.cell_of(indices);
    }

    /// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
    ArrayHeader read_header() {
        constexpr std::string_view magic = "\x93NUMPY";
        constexpr std::size_t max_header_bytes = 1 << 16;
        std::array<char, magic.size() + 2> start{};
        stream_.read(start.data(), start.size());
        if (!std::string_view(start.data(), start.size()).starts_with(magic))
            throw refusal("is not a .npy file. Write it with numpy.save().");
        std::size_t length = 0;
        for (int shift = 0; const char byte : take(start[magic.size()] == 1 ? 2 : 4))
            length |= std::size_t{static_cast<unsigned char>(byte)} << 8 * shift++;
        const std::string text = take(std::min(length, max_header_bytes));
        const auto value_of = [&](std::string_view key, std::string_view closers) {
            const std::size_t colon = text.find(':', text.find(key));
            const auto rest = trimmed(std::string_view(text).substr(colon + 1));
            if (colon == std::string::npos || rest.empty()) throw refusal("has a damaged header");
            return rest.substr(1, rest.find_first_of(closers, 1) - 1);
        };
        const std::string_view description = value_of("descr", "'\"");
        ArrayHeader header{type_described(description), description.starts_with('>'),
                           value_of("fortran_order", ",}").starts_with("rue")};
        for (const std::string_view extent : split(value_of("shape", ")"), ',')) {
            const auto number = number_from<std::int64_t>(trimmed(extent));
            if (!number && !trimmed(extent).empty()) throw refusal("has a damaged header");
            if (number) header.shape.push_back(*number);
        }
        return header;
    }

    /// "<f4". NumPy has no bfloat16, so the packages that add one save it as two raw bytes.
    [[nodiscard]] ElementType type_described(std::string_view description) const {
        static constexpr auto codes = [] {
            using enum ElementType;
            return std::to_array<std::pair<std::string_view, ElementType>>({{"f2", float16},
                                                                            {"f4", float32},
                                                                            {"f8", float64},
                                                                            {"V2", bfloat16},
                                                                            {"b1", uint8},
                                                                            {"i1", int8},
                                                                            {"i2", int16},
                                                                            {"i4", int32},
                                                                            {"i8", int64},
                                                                            {"u1", uint8},
                                                                            {"u2", uint16},
                                                                            {"u4", uint32},
                                                                            {"u8", uint64}});
        }();
        for (const auto& [code, type] : codes)
            if (description.size() == 3 && description.ends_with(code)) return type;
        throw refusal("does not hold plain integers or reals");
    }

    const NamedFile& file_;
    const Buffer& buffer_;
    std::ifstream stream_;
};

} // namespace

SharedArray<std::byte> load_array(const NamedFile& file, const Buffer& buffer) {
    return ArrayReader(file, buffer).read();
}

} // namespace gridlens
