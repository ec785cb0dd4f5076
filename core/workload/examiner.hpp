// Runs each launch of a whole program, settles its shapes and its formula, and judges it by them.
#pragma once

#include <set>

#include "core/workload/holding.hpp"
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
    /// One that names the kernel goes before one that does not. Null if none is for the launch.
    [[nodiscard]] const Expectation* expectation_for(const Launch& launch) const;
    /// Gives the run its shapes, and returns those that the user gave.
    infer::Layouts settle_shapes(Run& run) const;
    /// `formula` is null for one that is to be inferred.
    std::optional<Held> hold(const Run& run, const Expectation* formula,
                             const infer::Layouts& shapes);
    /// The same for the tensors inside larger buffers, if there seem to be such.
    std::optional<Held> hold_cropped(const Run& run, const Expectation* formula);

    const ProgramRequest& request_;
    std::string kernel_; ///< the one at hand, which progress is shown for
    Setup setup_;
    Holder holder_{setup_, !request_.trial};
    std::vector<Expectation> expectations_;
    std::set<const Expectation*> used_;
    std::set<std::string> shapes_unused_;
    std::set<std::string> names_seen_;
};

} // namespace gridlens
