#include "ops/signal/convolution_layer.hpp"

#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/linalg/math_table.hpp"
#include "ops/linalg/products.hpp"

namespace anyfire::ops {
namespace {

class Layer {
  public:
    Layer(const Array& signal, const Array& filter, const LayerSpacing& spacing);

    const Dims& output() const { return output_; }
    const Dims& padded() const { return padded_; }
    Dims margin() const { return Dims(spacing_.padding[0], spacing_.padding[1], 0, 0); }
    int64_t places() const { return output_.elements(0, 2); }
    int64_t taps() const { return filter_.elements(0, 3); }

    /// The filters as the columns of a matrix.
    Dims filterMatrix() const { return Dims(taps(), filter_[3]); }
    /// The output as a matrix for each image, with a column for each filter.
    Dims outputMatrices() const { return Dims(places(), output_[2], 1, output_[3]); }

    /// Of an array shaped like the padded signal: a matrix for each image, with a row for each
    /// place and a column for each tap.
    Array windowsOf(const Array& paddedSignal) const;

  private:
    LayerSpacing spacing_;
    Dims filter_;
    Dims padded_;
    Dims output_;
};

Layer::Layer(const Array& signal, const Array& filter, const LayerSpacing& spacing)
    : spacing_(spacing),
      filter_(filter.dims()),
      padded_(signal.dims()),
      output_(signal.dims().with(2, filter.dims(3))) {
    if (!isRealFloat(signal.type())) {
        badArgument(AF_ERR_TYPE, "signal", nameOf(signal.type()), "f16, f32 or f64");
    }
    if (filter.type() != signal.type()) {
        badArgument(AF_ERR_TYPE, "filter", nameOf(filter.type()), nameOf(signal.type()));
    }
    if (signal.isEmpty() || filter.isEmpty() || filter.dims(2) != signal.dims(2)) {
        fail(AF_ERR_SIZE, text("the signal is {} and the filter {}: both need elements, and the "
                               "same number of channels in dim 2",
                               toString(signal.dims()), toString(filter_)));
    }
    for (int dim = 0; dim < 2; ++dim) {
        requireInRange("strides", spacing.stride[dim], 1, maxLibrarySize);
        requireInRange("paddings", spacing.padding[dim], 0, maxLibrarySize);
        requireInRange("dilations", spacing.dilation[dim], 1, maxLibrarySize);
        padded_[dim] += 2 * spacing.padding[dim];
        if (filter_[dim] - 1 > (padded_[dim] - 1) / spacing.dilation[dim]) {
            fail(AF_ERR_SIZE, text("the dilated filter is longer than the padded signal's {} "
                                   "elements along dim {}",
                                   padded_[dim], dim));
        }
        const int64_t reach = (filter_[dim] - 1) * spacing.dilation[dim] + 1;
        output_[dim] = (padded_[dim] - reach) / spacing.stride[dim] + 1;
    }
    requireValid(padded_);
    requireValid(output_);
    requireValid(Dims(places(), taps(), 1, output_[3]));
}

Array Layer::windowsOf(const Array& paddedSignal) const {
    const Strides strides = padded_.denseStrides();
    graph::Layout layout;
    for (int dim = 0; dim < 2; ++dim) {
        layout.then(output_[dim], output_[dim] > 1 ? spacing_.stride[dim] * strides[dim] : 0);
    }
    // Taps walk a window backwards, which is what makes this a convolution.
    for (int dim = 0; dim < 2; ++dim) {
        const int64_t step = filter_[dim] > 1 ? spacing_.dilation[dim] * strides[dim] : 0;
        layout.origin += (filter_[dim] - 1) * step;
        layout.then(filter_[dim], -step);
    }
    layout.then(padded_[2], strides[2]).then(padded_[3], strides[3]);
    return view(paddedSignal, Dims(places(), taps(), 1, output_[3]), layout);
}

Array windows(const Layer& layer, const Array& signal) {
    return layer.windowsOf(dense(pad(signal, layer.margin(), layer.margin())));
}

Array gradientByFilter(const Layer& layer, const Array& gradient, const Array& signal) {
    const Array perImage = matmul(windows(layer, signal), reshape(gradient, layer.outputMatrices()),
                                  {.left = AF_MAT_TRANS});
    return reduce(AFP_SUM, perImage, 3);
}

Array gradientBySignal(const Layer& layer, const Array& gradient, const Array& filter) {
    const Array shares =
        flat(matmul(reshape(gradient, layer.outputMatrices()),
                    reshape(filter, layer.filterMatrix()), {.right = AF_MAT_TRANS}));
    const Array sums = copy(constant(0, Dims(layer.padded().elements()), shares.type()));
    const Array targets = flat(layer.windowsOf(position(layer.padded())));
    scatter(sums, shares.dims(), {Pick{targets}}, shares, {}, AFP_SUM);

    Ranges inside = whole(layer.padded());
    for (int dim = 0; dim < 2; ++dim) {
        inside[dim] = {layer.margin()[dim], layer.padded()[dim] - 2 * layer.margin()[dim]};
    }
    return slice(reshape(sums, layer.padded()), inside);
}

}  // namespace

Array convolveLayer(const Array& signal, const Array& filter, const LayerSpacing& spacing) {
    const Layer layer(signal, filter, spacing);
    return reshape(matmul(windows(layer, signal), reshape(filter, layer.filterMatrix())),
                   layer.output());
}

Array layerGradient(const Array& outputGradient, const Array& signal, const Array& filter,
                    const LayerSpacing& spacing, af_conv_gradient_type by) {
    requireInRange("grad_type", by, AF_CONV_GRADIENT_DEFAULT, AF_CONV_GRADIENT_BIAS);
    const Layer layer(signal, filter, spacing);
    const Type type = signal.type();
    if (outputGradient.type() != type) {
        badArgument(AF_ERR_TYPE, "incoming_gradient", nameOf(outputGradient.type()), nameOf(type));
    }
    requireShape(AF_ERR_SIZE, "incoming_gradient", outputGradient, layer.output());
    const Array gradient = widened(outputGradient);
    switch (by) {
        case AF_CONV_GRADIENT_FILTER:
            return cast(reshape(gradientByFilter(layer, gradient, widened(signal)), filter.dims()),
                        type);
        case AF_CONV_GRADIENT_BIAS:
            return cast(reduce(AFP_SUM, reduce(AFP_SUM, gradient, {0, 2}), 3), type);
        default: return cast(gradientBySignal(layer, gradient, widened(filter)), type);
    }
}

}  // namespace anyfire::ops
