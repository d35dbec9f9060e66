#include "common/dims.hpp"

#include <algorithm>

#include "common/error.hpp"

namespace anyfire {

bool Dims::isLine() const { return std::count(extents_.begin(), extents_.end(), 1) >= maxDims - 1; }

int Dims::rank() const {
    if (elements() == 0) {
        return 0;
    }
    int rank = maxDims;
    while (rank > 1 && extents_[rank - 1] == 1) {
        --rank;
    }
    return rank;
}

Reach reachOf(const Dims& dims, const Strides& strides) {
    Reach reach;
    for (int dim = 0; dim < maxDims; ++dim) {
        (strides[dim] < 0 ? reach.lowest : reach.highest) += strides[dim] * (dims[dim] - 1);
    }
    return reach;
}

std::string toString(const Dims& dims) {
    return text("{}x{}x{}x{}", dims[0], dims[1], dims[2], dims[3]);
}

void requireValid(const Dims& dims) {
    int64_t product = 1;
    for (int dim = 0; dim < maxDims; ++dim) {
        // An empty dim counts as 1, since strides multiply the others all the same.
        const bool overflows =
            __builtin_mul_overflow(product, std::max<int64_t>(dims[dim], 1), &product);
        if (dims[dim] < 0 || overflows || product > maxElements) {
            badArgument(AF_ERR_SIZE, "dims", toString(dims),
                        "no negative extent and at most 2^56 elements");
        }
    }
}

Dims broadcastDims(const Dims& left, const Dims& right) {
    if (left == right) {
        return left;
    }
    Dims both = left;
    for (int dim = 0; dim < maxDims; ++dim) {
        if (left[dim] == 1) {
            both[dim] = right[dim];
        } else if (right[dim] != 1 && right[dim] != left[dim]) {
            fail(AF_ERR_SIZE, text("operands: got {} and {}, wanted dim {} to be equal or 1 in one",
                                   toString(left), toString(right), dim));
        }
    }
    requireValid(both);
    return both;
}

}  // namespace anyfire
