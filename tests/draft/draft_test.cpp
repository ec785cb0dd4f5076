#include "core/draft/draft.hpp"

#include <doctest/doctest.h>

#include "core/check.hpp"
#include "core/check/guesses.hpp"
#include "tests/support/cases.hpp"

namespace gridlens {
namespace {

const Case program_source{.file = "tests/new.toml", .source = "tests/draft/program.cu"};
const Case draft_source{.file = "tests/new.toml", .source = "tests/draft/kernels.cu"};

struct Drafted {
    explicit Drafted(std::size_t number, const Case& blank = draft_source) {
        const std::vector<ListedKernel> kernels = list_kernels(blank, {});
        draft = draft_case(blank, kernels.at(number), kernels, {});
        read_back = parse_case(draft.toml, "tests/new.toml");
    }

    [[nodiscard]] Execution execution() const {
        return check({read_back}, test::on_cpu()).execution;
    }
    [[nodiscard]] Verdict verdict() const { return execution().verdict(); }

    Draft draft;
    Case read_back;
};

} // namespace

TEST_CASE("kernels are listed in order, templates among them") {
    std::vector<std::string> calls;
    const std::vector<ListedKernel> kernels = list_kernels(draft_source, {});
    for (const ListedKernel& kernel : kernels) calls.push_back(kernel.call);
    CHECK(calls == std::vector<std::string>{"other_letters", "blas", "unguarded<float, TILE>",
                                            "clipped", "add_wrongly", "needs_a_class<float>",
                                            "no_parameters"});
    CHECK(kernels.at(3).signature == "clipped(const float* in, float* out, int n)");
}

TEST_CASE("a draft follows the kernel's own conventions, and says that they are guesses") {
    const Drafted letters(0);
    CHECK(letters.verdict() == Verdict::pass);
    CHECK(letters.draft.toml.find("# Guess: A is M by N, B is N by K, C is M by K.") !=
          std::string::npos);
    const Drafted blas(1);
    CHECK(blas.verdict() == Verdict::pass);
    CHECK(blas.read_back.expect.text == "c[i,j] = 2 * a[i,k] * b[k,j] + 0.5 * c[i,j]");
    CHECK(Drafted(6).verdict() == Verdict::unchecked);
}

TEST_CASE("a draft does not hide a mistake") {
    const Drafted unguarded(2);
    CHECK(unguarded.read_back.expect.text == "out[j,i] = in[i,j]");
    CHECK(unguarded.draft.outcome.find("whole tiles") != std::string::npos);
    CHECK(unguarded.verdict() == Verdict::fail);
    const Drafted wrong(4);
    CHECK(wrong.read_back.expect.text == "c[i] = a[i] + b[i]");
    CHECK(wrong.verdict() != Verdict::pass);

    for (const std::size_t number : {2UL, 4UL, 5UL}) {
        const Drafted drafted(number, program_source);
        INFO(drafted.draft.toml);
        CHECK_FALSE(drafted.read_back.guessed);
        CHECK(drafted.verdict() == Verdict::fail);
    }
}

TEST_CASE("a draft follows the source's launcher, its own launch and its reference") {
    const Drafted launched(0, program_source);
    CHECK(launched.read_back.launch.text == "multiply(m, n, k, a, b, c)");
    CHECK(launched.verdict() == Verdict::pass);

    const Drafted observed(1, program_source);
    CHECK(observed.read_back.launch.text == "squash<<<cdiv(n, 96), 96>>>(x, y, n)");
    CHECK(observed.read_back.reference.text == "squash_on_cpu(y, x, n)");
    CHECK(observed.verdict() == Verdict::pass);

    CHECK(Drafted(3, program_source).verdict() == Verdict::pass);
}

TEST_CASE("guesses that no run has confirmed do not blame the kernel") {
    const Drafted relu(6, program_source);
    CHECK(relu.read_back.guessed);
    const Execution execution = relu.execution();
    CHECK(execution.verdict() == Verdict::unchecked);
    CHECK(execution.unjudged().front() == unconfirmed_words);
    CHECK(execution.causes().empty());
}

TEST_CASE("a draft claims no formula for other work, and says what it could not try") {
    const Drafted clipped(3);
    CHECK(clipped.read_back.expect.text.empty());
    CHECK(clipped.verdict() == Verdict::unchecked);
    CHECK(Drafted(5).draft.outcome.find("has not been run") != std::string::npos);
}

} // namespace gridlens
