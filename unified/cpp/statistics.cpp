#include <af/algorithm.h>
#include <af/data.h>
#include <af/statistics.h>

#include <numeric>

#include "cpp/scalar.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

varBias biasFor(bool sample) { return sample ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION; }

// Truncated toward zero. The C function answers in a double, which would round it.
template <typename Integer>
Scalar exactMedian(const array& in) {
    const array sorted = sort(flat(in));
    const auto at = [&](dim_t place) {
        const auto position = static_cast<double>(place);
        return sorted(seq(position, position)).scalar<Integer>();
    };
    const Integer low = at((in.elements() - 1) / 2);
    const Integer high = at(in.elements() / 2);
    const Integer roundedDown = std::midpoint(low, high);
    return std::cmp_less(roundedDown, 0) ? std::midpoint(high, low) : roundedDown;
}

}  // namespace

array mean(const array& in, dim_t dim) { return make(af_mean, in, resolveDim(dim, in)); }
array median(const array& in, dim_t dim) { return make(af_median, in, resolveDim(dim, in)); }
array cov(const array& x, const array& y, varBias bias) { return make(af_cov_v2, x, y, bias); }

array mean(const array& in, const array& weights, dim_t dim) {
    return make(af_mean_weighted, in, weights, resolveDim(dim, in));
}

array var(const array& in, varBias bias, dim_t dim) {
    return make(af_var_v2, in, bias, resolveDim(dim, in));
}

array var(const array& in, const array& weights, dim_t dim) {
    return make(af_var_weighted, in, weights, resolveDim(dim, in));
}

array stdev(const array& in, varBias bias, dim_t dim) {
    return make(af_stdev_v2, in, bias, resolveDim(dim, in));
}

void meanvar(array& mean, array& var, const array& in, const array& weights, varBias bias,
             dim_t dim) {
    makeTwo(mean, var, af_meanvar, in, weights, bias, resolveDim(dim, in));
}

void topk(array& values, array& idx, const array& in, int k, int dim, topkFunction order) {
    makeTwo(values, idx, af_topk, in, k, dim, order);
}

array var(const array& in, bool sample, dim_t dim) { return var(in, biasFor(sample), dim); }
array stdev(const array& in, dim_t dim) { return stdev(in, biasFor(false), dim); }
array cov(const array& x, const array& y, bool sample) { return cov(x, y, biasFor(sample)); }

template <typename T>
T mean(const array& in) {
    return askScalar(af_mean_all, in).to<T>();
}

template <typename T>
T mean(const array& in, const array& weights) {
    return askScalar(af_mean_all_weighted, in, weights).to<T>();
}

template <typename T>
T median(const array& in) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(long long)) {
        if (in.type() == s64 && !in.isempty()) {
            return exactMedian<long long>(in).to<T>();
        }
        if (in.type() == u64 && !in.isempty()) {
            return exactMedian<unsigned long long>(in).to<T>();
        }
    }
    return askScalar(af_median_all, in).to<T>();
}

template <typename T>
T var(const array& in, varBias bias) {
    return askScalar(af_var_all_v2, in, bias).to<T>();
}

template <typename T>
T var(const array& in, bool sample) {
    return var<T>(in, biasFor(sample));
}

template <typename T>
T var(const array& in, const array& weights) {
    return askScalar(af_var_all_weighted, in, weights).to<T>();
}

template <typename T>
T stdev(const array& in, varBias bias) {
    return askScalar(af_stdev_all_v2, in, bias).to<T>();
}

template <typename T>
T stdev(const array& in) {
    return stdev<T>(in, biasFor(false));
}

template <typename T>
T corrcoef(const array& x, const array& y) {
    return askScalar(af_corrcoef, x, y).to<T>();
}

#define INSTANTIATE(T)                                 \
    template AFAPI T mean(const array&);               \
    template AFAPI T mean(const array&, const array&); \
    template AFAPI T median(const array&);             \
    template AFAPI T var(const array&, varBias);       \
    template AFAPI T var(const array&, bool);          \
    template AFAPI T var(const array&, const array&);  \
    template AFAPI T stdev(const array&, varBias);     \
    template AFAPI T stdev(const array&);              \
    template AFAPI T corrcoef(const array&, const array&);
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE)

}  // namespace af
