// How large a result's cells are as a rule, which is what one that cancels to nothing is held to.
#pragma once

#include "core/oracle/oracle.hpp"

namespace gridlens {

/// Of a sample of the cells. Zeros do not count, nor do marks such as the -1e9 of a mask.
struct Magnitudes {
    explicit Magnitudes(const Expected& expected);

    double median = 0;
    double mean = 0;
};

} // namespace gridlens
