#include "tests/conformance/forms/trials.hpp"

#include <fmt/format.h>

namespace gridlens::conformance {

Trial trial_of(const Form& form) {
    Words operands = operands_of(form);
    const std::size_t threads = operands.size() / words_per_sample;
    return {form.name, kernel_ptx(form), std::move(operands), threads};
}

std::vector<Trial> all_trials() {
    std::vector<Trial> trials = matrix_trials();
    for (Trial& trial : copy_trials()) trials.push_back(std::move(trial));
    for (const Form& form : all_forms()) trials.push_back(trial_of(form));
    return trials;
}

std::string trial_ptx(const std::string& body, std::size_t thread_words) {
    return fmt::format(R"(.version 8.3
.target sm_90
.address_size 64
.visible .entry form(.param .u64 in, .param .u64 out) {{
.shared .align 128 .b8 tile[4096];
.reg .b64 %in, %out, %own_in, %own_out, %d<32>;
.reg .b32 %thread, %tile, %place, %r<32>;
.reg .pred %p;
mov.u32 %thread, %tid.x;
mov.u32 %tile, tile;
ld.param.u64 %in, [in];
ld.param.u64 %out, [out];
mad.wide.u32 %own_in, %thread, {0}, %in;
mad.wide.u32 %own_out, %thread, {0}, %out;
{1}ret;
}}
)",
                       8 * thread_words, body);
}

} // namespace gridlens::conformance
