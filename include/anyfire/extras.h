/* Array functions that ArrayFire lacks, for C99 and C++11. */
#ifndef ANYFIRE_EXTRAS_H
#define ANYFIRE_EXTRAS_H

#include <af/defines.h>

AF_BEGIN_C

/* A copy of `base` in which slice i of `values` along `dim` is added to slice indices[i]. Repeated
 * indices add up, and one out of range is skipped. `values` is broadcast, and converted to the type
 * of `base`. */
AFAPI af_err anyfire_scatter_add(af_array* out, af_array base, af_array indices, af_array values,
                                 int dim);

/* The derivative of af_lgamma. */
AFAPI af_err anyfire_digamma(af_array* out, af_array in);

/* Derivative `order`, 0 to 20, of anyfire_digamma. */
AFAPI af_err anyfire_polygamma(af_array* out, int order, af_array in);

AF_END_C

#ifdef __cplusplus
#include <af/array.h>

#include <anyfire/check.hpp>

namespace anyfire {

inline af::array scatterAdd(const af::array& base, const af::array& indices,
                            const af::array& values, int dim = 0) {
    af_array out = nullptr;
    detail::check(anyfire_scatter_add(&out, base.get(), indices.get(), values.get(), dim));
    return af::array(out);
}

inline af::array digamma(const af::array& in) {
    af_array out = nullptr;
    detail::check(anyfire_digamma(&out, in.get()));
    return af::array(out);
}

inline af::array polygamma(int order, const af::array& in) {
    af_array out = nullptr;
    detail::check(anyfire_polygamma(&out, order, in.get()));
    return af::array(out);
}

}  // namespace anyfire
#endif

#endif
