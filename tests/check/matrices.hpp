// Launches and traces made by hand, to try the judge on results that no kernel need produce.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/check/judge.hpp"

namespace gridlens::test {

using CellValue = std::function<double(Cell)>;

inline Buffer matrix(std::string name, const Layout& layout, const CellValue& value) {
    std::vector<std::byte> content(static_cast<std::size_t>(layout.size_bytes()));
    for (std::int64_t row = 0; row < layout.rows(); ++row)
        for (std::int64_t column = 0; column < layout.columns(); ++column)
            store_element(layout.type, content, layout.element_at({row, column}),
                          value({row, column}));
    return {std::move(name), layout, SharedArray(std::move(content))};
}

inline Layout dense(std::int64_t rows, std::int64_t columns,
                    ElementType type = ElementType::float32) {
    return Layout::dense(type, {rows, columns});
}

inline Buffer row_of(std::string name, std::vector<double> values, ElementType type) {
    Buffer buffer =
        matrix(std::move(name), Layout::dense(type, {std::ssize(values)}),
               [&](Cell cell) { return values[static_cast<std::size_t>(cell.column)]; });
    buffer.given_values = true;
    return buffer;
}

inline double value_at(const Buffer& buffer, Cell cell) {
    return load_element(buffer.layout.type, buffer.content.span(), buffer.layout.element_at(cell));
}

/// As if one thread had stored `result` in every cell of the last buffer.
inline Trace trace_of(const Launch& launch, const CellValue& result) {
    Trace trace;
    for (const Buffer& buffer : launch.buffers) trace.buffers.push_back({buffer.content});
    const Layout& layout = launch.buffers.back().layout;
    const auto elements = static_cast<std::size_t>(layout.elements());
    const SharedArray writers(std::vector<ThreadId>(elements, 0));
    trace.buffers.back() = {.content = matrix("", layout, result).content,
                            .writes = SharedArray(std::vector<std::uint32_t>(elements, 1)),
                            .lowest_writer = writers,
                            .highest_writer = writers};
    return trace;
}

/// `expect` is a formula for the last buffer, or "none", or empty.
inline Report judged(const std::string& expect, Launch launch, const Trace& trace,
                     const Arithmetic& arithmetic = {}) {
    Oracle oracle{.buffers = launch.buffers, .waived = expect == no_formula};
    if (!oracle.waived && !expect.empty()) {
        launch.buffers.back().output = true;
        oracle = formula_oracle(launch.buffers, bind_formula({expect}, launch.buffers, {}), {});
    }
    return judge({.program = std::make_shared<ptx::Program>(),
                  .launch = std::move(launch),
                  .trace = trace,
                  .oracle = std::make_shared<Oracle>(std::move(oracle))},
                 arithmetic);
}

inline bool passes(const Report& report) { return report.verdict() == Verdict::pass; }

inline Report judged(const std::string& expect, const Launch& launch, const CellValue& result) {
    return judged(expect, launch, trace_of(launch, result));
}

} // namespace gridlens::test
