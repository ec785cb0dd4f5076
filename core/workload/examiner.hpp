// Runs each launch of a whole program, settles its shapes and its formula, and judges it by them.
#pragma once

#include <set>

#include "core/infer/inference.hpp"
#include "core/workload/expectation.hpp"
#include "core/workload/program.hpp"

namespace gridlens {

class ProgramExaminer {
public:
    /// Throws Error if the request's formulas or shapes are malformed.
    ProgramExaminer(const ProgramRequest& request, const Setup& setup);

    /// Throws Error if the user's formula or shapes do not fit.
    host::Examined examine(Run bound);

    /// Takes back what only the launches together can show to be no mistake.
    void reconsider(std::vector<Run>& launches) const;

    /// For people: what the user gave that fitted no launch. Empty if all was used.
    [[nodiscard]] std::string unused() const;

private:
    /// A run that is held to a formula.
    struct Held {
        Run run;
        std::string grounds;
        /// The same on random inputs, if that has wrong values which the program's own inputs hide.
        std::optional<Run> exposure;
    };

    /// One that names the kernel goes before one that does not. Null if none is for the launch.
    [[nodiscard]] const Expectation* expectation_for(const Launch& launch) const;
    [[nodiscard]] Held hold_to(const Expectation& given, const Run& run,
                               const infer::Layouts& shapes) const;
    [[nodiscard]] std::optional<Held> infer_for(const Run& run, const infer::Layouts& shapes) const;

    const ProgramRequest& request_;
    Setup setup_;
    std::vector<Expectation> expectations_;
    std::set<const Expectation*> used_;
    std::set<std::string> shapes_unused_;
    std::set<std::string> names_seen_;
};

} // namespace gridlens
