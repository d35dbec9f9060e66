/* The host types of c32 and c64 elements, laid out like std::complex. */
#ifndef AF_COMPLEX_H
#define AF_COMPLEX_H

#include <af/defines.h>

#ifndef __cplusplus

typedef struct af_cfloat {
    float real, imag;
} af_cfloat;

typedef struct af_cdouble {
    double real, imag;
} af_cdouble;

#else

#include <istream>
#include <ostream>

namespace af {

struct af_cfloat {
    float real, imag;
    af_cfloat(float re = 0, float im = 0) : real(re), imag(im) {}
};

struct af_cdouble {
    double real, imag;
    af_cdouble(double re = 0, double im = 0) : real(re), imag(im) {}
};

using cfloat = af_cfloat;
using cdouble = af_cdouble;

#define AF_COMPLEX_FUNCTIONS(Complex, Real)                                 \
    AFAPI Real real(Complex z);                                             \
    AFAPI Real imag(Complex z);                                             \
    AFAPI Real abs(const Complex& z);                                       \
    AFAPI Complex conj(const Complex& z);                                   \
    AFAPI bool operator==(const Complex& lhs, const Complex& rhs);          \
    AFAPI bool operator!=(const Complex& lhs, const Complex& rhs);          \
    AFAPI std::ostream& operator<<(std::ostream& stream, const Complex& z); \
    AFAPI std::istream& operator>>(std::istream& stream, Complex& z);

AF_COMPLEX_FUNCTIONS(cfloat, float)
AF_COMPLEX_FUNCTIONS(cdouble, double)
#undef AF_COMPLEX_FUNCTIONS

/* X(op, Result, Left, Right) for each mix of operands: the widest complex type wins. */
#define AF_FOR_EACH_COMPLEX_MIX(X, op) \
    X(op, cfloat, cfloat, cfloat)      \
    X(op, cfloat, cfloat, double)      \
    X(op, cfloat, double, cfloat)      \
    X(op, cdouble, cdouble, cdouble)   \
    X(op, cdouble, cdouble, cfloat)    \
    X(op, cdouble, cfloat, cdouble)    \
    X(op, cdouble, cdouble, double)    \
    X(op, cdouble, double, cdouble)

#define AF_DECLARE(op, Result, Left, Right) AFAPI Result operator op(const Left&, const Right&);
AF_FOR_EACH_COMPLEX_MIX(AF_DECLARE, +)
AF_FOR_EACH_COMPLEX_MIX(AF_DECLARE, -)
AF_FOR_EACH_COMPLEX_MIX(AF_DECLARE, *)
AF_FOR_EACH_COMPLEX_MIX(AF_DECLARE, /)
#undef AF_DECLARE

}  // namespace af

#endif

#endif
