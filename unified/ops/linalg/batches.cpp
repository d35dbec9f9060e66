#include "ops/linalg/batches.hpp"

#include <utility>

namespace anyfire::ops {
namespace {

bool continues(const BatchRun& run, const Triple& step) {
    for (size_t operand = 0; operand < step.size(); ++operand) {
        if (step[operand] != run.step[operand] * run.count) {
            return false;
        }
    }
    return true;
}

}  // namespace

Batches::Batches(const Dims& dims, int first, const std::array<Strides, 3>& strides) {
    size_t used = 0;
    for (int dim = first; dim < maxDims; ++dim) {
        if (dims[dim] == 1) {
            continue;
        }
        const Triple step{strides[0][dim], strides[1][dim], strides[2][dim]};
        if (used > 0 && continues(runs_[used - 1], step)) {
            runs_[used - 1].count *= dims[dim];
        } else {
            runs_[used++] = {dims[dim], step};
        }
    }
    for (size_t other = 1; other < used; ++other) {
        if (runs_[other].count > runs_[0].count) {
            std::swap(runs_[0], runs_[other]);
        }
    }
}

Triple Batches::offsetsAt(int64_t inner, int64_t outer) const {
    Triple offsets{};
    for (size_t operand = 0; operand < offsets.size(); ++operand) {
        offsets[operand] = inner * runs_[1].step[operand] + outer * runs_[2].step[operand];
    }
    return offsets;
}

Strides repeatingStrides(const Dims& dims, Strides strides) {
    for (int dim = 0; dim < maxDims; ++dim) {
        if (dims[dim] == 1) {
            strides[dim] = 0;
        }
    }
    return strides;
}

Dims withBatchesOf(Dims dims, int first, const Dims& left, const Dims& right, af_err code) {
    for (int dim = first; dim < maxDims; ++dim) {
        if (left[dim] != right[dim] && left[dim] != 1 && right[dim] != 1) {
            fail(code, text("the batches of {} and {} differ along dim {}", toString(left),
                            toString(right), dim));
        }
        dims[dim] = left[dim] == 1 ? right[dim] : left[dim];
    }
    return dims;
}

}  // namespace anyfire::ops
