#include "api/reference.hpp"

#include "common/spin_lock.hpp"
#include "ops/indexing.hpp"
#include "ops/primitives/primitives.hpp"

namespace anyfire::api {
namespace {

/// A copy in a new buffer with the same strides, so that windows onto it stay valid.
ops::Array cloneWithLayout(const ops::Array& array) {
    const ops::Storage& storage = array.storage();
    const auto [lowest, highest] = reachOf(array.dims(), storage.strides);
    const Dims span(highest - lowest + 1);
    const ops::Array raw = ops::copy(ops::fromStorage(
        {storage.buffer, storage.offset + lowest, span.denseStrides()}, span, array.type()));
    return ops::fromStorage({raw.storage().buffer, -lowest, storage.strides}, array.dims(),
                            array.type());
}

}  // namespace

struct Reference::Cell {
    explicit Cell(ops::Array array)
        : isSmallExpression(ops::readsFarMoreThanItself(array)), held(std::move(array)) {}

    ops::Array load() {
        const std::lock_guard guard(lock);
        return held.get();
    }

    const bool isSmallExpression;
    ops::HeldArray held;
    SpinLock lock;       // around each use of `held`
    std::mutex writing;  // around a whole write
};

Reference::Reference(ops::Array array) : cell_(std::make_shared<Cell>(std::move(array))) {}

Reference::Reference(ops::SparseMatrix matrix)
    : sparse_(std::make_shared<const ops::SparseMatrix>(std::move(matrix))) {}

Description Reference::describe() const {
    if (sparse_) {
        return {sparse_->dims, sparse_->values.type(), &sparse_->values.device(), true};
    }
    const std::lock_guard guard(cell_->lock);
    const ops::Array& whole = cell_->held.get();
    return {window_ ? window_->dims : whole.dims(), whole.type(), &whole.device(), false};
}

ops::Array Reference::array() const {
    ops::Array whole = cell_->load();
    if (!window_) {
        return whole;
    }
    const ops::Storage& storage = whole.storage();
    graph::NodePtr known = window_->node.lock();
    if (known && known->storage().buffer == storage.buffer) {
        return ops::Array(std::move(known));
    }
    ops::Array view =
        ops::fromStorage({storage.buffer, storage.offset + window_->offset, window_->strides},
                         window_->dims, whole.type());
    window_->node = view.node();
    return view;
}

bool Reference::isSmallExpression() const { return cell_ && cell_->isSmallExpression; }

long Reference::otherReaders() const {
    const std::lock_guard guard(cell_->lock);
    const ops::Array& whole = cell_->held.get();
    if (!whole.isStored() || !whole.storage().buffer) {
        return 0;
    }
    return (whole.node().use_count() - 1) + (whole.storage().buffer.use_count() - 1);
}

std::optional<Reference> Reference::windowOnto(const ops::Array& derived, bool isPart) const {
    const ops::Array whole = cell_->load();
    if (derived.node() == whole.node() && !isPart) {
        Reference same = *this;
        same.window_.reset();
        return same;
    }
    if (!derived.isStored() || !whole.isStored() || derived.isEmpty() ||
        derived.type() != whole.type() || derived.storage().buffer != whole.storage().buffer) {
        return {};
    }
    Reference shared;
    shared.cell_ = cell_;
    shared.window_ = Window{derived.dims(),
                            derived.storage().offset - whole.storage().offset,
                            derived.storage().strides,
                            isPart,
                            {}};
    return shared;
}

std::unique_lock<std::mutex> Reference::makeWritable() const {
    std::unique_lock writing(cell_->writing);
    // Only a writer changes what the cell holds, so reading it needs no further lock.
    const ops::Array& whole = ops::evaluate(cell_->held.get());
    if (!whole.isEmpty() && !whole.isExposed() && !ops::isUnshared(whole)) {
        ops::Array other = cloneWithLayout(whole);
        const std::lock_guard guard(cell_->lock);
        other = cell_->held.exchange(std::move(other));
    }
    return writing;
}

}  // namespace anyfire::api
