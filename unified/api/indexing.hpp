// Indexing as the C++ API needs it. Unlike the C functions, these take b8 masks as index arrays.
// With a count of 1, the index runs over the array in dense order.
#pragma once

#include <af/defines.h>

struct af_index_t;

namespace anyfire::api {

af_err readIndexed(af_array* out, af_array in, int count, const af_index_t* indices);

/// Changes the handle `target` itself, and none of its copies; on failure it stays as it was. With
/// `spread`, `values` is broadcast to the selection.
af_err assignIndexed(af_array target, int count, const af_index_t* indices, af_array values,
                     bool spread);

/// The shape that readIndexed() would give.
af_err indexedDims(dim_t out[4], af_array in, int count, const af_index_t* indices);

}  // namespace anyfire::api
