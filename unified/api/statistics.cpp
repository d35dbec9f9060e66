#include "ops/algorithm/statistics.hpp"

#include <af/statistics.h>

#include "api/handles.hpp"
#include "ops/algorithm/sorting.hpp"
#include "ops/checks.hpp"

using namespace anyfire;
using namespace anyfire::api;
using ops::Array;
using ops::checkedDim;
using ops::DimSpan;

namespace {

af_var_bias biasOf(bool sample) { return sample ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION; }

/// A statistic of `array` along `dim` as callers get it. An empty dim stays empty.
Array finish(const Array& statistic, const Array& array, dim_t dim) {
    const Type type = ops::statisticType(array.type());
    return array.dims(checkedDim(dim)) == 0 ? ops::allocate(array.dims(), type)
                                            : ops::cast(statistic, type);
}

/// Over a whole array, weights need only be as many as the elements.
Array wholeWeights(af_array handle, const Array& array) {
    const Array weights = borrow(handle, "weights");
    return weights.elements() == array.elements() ? ops::reshape(weights, array.dims()) : weights;
}

af_err variance(const char* function, af_array* out, af_array in, af_var_bias bias, dim_t dim) {
    return guard(function, [&] {
        const Array array = borrow(in, "in");
        give(out, finish(ops::moments(array, checkedDim(dim), bias).variance, array, dim));
    });
}

af_err wholeVariance(const char* function, double* real, double* imag, af_array in,
                     af_var_bias bias) {
    return guard(function, [&] {
        giveNumber(real, imag, ops::moments(borrow(in, "in"), DimSpan::all(), bias).variance);
    });
}

af_err deviation(const char* function, af_array* out, af_array in, af_var_bias bias, dim_t dim) {
    return guard(function, [&] {
        const Array array = borrow(in, "in");
        give(out, finish(ops::standardDeviation(array, checkedDim(dim), bias), array, dim));
    });
}

af_err wholeDeviation(const char* function, double* real, double* imag, af_array in,
                      af_var_bias bias) {
    return guard(function, [&] {
        giveNumber(real, imag, ops::standardDeviation(borrow(in, "in"), DimSpan::all(), bias));
    });
}

af_err covariance(const char* function, af_array* out, af_array x, af_array y, af_var_bias bias) {
    return guard(function,
                 [&] { give(out, ops::covariance(borrow(x, "x"), borrow(y, "y"), bias)); });
}

}  // namespace

af_err af_mean(af_array* out, af_array in, dim_t dim) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        give(out, finish(ops::mean(array, checkedDim(dim)), array, dim));
    });
}

af_err af_mean_weighted(af_array* out, af_array in, af_array weights, dim_t dim) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        give(out,
             finish(ops::mean(array, checkedDim(dim), borrow(weights, "weights")), array, dim));
    });
}

af_err af_mean_all(double* real, double* imag, af_array in) {
    return guard(__func__,
                 [&] { giveNumber(real, imag, ops::mean(borrow(in, "in"), DimSpan::all())); });
}

af_err af_mean_all_weighted(double* real, double* imag, af_array in, af_array weights) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        giveNumber(real, imag, ops::mean(array, DimSpan::all(), wholeWeights(weights, array)));
    });
}

af_err af_var(af_array* out, af_array in, bool sample, dim_t dim) {
    return variance(__func__, out, in, biasOf(sample), dim);
}

af_err af_var_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim) {
    return variance(__func__, out, in, bias, dim);
}

af_err af_var_weighted(af_array* out, af_array in, af_array weights, dim_t dim) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        const ops::Moments moments = ops::moments(array, checkedDim(dim), AF_VARIANCE_POPULATION,
                                                  borrow(weights, "weights"));
        give(out, finish(moments.variance, array, dim));
    });
}

af_err af_var_all(double* real, double* imag, af_array in, bool sample) {
    return wholeVariance(__func__, real, imag, in, biasOf(sample));
}

af_err af_var_all_v2(double* real, double* imag, af_array in, af_var_bias bias) {
    return wholeVariance(__func__, real, imag, in, bias);
}

af_err af_var_all_weighted(double* real, double* imag, af_array in, af_array weights) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        const ops::Moments moments = ops::moments(array, DimSpan::all(), AF_VARIANCE_POPULATION,
                                                  wholeWeights(weights, array));
        giveNumber(real, imag, moments.variance);
    });
}

af_err af_meanvar(af_array* mean, af_array* var, af_array in, af_array weights, af_var_bias bias,
                  dim_t dim) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        Array given = weights != nullptr ? borrow(weights, "weights") : Array();
        if (given && given.isEmpty()) {
            given = {};
        }
        const ops::Moments moments = ops::moments(array, checkedDim(dim), bias, given);
        give({{mean, finish(moments.mean, array, dim)},
              {var, finish(moments.variance, array, dim)}});
    });
}

af_err af_stdev(af_array* out, af_array in, dim_t dim) {
    return deviation(__func__, out, in, AF_VARIANCE_POPULATION, dim);
}

af_err af_stdev_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim) {
    return deviation(__func__, out, in, bias, dim);
}

af_err af_stdev_all(double* real, double* imag, af_array in) {
    return wholeDeviation(__func__, real, imag, in, AF_VARIANCE_POPULATION);
}

af_err af_stdev_all_v2(double* real, double* imag, af_array in, af_var_bias bias) {
    return wholeDeviation(__func__, real, imag, in, bias);
}

af_err af_cov(af_array* out, af_array x, af_array y, bool sample) {
    return covariance(__func__, out, x, y, biasOf(sample));
}

af_err af_cov_v2(af_array* out, af_array x, af_array y, af_var_bias bias) {
    return covariance(__func__, out, x, y, bias);
}

af_err af_corrcoef(double* real, double* imag, af_array x, af_array y) {
    return guard(__func__,
                 [&] { giveNumber(real, imag, ops::correlation(borrow(x, "x"), borrow(y, "y"))); });
}

af_err af_median(af_array* out, af_array in, dim_t dim) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        const Type type = isFloating(array.type()) ? array.type() : f32;
        give(out, ops::median(array, checkedDim(dim), type));
    });
}

af_err af_median_all(double* real, double* imag, af_array in) {
    return guard(__func__, [&] {
        const Array array = ops::flat(borrow(in, "in"));
        giveNumber(real, imag, ops::median(array, 0, array.device().hasF64() ? f64 : f32));
    });
}

af_err af_topk(af_array* values, af_array* idx, af_array in, int k, int dim,
               af_topk_function order) {
    return guard(__func__, [&] {
        const ops::Found found = ops::topK(borrow(in, "in"), k, dim, order);
        give({{values, found.values}, {idx, found.places}});
    });
}
