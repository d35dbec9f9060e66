#include <af/blas.h>

#include <cmath>
#include <cstring>

#include "api/sparse.hpp"
#include "api/writes.hpp"
#include "ops/linalg/products.hpp"

using namespace anyfire;
using api::borrow;
using api::give;
using api::guard;

namespace {

template <class Part>
ops::HostNumber factorAt(const void* value, Type type) {
    Part parts[2] = {};
    std::memcpy(parts, value, sizeOf(type));
    return {parts[0], parts[1]};
}

double fromHalf(uint16_t bits) {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) {
        size = fraction == 0 ? INFINITY : NAN;
    }
    return (bits & 0x8000) != 0 ? -size : size;
}

ops::HostNumber readFactor(std::string_view name, const void* value, Type type) {
    requireNotNull(name, value);
    if (type == f16) {
        uint16_t bits = 0;
        std::memcpy(&bits, value, sizeof bits);
        return {fromHalf(bits)};
    }
    return isDouble(type) ? factorAt<double>(value, type) : factorAt<float>(value, type);
}

}  // namespace

af_err af_matmul(af_array* out, af_array lhs, af_array rhs, af_mat_prop opt_lhs,
                 af_mat_prop opt_rhs) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        if (api::isSparse(lhs)) {
            give(out, api::sparseProduct(lhs, rhs, opt_lhs, opt_rhs));
            return;
        }
        give(out, ops::matmul(borrow(lhs, "lhs"), borrow(rhs, "rhs"), {opt_lhs, opt_rhs}));
    });
}

af_err af_gemm(af_array* c, af_mat_prop opt_a, af_mat_prop opt_b, const void* alpha, af_array a,
               af_array b, const void* beta) {
    return guard(__func__, [&] {
        requireNotNull("c", c);
        ops::Array left = borrow(a, "a");
        ops::Array right = borrow(b, "b");
        const Type type = ops::productType(left.type());
        const ops::ProductOptions options{opt_a, opt_b, readFactor("alpha", alpha, type),
                                          readFactor("beta", beta, type)};
        if (*c == nullptr) {
            give(c, ops::matmul(left, right, options));
            return;
        }
        // Refuses another backend's array.
        api::borrowInPlace(*c, "c");
        left = api::independentOf(*c, std::move(left));
        right = api::independentOf(*c, std::move(right));
        api::writeInto(*c, api::Copies::seeTheWrite, [&](const ops::Array& target) {
            ops::matmulInto(target, left, right, options);
        });
    });
}

af_err af_dot(af_array* out, af_array lhs, af_array rhs, af_mat_prop opt_lhs, af_mat_prop opt_rhs) {
    return guard(__func__, [&] {
        give(out, ops::dot(borrow(lhs, "lhs"), borrow(rhs, "rhs"), opt_lhs, opt_rhs));
    });
}

af_err af_dot_all(double* real, double* imag, af_array lhs, af_array rhs, af_mat_prop opt_lhs,
                  af_mat_prop opt_rhs) {
    return guard(__func__, [&] {
        const ops::Array product =
            ops::dot(borrow(lhs, "lhs"), borrow(rhs, "rhs"), opt_lhs, opt_rhs);
        double ignored = 0;
        api::giveNumber(real, imag != nullptr ? imag : &ignored,
                        product.isEmpty() ? ops::constant(0, Dims(1), f32) : product);
    });
}
