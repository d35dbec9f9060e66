#include "ops/signal/windows.hpp"

#include <algorithm>

#include "ops/algorithm/reductions.hpp"
#include "ops/algorithm/rows.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/indexing.hpp"

namespace anyfire::ops {
namespace {

/// How many windows fit along a dim of this length. Checks the slide, named "x" or "y", and fails
/// with `misfit` if none does.
int64_t windowCount(char name, const Slide& slide, int64_t length, af_err misfit) {
    requireInRange(text("w{}", name), slide.window, 1, maxElements);
    requireInRange(text("s{}", name), slide.stride, 1, maxElements);
    if (slide.padding < 0 || slide.padding > maxElements) {
        badArgument(misfit, text("p{}", name), slide.padding, text("0 to {}", maxElements));
    }
    if (slide.window > length + 2 * slide.padding) {
        badArgument(misfit, text("w{}", name), slide.window,
                    text("at most the padded length, {}", length + 2 * slide.padding));
    }
    return (length + 2 * slide.padding - slide.window) / slide.stride + 1;
}

Dims checkedDims(int64_t d0, int64_t d1, int64_t d2, int64_t d3) {
    const Dims dims(d0, d1, d2, d3);
    requireValid(dims);
    return dims;
}

/// The most windows that can cover one element.
int64_t depthOf(const Slide& slide, int64_t count) {
    return std::min((slide.window - 1) / slide.stride + 1, count);
}

/// For an element, one of the windows that may cover it.
struct Cover {
    Array window;
    Array offset;  // of the element within the window
    Array exists;
};

/// The window `back` steps before the last that begins at or before `place`.
Cover coverOf(const Array& place, const Array& back, const Slide& slide, int64_t count) {
    const auto stride = static_cast<double>(slide.stride);
    const Array padded = place + static_cast<double>(slide.padding);
    const Array window =
        minOf(padded / stride, integerConstant(count - 1, Dims(1), place.type())) - back;
    const Array offset = padded - window * stride;
    return {window, offset, logicalAnd(isInRange(window, count), isInRange(offset, slide.window))};
}

}  // namespace

Array unwrap(const Array& array, const Slide& x, const Slide& y, bool asColumns) {
    const int64_t across = windowCount('x', x, array.dims(0), AF_ERR_ARG);
    const int64_t down = windowCount('y', y, array.dims(1), AF_ERR_ARG);
    requireInRange("px", x.padding, 0, x.window - 1);
    requireInRange("py", y.padding, 0, y.window - 1);
    const Dims windows = checkedDims(x.window, y.window, across, down);
    const Dims dims = checkedDims(windows.elements(0, 2), windows.elements(2, maxDims),
                                  array.dims(2), array.dims(3));

    const Dims margin(x.padding, y.padding, 0, 0);
    const Array padded = dense(pad(array, margin, margin));
    const int64_t column = padded.dims(0);
    // A stride that is never taken may be too large to multiply.
    const Strides strides{1, column, x.stride, down > 1 ? y.stride * column : 0};
    graph::Layout layout = graph::Layout::strided(windows, strides);
    layout.then(dims.elements(2, maxDims), padded.dims().elements(0, 2));
    const Array columns = view(padded, dims, layout);
    return asColumns ? columns : transpose(columns);
}

Array wrap(const Array& windows, int64_t rows, int64_t columns, const Slide& x, const Slide& y,
           bool asColumns) {
    const Dims dims = checkedDims(rows, columns, windows.dims(2), windows.dims(3));
    const int64_t across = windowCount('x', x, rows, AF_ERR_SIZE);
    const int64_t down = windowCount('y', y, columns, AF_ERR_SIZE);
    const Dims all = checkedDims(x.window, y.window, across, down);
    const int offsetDim = asColumns ? 0 : 1;
    const int windowDim = 1 - offsetDim;
    const Dims wanted =
        dims.with(offsetDim, all.elements(0, 2)).with(windowDim, all.elements(2, maxDims));
    requireShape(AF_ERR_SIZE, "in", windows, wanted);

    // Each element gathers from the windows that cover it, so the sum has one order everywhere.
    const int64_t batch = dims.elements(2, maxDims);
    const Dims terms = checkedDims(rows, columns, batch, depthOf(x, across) * depthOf(y, down));
    const Type type = indexType(all.elements() + rows + columns + 2 * (x.padding + y.padding));
    const auto places = [&](int dim) { return cast(placesAlong(dim, terms[dim]), type); };
    const auto depth = static_cast<double>(depthOf(x, across));
    const Cover first = coverOf(places(0), places(3) % depth, x, across);
    const Cover second = coverOf(places(1), places(3) / depth, y, down);

    Picks picks;
    picks[offsetDim].index = first.offset + second.offset * static_cast<double>(x.window);
    picks[windowDim].index = first.window + second.window * static_cast<double>(across);
    picks[3].step = 0;
    const Array source = reshape(windows, Dims(wanted[0], wanted[1], batch));
    const Array parts = gather(source, terms, picks, logicalAnd(first.exists, second.exists));
    // A sum would count the b8 values that are true, and these add as bytes.
    const Array addends = windows.type() == b8 ? bitcast(parts, s8) : parts;
    return reshape(narrowed(sum(addends, 3), windows.type()), dims);
}

}  // namespace anyfire::ops
