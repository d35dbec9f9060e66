/* Sparse matrices, with floating values and s32 indices. */
#ifndef AF_SPARSE_H
#define AF_SPARSE_H

#include <af/defines.h>

AF_BEGIN_C

/* In CSR, `row_idx` holds rows + 1 offsets; in COO, one row number for each value. */
AFAPI af_err af_create_sparse_array(af_array* out, dim_t rows, dim_t cols, af_array values,
                                    af_array row_idx, af_array col_idx, af_storage storage);
AFAPI af_err af_create_sparse_array_from_ptr(af_array* out, dim_t rows, dim_t cols, dim_t nnz,
                                             const void* values, const int* row_idx,
                                             const int* col_idx, af_dtype type, af_storage storage,
                                             af_source src);

AFAPI af_err af_create_sparse_array_from_dense(af_array* out, af_array dense, af_storage storage);
AFAPI af_err af_sparse_convert_to(af_array* out, af_array in, af_storage storage);
AFAPI af_err af_sparse_to_dense(af_array* out, af_array in);

AFAPI af_err af_sparse_get_info(af_array* values, af_array* row_idx, af_array* col_idx,
                                af_storage* storage, af_array in);
AFAPI af_err af_sparse_get_values(af_array* out, af_array in);
AFAPI af_err af_sparse_get_row_idx(af_array* out, af_array in);
AFAPI af_err af_sparse_get_col_idx(af_array* out, af_array in);
AFAPI af_err af_sparse_get_storage(af_storage* out, af_array in);
/* How many values are stored. */
AFAPI af_err af_sparse_get_nnz(dim_t* out, af_array in);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI array sparse(dim_t rows, dim_t cols, array values, array row_idx, array col_idx,
                   storage format = AF_STORAGE_CSR);
AFAPI array sparse(dim_t rows, dim_t cols, dim_t nnz, const void* values, const int* row_idx,
                   const int* col_idx, dtype type = f32, storage format = AF_STORAGE_CSR,
                   source src = afHost);

AFAPI array sparse(array dense, storage format = AF_STORAGE_CSR);
AFAPI array sparseConvertTo(array in, storage format);
AFAPI array dense(array in);

AFAPI void sparseGetInfo(array& values, array& row_idx, array& col_idx, storage& format, array in);
AFAPI array sparseGetValues(array in);
AFAPI array sparseGetRowIdx(array in);
AFAPI array sparseGetColIdx(array in);
AFAPI storage sparseGetStorage(array in);
AFAPI dim_t sparseGetNNZ(array in);

}  // namespace af
#endif

#endif
