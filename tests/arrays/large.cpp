// Stored arrays of more than 2^31 elements. They hold bytes, so no test needs over 5 GB.
#include "values.hpp"

namespace anyfire::test {
namespace {

constexpr dim_t length = (dim_t{1} << 31) + 1000;
constexpr dim_t marked = length - 3;

class Large : public EveryBackend {
  protected:
    void SetUp() override {
        EveryBackend::SetUp();
        if (IsSkipped() || HasFatalFailure()) {
            return;
        }
        ones_ = af::constant(1, length, u8);
        if (errorOf([&] { ones_.eval(); }) == AF_ERR_NO_MEM) {
            GTEST_SKIP() << "the device has no room for a buffer of 2 GiB";
        }
        ones_(af::seq(marked, marked)) = 9;
    }

    void TearDown() override {
        ones_ = af::array();
        af::deviceGC();
    }

    static af::array tailOf(const af::array& a) { return a(af::seq(-4, -1)); }

    /// All ones, but for a 9 at `marked`.
    af::array ones_;
};

ON_EVERY_BACKEND(Large);

TEST_P(Large, ElementwiseWorkAndViewsReachTheEnd) {
    EXPECT_TRUE(holds(tailOf(ones_ + ones_), {2, 18, 2, 2}));
    EXPECT_TRUE(holds(tailOf(af::shift(ones_, 1)), {1, 1, 9, 1}));
}

TEST_P(Large, ReductionsCountEveryElement) {
    EXPECT_EQ(af::sum<double>(ones_), length + 8);
    unsigned char value = 0;
    unsigned place = 0;
    af::max(&value, &place, ones_);
    EXPECT_EQ(value, 9);
    EXPECT_EQ(place, marked);
}

TEST_P(Large, IndexArraysReachTheEnd) {
    const af::array places = arrayOf({marked, marked + 1}, u32);
    EXPECT_TRUE(holds(ones_(places), {9, 1}));
    ones_(places) = arrayOf({4, 5}, u8);
    EXPECT_TRUE(holds(tailOf(ones_), {1, 4, 5, 1}));
    EXPECT_TRUE(holds(ones_(ones_ > 1), {4, 5}));
}

}  // namespace
}  // namespace anyfire::test
