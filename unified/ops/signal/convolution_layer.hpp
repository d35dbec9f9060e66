// A neural network's convolution and its gradients, as matrix products over the image's windows.
//
// A signal is width x height x channels x images, a filter width x height x channels x filters, and
// the output width x height x filters x images.
#pragma once

#include <array>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

struct LayerSpacing {
    std::array<int64_t, 2> stride;
    std::array<int64_t, 2> padding;
    std::array<int64_t, 2> dilation;
};

Array convolveLayer(const Array& signal, const Array& filter, const LayerSpacing& spacing);

/// From the gradient of a loss by the output, that by the signal, the filter or a bias per filter.
Array layerGradient(const Array& outputGradient, const Array& signal, const Array& filter,
                    const LayerSpacing& spacing, af_conv_gradient_type by);

}  // namespace anyfire::ops
