// Elementwise functions. Each is one line at the end of this file.
#include <af/arith.h>

#include "api/handles.hpp"
#include "api/sparse.hpp"
#include "ops/elementwise.hpp"
#include "ops/sparse/storage.hpp"

using namespace anyfire;
using namespace anyfire::api;
using ops::Array;

namespace {

using Unary = Array (*)(const Array& a);
using Binary = Array (*)(const Array& a, const Array& b);

void requireReal(std::string_view name, const Array& array) {
    if (isComplex(array.type())) {
        badArgument(AF_ERR_ARG, name, nameOf(array.type()), "a real type");
    }
}

void requireSameDims(std::string_view name, const Array& array, const Array& other) {
    if (array.dims() != other.dims()) {
        badArgument(AF_ERR_SIZE, name, toString(array.dims()),
                    text("{} like the other operand, or batch mode", toString(other.dims())));
    }
}

af_err unary(const char* function, af_array* out, af_array in, Unary operation) {
    return guard(function, [&] { give(out, operation(borrow(in, "in"))); });
}

af_err binary(const char* function, af_array* out, af_array lhs, af_array rhs, bool broadcasts,
              Binary operation) {
    return guard(function, [&] {
        const Array a = borrow(lhs, "lhs");
        const Array b = borrow(rhs, "rhs");
        if (!broadcasts) {
            requireSameDims("rhs", b, a);
        }
        give(out, operation(a, b));
    });
}

af_err arithmetic(const char* function, af_array* out, af_array lhs, af_array rhs, afp_op op,
                  Binary operation) {
    return guard(function, [&] {
        const Array a = borrowUnlessSparse(lhs, "lhs");
        const Array b = borrowUnlessSparse(rhs, "rhs");
        if (a && b) {
            give(out, operation(a, b));
        } else {
            sparseArithmetic(out, op, lhs, rhs);
        }
    });
}

/// `a`, once it is known to be real.
const Array& realOnly(const Array& a) {
    requireReal("in", a);
    return a;
}

/// A row of the op table that ArrayFire offers for floats alone.
Array applyToFloats(afp_op op, const Array& a, const Array& b) {
    if (!isRealFloat(promote(a.type(), b.type()))) {
        fail(AF_ERR_NOT_SUPPORTED, text("operands: got {} and {}, wanted f16, f32 or f64",
                                        nameOf(a.type()), nameOf(b.type())));
    }
    return ops::applyReal(op, a, b);
}

/// ArrayFire lets empty operands through whatever their type, since array() is f32.
Array applyToBits(afp_op op, const Array& a, const Array& b) {
    const bool isEmptyFloat =
        isFloating(promote(a.type(), b.type())) && (a.isEmpty() || b.isEmpty());
    return isEmptyFloat ? a + b : ops::applyReal(op, a, b);
}

}  // namespace

af_err af_cast(af_array* out, af_array in, af_dtype type) {
    return guard(__func__, [&] {
        requireValid(type);
        const Description input = describe(in, "in");
        if (isComplex(input.type) && isRealFloat(type)) {
            badArgument(AF_ERR_TYPE, "type",
                        text("{} for {} data", nameOf(type), nameOf(input.type)),
                        "a complex type; take real(), imag() or abs() first");
        }
        if (input.isSparse) {
            ops::requireSparseType(type);
            ops::SparseMatrix matrix = borrowSparse(in, "in");
            matrix.values = ops::evaluate(ops::cast(matrix.values, type));
            give(out, std::move(matrix));
        } else if (type == input.type) {
            giveSharing(out, in, borrow(in, "in"));
        } else {
            give(out, ops::cast(borrow(in, "in"), type));
        }
    });
}

af_err af_clamp(af_array* out, af_array in, af_array lo, af_array hi, bool batch) {
    return guard(__func__, [&] {
        const Array a = borrow(in, "in");
        const Array low = borrow(lo, "lo");
        const Array high = borrow(hi, "hi");
        if (!batch) {
            requireSameDims("lo", low, a);
            requireSameDims("hi", high, a);
        }
        if (low.type() != high.type()) {
            badArgument(AF_ERR_DIFF_TYPE, "hi", nameOf(high.type()),
                        text("{} like 'lo'", nameOf(low.type())));
        }
        give(out, ops::clamp(a, low, high));
    });
}

#define UNARY(name, formula)                                                     \
    af_err name(af_array* out, af_array in) {                                    \
        return unary(__func__, out, in, [](const Array& a) { return formula; }); \
    }

#define BINARY_BROADCASTING_IF(broadcasts, name, formula)                                 \
    af_err name(af_array* out, af_array lhs, af_array rhs, [[maybe_unused]] bool batch) { \
        return binary(__func__, out, lhs, rhs, broadcasts,                                \
                      [](const Array& a, const Array& b) { return formula; });            \
    }

#define BINARY(name, formula) BINARY_BROADCASTING_IF(batch, name, formula)

