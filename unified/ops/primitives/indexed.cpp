#include <cstdlib>

#include "ops/primitives/nodes.hpp"

namespace anyfire::ops {
namespace {

using graph::Kind;
using graph::Layout;

/// Picks as distances in a buffer: a strided part, plus an index in [0, span) if there is one.
struct Addresses {
    Layout layout;
    Array index;
    int64_t span = 0;
};

Addresses addressesOf(const Array& stored, const Dims& dims, const Picks& picks) {
    const Strides& strides = stored.storage().strides;
    Addresses addresses;
    addresses.span = 1;
    for (int dim = 0; dim < maxDims; ++dim) {
        addresses.span += picks[dim].index ? (stored.dims(dim) - 1) * std::abs(strides[dim]) : 0;
    }
    const Type type = indexType(addresses.span);
    const auto number = [&](int64_t value) {
        return integerConstantOn(stored.device(), value, Dims(1), type);
    };

    Strides steps{};
    int64_t origin = 0;
    for (int dim = 0; dim < maxDims; ++dim) {
        const Pick& pick = picks[dim];
        if (!pick.index) {
            steps[dim] = pick.step * strides[dim];
            origin += pick.begin * strides[dim];
            continue;
        }
        Array term = cast(pick.index, type);
        if (strides[dim] < 0) {
            term = apply(AFP_OP_sub, number(stored.dims(dim) - 1), term);
            origin += (stored.dims(dim) - 1) * strides[dim];
        }
        if (std::abs(strides[dim]) != 1) {
            term = apply(AFP_OP_mul, term, number(std::abs(strides[dim])));
        }
        addresses.index = addresses.index ? apply(AFP_OP_add, addresses.index, term) : term;
    }
    addresses.layout = Layout::strided(dims, steps, origin);
    addresses.span = addresses.index ? addresses.span : 0;
    return addresses;
}

/// An operand that is safe to read while `buffer` is written.
Array detached(const Array& operand, const runtime::Buffer& buffer) {
    if (!operand || !reads(operand, buffer)) {
        return operand;
    }
    return reads(evaluate(operand), buffer) ? copy(operand) : operand;
}

}  // namespace

Array gather(const Array& source, const Dims& dims, const Picks& picks, const Array& valid) {
    requireValid(dims);
    if (dims.elements() == 0 || source.isEmpty()) {
        return constantOn(source.device(), 0, dims, source.type());
    }
    const Array stored =
        source.isStored() ? source : fromStorage(locate(source), source.dims(), source.type());
    const Addresses addresses = addressesOf(stored, dims, picks);
    requireStretches(addresses.index, dims);
    requireStretches(valid, dims);
    return Draft(Kind::gather, source.type(), dims, stored, addresses.index, valid)
        .layout(addresses.layout, addresses.span)
        .finish();
}

Array gatherFlat(const Array& source, const Array& index, const Array& valid) {
    const Pick first{{}, 0, 0};
    return gather(flat(source), index.dims(), {Pick{index}, first, first, first}, valid);
}

void write(const Array& target, const Array& values) {
    scatter(target, target.dims(), Picks{}, values);
}

void scatter(const Array& target, const Dims& dims, const Picks& picks, const Array& values,
             const Array& valid, std::optional<afp_combiner> combiner) {
    if (dims.elements() == 0 || target.isEmpty()) {
        return;
    }
    if (values.type() != target.type()) {
        badArgument(AF_ERR_TYPE, "values", nameOf(values.type()), nameOf(target.type()));
    }
    Addresses addresses = addressesOf(evaluate(target), dims, picks);
    if (!addresses.index && (valid || combiner)) {
        // Only scatters can skip or combine, and they always have an index.
        addresses.index = integerConstantOn(target.device(), 0, Dims(1), s32);
        addresses.span = 1;
    }
    requireStretches(addresses.index, dims);
    requireStretches(valid, dims);
    requireStretches(values, dims);
    const runtime::Buffer& buffer = *target.storage().buffer;
    Draft(Kind::scatter, target.type(), dims, target, detached(addresses.index, buffer),
          detached(valid, buffer), detached(values, buffer))
        .code(combiner ? int{*combiner} : AFP_NONE)
        .layout(addresses.layout, addresses.span)
        .run();
}

}  // namespace anyfire::ops
