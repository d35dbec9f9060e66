#include <af/algorithm.h>

#include "cpp/scalar.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

// The functions that answer in doubles would round these.
bool needsExactPath(const array& in) {
    const dtype type = in.type();
    return (type == s64 || type == u64) && !in.isempty();
}

Scalar exactValue(const array& single) {
    if (single.type() == u64) {
        return single.scalar<unsigned long long>();
    }
    return single.as(s64).scalar<long long>();
}

template <typename T, typename ToHost, typename ToArray, typename... Options>
T reduceAll(ToHost toHost, ToArray toArray, const array& in, Options... options) {
    if constexpr (std::is_same_v<T, array>) {
        return make(toArray, in, options...);
    } else {
        const Scalar result = needsExactPath(in) ? exactValue(make(toArray, in, options...))
                                                 : askScalar(toHost, in, options...);
        return result.to<T>();
    }
}

template <typename T, typename ToHost, typename ToArray>
void findExtreme(T* val, unsigned* idx, ToHost toHost, ToArray toArray, const array& in) {
    if (val == nullptr) {
        fail(AF_ERR_ARG, "af::min, af::max: argument 'val': got a null pointer");
    }
    const Scalar rounded = askScalar(toHost, idx, in);
    *val = (needsExactPath(in) ? exactValue(make(toArray, in)) : rounded).template to<T>();
}

}  // namespace

#define REDUCTION(name, function)                                                            \
    array name(const array& in, int dim) { return make(function, in, resolveDim(dim, in)); } \
    template <typename T>                                                                    \
    T name(const array& in) {                                                                \
        return reduceAll<T>(function##_all, function##_all_array, in);                       \
    }                                                                                        \
    void name##ByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, \
                     int dim) {                                                              \
        makeTwo(keys_out, vals_out, function##_by_key, keys, vals, resolveDim(dim, vals));   \
    }

#define REPLACING_NAN(name, function)                                                         \
    array name(const array& in, int dim, double nanval) {                                     \
        return make(function##_nan, in, resolveDim(dim, in), nanval);                         \
    }                                                                                         \
    template <typename T>                                                                     \
    T name(const array& in, double nanval) {                                                  \
        return reduceAll<T>(function##_nan_all, function##_nan_all_array, in, nanval);        \
    }                                                                                         \
    void name##ByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,  \
                     int dim, double nanval) {                                                \
        makeTwo(keys_out, vals_out, function##_by_key_nan, keys, vals, resolveDim(dim, vals), \
                nanval);                                                                      \
    }

#define WITH_POSITION(name)                                                 \
    void name(array& val, array& idx, const array& in, int dim) {           \
        makeTwo(val, idx, af_i##name, in, resolveDim(dim, in));             \
    }                                                                       \
    template <typename T>                                                   \
    void name(T* val, unsigned* idx, const array& in) {                     \
        findExtreme(val, idx, af_i##name##_all, af_##name##_all_array, in); \
    }

REDUCTION(sum, af_sum)
REDUCTION(product, af_product)
REDUCTION(min, af_min)
REDUCTION(max, af_max)
REDUCTION(count, af_count)
REDUCTION(allTrue, af_all_true)
REDUCTION(anyTrue, af_any_true)
REPLACING_NAN(sum, af_sum)
REPLACING_NAN(product, af_product)
WITH_POSITION(min)
WITH_POSITION(max)

void max(array& val, array& idx, const array& in, const array& lengths, int dim) {
    makeTwo(val, idx, af_max_ragged, in, lengths, resolveDim(dim, in));
}

#define INSTANTIATE(T)                              \
    template AFAPI T sum(const array&);             \
    template AFAPI T sum(const array&, double);     \
    template AFAPI T product(const array&);         \
    template AFAPI T product(const array&, double); \
    template AFAPI T min(const array&);             \
    template AFAPI T max(const array&);             \
    template AFAPI T count(const array&);           \
    template AFAPI T allTrue(const array&);         \
    template AFAPI T anyTrue(const array&);
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE)
INSTANTIATE(array)

#define INSTANTIATE_WITH_POSITION(T)                      \
    template AFAPI void min(T*, unsigned*, const array&); \
    template AFAPI void max(T*, unsigned*, const array&);
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE_WITH_POSITION)

}  // namespace af
