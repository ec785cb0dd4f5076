#include "core/host/server.hpp"

#include <algorithm>
#include <csignal>

#include <fmt/format.h>

#include "core/check/words.hpp"
#include "core/host/copies.hpp"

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
    case Service::read_error:
        if (call.words[0] != 0) machine_.launches.refusal_seen();
        return {fault_ != Status::success ? fault_
                                          : enum_in(call.words[0], Status::misaligned_address)};
    default: break;
    }
    if (fault_ == Status::success) return serve_device(call);
    machine_.streams.host_awaits_all();
    return {fault_};
}

/// The calls that fail for good once a kernel has faulted.
Answer Server::serve_device(const Call& call) {
    const std::uint64_t* words = call.words;
    Memory& memory = machine_.memory;
    Streams& streams = machine_.streams;
    switch (call.service) {
    case Service::allocate:
        return allocate(call, enum_in(words[0], Residence::pinned), size_of(words[1]), 0, 1);
    case Service::allocate_pitched: {
        const std::int64_t line_bytes = size_of(words[0]);
        const bool possible = line_bytes > 0 && line_bytes <= memory.free_bytes();
        return allocate(call, Residence::device, line_bytes,
                        possible ? engine_.pitch_bytes(line_bytes) : 0, size_of(words[1]));
    }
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
        const AllocationPointer found = memory.find(words[0]);
        if (!found || found->freed) return {};
        return {.first = static_cast<std::uint64_t>(found->residence), .second = 1};
    }
    case Service::free_memory: return {.first = static_cast<std::uint64_t>(memory.free_bytes())};
    case Service::allow_shared: return {allow_shared(call)};
    case Service::launch: return {launch(call)};
    case Service::gemm: return {taken(blas_.gemm(call))};
    case Service::synchronize: streams.host_awaits_all(); return {};
    case Service::await_stream: streams.host_awaits_stream(call.stream); return {};
    case Service::record_event: streams.record_event(words[0], call.stream); return {};
    case Service::await_event: streams.host_awaits_event(words[0]); return {};
    case Service::stream_await_event: streams.stream_awaits_event(call.stream, words[0]); return {};
    default: throw garbled_call();
    }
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

Status Server::release(const Call& call) {
    const std::uint64_t address = call.words[1];
    machine_.streams.host_awaits_all();
    if (address == 0) return Status::success;
    const bool pinned = enum_in(call.words[0], Residence::pinned) == Residence::pinned;
    const AllocationPointer allocation = machine_.memory.find(address);
    if (!allocation || allocation->freed || allocation->variable ||
        allocation->address() != address ||
        pinned != (allocation->residence == Residence::pinned)) {
        machine_.mistakes.bad_release(call, allocation.get());
        return Status::invalid_value;
    }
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
        freeing.words[1] = allocation->address();
        release(freeing);
    }
    for (Variables& variables : variables_)
        std::erase_if(variables, [](const auto& entry) { return !entry.second->slot; });
    fault_ = Status::success;
}

Status Server::copy_symbol(const Call& call) {
    const AllocationPointer variable = variable_at(call);
    if (!variable) return Status::invalid_symbol;
    const std::int64_t bytes = size_of(call.words[3]);
    const Side symbol{variable, size_of(call.words[1]), bytes};
    const Side other = side_at(machine_.memory, call.words[2], call.words[3]);
    const bool to_symbol = call.words[5] != 0;
    return copy(machine_, call, to_symbol ? symbol : other, to_symbol ? other : symbol, {bytes},
                direction_in(call.words[4]));
}

Answer Server::find_symbol(const Call& call) {
    const AllocationPointer variable = variable_at(call);
    if (!variable) return {Status::invalid_symbol};
    if (!variable->slot) machine_.memory.place(variable);
    return {.first = variable->address(),
            .second = static_cast<std::uint64_t>(variable->size_bytes)};
}

Status Server::allow_shared(const Call& call) {
    const auto kernel = kernels_.find(call.words[0]);
    if (kernel == kernels_.end()) return Status::invalid_kernel;
    if (call.words[1] > optional_shared_bytes) return Status::invalid_value;
    kernel->second.allowed_dynamic_bytes = size_of(call.words[1]);
    return Status::success;
}

Status Server::launch(const Call& call) {
    const auto found = kernels_.find(call.words[0]);
    if (found == kernels_.end()) return Status::invalid_kernel;
    const Symbol& kernel = found->second;

    const auto program = executable_.units[kernel.unit]->program(kernel.name, control_);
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
    return taken(
        launcher_.launch(call, {program, &variables_[kernel.unit], executable_.units[kernel.unit]},
                         std::move(launch)));
}

Status Server::taken(Outcome outcome) {
    if (outcome.cut_short) throw KernelHung();
    fault_ = outcome.fault;
    return outcome.refusal;
}

/// Host code that touches hidden memory may go on. Every other signal is a crash.
bool Server::survives_signal(const Call& call) {
    const std::uint64_t address = call.words[1];
    const AllocationPointer allocation = machine_.memory.find(address);
    if (call.words[0] != SIGSEGV || !allocation) return false;
    if (const std::optional<Arrival> arrival = machine_.memory.uncover(address, 1)) {
        machine_.mistakes.host_did_not_wait_for_copy(call, *allocation, *arrival);
        return true;
    }
    const std::int64_t offset = byte_offset_of(address);
    if (!allocation->ahead_of_host || offset < 0 || offset >= allocation->size_bytes) {
        machine_.mistakes.host_used_device_pointer(call, *allocation);
        return false;
    }
    // Host and kernel may each work on a part of their own. The host still has the old bytes.
    const std::vector<std::byte>& after = allocation->snapshot()->bytes;
    const std::int64_t cell_bytes = allocation->usage.cell_bytes();
    std::vector<std::byte> before(
        static_cast<std::size_t>(std::min(cell_bytes, allocation->size_bytes - offset)));
    machine_.child.order(Errand::Kind::show, allocation->address(), allocation->size_bytes);
    machine_.child.peek(address, before);
    if (!std::equal(before.begin(), before.end(), after.begin() + offset))
        machine_.mistakes.host_did_not_wait(call, *allocation);
    machine_.memory.settle();
    return true;
}

} // namespace gridlens::host
