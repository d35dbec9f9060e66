#include <af/signal.h>

#include "api/handles.hpp"
#include "ops/signal/linear_filters.hpp"
#include "ops/signal/median_filter.hpp"

using namespace anyfire;
using namespace anyfire::api;

namespace {

/// A lone column is filtered only along its length.
af_err squareMedianFilter(const char* function, af_array* out, af_array in, dim_t length,
                          dim_t width, af_border_type edge) {
    return guard(function, [&] {
        if (length != width) {
            badArgument(AF_ERR_ARG, "length", length, text("{}, as 'width' is", width));
        }
        const ops::Array array = borrow(in, "in");
        give(out, ops::medianFilter(array, length, array.dims().rank() == 1 ? 1 : width, edge));
    });
}

}  // namespace

af_err af_fir(af_array* y, af_array b, af_array x) {
    return guard(__func__, [&] { give(y, ops::fir(borrow(b, "b"), borrow(x, "x"))); });
}

af_err af_iir(af_array* y, af_array b, af_array a, af_array x) {
    return guard(__func__,
                 [&] { give(y, ops::iir(borrow(b, "b"), borrow(a, "a"), borrow(x, "x"))); });
}

af_err af_medfilt1(af_array* out, af_array in, dim_t width, af_border_type edge) {
    return guard(__func__, [&] { give(out, ops::medianFilter(borrow(in, "in"), width, 1, edge)); });
}

af_err af_medfilt2(af_array* out, af_array in, dim_t length, dim_t width, af_border_type edge) {
    return squareMedianFilter(__func__, out, in, length, width, edge);
}

af_err af_medfilt(af_array* out, af_array in, dim_t length, dim_t width, af_border_type edge) {
    return squareMedianFilter(__func__, out, in, length, width, edge);
}
