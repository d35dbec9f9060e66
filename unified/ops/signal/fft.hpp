// Fourier transforms over the first `rank` dims. Each runs at once; only its scaling is lazy.
#pragma once

#include <array>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

struct FftOptions {
    int rank = 1;
    double scale = 1;
    /// The input is first cut, or padded with zeros, to each length that is not 0.
    std::array<int64_t, 3> lengths{};
};

Array fft(const Array& signal, const FftOptions& options);
Array inverseFft(const Array& spectrum, const FftOptions& options);

/// The first n / 2 + 1 rows of the transform of a real signal with n rows.
Array fftFromReal(const Array& signal, const FftOptions& options);
/// The way back, which must be told whether n was odd. It takes no lengths.
Array fftToReal(const Array& spectrum, bool isOdd, const FftOptions& options);

/// The least length from `least` up that libraries transform quickly.
int64_t fastFftLength(int64_t least);

/// How many plans each device keeps.
void setFftPlanCacheSize(size_t plans);

}  // namespace anyfire::ops
