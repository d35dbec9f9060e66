/* From a host type to an element type. */
#ifndef AF_TRAITS_HPP
#define AF_TRAITS_HPP

#include <af/complex.h>
#include <af/defines.h>
#include <af/half.h>

#ifdef __cplusplus

#include <complex>

namespace af {

/* `af_type` is the element type that holds a T, `ctype` is the type that constant(T, ...) makes
 * unless told otherwise, and `base_type` is T without its imaginary part. */
template <typename T>
struct dtype_traits;

#define AF_TRAITS(T, Base, element, constant, name)   \
    template <>                                       \
    struct dtype_traits<T> {                          \
        enum { af_type = element, ctype = constant }; \
        using base_type = Base;                       \
        static const char* getName() { return name; } \
    };

AF_TRAITS(char, char, b8, f32, "char")
AF_TRAITS(signed char, signed char, s8, f32, "schar")
AF_TRAITS(unsigned char, unsigned char, u8, f32, "uchar")
AF_TRAITS(short, short, s16, s16, "short")
AF_TRAITS(unsigned short, unsigned short, u16, u16, "ushort")
AF_TRAITS(int, int, s32, f32, "int")
AF_TRAITS(unsigned, unsigned, u32, f32, "uint")
AF_TRAITS(long long, long long, s64, s64, "long")
AF_TRAITS(unsigned long long, unsigned long long, u64, u64, "ulong")
AF_TRAITS(half, half, f16, f16, "half")
AF_TRAITS(float, float, f32, f32, "float")
AF_TRAITS(double, double, f64, f32, "double")
AF_TRAITS(cfloat, float, c32, c32, "std::complex<float>")
AF_TRAITS(cdouble, double, c64, c64, "std::complex<double>")
AF_TRAITS(std::complex<float>, float, c32, c32, "std::complex<float>")
AF_TRAITS(std::complex<double>, double, c64, c64, "std::complex<double>")
#undef AF_TRAITS

}  // namespace af

#endif

#endif
