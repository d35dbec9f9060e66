#include "api/indexing.hpp"

#include <af/index.h>

#include <algorithm>
#include <span>

#include "api/handle_table.hpp"
#include "api/small_readers.hpp"
#include "api/writes.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/indexing.hpp"
#include "runtime/selection.hpp"

namespace anyfire::api {
namespace {

using ops::Array;
using Indices = std::span<const af_index_t>;

enum class Masks { refused, allowed };

Indices indicesFrom(int64_t count, const af_index_t* indices) {
    requireInRange("ndims", count, 1, maxDims);
    requireNotNull("indices", indices);
    return {indices, static_cast<size_t>(count)};
}

af_index_t indexOf(const af_seq& sequence, bool isBatch = false) {
    af_index_t index{};
    index.idx.seq = sequence;
    index.isSeq = true;
    index.isBatch = isBatch;
    return index;
}

/// A caller's sequences as indices.
class Sequences {
  public:
    Sequences(unsigned count, const af_seq* sequences) : count_(count) {
        requireInRange("ndims", count, 1, maxDims);
        requireNotNull("indices", sequences);
        std::transform(sequences, sequences + count, indices_.begin(),
                       [](const af_seq& sequence) { return indexOf(sequence); });
    }

    Indices indices() const { return {indices_.data(), count_}; }

  private:
    std::array<af_index_t, maxDims> indices_{};
    size_t count_;
};

/// The shape that the indices refer to.
Dims indexedShape(const Dims& dims, Indices indices) {
    return indices.size() == 1 ? Dims(dims.elements()) : dims;
}

/// An empty array has nothing to misread, and ArrayFire lets any sequence index it.
ops::Range resolveInEmpty(const af_seq& sequence, int64_t extent) {
    try {
        return ops::resolve(sequence, extent);
    } catch (const Error&) {
        return {0, 0, 1};
    }
}

/// Dims past the last index give their first slice, or all of themselves if `restIsWhole`.
ops::Selection selectionOf(const Dims& dims, Indices indices, Masks masks, bool restIsWhole) {
    ops::Selection selection = ops::selectAll(restIsWhole ? dims : Dims(1));
    for (int dim = 0; dim < static_cast<int>(indices.size()); ++dim) {
        const af_index_t& index = indices[dim];
        if (index.isSeq) {
            selection[dim].range = dims.elements() > 0 ? ops::resolve(index.idx.seq, dims[dim])
                                                       : resolveInEmpty(index.idx.seq, dims[dim]);
            continue;
        }
        const Array array = borrow(index.idx.arr, "indices");
        const bool isMask = array.type() == b8 && masks == Masks::allowed;
        selection[dim].positions = isMask ? ops::positionsOf(array) : ops::requirePositions(array);
    }
    return selection;
}

ops::Selection selectionToRead(const Dims& dims, Indices indices, Masks masks) {
    const bool hasArray = std::any_of(indices.begin(), indices.end(),
                                      [](const af_index_t& index) { return !index.isSeq; });
    return selectionOf(dims, indices, masks, hasArray);
}

/// A mask with one flag for each element of the array, which then needs no list of positions.
struct WholeMask {
    Array flags;  // in the array's shape; null if the indices are anything else
    int dim = 0;  // along which the selection lies
};

WholeMask wholeMaskOf(const Dims& dims, Indices indices) {
    const Dims shape = indexedShape(dims, indices);
    WholeMask mask;
    for (int dim = 0; dim < static_cast<int>(indices.size()); ++dim) {
        const af_index_t& index = indices[dim];
        if (index.isSeq) {
            if (shape[dim] != 1 || resolveInEmpty(index.idx.seq, 1).count != 1) {
                return {};
            }
            continue;
        }
        const Description flags = describe(index.idx.arr, "indices");
        if (mask.flags || flags.type != b8 || flags.dims.elements() != shape.elements() ||
            shape[dim] != shape.elements()) {
            return {};
        }
        mask = {ops::reshape(borrow(index.idx.arr, "indices"), dims), dim};
    }
    return mask;
}

void read(af_array* out, af_array in, Indices indices, Masks masks) {
    Array array = borrow(in, "in");
    if (masks == Masks::allowed) {
        if (const WholeMask mask = wholeMaskOf(array.dims(), indices); mask.flags) {
            const Array kept = ops::compact(array, mask.flags);
            give(out, ops::reshape(kept, Dims(1).with(mask.dim, kept.elements())));
            return;
        }
    }
    const Dims shape = indexedShape(array.dims(), indices);
    const ops::Selection selection = selectionToRead(shape, indices, masks);
    const bool isLinear = shape != array.dims();
    giveSharing(out, in,
                isLinear ? ops::readInDenseOrder(array, selection[0])
                         : ops::readSelection(array, selection),
                true);
}

/// A checked assignment, which can then be carried out on the target or on a copy of its handle.
class Assignment {
  public:
    Assignment(af_array target, Indices indices, af_array values, Masks masks, bool spread)
        : target_(describe(target, "lhs")),
          shape_(indexedShape(target_.dims, indices)),
          values_(borrow(values, "rhs")) {
        if (values_.isEmpty() || target_.dims.elements() == 0) {
            return;
        }
        selection_ = selectionOf(shape_, indices, masks, false);
        const Dims selected = ops::dimsOf(selection_);
        values_ =
            ops::fitValues(values_, selected, target_.type, ops::isRegular(selection_), spread);
        changesAnything_ = selected.elements() > 0;
    }

