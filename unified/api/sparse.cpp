#include "api/sparse.hpp"

#include <af/sparse.h>

#include <vector>

#include "ops/elementwise.hpp"
#include "ops/sparse/arithmetic.hpp"
#include "ops/sparse/storage.hpp"
#include "runtime/selection.hpp"
#include "runtime/user_memory.hpp"

namespace anyfire::api {
namespace {

using ops::Array;
using ops::SparseMatrix;

/// A caller's memory as columns. Device memory is taken over, but only if the call succeeds.
class GivenColumns {
  public:
    explicit GivenColumns(af_source source) : source_(source) {}

    Array read(std::string_view name, const void* pointer, int64_t count, Type type) {
        requireNotNull(name, pointer);
        const Dims dims(count);
        if (source_ == afHost) {
            return ops::upload(pointer, dims, type);
        }
        const runtime::BufferPtr buffer = runtime::adopt(
            runtime::activeDevice(), const_cast<void*>(pointer), count * sizeOf(type));
        if (buffer->isForeign() && !runtime::isLocked(*buffer)) {
            runtime::lock(buffer);
            stillTheCallers_.push_back(buffer);
        }
        // A copy, since checked indices must not change afterwards.
        return ops::copy(ops::fromStorage({buffer, 0, dims.denseStrides()}, dims, type));
    }

    void takeOver() const {
        for (const runtime::BufferPtr& buffer : stillTheCallers_) {
            runtime::unlock(buffer);
        }
    }

  private:
    af_source source_;
    std::vector<runtime::BufferPtr> stillTheCallers_;
};

void giveSum(af_array* out, af_array lhs, af_array rhs, bool subtract) {
    if (!isSparse(rhs)) {
        const SparseMatrix left = borrowSparse(lhs, "lhs");
        const Array dense = borrow(rhs, "rhs");
        const Array right = ops::cast(dense, promote(dense.type(), left.values.type()));
        give(out, ops::sparseSum(left, subtract ? -right : right));
        return;
    }
    const SparseMatrix given = borrowSparse(rhs, "rhs");
    const SparseMatrix right = subtract ? ops::negated(given) : given;
    if (isSparse(lhs)) {
        give(out, ops::sparseSum(borrowSparse(lhs, "lhs"), right));
    } else {
        give(out, ops::sparseSum(right, borrow(lhs, "lhs")));
    }
}

}  // namespace

void sparseArithmetic(af_array* out, afp_op op, af_array lhs, af_array rhs) {
    if (op == AFP_OP_add || op == AFP_OP_sub) {
        giveSum(out, lhs, rhs, op == AFP_OP_sub);
    } else if (!isSparse(rhs)) {
        const auto scale = op == AFP_OP_mul ? ops::multiplyStored : ops::divideStored;
        give(out, scale(borrowSparse(lhs, "lhs"), borrow(rhs, "rhs")));
    } else if (op == AFP_OP_mul && !isSparse(lhs)) {
        give(out, ops::multiplyStored(borrowSparse(rhs, "rhs"), borrow(lhs, "lhs")));
    } else {
        badArgument(AF_ERR_NOT_SUPPORTED, "rhs", "a sparse array", "a dense one");
    }
}

Array sparseProduct(af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) {
    if (optRhs != AF_MAT_NONE) {
        badArgument(AF_ERR_NOT_SUPPORTED, "opt_rhs", optRhs, "AF_MAT_NONE beside a sparse matrix");
    }
    return ops::sparseProduct(borrowSparse(lhs, "lhs"), optLhs, borrow(rhs, "rhs"));
}

}  // namespace anyfire::api

using namespace anyfire;
using namespace anyfire::api;

af_err af_create_sparse_array(af_array* out, dim_t rows, dim_t cols, af_array values,
                              af_array row_idx, af_array col_idx, af_storage storage) {
    return guard(__func__, [&] {
        give(out, ops::checkedSparse({Dims(rows, cols), storage, borrow(values, "values"),
                                      borrow(row_idx, "row_idx"), borrow(col_idx, "col_idx")}));
    });
}

af_err af_create_sparse_array_from_ptr(af_array* out, dim_t rows, dim_t cols, dim_t nnz,
                                       const void* values, const int* row_idx, const int* col_idx,
                                       af_dtype type, af_storage storage, af_source src) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        const Dims dims(rows, cols);
        const ops::IndexCounts counts = ops::indexCounts(dims, storage, nnz);
        ops::requireSparseType(type);
        requireInRange("src", src, afDevice, afHost);
        if (nnz == 0) {
            give(out, ops::emptySparse(dims, storage, type));
            return;
        }
        GivenColumns given(src);
        give(out, ops::checkedSparse({dims, storage, given.read("values", values, nnz, type),
                                      given.read("row_idx", row_idx, counts.rows, s32),
                                      given.read("col_idx", col_idx, counts.columns, s32)}));
        given.takeOver();
    });
}

af_err af_create_sparse_array_from_dense(af_array* out, af_array dense, af_storage storage) {
    return guard(__func__, [&] { give(out, ops::toSparse(borrow(dense, "dense"), storage)); });
}

af_err af_sparse_convert_to(af_array* out, af_array in, af_storage storage) {
    return guard(__func__, [&] {
        if (!isSparse(in)) {
            give(out, ops::toSparse(borrow(in, "in"), storage));
        } else if (storage == AF_STORAGE_DENSE) {
            give(out, ops::toDense(borrowSparse(in, "in")));
        } else {
            give(out, ops::convertSparse(borrowSparse(in, "in"), storage));
        }
    });
}

af_err af_sparse_to_dense(af_array* out, af_array in) {
    return guard(__func__, [&] { give(out, ops::toDense(borrowSparse(in, "in"))); });
}

af_err af_sparse_get_info(af_array* values, af_array* row_idx, af_array* col_idx,
                          af_storage* storage, af_array in) {
    return guard(__func__, [&] {
        const SparseMatrix matrix = borrowSparse(in, "in");
        for (const Output& part : {Output{values, matrix.values}, Output{row_idx, matrix.rows},
                                   Output{col_idx, matrix.columns}}) {
            if (part.out != nullptr) {
                give(part.out, part.array);
            }
        }
        if (storage != nullptr) {
            *storage = matrix.format;
        }
    });
}

af_err af_sparse_get_values(af_array* out, af_array in) {
    return guard(__func__, [&] { give(out, borrowSparse(in, "in").values); });
}

af_err af_sparse_get_row_idx(af_array* out, af_array in) {
    return guard(__func__, [&] { give(out, borrowSparse(in, "in").rows); });
}

af_err af_sparse_get_col_idx(af_array* out, af_array in) {
    return guard(__func__, [&] { give(out, borrowSparse(in, "in").columns); });
}

af_err af_sparse_get_storage(af_storage* out, af_array in) {
    return guard(__func__, [&] { giveValue(out, "out", borrowSparse(in, "in").format); });
}

af_err af_sparse_get_nnz(dim_t* out, af_array in) {
    return guard(__func__,
                 [&] { giveValue(out, "out", borrowSparse(in, "in").values.elements()); });
}
