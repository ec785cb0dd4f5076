// What one --expect says of a whole program, and the launches that it is for.
#pragma once

#include "core/infer/readings.hpp"

namespace gridlens {

class Expectation {
public:
    /// Throws Error if it is malformed.
    explicit Expectation(const Phrase& given);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] bool names_kernel() const { return !kernel_.empty(); }
    [[nodiscard]] bool waives() const { return mentions_.empty(); }

    /// The buffers of the launch that the formula names, the output first. Nothing if it is for
    /// another kernel, or names a buffer that the launch lacks.
    [[nodiscard]] std::optional<std::vector<std::size_t>> buffers_in(const Launch& launch) const;

    /// Of the shapes that the formula can be bound to, the first for which it holds. Throws Error
    /// if there are none.
    [[nodiscard]] infer::Reading reading_of(const Run& run, const infer::Layouts& given) const;

private:
    struct Mention {
        std::string name;
        std::size_t rank = 0;
    };

    std::string text_;
    std::string kernel_;
    Phrase formula_;
    std::vector<Mention> mentions_;
};

/// "Shapes: a is float[13][7], b is float[7][29]." Empty if the launch has no buffer.
std::string shapes_sentence(const Run& run);

} // namespace gridlens
