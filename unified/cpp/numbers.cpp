// Host arithmetic: the constants and the complex types.
#include <af/complex.h>
#include <af/constants.h>

#include <complex>
#include <limits>
#include <numbers>

namespace af {
namespace {

template <typename Complex>
std::complex<double> widen(const Complex& z) {
    return {z.real, z.imag};
}

double widen(double x) { return x; }

template <typename Complex>
Complex narrow(const std::complex<double>& z) {
    using Part = decltype(Complex::real);
    return {static_cast<Part>(z.real()), static_cast<Part>(z.imag())};
}

// Reads "(re, im)", "(re im)", "(re)" or "re".
template <typename Complex>
std::istream& read(std::istream& stream, Complex& z) {
    const auto accept = [&stream](char wanted) {
        return (stream >> std::ws).peek() == wanted && stream.ignore();
    };
    Complex value;
    const bool bracketed = accept('(');
    stream >> value.real;
    if (bracketed && !accept(')')) {
        accept(',');
        stream >> value.imag;
        if (!accept(')')) {
            stream.setstate(std::ios::failbit);
        }
    }
    if (stream) {
        z = value;
    }
    return stream;
}

}  // namespace

const double Inf = std::numeric_limits<double>::infinity();
const double NaN = std::numeric_limits<double>::quiet_NaN();
const double Pi = std::numbers::pi;

#define FUNCTIONS(Complex, Real)                                                                 \
    Real real(Complex z) { return z.real; }                                                      \
    Real imag(Complex z) { return z.imag; }                                                      \
    Real abs(const Complex& z) { return std::hypot(z.real, z.imag); }                            \
    Complex conj(const Complex& z) { return {z.real, -z.imag}; }                                 \
    bool operator==(const Complex& lhs, const Complex& rhs) { return widen(lhs) == widen(rhs); } \
    bool operator!=(const Complex& lhs, const Complex& rhs) { return widen(lhs) != widen(rhs); } \
    std::istream& operator>>(std::istream& stream, Complex& z) { return read(stream, z); }       \
    std::ostream& operator<<(std::ostream& stream, const Complex& z) {                           \
        return stream << '(' << z.real << ", " << z.imag << ')';                                 \
    }

FUNCTIONS(cfloat, float)
FUNCTIONS(cdouble, double)

#define OPERATOR(op, Result, Left, Right)                   \
    Result operator op(const Left& lhs, const Right& rhs) { \
        return narrow<Result>(widen(lhs) op widen(rhs));    \
    }

AF_FOR_EACH_COMPLEX_MIX(OPERATOR, +)
AF_FOR_EACH_COMPLEX_MIX(OPERATOR, -)
AF_FOR_EACH_COMPLEX_MIX(OPERATOR, *)
AF_FOR_EACH_COMPLEX_MIX(OPERATOR, /)

}  // namespace af
