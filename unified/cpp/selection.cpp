#include "cpp/selection.hpp"

#include <af/data.h>

namespace anyfire::cpp {
namespace {

constexpr int lastDim = AF_MAX_DIMS - 1;

af::array swapWithLast(const af::array& in, int dim) {
    unsigned order[] = {0, 1, 2, 3};
    std::swap(order[dim], order[lastDim]);
    return af::reorder(in, order[0], order[1], order[2], order[3]);
}

}  // namespace

Selection::Selection(af::array& root, Indices indices, bool linear)
    : root_(&root), indices_(std::move(indices)), linear_(linear) {}

Selection::Selection(const Selection& outer, Indices indices)
    : root_(outer.root_),
      outer_(std::make_shared<Selection>(outer)),
      indices_(std::move(indices)) {}

std::array<af_index_t, AF_MAX_DIMS> Selection::rawIndices() const {
    return {indices_[0].get(), indices_[1].get(), indices_[2].get(), indices_[3].get()};
}

int Selection::loopDim() const {
    for (int dim = 0; dim < indexCount(); ++dim) {
        if (indices_[dim].get().isBatch) {
            return dim;
        }
    }
    return -1;
}

af::dim4 Selection::shapeWithin(const af::array& parent) const {
    af::dim4 shape = linear_ ? af::dim4(parent.elements()) : parent.dims();
    if (shape.elements() == 0) {
        return shape;
    }
    for (int dim = 0; dim < indexCount(); ++dim) {
        const af_index_t& index = indices_[dim].get();
        shape[dim] = index.isSeq ? af::calcDim(index.idx.seq, shape[dim])
                                 : ask(af_get_elements, index.idx.arr);
    }
    return shape;
}

af::array Selection::read() const {
    const af::array part = outer_ ? outer_->read() : af::array();
    af::array values =
        make(af_index_gen, outer_ ? part : *root_, indexCount(), rawIndices().data());
    if (const int dim = loopDim(); dim >= 0) {
        return swapWithLast(values, dim);
    }
    return values;
}

af::array Selection::fromLoopLayout(const af::array& values, const af::array& parent) const {
    const int dim = loopDim();
    const af::dim4 target = shapeWithin(parent);
    const af::dim4 given = values.dims();

    af::dim4 oneIteration = target;
    af::dim4 iterations(1);
    std::swap(oneIteration[dim], iterations[dim]);
    if (given == oneIteration) {
        return af::tile(values, iterations);
    }
    // Values indexed by a sequence derived from the loop's, such as i + 1, are in place already.
    if (given == target && target[dim] != target[lastDim]) {
        return values;
    }
    return swapWithLast(values, dim);
}

void Selection::assign(af::array& parent, const af::array& values) const {
    parent = make(af_assign_gen, parent, indexCount(), rawIndices().data(), values);
}

template <typename Change>
void Selection::modify(Change change) const {
    if (!outer_) {
        change(*root_);
        return;
    }
    af::array part = outer_->read().copy();
    change(part);
    outer_->write(part);
}

void Selection::write(const af::array& values) const {
    modify([&](af::array& parent) {
        if (loopDim() >= 0) {
            assign(parent, fromLoopLayout(values, parent));
        } else {
            assign(parent, values);
        }
    });
}

void Selection::fill(const Scalar& value) const {
    modify(
        [&](af::array& parent) { assign(parent, value.fill(shapeWithin(parent), parent.type())); });
}

}  // namespace anyfire::cpp
