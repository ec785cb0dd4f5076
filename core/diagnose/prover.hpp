// Goes down the ranking until a fix passes, and proves it.
#pragma once

#include "core/diagnose/builder.hpp"

namespace gridlens::diagnose {

struct Proven {
    Fix fix;
    Proof proof;
};

/// `fixes` are in the order of their cost. They are sorted out in drafts, many to a compile; one
/// that passes at every shape is then compiled by itself and run at all of them again. Two that
/// each do some good are tried together. Nothing if none passes within the budget.
std::optional<Proven> prove_best(std::vector<Fix> fixes, const source::Code& code,
                                 const Builder& builder, const Control& control);

} // namespace gridlens::diagnose
