#include <doctest/doctest.h>

#include "core/base/files.hpp"
#include "core/infer/to_case.hpp"
#include "tests/host/scene.hpp"

namespace gridlens::test {
namespace {

ProgramRequest product_scene(const std::string& kernel, const std::string& sizes = "13 29 20") {
    return scene("products.cu", kernel + " " + sizes);
}

std::string formula_of(const Execution& result) {
    const Formula* formula = result.launches.at(0).formula();
    return formula ? formula->text : "none";
}

Case saved_and_loaded(const ProgramRequest& request, const TemporaryFolder& folder) {
    const std::filesystem::path file = folder.path() / "saved.toml";
    write_file(file, to_toml(infer::to_case(play(request).launches.at(0), {}, file)));
    return load_case(file);
}

} // namespace

TEST_CASE("a formula that every cell fits is inferred, with its shapes") {
    const Execution plain = play(product_scene("plain"));
    CHECK(verdict_of(plain) == "pass");
    CHECK(formula_of(plain) == "c[i,j] = a[i,k] * b[k,j]");
    const Run& run = plain.launches[0];
    CHECK(run.report.cells()->right == 13 * 29);
    CHECK(plain.launches[0].origin.inferred[0] ==
          "Shapes: a is float[13][20], b is float[20][29], c is float[13][29].");

    CHECK(formula_of(play(product_scene("tiled"))) == "c[i,j] = a[i,k] * b[k,j]");
    CHECK(formula_of(play(product_scene("b_transposed"))) == "c[i,j] = a[i,k] * b[j,k]");
    CHECK(formula_of(play(product_scene("added", "9 9 9"))) == "c[i,j] = a[i,j] + b[i,j]");
    CHECK(play(product_scene("by_columns")).launches[0].launch.buffers[2].layout ==
          Layout::dense(ElementType::float32, {13, 29}, Order::column));
}

TEST_CASE("a correct kernel that is no product is unchecked, and never fails") {
    for (const std::string kernel :
         {"relu", "masked", "triangular", "first_terms", "distance", "rows_reversed",
          "rows_doubled", "b_shuffled", "halved", "largest_term", "zeroed", "plus_b",
          "off_diagonal", "checkered"}) {
        for (const std::string sizes : {"13 29 20", "16 16 16"}) {
            INFO(kernel, " ", sizes);
            const Execution result = play(product_scene(kernel, sizes));
            CHECK(verdict_of(result) == "unchecked");
        }
    }
    CHECK(verdict_of(play(product_scene("lower_only"))) == "unchecked");
    CHECK(verdict_of(play(product_scene("symmetric", "20 13 20"))) == "unchecked");
    CHECK(verdict_of(play(product_scene("int_sum", "13 29 20 ones"))) == "pass");
}

TEST_CASE("a kernel may leave the terms after its last whole tile to another") {
    const Execution result = play(product_scene("whole_tiles", "13 29 20 last-terms"));
    CHECK(verdict_of(result) == "unchecked");
    CHECK(result.unjudged().at(0) == doctest::Contains("sums with last_terms"));
}

TEST_CASE("a copy with the size of another matrix is found unless the sizes agree") {
    CHECK(verdict_of(play(product_scene("plain", "13 29 20 size-of-a"))) == "partial-copy");
    CHECK(verdict_of(play(product_scene("plain", "16 32 8 size-of-a"))) == "pass");
}

TEST_CASE("a product that is fed by the wrong cells has wrong values") {
    for (const ProgramRequest& request :
         {product_scene("a_stride"), product_scene("b_stride"),
          product_scene("same_tile", "16 24 32"), product_scene("whole_tiles"),
          product_scene("last_term"), product_scene("wrong_bound"), product_scene("int_sum"),
          product_scene("row_twice", "16 16 16")}) {
        INFO(request.arguments[0]);
        CHECK(verdict_of(play(request)) == "wrong-value");
    }
}

TEST_CASE("inputs of ones neither hide a wrong index nor suggest a wrong formula") {
    ProgramRequest request = product_scene("b_stride", "13 29 20 ones");
    const Execution wrong = play(request);
    CHECK(verdict_of(wrong) == "wrong-value");
    CHECK(wrong.launches.at(0).origin.inferred.back() == doctest::Contains("random inputs"));
    request.expectations = {{"c[i,j] = a[i,k] * b[k,j]"}};
    CHECK(verdict_of(play(request)) == "wrong-value");

    CHECK(formula_of(play(product_scene("b_transposed", "9 9 9 ones"))) ==
          "c[i,j] = a[i,k] * b[j,k]");
    for (const std::string kernel : {"plain", "rows_doubled", "b_shuffled", "largest_term"}) {
        INFO(kernel);
        CHECK(verdict_of(play(product_scene(kernel, "13 29 20 ones"))) ==
              (kernel == "plain" ? "pass" : "unchecked"));
    }
}

TEST_CASE("the user's formula and shapes hold") {
    ProgramRequest request = product_scene("halved");
    const auto verdict_with = [&](const std::string& formula) {
        request.expectations = {{formula}};
        return verdict_of(play(request));
    };
    CHECK(verdict_with("c[i,j] = a[i,k] * b[k,j] / 2") == "pass");
    CHECK(verdict_with("halved: c[i,j] = a[i,k] * b[k,j]") == "wrong-value");
    CHECK(verdict_with("plain: c[i,j] = a[i,k] * b[k,j]") == "error");
    CHECK(verdict_with("C[i,j] = A[i,k] * B[k,j]") == "error");
    CHECK_THROWS_AS(verdict_with("= 3"), Error);

    request = product_scene("plain", "13 29 20 set-up");
    CHECK(verdict_with("c[i,j] = a[i,k] * b[k,j]") == "unchecked");
    request.expectations.push_back({"touch_up: none"});
    CHECK(verdict_of(play(request)) == "pass");
    request = product_scene("lower_only");
    CHECK(verdict_with("c[i,j] = a[i,k] * b[k,j]") == "unwritten");
    request = product_scene("a_stride");
    CHECK(verdict_with("none") == "pass");

    request = product_scene("by_columns");
    CHECK(verdict_with("c[i,j] = a[i,k] * b[k,j]") == "wrong-value");
    request.shapes = {{"a=m,k,column"}, {"b=20,29,column"}, {"c=m,n,column"}};
    CHECK(verdict_with("c[i,j] = a[i,k] * b[k,j]") == "pass");
    request.shapes = {{"a=3,3"}};
    CHECK(play(request).incomplete == doctest::Contains("does not fit"));
}

TEST_CASE("halves, bytes and batches are seen as what they are") {
    const auto shapes_in = [](const std::string& name) {
        const Execution result = play(scene("tensors.cu", name));
        CHECK(verdict_of(result) == "pass");
        ProgramRequest wrong = scene("tensors.cu", name + " wrong");
        CHECK(verdict_of(play(wrong)) != "pass");
        wrong.expectations = {{formula_of(result)}};
        CHECK(verdict_of(play(wrong)) == "wrong-value");
        return result.launches.at(0).origin.inferred.at(0);
    };
    CHECK(shapes_in("half") == "Shapes: a is half[5][7], b is half[7][6], c is half[5][6].");
    CHECK(shapes_in("bytes") == "Shapes: a is int8[5][7], b is int8[7][6], c is int[5][6].");
    CHECK(shapes_in("batch") ==
          "Shapes: a is float[3][5][7], b is float[3][7][6], c is float[3][5][6].");
}

TEST_CASE("a saved launch is a case that keeps its verdict at other sizes") {
    const TemporaryFolder folder;
    const Case right = saved_and_loaded(product_scene("tiled"), folder);
    CHECK(right.launch.text ==
          doctest::Contains("<<<dim3(cdiv(n, 8), cdiv(m, 8)), dim3(8, 8)>>>(a, b, c, m, n, k)"));
    const Run larger = run_of(with_size(with_size(right, "m", 35), "k", 3));
    CHECK(!larger.report.failed());
    CHECK(larger.report.cells()->right == 35 * 29);

    CHECK(verdict_of(run_case(saved_and_loaded(scene("tensors.cu", "pairs"), folder), on_cpu())) ==
          "pass");

    const Case wrong = saved_and_loaded(product_scene("a_stride"), folder);
    CHECK(run_of(with_size(wrong, "n", 5)).report.failed());
}

TEST_CASE("a launch that a case cannot express is not saved") {
    const ProgramRequest request = scene("host.cu", "changing-constant");
    CHECK_THROWS_WITH_AS(infer::to_case(play(request).launches.at(1), {}, "saved.toml"),
                         doctest::Contains("device variable"), Error);
}

} // namespace gridlens::test
