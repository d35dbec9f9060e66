#include "tests/support/host_array.hpp"

#include <anyfire/check.hpp>
#include <cmath>
#include <random>

namespace anyfire::test {
namespace {

/// binary16 by its definition, sharing nothing with the library's conversions.
struct Half {
    uint16_t bits = 0;

    Half() = default;
    explicit Half(double value) {
        const double magnitude = std::abs(value);
        if (std::isnan(value)) {
            bits = 0x7E00;
        } else if (magnitude >= 65520) {
            bits = 0x7C00;
        } else {
            const int exponent = std::max(std::ilogb(magnitude), -14);
            const double units = std::nearbyint(std::ldexp(magnitude, 10 - exponent));
            bits = static_cast<uint16_t>((exponent + 14) * 1024 + static_cast<int>(units));
        }
        bits |= std::signbit(value) ? 0x8000 : 0;
    }

    explicit operator double() const {
        const int exponent = (bits >> 10) & 31;
        const int fraction = bits & 1023;
        double magnitude = std::ldexp(fraction + 1024, exponent - 25);
        if (exponent == 0) {
            magnitude = std::ldexp(fraction, -24);
        } else if (exponent == 31) {
            magnitude = fraction == 0 ? INFINITY : NAN;
        }
        return (bits & 0x8000) != 0 ? -magnitude : magnitude;
    }
};

/// Calls `use` with a value of the host type of one real number of `type`.
template <class Use>
auto withPartType(af::dtype type, Use&& use) {
    switch (type) {
        case f16: return use(Half{});
        case f32:
        case c32: return use(float{});
        case b8:
        case s8: return use(int8_t{});
        case u8: return use(uint8_t{});
        case s16: return use(int16_t{});
        case u16: return use(uint16_t{});
        case s32: return use(int32_t{});
        case u32: return use(uint32_t{});
        case s64: return use(int64_t{});
        case u64: return use(uint64_t{});
        default: return use(double{});
    }
}

using detail::check;

af::array uploadParts(const std::vector<double>& parts, const af::dim4& dims, af::dtype type) {
    return withPartType(type, [&](auto zero) {
        std::vector<decltype(zero)> converted(parts.size() + 1);
        for (size_t i = 0; i < parts.size(); ++i) {
            converted[i] = static_cast<decltype(zero)>(parts[i]);
        }
        af_array handle = nullptr;
        check(af_create_array(&handle, converted.data(), 4, dims.get(), type));
        return af::array(handle);
    });
}

std::vector<double> downloadParts(const af::array& array) {
    const size_t count = array.elements() * (array.iscomplex() ? 2 : 1);
    return withPartType(array.type(), [&](auto zero) {
        std::vector<decltype(zero)> raw(count + 1);
        check(af_get_data_ptr(raw.data(), array.get()));
        std::vector<double> parts(count);
        for (size_t i = 0; i < count; ++i) {
            parts[i] = static_cast<double>(raw[i]);
        }
        return parts;
    });
}

bool isClose(double actual, double expected, double allowed) {
    if (!std::isfinite(expected)) {
        return actual == expected || (std::isnan(actual) && std::isnan(expected));
    }
    return actual == expected || std::abs(actual - expected) <= allowed;
}

template <class T>
testing::AssertionResult compare(const HostArray<T>& actual, const HostArray<T>& expected,
                                 double tolerance) {
    if (actual.dims != expected.dims) {
        return testing::AssertionFailure()
               << "dims are " << actual.dims << ", expected " << expected.dims;
    }
    for (size_t i = 0; i < expected.values.size(); ++i) {
        const T got = actual.values[i];
        const T wanted = expected.values[i];
        const double size = std::isfinite(std::abs(wanted)) ? std::abs(wanted) : 1;
        const double allowed = tolerance * std::max(1.0, size);
        if (!isClose(std::real(got), std::real(wanted), allowed) ||
            !isClose(std::imag(got), std::imag(wanted), allowed)) {
            return testing::AssertionFailure() << "element " << i << " of " << actual.dims << " is "
                                               << got << ", expected " << wanted;
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace

void forEachPoint(const af::dim4& dims, const std::function<void(const Point&)>& visit) {
    const Point extents{dims[0], dims[1], dims[2], dims[3]};
    Point point{};
    for (dim_t left = dims.elements(); left > 0; --left) {
        visit(point);
        for (int dim = 0; dim < 4 && ++point[dim] == extents[dim]; ++dim) {
            point[dim] = 0;
        }
    }
}

Reals tabulate(const af::dim4& dims, const std::function<double(const Point&)>& valueAt) {
    Reals result(dims);
    size_t next = 0;
    forEachPoint(dims, [&](const Point& point) { result.values[next++] = valueAt(point); });
    return result;
}

Reals seeded(const af::dim4& dims, unsigned seed, double low, double high) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<float> draw(static_cast<float>(low), static_cast<float>(high));
    return tabulate(dims, [&](const Point&) { return draw(engine); });
}

Reals seededIntegers(const af::dim4& dims, unsigned seed, int low, int high) {
    std::mt19937 engine(seed);
    std::uniform_int_distribution<int> draw(low, high);
    return tabulate(dims, [&](const Point&) { return draw(engine); });
}

Complexes seededComplex(const af::dim4& dims, unsigned seed) {
    const Reals parts = seeded(af::dim4(2 * dims.elements()), seed);
    Complexes result(dims);
    for (size_t i = 0; i < result.values.size(); ++i) {
        result.values[i] = {parts.values[2 * i], parts.values[2 * i + 1]};
    }
    return result;
}

af::array upload(const Reals& host, af::dtype type) {
    if (type == c32 || type == c64) {
        return upload(Complexes(host.dims, {host.values.begin(), host.values.end()}), type);
    }
    return uploadParts(host.values, host.dims, type);
}

af::array upload(const Complexes& host, af::dtype type) {
    std::vector<double> parts;
    for (const Complex& value : host.values) {
        parts.push_back(value.real());
        if (type == c32 || type == c64) {
            parts.push_back(value.imag());
        }
    }
    return uploadParts(parts, host.dims, type);
}

Reals download(const af::array& array) {
    if (array.iscomplex()) {
        throw std::invalid_argument("expected a real array, got a complex one");
    }
    return {array.dims(), downloadParts(array)};
}

Complexes downloadComplex(const af::array& array) {
    const std::vector<double> parts = downloadParts(array);
    const bool paired = array.iscomplex();
    Complexes result(array.dims());
    for (size_t i = 0; i < result.values.size(); ++i) {
        result.values[i] = paired ? Complex(parts[2 * i], parts[2 * i + 1]) : parts[i];
    }
    return result;
}

testing::AssertionResult matches(const af::array& actual, const Reals& expected, double tolerance) {
    return compare(download(actual), expected, tolerance);
}

testing::AssertionResult matches(const af::array& actual, const Complexes& expected,
                                 double tolerance) {
    return compare(downloadComplex(actual), expected, tolerance);
}

}  // namespace anyfire::test
