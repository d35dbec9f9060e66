#include "ops/signal/fft.hpp"

#include <af/signal.h>

#include "api/writes.hpp"

using namespace anyfire;
using api::give;
using api::guard;

namespace {

using Transform = ops::Array (*)(const ops::Array&, const ops::FftOptions&);

ops::Array borrowSignal(af_array in, int rank) {
    ops::Array signal = api::borrow(in, "in");
    if (!signal.isEmpty() && signal.dims().rank() < rank) {
        badArgument(AF_ERR_SIZE, "in", toString(signal.dims()), text("{} dims or more", rank));
    }
    return signal;
}

af_err transform(const char* function, Transform apply, af_array* out, af_array in,
                 const ops::FftOptions& options) {
    return guard(function, [&] { give(out, apply(borrowSignal(in, options.rank), options)); });
}

af_err transformInPlace(const char* function, Transform apply, af_array in,
                        const ops::FftOptions& options) {
    return guard(function, [&] {
        const ops::Array signal = borrowSignal(in, options.rank);
        if (signal.isEmpty()) {
            return;
        }
        if (!isComplex(signal.type())) {
            badArgument(AF_ERR_TYPE, "in", nameOf(signal.type()), "c32 or c64");
        }
        api::rebind(in, apply(signal, options));
    });
}

af_err transformToReal(const char* function, af_array* out, af_array in, bool isOdd,
                       const ops::FftOptions& options) {
    return guard(function, [&] {
        give(out, ops::fftToReal(borrowSignal(in, options.rank), isOdd, options));
    });
}

}  // namespace

af_err af_fft(af_array* out, af_array in, double scale, dim_t n0) {
    return transform(__func__, ops::fft, out, in, {1, scale, {n0}});
}

af_err af_fft2(af_array* out, af_array in, double scale, dim_t n0, dim_t n1) {
    return transform(__func__, ops::fft, out, in, {2, scale, {n0, n1}});
}

af_err af_fft3(af_array* out, af_array in, double scale, dim_t n0, dim_t n1, dim_t n2) {
    return transform(__func__, ops::fft, out, in, {3, scale, {n0, n1, n2}});
}

af_err af_ifft(af_array* out, af_array in, double scale, dim_t n0) {
    return transform(__func__, ops::inverseFft, out, in, {1, scale, {n0}});
}

af_err af_ifft2(af_array* out, af_array in, double scale, dim_t n0, dim_t n1) {
    return transform(__func__, ops::inverseFft, out, in, {2, scale, {n0, n1}});
}

af_err af_ifft3(af_array* out, af_array in, double scale, dim_t n0, dim_t n1, dim_t n2) {
    return transform(__func__, ops::inverseFft, out, in, {3, scale, {n0, n1, n2}});
}

af_err af_fft_r2c(af_array* out, af_array in, double scale, dim_t n0) {
    return transform(__func__, ops::fftFromReal, out, in, {1, scale, {n0}});
}

af_err af_fft2_r2c(af_array* out, af_array in, double scale, dim_t n0, dim_t n1) {
    return transform(__func__, ops::fftFromReal, out, in, {2, scale, {n0, n1}});
}

af_err af_fft3_r2c(af_array* out, af_array in, double scale, dim_t n0, dim_t n1, dim_t n2) {
    return transform(__func__, ops::fftFromReal, out, in, {3, scale, {n0, n1, n2}});
}

af_err af_fft_c2r(af_array* out, af_array in, double scale, bool is_odd) {
    return transformToReal(__func__, out, in, is_odd, {1, scale});
}

af_err af_fft2_c2r(af_array* out, af_array in, double scale, bool is_odd) {
    return transformToReal(__func__, out, in, is_odd, {2, scale});
}

af_err af_fft3_c2r(af_array* out, af_array in, double scale, bool is_odd) {
    return transformToReal(__func__, out, in, is_odd, {3, scale});
}

af_err af_fft_inplace(af_array in, double scale) {
    return transformInPlace(__func__, ops::fft, in, {1, scale});
}

af_err af_fft2_inplace(af_array in, double scale) {
    return transformInPlace(__func__, ops::fft, in, {2, scale});
}

af_err af_fft3_inplace(af_array in, double scale) {
    return transformInPlace(__func__, ops::fft, in, {3, scale});
}

af_err af_ifft_inplace(af_array in, double scale) {
    return transformInPlace(__func__, ops::inverseFft, in, {1, scale});
}

af_err af_ifft2_inplace(af_array in, double scale) {
    return transformInPlace(__func__, ops::inverseFft, in, {2, scale});
}

af_err af_ifft3_inplace(af_array in, double scale) {
    return transformInPlace(__func__, ops::inverseFft, in, {3, scale});
}

af_err af_set_fft_plan_cache_size(size_t plans) {
    return guard(__func__, [&] { ops::setFftPlanCacheSize(plans); });
}
