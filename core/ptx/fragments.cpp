#include "core/ptx/fragments.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <utility>

#include "core/base/text.hpp"

namespace gridlens::ptx {
namespace {

/// The steps of one shape's fragments: "r8" is eight rows down, "c1" one column to the right, and
/// "r0" a copy. Those of the lane stand before the bar.
struct Shape {
    std::string_view name;
    std::string_view types; ///< of A and B
    std::string_view a, b, c;
};

// The layouts of `mma` are the PTX ISA's.
constexpr auto mma_shapes = std::to_array<Shape>({
    // clang-format off
    {"m16n8k8",  "f16 bf16", "c2 c4 r1 r2 r4 | c1 r8",        "r2 r4 c1 c2 c4 | r1",        "c2 c4 r1 r2 r4 | c1 r8"},
    {"m16n8k16", "f16 bf16", "c2 c4 r1 r2 r4 | c1 r8 c8",     "r2 r4 c1 c2 c4 | r1 r8",     "c2 c4 r1 r2 r4 | c1 r8"},
    {"m16n8k4",  "tf32 f64", "c1 c2 r1 r2 r4 | r8",           "r1 r2 c1 c2 c4 |",           "c2 c4 r1 r2 r4 | c1 r8"},
    {"m16n8k8",  "tf32 f64", "c1 c2 r1 r2 r4 | r8 c4",        "r1 r2 c1 c2 c4 | r4",        "c2 c4 r1 r2 r4 | c1 r8"},
    {"m8n8k4",   "f64",      "c1 c2 r1 r2 r4 |",              "r1 r2 c1 c2 c4 |",           "c2 c4 r1 r2 r4 | c1"},
    {"m16n8k16", "f64",      "c1 c2 r1 r2 r4 | r8 c4 c8",     "r1 r2 c1 c2 c4 | r4 r8",     "c2 c4 r1 r2 r4 | c1 r8"},
    {"m8n8k16",  "s8 u8",    "c4 c8 r1 r2 r4 | c1 c2",        "r4 r8 c1 c2 c4 | r1 r2",     "c2 c4 r1 r2 r4 | c1"},
    {"m16n8k16", "s8 u8",    "c4 c8 r1 r2 r4 | c1 c2 r8",     "r4 r8 c1 c2 c4 | r1 r2",     "c2 c4 r1 r2 r4 | c1 r8"},
    {"m16n8k32", "s8 u8",    "c4 c8 r1 r2 r4 | c1 c2 r8 c16", "r4 r8 c1 c2 c4 | r1 r2 r16", "c2 c4 r1 r2 r4 | c1 r8"},
    // clang-format on
});

// Those of `wmma` are unspecified. These are an H100's, to which tests/conformance holds them.
constexpr auto wmma_shapes = std::to_array<Shape>({
    // clang-format off
    {"m16n16k16", "f16",   "c2 c4 r1 r2 r4 | c1 r8 c8 r0",  "r2 r4 c1 c2 c4 | r1 r8 c8 r0",  "c2 c4 r1 r2 r4 | c1 r8 c8"},
    {"m32n8k16",  "f16",   "c2 c4 r1 r2 r4 | c1 r8 c8 r16", "r2 r4 c1 c2 c4 | r1 r8 r0 r0",  "c2 c4 r1 r2 r4 | c1 r8 r16"},
    {"m8n32k16",  "f16",   "c2 c4 r1 r2 r4 | c1 c8 r0 r0",  "r2 r4 c1 c2 c4 | r1 c8 r8 c16", "r2 r4 c1 c2 c4 | r1 c8 c16"},
    {"m16n16k16", "bf16",  "c2 c4 r1 r2 r4 | c1 r8 c8",     "r2 r4 c1 c2 c4 | r1 r8 c8",     "c2 c4 r1 r2 r4 | c1 r8 c8"},
    {"m32n8k16",  "bf16",  "c2 c4 r1 r2 r4 | c1 r8 c8 r16", "r2 r4 c1 c2 c4 | r1 r8",        "c2 c4 r1 r2 r4 | c1 r8 r16"},
    {"m8n32k16",  "bf16",  "c2 c4 r1 r2 r4 | c1 c8",        "r2 r4 c1 c2 c4 | r1 c8 r8 c16", "r2 r4 c1 c2 c4 | r1 c8 c16"},
    {"m16n16k16", "s8 u8", "c4 c8 r1 r2 r4 | c1 c2 r8",     "r4 r8 c1 c2 c4 | r1 r2 c8",     "c2 c4 r1 r2 r4 | c1 r8 c8"},
    {"m32n8k16",  "s8 u8", "c4 c8 r1 r2 r4 | c1 c2 r8 r16", "r4 r8 c1 c2 c4 | r1 r2",        "c2 c4 r1 r2 r4 | c1 r8 r16"},
    {"m8n32k16",  "s8 u8", "c4 c8 r1 r2 r4 | c1 c2",        "r4 r8 c1 c2 c4 | r1 r2 c8 c16", "r2 r4 c1 c2 c4 | r1 c8 c16"},
    {"m16n16k8",  "tf32",  "c1 c2 r1 r2 r4 | r8 c4",        "r1 r2 c1 c2 c4 | r4 c8",        "c2 c4 r1 r2 r4 | c1 r8 c8"},
    {"m8n8k4",    "f64",   "c1 c2 r1 r2 r4 |",              "r1 r2 c1 c2 c4 |",              "c2 c4 r1 r2 r4 | c1"},
    // clang-format on
});

Fragment fragment_of(std::string_view type, std::string_view steps) {
    Fragment fragment{std::string(type)};
    for (const std::string_view word : split(steps, ' '))
        if (const auto length = number_from<std::int64_t>(word.substr(1)))
            fragment.steps.push_back(word[0] == 'r' ? Cell{*length, 0} : Cell{0, *length});
    return fragment;
}

/// `type` may be empty, since a shape's accumulator is the same for all.
const Shape* shape_in(std::span<const Shape> shapes, const Instruction& instruction,
                      std::string_view type) {
    const auto found = std::ranges::find_if(shapes, [&](const Shape& shape) {
        return instruction.has(shape.name) &&
               (type.empty() || std::ranges::count(split(shape.types, ' '), type) > 0);
    });
    return found != shapes.end() ? &*found : nullptr;
}

std::vector<std::string_view> modifiers_where(const Instruction& instruction, auto holds) {
    std::vector<std::string_view> found;
    std::ranges::copy_if(instruction.modifiers, std::back_inserter(found), holds);
    return found;
}

std::vector<std::string_view> types_of(const Instruction& instruction) {
    return modifiers_where(instruction, [](std::string_view word) { return bits_of(word) != 0; });
}

bool accumulates(std::string_view sum, std::string_view factor) {
    if (factor == "s8" || factor == "u8") return sum == "s32";
    return sum == (factor == "f64" ? "f64" : "f32") || (sum == "f16" && factor == "f16");
}

/// `mma.m8n8k4` on halves, in which lanes 4n to 4n + 3 and those 16 above make product n.
std::optional<Product> four_products(const Instruction& mma, std::string_view d,
                                     std::string_view c) {
    const auto orders =
        modifiers_where(mma, [](std::string_view word) { return word == "row" || word == "col"; });
    if (orders.size() != 2) return std::nullopt;
    const auto sum = [](std::string_view type) {
        return fragment_of(type, type == "f16" ? "r1 r2 r8 r16 r4 | c1 c2 c4"
                                               : "r1 c2 r8 r16 r4 | c1 r2 c4");
    };
    return Product{fragment_of("f16", orders[0] == "row" ? "r1 r2 r8 r16 r4 | c1 c2"
                                                         : "c1 c2 r8 r16 r4 | r1 r2"),
                   fragment_of("f16", orders[1] == "row" ? "r1 r2 r4 r8 c4 | c1 c2"
                                                         : "c1 c2 r4 r8 c4 | r1 r2"),
                   sum(c), sum(d), 4};
}

void transpose(std::span<Cell> steps) {
    for (Cell& step : steps) std::swap(step.row, step.column);
}

/// The steps within an 8 by 8 matrix of halves: those of the lane, and that within a register.
std::span<Cell> square_of(Fragment& fragment) {
    return std::span(fragment.steps).first(Fragment::lane_bits + 1);
}

std::optional<Fragment> rows_given_by_lanes(const Instruction& locate) {
    if (!locate.has("m8n8") || !locate.has("b16")) return std::nullopt;
    Fragment fragment = square_fragment();
    if (locate.has("trans")) transpose(square_of(fragment));
    if (!locate.has("x1")) fragment.steps.push_back({8, 0});
    if (locate.has("x4")) fragment.steps.push_back({16, 0});
    return fragment;
}

std::optional<Fragment> wmma_fragment(const Instruction& locate) {
    const std::string_view type = types_of(locate).front();
    const bool is_factor = locate.has("a") || locate.has("b");
    const Shape* shape = shape_in(wmma_shapes, locate, is_factor ? type : "");
    if (shape == nullptr) return std::nullopt;
    return fragment_of(type, locate.has("a") ? shape->a : locate.has("b") ? shape->b : shape->c);
}

Cell sum_of(std::span<const Cell> steps, unsigned chosen) {
    Cell sum;
    for (const Cell& step : steps) {
        if (chosen % 2 == 1) sum = {sum.row + step.row, sum.column + step.column};
        chosen /= 2;
    }
    return sum;
}

} // namespace

Cell Fragment::at(int lane, int element) const {
    return sum_of(steps, static_cast<unsigned>(element * lanes + lane));
}

Fragment::Holder Fragment::holder_of(Cell cell) const {
    int number = 0;
    for (const Cell& step : steps | std::views::reverse)
        number = 2 * number + ((cell.row & step.row) != 0 || (cell.column & step.column) != 0);
    return {number % lanes, number / lanes};
}

std::int64_t Fragment::rows() const { return sum_of(steps, ~0U).row + 1; }
std::int64_t Fragment::columns() const { return sum_of(steps, ~0U).column + 1; }

const Fragment& square_fragment() {
    static const Fragment square = fragment_of("b16", "c2 c4 r1 r2 r4 | c1");
    return square;
}

std::optional<Product> product_of(const Instruction& instruction) {
    if (!instruction.is(Opcode::mma, Opcode::wmma) || instruction.has("sp") ||
        instruction.has("sp::ordered_metadata"))
        return std::nullopt;
    std::vector<std::string_view> types = types_of(instruction);
    // `wmma` leaves out the types of the factors if they are halves, and `mma` never does.
    if (instruction.is(Opcode::wmma) && types.size() == 2 && instruction.modifiers.back() != "s32")
        types.insert(types.begin() + 1, 2, "f16");
    if (types.size() != 4) return std::nullopt;
    const auto [d, a, b, c] = std::array{types[0], types[1], types[2], types[3]};
    if (!accumulates(d, a) || !accumulates(c, a) || !accumulates(c, b) || bits_of(a) != bits_of(b))
        return std::nullopt;
    if (instruction.is(Opcode::mma) && instruction.has("m8n8k4") && a == "f16")
        return four_products(instruction, d, c);
    const Shape* shape = instruction.is(Opcode::mma) ? shape_in(mma_shapes, instruction, a)
                                                     : shape_in(wmma_shapes, instruction, a);
    if (shape == nullptr) return std::nullopt;
    return Product{fragment_of(a, shape->a), fragment_of(b, shape->b), fragment_of(c, shape->c),
                   fragment_of(d, shape->c)};
}

std::optional<Transfer> transfer_of(const Instruction& instruction) {
    if (!instruction.is(Opcode::locate) || types_of(instruction).size() != 2) return std::nullopt;
    const bool lanes_give_lines = !instruction.has("wmma");
    const std::optional<Fragment> fragment =
        lanes_give_lines ? rows_given_by_lanes(instruction) : wmma_fragment(instruction);
    if (!fragment) return std::nullopt;
    Transfer made{.fragment = *fragment,
                  .stores = instruction.has("store") || instruction.has("stmatrix"),
                  .lanes_give_lines = lanes_give_lines,
                  .order = instruction.has("col") ? Order::column : Order::row,
                  .touched = *fragment};

    std::vector<Cell>& steps = made.touched.steps;
    std::erase(steps, Cell{});
    if (made.order == Order::column) transpose(steps);
    made.transposes = fragment->element_bytes() == 2 && steps[Fragment::lane_bits].row != 0;
    if (made.transposes) transpose(square_of(made.touched));
    for (const Cell& step : steps | std::views::drop(Fragment::lane_bits)) {
        if (step != Cell{0, made.access_elements}) break;
        made.access_elements *= 2;
    }
    // CUDA asks for 32 and 16 bytes, which no tile beside a narrower one could meet.
    const int line_bytes = static_cast<int>(made.touched.columns()) * fragment->element_bytes();
    made.pointer_alignment_bytes = std::min(line_bytes, 32);
    made.stride_alignment_bytes = std::min(line_bytes, 16);
    return made;
}

std::string_view common_name(const Instruction& instruction) {
    if (instruction.is(Opcode::wmma)) return "mma_sync";
    if (!instruction.is(Opcode::locate)) return name_of(instruction.opcode);
    if (!instruction.has("wmma")) return instruction.modifiers.front();
    return instruction.has("store") ? "store_matrix_sync" : "load_matrix_sync";
}

} // namespace gridlens::ptx
