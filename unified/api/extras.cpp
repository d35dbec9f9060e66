#include <anyfire/extras.h>

#include "api/handles.hpp"
#include "ops/algorithm/polygamma.hpp"
#include "ops/algorithm/scatter_add.hpp"

using namespace anyfire;
using namespace anyfire::api;

af_err anyfire_scatter_add(af_array* out, af_array base, af_array indices, af_array values,
                           int dim) {
    return guard(__func__, [&] {
        give(out, ops::scatterAdd(borrow(base, "base"), borrow(indices, "indices"),
                                  borrow(values, "values"), dim));
    });
}

af_err anyfire_digamma(af_array* out, af_array in) {
    return guard(__func__, [&] { give(out, ops::polygamma(0, borrow(in, "in"))); });
}

af_err anyfire_polygamma(af_array* out, int order, af_array in) {
    return guard(__func__, [&] { give(out, ops::polygamma(order, borrow(in, "in"))); });
}
