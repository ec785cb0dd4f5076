// matrix_trials() of trials.hpp. The forms are found by trying all spellings on the tables.
#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/ptx/fragments.hpp"
#include "tests/conformance/forms/trials.hpp"

namespace gridlens::conformance {
namespace {

constexpr std::size_t thread_words = 24; // one for each register of A, B and C

/// "a|b c|d?" gives a.c, a.d, a, b.c, b.d and b.
std::vector<std::string> spellings(std::string_view pattern) {
    std::vector<std::string> all{""};
    for (std::string_view choice : split(pattern, ' ')) {
        const bool optional = choice.ends_with('?');
        choice.remove_suffix(optional ? 1 : 0);
        std::vector<std::string> longer;
        for (const std::string& start : all) {
            for (const std::string_view word : split(choice, '|'))
                longer.push_back(start + (start.empty() ? "" : ".") + std::string(word));
            if (optional) longer.push_back(start);
        }
        all = std::move(longer);
    }
    return all;
}

ptx::Instruction named(const std::string& name) {
    ptx::Instruction instruction;
    instruction.rename(name);
    return instruction;
}

/// A fragment's registers, from number `first` on, and the text that moves each to or from a word.
struct Held {
    Held(const ptx::Fragment& fragment, int first) {
        const int bits = 8 * fragment.register_bytes();
        std::vector<std::string> names;
        for (int at = first; at < first + fragment.registers(); ++at) {
            const std::string& name =
                names.emplace_back(fmt::format("%{}{}", bits == 64 ? 'd' : 'r', at));
            loads += fmt::format("ld.global.b{} {}, [%own_in+{}];\n", bits, name, 8 * at);
            stores +=
                fmt::format("st.global.b{} [%own_out+{}], {};\n", bits, 8 * (at - first), name);
        }
        list = fmt::format("{{{}}}", fmt::join(names, ", "));
    }

    std::string list, loads, stores;
};

/// Each warp has its own kind of numbers: near one, far apart, tiny, huge, and any bits at all.
constexpr std::size_t kinds_of_number = 6;

std::uint64_t random_element(std::string_view type, std::size_t kind, bool is_sum,
                             std::mt19937_64& random) {
    const int bits = ptx::bits_of(type);
    const std::uint64_t noise = random() >> (64 - bits);
    if (type == "s32") return kind % 2 == 0 ? noise : (INT32_MAX - 30'000 + noise % 60'000);
    if (bits == 8 || kind == 0) return noise;
    const int exponent_bits = type == "f16" ? 5 : type == "f64" ? 11 : 8;
    const int fraction_bits = bits - 1 - exponent_bits;
    const std::uint64_t bias = (1U << (exponent_bits - 1)) - 1, spread = random();
    const std::uint64_t sign = noise >> (bits - 1) << (bits - 1);
    if (spread % 8 == 0) return sign;
    const std::uint64_t exponent = std::array{
        bias - 2 + spread / 8 % 4, bias - 9 + spread / 8 % 15, spread / 8 % 4,
        is_sum ? spread / 8 % 4 : bias / 2 - 6 + spread / 8 % 8,
        is_sum ? 2 * bias - spread / 8 % 4 : bias * 3 / 2 - 3 + spread / 8 % 4}[kind - 1];
    return sign | exponent << fraction_bits | noise % (std::uint64_t{1} << fraction_bits);
}

Trial product_trial(const std::string& name, const ptx::Product& product) {
    const std::size_t threads = kinds_of_number * cpu::warp_size;
    Words operands(threads * thread_words);
    std::mt19937_64 random(1);
    std::string loads, lists;
    for (int first = 0; const ptx::Fragment* fragment : {&product.a, &product.b, &product.c}) {
        const Held held(*fragment, first);
        loads += held.loads;
        lists += ", " + held.list;
        const int together = fragment->elements_in_register();
        for (std::size_t thread = 0; thread < threads; ++thread)
            for (int element = 0; element < fragment->elements(); ++element)
                operands[thread * thread_words + std::size_t(first + element / together)] |=
                    random_element(fragment->type, thread / cpu::warp_size, fragment == &product.c,
                                   random)
                    << element % together * ptx::bits_of(fragment->type);
        first += fragment->registers();
    }
    const Held sum(product.d, thread_words);
    return {name,
            trial_ptx(loads + name + " " + sum.list + lists + ";\n" + sum.stores, thread_words),
            std::move(operands), threads};
}

Trial warp_trial(const std::string& name, const std::string& body) {
    Words operands(cpu::warp_size * thread_words);
    std::ranges::generate(operands, std::mt19937_64(2));
    return {name, trial_ptx(body, thread_words), std::move(operands), cpu::warp_size};
}

Trial transfer_trial(const std::string& name, const ptx::Transfer& transfer) {
    const Held held(transfer.fragment, 0);
    if (!transfer.lanes_give_lines)
        return warp_trial(name,
                          transfer.stores
                              ? fmt::format("{}{} [%out], {}, 48;\n", held.loads, name, held.list)
                              : fmt::format("{} {}, [%in], 48;\n{}", name, held.list, held.stores));
    // Each lane fills one row of the tile, gives the address of another, and reads its own again.
    const std::string own_row = "{%r8, %r9, %r10, %r11}";
    const std::string start = fmt::format(R"(ld.global.v4.b32 {0}, [%own_in+64];
mad.lo.u32 %r12, %thread, 16, %tile;
st.shared.v4.b32 [%r12], {0};
bar.sync 0;
mad.lo.u32 %place, %thread, 11, 5;
and.b32 %place, %place, 31;
mad.lo.u32 %place, %place, 16, %tile;
)",
                                          own_row);
    if (!transfer.stores)
        return warp_trial(
            name, fmt::format("{}{} {}, [%place];\n{}", start, name, held.list, held.stores));
    return warp_trial(name, fmt::format("{0}{1}{2} [%place], {3};\nbar.sync 0;\n"
                                        "ld.shared.v4.b32 {4}, [%r12];\n"
                                        "st.global.v4.b32 [%own_out], {4};\n",
                                        start, held.loads, name, held.list, own_row));
}

} // namespace

