#include "ops/signal/fft.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {
namespace {

std::atomic<size_t> plansToKeep = 32;

/// The one positive stride that walks dims [first, last) in order, if there is one; `otherwise` if
/// they hold a single element.
std::optional<int64_t> mergedStride(const Dims& dims, const Strides& strides, int first, int last,
                                    int64_t otherwise) {
    int64_t stride = otherwise;
    int64_t walked = 1;
    for (int dim = first; dim < last; ++dim) {
        if (dims[dim] == 1) {
            continue;
        }
        if (walked == 1) {
            stride = strides[dim];
        }
        if (stride <= 0 || strides[dim] != stride * walked) {
            return std::nullopt;
        }
        walked *= dims[dim];
    }
    return stride;
}

/// Lets the library read a view where it lies. False if it cannot.
bool tryWithoutCopy(afp_fft request, const Array& input, int rank) {
    const Storage storage = locate(input);
    const Dims& dims = input.dims();
    const auto stride = mergedStride(dims, storage.strides, 0, rank, 1);
    const auto distance =
        mergedStride(dims, storage.strides, rank, maxDims, request.input_distance);
    if (!stride || !distance) {
        return false;
    }
    request.input = storage.pointer();
    request.input_stride = *stride;
    request.input_distance = *distance;
    return tryLibrary(input.device(), &afp_math::fft, &request);
}

/// `shape` is that of the whole signal, of which a half spectrum has fewer rows.
Array runTransform(const Array& input, afp_fft_kind kind, int rank, const Dims& shape) {
    const Type type = complexType(input.type());
    afp_fft request{toPlugin(type), kind, 0, {1, 1, 1}, shape.elements(rank, maxDims)};
    for (int dim = 0; dim < rank; ++dim) {
        if (shape[dim] > 1) {
            request.length[request.rank++] = shape[dim];
        }
    }
    if (request.rank == 0) {
        return input;
    }

    const Dims dims = kind == AFP_FFT_FROM_REAL ? shape.with(0, shape[0] / 2 + 1) : shape;
    Array output = allocate(dims, kind == AFP_FFT_TO_REAL ? partType(type) : type);
    request.input_stride = 1;
    request.input_distance = input.dims().elements(0, rank);
    request.output = pointerAt(output);
    request.plans_to_keep = plansToKeep.load(std::memory_order_relaxed);
    if (kind == AFP_FFT_TO_REAL || !tryWithoutCopy(request, input, rank)) {
        const Array own = copy(input);
        request.input = pointerAt(own);
        callLibrary(input.device(), &afp_math::fft, &request);
    }
    return output;
}

Array transform(const Array& input, afp_fft_kind kind, const FftOptions& options,
                const Dims& shape) {
    const auto body = [&](const Array& here) {
        return runTransform(here, kind, options.rank, shape);
    };
    Array result = hereOrOnHost(&afp_math::fft, body, input);
    if (options.scale == 1) {
        return result;
    }
    if (isComplex(result.type())) {
        return makeComplex(real(result) * options.scale, imag(result) * options.scale);
    }
    return result * options.scale;
}

Array resized(const Array& signal, const FftOptions& options) {
    Dims wanted = signal.dims();
    for (int dim = 0; dim < options.rank; ++dim) {
        if (options.lengths[dim] < 0) {
            badArgument(AF_ERR_SIZE, text("n{}", dim), options.lengths[dim], "0 or more");
        }
        if (options.lengths[dim] > 0) {
            wanted[dim] = options.lengths[dim];
        }
    }
    if (wanted == signal.dims()) {
        return signal;
    }
    requireValid(wanted);
    Ranges kept = whole(signal.dims());
    Dims added(0, 0, 0, 0);
    for (int dim = 0; dim < options.rank; ++dim) {
        kept[dim].count = std::min(wanted[dim], signal.dims(dim));
        added[dim] = wanted[dim] - kept[dim].count;
    }
    return pad(slice(signal, kept), Dims(0, 0, 0, 0), added);
}

Array complexTransform(const Array& signal, afp_fft_kind kind, const FftOptions& options) {
    if (signal.isEmpty()) {
        // Only a batch of no signals is resized: a signal of no samples has nothing to pad.
        const Array none =
            signal.dims().elements(0, options.rank) > 0 ? resized(signal, options) : signal;
        return isFloating(none.type()) ? cast(none, complexType(none.type())) : none;
    }
    requireLibraryType("in", signal.type());
    const Array input = cast(resized(signal, options), complexType(signal.type()));
    return transform(input, kind, options, input.dims());
}

}  // namespace

Array fft(const Array& signal, const FftOptions& options) {
    return complexTransform(signal, AFP_FFT_FORWARD, options);
}

Array inverseFft(const Array& spectrum, const FftOptions& options) {
    return complexTransform(spectrum, AFP_FFT_INVERSE, options);
}

Array fftFromReal(const Array& signal, const FftOptions& options) {
    if (signal.isEmpty()) {
        const Array none = fft(signal, options);
        return slice(none, 0, {0, std::min(none.dims(0), none.dims(0) / 2 + 1)});
    }
    if (signal.type() != f32 && signal.type() != f64) {
        badArgument(AF_ERR_TYPE, "in", nameOf(signal.type()), "f32 or f64");
    }
    const Array input = resized(signal, options);
    // With one row there is no half to leave out.
    if (input.dims(0) == 1) {
        return fft(input, options);
    }
    return transform(input, AFP_FFT_FROM_REAL, options, input.dims());
}

Array fftToReal(const Array& spectrum, bool isOdd, const FftOptions& options) {
    const int64_t rows = std::max<int64_t>(2 * (spectrum.dims(0) - 1) + (isOdd ? 1 : 0), 0);
    const Dims shape = spectrum.dims().with(0, rows);
    if (spectrum.isEmpty()) {
        return allocate(shape, real(spectrum).type());
    }
    if (!isComplex(spectrum.type())) {
        badArgument(AF_ERR_TYPE, "in", nameOf(spectrum.type()), "c32 or c64");
    }
    if (shape[0] == 0) {
        return allocate(shape, partType(spectrum.type()));
    }
    if (shape[0] == 1) {
        return real(inverseFft(spectrum, options));
    }
    return transform(spectrum, AFP_FFT_TO_REAL, options, shape);
}

int64_t fastFftLength(int64_t least) {
    if (least <= 1) {
        return 1;
    }
    // Even, so that real transforms halve, and with no prime factor above 5.
    int64_t best = 4 * least;
    for (int64_t fives = 2; fives < best; fives *= 5) {
        for (int64_t threes = fives; threes < best; threes *= 3) {
            int64_t length = threes;
            while (length < least) {
                length *= 2;
            }
            best = std::min(best, length);
        }
    }
    return best;
}

void setFftPlanCacheSize(size_t plans) { plansToKeep = plans; }

}  // namespace anyfire::ops
