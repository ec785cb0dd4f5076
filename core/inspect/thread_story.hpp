// What one thread did, in order: the integers that it computed and the memory that it touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/inspect/place.hpp"
#include "core/trace/block_log.hpp"

namespace gridlens::inspect {

/// An integer, rebuilt from the instructions that computed it.
struct Arithmetic {
    std::string names;   ///< "blockIdx.y * blockDim.y + threadIdx.y"
    std::string numbers; ///< "1 * 8 + 3"
    std::int64_t value = 0;
};

/// "row * n + col = 11 * 29 + 4 = 323", less any part that only repeats the next.
std::string to_string(const Arithmetic& arithmetic);

struct Assignment {
    std::string name;
    Arithmetic arithmetic;
    SourceLine where;
    std::size_t step = 0; ///< its number in the log
};

/// "row = blockIdx.y * blockDim.y + threadIdx.y = 1 * 8 + 3 = 11"
std::string to_string(const Assignment& assignment);

struct Access {
    enum class Kind : std::uint8_t { read, write, atomic };

    Kind kind = Kind::read;
    Place place;
    std::string name;  ///< "A[2][5]"
    std::string value; ///< what was read or written; a vector's components are parted by commas
    Arithmetic index;  ///< in elements from the start of the buffer or array
    std::int64_t access_bytes = 0;
    SourceLine where;
    std::size_t step = 0;
};

struct ThreadStory {
    std::vector<Assignment> assignments; ///< the first few hundred of each variable
    std::vector<Access> accesses;        ///< of buffers, shared arrays and __device__ variables
    bool truncated = false; ///< the thread went on past the end of the log or of these lists
};

/// `thread` is one of the logged block's.
ThreadStory thread_story(const ptx::Program& program, const Launch& launch, const BlockLog& log,
                         ThreadId thread, const Control& control = {});

} // namespace gridlens::inspect
