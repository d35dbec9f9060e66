#include "ops/signal/convolve.hpp"

#include "ops/checks.hpp"
#include "ops/elementwise.hpp"
#include "ops/linalg/batches.hpp"
#include "ops/linalg/math_table.hpp"
#include "ops/signal/fft.hpp"

namespace anyfire::ops {
namespace {

/// Near where three transforms cost as much as the direct sum.
constexpr int64_t mostDirectTaps = 625;

struct Geometry {
    int rank;
    Dims output;
    /// Where the output starts within the expanded convolution.
    Strides shift{};
};

Geometry geometryOf(const Dims& signal, const Dims& filter, int rank, af_conv_mode mode) {
    Geometry geometry{rank, withBatchesOf(signal, rank, signal, filter, AF_ERR_ARG)};
    for (int dim = 0; dim < rank; ++dim) {
        if (mode == AF_CONV_EXPAND) {
            geometry.output[dim] += filter[dim] - 1;
        } else {
            geometry.shift[dim] = filter[dim] / 2;
        }
    }
    requireValid(geometry.output);
    return geometry;
}

Strides batchStrides(const Array& array) {
    return repeatingStrides(array.dims(), array.dims().denseStrides());
}

Array directReal(const Array& signal, const Array& filter, const Geometry& geometry) {
    // Signals that share a filter are one signal of higher rank, which makes for fuller tiles.
    int rank = geometry.rank;
    while (rank < 3 && filter.dims(rank) == 1) {
        ++rank;
    }
    const Array samples = dense(signal);
    const Array taps = dense(filter);
    Array output = allocate(geometry.output, signal.type());
    const Batches batches(geometry.output, rank,
                          {batchStrides(samples), batchStrides(taps), batchStrides(output)});

    afp_convolution request{toPlugin(signal.type())};
    for (int dim = 0; dim < 3; ++dim) {
        request.signal_extent[dim] = dim < rank ? samples.dims(dim) : 1;
        request.filter_extent[dim] = dim < rank ? taps.dims(dim) : 1;
        request.output_extent[dim] = dim < rank ? output.dims(dim) : 1;
        request.shift[dim] = geometry.shift[dim];
    }
    request.batches = batches.run().count;
    request.signal_batch_stride = batches.run().step[0];
    request.filter_batch_stride = batches.run().step[1];
    request.output_batch_stride = batches.run().step[2];
    batches.forEachStart([&](const Triple& offsets) {
        request.signal = pointerAt(samples);
        request.filter = pointerAt(taps);
        request.output = pointerAt(output);
        request.signal.offset += offsets[0];
        request.filter.offset += offsets[1];
        request.output.offset += offsets[2];
        callLibrary(signal.device(), &afp_math::convolve, &request);
    });
    return output;
}

Array direct(const Array& signal, const Array& filter, const Geometry& geometry) {
    const auto part = [&](const Array& samples, const Array& taps) {
        const auto body = [&](const Array& a, const Array& b) {
            return directReal(a, b, geometry);
        };
        return hereOrOnHost(&afp_math::convolve, body, samples, taps);
    };
    if (!isComplex(signal.type()) && !isComplex(filter.type())) {
        return part(signal, filter);
    }
    if (!isComplex(signal.type())) {
        return makeComplex(part(signal, real(filter)), part(signal, imag(filter)));
    }
    const Array re = real(signal);
    const Array im = imag(signal);
    if (!isComplex(filter.type())) {
        return makeComplex(part(re, filter), part(im, filter));
    }
    return makeComplex(part(re, real(filter)) - part(im, imag(filter)),
                       part(re, imag(filter)) + part(im, real(filter)));
}

Array throughSpectra(const Array& signal, const Array& filter, const Geometry& geometry) {
    FftOptions forward{.rank = geometry.rank};
    FftOptions back{.rank = geometry.rank};
    Ranges wanted = whole(geometry.output);
    for (int dim = 0; dim < geometry.rank; ++dim) {
        forward.lengths[dim] = fastFftLength(signal.dims(dim) + filter.dims(dim) - 1);
        back.scale /= static_cast<double>(forward.lengths[dim]);
        wanted[dim].begin = geometry.shift[dim];
    }
    if (isComplex(signal.type()) || isComplex(filter.type())) {
        return slice(inverseFft(fft(signal, forward) * fft(filter, forward), back), wanted);
    }
    const Array spectrum = fftFromReal(signal, forward) * fftFromReal(filter, forward);
    return slice(fftToReal(spectrum, forward.lengths[0] % 2 == 1, back), wanted);
}

/// The real type to sum in. f32 cannot hold every 32-bit integer.
Type sumType(const Array& signal, const Array& filter) {
    const bool isWideInteger = isInteger(signal.type()) && sizeOf(signal.type()) >= 4;
    const bool isExact = !isFloating(filter.type()) || isDouble(filter.type());
    const bool needsDouble = isWideInteger && isExact && signal.device().hasF64();
    return isDouble(signal.type()) || needsDouble ? f64 : f32;
}

Array inPrecision(const Array& array, Type part) {
    return cast(array, isComplex(array.type()) ? complexType(part) : part);
}

Array asSignalType(const Array& sums, Type type) {
    return isComplex(sums.type()) ? sums : narrowed(sums, type);
}

bool prefersSpectra(const Array& signal, const Array& filter, int rank) {
    // Direct sums are truncated into integers, so fractions would come out differently.
    if (!isFloating(signal.type()) && isFloating(filter.type())) {
        return false;
    }
    return filter.dims().elements(0, rank) > mostDirectTaps;
}

Array asVector(std::string_view name, const Array& filter, int dim) {
    requireElements(AF_ERR_ARG, name, filter);
    requireOneLongDim(name, filter);
    return layAlong(filter, dim);
}

}  // namespace

Array convolve(const Array& signal, const Array& filter, int rank,
               const ConvolutionOptions& options) {
    requireInRange("mode", options.mode, AF_CONV_DEFAULT, AF_CONV_EXPAND);
    requireInRange("domain", options.domain, AF_CONV_AUTO, AF_CONV_FREQ);
    if (signal.dims().elements(0, rank) == 0 || filter.isEmpty()) {
        return signal;
    }
    const Geometry geometry = geometryOf(signal.dims(), filter.dims(), rank, options.mode);
    if (signal.isEmpty()) {
        return allocate(geometry.output, isComplex(filter.type()) ? filter.type() : signal.type());
    }
    const Type part = sumType(signal, filter);
    const Array samples = inPrecision(signal, part);
    const Array taps = inPrecision(filter, part);
    const bool isDirect = options.domain == AF_CONV_AUTO ? !prefersSpectra(signal, filter, rank)
                                                         : options.domain == AF_CONV_SPATIAL;
    if (isDirect) {
        return asSignalType(direct(samples, taps, geometry), signal.type());
    }
    const Array sums = throughSpectra(samples, taps, geometry);
    const bool isWhole = !isFloating(signal.type()) && !isComplex(sums.type());
    return asSignalType(isWhole ? round(sums) : sums, signal.type());
}

Array convolveSeparable(const Array& signal, const Array& columnFilter, const Array& rowFilter,
                        af_conv_mode mode) {
    if (signal.dims().rank() < 2) {
        badArgument(AF_ERR_ARG, "signal", toString(signal.dims()), "two dims or more");
    }
    const Array column = asVector("col_filter", columnFilter, 0);
    const Array row = asVector("row_filter", rowFilter, 1);
    const bool isWide = sumType(signal, column) == f64 && sumType(signal, row) == f64;
    // Integers are rounded once, at the end, rather than after each pass.
    const Array samples = inPrecision(signal, isWide ? f64 : f32);
    const ConvolutionOptions options{mode, AF_CONV_SPATIAL};
    const Array sums = convolve(convolve(samples, column, 1, options), row, 2, options);
    return asSignalType(sums, signal.type());
}

}  // namespace anyfire::ops
