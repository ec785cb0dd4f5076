// gridlens's half of the stand-in runtime: answers each call that the program makes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/host/blas.hpp"
#include "core/host/launcher.hpp"

namespace gridlens::host {

/// Thrown where a real program would wait for ever.
struct KernelHung : std::exception {};

class Server {
public:
    Server(Machine& machine, const Executable& executable, const Examiner& examine, Engine& engine,
           const Control& control);

    /// Throws Error for what gridlens cannot do, or for a call that makes no sense.
    Answer serve(const Call& call);

private:
    /// A kernel or a variable, as the program registered it.
    struct Symbol {
        std::size_t unit = 0;
        std::string name;
        std::optional<std::int64_t> allowed_dynamic_bytes;
    };

    Symbol symbol_in(const Call& call);
    Answer register_variable(const Call& call);
    AllocationPointer variable_at(const Call& call);
    Answer allocate(const Call& call, Residence residence, std::int64_t line_bytes,
                    std::int64_t pitch_bytes, std::int64_t lines);
    Status adopt(const Call& call);
    Status release(const Call& call);
    void reset(const Call& call);
    Status copy_symbol(const Call& call);
    Answer find_symbol(const Call& call);
    std::shared_ptr<const ptx::Program> program_of(const Symbol& kernel);
    Status describe_kernel(const Call& call);
    Status allow_shared(const Call& call);
    Status launch(const Call& call);
    Status taken(Outcome outcome);
    bool survives_signal(const Call& call);
    Answer serve_device(const Call& call);
    Status serve_streams(const Call& call);

    Machine& machine_;
    const Executable& executable_;
    Engine& engine_;
    Control control_;
    Launcher launcher_;
    Blas blas_;
    std::map<std::uint64_t, Symbol> kernels_; ///< by the address of the host's stub
    std::map<std::uint64_t, Symbol> symbols_; ///< by the address of the host's shadow
    std::vector<Variables> variables_;        ///< by unit
    Status fault_ = Status::success;          ///< of a kernel
    bool fault_is_known_ = false;             ///< the host has waited since, so every call fails
};

} // namespace gridlens::host
