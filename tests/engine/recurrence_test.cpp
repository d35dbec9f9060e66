#include <anyfire.h>

#include <cmath>

#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {
namespace {

using af::array;

BACKEND_SUITE(Recurrence);

array decay(const array& state, const Arrays& inputs) { return 0.5f * af::tanh(state) + inputs[0]; }

TEST_P(Recurrence, MatchesALoopAlongEachDim) {
    const Reals input = seeded(af::dim4(37, 9, 5), 1);
    for (const int dim : {0, 1, 2}) {
        af::dim4 slice = input.dims;
        slice[dim] = 1;
        const Reals initial = seeded(slice, 2);
        Reals expected(input.dims);
        forEachPoint(input.dims, [&](const Point& point) {
            Point before = point;
            before[dim] = std::max<dim_t>(point[dim] - 1, 0);
            const double state = point[dim] == 0 ? initial[before] : expected[before];
            expected[point] = 0.5 * std::tanh(state) + input[point];
        });
        EXPECT_TRUE(matches(recur(decay, upload(initial), {upload(input)}, dim), expected, 1e-5))
            << dim;
    }
}

TEST_P(Recurrence, CarriesSeveralStatesThatSwap) {
    const array zeros = af::constant(0, 1, 6, s32);
    const auto fibonacci = [](const Arrays& states, const Arrays& inputs) {
        return Arrays{states[1], states[0] + states[1] + inputs[0]};
    };
    const Arrays initial{af::constant(0, 1, s32), af::constant(1, 1, s32)};
    const Arrays states = recur(fibonacci, initial, {zeros}, 1);
    EXPECT_TRUE(matches(states[0], Reals(af::dim4(1, 6), {1, 1, 2, 3, 5, 8})));
    EXPECT_TRUE(matches(states[1], Reals(af::dim4(1, 6), {1, 2, 3, 5, 8, 13})));
}

TEST_P(Recurrence, BroadcastsLazyInputsAndCapturedArrays) {
    const array steps = af::range(af::dim4(1, 3), 1) + 1;
    const array gains = af::sum(upload(Reals(af::dim4(2, 2), {1, 2, 1, 1})), 1);
    const auto step = [&](const array& state, const Arrays& in) { return state * gains + in[0]; };
    EXPECT_TRUE(matches(recur(step, af::constant(0, 1), {steps}, 1),
                        Reals(af::dim4(2, 3), {1, 1, 4, 5, 11, 18})));
}

TEST_P(Recurrence, NeedsNeitherAStateNorASecondStep) {
    const array input = upload(Reals(af::dim4(2), {3, 4}));
    const auto square = [](const array&, const Arrays& in) { return in[0] * in[0]; };
    const auto add = [](const array& state, const Arrays& in) { return state + in[0]; };
    EXPECT_TRUE(matches(recur(square, af::constant(0, 1), {input}, 0), Reals(2, {9, 16})));
    EXPECT_TRUE(matches(recur(add, af::constant(1, 1), {input}, 1), Reals(2, {4, 5})));
    EXPECT_EQ(recur(add, af::constant(1, 2), {array(2, 0)}, 1).dims(), af::dim4(2, 0, 1));
}

TEST_P(Recurrence, RefusesStepsThatAreNotElementwise) {
    const array input = af::constant(1, 4, 3);
    const auto errorOfStep = [&](const std::function<array(const array&)>& step) {
        const auto ofState = [&](const array& state, const Arrays&) { return step(state); };
        return errorOf([&] { recur(ofState, af::constant(0, 4), {input}, 1); });
    };
    EXPECT_EQ(errorOfStep([](const array& s) { return s + af::sum(s); }), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(errorOfStep([](const array& s) { return af::shift(s, 1); }), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(errorOfStep([](const array& s) { return s + s.scalar<float>(); }),
              AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(errorOfStep([](const array& s) { return s.as(f64); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOfStep([&](const array& s) { return s + input; }), AF_ERR_SIZE);
}

}  // namespace
}  // namespace anyfire::test
