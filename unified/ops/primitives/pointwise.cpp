#include <cmath>

#include "ops/primitives/nodes.hpp"
#include "plan/op_table.hpp"

namespace anyfire::ops {
namespace {

using graph::Kind;
using plan::OpInfo;

Dims commonDims(const Array& a, const Array& b, const Array& c) {
    const Dims dims = b ? broadcastDims(a.dims(), b.dims()) : a.dims();
    return c ? broadcastDims(dims, c.dims()) : dims;
}

bool isInDomain(OpInfo::Domain domain, Type type) {
    switch (domain) {
        case OpInfo::Domain::INTEGER: return !isFloating(type);
        case OpInfo::Domain::FLOAT: return isRealFloat(type);
        case OpInfo::Domain::NUMBER: return !isComplex(type);
        case OpInfo::Domain::TRUTH: return type == b8;
        default: return isComplex(type);
    }
}

Type resultType(OpInfo::Result result, Type operands) {
    switch (result) {
        case OpInfo::Result::SAME: return operands;
        case OpInfo::Result::TRUTH: return b8;
        case OpInfo::Result::PART: return partType(operands);
        default: return complexType(operands);
    }
}

/// What the lazy pair `array` was made from, if `op` asks for that.
Array partOfPair(afp_op op, const Array& array) {
    if ((op != AFP_OP_real && op != AFP_OP_imag) || array.node()->code != AFP_OP_pair) {
        return {};
    }
    const Array part = lazyOperand(array, Kind::apply, op == AFP_OP_real ? 0 : 1);
    return part && !part.isStored() ? broadcast(part, array.dims()) : Array();
}

Array castReal(const Array& array, Type type) {
    if ((array.type() == f16 || type == f16) && array.type() != f32 && type != f32) {
        return cast(cast(array, f32), type);
    }
    // A double holds these exactly, so converting on the host gives what the device would.
    constexpr double exactLimit = 0x1p31;
    const std::optional<double> value = constantValue(array);
    if (value && type != f16 && isFloating(array.type())) {
        return constantOn(array.device(), *value, array.dims(), type);
    }
    if (value && type != f16 && std::abs(*value) <= exactLimit) {
        return integerConstantOn(array.device(), static_cast<int64_t>(*value), array.dims(), type);
    }
    return Draft(Kind::cast, type, array.dims(), array).finish();
}

}  // namespace

Array narrowed(const Array& array, Type type) {
    return type == b8 ? bitcast(cast(array, s8), b8) : cast(array, type);
}

Array apply(afp_op op, const Array& a, const Array& b, const Array& c) {
    const OpInfo& info = plan::opTable[op];
    const Type type = a.type();
    if (!isInDomain(info.domain, type) || (b && b.type() != type) || (c && c.type() != type)) {
        fail(AF_ERR_TYPE, text("{} is not defined for {}{}", info.name, nameOf(type),
                               b ? text(" and {}", nameOf(b.type())) : ""));
    }
    if (Array part = partOfPair(op, a)) {
        return part;
    }
    if (const Type wide = computeType(type); wide != type && info.domain != OpInfo::Domain::TRUTH) {
        const Array result = apply(op, cast(a, wide), b ? cast(b, wide) : b, c ? cast(c, wide) : c);
        return info.result == OpInfo::Result::SAME ? narrowed(result, type) : result;
    }
    return Draft(Kind::apply, resultType(info.result, type), commonDims(a, b, c), a, b, c)
        .code(op)
        .finish();
}

Array cast(const Array& array, Type type) {
    if (array.type() == type) {
        return array;
    }
    requireSupported(array.device(), array.dims(), type);
    if (!isComplex(array.type())) {
        if (!isComplex(type)) {
            return castReal(array, type);
        }
        const Array real = cast(array, partType(type));
        return apply(AFP_OP_pair, real, scalarLike(real, 0));
    }
    const Array real = apply(AFP_OP_real, array);
    if (type == b8) {
        return apply(AFP_OP_either, cast(real, b8), cast(apply(AFP_OP_imag, array), b8));
    }
    if (!isComplex(type)) {
        return cast(real, type);
    }
    return apply(AFP_OP_pair, cast(real, partType(type)),
                 cast(apply(AFP_OP_imag, array), partType(type)));
}

Array bitcast(const Array& array, Type type) {
    if (array.type() == type) {
        return array;
    }
    return Draft(Kind::bitcast, type, array.dims(), array).finish();
}

Array select(const Array& condition, const Array& ifTrue, const Array& ifFalse) {
    if (condition.type() != b8 || ifTrue.type() != ifFalse.type()) {
        fail(AF_ERR_TYPE, text("select is not defined for {}, {} and {}", nameOf(condition.type()),
                               nameOf(ifTrue.type()), nameOf(ifFalse.type())));
    }
    const Dims dims = commonDims(condition, ifTrue, ifFalse);
    return Draft(Kind::select, ifTrue.type(), dims, condition, ifTrue, ifFalse).finish();
}

}  // namespace anyfire::ops
