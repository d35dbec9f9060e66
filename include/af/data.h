/* Making arrays, rearranging them, and choosing between them. */
#ifndef AF_DATA_H
#define AF_DATA_H

#include <af/defines.h>
#include <af/dim4.hpp>
#include <af/traits.hpp>

AF_BEGIN_C

AFAPI af_err af_constant(af_array* out, double value, unsigned ndims, const dim_t* dims,
                         af_dtype type);
AFAPI af_err af_constant_complex(af_array* out, double real, double imag, unsigned ndims,
                                 const dim_t* dims, af_dtype type);
AFAPI af_err af_constant_long(af_array* out, long long value, unsigned ndims, const dim_t* dims);
AFAPI af_err af_constant_ulong(af_array* out, unsigned long long value, unsigned ndims,
                               const dim_t* dims);
AFAPI af_err af_identity(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type);
/* Each element is its own coordinate along `seq_dim`. */
AFAPI af_err af_range(af_array* out, unsigned ndims, const dim_t* dims, int seq_dim, af_dtype type);
/* 0, 1, 2, ... in storage order, then tiled. */
AFAPI af_err af_iota(af_array* out, unsigned ndims, const dim_t* dims, unsigned tile_ndims,
                     const dim_t* tile_dims, af_dtype type);

AFAPI af_err af_moddims(af_array* out, af_array in, unsigned ndims, const dim_t* dims);
AFAPI af_err af_flat(af_array* out, af_array in);
/* Dimension 0 of the result is dimension `x` of the input, and so on. */
AFAPI af_err af_reorder(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);
AFAPI af_err af_flip(af_array* out, af_array in, unsigned dim);
/* Rotates each dimension towards higher indices. */
AFAPI af_err af_shift(af_array* out, af_array in, int x, int y, int z, int w);
AFAPI af_err af_tile(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);
AFAPI af_err af_pad(af_array* out, af_array in, unsigned begin_ndims, const dim_t* begin_dims,
                    unsigned end_ndims, const dim_t* end_dims, af_border_type fill);
/* The parts must have one type. Empty ones are skipped. */
AFAPI af_err af_join(af_array* out, int dim, af_array first, af_array second);
AFAPI af_err af_join_many(af_array* out, int dim, unsigned count, const af_array* parts);

/* A positive `diagonal` lies above the main one. */
AFAPI af_err af_diag_create(af_array* out, af_array in, int diagonal);
AFAPI af_err af_diag_extract(af_array* out, af_array in, int diagonal);
AFAPI af_err af_lower(af_array* out, af_array in, bool is_unit_diag);
AFAPI af_err af_upper(af_array* out, af_array in, bool is_unit_diag);

/* cond ? a : b. The condition is b8. */
AFAPI af_err af_select(af_array* out, af_array cond, af_array a, af_array b);
AFAPI af_err af_select_scalar_l(af_array* out, af_array cond, double a, af_array b);
AFAPI af_err af_select_scalar_l_long(af_array* out, af_array cond, long long a, af_array b);
AFAPI af_err af_select_scalar_l_ulong(af_array* out, af_array cond, unsigned long long a,
                                      af_array b);
AFAPI af_err af_select_scalar_r(af_array* out, af_array cond, af_array a, double b);
AFAPI af_err af_select_scalar_r_long(af_array* out, af_array cond, af_array a, long long b);
AFAPI af_err af_select_scalar_r_ulong(af_array* out, af_array cond, af_array a,
                                      unsigned long long b);

/* a = cond ? a : b, so it is the elements where `cond` is false that change. */
AFAPI af_err af_replace(af_array a, af_array cond, af_array b);
AFAPI af_err af_replace_scalar(af_array a, af_array cond, double b);
AFAPI af_err af_replace_scalar_long(af_array a, af_array cond, long long b);
AFAPI af_err af_replace_scalar_ulong(af_array a, af_array cond, unsigned long long b);

AF_END_C

#ifdef __cplusplus
namespace af {

/* Mind the default type: constant(1, n) and constant(1.0, n) are both f32. */
template <typename T>
AFAPI array constant(T value, const dim4& dims, dtype ty = dtype(dtype_traits<T>::ctype));
template <typename T>
AFAPI array constant(T value, dim_t d0, dtype ty = dtype(dtype_traits<T>::ctype));
template <typename T>
AFAPI array constant(T value, dim_t d0, dim_t d1, dtype ty = dtype(dtype_traits<T>::ctype));
template <typename T>
AFAPI array constant(T value, dim_t d0, dim_t d1, dim_t d2,
                     dtype ty = dtype(dtype_traits<T>::ctype));
template <typename T>
AFAPI array constant(T value, dim_t d0, dim_t d1, dim_t d2, dim_t d3,
                     dtype ty = dtype(dtype_traits<T>::ctype));

AFAPI array identity(const dim4& dims, dtype ty = f32);
AFAPI array identity(dim_t d0, dtype ty = f32);
AFAPI array identity(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array identity(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array identity(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

AFAPI array range(const dim4& dims, int seq_dim = -1, dtype ty = f32);
AFAPI array range(dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1, int seq_dim = -1,
                  dtype ty = f32);
AFAPI array iota(const dim4& dims, const dim4& tile_dims = dim4(1), dtype ty = f32);

AFAPI array moddims(const array& in, const dim4& dims);
AFAPI array moddims(const array& in, dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1);
AFAPI array moddims(const array& in, unsigned ndims, const dim_t* dims);
AFAPI array flat(const array& in);
AFAPI array reorder(const array& in, unsigned x, unsigned y = 1, unsigned z = 2, unsigned w = 3);
AFAPI array flip(const array& in, unsigned dim);
AFAPI array shift(const array& in, int x, int y = 0, int z = 0, int w = 0);
AFAPI array tile(const array& in, const dim4& times);
AFAPI array tile(const array& in, unsigned x, unsigned y = 1, unsigned z = 1, unsigned w = 1);
AFAPI array pad(const array& in, const dim4& before, const dim4& after, borderType fill);
AFAPI array join(int dim, const array& a, const array& b);
AFAPI array join(int dim, const array& a, const array& b, const array& c);
AFAPI array join(int dim, const array& a, const array& b, const array& c, const array& d);

AFAPI array diag(const array& in, int diagonal = 0, bool extract = true);
AFAPI array lower(const array& in, bool is_unit_diag = false);
AFAPI array upper(const array& in, bool is_unit_diag = false);

AFAPI array select(const array& cond, const array& a, const array& b);
AFAPI array select(const array& cond, const double& a, const array& b);
AFAPI array select(const array& cond, long long a, const array& b);
AFAPI array select(const array& cond, unsigned long long a, const array& b);
AFAPI array select(const array& cond, const array& a, const double& b);
AFAPI array select(const array& cond, const array& a, long long b);
AFAPI array select(const array& cond, const array& a, unsigned long long b);

AFAPI void replace(array& a, const array& cond, const array& b);
AFAPI void replace(array& a, const array& cond, const double& b);
AFAPI void replace(array& a, const array& cond, long long b);
AFAPI void replace(array& a, const array& cond, unsigned long long b);

}  // namespace af
#endif

#endif
