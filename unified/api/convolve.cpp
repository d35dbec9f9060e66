#include "ops/signal/convolve.hpp"

#include <af/ml.h>
#include <af/signal.h>

#include <algorithm>

#include "api/handles.hpp"
#include "ops/checks.hpp"
#include "ops/signal/convolution_layer.hpp"

using namespace anyfire;
using api::borrow;
using api::give;
using api::guard;

namespace {

/// ArrayFire lowers the rank to that of an operand with fewer dims, and batches over the rest.
af_err convolve(const char* function, af_array* out, af_array signal, af_array filter, int rank,
                const ops::ConvolutionOptions& options) {
    return guard(function, [&] {
        const ops::Array samples = borrow(signal, "signal");
        const ops::Array taps = borrow(filter, "filter");
        const int shared = std::min(samples.dims().rank(), taps.dims().rank());
        give(out, ops::convolve(samples, taps, std::clamp(shared, 1, rank), options));
    });
}

af_err fftConvolve(const char* function, af_array* out, af_array signal, af_array filter, int rank,
                   af_conv_mode mode) {
    return guard(function, [&] {
        give(out, ops::convolve(borrow(signal, "signal"), borrow(filter, "filter"), rank,
                                {mode, AF_CONV_FREQ}));
    });
}

/// A value that the list leaves out is 1, as in a dim4.
std::array<int64_t, 2> pairFrom(std::string_view name, unsigned count, const dim_t* values) {
    requireInRange(text("{}_dims", name), count, 0, maxDims);
    std::array<int64_t, 2> pair{1, 1};
    for (unsigned dim = 0; dim < count; ++dim) {
        requireNotNull(text("{}s", name), values);
        if (dim < pair.size()) {
            pair[dim] = values[dim];
        } else if (values[dim] > 1) {
            badArgument(AF_ERR_ARG, text("{}s", name), values[dim], "values for dims 0 and 1 only");
        }
    }
    return pair;
}

}  // namespace

af_err af_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain) {
    return convolve(__func__, out, signal, filter, 1, {mode, domain});
}

af_err af_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain) {
    return convolve(__func__, out, signal, filter, 2, {mode, domain});
}

af_err af_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain) {
    return convolve(__func__, out, signal, filter, 3, {mode, domain});
}

af_err af_fft_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode) {
    return fftConvolve(__func__, out, signal, filter, 1, mode);
}

af_err af_fft_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode) {
    return fftConvolve(__func__, out, signal, filter, 2, mode);
}

af_err af_fft_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode) {
    return fftConvolve(__func__, out, signal, filter, 3, mode);
}

af_err af_convolve2_sep(af_array* out, af_array col_filter, af_array row_filter, af_array signal,
                        af_conv_mode mode) {
    return guard(__func__, [&] {
        give(out, ops::convolveSeparable(borrow(signal, "signal"), borrow(col_filter, "col_filter"),
                                         borrow(row_filter, "row_filter"), mode));
    });
}

af_err af_convolve2_nn(af_array* out, af_array signal, af_array filter, unsigned stride_dims,
                       const dim_t* strides, unsigned padding_dims, const dim_t* paddings,
                       unsigned dilation_dims, const dim_t* dilations) {
    return guard(__func__, [&] {
        const ops::LayerSpacing spacing{pairFrom("stride", stride_dims, strides),
                                        pairFrom("padding", padding_dims, paddings),
                                        pairFrom("dilation", dilation_dims, dilations)};
        give(out, ops::convolveLayer(borrow(signal, "signal"), borrow(filter, "filter"), spacing));
    });
}

af_err af_convolve2_gradient_nn(af_array* out, af_array incoming_gradient, af_array original_signal,
                                af_array original_filter, af_array convolved_output,
                                unsigned stride_dims, const dim_t* strides, unsigned padding_dims,
                                const dim_t* paddings, unsigned dilation_dims,
                                const dim_t* dilations, af_conv_gradient_type grad_type) {
    return guard(__func__, [&] {
        const ops::LayerSpacing spacing{pairFrom("stride", stride_dims, strides),
                                        pairFrom("padding", padding_dims, paddings),
                                        pairFrom("dilation", dilation_dims, dilations)};
        const ops::Array gradient = borrow(incoming_gradient, "incoming_gradient");
        const Dims output = borrow(convolved_output, "convolved_output").dims();
        ops::requireShape(AF_ERR_SIZE, "incoming_gradient", gradient, output);
        give(out,
             ops::layerGradient(gradient, borrow(original_signal, "original_signal"),
                                borrow(original_filter, "original_filter"), spacing, grad_type));
    });
}
