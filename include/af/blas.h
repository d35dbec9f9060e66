/* Matrix products and transposes. Dimensions 2 and 3 hold batches. */
#ifndef AF_BLAS_H
#define AF_BLAS_H

#include <af/defines.h>

AF_BEGIN_C

/* An option is AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS. `lhs` may be sparse. */
AFAPI af_err af_matmul(af_array* out, af_array lhs, af_array rhs, af_mat_prop opt_lhs,
                       af_mat_prop opt_rhs);
/* c = alpha a b + beta c, into `*c` unless it is null. The factors are host values of the arrays'
 * type. */
AFAPI af_err af_gemm(af_array* c, af_mat_prop opt_a, af_mat_prop opt_b, const void* alpha,
                     af_array a, af_array b, const void* beta);

/* Of two vectors. An option is AF_MAT_NONE or AF_MAT_CONJ. */
AFAPI af_err af_dot(af_array* out, af_array lhs, af_array rhs, af_mat_prop opt_lhs,
                    af_mat_prop opt_rhs);
AFAPI af_err af_dot_all(double* real, double* imag, af_array lhs, af_array rhs, af_mat_prop opt_lhs,
                        af_mat_prop opt_rhs);

AFAPI af_err af_transpose(af_array* out, af_array in, bool conjugate);
/* For square matrices. */
AFAPI af_err af_transpose_inplace(af_array in, bool conjugate);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI array matmul(const array& lhs, const array& rhs, matProp opt_lhs = AF_MAT_NONE,
                   matProp opt_rhs = AF_MAT_NONE);
/* T marks the operand that is transposed. */
AFAPI array matmulNT(const array& lhs, const array& rhs);
AFAPI array matmulTN(const array& lhs, const array& rhs);
AFAPI array matmulTT(const array& lhs, const array& rhs);
/* Chains are multiplied in the cheapest order. */
AFAPI array matmul(const array& a, const array& b, const array& c);
AFAPI array matmul(const array& a, const array& b, const array& c, const array& d);

AFAPI array dot(const array& lhs, const array& rhs, matProp opt_lhs = AF_MAT_NONE,
                matProp opt_rhs = AF_MAT_NONE);
template <typename T>
AFAPI T dot(const array& lhs, const array& rhs, matProp opt_lhs = AF_MAT_NONE,
            matProp opt_rhs = AF_MAT_NONE);

AFAPI array transpose(const array& in, bool conjugate = false);
AFAPI void transposeInPlace(array& in, bool conjugate = false);

}  // namespace af
#endif

#endif
