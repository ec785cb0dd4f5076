// Stands where a host function's caller would: lends it the case's buffers, and takes them back.
#pragma once

#include "core/host/machine.hpp"

namespace gridlens::host {

class Caller {
public:
    /// `call` must outlive the machine. On the device, each buffer gets the address that it would
    /// have in a kernel's launch, so nothing else may have been allocated yet.
    Caller(Machine& machine, const FunctionCall& call);

    /// Serves Service::enter.
    void enter(std::uint64_t words_address);

    /// Serves Service::leave: the content of each buffer, and which elements are known to be
    /// written.
    [[nodiscard]] std::vector<BufferTrace> leave();

private:
    Machine& machine_;
    const FunctionCall& call_;
    std::vector<std::uint64_t> addresses_; ///< by buffer
};

} // namespace gridlens::host