/// Always broadcasts, and takes sparse operands too.
#define ARITHMETIC(name, op, formula)                                              \
    af_err name(af_array* out, af_array lhs, af_array rhs, bool) {                 \
        return arithmetic(__func__, out, lhs, rhs, op,                             \
                          [](const Array& a, const Array& b) { return formula; }); \
    }

/// Straight from the op table.
#define TABLE_UNARY(name, op) UNARY(name, ops::applyReal(AFP_OP_##op, realOnly(a)))
#define TABLE_BINARY(name, op) BINARY(name, ops::applyReal(AFP_OP_##op, a, b))

// clang-format off
ARITHMETIC(af_add, AFP_OP_add, a + b)
ARITHMETIC(af_sub, AFP_OP_sub, a - b)
ARITHMETIC(af_mul, AFP_OP_mul, a * b)
ARITHMETIC(af_div, AFP_OP_div, a / b)

BINARY_BROADCASTING_IF(true, af_minof, ops::minOf(a, b))
BINARY_BROADCASTING_IF(true, af_maxof, ops::maxOf(a, b))

BINARY(af_rem, ops::remainder(a, b))
BINARY(af_pow, ops::pow(a, b))
BINARY(af_root, ops::root(a, b))
BINARY(af_atan2, applyToFloats(AFP_OP_atan2, a, b))
BINARY(af_hypot, applyToFloats(AFP_OP_hypot, a, b))
BINARY(af_eq, a == b)
BINARY(af_neq, a != b)
BINARY(af_lt, a < b)
BINARY(af_le, a <= b)
BINARY(af_gt, a > b)
BINARY(af_ge, a >= b)
BINARY(af_and, ops::logicalAnd(a, b))
BINARY(af_or, ops::logicalOr(a, b))
BINARY(af_cplx2, ops::makeComplex(realOnly(a), realOnly(b)))

TABLE_BINARY(af_mod, mod)
BINARY(af_bitand, applyToBits(AFP_OP_bit_and, a, b))
BINARY(af_bitor, applyToBits(AFP_OP_bit_or, a, b))
BINARY(af_bitxor, applyToBits(AFP_OP_bit_xor, a, b))
BINARY(af_bitshiftl, applyToBits(AFP_OP_shl, a, b))
BINARY(af_bitshiftr, applyToBits(AFP_OP_shr, a, b))

UNARY(af_not, ops::logicalNot(a))
UNARY(af_iszero, ops::logicalNot(a))
UNARY(af_isinf, ops::isInf(a))
UNARY(af_isnan, ops::isNaN(a))
UNARY(af_bitnot, ~a)
UNARY(af_cplx, ops::cast(realOnly(a), complexType(a.type())))
UNARY(af_real, ops::real(a))
UNARY(af_imag, ops::imag(a))
UNARY(af_conjg, ops::conj(a))
UNARY(af_arg, isComplex(a.type()) ? ops::arg(a) : ops::imag(a))
UNARY(af_abs, ops::abs(a))
UNARY(af_sign, ops::cast(ops::signBit(realOnly(a)), isFloating(a.type()) ? a.type() : f32))
UNARY(af_sqrt, ops::sqrt(a))
UNARY(af_exp, ops::exp(a))
UNARY(af_log, ops::log(a))
UNARY(af_sin, ops::sin(a))
UNARY(af_cos, ops::cos(a))
UNARY(af_tan, ops::tan(a))
UNARY(af_asin, ops::asin(a))
UNARY(af_acos, ops::acos(a))
UNARY(af_atan, ops::atan(a))
UNARY(af_sinh, ops::sinh(a))
UNARY(af_cosh, ops::cosh(a))
UNARY(af_tanh, ops::tanh(a))
UNARY(af_asinh, ops::asinh(a))
UNARY(af_acosh, ops::acosh(a))
UNARY(af_atanh, ops::atanh(a))
UNARY(af_pow2, isComplex(a.type()) ? ops::pow(2, a) : ops::applyReal(AFP_OP_exp2, a))
UNARY(af_sigmoid, ops::sigmoid(realOnly(a)))
UNARY(af_factorial, ops::factorial(realOnly(a)))

TABLE_UNARY(af_ceil, ceil)
TABLE_UNARY(af_floor, floor)
TABLE_UNARY(af_round, round)
TABLE_UNARY(af_trunc, trunc)
TABLE_UNARY(af_rsqrt, rsqrt)
TABLE_UNARY(af_cbrt, cbrt)
TABLE_UNARY(af_expm1, expm1)
TABLE_UNARY(af_log1p, log1p)
TABLE_UNARY(af_log2, log2)
TABLE_UNARY(af_log10, log10)
TABLE_UNARY(af_erf, erf)
TABLE_UNARY(af_erfc, erfc)
TABLE_UNARY(af_tgamma, tgamma)
TABLE_UNARY(af_lgamma, lgamma)
// clang-format on
