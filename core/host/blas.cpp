#include "core/host/blas.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>

#include "core/base/embedded.hpp"

namespace gridlens {

std::span<const EmbeddedFile> blas_files();

namespace host {
namespace {

using Kind = BlasCall::Kind;

struct BlasType {
    BlasCall::Type number;
    ElementType element;
    std::string_view spelling; ///< as in a kernel's name
};

const BlasType* blas_type(BlasCall::Type number) {
    using enum ElementType;
    using Type = BlasCall::Type;
    static constexpr auto types = std::to_array<BlasType>({
        {Type::float32, float32, "float"},
        {Type::float64, float64, "double"},
        {Type::float16, float16, "__half"},
        {Type::bfloat16, bfloat16, "__nv_bfloat16"},
        {Type::int8, int8, "signed char"},
        {Type::int32, int32, "int"},
    });
    const auto* found = std::ranges::find(types, number, &BlasType::number);
    return found == types.end() ? nullptr : found;
}

/// Empty if the types do not go together.
std::string kernel_name(const BlasCall& blas) {
    constexpr std::array names{"gemm", "batched_gemm", "gemv", "geam"};
    const BlasType* in = blas_type(blas.a.type);
    const BlasType* out = blas_type(blas.c.type);
    const BlasType* sum = blas_type(blas.scalars);
    const bool in_halves = blas.scalars == BlasCall::Type::float16;
    if (in == nullptr || out == nullptr || sum == nullptr || blas.a.type != blas.b.type ||
        (in_halves && out != sum) || blas.kind > Kind::geam)
        return "";
    return fmt::format("{}<{}, {}, {}>", names[static_cast<std::size_t>(blas.kind)], in->spelling,
                       out->spelling, in_halves ? "float" : sum->spelling);
}

/// One of a call's matrices, as it is stored.
struct Operand {
    const BlasCall::Matrix& matrix;
    std::string_view leading_name;
    std::int64_t rows, columns;
    Access access = Access::read;
};

std::vector<Operand> operands_of(const BlasCall& blas) {
    const auto stored = [](const BlasCall::Matrix& matrix, std::string_view name, std::int64_t rows,
                           std::int64_t columns) {
        return matrix.operation == 0 ? Operand{matrix, name, rows, columns}
                                     : Operand{matrix, name, columns, rows};
    };
    if (blas.kind == Kind::gemv) return {{blas.a, "lda", blas.m, blas.n}};
    const bool adds = blas.kind == Kind::geam;
    return {stored(blas.a, "lda", blas.m, adds ? blas.n : blas.k),
            stored(blas.b, "ldb", adds ? blas.m : blas.k, blas.n),
            {blas.c, "ldc", blas.m, blas.n, Access::write}};
}

bool has_valid_arguments(Mistakes& mistakes, const Call& call, const BlasCall& blas) {
    const auto at_least = [&](std::string_view name, std::int64_t given, std::int64_t least) {
        if (given < least) mistakes.bad_argument(call, name, given, least);
        return given >= least;
    };
    const auto holds = [&](bool test, std::string_view demand) {
        if (!test) mistakes.refused_call(call, demand);
        return test;
    };
    const auto is_valid = [&](const Operand& operand) {
        const BlasCall::Matrix& matrix = operand.matrix;
        const bool in_place = blas.kind == Kind::geam && matrix.start == blas.c.start;
        return holds(matrix.operation >= 0 && matrix.operation <= 2,
                     "CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C, and not a letter") &&
               at_least(operand.leading_name, matrix.leading,
                        std::max<std::int64_t>(operand.rows, 1)) &&
               holds(!in_place || (matrix.operation == 0 && matrix.leading == blas.c.leading),
                     "a result of its own, unless the input is untransposed and has the same "
                     "leading dimension");
    };
    return at_least("m", blas.m, 0) && at_least("n", blas.n, 0) && at_least("k", blas.k, 0) &&
           at_least("batchCount", blas.batches, 0) &&
           std::ranges::all_of(operands_of(blas), is_valid) &&
           holds(blas.alpha != nullptr && blas.beta != nullptr, "pointers to alpha and beta");
}

std::uint64_t address_in(const Memory& memory, const void* pointer) {
    return memory.for_kernels(reinterpret_cast<std::uint64_t>(pointer));
}

void check_fit(Machine& machine, const Call& call, const Operand& operand) {
    const auto& [matrix, leading_name, rows, columns, access] = operand;
    const std::uint64_t address = address_in(machine.memory, matrix.start);
    const AllocationPointer memory = machine.memory.find(address);
    if (!memory || memory->freed || rows == 0 || columns == 0) return;
    const std::int64_t element_bytes = bytes_of(blas_type(matrix.type)->element);
    if (memory->pitch_bytes > memory->line_bytes && columns > 1 &&
        matrix.leading * element_bytes % memory->pitch_bytes != 0)
        machine.mistakes.wrong_leading_dimension(call, access, *memory, leading_name,
                                                 matrix.leading, element_bytes);
    const std::int64_t room = (memory->size_bytes - byte_offset_of(address)) / element_bytes;
    if ((columns - 1) * matrix.leading + rows > room)
        machine.mistakes.matrix_past_buffer(
            call, access, *memory, leading_name,
            {.extents = {rows, columns}, .pitch_elements = matrix.leading}, room);
}

/// The kernels' parameters are named as in cuBLAS's manual.
Launch launch_for(const ptx::Program& program, const BlasCall& blas, const Memory& memory,
                  Number alpha, Number beta) {
    const auto& [a, b, c] = std::tie(blas.a, blas.b, blas.c);
    const auto start = [&](const BlasCall::Matrix& matrix) {
        return static_cast<std::int64_t>(address_in(memory, matrix.start));
    };
    const std::map<std::string_view, std::int64_t> numbers{
        {"m", blas.m},   {"n", blas.n},       {"k", blas.k},         {"batchCount", blas.batches},
        {"A", start(a)}, {"lda", a.leading},  {"strideA", a.stride}, {"transa", a.operation},
        {"B", start(b)}, {"ldb", b.leading},  {"strideB", b.stride}, {"transb", b.operation},
        {"C", start(c)}, {"ldc", c.leading},  {"strideC", c.stride}, {"trans", a.operation},
        {"x", start(b)}, {"incx", b.leading}, {"y", start(c)},       {"incy", c.leading}};

    constexpr std::int64_t side = 16, most_slices = 65535;
    const auto blocks = [](std::int64_t cells, std::int64_t each) {
        return (cells + each - 1) / each;
    };
    Launch launch{
        .kernel = program.name,
        .grid = {blocks(blas.m, side), blocks(blas.n, side), std::min(blas.batches, most_slices)},
        .block = {side, side}};
    if (blas.kind == Kind::gemv) {
        launch.block = {side * side};
        launch.grid = {blocks(a.operation == 0 ? blas.m : blas.n, launch.block.x)};
    }
    launch.arguments.resize(static_cast<std::size_t>(program.argument_bytes));
    for (const ptx::Parameter& parameter : program.parameters) {
        std::byte* const place = launch.arguments.data() + parameter.byte_offset;
        if (numbers.contains(parameter.name))
            std::memcpy(place, &numbers.at(parameter.name),
                        static_cast<std::size_t>(parameter.type.size_bytes));
        else
            traits_of(*element_type_named(parameter.type.spelling))
                .store(place, parameter.name == "alpha" ? alpha : beta);
    }
    return launch;
}

} // namespace

/// The user knows nothing of our kernel's lines, so all of it counts as the line of the call.
std::shared_ptr<const ptx::Program> Blas::program_for(const Call& call, const BlasCall& blas) {
    const std::string name = kernel_name(blas);
    const SourceLine where = machine_.lines.of(call.stack);
    std::shared_ptr<const ptx::Program>& kept = programs_[{name, call.name, where}];
    if (kept) return kept;
    if (!compilation_)
        compilation_ = adopt_ptx({"blas_kernels.cu"}, blas_files().front().content, {});
    for (const ptx::KernelInfo& kernel : compilation_->module().kernels()) {
        if (kernel.name != name) continue;
        ptx::Program program =
            ptx::placed_at(*compilation_->program(kernel.symbol, control_), where);
        program.name = call.name;
        kept = std::make_shared<const ptx::Program>(std::move(program));
    }
    return kept;
}

std::optional<Number> Blas::scalar_at(const Call& call, const BlasCall& blas, const void* pointer) {
    const ElementTraits& traits = traits_of(blas_type(blas.scalars)->element);
    const std::uint64_t address = address_in(machine_.memory, pointer);
    const AllocationPointer allocation = machine_.memory.find(address);
    const std::int64_t offset = byte_offset_of(address);
    if (blas.scalars_on_device != 0) {
        if (allocation && offset >= 0 && offset + traits.bytes <= allocation->size_bytes) {
            machine_.memory.fetch(*allocation);
            return traits.load(allocation->snapshot()->bytes.data() + offset);
        }
        machine_.mistakes.wrong_pointer_mode(call, true);
        return std::nullopt;
    }
    // The program then crashes, as it does in the real library.
    if (allocation && !allocation->host_visible())
        machine_.mistakes.wrong_pointer_mode(call, false);
    std::array<std::byte, sizeof(double)> bytes{};
    machine_.child.peek(reinterpret_cast<std::uint64_t>(pointer),
                        std::span(bytes).first(static_cast<std::size_t>(traits.bytes)));
    return traits.load(bytes.data());
}

Outcome Blas::serve(const Call& call) {
    const auto blas = machine_.child.peek<BlasCall>(call.words[0]);
    if (!has_valid_arguments(machine_.mistakes, call, blas)) return {Status::invalid_value};
    const auto program = program_for(call, blas);
    if (!program) {
        if (blas_type(blas.a.type) == nullptr || blas_type(blas.c.type) == nullptr)
            throw Error(fmt::format("{} is not supported for these types", call.name));
        machine_.mistakes.refused_call(call,
                                       "types of matrices and of arithmetic that go together");
        return {Status::not_supported};
    }
    if (blas.m == 0 || blas.n == 0 || blas.batches == 0) return {};

    const std::optional<Number> alpha = scalar_at(call, blas, blas.alpha);
    const std::optional<Number> beta = scalar_at(call, blas, blas.beta);
    if (!alpha || !beta) return {.fault = Status::illegal_address};
    for (const Operand& operand : operands_of(blas)) {
        const bool by_beta = blas.kind == Kind::geam && &operand.matrix == &blas.b;
        if (operand.access == Access::write || (by_beta ? *beta : *alpha) != 0)
            check_fit(machine_, call, operand);
    }
    return launcher_.launch(call, {program, &variables_, compilation_, true},
                            launch_for(*program, blas, machine_.memory, *alpha, *beta));
}

} // namespace host
} // namespace gridlens