std::vector<Trial> matrix_trials() {
    const std::string shapes =
        "m8n8k4|m8n8k16|m16n8k4|m16n8k8|m16n8k16|m16n8k32|m16n16k8|m16n16k16|m32n8k16|m8n32k16";
    const std::string mma = "mma.sync.aligned " + shapes + " row.col ";
    const std::string wmma = "wmma.mma.sync.aligned row|col row|col " + shapes + " ";
    const std::string reals = "f32.bf16.bf16.f32|f32.tf32.tf32.f32";
    const std::string doubles = "rn|rz|rm|rp? f64.f64.f64.f64";
    std::vector<Trial> trials;
    for (const std::string& pattern : {
             mma + reals,
             mma + doubles,
             mma + "satfinite? s32 s8|u8 s8|u8 s32",
             wmma + reals,
             wmma + doubles,
             wmma + "f16|f32 f16|f32",
             wmma + "s32.s8.s8.s32|s32.u8.u8.s32 satfinite?",
             std::string(
                 "mma.sync.aligned m16n8k8|m16n8k16 row.col f16.f16.f16.f16|f32.f16.f16.f32"),
             std::string("mma.sync.aligned.m8n8k4 row|col row|col "
                         "f16.f16.f16.f16|f32.f16.f16.f16|f32.f16.f16.f32"),
         })
        for (const std::string& name : spellings(pattern))
            if (const auto product = ptx::product_of(named(name)))
                trials.push_back(product_trial(name, *product));

    const std::string factors = "wmma.load a|b sync.aligned row|col " + shapes;
    const std::string sums = "wmma load.c|store.d sync.aligned row|col ";
    for (const std::string& pattern :
         {factors + " f16|bf16|s8|u8|tf32|f64", sums + "m16n16k16|m32n8k16|m8n32k16 f16|f32|s32",
          sums + "m16n16k8.f32|m8n8k4.f64",
          std::string("ldmatrix|stmatrix sync.aligned.m8n8 x1|x2|x4 trans? shared.b16")})
        for (const std::string& name : spellings(pattern))
            if (const auto transfer = ptx::transfer_of(named("locate." + name + ".u64")))
                trials.push_back(transfer_trial(name, *transfer));

    const std::string move = "movmatrix.sync.aligned.m8n8.trans.b16";
    const Held square(ptx::square_fragment(), 0);
    trials.push_back(warp_trial(move, square.loads + move + " %r0, %r0;\n" + square.stores));
    return trials;
}

} // namespace gridlens::conformance
