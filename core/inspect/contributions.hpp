// Which bytes of an instruction's sources, in which lanes, go into the bytes of one of its results.
// That is exact for moves, shifts and masks of whole bytes, packed numbers and fragments. Any other
// arithmetic mixes all the bytes of its operands.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/inspect/byte_counts.hpp"
#include "core/ptx/code_map.hpp"
#include "core/ptx/fragments.hpp"

namespace gridlens::inspect {

struct Contribution {
    std::size_t source = 0;
    int lane = 0;
    ByteCounts times;
};

/// For the operands of plain arithmetic, given how the bytes of its result count.
ByteCounts counts_of_operand(const ptx::Instruction& instruction, const ByteCounts& times);

class Contributions {
public:
    /// The bits that a source had in this lane, if they are known.
    using Number = std::function<std::optional<std::uint64_t>(std::size_t source)>;

    /// `program` must outlive it.
    explicit Contributions(const ptx::Program& program) : program_(program) {}

    /// Of a result whose bytes count `times`. Not for an access, a shuffle or a choice.
    std::vector<Contribution> of(ptx::CodeIndex at, int lane, std::size_t result,
                                 const ByteCounts& times, const Number& number);

private:
    const ptx::Program& program_;
    std::map<ptx::CodeIndex, ptx::Product> products_;
};

} // namespace gridlens::inspect
