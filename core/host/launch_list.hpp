// The launches that a result keeps: repeats fold into one entry, and their memory has a bound.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/host/mistakes.hpp"

namespace gridlens::host {

class LaunchList {
public:
    /// Of a host function, only launches with the very same effect fold, since a cell is followed
    /// from one to the next.
    LaunchList(Mistakes& mistakes, Execution::Kind kind, std::optional<std::size_t> kept)
        : mistakes_(mistakes), folds_(kind == Execution::Kind::program), kept_(kept) {}

    /// Returns the entry that stands for the launch, unless there was no room for one. Cells that
    /// a launch leaves unwritten are no finding until blame_writer().
    std::optional<std::size_t> add(Run launch);
    void repeat(std::optional<std::size_t> entry);

    /// Something took cells that the allocation's last writer had left out.
    void blame_writer(const Allocation& allocation);
    /// The program asked for the error of the last refused launch.
    void refusal_seen();

    [[nodiscard]] std::int64_t count() const { return count_; }
    void finish(Execution& execution);

private:
    struct Entry {
        Run run;
        std::optional<Finding> unwritten; ///< held back
        std::string outcome;              ///< equal for launches that may fold
        bool varied = false;              ///< it stands for launches with other arguments too
        std::int64_t refusals_seen = 0;
    };

    std::optional<std::size_t> fold(const Entry& entry);
    void make_room();
    void judge_refusal(Entry& entry, Ending ending);

    Mistakes& mistakes_;
    bool folds_;
    std::optional<std::size_t> kept_;
    std::vector<Entry> entries_;
    std::set<std::string> kernels_that_ran_;
    std::optional<std::size_t> unseen_refusal_;
    std::vector<std::string> unlisted_unjudged_;
    std::int64_t count_ = 0;
    std::int64_t left_out_ = 0;
};

} // namespace gridlens::host
