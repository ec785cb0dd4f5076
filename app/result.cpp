#include "app/result.hpp"

namespace gridlens::app {

Verdict Result::verdict() const {
    if (error) return Verdict::error;
    if (lesson) return lesson->holds() ? Verdict::pass : Verdict::fail;
    return checked ? checked->verdict() : Verdict::error;
}

bool Result::is_accesses_only() const {
    return checked && verdict() == Verdict::pass && checked->execution.waived();
}

const Run* Result::shown_run() const {
    if (!checked || chosen_launch >= checked->execution.launches.size()) return nullptr;
    return &checked->execution.launches[chosen_launch];
}

} // namespace gridlens::app
