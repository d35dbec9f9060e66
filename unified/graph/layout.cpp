#include "graph/layout.hpp"

#include <cstdlib>

namespace anyfire::graph {
namespace {

/// The digits of a map's numbers, each as a function of the nest's coordinates.
struct Digits {
    AxisArray start{};
    std::array<AxisArray, maxAxes> step{};  // by digit, then axis
    bool valid = true;
    std::optional<Split> split;
};

/// The split that stops an axis from running over the top of a digit, if there is one.
std::optional<Split> splitToFit(const Nest& nest, const IndexMap& map, const AxisArray& steps,
                                int64_t digitExtent) {
    for (int axis = 0; axis < nest.count; ++axis) {
        const int64_t step = std::abs(steps[axis]);
        if (step == 0 || digitExtent % step != 0 || map.rotation[axis] != 0) {
            continue;
        }
        const int64_t low = digitExtent / step;
        if (low < nest.extent[axis] && nest.extent[axis] % low == 0) {
            return Split{axis, low};
        }
    }
    return std::nullopt;
}

/// Valid only if no point of the nest carries from one digit into the next.
Digits digitsOf(const Nest& nest, const IndexMap& map, const AxisArray& extents, int count) {
    Digits digits;
    int64_t weight = 1;
    for (int digit = 0; digit < count; ++digit) {
        const int64_t extent = extents[digit];
        digits.start[digit] = map.origin / weight % extent;
        int64_t lowest = digits.start[digit];
        int64_t highest = lowest;
        for (int axis = 0; axis < nest.count; ++axis) {
            const int64_t step = map.stride[axis] / weight % extent;
            digits.step[digit][axis] = step;
            (step < 0 ? lowest : highest) += step * (nest.extent[axis] - 1);
        }
        if (lowest < 0 || highest >= extent) {
            digits.valid = false;
            digits.split = splitToFit(nest, map, digits.step[digit], extent);
            break;
        }
        weight *= extent;
    }
    return digits;
}

Composition rotateOneDim(const Nest& nest, IndexMap map, const Dims& dims, int dim,
                         int64_t amount) {
    const int64_t inner = dims.elements(0, dim);
    const int64_t extent = dims[dim];
    const Digits digits = digitsOf(nest, map, {inner, extent, dims.elements(dim + 1, maxDims)}, 3);
    if (!digits.valid) {
        return {std::nullopt, digits.split};
    }
    for (int axis = 0; axis < nest.count; ++axis) {
        const int64_t step = digits.step[1][axis];
        if (step == 0) {
            continue;
        }
        // An axis that walks all of the dim leaves no room in it for another.
        if (nest.extent[axis] != extent || map.stride[axis] != step * inner) {
            return {};
        }
        map.rotation[axis] = (map.rotation[axis] + extent + step * amount) % extent;
        return {map};
    }
    const int64_t fixed = digits.start[1];
    map.origin += ((fixed + amount) % extent - fixed) * inner;
    return {map};
}

}  // namespace

Layout Layout::strided(const Dims& dims, const Strides& strides, int64_t origin) {
    Layout layout;
    layout.origin = origin;
    for (int dim = 0; dim < maxDims; ++dim) {
        layout.then(dims[dim], strides[dim]);
    }
    return layout;
}

Layout Layout::broadcast(const Dims& from, const Dims& to) {
    Strides strides = from.denseStrides();
    for (int dim = 0; dim < maxDims; ++dim) {
        if (from[dim] == 1) {
            strides[dim] = 0;
        }
    }
    return strided(to, strides);
}

Layout& Layout::then(int64_t nextExtent, int64_t nextStride) {
    if (nextExtent == 1) {
        return *this;
    }
    if (rank > 0 && nextStride == stride[rank - 1] * extent[rank - 1]) {
        extent[rank - 1] *= nextExtent;
        return *this;
    }
    extent.at(rank) = nextExtent;
    stride.at(rank) = nextStride;
    ++rank;
    return *this;
}

IndexMap IndexMap::dense(const Nest& nest) {
    IndexMap map;
    int64_t stride = 1;
    for (int axis = 0; axis < nest.count; ++axis) {
        map.stride[axis] = nest.extent[axis] > 1 ? stride : 0;
        stride *= nest.extent[axis];
    }
    return map;
}

Composition compose(const Nest& nest, const IndexMap& map, const Layout& layout) {
    const Digits digits = digitsOf(nest, map, layout.extent, layout.rank);
    if (!digits.valid) {
        return {std::nullopt, digits.split};
    }
    IndexMap result;
    result.origin = layout.origin;
    for (int digit = 0; digit < layout.rank; ++digit) {
        result.origin += digits.start[digit] * layout.stride[digit];
        for (int axis = 0; axis < nest.count; ++axis) {
            result.stride[axis] += digits.step[digit][axis] * layout.stride[digit];
        }
    }
    for (int axis = 0; axis < nest.count; ++axis) {
        result.rotation[axis] = result.stride[axis] != 0 ? map.rotation[axis] : 0;
    }
    return {result};
}

Composition composeRotation(const Nest& nest, const IndexMap& map, const Dims& dims,
                            const AxisArray& amounts) {
    Composition result{map};
    for (int dim = 0; dim < maxDims && result.map; ++dim) {
        if (amounts[dim] != 0) {
            result = rotateOneDim(nest, *result.map, dims, dim, amounts[dim]);
        }
    }
    return result;
}

}  // namespace anyfire::graph
