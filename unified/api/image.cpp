#include <af/image.h>

#include "api/writes.hpp"
#include "ops/algorithm/differences.hpp"
#include "ops/algorithm/histogram.hpp"
#include "ops/signal/windows.hpp"

using namespace anyfire;
using namespace anyfire::api;

af_err af_histogram(af_array* out, af_array in, unsigned bins, double low, double high) {
    return guard(__func__, [&] { give(out, ops::histogram(borrow(in, "in"), bins, low, high)); });
}

af_err af_gradient(af_array* d0, af_array* d1, af_array in) {
    return guard(__func__, [&] {
        const ops::Array array = borrow(in, "in");
        give({{d0, ops::gradient(array, 0)}, {d1, ops::gradient(array, 1)}});
    });
}

af_err af_unwrap(af_array* out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px,
                 dim_t py, bool is_column) {
    return guard(__func__, [&] {
        give(out, ops::unwrap(borrow(in, "in"), {wx, sx, px}, {wy, sy, py}, is_column));
    });
}

af_err af_wrap(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
               dim_t sy, dim_t px, dim_t py, bool is_column) {
    return guard(__func__, [&] {
        give(out, ops::wrap(borrow(in, "in"), ox, oy, {wx, sx, px}, {wy, sy, py}, is_column));
    });
}

af_err af_wrap_v2(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
                  dim_t sy, dim_t px, dim_t py, bool is_column) {
    return guard(__func__, [&] {
        ops::Array result =
            ops::wrap(borrow(in, "in"), ox, oy, {wx, sx, px}, {wy, sy, py}, is_column);
        giveOrOverwrite(out, std::move(result));
    });
}
