#include <limits>

#include "ops/primitives/nodes.hpp"
#include "runtime/selection.hpp"

namespace anyfire::ops {
namespace {

using graph::Kind;

constexpr int64_t mostPositions = int64_t{1} << 32;

Array identityOf(afp_combiner combiner, const Array& like, const Dims& dims) {
    const Type type = like.type();
    if (combiner == AFP_SUM || combiner == AFP_PRODUCT) {
        return constantOn(like.device(), combiner == AFP_SUM ? 0 : 1, dims, type);
    }
    const bool wantsHighest = combiner == AFP_MIN;
    if (isFloating(type) || type == b8) {
        const double lowest = type == b8 ? 0 : -std::numeric_limits<double>::infinity();
        return constantOn(like.device(),
                          wantsHighest ? std::numeric_limits<double>::infinity() : lowest, dims,
                          type);
    }
    const uint64_t signBit = isUnsigned(type) ? 0 : uint64_t{1} << (8 * sizeOf(type) - 1);
    return integerConstantOn(
        like.device(), static_cast<int64_t>(wantsHighest ? signBit - 1 : signBit), dims, type);
}

/// Whether to write the reduction out term by term, so that it fuses like elementwise work. That
/// makes a kernel for each length, which only pays for large work on short rows: where the terms
/// are a broadcast product, or each lies contiguous in memory.
bool isWorthFolding(const Array& array, const graph::Row& row) {
    constexpr int64_t largeWork = 1 << 16;
    constexpr int64_t longestOfProduct = 32;
    constexpr int64_t longestOfContiguous = 8;
    constexpr int64_t contiguousRun = 64;
    if (array.elements() < largeWork || row.length > longestOfProduct) {
        return false;
    }
    const graph::Weight weight =
        array.isStored() ? graph::Weight{1, 1, 0, array.elements()} : array.node()->weight;
    if (weight.nodes * row.length > AFP_MAX_VALUES / 2 ||
        weight.buffers * row.length > AFP_MAX_ACCESSES * 4 / 5) {
        return false;
    }
    const bool isBroadcastProduct = weight.buffers > 1 && array.elements() > weight.inputElements;
    return isBroadcastProduct || (row.length <= longestOfContiguous && row.inner >= contiguousRun);
}

void requireReal(const Array& array) {
    if (isComplex(array.type())) {
        badArgument(AF_ERR_TYPE, "in", nameOf(array.type()), "a real type");
    }
}

Array realTerms(const Array& array) {
    requireReal(array);
    return widened(array);
}

void requirePositionsFit(int64_t length) {
    if (length > mostPositions) {
        badArgument(AF_ERR_SIZE, "in", text("{} elements in a row", length),
                    "at most 2^32, since positions are u32");
    }
}

}  // namespace

Dims withoutRows(Dims dims, DimSpan along) {
    for (int dim = along.first; dim < along.last; ++dim) {
        dims[dim] = 1;
    }
    return dims;
}

graph::Row rowOf(const Dims& dims, DimSpan along) {
    return {dims.elements(0, along.first), dims.elements(along.first, along.last)};
}

Array reduce(afp_combiner combiner, const Array& array, DimSpan along) {
    const Dims dims = withoutRows(array.dims(), along);
    const graph::Row row = rowOf(array.dims(), along);
    const Array terms = realTerms(array);
    if (array.isEmpty()) {
        return identityOf(combiner, array, dims);
    }
    if (row.length == 1) {
        if (combiner == AFP_SUM || combiner == AFP_PRODUCT || !isFloating(array.type())) {
            return array;
        }
        return apply(combiner == AFP_MIN ? AFP_OP_min : AFP_OP_max, array,
                     identityOf(combiner, array, Dims(1)));
    }
    const Kind kind = isWorthFolding(terms, row) ? Kind::fold : Kind::reduce;
    return narrowed(Draft(kind, terms.type(), dims, terms).code(combiner).row(row).finish(),
                    array.type());
}

Array reducePosition(afp_combiner combiner, const Array& array, DimSpan along) {
    const Dims dims = withoutRows(array.dims(), along);
    const graph::Row row = rowOf(array.dims(), along);
    requirePositionsFit(row.length);
    if (row.length <= 1) {
        return constantOn(array.device(), 0, dims, u32);
    }
    return Draft(Kind::reducePosition, u32, dims, realTerms(array))
        .code(combiner)
        .row(row)
        .finish();
}

Array scan(afp_combiner combiner, const Array& array, DimSpan along, bool inclusive,
           const Array& starts) {
    const Array terms = realTerms(array);
    const Kind kind = inclusive ? Kind::scanInclusive : Kind::scanExclusive;
    const Array running = Draft(kind, terms.type(), array.dims(), terms,
                                starts ? broadcast(starts, array.dims()) : starts)
                              .code(combiner)
                              .row(rowOf(array.dims(), along))
                              .run();
    if (inclusive || terms.type() == array.type() || isFloating(array.type()) ||
        combiner == AFP_SUM || combiner == AFP_PRODUCT) {
        return narrowed(running, array.type());
    }
    // The wide type's extreme, which an exclusive scan starts from, would wrap.
    const Array extreme = realTerms(identityOf(combiner, array, Dims(1)));
    return narrowed(apply(combiner == AFP_MIN ? AFP_OP_min : AFP_OP_max, running, extreme),
                    array.type());
}

Array compact(const Array& values, const Array& flags) {
    runtime::Device& device = values.device();
    const Dims dims = broadcastDims(values.dims(), flags.dims());
    if (dims.elements() == 0) {
        return emptyArray(device, Dims(0), values.type());
    }
    const runtime::DeviceScope scope(device);
    const Array counter = allocate(Dims(1), s64);
    const Array roomy = Draft(Kind::compact, values.type(), dims, values, flags, counter)
                            .row(rowOf(dims, DimSpan::all()))
                            .run();
    int64_t count = 0;
    download(counter, &count);
    if (count == 0) {
        return emptyArray(device, Dims(0), values.type());
    }
    const Array result = fromStorage({roomy.storage().buffer, 0, Dims(count).denseStrides()},
                                     Dims(count), values.type());
    // The buffer has room for every element; moving out of it is cheap just when it is wasteful.
    constexpr int64_t mostWaste = 4;
    return count * mostWaste < dims.elements() ? copy(result) : result;
}

Sorted sortColumns(const Array& keys, bool descending, bool withPositions) {
    requireReal(keys);
    requirePositionsFit(withPositions ? keys.dims(0) : 0);
    runtime::Device& device = keys.device();
    if (device.plugin().sort == nullptr) {
        const Sorted onHost =
            sortColumns(copyTo(runtime::hostDevice(), keys), descending, withPositions);
        return {copyTo(device, onHost.keys),
                withPositions ? copyTo(device, onHost.positions) : Array()};
    }
    const runtime::DeviceScope scope(device);
    const Array source = dense(keys);
    Sorted sorted{allocate(keys.dims(), keys.type()),
                  withPositions ? allocate(keys.dims(), u32) : Array()};
    if (!keys.isEmpty()) {
        const afp_sort request{
            toPlugin(keys.type()),
            descending ? 1 : 0,
            keys.dims(0),
            keys.dims().elements(1, maxDims),
            source.storage().pointer(),
            sorted.keys.storage().pointer(),
            withPositions ? sorted.positions.storage().pointer() : afp_pointer{}};
        device.check(device.plugin().sort(device.handle(), &request));
    }
    return sorted;
}

}  // namespace anyfire::ops
