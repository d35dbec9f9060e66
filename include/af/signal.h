/* Fourier transforms, convolutions, filters and interpolation. */
#ifndef AF_SIGNAL_H
#define AF_SIGNAL_H

#include <af/defines.h>

AF_BEGIN_C

/* Transforms over the first one, two or three dimensions; the rest hold batches. The result is
 * multiplied by `scale`. The input is first cut or padded to each length `n` that is not 0. */
AFAPI af_err af_fft(af_array* out, af_array in, double scale, dim_t n0);
AFAPI af_err af_fft2(af_array* out, af_array in, double scale, dim_t n0, dim_t n1);
AFAPI af_err af_fft3(af_array* out, af_array in, double scale, dim_t n0, dim_t n1, dim_t n2);
AFAPI af_err af_ifft(af_array* out, af_array in, double scale, dim_t n0);
AFAPI af_err af_ifft2(af_array* out, af_array in, double scale, dim_t n0, dim_t n1);
AFAPI af_err af_ifft3(af_array* out, af_array in, double scale, dim_t n0, dim_t n1, dim_t n2);

/* For complex arrays. */
AFAPI af_err af_fft_inplace(af_array in, double scale);
AFAPI af_err af_fft2_inplace(af_array in, double scale);
AFAPI af_err af_fft3_inplace(af_array in, double scale);
AFAPI af_err af_ifft_inplace(af_array in, double scale);
AFAPI af_err af_ifft2_inplace(af_array in, double scale);
AFAPI af_err af_ifft3_inplace(af_array in, double scale);

/* A real signal's spectrum keeps n0 / 2 + 1 rows, so the way back must be told if n0 was odd. */
AFAPI af_err af_fft_r2c(af_array* out, af_array in, double scale, dim_t n0);
AFAPI af_err af_fft2_r2c(af_array* out, af_array in, double scale, dim_t n0, dim_t n1);
AFAPI af_err af_fft3_r2c(af_array* out, af_array in, double scale, dim_t n0, dim_t n1, dim_t n2);
AFAPI af_err af_fft_c2r(af_array* out, af_array in, double scale, bool is_odd);
AFAPI af_err af_fft2_c2r(af_array* out, af_array in, double scale, bool is_odd);
AFAPI af_err af_fft3_c2r(af_array* out, af_array in, double scale, bool is_odd);

AFAPI af_err af_set_fft_plan_cache_size(size_t plans);

/* Convolutions. Further dimensions of the signal, the filter or both hold batches. */
AFAPI af_err af_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_fft_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
AFAPI af_err af_fft_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
AFAPI af_err af_fft_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
AFAPI af_err af_convolve2_sep(af_array* out, af_array col_filter, af_array row_filter,
                              af_array signal, af_conv_mode mode);
/* A network's layer: sums over the channels in dimension 2, once for each filter in dimension 3. */
AFAPI af_err af_convolve2_nn(af_array* out, af_array signal, af_array filter, unsigned stride_dims,
                             const dim_t* strides, unsigned padding_dims, const dim_t* paddings,
                             unsigned dilation_dims, const dim_t* dilations);

/* Filters down each column, with feedforward coefficients `b` and feedback coefficients `a`. */
AFAPI af_err af_fir(af_array* y, af_array b, af_array x);
AFAPI af_err af_iir(af_array* y, af_array b, af_array a, af_array x);

/* The median of the window around each element. af_medfilt is af_medfilt2. */
AFAPI af_err af_medfilt1(af_array* out, af_array in, dim_t width, af_border_type edge);
AFAPI af_err af_medfilt2(af_array* out, af_array in, dim_t length, dim_t width,
                         af_border_type edge);
AFAPI af_err af_medfilt(af_array* out, af_array in, dim_t length, dim_t width, af_border_type edge);

/* Interpolation. Samples lie at 0, 1, ..., or in the _uniform forms at start, start + step, ...;
 * a position outside them gives `off_grid`. The _v2 forms write into `*out` unless it is null. */
AFAPI af_err af_approx1(af_array* out, af_array in, af_array pos, af_interp_type method,
                        float off_grid);
AFAPI af_err af_approx2(af_array* out, af_array in, af_array pos0, af_array pos1,
                        af_interp_type method, float off_grid);
AFAPI af_err af_approx1_uniform(af_array* out, af_array in, af_array pos, int dim, double start,
                                double step, af_interp_type method, float off_grid);
AFAPI af_err af_approx2_uniform(af_array* out, af_array in, af_array pos0, int dim0, double start0,
                                double step0, af_array pos1, int dim1, double start1, double step1,
                                af_interp_type method, float off_grid);
