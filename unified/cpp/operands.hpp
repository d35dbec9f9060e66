// The type rules for an array beside a host scalar.
#pragma once

#include "cpp/scalar.hpp"

namespace anyfire::cpp {

using BinaryFunction = af_err (*)(af_array*, af_array, af_array, bool);

enum class ScalarOn { Left, Right };

// Two arrays, which broadcast in every function inside gfor.
af::array combine(BinaryFunction function, const af::array& lhs, const af::array& rhs);

// As the operators do: the scalar may widen an integer array, but not a floating one.
af::array combinePromoting(BinaryFunction function, const af::array& in, const Scalar& scalar,
                           ScalarOn side);

// The result has the array's type. It is the result that is narrowed to it, never the scalar.
af::array combineKeepingType(BinaryFunction function, const af::array& in, const Scalar& scalar,
                             ScalarOn side);

// The scalar as a limit for min, max or clamp on elements of this type.
af::array boundFor(af_dtype type, const Scalar& scalar);

// Casts, taking the real part if the type has no imaginary one.
af::array narrow(af::array in, af_dtype type);

}  // namespace anyfire::cpp

// X(operator, C function) for each compound assignment.
#define ANYFIRE_FOR_EACH_COMPOUND(X) X(+=, af_add) X(-=, af_sub) X(*=, af_mul) X(/=, af_div)
