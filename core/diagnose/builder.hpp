// Compiles fixes, so that they can be run.
#pragma once

#include <set>

#include "core/diagnose/fix.hpp"
#include "core/diagnose/suspect.hpp"
#include "core/diagnose/workcopy.hpp"

namespace gridlens::diagnose {

/// Safe to use from several threads. A fix that does not compile gets no build.
class Builder {
public:
    /// `program` is null unless the suspects are a program's. The arguments must outlive it.
    Builder(const source::Code& code, const Case& of, const ProgramRequest* program,
            const Setup& setup);

    /// The user's files with this very edit, built as theirs were.
    [[nodiscard]] std::optional<Build> build(const Fix& fix) const;

    /// Several fixes of one suspect in one compile. That is good for sorting out, and no proof.
    /// A draft is lowered when it is asked for, which may give nothing.
    using Draft = std::function<std::optional<Build>()>;
    [[nodiscard]] std::vector<Draft> drafts(std::vector<const Fix*> fixes) const;

    /// Whether build() takes no compile of its own: a launch line, or an edit that leads to another
    /// source of a built-in lesson.
    [[nodiscard]] bool is_ready(const Fix& fix) const;

private:
    using Drafts = std::function<std::optional<Build>(std::size_t fix)>;

    [[nodiscard]] const Prebuilt* prebuilt_for(const Fix& fix) const;
    [[nodiscard]] CompileJob job_for(const Suspect& suspect, const Workcopy& copy) const;
    [[nodiscard]] Drafts kernel_drafts(std::span<const Fix* const> fixes, const Suspect& suspect,
                                       const Workcopy& copy) const;
    [[nodiscard]] Drafts host_drafts(const Suspect& suspect,
                                     const std::shared_ptr<const Workcopy>& copy) const;

    const source::Code& code_;
    const ProgramRequest* program_;
    const Setup& setup_;
    /// By their text without its layout.
    std::map<std::string, const Prebuilt*> prebuilt_;
    std::set<std::ptrdiff_t> prebuilt_growths_; ///< of that text, from the lesson's own
};

/// A case's own code under another launch line.
Build with_launch_line(std::string line);

} // namespace gridlens::diagnose
