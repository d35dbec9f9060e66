/* Factorisations, solvers and norms of floating matrices. */
#ifndef AF_LAPACK_H
#define AF_LAPACK_H

#include <af/array.h>
#include <af/defines.h>

AF_BEGIN_C

AFAPI af_err af_is_lapack_available(bool* available);

/* The in-place forms leave both factors packed in `in`, as LAPACK does. */

/* `pivot` is a permutation of the rows, or with `is_lapack_piv` LAPACK's list of swaps. */
AFAPI af_err af_lu(af_array* lower, af_array* upper, af_array* pivot, af_array in);
AFAPI af_err af_lu_inplace(af_array* pivot, af_array in, bool is_lapack_piv);
AFAPI af_err af_qr(af_array* q, af_array* r, af_array* tau, af_array in);
AFAPI af_err af_qr_inplace(af_array* tau, af_array in);
/* `*info` is 0, or the order of the first minor that is not positive definite. */
AFAPI af_err af_cholesky(af_array* out, int* info, af_array in, bool is_upper);
AFAPI af_err af_cholesky_inplace(int* info, af_array in, bool is_upper);
/* in = u diag(s) vt. The in-place form may overwrite `in`. */
AFAPI af_err af_svd(af_array* u, af_array* s, af_array* vt, af_array in);
AFAPI af_err af_svd_inplace(af_array* u, af_array* s, af_array* vt, af_array in);

/* Solves a x = b, by least squares if `a` is not square. `options` may mark `a` as triangular. */
AFAPI af_err af_solve(af_array* x, af_array a, af_array b, af_mat_prop options);
/* `a` and `pivot` come from af_lu_inplace with LAPACK's pivots. */
AFAPI af_err af_solve_lu(af_array* x, af_array a, af_array pivot, af_array b, af_mat_prop options);
AFAPI af_err af_inverse(af_array* out, af_array in, af_mat_prop options);
AFAPI af_err af_pinverse(af_array* out, af_array in, double tolerance, af_mat_prop options);

AFAPI af_err af_det(double* real, double* imag, af_array in);
AFAPI af_err af_rank(unsigned* rank, af_array in, double tolerance);
/* Only AF_NORM_VECTOR_P and AF_NORM_MATRIX_L_PQ read `p` and `q`. */
AFAPI af_err af_norm(double* out, af_array in, af_norm_type type, double p, double q);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI bool isLAPACKAvailable();

AFAPI void lu(array& lower, array& upper, array& pivot, const array& in);
AFAPI void lu(array& packed, array& pivot, const array& in, bool is_lapack_piv = true);
AFAPI void luInPlace(array& pivot, array& in, bool is_lapack_piv = true);
AFAPI void qr(array& q, array& r, array& tau, const array& in);
AFAPI void qr(array& packed, array& tau, const array& in);
AFAPI void qrInPlace(array& tau, array& in);
AFAPI int cholesky(array& out, const array& in, bool is_upper = true);
AFAPI int choleskyInPlace(array& in, bool is_upper = true);
AFAPI void svd(array& u, array& s, array& vt, const array& in);
AFAPI void svdInPlace(array& u, array& s, array& vt, array& in);

AFAPI array solve(const array& a, const array& b, matProp options = AF_MAT_NONE);
AFAPI array solveLU(const array& a, const array& pivot, const array& b,
                    matProp options = AF_MAT_NONE);
AFAPI array inverse(const array& in, matProp options = AF_MAT_NONE);
AFAPI array pinverse(const array& in, double tolerance = 1e-6, matProp options = AF_MAT_NONE);

template <typename T>
AFAPI T det(const array& in);
AFAPI unsigned rank(const array& in, double tolerance = 1e-5);
AFAPI double norm(const array& in, normType type = AF_NORM_EUCLID, double p = 1, double q = 1);

}  // namespace af
#endif

#endif
