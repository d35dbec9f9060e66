/* Statistics. Integer input gives floating results. */
#ifndef AF_STATISTICS_H
#define AF_STATISTICS_H

#include <af/defines.h>

AF_BEGIN_C

/* Along one dimension. */
AFAPI af_err af_mean(af_array* out, af_array in, dim_t dim);
AFAPI af_err af_mean_weighted(af_array* out, af_array in, af_array weights, dim_t dim);
AFAPI af_err af_median(af_array* out, af_array in, dim_t dim);
AFAPI af_err af_var_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim);
AFAPI af_err af_var_weighted(af_array* out, af_array in, af_array weights, dim_t dim);
AFAPI af_err af_stdev_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim);
/* `weights` may be null or empty. */
AFAPI af_err af_meanvar(af_array* mean, af_array* var, af_array in, af_array weights,
                        af_var_bias bias, dim_t dim);
AFAPI af_err af_topk(af_array* values, af_array* idx, af_array in, int k, int dim,
                     af_topk_function order);
AFAPI af_err af_cov_v2(af_array* out, af_array x, af_array y, af_var_bias bias);

/* Over the whole array, to the host. */
AFAPI af_err af_mean_all(double* real, double* imag, af_array in);
AFAPI af_err af_mean_all_weighted(double* real, double* imag, af_array in, af_array weights);
AFAPI af_err af_median_all(double* real, double* imag, af_array in);
AFAPI af_err af_var_all_v2(double* real, double* imag, af_array in, af_var_bias bias);
AFAPI af_err af_var_all_weighted(double* real, double* imag, af_array in, af_array weights);
AFAPI af_err af_stdev_all_v2(double* real, double* imag, af_array in, af_var_bias bias);
AFAPI af_err af_corrcoef(double* real, double* imag, af_array x, af_array y);

/* These divide by N, or by N - 1 if `sample` is true. */
AF_DEPRECATED("use af_var_v2")
AFAPI af_err af_var(af_array* out, af_array in, bool sample, dim_t dim);
AF_DEPRECATED("use af_var_all_v2")
AFAPI af_err af_var_all(double* real, double* imag, af_array in, bool sample);
AF_DEPRECATED("use af_stdev_v2") AFAPI af_err af_stdev(af_array* out, af_array in, dim_t dim);
AF_DEPRECATED("use af_stdev_all_v2")
AFAPI af_err af_stdev_all(double* real, double* imag, af_array in);
AF_DEPRECATED("use af_cov_v2")
AFAPI af_err af_cov(af_array* out, af_array x, af_array y, bool sample);

AF_END_C

#ifdef __cplusplus
namespace af {

/* A `dim` of -1 is the first dimension longer than 1. */
AFAPI array mean(const array& in, dim_t dim = -1);
AFAPI array mean(const array& in, const array& weights, dim_t dim = -1);
AFAPI array median(const array& in, dim_t dim = -1);
AFAPI array var(const array& in, varBias bias, dim_t dim = -1);
AFAPI array var(const array& in, const array& weights, dim_t dim = -1);
AFAPI array stdev(const array& in, varBias bias, dim_t dim = -1);
AFAPI void meanvar(array& mean, array& var, const array& in, const array& weights,
                   varBias bias = AF_VARIANCE_POPULATION, dim_t dim = -1);
AFAPI void topk(array& values, array& idx, const array& in, int k, int dim = -1,
                topkFunction order = AF_TOPK_MAX);
AFAPI array cov(const array& x, const array& y, varBias bias);

/* Over the whole array. */
template <typename T>
AFAPI T mean(const array& in);
template <typename T>
AFAPI T mean(const array& in, const array& weights);
template <typename T>
AFAPI T median(const array& in);
template <typename T>
AFAPI T var(const array& in, varBias bias);
template <typename T>
AFAPI T var(const array& in, const array& weights);
template <typename T>
AFAPI T stdev(const array& in, varBias bias);
template <typename T>
AFAPI T corrcoef(const array& x, const array& y);

#define AF_NEEDS_BIAS AF_DEPRECATED("pass an af_var_bias") AFAPI
AF_NEEDS_BIAS array var(const array& in, bool sample = false, dim_t dim = -1);
AF_NEEDS_BIAS array stdev(const array& in, dim_t dim = -1);
AF_NEEDS_BIAS array cov(const array& x, const array& y, bool sample = false);
template <typename T>
AF_NEEDS_BIAS T var(const array& in, bool sample = false);
template <typename T>
AF_NEEDS_BIAS T stdev(const array& in);
#undef AF_NEEDS_BIAS

}  // namespace af
#endif

#endif
