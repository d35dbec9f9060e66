#include <af/algorithm.h>

#include "api/handles.hpp"
#include "ops/algorithm/scans.hpp"
#include "ops/checks.hpp"

using namespace anyfire;
using namespace anyfire::api;
using ops::Reduction;

namespace {

/// What a caller asks for: a reduction, and perhaps a number to stand in for NaN.
struct Request {
    const char* function;
    Reduction reduction;
    std::optional<double> nanValue = std::nullopt;

    ops::Array input(af_array handle, std::string_view name) const {
        const ops::Array array = borrow(handle, name);
        return nanValue ? ops::replaceNaN(array, *nanValue) : array;
    }

    af_err along(af_array* out, af_array in, int dim) const {
        return guard(function,
                     [&] { give(out, ops::reduceAlong(reduction, input(in, "in"), dim)); });
    }

    af_err whole(af_array* out, af_array in) const {
        return guard(function, [&] { give(out, ops::reduceWhole(reduction, input(in, "in"))); });
    }

    af_err toHost(double* real, double* imag, af_array in) const {
        return guard(function,
                     [&] { giveNumber(real, imag, ops::reduceWhole(reduction, input(in, "in"))); });
    }

    af_err byKey(af_array* keysOut, af_array* valuesOut, af_array keys, af_array values,
                 int dim) const {
        return guard(function, [&] {
            const ops::Keyed runs =
                ops::reduceByKey(reduction, borrow(keys, "keys"), input(values, "vals"), dim);
            give({{keysOut, runs.keys}, {valuesOut, runs.values}});
        });
    }

    af_err indexed(af_array* out, af_array* idx, af_array in, int dim) const {
        return guard(function, [&] {
            const ops::Found found =
                ops::findExtreme(reduction, input(in, "in"), ops::checkedDim(dim));
            give({{out, found.values}, {idx, found.places}});
        });
    }

    af_err indexedToHost(double* real, double* imag, unsigned* idx, af_array in) const {
        return guard(function, [&] {
            requireNotNull("idx", idx);
            const ops::Found found =
                ops::findExtreme(reduction, input(in, "in"), ops::DimSpan::all());
            ops::evaluate(std::array{found.values, found.places});
            giveNumber(real, imag, found.values);
            ops::download(found.places, idx);
        });
    }
};

}  // namespace

#define DEFINE_REDUCTION(name, reduction)                                                          \
    af_err af_##name(af_array* out, af_array in, int dim) {                                        \
        return Request{__func__, Reduction::reduction}.along(out, in, dim);                        \
    }                                                                                              \
    af_err af_##name##_all_array(af_array* out, af_array in) {                                     \
        return Request{__func__, Reduction::reduction}.whole(out, in);                             \
    }                                                                                              \
    af_err af_##name##_all(double* real, double* imag, af_array in) {                              \
        return Request{__func__, Reduction::reduction}.toHost(real, imag, in);                     \
    }                                                                                              \
    af_err af_##name##_by_key(af_array* keys_out, af_array* vals_out, af_array keys,               \
                              af_array vals, int dim) {                                            \
        return Request{__func__, Reduction::reduction}.byKey(keys_out, vals_out, keys, vals, dim); \
    }

DEFINE_REDUCTION(sum, sum)
DEFINE_REDUCTION(product, product)
DEFINE_REDUCTION(min, min)
DEFINE_REDUCTION(max, max)
DEFINE_REDUCTION(count, count)
DEFINE_REDUCTION(any_true, anyTrue)
DEFINE_REDUCTION(all_true, allTrue)

#define DEFINE_NAN_REPLACING(name)                                                              \
    af_err af_##name##_nan(af_array* out, af_array in, int dim, double nanval) {                \
        return Request{__func__, Reduction::name, nanval}.along(out, in, dim);                  \
    }                                                                                           \
    af_err af_##name##_nan_all_array(af_array* out, af_array in, double nanval) {               \
        return Request{__func__, Reduction::name, nanval}.whole(out, in);                       \
    }                                                                                           \
    af_err af_##name##_nan_all(double* real, double* imag, af_array in, double nanval) {        \
        return Request{__func__, Reduction::name, nanval}.toHost(real, imag, in);               \
    }                                                                                           \
    af_err af_##name##_by_key_nan(af_array* keys_out, af_array* vals_out, af_array keys,        \
                                  af_array vals, int dim, double nanval) {                      \
        return Request{__func__, Reduction::name, nanval}.byKey(keys_out, vals_out, keys, vals, \
                                                                dim);                           \
    }

DEFINE_NAN_REPLACING(sum)
DEFINE_NAN_REPLACING(product)

af_err af_imin(af_array* out, af_array* idx, af_array in, int dim) {
    return Request{__func__, Reduction::min}.indexed(out, idx, in, dim);
}

af_err af_imax(af_array* out, af_array* idx, af_array in, int dim) {
    return Request{__func__, Reduction::max}.indexed(out, idx, in, dim);
}

af_err af_imin_all(double* real, double* imag, unsigned* idx, af_array in) {
    return Request{__func__, Reduction::min}.indexedToHost(real, imag, idx, in);
}

af_err af_imax_all(double* real, double* imag, unsigned* idx, af_array in) {
    return Request{__func__, Reduction::max}.indexedToHost(real, imag, idx, in);
}

af_err af_max_ragged(af_array* out, af_array* idx, af_array in, af_array lengths, int dim) {
    return guard(__func__, [&] {
        const ops::Found found =
            ops::findRaggedMax(borrow(in, "in"), borrow(lengths, "lengths"), dim);
        give({{out, found.values}, {idx, found.places}});
    });
}
