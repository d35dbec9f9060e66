#include "cpp/selection.hpp"

#include <af/data.h>

#include "api/indexing.hpp"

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

Selection::Selection(const Selection& outer, Indices indices) : Selection(outer) {
    if (!outer.leavesRoomFor(indices)) {
        outer_ = std::make_shared<Selection>(outer);
        indices_ = std::move(indices);
        linear_ = false;
        return;
    }
    // One selection, as in a.col(0).row(i), is written without copying the outer part.
    for (int dim = 0; dim < AF_MAX_DIMS; ++dim) {
        if (!indices[dim].isspan()) {
            indices_[dim] = indices[dim];
        }
    }
}

bool Selection::leavesRoomFor(const Indices& inner) const {
    for (int dim = 0; dim < AF_MAX_DIMS; ++dim) {
        if (!inner[dim].isspan() && !indices_[dim].isspan()) {
            return false;
        }
    }
    return !linear_ && loopDim() < 0;
}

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

af::array Selection::read() const {
    const af::array part = outer_ ? outer_->read() : af::array();
    af::array values =
        make(api::readIndexed, outer_ ? part : *root_, indexCount(), rawIndices().data());
    if (const int dim = loopDim(); dim >= 0) {
        return swapWithLast(values, dim);
    }
    return values;
}

void Selection::assign(af::array& parent, const af::array& values, Fit fit) const {
    call(api::assignIndexed, parent, indexCount(), rawIndices().data(), values,
         fit == Fit::Broadcast);
}

void Selection::assignInLoop(af::array& parent, const af::array& values, int dim) const {
    af::dim4 target;
    call(api::indexedDims, target.get(), parent, indexCount(), rawIndices().data());
    af::dim4 oneIteration = target;
    oneIteration[dim] = 1;

    const af::dim4 given = values.dims();
    if (given == oneIteration) {
        assign(parent, values, Fit::Broadcast);
    } else if (given == target && target[dim] != target[lastDim]) {
        // Values read through a sequence derived from the loop's, such as i + 1, were never moved.
        assign(parent, values, Fit::Exact);
    } else {
        assign(parent, swapWithLast(values, dim), Fit::Exact);
    }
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
        if (const int dim = loopDim(); dim >= 0) {
            assignInLoop(parent, values, dim);
        } else {
            assign(parent, values, Fit::Exact);
        }
    });
}

void Selection::fill(const Scalar& value) const {
    modify([&](af::array& parent) { assign(parent, value.single(parent.type()), Fit::Broadcast); });
}

}  // namespace anyfire::cpp
