#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "ops/primitives/nodes.hpp"
#include "runtime/selection.hpp"

namespace anyfire::ops {
namespace {

using graph::Kind;

template <class T>
uint64_t bitsOf(T value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(value));
    return bits;
}

template <class T>
double valueOf(uint64_t bits) {
    T value;
    std::memcpy(&value, &bits, sizeof(value));
    return static_cast<double>(value);
}

template <class Integer>
int64_t saturated(double value) {
    using Limits = std::numeric_limits<Integer>;
    if (std::isnan(value)) {
        return 0;
    }
    if (value >= static_cast<double>(Limits::max())) {
        return static_cast<int64_t>(Limits::max());
    }
    const double inRange = std::max(value, static_cast<double>(Limits::min()));
    return static_cast<int64_t>(static_cast<Integer>(inRange));
}

graph::NodePtr sourceNode(runtime::Device& device, Kind kind, const Dims& dims, Type type) {
    requireSupported(device, dims, type);
    if (dims.elements() == 0) {
        return emptyArray(device, dims, type).node();
    }
    return std::make_shared<graph::Node>(kind, type, dims, device, graph::Operands{});
}

}  // namespace

Array constantOn(runtime::Device& device, double value, const Dims& dims, Type type) {
    switch (type) {
        case f32: return constantBits(device, bitsOf(static_cast<float>(value)), dims, type);
        case f64: return constantBits(device, bitsOf(value), dims, type);
        case f16: return cast(constantOn(device, value, dims, f32), type);
        case c32:
        case c64: return cast(constantOn(device, value, dims, partType(type)), type);
        case b8: return constantBits(device, value != 0 ? 1 : 0, dims, type);
        case u32: return integerConstantOn(device, saturated<uint32_t>(value), dims, type);
        case s64: return integerConstantOn(device, saturated<int64_t>(value), dims, type);
        case u64: return integerConstantOn(device, saturated<uint64_t>(value), dims, type);
        default: return integerConstantOn(device, saturated<int32_t>(value), dims, type);
    }
}

Array constantBits(runtime::Device& device, uint64_t bits, const Dims& dims, Type type) {
    graph::NodePtr node = sourceNode(device, Kind::scalar, dims, type);
    node->bits = bits;
    return Array(std::move(node));
}

Array integerConstantOn(runtime::Device& device, int64_t value, const Dims& dims, Type type) {
    requireValid(type);
    if (!isInteger(type)) {
        return constantOn(device, static_cast<double>(value), dims, type);
    }
    const size_t unusedBits = 64 - 8 * sizeOf(type);
    return constantBits(device, static_cast<uint64_t>(value) << unusedBits >> unusedBits, dims,
                        type);
}

Array constant(double value, const Dims& dims, Type type) {
    return constantOn(runtime::activeDevice(), value, dims, type);
}

Array integerConstant(int64_t value, const Dims& dims, Type type) {
    return integerConstantOn(runtime::activeDevice(), value, dims, type);
}

Array scalarLike(const Array& like, double value) {
    return constantOn(like.device(), value, Dims(1), like.type());
}

std::optional<double> constantValue(const Array& array) {
    // Once stored, it may have been written to.
    if (array.node()->kind != Kind::scalar || array.isStored()) {
        return std::nullopt;
    }
    const uint64_t bits = array.node()->bits;
    switch (array.type()) {
        case f32: return valueOf<float>(bits);
        case f64: return valueOf<double>(bits);
        case b8:
        case s8: return valueOf<int8_t>(bits);
        case s16: return valueOf<int16_t>(bits);
        case s32: return valueOf<int32_t>(bits);
        case s64: return valueOf<int64_t>(bits);
        default: return valueOf<uint64_t>(bits);
    }
}

Type indexType(int64_t largest) {
    return largest <= std::numeric_limits<int32_t>::max() ? s32 : s64;
}

Array position(const Dims& dims) {
    requireValid(dims);
    return Array(
        sourceNode(runtime::activeDevice(), Kind::position, dims, indexType(dims.elements())));
}

Array coordinate(const Dims& dims, int dim) {
    requireValid(dims);
    return broadcast(position(Dims(1).with(dim, dims[dim])), dims);
}

Array randomBits(const Dims& dims, Type type, uint64_t key, uint64_t counter,
                 afp_random_pick pick) {
    runtime::Device& device = runtime::activeDevice();
    requireSupported(device, dims, type);
    return Draft(Kind::random, type, dims, constantBits(device, key, Dims(1), u64),
                 constantBits(device, counter, Dims(1), u64))
        .code(pick)
        .finish();
}

}  // namespace anyfire::ops
