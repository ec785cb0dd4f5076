#include "core/host/blas.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>

namespace gridlens::host {
namespace {

/// As cuBLAS orders them, and the stand-in kernels too.
enum GemmParameter : std::uint8_t { transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc };
constexpr std::size_t gemm_parameters = ldc + 1;

struct GemmMatrix {
    GemmParameter pointer;
    GemmParameter leading;
    std::string_view leading_name;
    std::int64_t rows; ///< as it is stored
    std::int64_t columns;
};

} // namespace

/// The user knows nothing of our kernel's lines, so all of it counts as the line of the call.
std::shared_ptr<const ptx::Program> Blas::program_at(const std::string& name,
                                                     const SourceLine& where) {
    std::shared_ptr<const ptx::Program>& kept = programs_[{name, where}];
    if (kept) return kept;
    const auto start = std::chrono::steady_clock::now();
    if (!compilation_) compilation_ = compile_blas(control_);
    machine_.child.excuse(std::chrono::steady_clock::now() - start);
    return kept = std::make_shared<const ptx::Program>(
               ptx::placed_at(*compilation_->program(name, control_), where));
}

/// alpha and beta may lie on either side.
std::uint64_t Blas::scalar_at(std::uint64_t address, std::size_t bytes) {
    std::uint64_t bits = 0;
    const std::span into = std::as_writable_bytes(std::span(&bits, 1)).first(bytes);
    const AllocationPointer allocation = machine_.memory.find(address);
    const std::int64_t offset = byte_offset_of(address);
    if (allocation && offset >= 0 && offset + std::ssize(into) <= allocation->size_bytes) {
        machine_.memory.fetch(*allocation);
        std::copy_n(allocation->snapshot()->bytes.begin() + offset, bytes, into.begin());
    } else {
        machine_.child.peek(address, into);
    }
    return bits;
}

Outcome Blas::gemm(const Call& call) {
    const bool single = call.words[0] == sizeof(float);
    const std::int64_t element_bytes = single ? 4 : 8;
    std::array<std::uint64_t, gemm_parameters> words{};
    std::copy_n(call.words + 1, words.size(), words.begin());
    const auto number = [&](GemmParameter which) {
        return std::int64_t{static_cast<int>(words[which])};
    };

    for (const auto& [name, which] : {std::pair{"m", m}, {"n", n}, {"k", k}}) {
        if (number(which) >= 0) continue;
        machine_.mistakes.bad_argument(call, name, number(which), 0);
        return {Status::invalid_value};
    }
    const bool turn_a = words[transa] != 0;
    const bool turn_b = words[transb] != 0;
    for (const GemmMatrix& matrix :
         {GemmMatrix{a, lda, "lda", number(turn_a ? k : m), number(turn_a ? m : k)},
          {b, ldb, "ldb", number(turn_b ? n : k), number(turn_b ? k : n)},
          {c, ldc, "ldc", number(m), number(n)}}) {
        const std::int64_t leading = number(matrix.leading);
        if (const std::int64_t least = std::max<std::int64_t>(matrix.rows, 1); leading < least) {
            machine_.mistakes.bad_argument(call, matrix.leading_name, leading, least);
            return {Status::invalid_value};
        }
        const Access access = matrix.pointer == c ? Access::write : Access::read;
        const AllocationPointer memory = machine_.memory.find(words[matrix.pointer]);
        if (memory && memory->pitch_bytes > memory->line_bytes && matrix.columns > 1 &&
            leading * element_bytes % memory->pitch_bytes != 0)
            machine_.mistakes.wrong_leading_dimension(call, access, *memory, matrix.leading_name,
                                                      leading, element_bytes);
        if (!memory || memory->freed ||
            std::min({number(m), number(n), matrix.rows, matrix.columns}) == 0)
            continue;
        const std::int64_t room =
            (memory->size_bytes - byte_offset_of(words[matrix.pointer])) / element_bytes;
        if ((matrix.columns - 1) * leading + matrix.rows > room)
            machine_.mistakes.matrix_past_buffer(
                call, access, *memory, matrix.leading_name,
                {.extents = {matrix.rows, matrix.columns}, .pitch_elements = leading}, room);
    }
    if (number(m) == 0 || number(n) == 0) return {};

    for (const GemmParameter scalar : {alpha, beta})
        words[scalar] = scalar_at(words[scalar], static_cast<std::size_t>(element_bytes));
    const auto program =
        program_at(single ? "cublasSgemm" : "cublasDgemm", machine_.lines.of(call.stack));
    constexpr std::int64_t side = 16;
    Launch launch{.kernel = program->name,
                  .grid = {(number(m) + side - 1) / side, (number(n) + side - 1) / side},
                  .block = {side, side}};
    launch.arguments.resize(static_cast<std::size_t>(program->argument_bytes));
    for (std::size_t index = 0; const ptx::Parameter& parameter : program->parameters)
        std::memcpy(launch.arguments.data() + parameter.byte_offset, &words[index++],
                    static_cast<std::size_t>(parameter.type.size_bytes));
    return launcher_.launch(call, {program, &variables_, compilation_, true}, std::move(launch));
}

} // namespace gridlens::host
