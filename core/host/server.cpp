#include "core/host/server.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "core/engine/limits.hpp"
#include "core/host/copies.hpp"
#include "core/inspect/arguments.hpp"

namespace gridlens::host {
namespace {

Error garbled_call() {
    return Error("the program sent a call that makes no sense; it has probably overwritten memory "
                 "that is not its own");
}

template <typename Enum>
Enum enum_in(std::uint64_t word, Enum last) {
    if (word > static_cast<std::uint64_t>(last)) throw garbled_call();
    return static_cast<Enum>(word);
}

/// One past the last for a number that is no direction, which a program can pass.
Direction direction_in(std::uint64_t word) {
    return static_cast<Direction>(
        std::min(word, static_cast<std::uint64_t>(Direction::inferred) + 1));
}

Dim3 extents_at(const std::uint64_t* words) {
    return {size_of(words[0]), size_of(words[1]), size_of(words[2])};
}

bool is_work(const Call& call) {
    using enum Service;
    return std::ranges::count(std::array{copy, fill, copy_symbol, launch, blas}, call.service) > 0;
}

bool may_wait(const Call& call) {
    using enum Service;
    if (call.service == copy || call.service == copy_symbol || call.service == release)
        return call.queued == 0;
    return std::ranges::count(std::array{synchronize, await_stream, query_stream, enter_callback,
                                         await_event, query_event},
                              call.service) > 0;
}

std::int64_t static_shared_bytes(const ptx::Program& program) {
    std::int64_t bytes = 0;
    for (const ptx::Region& region : program.regions)
        if (region.space == Space::shared) bytes += region.size_bytes;
    return bytes;
}

} // namespace

Server::Server(Machine& machine, const Executable& executable, const Examiner& examine,
               Engine& engine, const Control& control)
    : machine_(machine), executable_(executable), engine_(engine), control_(control),
      launcher_(machine, examine, control), blas_(machine, launcher_, control),
      variables_(executable.units.size()) {}

Answer Server::serve(const Call& call) {
    switch (call.service) {
    case Service::register_kernel: kernels_[call.words[1]] = symbol_in(call); return {};
    case Service::register_variable: return register_variable(call);
    case Service::signal: return {.first = survives_signal(call) ? 1U : 0U};
    case Service::unsupported: throw Error(fmt::format("{} is not supported", call.name));
    case Service::reset: reset(call); return {};
    case Service::architecture:
        return {.first = static_cast<std::uint64_t>(executable_.architecture)};
    case Service::leave_callback: machine_.guard.excused = {}; return {};
    case Service::read_error:
        if (call.words[0] != 0) machine_.launches.refusal_seen();
        return {enum_in(call.words[0], Status::not_supported)};
    default: break;
    }
    if (fault_ == Status::success) return serve_device(call);
    fault_is_known_ = fault_is_known_ || may_wait(call);
    if (!fault_is_known_) return is_work(call) ? Answer{} : serve_device(call);
    machine_.streams.host_awaits_all();
    return {fault_};
}

/// The calls that fail for good once a kernel has faulted.
Answer Server::serve_device(const Call& call) {
    const std::uint64_t* words = call.words;
    Memory& memory = machine_.memory;
    switch (call.service) {
    case Service::allocate:
        return allocate(call, enum_in(words[0], Residence::pinned), size_of(words[1]), 0, 1);
    case Service::allocate_pitched: {
        const std::int64_t line_bytes = size_of(words[0]);
        const bool possible = line_bytes > 0 && line_bytes <= memory.free_bytes();
        return allocate(call, Residence::device, line_bytes,
                        possible ? engine_.pitch_bytes(line_bytes) : 0, size_of(words[1]));
    }
    case Service::adopt: return {adopt(call)};
    case Service::release: return {release(call)};
    case Service::copy:
        return {copy(machine_, call, side_at(memory, words[0], words[1]),
                     side_at(memory, words[2], words[3]),
                     {size_of(words[4]), size_of(words[5]), words[7] != 0},
                     direction_in(words[6]))};
    case Service::fill:
        return {fill(machine_, call, side_at(memory, words[0], words[1]),
                     static_cast<std::byte>(words[2]),
                     {size_of(words[3]), size_of(words[4]), words[5] != 0})};
    case Service::copy_symbol: return {copy_symbol(call)};
    case Service::find_symbol: return find_symbol(call);
    case Service::find_pointer: {
        const std::uint64_t address = memory.for_kernels(words[0]);
        const AllocationPointer found = memory.find(address);
        if (!found || found->freed) return {};
        return {.first = static_cast<std::uint64_t>(found->residence), .second = address};
    }
    case Service::free_memory: return {.first = static_cast<std::uint64_t>(memory.free_bytes())};
    case Service::allow_shared: return {allow_shared(call)};
    case Service::describe_kernel: return {describe_kernel(call)};
    case Service::launch: return {launch(call)};
    case Service::blas: return {taken(blas_.serve(call))};
    default: return {serve_streams(call)};
    }
}

Status Server::serve_streams(const Call& call) {
    Streams& streams = machine_.streams;
    const std::uint64_t event = call.words[0];
    const auto ready_if = [](bool over) { return over ? Status::success : Status::not_ready; };
    switch (call.service) {
    case Service::check_device: break;
    case Service::synchronize: streams.host_awaits_all(); break;
    case Service::await_stream: streams.host_awaits(streams.end_of(call.stream)); break;
    case Service::query_stream: return ready_if(streams.query(streams.end_of(call.stream)));
    case Service::enter_callback: machine_.guard.excused = streams.end_of(call.stream); break;
    case Service::record_event: streams.record_event(event, call.stream); break;
    case Service::await_event: streams.host_awaits(streams.event(event)); break;
    case Service::query_event: return ready_if(streams.query(streams.event(event)));
    case Service::stream_await_event: streams.stream_awaits_event(call.stream, event); break;
    case Service::time_event:
        if (streams.is_over(streams.event(event))) break;
        machine_.mistakes.timed_without_waiting(call);
        return Status::not_ready;
    default: throw garbled_call();
    }
    return Status::success;
}

Server::Symbol Server::symbol_in(const Call& call) {
    constexpr std::uint64_t max_symbol_bytes = 1 << 20;
    if (call.words[0] >= executable_.units.size() || call.words[3] > max_symbol_bytes)
        throw garbled_call();
    Symbol symbol{call.words[0], std::string(call.words[3], '\0')};
    machine_.child.peek(call.words[2], std::as_writable_bytes(std::span(symbol.name)));
    return symbol;
}

Answer Server::register_variable(const Call& call) {
    const Symbol symbol = symbols_[call.words[1]] = symbol_in(call);
    if (call.words[5] == 0) return {};
    const AllocationPointer variable = variable_at({.words = {call.words[1]}});
    variable->residence = Residence::managed;
    machine_.memory.place(variable);
    symbols_[variable->address()] = symbol;
    return {.first = variable->address()};
}

/// The variable whose shadow is the call's first word, with its content.
AllocationPointer Server::variable_at(const Call& call) {
    const auto found = symbols_.find(call.words[0]);
    if (found == symbols_.end()) {
        machine_.mistakes.not_a_symbol(call);
        return nullptr;
    }
    const Symbol& symbol = found->second;
    AllocationPointer& variable = variables_[symbol.unit][symbol.name];
    if (variable && variable->touched()) return variable;
    std::optional<ptx::Region> region =
        executable_.units[symbol.unit]->module().variable(symbol.name);
    if (!region) throw Error(fmt::format("the device code has no variable {}", symbol.name));
    if (!variable) variable = make_variable(region->name, region->size_bytes);
    variable->edit().bytes = std::move(region->content);
    return variable;
}

Answer Server::allocate(const Call& call, Residence residence, std::int64_t line_bytes,
                        std::int64_t pitch_bytes, std::int64_t lines) {
    if (line_bytes == 0 || lines == 0) return {};
    const std::int64_t stride_bytes = std::max(pitch_bytes, line_bytes);
    if (stride_bytes > machine_.memory.free_bytes() / lines) {
        constexpr std::int64_t real_device_bytes = std::int64_t{80} << 30;
        if (stride_bytes <= real_device_bytes / lines)
            throw Error(fmt::format("{} takes the program past {} GiB of device memory, which is "
                                    "the most that gridlens checks. Try a smaller size.",
                                    call.name, device_memory_bytes >> 30));
        machine_.mistakes.note(
            fmt::format("{} at {} ran out of memory: the stand-in device has {} GiB.", call.name,
                        to_string(machine_.lines.of(call.stack)), device_memory_bytes >> 30));
        return {Status::out_of_memory};
    }
    const auto allocation = std::make_shared<Allocation>();
    allocation->residence = residence;
    allocation->size_bytes = stride_bytes * lines;
    allocation->pitch_bytes = pitch_bytes;
    allocation->line_bytes = line_bytes;
    allocation->allocated = call.stack;
    machine_.memory.place(allocation);
    return {.first = allocation->address(), .second = static_cast<std::uint64_t>(pitch_bytes)};
}

Status Server::adopt(const Call& call) {
    const std::uint64_t address = call.words[0];
    const std::int64_t bytes = size_of(call.words[1]);
    if (address == 0 || bytes == 0 || bytes > machine_.memory.free_bytes())
        return Status::invalid_value;
    for (const AllocationPointer& other : machine_.memory.slots())
        if (other && !other->freed && other->host_address() < address + call.words[1] &&
            address < other->host_address() + static_cast<std::uint64_t>(other->size_bytes))
            return Status::already_registered;
    const auto allocation = std::make_shared<Allocation>();
    allocation->residence = Residence::registered;
    allocation->registered_at = address;
    allocation->size_bytes = allocation->line_bytes = bytes;
    allocation->allocated = call.stack;
    machine_.memory.place(allocation);
    return Status::success;
}

Status Server::release(const Call& call) {
    const std::uint64_t address = machine_.memory.for_kernels(call.words[1]);
    if (address == 0) return Status::success;
    if (call.queued == 0) machine_.streams.host_awaits_all();
    // cudaFree is for managed memory too.
    const auto family = [](Residence residence) { return std::max(residence, Residence::managed); };
    const Residence meant = enum_in(call.words[0], Residence::registered);
    const AllocationPointer allocation = machine_.memory.find(address);
    if (!allocation || allocation->freed || allocation->variable ||
        allocation->address() != address || family(meant) != family(allocation->residence)) {
        machine_.mistakes.bad_release(call, allocation.get());
        return meant == Residence::registered ? Status::not_registered : Status::invalid_value;
    }
    if (call.queued != 0)
        machine_.streams.submit(
            call, call.name,
            std::make_shared<const std::vector<Footprint>>(
                1, Footprint{allocation, Access::write, {{0, allocation->size_bytes}}}));
    if (allocation->given != nullptr) {
        machine_.mistakes.released_given(call, *allocation);
        return Status::success;
    }
    if (allocation->touched() && allocation->snapshot()->unwritten_bytes > 0)
        machine_.memory.fetch(*allocation);
    judge_remains(machine_, *allocation);
    machine_.memory.release(*allocation, call.stack);
    return Status::success;
}

void Server::reset(const Call& call) {
    machine_.streams.host_awaits_all();
    for (Call freeing = call; const AllocationPointer& allocation : machine_.memory.slots()) {
        if (!allocation || allocation->freed || allocation->variable) continue;
        freeing.words[0] = static_cast<std::uint64_t>(allocation->residence);
        freeing.words[1] = allocation->host_address();
        release(freeing);
    }
    for (Variables& variables : variables_)
        std::erase_if(variables, [](const auto& entry) { return !entry.second->slot; });
    fault_ = Status::success;
    fault_is_known_ = false;
}

Status Server::copy_symbol(const Call& call) {
    const AllocationPointer variable = variable_at(call);
    if (!variable) return Status::invalid_symbol;
    const bool to_symbol = call.words[5] != 0;
    const Direction direction = direction_in(call.words[4]);
    if (direction < Direction::on_device &&
        direction != (to_symbol ? Direction::to_device : Direction::to_host)) {
        machine_.mistakes.refused_call(call, to_symbol ? "a direction that ends on the device"
                                                       : "a direction that starts on the device");
        return Status::invalid_direction;
    }
    const std::int64_t bytes = size_of(call.words[3]);
    const Side symbol{variable, size_of(call.words[1]), bytes};
    const Side other = side_at(machine_.memory, call.words[2], call.words[3]);
    return copy(machine_, call, to_symbol ? symbol : other, to_symbol ? other : symbol, {bytes},
                direction);
}

Answer Server::find_symbol(const Call& call) {
    const AllocationPointer variable = variable_at(call);
    if (!variable) return {Status::invalid_symbol};
    if (!variable->slot) machine_.memory.place(variable);
    return {.first = variable->address(),
            .second = static_cast<std::uint64_t>(variable->size_bytes)};
}

std::shared_ptr<const ptx::Program> Server::program_of(const Symbol& kernel) {
    return machine_.child.excused(
        [&] { return executable_.units[kernel.unit]->program(kernel.name, control_); });
}

Status Server::describe_kernel(const Call& call) {
    const auto found = kernels_.find(call.words[0]);
    if (found == kernels_.end()) return Status::invalid_kernel;
    const Symbol& kernel = found->second;
    const auto program = program_of(kernel);
    const int registers = machine_.child.excused(
        [&] { return executable_.units[kernel.unit]->registers(kernel.name, control_); });
    const std::int64_t resident_threads = threads_within_registers(registers);
    const std::int64_t shared_bytes = static_shared_bytes(*program);
    const KernelFacts facts{
        registers,
        static_cast<int>(
            std::min({max_block_threads, program->max_block_threads.value_or(max_block_threads),
                      resident_threads})),
        static_cast<int>(resident_threads), static_cast<int>(shared_bytes),
        static_cast<int>(
            kernel.allowed_dynamic_bytes.value_or(Launch{}.max_shared_bytes - shared_bytes))};
    machine_.child.poke(call.words[1], std::as_bytes(std::span(&facts, 1)));
    return Status::success;
}

Status Server::allow_shared(const Call& call) {
    const auto kernel = kernels_.find(call.words[0]);
    if (kernel == kernels_.end()) return Status::invalid_kernel;
    if (size_of(call.words[1]) + static_shared_bytes(*program_of(kernel->second)) >
        multiprocessor_of(executable_.architecture).block_bytes())
        return Status::invalid_value;
    kernel->second.allowed_dynamic_bytes = size_of(call.words[1]);
    return Status::success;
}

Status Server::launch(const Call& call) {
    const auto found = kernels_.find(call.words[0]);
    if (found == kernels_.end()) return Status::invalid_kernel;
    const Symbol& kernel = found->second;

    const auto program = program_of(kernel);
    Launch launch{.kernel = program->name,
                  .grid = extents_at(call.words + 1),
                  .block = extents_at(call.words + 4),
                  .dynamic_shared_bytes = size_of(call.words[7])};
    if (kernel.allowed_dynamic_bytes)
        launch.max_shared_bytes = static_shared_bytes(*program) + *kernel.allowed_dynamic_bytes;

    std::vector<std::uint64_t> addresses(program->parameters.size());
    machine_.child.peek(call.words[8], std::as_writable_bytes(std::span(addresses)));
    launch.arguments.resize(static_cast<std::size_t>(program->argument_bytes));
    for (std::size_t index = 0; const ptx::Parameter& parameter : program->parameters)
        machine_.child.peek(addresses[index++],
                            {launch.arguments.data() + parameter.byte_offset,
                             static_cast<std::size_t>(parameter.type.size_bytes)});
    for (const LaunchArgument& argument : arguments_of(*program, launch))
        if (argument.is(ptx::Type::Kind::pointer))
            set_argument(
                launch, argument,
                static_cast<std::int64_t>(machine_.memory.for_kernels(argument.address())));
    return taken(
        launcher_.launch(call, {program, &variables_[kernel.unit], executable_.units[kernel.unit]},
                         std::move(launch)));
}

Status Server::taken(Outcome outcome) {
    if (outcome.cut_short) throw KernelHung();
    fault_ = outcome.fault;
    return outcome.refusal;
}

/// Host code that touches a guarded page may go on. Every other signal is a crash.
bool Server::survives_signal(const Call& call) {
    const std::uint64_t address = machine_.memory.for_kernels(call.words[1]);
    const AllocationPointer allocation = machine_.memory.find(address);
    if (call.words[0] != SIGSEGV || !allocation) return false;
    const std::int64_t offset = byte_offset_of(address);
    if (!allocation->host_visible() || offset < 0 || offset >= allocation->size_bytes) {
        machine_.mistakes.host_used_device_pointer(call, *allocation);
        return false;
    }
    machine_.guard.on_signal(call, allocation, offset);
    return true;
}

} // namespace gridlens::host
