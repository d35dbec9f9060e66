#include "ops/signal/linear_filters.hpp"

#include <algorithm>
#include <complex>
#include <vector>

#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/primitives/recurrence.hpp"
#include "ops/signal/convolve.hpp"

namespace anyfire::ops {
namespace {

/// Up to this many earlier outputs are carried from step to step, in one program.
constexpr int64_t longestCarriedFeedback = 32;
/// Each column is one thread's or lane's work, so a plain loop is faster for fewer than these.
constexpr int64_t fewestCarriedColumns = 32;

Array head(const Array& columns, int64_t length) {
    return slice(columns, 0, {0, std::min(length, columns.dims(0))});
}

/// `a` begins with 1.
Array feedBackByRecurrence(const Array& a, const Array& forward) {
    const int64_t order = a.dims(0) - 1;
    const auto step = [&](const std::vector<Array>& past, const std::vector<Array>& inputs) {
        // The newest output comes last, so that the next step waits for it as briefly as it can.
        Array output = inputs.front();
        for (int64_t delay = order; delay > 0; --delay) {
            output = output - slice(a, 0, {delay, 1}) * past[delay - 1];
        }
        StepResult result{{output}, {output}};
        result.states.insert(result.states.end(), past.begin(), past.end() - 1);
        return result;
    };
    const Dims columns = broadcastDims(a.dims().with(0, 1), forward.dims().with(0, 1));
    const std::vector<Array> atRest(order, constant(0, columns, forward.type()));
    return recur(step, atRest, {forward}, 0).front();
}

/// The same sums in the same order. Faster forms, through the impulse response, are not stable.
template <class Number>
Array feedBackOnHost(const Array& a, const Array& forward) {
    std::vector<Number> weights(a.elements());
    std::vector<Number> outputs(forward.elements());
    download(a, weights.data());
    download(forward, outputs.data());
    const int64_t length = forward.dims(0);
    const int64_t order = a.dims(0) - 1;
    const bool isShared = a.elements() == a.dims(0);
    for (int64_t column = 0; column < forward.elements() / length; ++column) {
        const Number* weight = weights.data() + (isShared ? 0 : column * a.dims(0));
        Number* output = outputs.data() + column * length;
        for (int64_t step = 0; step < length; ++step) {
            const Number settled = output[step];
            const int64_t reach = std::min(order, length - 1 - step);
            for (int64_t delay = 1; delay <= reach; ++delay) {
                output[step + delay] -= weight[delay] * settled;
            }
        }
    }
    return upload(outputs.data(), forward.dims(), forward.type());
}

Array feedBack(const Array& a, const Array& forward) {
    const Dims dims = broadcastDims(a.dims().with(0, 1), forward.dims());
    if (a.dims(0) - 1 <= longestCarriedFeedback &&
        dims.elements(1, maxDims) >= fewestCarriedColumns) {
        return feedBackByRecurrence(evaluate(a), evaluate(forward));
    }
    const Type type = computeType(forward.type());
    const Array weights =
        cast(a.elements() == a.dims(0) ? a : broadcast(a, dims.with(0, a.dims(0))), type);
    const Array inputs = cast(broadcast(forward, dims), type);
    switch (type) {
        case f32: return cast(feedBackOnHost<float>(weights, inputs), forward.type());
        case f64: return feedBackOnHost<double>(weights, inputs);
        case c32: return feedBackOnHost<std::complex<float>>(weights, inputs);
        default: return feedBackOnHost<std::complex<double>>(weights, inputs);
    }
}

void requireCoefficientsFor(const Array& x, std::string_view name, const Array& coefficients) {
    if (coefficients.type() != x.type()) {
        badArgument(AF_ERR_ARG, name, nameOf(coefficients.type()),
                    text("{}, as 'x' is", nameOf(x.type())));
    }
    if (x.isEmpty()) {
        return;
    }
    requireElements(AF_ERR_ARG, name, coefficients);
    if (x.dims().rank() > 1) {
        requireStretchable(AF_ERR_ARG, name, coefficients, x.dims().with(0, coefficients.dims(0)));
    }
}

}  // namespace

Array fir(const Array& b, const Array& x) {
    if (x.isEmpty()) {
        return x;
    }
    const int64_t length = x.dims(0);
    return head(convolve(x, head(b, length), 1, {AF_CONV_EXPAND, AF_CONV_AUTO}), length);
}

Array iir(const Array& b, const Array& a, const Array& x) {
    requireCoefficientsFor(x, "b", b);
    requireCoefficientsFor(x, "a", a);
    if (!isFloating(x.type())) {
        badArgument(AF_ERR_TYPE, "x", nameOf(x.type()), "a floating type");
    }
    if (x.isEmpty()) {
        return x;
    }
    const Array leading = head(a, 1);
    const Array forward = fir(b, x) / leading;
    const Array feedback = head(a, x.dims(0)) / leading;
    return feedback.dims(0) == 1 ? forward : feedBack(feedback, forward);
}

}  // namespace anyfire::ops
