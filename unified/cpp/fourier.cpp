#include <af/signal.h>

#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

// One over the number of points, where a length of 0 stands for the input's.
double inverseScale(const array& in, std::initializer_list<dim_t> lengths) {
    const dim4 shape = in.dims();
    double points = 1;
    unsigned dim = 0;
    for (const dim_t length : lengths) {
        points *= static_cast<double>(length != 0 ? length : shape[dim]);
        ++dim;
    }
    return points > 0 ? 1 / points : 1;
}

template <typename One, typename Two, typename Three>
array transformOfRank(unsigned rank, One one, Two two, Three three, const array& in, double scale,
                      const dim4& lengths) {
    switch (rank) {
        case 0:
        case 1: return make(one, in, scale, lengths[0]);
        case 2: return make(two, in, scale, lengths[0], lengths[1]);
        case 3: return make(three, in, scale, lengths[0], lengths[1], lengths[2]);
        default:
            fail(AF_ERR_NOT_SUPPORTED,
                 "af::dft, af::idft: argument 'in': got 4 dimensions, wanted 1 to 3");
    }
}

}  // namespace

array fftNorm(const array& in, double scale, dim_t n0) { return make(af_fft, in, scale, n0); }

array fft2Norm(const array& in, double scale, dim_t n0, dim_t n1) {
    return make(af_fft2, in, scale, n0, n1);
}

array fft3Norm(const array& in, double scale, dim_t n0, dim_t n1, dim_t n2) {
    return make(af_fft3, in, scale, n0, n1, n2);
}

array ifftNorm(const array& in, double scale, dim_t n0) { return make(af_ifft, in, scale, n0); }

array ifft2Norm(const array& in, double scale, dim_t n0, dim_t n1) {
    return make(af_ifft2, in, scale, n0, n1);
}

array ifft3Norm(const array& in, double scale, dim_t n0, dim_t n1, dim_t n2) {
    return make(af_ifft3, in, scale, n0, n1, n2);
}

array fft(const array& in, dim_t n0) { return fftNorm(in, 1, n0); }
array fft2(const array& in, dim_t n0, dim_t n1) { return fft2Norm(in, 1, n0, n1); }
array fft3(const array& in, dim_t n0, dim_t n1, dim_t n2) { return fft3Norm(in, 1, n0, n1, n2); }

array ifft(const array& in, dim_t n0) { return ifftNorm(in, inverseScale(in, {n0}), n0); }

array ifft2(const array& in, dim_t n0, dim_t n1) {
    return ifft2Norm(in, inverseScale(in, {n0, n1}), n0, n1);
}

array ifft3(const array& in, dim_t n0, dim_t n1, dim_t n2) {
    return ifft3Norm(in, inverseScale(in, {n0, n1, n2}), n0, n1, n2);
}

array dft(const array& in, double scale, dim4 lengths) {
    return transformOfRank(in.numdims(), af_fft, af_fft2, af_fft3, in, scale, lengths);
}

array idft(const array& in, double scale, dim4 lengths) {
    return transformOfRank(in.numdims(), af_ifft, af_ifft2, af_ifft3, in, scale, lengths);
}

array dft(const array& in, dim4 lengths) { return dft(in, 1, lengths); }
array dft(const array& in) { return dft(in, dim4()); }
array idft(const array& in, dim4 lengths) { return idft(in, 1, lengths); }
array idft(const array& in) { return idft(in, dim4()); }

void fftInPlace(array& in, double scale) { call(af_fft_inplace, in, scale); }
void fft2InPlace(array& in, double scale) { call(af_fft2_inplace, in, scale); }
void fft3InPlace(array& in, double scale) { call(af_fft3_inplace, in, scale); }

void ifftInPlace(array& in, double scale) {
    call(af_ifft_inplace, in, scale * inverseScale(in, {0}));
}

void ifft2InPlace(array& in, double scale) {
    call(af_ifft2_inplace, in, scale * inverseScale(in, {0, 0}));
}

void ifft3InPlace(array& in, double scale) {
    call(af_ifft3_inplace, in, scale * inverseScale(in, {0, 0, 0}));
}

template <int rank>
array fftR2C(const array& in, const dim4& lengths, double scale) {
    return transformOfRank(rank, af_fft_r2c, af_fft2_r2c, af_fft3_r2c, in, scale != 0 ? scale : 1,
                           lengths);
}

template <int rank>
array fftR2C(const array& in, double scale) {
    return fftR2C<rank>(in, in.dims(), scale);
}

template <int rank>
array fftC2R(const array& in, bool is_odd, double scale) {
    if (scale == 0) {
        const dim_t rows = 2 * (in.dims(0) - 1) + (is_odd ? 1 : 0);
        scale = inverseScale(in, {rows, rank >= 2 ? 0 : 1, rank >= 3 ? 0 : 1});
    }
    constexpr decltype(&af_fft_c2r) byRank[] = {af_fft_c2r, af_fft2_c2r, af_fft3_c2r};
    return make(byRank[rank - 1], in, scale, is_odd);
}

#define INSTANTIATE(rank)                                           \
    template array fftR2C<rank>(const array&, const dim4&, double); \
    template array fftR2C<rank>(const array&, double);              \
    template array fftC2R<rank>(const array&, bool, double);
INSTANTIATE(1)
INSTANTIATE(2)
INSTANTIATE(3)

void setFFTPlanCacheSize(size_t plans) { call(af_set_fft_plan_cache_size, plans); }

}  // namespace af
