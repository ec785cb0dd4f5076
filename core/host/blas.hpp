// cublasSgemm and cublasDgemm: checks their arguments, and runs a traced kernel in their place.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/host/launcher.hpp"

namespace gridlens::host {

class Blas {
public:
    Blas(Machine& machine, Launcher& launcher, Control control)
        : machine_(machine), launcher_(launcher), control_(std::move(control)) {}

    /// Serves Service::gemm.
    Outcome gemm(const Call& call);

private:
    std::shared_ptr<const ptx::Program> program_at(const std::string& name,
                                                   const SourceLine& where);
    std::uint64_t scalar_at(std::uint64_t address, std::size_t bytes);

    Machine& machine_;
    Launcher& launcher_;
    Control control_;
    std::shared_ptr<const Compilation> compilation_;
    std::map<std::pair<std::string, SourceLine>, std::shared_ptr<const ptx::Program>> programs_;
    Variables variables_;
};

} // namespace gridlens::host
