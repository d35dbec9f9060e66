// Linear algebra, transforms and convolution by their definitions, on the host.
#pragma once

#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {

/// The four types of BLAS. OpenCL on a CPU compiles for seconds for each, so there it is two.
std::vector<af::dtype> libraryTypes();

bool isComplexType(af::dtype type);
double toleranceOf(af::dtype type);

/// Seeded values that the type holds exactly.
Complexes sample(const af::dim4& dims, af::dtype type, unsigned seed);
/// With the order added along the diagonal, which keeps it far from singular.
Complexes dominant(const af::dim4& dims, af::dtype type, unsigned seed);

Complexes identityOf(dim_t order);
Complexes transposed(const Complexes& matrices, af::matProp option = AF_MAT_CTRANS);
/// Batches broadcast.
Complexes product(const Complexes& left, const Complexes& right);
/// The first `dims` of it, with zeros where it is smaller.
Complexes resized(const Complexes& array, const af::dim4& dims);

/// Unscaled, over the first `rank` dims. `sign` is -1 for the forward transform.
Complexes dft(const Complexes& signal, int rank, int sign);
Complexes convolution(const Complexes& signal, const Complexes& filter, int rank,
                      af::convMode mode);

/// The values as a block of a larger array that is NaN everywhere else.
af::array uploadAsBlock(const Complexes& values, af::dtype type);

testing::AssertionResult near(const Complexes& actual, const Complexes& expected, double tolerance);

}  // namespace anyfire::test
