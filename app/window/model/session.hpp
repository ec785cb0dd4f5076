// Owns the State: does the user's actions, and keeps all that is derived from them up to date.
#pragma once

#include <chrono>
#include <memory>
#include <tuple>

#include "app/window/model/state.hpp"
#include "app/window/model/watch.hpp"
#include "app/window/window.hpp"

namespace gridlens::window {

class Session {
public:
    /// `wake` may be called from any thread, to say that update() has something to do. Throws Error
    /// if the target cannot be opened.
    Session(const Start& start, Settings settings, std::function<void()> wake);

    [[nodiscard]] const State& state() const { return state_; }

    /// An Error is shown to the user.
    void perform(const Action& action);
    /// Collects finished work and starts what is now due. True if there is something new to draw.
    bool update();
    /// Whether anything is still being derived.
    [[nodiscard]] bool busy() const;
    /// How long update() can be left uncalled, unless `wake` is.
    [[nodiscard]] std::chrono::milliseconds patience() const;

private:
    template <typename Value, typename... Key>
    using JobOf = Job<Value, std::tuple<Key...>>;
    template <typename Value>
    using Shared = std::shared_ptr<const Value>;
    using PictureJob = JobOf<Picture, SharedOutcome, ViewChoice, std::optional<std::int64_t>>;

    // Each of these says what its jobs should be doing for the state as it is, in the order in
    // which values depend on each other.
    void follow_files();
    void follow_clock();
    void derive_check();
    void derive_outcome();
    void derive_twin();
    void derive_picture(PictureJob& job, const Side& side, std::chrono::milliseconds patience);
    void derive_listings();
    void derive_inspection();
    void derive_studies();
    void derive_diagrams();
    void derive_errands();

    void collect(auto& job, std::chrono::milliseconds patience = {});
    void for_each_job(auto visit);
    /// A function that makes the Setup for a Control, and owns what it needs for that.
    [[nodiscard]] auto setups(bool count_reads) const;

    State state_;
    std::shared_ptr<Engine> engine_;
    Recording recording_;
    std::chrono::seconds host_patience_;
    std::function<void()> wake_;
    Watch watch_;
    int document_serial_ = 0;
    bool news_ = false;
    std::chrono::steady_clock::time_point next_stride_;

    JobOf<Check, int, bool> check_{state_.main.check, wake_};
    JobOf<Check, int, bool> twin_check_{state_.twin.check, wake_};
    JobOf<Outcome, SharedChecked, Part> outcome_{state_.main.outcome, wake_};
    JobOf<Outcome, SharedChecked, Part> twin_outcome_{state_.twin.outcome, wake_};
    PictureJob picture_{state_.main.picture, wake_};
    PictureJob twin_picture_{state_.twin.picture, wake_};
    JobOf<std::vector<Listing>, int, std::vector<std::string>, Shared<Check>> listings_{
        state_.listings, wake_};
    JobOf<LoggedBlock, SharedOutcome, std::int64_t> block_{state_.block, wake_};
    JobOf<Inspection, SharedOutcome, Selection, SharedBlock> inspection_{state_.inspection, wake_};
    JobOf<Replay, SharedBlock> replay_{state_.replay, wake_};
    JobOf<Still, Shared<Replay>, std::size_t> still_{state_.still, wake_};
    JobOf<Traffic, SharedBlock> traffic_{state_.traffic, wake_};
    JobOf<Diagrams, SharedBlock> diagrams_{state_.diagrams, wake_};
    JobOf<Drawing, Shared<Diagrams>, DiagramChoice, ThreadId> drawing_{state_.drawing, wake_};
    JobOf<ThreadList, SharedOutcome, ThreadQuery> thread_list_{state_.thread_list, wake_};
    JobOf<ShapeMap, std::string, int> shape_map_{state_.shape_map, wake_};
    JobOf<Proposal, std::filesystem::path, std::size_t, int> proposal_{state_.proposal, wake_};
    JobOf<std::string, Shared<Chore>> chore_{state_.chore_report, wake_};
    bool busy_ = false;
};

} // namespace gridlens::window
