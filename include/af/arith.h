/* Elementwise functions. */
#ifndef AF_ARITH_H
#define AF_ARITH_H

#include <af/defines.h>

AF_BEGIN_C

/* Operands are promoted to a common type. `batch` lets each dimension of length 1 repeat to match
 * the other operand; the first six functions always allow that. */
AFAPI af_err af_add(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_sub(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_mul(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_div(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_minof(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_maxof(af_array* out, af_array lhs, af_array rhs, bool batch);
/* For integers both are C's %. For floats they are fmod and the IEEE remainder. */
AFAPI af_err af_mod(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_rem(af_array* out, af_array lhs, af_array rhs, bool batch);

AFAPI af_err af_pow(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_atan2(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_hypot(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_root(af_array* out, af_array degree, af_array value, bool batch);
AFAPI af_err af_clamp(af_array* out, af_array in, af_array lo, af_array hi, bool batch);
AFAPI af_err af_cast(af_array* out, af_array in, af_dtype type);

/* Comparisons and tests give b8. Complex numbers are ordered by magnitude. */
AFAPI af_err af_eq(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_neq(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_lt(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_le(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_gt(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_ge(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_and(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_or(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_not(af_array* out, af_array in);
AFAPI af_err af_iszero(af_array* out, af_array in);
AFAPI af_err af_isinf(af_array* out, af_array in);
AFAPI af_err af_isnan(af_array* out, af_array in);

/* Bits of integers. */
AFAPI af_err af_bitand(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitor(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitxor(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitshiftl(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitshiftr(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitnot(af_array* out, af_array in);

/* Complex numbers. */
AFAPI af_err af_cplx2(af_array* out, af_array real, af_array imag, bool batch);
AFAPI af_err af_cplx(af_array* out, af_array in);
AFAPI af_err af_real(af_array* out, af_array in);
AFAPI af_err af_imag(af_array* out, af_array in);
AFAPI af_err af_conjg(af_array* out, af_array in);
AFAPI af_err af_arg(af_array* out, af_array in);

/* All of the rest give f32 for integer input. af_sign is 1 for a negative number, else 0. */
AFAPI af_err af_abs(af_array* out, af_array in);
AFAPI af_err af_sign(af_array* out, af_array in);
AFAPI af_err af_ceil(af_array* out, af_array in);
AFAPI af_err af_floor(af_array* out, af_array in);
AFAPI af_err af_round(af_array* out, af_array in);
AFAPI af_err af_trunc(af_array* out, af_array in);

AFAPI af_err af_sqrt(af_array* out, af_array in);
AFAPI af_err af_rsqrt(af_array* out, af_array in);
AFAPI af_err af_cbrt(af_array* out, af_array in);
AFAPI af_err af_exp(af_array* out, af_array in);
AFAPI af_err af_expm1(af_array* out, af_array in);
AFAPI af_err af_pow2(af_array* out, af_array in);
AFAPI af_err af_log(af_array* out, af_array in);
AFAPI af_err af_log1p(af_array* out, af_array in);
AFAPI af_err af_log2(af_array* out, af_array in);
AFAPI af_err af_log10(af_array* out, af_array in);

AFAPI af_err af_sin(af_array* out, af_array in);
AFAPI af_err af_cos(af_array* out, af_array in);
AFAPI af_err af_tan(af_array* out, af_array in);
AFAPI af_err af_asin(af_array* out, af_array in);
AFAPI af_err af_acos(af_array* out, af_array in);
AFAPI af_err af_atan(af_array* out, af_array in);
AFAPI af_err af_sinh(af_array* out, af_array in);
AFAPI af_err af_cosh(af_array* out, af_array in);
AFAPI af_err af_tanh(af_array* out, af_array in);
AFAPI af_err af_asinh(af_array* out, af_array in);
AFAPI af_err af_acosh(af_array* out, af_array in);
AFAPI af_err af_atanh(af_array* out, af_array in);

AFAPI af_err af_sigmoid(af_array* out, af_array in);
AFAPI af_err af_erf(af_array* out, af_array in);
AFAPI af_err af_erfc(af_array* out, af_array in);
AFAPI af_err af_tgamma(af_array* out, af_array in);
AFAPI af_err af_lgamma(af_array* out, af_array in);
AFAPI af_err af_factorial(af_array* out, af_array in);

AF_END_C

#ifdef __cplusplus
namespace af {

/* With a scalar, the result has the array's type. */
#define AF_BINARY(name)                                   \
    AFAPI array name(const array& lhs, const array& rhs); \
    AFAPI array name(const array& lhs, double rhs);       \
    AFAPI array name(double lhs, const array& rhs)

AF_BINARY(min);
AF_BINARY(max);
AF_BINARY(mod);
AF_BINARY(rem);
AF_BINARY(pow);
AF_BINARY(root); /* the degree comes first */
AF_BINARY(atan2);
AF_BINARY(hypot);
AF_BINARY(complex);
#undef AF_BINARY

AFAPI array clamp(const array& in, const array& lo, const array& hi);
AFAPI array clamp(const array& in, const array& lo, double hi);
AFAPI array clamp(const array& in, double lo, const array& hi);
AFAPI array clamp(const array& in, double lo, double hi);

AFAPI array iszero(const array& in);
AFAPI array isInf(const array& in);
AFAPI array isNaN(const array& in);

AFAPI array complex(const array& in);
AFAPI array real(const array& in);
AFAPI array imag(const array& in);
AFAPI array conjg(const array& in);
AFAPI array arg(const array& in);

AFAPI array abs(const array& in);
AFAPI array sign(const array& in);
AFAPI array ceil(const array& in);
AFAPI array floor(const array& in);
AFAPI array round(const array& in);
AFAPI array trunc(const array& in);

AFAPI array sqrt(const array& in);
AFAPI array rsqrt(const array& in);
AFAPI array cbrt(const array& in);
AFAPI array exp(const array& in);
AFAPI array expm1(const array& in);
AFAPI array pow2(const array& in);
AFAPI array log(const array& in);
AFAPI array log1p(const array& in);
AFAPI array log2(const array& in);
AFAPI array log10(const array& in);

AFAPI array sin(const array& in);
AFAPI array cos(const array& in);
AFAPI array tan(const array& in);
AFAPI array asin(const array& in);
AFAPI array acos(const array& in);
AFAPI array atan(const array& in);
AFAPI array sinh(const array& in);
AFAPI array cosh(const array& in);
AFAPI array tanh(const array& in);
AFAPI array asinh(const array& in);
AFAPI array acosh(const array& in);
AFAPI array atanh(const array& in);

AFAPI array sigmoid(const array& in);
AFAPI array erf(const array& in);
AFAPI array erfc(const array& in);
AFAPI array tgamma(const array& in);
AFAPI array lgamma(const array& in);
AFAPI array factorial(const array& in);

}  // namespace af
#endif

#endif
