// Convolution with zeros around the signal. The result has the signal's type, made complex if the
// filter is.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

struct ConvolutionOptions {
    af_conv_mode mode = AF_CONV_DEFAULT;
    af_conv_domain domain = AF_CONV_AUTO;
};

/// Over the first `rank` dims. The others hold batches, which broadcast.
Array convolve(const Array& signal, const Array& filter, int rank,
               const ConvolutionOptions& options = {});

/// Down each column with one vector, then along each row with the other.
Array convolveSeparable(const Array& signal, const Array& columnFilter, const Array& rowFilter,
                        af_conv_mode mode);

}  // namespace anyfire::ops
