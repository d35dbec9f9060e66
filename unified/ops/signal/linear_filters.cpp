#include "ops/signal/linear_filters.hpp"

#include <algorithm>

#include "ops/algorithm/rows.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/primitives/recurrence.hpp"
#include "ops/signal/convolve.hpp"

namespace anyfire::ops {
namespace {

/// Up to this many earlier outputs are carried from step to step, in one program.
constexpr int64_t longestCarriedFeedback = 32;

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

/// The first `length` terms of the power series 1 / a, where `a` begins with 1. Each of Newton's
/// steps doubles the terms that are known.
Array impulseResponse(const Array& a, int64_t length) {
    Array response = head(a, 1);
    for (int64_t known = 1; known < length; known = response.dims(0)) {
        const int64_t added = std::min(known, length - known);
        const Array extended = pad(response, Dims(0, 0, 0, 0), Dims(added, 0, 0, 0));
        const Array excess = slice(fir(a, extended), 0, {known, added});
        response = join(0, response, -fir(response, excess));
    }
    return response;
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
    Array forward = fir(b, x) / leading;
    const Array feedback = evaluate(head(a, x.dims(0)) / leading);
    const int64_t order = feedback.dims(0) - 1;
    if (order == 0) {
        return forward;
    }
    if (order <= longestCarriedFeedback) {
        return feedBackByRecurrence(feedback, evaluate(forward));
    }
    return fir(impulseResponse(feedback, x.dims(0)), forward);
}

}  // namespace anyfire::ops
