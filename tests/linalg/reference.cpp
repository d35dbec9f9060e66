#include "tests/linalg/reference.hpp"

#include <cmath>
#include <numbers>

namespace anyfire::test {
namespace {

/// The point, with 0 along each dim that the array repeats.
Point within(const af::dim4& dims, Point point) {
    for (int dim = 0; dim < 4; ++dim) {
        point[dim] = dims[dim] == 1 ? 0 : point[dim];
    }
    return point;
}

Complex valueOrZero(const Complexes& array, const Point& point) {
    for (int dim = 0; dim < 4; ++dim) {
        if (point[dim] < 0 || point[dim] >= array.dims[dim]) {
            return 0;
        }
    }
    return array[point];
}

}  // namespace

std::vector<af::dtype> libraryTypes() {
    if (af::getActiveBackend() == AF_BACKEND_OPENCL) {
        return {f32, c64};
    }
    return {f32, f64, c32, c64};
}

bool isComplexType(af::dtype type) { return type == c32 || type == c64; }

double toleranceOf(af::dtype type) { return type == f64 || type == c64 ? 1e-11 : 2e-4; }

Complexes sample(const af::dim4& dims, af::dtype type, unsigned seed) {
    Complexes values = seededComplex(dims, seed);
    for (Complex& value : values.values) {
        value = isComplexType(type) ? value : value.real();
    }
    return values;
}

Complexes dominant(const af::dim4& dims, af::dtype type, unsigned seed) {
    Complexes values = sample(dims, type, seed);
    forEachPoint(dims, [&](const Point& p) {
        if (p[0] == p[1]) {
            values[p] = static_cast<double>(dims[0] + (p[0] + p[2]) % 3);
        }
    });
    return values;
}

Complexes identityOf(dim_t order) {
    Complexes matrix(af::dim4(order, order));
    for (dim_t at = 0; at < order; ++at) {
        matrix[{at, at}] = 1;
    }
    return matrix;
}

Complexes transposed(const Complexes& matrices, af::matProp option) {
    if (option == AF_MAT_NONE) {
        return matrices;
    }
    const af::dim4& dims = matrices.dims;
    Complexes result(af::dim4(dims[1], dims[0], dims[2], dims[3]));
    forEachPoint(dims, [&](const Point& p) {
        result[{p[1], p[0], p[2], p[3]}] =
            option == AF_MAT_CTRANS ? std::conj(matrices[p]) : matrices[p];
    });
    return result;
}

Complexes product(const Complexes& left, const Complexes& right) {
    Complexes result(af::dim4(left.dims[0], right.dims[1], std::max(left.dims[2], right.dims[2]),
                              std::max(left.dims[3], right.dims[3])));
    forEachPoint(result.dims, [&](const Point& p) {
        for (dim_t k = 0; k < left.dims[1]; ++k) {
            result[p] += left[within(left.dims, {p[0], k, p[2], p[3]})] *
                         right[within(right.dims, {k, p[1], p[2], p[3]})];
        }
    });
    return result;
}

Complexes resized(const Complexes& array, const af::dim4& dims) {
    Complexes result(dims);
    forEachPoint(dims, [&](const Point& p) { result[p] = valueOrZero(array, p); });
    return result;
}

Complexes dft(const Complexes& signal, int rank, int sign) {
    Complexes current = signal;
    for (int dim = 0; dim < rank; ++dim) {
        const dim_t length = signal.dims[dim];
        const double turn = sign * 2 * std::numbers::pi / static_cast<double>(length);
        Complexes next(signal.dims);
        forEachPoint(signal.dims, [&](const Point& p) {
            for (Point q = p; q[dim] < p[dim] + length; ++q[dim]) {
                Point source = q;
                source[dim] %= length;
                const auto steps = static_cast<double>(p[dim] * source[dim] % length);
                next[p] += current[source] * std::polar(1.0, turn * steps);
            }
        });
        current = next;
    }
    return current;
}

Complexes convolution(const Complexes& signal, const Complexes& filter, int rank,
                      af::convMode mode) {
    af::dim4 dims = signal.dims;
    af::dim4 taps(1, 1, 1, 1);
    for (int dim = 0; dim < 4; ++dim) {
        taps[dim] = dim < rank ? filter.dims[dim] : 1;
        dims[dim] = dim < rank ? dims[dim] + (mode == AF_CONV_EXPAND ? taps[dim] - 1 : 0)
                               : std::max(dims[dim], filter.dims[dim]);
    }
    Complexes result(dims);
    forEachPoint(taps, [&](const Point& tap) {
        forEachPoint(dims, [&](const Point& p) {
            Point inSignal = within(signal.dims, p);
            Point inFilter = within(filter.dims, p);
            for (int dim = 0; dim < rank; ++dim) {
                inSignal[dim] = p[dim] + (mode == AF_CONV_EXPAND ? 0 : taps[dim] / 2) - tap[dim];
                inFilter[dim] = tap[dim];
            }
            result[p] += valueOrZero(signal, inSignal) * filter[inFilter];
        });
    });
    return result;
}

af::array uploadAsBlock(const Complexes& values, af::dtype type) {
    const af::dim4& dims = values.dims;
    Complexes whole(af::dim4(dims[0] + 3, dims[1] + 2, dims[2], dims[3]));
    whole.values.assign(whole.values.size(), Complex(NAN, NAN));
    forEachPoint(dims, [&](const Point& p) {
        whole[{p[0] + 2, p[1] + 1, p[2], p[3]}] = values[p];
    });
    const af::seq rows(2, static_cast<double>(dims[0] + 1));
    const af::seq columns(1, static_cast<double>(dims[1]));
    return upload(whole, type)(rows, columns, af::span, af::span);
}

testing::AssertionResult near(const Complexes& actual, const Complexes& expected,
                              double tolerance) {
    return matches(upload(actual, c64), expected, tolerance);
}

}  // namespace anyfire::test
