// cuBLAS's products and sums of matrices: checks their arguments, and runs a traced kernel in their
// place.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "core/host/launcher.hpp"

namespace gridlens::host {

class Blas {
public:
    Blas(Machine& machine, Launcher& launcher, Control control)
        : machine_(machine), launcher_(launcher), control_(std::move(control)) {}

    /// Serves Service::blas.
    Outcome serve(const Call& call);

private:
    /// Null if there is none for the call's types.
    std::shared_ptr<const ptx::Program> program_for(const Call& call, const BlasCall& blas);
    /// Nothing if it does not lie where the pointer mode says.
    std::optional<Number> scalar_at(const Call& call, const BlasCall& blas, const void* pointer);

    Machine& machine_;
    Launcher& launcher_;
    Control control_;
    std::shared_ptr<const Compilation> compilation_;
    std::map<std::tuple<std::string, std::string, SourceLine>, std::shared_ptr<const ptx::Program>>
        programs_;
    Variables variables_;
};

} // namespace gridlens::host
