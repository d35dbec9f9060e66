#include "ops/primitives/nodes.hpp"

namespace anyfire::ops {
namespace {

using graph::Kind;
using graph::Layout;

/// A box of an array, in units of the strides it was cut from.
struct Box {
    Dims dims;
    Strides strides{};
    int64_t origin = 0;
};

Box boxOf(const Dims& dims, const Strides& strides, const Ranges& ranges) {
    Box box;
    for (int dim = 0; dim < maxDims; ++dim) {
        const Range& range = ranges[dim];
        const int64_t last = range.begin + (range.count - 1) * range.step;
        if (range.count < 0 || (range.count > 0 && (std::min(range.begin, last) < 0 ||
                                                    std::max(range.begin, last) >= dims[dim]))) {
            fail(AF_ERR_SIZE, text("dim {}: got elements {} to {}, wanted them within 0 to {}", dim,
                                   range.begin, last, dims[dim] - 1));
        }
        box.dims[dim] = range.count;
        box.strides[dim] = strides[dim] * range.step;
        box.origin += strides[dim] * range.begin;
    }
    return box;
}

}  // namespace

Ranges whole(const Dims& dims) {
    return {Range{0, dims[0]}, Range{0, dims[1]}, Range{0, dims[2]}, Range{0, dims[3]}};
}

Array view(const Array& array, const Dims& dims, const Layout& layout) {
    if (dims == array.dims() && layout.isIdentity()) {
        return array;
    }
    requireValid(dims);
    if (constantValue(array)) {
        return constantBits(array.device(), array.node()->bits, dims, array.type());
    }
    return Draft(Kind::view, array.type(), dims, array).layout(layout).finish();
}

Array reshape(const Array& array, const Dims& dims) {
    if (dims == array.dims()) {
        return array;
    }
    requireValid(dims);
    if (dims.elements() != array.elements()) {
        badArgument(AF_ERR_SIZE, "dims", toString(dims),
                    text("a shape with the array's {} elements", array.elements()));
    }
    if (!array.isEmpty() && array.isStored() && array.storage().isDense(array.dims())) {
        const Storage& storage = array.storage();
        return fromStorage({storage.buffer, storage.offset, dims.denseStrides()}, dims,
                           array.type());
    }
    return view(array, dims, Layout().then(dims.elements(), 1));
}

Array flat(const Array& array) { return reshape(array, Dims(array.elements())); }

Array layAlong(const Array& vector, int dim) {
    return reshape(vector, Dims(1).with(dim, vector.elements()));
}

Array broadcast(const Array& array, const Dims& dims) {
    if (dims == array.dims()) {
        return array;
    }
    requireStretches(array, dims);
    return view(array, dims, Layout::broadcast(array.dims(), dims));
}

Array slice(const Array& array, const Ranges& ranges) {
    const Box box = boxOf(array.dims(), array.dims().denseStrides(), ranges);
    return view(array, box.dims, Layout::strided(box.dims, box.strides, box.origin));
}

Array slice(const Array& array, int dim, const Range& range) {
    Ranges ranges = whole(array.dims());
    ranges[dim] = range;
    return slice(array, ranges);
}

Array storedSlice(const Array& array, const Ranges& ranges) {
    const Storage& parent = evaluate(array).storage();
    const Box box = boxOf(array.dims(), parent.strides, ranges);
    if (box.dims.elements() == 0) {
        return emptyArray(array.device(), box.dims, array.type());
    }
    return fromStorage({parent.buffer, parent.offset + box.origin, box.strides}, box.dims,
                       array.type());
}

Array reorder(const Array& array, const std::array<int, maxDims>& order) {
    const Strides sourceStrides = array.dims().denseStrides();
    Dims dims;
    Strides strides{};
    for (int dim = 0; dim < maxDims; ++dim) {
        dims[dim] = array.dims(order[dim]);
        strides[dim] = sourceStrides[order[dim]];
    }
    return view(array, dims, Layout::strided(dims, strides));
}

Array flip(const Array& array, int dim) {
    return slice(array, dim, Range{array.dims(dim) - 1, array.dims(dim), -1});
}

Array tile(const Array& array, const Dims& repeats) {
    requireValid(repeats);
    Dims dims;
    for (int dim = 0; dim < maxDims; ++dim) {
        if (__builtin_mul_overflow(array.dims(dim), repeats[dim], &dims[dim])) {
            badArgument(AF_ERR_SIZE, "repeats", toString(repeats), "at most 2^56 elements in all");
        }
    }
    requireValid(dims);
    const Strides strides = array.dims().denseStrides();
    Layout layout;
    for (int dim = 0; dim < maxDims; ++dim) {
        layout.then(array.dims(dim), strides[dim]).then(repeats[dim], 0);
    }
    return view(array, dims, layout);
}

Array shift(const Array& array, const Strides& amounts) {
    if (array.isEmpty()) {
        return array;
    }
    // Moving elements forward means reading from further back.
    Layout advance;
    advance.rank = maxDims;
    for (int dim = 0; dim < maxDims; ++dim) {
        const int64_t extent = array.dims(dim);
        advance.stride[dim] = (extent - amounts[dim] % extent) % extent;
    }
    if (advance.stride == graph::AxisArray{}) {
        return array;
    }
    return Draft(Kind::rotate, array.type(), array.dims(), array).layout(advance).finish();
}

}  // namespace anyfire::ops
