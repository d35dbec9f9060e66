#include "values.hpp"

namespace anyfire::test {
namespace {

std::string textOf(const af::array& array, int precision, bool transpose = true) {
    const char* text = af::toString("a", array, precision, transpose);
    std::string copy = text;
    af::freeHost(text);
    return copy;
}

BACKEND_SUITE(Printing);

TEST_P(Printing, RowsAndSlices) {
    EXPECT_EQ(textOf(upload(counting({2, 2, 2})), 1),
              "a\n[2 2 2 1]\n"
              "    0.0     2.0 \n    1.0     3.0 \n\n"
              "    4.0     6.0 \n    5.0     7.0 \n\n\n");
    EXPECT_EQ(textOf(arrayOf({1, 2}), 0, false), "a\n[2 1 1 1]\n     1      2 \n");
    EXPECT_EQ(textOf(af::array(), 4), "a\n[0 1 1 1]\n<empty>\n");
}

TEST_P(Printing, EachKindOfNumber) {
    const long long odd = (1LL << 53) + 1;
    EXPECT_EQ(textOf(af::array(1, &odd), 4), "a\n[1 1 1 1]\n9007199254740993 \n");
    EXPECT_EQ(textOf(arrayOf({-65}, s8), 0), "a\n[1 1 1 1]\n   -65 \n");
    EXPECT_EQ(textOf(upload(Complexes(1, {{1.5, -2}})), 2), "a\n[1 1 1 1]\n(1.50,-2.00) \n");
}

}  // namespace
}  // namespace anyfire::test
