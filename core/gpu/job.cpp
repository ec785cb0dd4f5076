#include "core/gpu/job.hpp"

#include <algorithm>

#include "core/engine/limits.hpp"
#include "core/ptx/streamline.hpp"

namespace gridlens::gpu {

Job::Job(const ptx::Program& of, const Launch& as, const Recording& recording)
    : program(of), launch(as), survey(survey_of(of, as)),
      variables(recording.variables && records_variables(of, as) ? of.variables.size() : 0),
      counts_reads(recording.count_reads) {
    // The driver takes about a second longer to compile it.
    constexpr double least_work = 0x1p33;
    if (streamlines(as, recording, least_work)) streamlined = ptx::streamlined(of);
}

const ptx::Region* Job::region(std::size_t memory) const {
    const std::size_t buffers = launch.buffers.size();
    return memory < buffers ? nullptr : &program.regions[memory - buffers];
}

std::uint64_t Job::origin(std::size_t memory) const {
    const std::size_t buffers = launch.buffers.size();
    return memory < buffers ? buffer_address(memory) : ptx::region_address(memory - buffers);
}

Space Job::space(std::size_t memory) const {
    return region(memory) != nullptr ? region(memory)->space : Space::global;
}

std::size_t Job::size_bytes(std::size_t memory) const {
    const ptx::Region* const found = region(memory);
    if (found == nullptr) return launch.buffers[memory].content.size();
    return static_cast<std::size_t>(found->dynamic ? launch.dynamic_shared_bytes
                                                   : found->size_bytes);
}

std::size_t Job::element_bytes(std::size_t memory) const {
    if (region(memory) != nullptr) return sizeof(std::uint32_t);
    return static_cast<std::size_t>(bytes_of(launch.buffers[memory].layout.type));
}

std::span<const std::byte> Job::content(std::size_t memory) const {
    const ptx::Region* const found = region(memory);
    if (found == nullptr) return launch.buffers[memory].content.span();
    std::span<const std::byte> bytes = found->content;
    if (found->space == Space::parameter) bytes = launch.arguments;
    if (const auto given = launch.globals.find(found->symbol); given != launch.globals.end())
        bytes = given->second;
    return bytes.first(std::min(bytes.size(), size_bytes(memory)));
}

std::size_t Job::packed_bytes(Space of, std::size_t memory) const {
    std::size_t bytes = 0;
    for (std::size_t earlier = 0; earlier < memory; ++earlier)
        if (space(earlier) == of) bytes += rounded_up(size_bytes(earlier), 16);
    return bytes;
}

} // namespace gridlens::gpu
