// Convolutions, filters, interpolation and the image functions.
#include <af/algorithm.h>
#include <af/image.h>
#include <af/ml.h>
#include <af/signal.h>

#include <algorithm>

#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

template <typename Function>
Function forCommonRank(const array& signal, const array& filter, Function one, Function two,
                       Function three) {
    const unsigned rank = std::min(signal.numdims(), filter.numdims());
    if (rank <= 1) {
        return one;
    }
    return rank == 2 ? two : three;
}

}  // namespace

array convolve1(const array& signal, const array& filter, convMode mode, convDomain domain) {
    return make(af_convolve1, signal, filter, mode, domain);
}

array convolve2(const array& signal, const array& filter, convMode mode, convDomain domain) {
    return make(af_convolve2, signal, filter, mode, domain);
}

array convolve3(const array& signal, const array& filter, convMode mode, convDomain domain) {
    return make(af_convolve3, signal, filter, mode, domain);
}

array convolve(const array& signal, const array& filter, convMode mode, convDomain domain) {
    const auto function = forCommonRank(signal, filter, af_convolve1, af_convolve2, af_convolve3);
    return make(function, signal, filter, mode, domain);
}

array fftConvolve1(const array& signal, const array& filter, convMode mode) {
    return make(af_fft_convolve1, signal, filter, mode);
}

array fftConvolve2(const array& signal, const array& filter, convMode mode) {
    return make(af_fft_convolve2, signal, filter, mode);
}

array fftConvolve3(const array& signal, const array& filter, convMode mode) {
    return make(af_fft_convolve3, signal, filter, mode);
}

array fftConvolve(const array& signal, const array& filter, convMode mode) {
    const auto function =
        forCommonRank(signal, filter, af_fft_convolve1, af_fft_convolve2, af_fft_convolve3);
    return make(function, signal, filter, mode);
}

array convolve(const array& col_filter, const array& row_filter, const array& signal,
               convMode mode) {
    return make(af_convolve2_sep, col_filter, row_filter, signal, mode);
}

array convolve2NN(const array& signal, const array& filter, dim4 stride, dim4 padding,
                  dim4 dilation) {
    return make(af_convolve2_nn, signal, filter, 2, stride.get(), 2, padding.get(), 2,
                dilation.get());
}

array convolve2GradientNN(const array& gradient, const array& signal, const array& filter,
                          const array& output, dim4 stride, dim4 padding, dim4 dilation,
                          convGradientType wanted) {
    return make(af_convolve2_gradient_nn, gradient, signal, filter, output, 2, stride.get(), 2,
                padding.get(), 2, dilation.get(), wanted);
}

array fir(const array& b, const array& x) { return make(af_fir, b, x); }
array iir(const array& b, const array& a, const array& x) { return make(af_iir, b, a, x); }

array medfilt1(const array& in, dim_t width, borderType edge) {
    return make(af_medfilt1, in, width, edge);
}

array medfilt2(const array& in, dim_t length, dim_t width, borderType edge) {
    return make(af_medfilt2, in, length, width, edge);
}

array medfilt(const array& in, dim_t length, dim_t width, borderType edge) {
    return make(af_medfilt, in, length, width, edge);
}

array approx1(const array& in, const array& pos, interpType method, float off_grid) {
    return make(af_approx1, in, pos, method, off_grid);
}

array approx1(const array& in, const array& pos, int dim, double start, double step,
              interpType method, float off_grid) {
    return make(af_approx1_uniform, in, pos, dim, start, step, method, off_grid);
}

array approx2(const array& in, const array& pos0, const array& pos1, interpType method,
              float off_grid) {
    return make(af_approx2, in, pos0, pos1, method, off_grid);
}

array approx2(const array& in, const array& pos0, int dim0, double start0, double step0,
              const array& pos1, int dim1, double start1, double step1, interpType method,
              float off_grid) {
    return make(af_approx2_uniform, in, pos0, dim0, start0, step0, pos1, dim1, start1, step1,
                method, off_grid);
}

array histogram(const array& in, unsigned bins, double low, double high) {
    return make(af_histogram, in, bins, low, high);
}

array histogram(const array& in, unsigned bins) {
    if (in.isempty()) {
        return histogram(in, bins, 0, 1);
    }
    return histogram(in, bins, min<double>(in), max<double>(in));
}

void grad(array& d0, array& d1, const array& in) { makeTwo(d0, d1, af_gradient, in); }

array unwrap(const array& in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py,
             bool is_column) {
    return make(af_unwrap, in, wx, wy, sx, sy, px, py, is_column);
}

array wrap(const array& in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px,
           dim_t py, bool is_column) {
    return make(af_wrap, in, ox, oy, wx, wy, sx, sy, px, py, is_column);
}

}  // namespace af