AFAPI af_err af_approx1_v2(af_array* out, af_array in, af_array pos, af_interp_type method,
                           float off_grid);
AFAPI af_err af_approx2_v2(af_array* out, af_array in, af_array pos0, af_array pos1,
                           af_interp_type method, float off_grid);
AFAPI af_err af_approx1_uniform_v2(af_array* out, af_array in, af_array pos, int dim, double start,
                                   double step, af_interp_type method, float off_grid);
AFAPI af_err af_approx2_uniform_v2(af_array* out, af_array in, af_array pos0, int dim0,
                                   double start0, double step0, af_array pos1, int dim1,
                                   double start1, double step1, af_interp_type method,
                                   float off_grid);

AF_END_C

#ifdef __cplusplus
namespace af {

/* Forward transforms are not scaled, and inverse ones divide by the number of points. */
AFAPI array fft(const array& in, dim_t n0 = 0);
AFAPI array fft2(const array& in, dim_t n0 = 0, dim_t n1 = 0);
AFAPI array fft3(const array& in, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);
AFAPI array ifft(const array& in, dim_t n0 = 0);
AFAPI array ifft2(const array& in, dim_t n0 = 0, dim_t n1 = 0);
AFAPI array ifft3(const array& in, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);

/* These take their rank from the input, and neither direction is scaled. */
AFAPI array dft(const array& in);
AFAPI array dft(const array& in, dim4 lengths);
AFAPI array idft(const array& in);
AFAPI array idft(const array& in, dim4 lengths);

/* The rest apply no factor but `scale`. */
AFAPI array fftNorm(const array& in, double scale, dim_t n0 = 0);
AFAPI array fft2Norm(const array& in, double scale, dim_t n0 = 0, dim_t n1 = 0);
AFAPI array fft3Norm(const array& in, double scale, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);
AFAPI array ifftNorm(const array& in, double scale, dim_t n0 = 0);
AFAPI array ifft2Norm(const array& in, double scale, dim_t n0 = 0, dim_t n1 = 0);
AFAPI array ifft3Norm(const array& in, double scale, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);
AFAPI array dft(const array& in, double scale, dim4 lengths);
AFAPI array idft(const array& in, double scale, dim4 lengths);

/* The inverse ones divide by the number of points as well. */
AFAPI void fftInPlace(array& in, double scale = 1.0);
AFAPI void fft2InPlace(array& in, double scale = 1.0);
AFAPI void fft3InPlace(array& in, double scale = 1.0);
AFAPI void ifftInPlace(array& in, double scale = 1.0);
AFAPI void ifft2InPlace(array& in, double scale = 1.0);
AFAPI void ifft3InPlace(array& in, double scale = 1.0);

/* A `scale` of 0 scales as fft and ifft do. */
template <int rank>
AFAPI array fftR2C(const array& in, double scale = 1.0);
template <int rank>
AFAPI array fftR2C(const array& in, const dim4& lengths, double scale = 1.0);
template <int rank>
AFAPI array fftC2R(const array& in, bool is_odd = false, double scale = 1.0);

AFAPI void setFFTPlanCacheSize(size_t plans);

/* Without a number, the rank is the lower of the signal's and the filter's. */
AFAPI array convolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                     convDomain domain = AF_CONV_AUTO);
AFAPI array convolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
AFAPI array convolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
AFAPI array convolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
AFAPI array fftConvolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array convolve(const array& col_filter, const array& row_filter, const array& signal,
                     convMode mode = AF_CONV_DEFAULT);
AFAPI array convolve2NN(const array& signal, const array& filter, dim4 stride, dim4 padding,
                        dim4 dilation);

AFAPI array fir(const array& b, const array& x);
AFAPI array iir(const array& b, const array& a, const array& x);
AFAPI array medfilt1(const array& in, dim_t width = 3, borderType edge = AF_PAD_ZERO);
AFAPI array medfilt2(const array& in, dim_t length = 3, dim_t width = 3,
                     borderType edge = AF_PAD_ZERO);
AFAPI array medfilt(const array& in, dim_t length = 3, dim_t width = 3,
                    borderType edge = AF_PAD_ZERO);

AFAPI array approx1(const array& in, const array& pos, interpType method = AF_INTERP_LINEAR,
                    float off_grid = 0);
AFAPI array approx1(const array& in, const array& pos, int dim, double start, double step,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0);
AFAPI array approx2(const array& in, const array& pos0, const array& pos1,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0);
AFAPI array approx2(const array& in, const array& pos0, int dim0, double start0, double step0,
                    const array& pos1, int dim1, double start1, double step1,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0);

}  // namespace af
#endif

#endif
