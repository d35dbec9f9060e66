// Plain host arrays, on which tests compute what they expect.
#pragma once

#include <arrayfire.h>
#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <functional>
#include <vector>

namespace anyfire::test {

using Complex = std::complex<double>;
using Point = std::array<dim_t, 4>;

inline const std::vector<af::dtype> realTypes{f32, f64, f16, b8,  s8,  u8,
                                              s16, u16, s32, u32, s64, u64};

/// Column-major, like the arrays it stands for. T is double or Complex.
template <class T>
struct HostArray {
    af::dim4 dims;
    std::vector<T> values;

    explicit HostArray(const af::dim4& dims) : dims(dims), values(dims.elements()) {}
    HostArray(const af::dim4& dims, std::vector<T> values)
        : dims(dims), values(std::move(values)) {}

    size_t indexOf(const Point& p) const {
        return p[0] + dims[0] * (p[1] + dims[1] * (p[2] + dims[2] * p[3]));
    }
    T& operator[](const Point& point) { return values[indexOf(point)]; }
    const T& operator[](const Point& point) const { return values[indexOf(point)]; }
};

using Reals = HostArray<double>;
using Complexes = HostArray<Complex>;

inline Reals column(std::vector<double> values) {
    const af::dim4 dims(static_cast<dim_t>(values.size()));
    return {dims, std::move(values)};
}

/// In dense order.
void forEachPoint(const af::dim4& dims, const std::function<void(const Point&)>& visit);
Reals tabulate(const af::dim4& dims, const std::function<double(const Point&)>& valueAt);

/// Uniform in [low, high), and exact in f32.
Reals seeded(const af::dim4& dims, unsigned seed, double low = -1, double high = 1);
/// Whole numbers in [low, high].
Reals seededIntegers(const af::dim4& dims, unsigned seed, int low, int high);
Complexes seededComplex(const af::dim4& dims, unsigned seed);

/// Conversions happen on the host, so they run no kernel.
af::array upload(const Reals& host, af::dtype type = f32);
af::array upload(const Complexes& host, af::dtype type = c32);
Reals download(const af::array& array);
Complexes downloadComplex(const af::array& array);

inline af::array arrayOf(std::vector<double> values, af::dtype type = f32) {
    return upload(column(std::move(values)), type);
}

/// The same shape, and each value within tolerance * max(1, |expected|). NaN matches NaN.
testing::AssertionResult matches(const af::array& actual, const Reals& expected,
                                 double tolerance = 0);
testing::AssertionResult matches(const af::array& actual, const Complexes& expected,
                                 double tolerance = 0);

}  // namespace anyfire::test
