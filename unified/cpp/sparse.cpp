#include <af/sparse.h>

#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {

array sparse(dim_t rows, dim_t cols, array values, array row_idx, array col_idx, storage format) {
    return make(af_create_sparse_array, rows, cols, values, row_idx, col_idx, format);
}

array sparse(dim_t rows, dim_t cols, dim_t nnz, const void* values, const int* row_idx,
             const int* col_idx, dtype type, storage format, source src) {
    return make(af_create_sparse_array_from_ptr, rows, cols, nnz, values, row_idx, col_idx, type,
                format, src);
}

array sparse(array dense, storage format) {
    return make(af_create_sparse_array_from_dense, dense, format);
}

array sparseConvertTo(array in, storage format) { return make(af_sparse_convert_to, in, format); }
array dense(array in) { return make(af_sparse_to_dense, in); }

void sparseGetInfo(array& values, array& row_idx, array& col_idx, storage& format, array in) {
    makeThree(values, row_idx, col_idx, af_sparse_get_info, &format, in);
}

array sparseGetValues(array in) { return make(af_sparse_get_values, in); }
array sparseGetRowIdx(array in) { return make(af_sparse_get_row_idx, in); }
array sparseGetColIdx(array in) { return make(af_sparse_get_col_idx, in); }
storage sparseGetStorage(array in) { return ask(af_sparse_get_storage, in); }
dim_t sparseGetNNZ(array in) { return ask(af_sparse_get_nnz, in); }

}  // namespace af
