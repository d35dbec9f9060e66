// The simple recurrent unit (Lei and others, 2018), forward and backward. Each direction is one
// anyfire::recur, and so one launch for all steps. Arrays are lanes x steps.
#include <anyfire.h>
#include <arrayfire.h>

#include <cmath>
#include <cstdio>

namespace {

using af::array;
using anyfire::Arrays;

// The layer's input, its three projections, and each lane's weights from the cell to the gates.
enum Argument {
    input,
    candidate,
    forgetInput,
    resetInput,
    forgetWeight,
    resetWeight,
    argumentCount
};

array forgetGate(const Arrays& a, const array& cell) {
    return af::sigmoid(a[forgetInput] + a[forgetWeight] * cell);
}

array resetGate(const Arrays& a, const array& cell) {
    return af::sigmoid(a[resetInput] + a[resetWeight] * cell);
}

// At each step, the value of the step before; zeros at the first.
array delayed(const array& x) {
    return af::select(af::range(x.dims(), 1) > 0, af::shift(x, 0, 1), 0.0);
}

array zerosPerLane(const array& x) { return af::constant(0, x.dims(0), x.type()); }

array cellsOf(const Arrays& arguments) {
    const auto step = [](const array& cell, const Arrays& a) {
        const array forget = forgetGate(a, cell);
        return forget * cell + (1 - forget) * a[candidate];
    };
    return anyfire::recur(step, zerosPerLane(arguments[input]), arguments, 1);
}

array outputsOf(const Arrays& a, const array& cells) {
    const array reset = resetGate(a, delayed(cells));
    return reset * cells + (1 - reset) * a[input];
}

// The gradient of each argument, given that of the outputs.
Arrays backward(const Arrays& a, const array& cells, const array& dOutputs) {
    const array before = delayed(cells);
    const array forget = forgetGate(a, before);
    const array reset = resetGate(a, before);
    const array dResetInput = dOutputs * (cells - a[input]) * reset * (1 - reset);
    const array forgetSlope = (before - a[candidate]) * forget * (1 - forget);

    // Last step first: what a cell owes to its own output, and to the step after it.
    const auto step = [](const array& later, const Arrays& s) { return s[0] + s[1] * later; };
    const array own =
        af::flip(dOutputs * reset, 1) + delayed(af::flip(dResetInput * a[resetWeight], 1));
    const array carried = delayed(af::flip(forget + forgetSlope * a[forgetWeight], 1));
    const array dCells = af::flip(anyfire::recur(step, zerosPerLane(cells), {own, carried}, 1), 1);

    const array dForgetInput = dCells * forgetSlope;
    return {dOutputs * (1 - reset),
            dCells * (1 - forget),
            dForgetInput,
            dResetInput,
            af::sum(dForgetInput * before, 1),
            af::sum(dResetInput * before, 1)};
}

}  // namespace

int main() try {
    constexpr dim_t lanes = 256;
    constexpr dim_t steps = 100;
    Arrays arguments;
    for (int which = 0; which < argumentCount; ++which) {
        arguments.push_back(af::randn(lanes, which < forgetWeight ? steps : 1, f64));
    }
    const array dOutputs = af::randn(lanes, steps, f64);
    const Arrays gradients = backward(arguments, cellsOf(arguments), dOutputs);

    // Each gradient must predict how the loss changes along a random direction.
    bool allAgree = true;
    for (int which = 0; which < argumentCount; ++which) {
        const array nudge = 1e-6 * af::randn(arguments[which].dims(), f64);
        const auto loss = [&](double sign) {
            Arrays moved = arguments;
            moved[which] += sign * nudge;
            moved[which].eval();
            return af::sum<double>(outputsOf(moved, cellsOf(moved)) * dOutputs);
        };
        const double measured = (loss(1) - loss(-1)) / 2;
        const double predicted = af::sum<double>(gradients[which] * nudge);
        std::printf("argument %d: predicted % .6e, measured % .6e\n", which, predicted, measured);
        allAgree = allAgree && std::abs(predicted / measured - 1) < 1e-5;
    }
    return allAgree ? 0 : 1;
} catch (const af::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
