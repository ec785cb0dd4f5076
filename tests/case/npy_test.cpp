#include "core/case/npy.hpp"

#include "tests/case/fixture.hpp"

namespace gridlens {
namespace {

using enum ElementType;
using namespace std::string_literals;

/// As numpy.save() lays it out.
std::string npy(const std::string& type, const std::string& shape, std::string_view items,
                bool fortran = false) {
    const std::string header = "{'descr': '" + type +
                               "', 'fortran_order': " + (fortran ? "True" : "False") +
                               ", 'shape': (" + shape + "), }  \n";
    return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header +
           std::string(items);
}

std::vector<Number> loaded(const std::string& file, const Layout& layout) {
    const Scratch scratch;
    const auto content = load_array({scratch.put("x.npy", file), {"case.toml", 7}}, {"X", layout});
    std::vector<Number> elements;
    for (std::int64_t element = 0; element < layout.elements(); ++element)
        elements.push_back(load_number(layout.type, content.span(), element));
    return elements;
}

using Numbers = std::vector<Number>;

} // namespace

TEST_CASE("an array takes the buffer's type and layout") {
    const std::string items = "\1\2\3\4\5\6";
    const Layout plain = Layout::dense(float32, {2, 3});
    CHECK(loaded(npy("|u1", "2, 3", items), plain) == Numbers{1, 2, 3, 4, 5, 6});
    CHECK(loaded(npy("|u1", "2, 3", items, true), plain) == Numbers{1, 3, 5, 2, 4, 6});
    CHECK(loaded(npy("|u1", "2, 3", items), {int16, Order::column, {2, 3}, 3}) ==
          Numbers{1, 4, 0, 2, 5, 0, 3, 6, 0});
    CHECK(loaded(npy("|i1", "1, 2, 3", items), plain).back() == 6);

    const Layout one = Layout::dense(float64, {1});
    CHECK(loaded(npy("<f2", "", "\0\xBE"s), one) == Numbers{-1.5});
    CHECK(loaded(npy(">f4", "1,", "\x3F\xC0\0\0"s), one) == Numbers{1.5});
    CHECK(loaded(npy("<u8", "1,", std::string(8, '\xFF')), Layout::dense(uint64, {1})) ==
          Numbers{UINT64_MAX});
}

TEST_CASE("an array that does not fit is refused at the line that names it") {
    const Layout bytes = Layout::dense(uint8, {2, 3});
    const std::string whole = npy("|u1", "2, 3", "123456");
    CHECK_REFUSED(loaded(npy("|u1", "3, 2", "123456"), bytes), "(3, 2), but X is (2, 3)");
    CHECK_REFUSED(loaded(npy("|i1", "2, 3", "12345\xFF"), bytes), "has the value -1");
    CHECK_REFUSED(loaded(npy("|O", "2, 3", "123456"), bytes), "plain integers or reals");
    CHECK_REFUSED(loaded(npy("|u1", "99999999999999999999, -3", ""), bytes), "case.toml:7:");
    CHECK_REFUSED(loaded("1,2,3\n4,5,6\n", bytes), "numpy.save()");
    for (std::size_t length = 0; length < whole.size(); ++length)
        CHECK_REFUSED(loaded(whole.substr(0, length), bytes), "case.toml:7:");
    CHECK_REFUSED(load_array({"tests"}, {"X", bytes}), "cannot be read");
}

} // namespace gridlens