    void run(af_array target, Copies copies) {
        if (!changesAnything_) {
            return;
        }
        if (copies == Copies::seeTheWrite || !isShared(target)) {
            makeIndependentOf(target);
        }
        writeInto(target, copies, [&](const Array& array) {
            if (shape_ == array.dims() || array.storage().isDense(array.dims())) {
                ops::writeSelection(ops::reshape(array, shape_), selection_, values_);
                return;
            }
            // No strides run over a block of a matrix in dense order.
            const Array line = ops::copy(ops::reshape(array, shape_));
            ops::writeSelection(line, selection_, values_);
            ops::write(array, ops::reshape(line, array.dims()));
        });
    }

  private:
    void makeIndependentOf(af_array target) {
        ops::evaluate(borrowInPlace(target, "lhs"));
        values_ = independentOf(target, std::move(values_));
        for (ops::Selector& selector : selection_) {
            if (selector.positions) {
                selector.positions = independentOf(target, std::move(selector.positions));
            }
        }
    }

    Description target_;
    Dims shape_;
    Array values_;
    ops::Selection selection_;
    bool changesAnything_ = false;
};

/// Writes happen on the target's own device, to which the other operands are brought.
runtime::Device& deviceOf(af_array target) { return borrowInPlace(target, "lhs").device(); }

void assign(af_array* out, af_array lhs, Indices indices, af_array rhs) {
    requireNotNull("out", out);
    const runtime::DeviceScope scope(deviceOf(lhs));
    Assignment assignment(lhs, indices, rhs, Masks::refused, false);
    if (*out == lhs) {
        assignment.run(lhs, Copies::seeTheWrite);
    } else if (!isShared(lhs)) {
        assignment.run(lhs, Copies::keepOldValues);
        giveCopyOf(out, lhs, "lhs");
    } else {
        af_array copy = nullptr;
        giveCopyOf(&copy, lhs, "lhs");
        try {
            assignment.run(copy, Copies::keepOldValues);
        } catch (...) {
            releaseHandle(copy, "out");
            throw;
        }
        *out = copy;
    }
}

bool fillWhereMasked(af_array target, Indices indices, af_array values) {
    if (describe(values, "rhs").dims.elements() != 1) {
        return false;
    }
    const Array old = borrow(target, "lhs");
    const WholeMask mask = wholeMaskOf(old.dims(), indices);
    if (mask.flags) {
        const Array value = ops::fitValues(borrow(values, "rhs"), Dims(1), old.type(), false, true);
        rebind(target, ops::select(mask.flags, value, old));
    }
    return static_cast<bool>(mask.flags);
}

af_index_t& indexerAt(af_index_t* indexers, dim_t dim) {
    requireNotNull("indexers", indexers);
    return indexers[ops::checkedDim(dim)];
}

}  // namespace

af_err readIndexed(af_array* out, af_array in, int count, const af_index_t* indices) {
    return guard("af::array::operator()",
                 [&] { read(out, in, indicesFrom(count, indices), Masks::allowed); });
}

af_err assignIndexed(af_array target, int count, const af_index_t* indices, af_array values,
                     bool spread) {
    return guard("af::array::operator()", [&] {
        const Indices all = indicesFrom(count, indices);
        const runtime::DeviceScope scope(deviceOf(target));
        if (!fillWhereMasked(target, all, values)) {
            releaseSmallReaders(target, values);
            Assignment(target, all, values, Masks::allowed, spread)
                .run(target, Copies::keepOldValues);
        }
    });
}

af_err indexedDims(dim_t out[4], af_array in, int count, const af_index_t* indices) {
    return guard("af::array::operator()", [&] {
        const Indices all = indicesFrom(count, indices);
        const Dims shape = indexedShape(describe(in, "in").dims, all);
        const Dims selected = ops::dimsOf(selectionToRead(shape, all, Masks::allowed));
        for (int dim = 0; dim < maxDims; ++dim) {
            out[dim] = shape[dim] == 0 ? 0 : selected[dim];
        }
    });
}

}  // namespace anyfire::api

