#include "core/host/host.hpp"

#include <cstring>

#include <fmt/format.h>

#include "core/host/caller.hpp"
#include "core/host/copies.hpp"
#include "core/host/server.hpp"

namespace gridlens::host {
namespace {

class Conversation {
public:
    Conversation(const Executable& executable, const Start& start, const Examiner& examine,
                 Engine& engine, const Control& control)
        : start_(start), machine_(executable, start, control),
          server_(machine_, executable, examine, engine, control),
          subject_(start.call ? "The host function" : "The program") {
        if (start.call) caller_.emplace(machine_, *start.call);
    }

    Execution hold() && {
        try {
            serve();
        } catch (const Ended& ended) {
            note_ending(ended);
        } catch (const KernelHung&) {
            end(Ending::hung, "was stopped" + at_line() + ", since its kernel did not end.");
        } catch (const Error& error) {
            end(Ending::unsupported, "was stopped" + at_line() + ": " + error.what());
        }
        Execution& execution = machine_.execution;
        execution.output = machine_.child.end();
        for (const AllocationPointer& allocation : machine_.memory.slots())
            if (allocation && !allocation->freed) judge_remains(machine_, *allocation);
        machine_.launches.finish(execution);
        if (machine_.streams.lost_track())
            execution.host.unjudged.emplace_back(
                "The streams ran too far ahead of the host for all their work to be compared. Wait "
                "for them now and then, or run fewer rounds.");
        if (execution.incomplete.empty() && execution.launch_count == 0)
            execution.incomplete = subject_ + " launched no kernel, so there was nothing to check.";
        return std::move(execution);
    }

private:
    /// Returns when a host function does. A program is served until Ended is thrown.
    void serve() {
        for (;;) {
            call_ = machine_.child.next_call();
            const bool is_signal = call_->service == Service::signal;
            if (!is_signal) machine_.guard.lift();
            Answer answer;
            if (caller_ && call_->service == Service::leave) {
                machine_.execution.after = caller_->leave();
                return;
            }
            if (caller_ && call_->service == Service::enter)
                caller_->enter(call_->words[0]);
            else
                answer = server_.serve(*call_);
            if (!is_signal) machine_.guard.impose();
            machine_.child.finish(answer);
            if (!is_signal || answer.first != 0) call_.reset();
        }
    }

    [[nodiscard]] std::string at_line() {
        const SourceLine where = call_ ? machine_.lines.of(call_->stack) : SourceLine{};
        return where.line > 0 ? " at " + to_string(where) : "";
    }

    void end(Ending ending, const std::string& words) {
        machine_.execution.ending = ending;
        machine_.execution.incomplete = subject_ + " " + words;
    }

    void note_ending(const Ended& ended) {
        if (!ended.exit)
            end(Ending::hung, fmt::format("was stopped after more than {} s in its host code. If "
                                          "it needs longer, raise --patience.",
                                          start_.patience.count()));
        else if (ended.exit->signal != 0)
            end(Ending::crashed,
                fmt::format("crashed{}: {}.", at_line(), strsignal(ended.exit->signal)));
        else if (ended.exit->status != 0 || caller_)
            end(Ending::failed, fmt::format("exited with status {}{}.", ended.exit->status,
                                            caller_ ? ", and did not return" : ""));
    }

    const Start& start_;
    Machine machine_;
    Server server_;
    std::optional<Caller> caller_;
    std::string subject_;
    std::optional<Call> call_; ///< the one that is being served, or that reported a fatal signal
};

} // namespace

Execution run_host_code(const Executable& executable, const Start& start, const Examiner& examine,
                        Engine& engine, const Control& control) {
    return Conversation(executable, start, examine, engine, control).hold();
}

} // namespace gridlens::host
