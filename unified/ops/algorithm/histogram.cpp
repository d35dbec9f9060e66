#include "ops/algorithm/histogram.hpp"

#include "ops/checks.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// A floating type that tells the array's values apart.
Type binningType(const Array& array) {
    const bool needsDouble = array.type() != f32 && sizeOf(array.type()) >= sizeof(float);
    return needsDouble && array.device().hasF64() ? f64 : f32;
}

}  // namespace

Array histogram(const Array& array, int64_t bins, double low, double high) {
    requireOrdered("in", array);
    requireInRange("bins", bins, 1, UINT32_MAX);
    if (array.isEmpty()) {
        return allocate(Dims(0), u32);
    }
    const double width = (high - low) / static_cast<double>(bins);
    // The cast saturates, and gives 0 for NaN.
    const Array unbounded = cast((cast(array, binningType(array)) - low) / width, indexType(bins));

    const Type counter = array.dims().elements(0, 2) > UINT32_MAX ? u64 : u32;
    Array counts = copy(constant(0, Dims(bins, 1, array.dims(2), array.dims(3)), counter));
    Picks picks;
    picks[0].index = clamp(unbounded, 0, static_cast<double>(bins - 1));
    picks[1].step = 0;
    scatter(counts, array.dims(), picks, scalarLike(counts, 1), {}, AFP_SUM);
    return counts;
}

}  // namespace anyfire::ops
