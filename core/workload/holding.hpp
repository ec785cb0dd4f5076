// Holds one launch of a whole program to a formula: the user's, or one that is inferred.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/infer/inference.hpp"
#include "core/workload/expectation.hpp"
#include "core/workload/workload.hpp"

namespace gridlens {

struct Held {
    Run run;
    std::string grounds;
    /// The same on random inputs, if those show what the program's own cannot.
    std::optional<Run> exposure;
};

/// Remembers what random inputs have shown, so that a loop of launches is probed only once.
class Holder {
public:
    Holder(Setup setup, bool seeks_slips) : setup_(std::move(setup)), seeks_slips_(seeks_slips) {}

    /// Throws Error if the formula does not fit the buffers.
    [[nodiscard]] Held hold_to(const Expectation& given, const Run& run,
                               const infer::Layouts& shapes);

    /// To a formula that every written cell fits, or to a product that is one slip away.
    [[nodiscard]] std::optional<Held> infer_for(const Run& run, const infer::Layouts& shapes);

private:
    Setup setup_;
    bool seeks_slips_;
    std::map<std::string, std::optional<infer::Reading>> settled_; ///< by what a launch is asked
};

Order likely_order(const Run& run);

} // namespace gridlens
