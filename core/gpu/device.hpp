// The GPU as gridlens sees it: a worker process that takes requests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/control.hpp"
#include "core/base/process.hpp"
#include "core/gpu/protocol.hpp"
#include "core/trace/architecture.hpp"

namespace gridlens::gpu {

/// A request that fails throws Error, and one that a stop interrupts throws Cancelled. Either ends
/// the worker, and a new Device has to take this one's place.
class Device {
public:
    /// Starts the worker. Throws Error if there is no GPU to work with.
    explicit Device(const Control& control);

    [[nodiscard]] const std::string& description() const { return description_; }
    [[nodiscard]] std::string name() const {
        return description_.substr(0, description_.find(','));
    }
    [[nodiscard]] std::size_t max_shared_bytes() const { return max_shared_bytes_; }

    [[nodiscard]] Architecture architecture() {
        return static_cast<Architecture>(ask(request::Identify{}, {}));
    }
    [[nodiscard]] bool alive() const { return process_ && !process_->poll(); }
    /// The only way to be rid of a kernel that hangs.
    void abandon() { process_.reset(); }

    /// After a stop, a request gets a moment to finish before the worker is given up for it.
    std::uint64_t ask(const Request& request, const Control& control) {
        return exchange(request, control).value;
    }

    /// Returns the address of the module's plan.
    DeviceAddress load(std::string_view ptx, const Control& control);
    void upload(DeviceAddress to, std::span<const std::byte> bytes, const Control& control);
    void download(std::span<std::byte> bytes, DeviceAddress from, const Control& control);

private:
    Reply exchange(const Request& request, const Control& control);

    Descriptor staging_file_;
    Staging staging_;
    Descriptor socket_;
    std::optional<Process> process_;
    std::string description_;
    std::size_t max_shared_bytes_ = 0;
};

} // namespace gridlens::gpu
