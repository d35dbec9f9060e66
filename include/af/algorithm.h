/* Reductions, scans, sorts and sets. */
#ifndef AF_ALGORITHM_H
#define AF_ALGORITHM_H

#include <af/defines.h>

AF_BEGIN_C

/* Along one dimension, which becomes 1. Sums and products of small integers are 32 bits wide; min
 * and max skip NaN; counts are u32. The _nan forms first replace each NaN with `nanval`. */
AFAPI af_err af_sum(af_array* out, af_array in, int dim);
AFAPI af_err af_product(af_array* out, af_array in, int dim);
AFAPI af_err af_min(af_array* out, af_array in, int dim);
AFAPI af_err af_max(af_array* out, af_array in, int dim);
AFAPI af_err af_count(af_array* out, af_array in, int dim);
AFAPI af_err af_all_true(af_array* out, af_array in, int dim);
AFAPI af_err af_any_true(af_array* out, af_array in, int dim);
AFAPI af_err af_sum_nan(af_array* out, af_array in, int dim, double nanval);
AFAPI af_err af_product_nan(af_array* out, af_array in, int dim, double nanval);

/* Over the whole array, into an array of one element. */
AFAPI af_err af_sum_all_array(af_array* out, af_array in);
AFAPI af_err af_product_all_array(af_array* out, af_array in);
AFAPI af_err af_min_all_array(af_array* out, af_array in);
AFAPI af_err af_max_all_array(af_array* out, af_array in);
AFAPI af_err af_count_all_array(af_array* out, af_array in);
AFAPI af_err af_all_true_all_array(af_array* out, af_array in);
AFAPI af_err af_any_true_all_array(af_array* out, af_array in);
AFAPI af_err af_sum_nan_all_array(af_array* out, af_array in, double nanval);
AFAPI af_err af_product_nan_all_array(af_array* out, af_array in, double nanval);

/* Over the whole array, to the host. A double cannot hold every 64-bit integer. */
AFAPI af_err af_sum_all(double* real, double* imag, af_array in);
AFAPI af_err af_product_all(double* real, double* imag, af_array in);
AFAPI af_err af_min_all(double* real, double* imag, af_array in);
AFAPI af_err af_max_all(double* real, double* imag, af_array in);
AFAPI af_err af_count_all(double* real, double* imag, af_array in);
AFAPI af_err af_all_true_all(double* real, double* imag, af_array in);
AFAPI af_err af_any_true_all(double* real, double* imag, af_array in);
AFAPI af_err af_sum_nan_all(double* real, double* imag, af_array in, double nanval);
AFAPI af_err af_product_nan_all(double* real, double* imag, af_array in, double nanval);

/* Over each run of equal neighbouring keys. */
AFAPI af_err af_sum_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                           int dim);
AFAPI af_err af_product_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                               int dim);
AFAPI af_err af_min_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                           int dim);
AFAPI af_err af_max_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                           int dim);
AFAPI af_err af_count_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                             int dim);
AFAPI af_err af_all_true_by_key(af_array* keys_out, af_array* vals_out, af_array keys,
                                af_array vals, int dim);
AFAPI af_err af_any_true_by_key(af_array* keys_out, af_array* vals_out, af_array keys,
                                af_array vals, int dim);
AFAPI af_err af_sum_by_key_nan(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                               int dim, double nanval);
AFAPI af_err af_product_by_key_nan(af_array* keys_out, af_array* vals_out, af_array keys,
                                   af_array vals, int dim, double nanval);

/* With the position. Of equal values, min reports the last and max the first. */
AFAPI af_err af_imin(af_array* out, af_array* idx, af_array in, int dim);
AFAPI af_err af_imax(af_array* out, af_array* idx, af_array in, int dim);
AFAPI af_err af_imin_all(double* real, double* imag, unsigned* idx, af_array in);
AFAPI af_err af_imax_all(double* real, double* imag, unsigned* idx, af_array in);
/* Looks at only the first `lengths` elements of each line. */
AFAPI af_err af_max_ragged(af_array* out, af_array* idx, af_array in, af_array lengths, int dim);

/* Running totals, and their inverse. A scan by key starts again wherever the key changes. */
AFAPI af_err af_accum(af_array* out, af_array in, int dim);
AFAPI af_err af_scan(af_array* out, af_array in, int dim, af_binary_op op, bool inclusive);
AFAPI af_err af_scan_by_key(af_array* out, af_array keys, af_array in, int dim, af_binary_op op,
                            bool inclusive);
