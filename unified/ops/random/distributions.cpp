#include "ops/random/distributions.hpp"

#include <cmath>

namespace anyfire::ops {
namespace {

/// Programs count on small random arrays having a buffer, and fusing them would save nothing.
constexpr int64_t smallestLazyArray = 65536;

Type bitsType(Type type) {
    switch (sizeOf(type)) {
        case 1: return u8;
        case 2: return u16;
        case 4: return u32;
        default: return u64;
    }
}

Array withScalar(afp_op op, const Array& array, double value) {
    return apply(op, array, scalarLike(array, value));
}

/// The middle of the step of the unit interval that the bits stand for, rounded into (0, 1].
Array toUnitInterval(Array bits, Type type) {
    if (type == f16) {
        constexpr double largestHalf = 65504;
        bits = withScalar(AFP_OP_min, bits, largestHalf);
    } else if (type == f64) {
        // A double takes its first word as the high one; an integer does not.
        bits = apply(AFP_OP_bit_or, withScalar(AFP_OP_shl, bits, 32),
                     withScalar(AFP_OP_shr, bits, 32));
    }
    const double step = std::ldexp(1.0, -8 * static_cast<int>(sizeOf(type)));
    const Array value = cast(bits, type);
    return apply(AFP_OP_fma, value, scalarLike(value, step), scalarLike(value, step / 2));
}

double largestBelowOne(Type type) {
    switch (type) {
        case f16: return 1 - 0x1p-11;
        case f32: return 1 - 0x1p-24;
        default: return 1 - 0x1p-53;
    }
}

Array uniform(const RandomBits& drawn, Type type) {
    const Array bits = drawn.pick(AFP_PICK_OWN);
    if (type == b8) {
        return cast(withScalar(AFP_OP_bit_and, bits, 1), b8);
    }
    if (isInteger(type)) {
        return cast(bits, type);
    }
    const Array unit = toUnitInterval(bits, type);
    const Array mirrored = apply(AFP_OP_sub, scalarLike(unit, 1), unit);
    return withScalar(AFP_OP_min, mirrored, largestBelowOne(type));
}

/// The Box-Muller transform: the first of a pair takes the sine, and the second the cosine.
Array normal(const RandomBits& drawn, Type type) {
    const auto unit = [&](afp_random_pick which) {
        return cast(toUnitInterval(drawn.pick(which), type), computeType(type));
    };
    const Array logarithm = apply(AFP_OP_log, unit(AFP_PICK_SECOND));
    const Array radius = apply(AFP_OP_sqrt, withScalar(AFP_OP_mul, logarithm, -2));
    const Array angle = withScalar(AFP_OP_mul, unit(AFP_PICK_FIRST), 2);
    // cospi(x) is sinpi(1/2 - x), so each element calls one function rather than both.
    const Array complement = apply(AFP_OP_sub, scalarLike(angle, 0.5), angle);
    const Array wave = apply(AFP_OP_sinpi, select(drawn.isSecond(), complement, angle));
    return cast(apply(AFP_OP_mul, radius, wave), type);
}

using Distribution = Array (*)(const RandomBits&, Type);

Array sample(Distribution distribution, RandomEngine& engine, const Dims& dims, Type type) {
    if (dims.elements() == 0) {
        badArgument(AF_ERR_SIZE, "dims", toString(dims), "every extent to be at least 1");
    }
    const Type part = partType(type);
    if (isComplex(type)) {
        const Dims pairs(2 * dims.elements());
        const Array parts = dense(distribution(engine.draw(pairs, bitsType(part)), part));
        return fromStorage({parts.storage().buffer, 0, dims.denseStrides()}, dims, type);
    }
    Array values = distribution(engine.draw(dims, bitsType(type)), type);
    if (values.elements() < smallestLazyArray || !values.device().usesPool()) {
        evaluate(values);
    }
    return values;
}

}  // namespace

Array randomUniform(RandomEngine& engine, const Dims& dims, Type type) {
    requireValid(type);
    return sample(uniform, engine, dims, type);
}

Array randomNormal(RandomEngine& engine, const Dims& dims, Type type) {
    requireValid(type);
    if (!isFloating(type)) {
        badArgument(AF_ERR_TYPE, "type", nameOf(type), "a floating type");
    }
    return sample(normal, engine, dims, type);
}

}  // namespace anyfire::ops