using namespace anyfire;
using namespace anyfire::api;

af_err af_index(af_array* out, af_array in, unsigned ndims, const af_seq* indices) {
    return guard(__func__,
                 [&] { read(out, in, Sequences(ndims, indices).indices(), Masks::refused); });
}

af_err af_index_gen(af_array* out, af_array in, dim_t ndims, const af_index_t* indices) {
    return guard(__func__, [&] { read(out, in, indicesFrom(ndims, indices), Masks::refused); });
}

af_err af_lookup(af_array* out, af_array in, af_array indices, unsigned dim) {
    return guard(__func__, [&] {
        give(out, ops::lookup(borrow(in, "in"), borrow(indices, "indices"), ops::checkedDim(dim)));
    });
}

af_err af_assign_seq(af_array* out, af_array lhs, unsigned ndims, const af_seq* indices,
                     af_array rhs) {
    return guard(__func__, [&] { assign(out, lhs, Sequences(ndims, indices).indices(), rhs); });
}

af_err af_assign_gen(af_array* out, af_array lhs, dim_t ndims, const af_index_t* indices,
                     af_array rhs) {
    return guard(__func__, [&] { assign(out, lhs, indicesFrom(ndims, indices), rhs); });
}

af_seq af_make_seq(double begin, double end, double step) { return {begin, end, step}; }

af_err af_create_indexers(af_index_t** indexers) {
    return guard(__func__, [&] {
        requireNotNull("indexers", indexers);
        *indexers = new af_index_t[maxDims];
        std::fill_n(*indexers, maxDims, indexOf(af_span));
    });
}

af_err af_release_indexers(af_index_t* indexers) {
    delete[] indexers;
    return AF_SUCCESS;
}

af_err af_set_array_indexer(af_index_t* indexers, af_array idx, dim_t dim) {
    return guard(__func__, [&] {
        describe(idx, "idx");
        indexerAt(indexers, dim) = af_index_t{{idx}, false, false};
    });
}

af_err af_set_seq_indexer(af_index_t* indexers, const af_seq* idx, dim_t dim, bool is_batch) {
    return guard(__func__, [&] {
        requireNotNull("idx", idx);
        indexerAt(indexers, dim) = indexOf(*idx, is_batch);
    });
}

af_err af_set_seq_param_indexer(af_index_t* indexers, double begin, double end, double step,
                                dim_t dim, bool is_batch) {
    return guard(__func__, [&] {
        indexerAt(indexers, dim) = indexOf({begin, end, step}, is_batch);
    });
}
