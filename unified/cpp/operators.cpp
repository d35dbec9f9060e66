#include <af/arith.h>
#include <af/array.h>

#include "cpp/operands.hpp"

using namespace anyfire::cpp;

namespace af {

#define WITH_SCALAR(op, function, Host)                               \
    array operator op(const array& lhs, const Host& rhs) {            \
        return combinePromoting(function, lhs, rhs, ScalarOn::Right); \
    }                                                                 \
    array operator op(const Host& lhs, const array& rhs) {            \
        return combinePromoting(function, rhs, lhs, ScalarOn::Left);  \
    }
#define OPERATOR(op, function)                                                                    \
    array operator op(const array& lhs, const array& rhs) { return combine(function, lhs, rhs); } \
    AF_FOR_EACH_SCALAR(WITH_SCALAR, op, function)

OPERATOR(+, af_add)
OPERATOR(-, af_sub)
OPERATOR(*, af_mul)
OPERATOR(/, af_div)
OPERATOR(%, af_mod)
OPERATOR(==, af_eq)
OPERATOR(!=, af_neq)
OPERATOR(<, af_lt)
OPERATOR(<=, af_le)
OPERATOR(>, af_gt)
OPERATOR(>=, af_ge)
OPERATOR(&&, af_and)
OPERATOR(||, af_or)
OPERATOR(&, af_bitand)
OPERATOR(|, af_bitor)
OPERATOR(^, af_bitxor)
OPERATOR(<<, af_bitshiftl)
OPERATOR(>>, af_bitshiftr)

#define COMPOUND_WITH_SCALAR(op, function, Host)                                  \
    array& array::operator op(const Host& rhs) {                                  \
        return *this = combineKeepingType(function, *this, rhs, ScalarOn::Right); \
    }
#define COMPOUND(op, function)                                                                    \
    array& array::operator op(const array& rhs) { return *this = combine(function, *this, rhs); } \
    AF_FOR_EACH_SCALAR(COMPOUND_WITH_SCALAR, op, function)
ANYFIRE_FOR_EACH_COMPOUND(COMPOUND)

#define FILL(Host) \
    array& array::operator=(const Host& rhs) { return *this = Scalar(rhs).fill(dims(), type()); }
AF_FOR_EACH_SCALAR(ANYFIRE_APPLY, FILL)

array array::operator-() const { return combineKeepingType(af_sub, *this, 0, ScalarOn::Left); }
array array::operator!() const { return make(af_not, *this); }
array array::operator~() const { return make(af_bitnot, *this); }

}  // namespace af