AFAPI af_err af_diff1(af_array* out, af_array in, int dim);
AFAPI af_err af_diff2(af_array* out, af_array in, int dim);

/* The linear positions of the elements that are not zero. */
AFAPI af_err af_where(af_array* idx, af_array in);

/* Sorts are stable, and NaN ranks above infinity. */
AFAPI af_err af_sort(af_array* out, af_array in, unsigned dim, bool ascending);
AFAPI af_err af_sort_index(af_array* out, af_array* idx, af_array in, unsigned dim, bool ascending);
AFAPI af_err af_sort_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                            unsigned dim, bool ascending);

/* Sets are ascending vectors. The flags promise that the input is one already. */
AFAPI af_err af_set_unique(af_array* out, af_array in, bool is_sorted);
AFAPI af_err af_set_union(af_array* out, af_array a, af_array b, bool is_unique);
AFAPI af_err af_set_intersect(af_array* out, af_array a, af_array b, bool is_unique);

AF_END_C

#ifdef __cplusplus
namespace af {

/* A `dim` of -1 is the first dimension longer than 1. */
AFAPI array sum(const array& in, int dim = -1);
AFAPI array product(const array& in, int dim = -1);
AFAPI array min(const array& in, int dim = -1);
AFAPI array max(const array& in, int dim = -1);
AFAPI array count(const array& in, int dim = -1);
AFAPI array allTrue(const array& in, int dim = -1);
AFAPI array anyTrue(const array& in, int dim = -1);
AFAPI array sum(const array& in, int dim, double nanval);
AFAPI array product(const array& in, int dim, double nanval);

/* Over the whole array. T is a host type, exact for 64-bit integers, or af::array. */
template <typename T>
AFAPI T sum(const array& in);
template <typename T>
AFAPI T product(const array& in);
template <typename T>
AFAPI T min(const array& in);
template <typename T>
AFAPI T max(const array& in);
template <typename T>
AFAPI T count(const array& in);
template <typename T>
AFAPI T allTrue(const array& in);
template <typename T>
AFAPI T anyTrue(const array& in);
template <typename T>
AFAPI T sum(const array& in, double nanval);
template <typename T>
AFAPI T product(const array& in, double nanval);

AFAPI void sumByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                    int dim = -1);
AFAPI void productByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                        int dim = -1);
AFAPI void minByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                    int dim = -1);
AFAPI void maxByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                    int dim = -1);
AFAPI void countByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                      int dim = -1);
AFAPI void allTrueByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                        int dim = -1);
AFAPI void anyTrueByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                        int dim = -1);
AFAPI void sumByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim,
                    double nanval);
AFAPI void productByKey(array& keys_out, array& vals_out, const array& keys, const array& vals,
                        int dim, double nanval);

AFAPI void min(array& val, array& idx, const array& in, int dim = -1);
AFAPI void max(array& val, array& idx, const array& in, int dim = -1);
AFAPI void max(array& val, array& idx, const array& in, const array& lengths, int dim);
template <typename T>
AFAPI void min(T* val, unsigned* idx, const array& in);
template <typename T>
AFAPI void max(T* val, unsigned* idx, const array& in);

AFAPI array accum(const array& in, int dim = 0);
AFAPI array scan(const array& in, int dim = 0, binaryOp op = AF_BINARY_ADD, bool inclusive = true);
AFAPI array scanByKey(const array& keys, const array& in, int dim = 0, binaryOp op = AF_BINARY_ADD,
                      bool inclusive = true);
AFAPI array diff1(const array& in, int dim = 0);
AFAPI array diff2(const array& in, int dim = 0);
AFAPI array where(const array& in);

AFAPI array sort(const array& in, unsigned dim = 0, bool ascending = true);
AFAPI void sort(array& out, array& idx, const array& in, unsigned dim = 0, bool ascending = true);
AFAPI void sort(array& keys_out, array& vals_out, const array& keys, const array& vals,
                unsigned dim = 0, bool ascending = true);

AFAPI array setUnique(const array& in, bool is_sorted = false);
AFAPI array setUnion(const array& a, const array& b, bool is_unique = false);
AFAPI array setIntersect(const array& a, const array& b, bool is_unique = false);

}  // namespace af
#endif

#endif
