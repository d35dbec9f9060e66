#include "ops/indexing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

constexpr int64_t fewBytes = 256 << 10;
constexpr int64_t smallShare = 16;

bool isSmallShare(int64_t partBytes, int64_t wholeBytes) {
    return wholeBytes > fewBytes && partBytes <= wholeBytes / smallShare;
}

[[noreturn]] void refuse(af_err code, const af_seq& sequence, std::string_view wanted) {
    badArgument(code, "indices",
                text("the sequence {} to {} by {}", sequence.begin, sequence.end, sequence.step),
                wanted);
}

/// An integer type of 32 or 64 bits that holds both the index and the extent.
Array asInteger(const Array& index, int64_t extent) {
    const Type type = index.type();
    if (sizeOf(type) == sizeof(int64_t) || indexType(extent) == s64) {
        return cast(index, isUnsigned(type) ? u64 : s64);
    }
    return cast(index, isUnsigned(type) ? u32 : s32);
}

Array asUnsigned(const Array& integer) {
    return cast(integer, sizeOf(integer.type()) == sizeof(int64_t) ? u64 : u32);
}

Ranges rangesOf(const Selection& selection) {
    return {selection[0].range, selection[1].range, selection[2].range, selection[3].range};
}

}  // namespace

Selection selectAll(const Dims& dims) {
    Selection selection;
    for (int dim = 0; dim < maxDims; ++dim) {
        selection[dim].range.count = dims[dim];
    }
    return selection;
}

Dims dimsOf(const Selection& selection) {
    Dims dims;
    for (int dim = 0; dim < maxDims; ++dim) {
        const Selector& selector = selection[dim];
        dims[dim] = selector.positions ? selector.positions.elements() : selector.range.count;
    }
    requireValid(dims);
    return dims;
}

bool isRegular(const Selection& selection) {
    return std::none_of(selection.begin(), selection.end(), [](const Selector& selector) {
        return static_cast<bool>(selector.positions);
    });
}

Range resolve(const af_seq& sequence, int64_t extent) {
    const bool isSpan = sequence.begin == 1 && sequence.end == 1 && sequence.step == 0;
    if (isSpan) {
        return {0, extent, 1};
    }
    const auto length = static_cast<double>(extent);
    const double begin = sequence.begin < 0 ? sequence.begin + length : sequence.begin;
    const double end = sequence.end < 0 ? sequence.end + length : sequence.end;
    const double step = sequence.step;
    // Written so that NaN fails each test.
    if (!(begin >= 0 && end >= 0)) {
        refuse(AF_ERR_ARG, sequence, text("ends from {} to {}", -extent, extent - 1));
    }
    if (!(step < 0 ? begin >= end : step >= 0 && begin <= end)) {
        refuse(AF_ERR_ARG, sequence, "a step that leads from the first to the last");
    }
    if (begin >= length || end >= length || (step == 0 && begin != end)) {
        refuse(AF_ERR_SIZE, sequence, text("one that ends within the dim's {} elements", extent));
    }
    const double steps = begin == end ? 0 : std::floor((end - begin) / step);
    if (steps == 0) {
        return {static_cast<int64_t>(begin), 1, 1};
    }
    if (step != std::trunc(step)) {
        refuse(steps >= length ? AF_ERR_SIZE : AF_ERR_ARG, sequence, "a whole step");
    }
    return {static_cast<int64_t>(begin), static_cast<int64_t>(steps) + 1,
            static_cast<int64_t>(step)};
}

const Array& requirePositions(const Array& positions) {
    if (positions.type() == b8 || isComplex(positions.type())) {
        badArgument(AF_ERR_ARG, "indices", nameOf(positions.type()), "an integer or real type");
    }
    return positions;
}

Array positionsOf(const Array& mask) { return compact(position(mask.dims()), mask); }

Array isInRange(const Array& index, int64_t extent) {
    // As unsigned, a negative number is past any end.
    const Array number = asUnsigned(asInteger(index, extent));
    const Array inside = number < integerConstant(extent, Dims(1), number.type());
    return isFloating(index.type()) ? logicalAnd(inside, index > -1) : inside;
}

Array reflectIndex(const Array& index, int64_t extent) {
    const Array number = asInteger(index, extent);
    const Array distance = isUnsigned(number.type()) ? number : maxOf(number, ~number);
    const Array length = integerConstant(extent, Dims(1), number.type());
    const Array last = integerConstant(extent - 1, Dims(1), number.type());
    const bool isPowerOfTwo = std::has_single_bit(static_cast<uint64_t>(extent));
    const Array wrapped = isPowerOfTwo ? distance & last : distance % length;
    return select(number < length, wrapped, last - wrapped);
}

Array readSelection(const Array& array, const Selection& selection) {
    Dims dims = dimsOf(selection);
    if (array.isEmpty() || dims.elements() == 0) {
        for (int dim = 0; dim < maxDims; ++dim) {
            dims[dim] = array.dims(dim) == 0 ? 0 : dims[dim];
        }
        return allocate(dims, array.type());
    }
    if (isRegular(selection)) {
        const Ranges ranges = rangesOf(selection);
        const bool isPlain =
            ranges[0].step == 1 && ranges[1].step > 0 && ranges[2].step > 0 && ranges[3].step > 0;
        return isPlain ? storedSlice(array, ranges)
                       : storedIfSmall(slice(evaluate(array), ranges), array);
    }
    Picks picks;
    for (int dim = 0; dim < maxDims; ++dim) {
        const Selector& selector = selection[dim];
        if (selector.positions) {
            picks[dim].index = reflectIndex(layAlong(selector.positions, dim), array.dims(dim));
        } else {
            picks[dim] = {{}, selector.range.begin, selector.range.step};
        }
    }
    return storedIfSmall(gather(array, dims, picks), array);
}

Array readInDenseOrder(const Array& array, const Selector& selector) {
    const Dims line(array.elements());
    Selection selection = selectAll(line);
    selection[0] = selector;
    const Dims dims = dimsOf(selection);
    const bool isFew = dims.elements() > 0 && dims.elements() <= array.elements() / smallShare;
    if (evaluate(array).storage().isDense(array.dims()) || !isFew) {
        return readSelection(reshape(array, line), selection);
    }

    // No strides run over a block of a matrix in dense order, so each number becomes coordinates.
    const Type type = indexType(array.elements());
    const auto number = [&](int64_t value) { return integerConstant(value, Dims(1), type); };
    Array rest = selector.positions
                     ? cast(reflectIndex(flat(selector.positions), array.elements()), type)
                     : number(selector.range.begin) +
                           number(selector.range.step) * cast(position(dims), type);
    Picks picks;
    for (int dim = 0; dim < maxDims; ++dim) {
        picks[dim].index = rest % number(array.dims(dim));
        rest = rest / number(array.dims(dim));
    }
    return evaluate(gather(array, dims, picks));
}

bool isCostlyToCopy(const Array& array) { return array.node()->bytes() > fewBytes; }

bool isSmallBeside(const Array& part, const Array& whole) {
    return isSmallShare(part.node()->bytes(), whole.node()->bytes());
}

bool readsFarMoreThanItself(const Array& array) {
    return !array.isStored() &&
           isSmallShare(array.node()->bytes(), array.node()->weight.bufferBytes);
}

Array storedIfSmall(Array part, const Array& whole) {
    if (!part.node()->isTraced && isSmallBeside(part, whole)) {
        evaluate(part);
    }
    return part;
}

Array fitValues(const Array& values, const Dims& dims, Type type, bool converts, bool spread) {
    if (values.type() != type && (!converts || isComplex(values.type()) != isComplex(type))) {
        const std::string_view kind = isComplex(type) ? "a complex type" : "a real type";
        badArgument(converts ? AF_ERR_TYPE : AF_ERR_ARG, "rhs", nameOf(values.type()),
                    text("{} like the target", converts ? kind : nameOf(type)));
    }
    bool broadcasts = spread;
    for (int dim = 0; dim < maxDims; ++dim) {
        broadcasts = broadcasts && (values.dims(dim) == dims[dim] || values.dims(dim) == 1);
    }
    const bool bothLines = dims.isLine() && values.dims().isLine();
    if (values.dims() == dims || broadcasts || (bothLines && values.elements() == 1)) {
        return cast(values, type);
    }
    if (bothLines && values.elements() == dims.elements()) {
        return cast(reshape(values, dims), type);
    }
    badArgument(AF_ERR_SIZE, "rhs", toString(values.dims()),
                text("{} like the selection", toString(dims)));
}

void writeSelection(const Array& target, const Selection& selection, const Array& values) {
    if (isRegular(selection)) {
        write(storedSlice(target, rangesOf(selection)), values);
        return;
    }
    Picks picks;
    Array valid;
    for (int dim = 0; dim < maxDims; ++dim) {
        const Selector& selector = selection[dim];
        if (selector.positions) {
            const Array positions = layAlong(selector.positions, dim);
            const Array inside = isInRange(positions, target.dims(dim));
            valid = valid ? logicalAnd(valid, inside) : inside;
            picks[dim].index = asInteger(positions, target.dims(dim));
        } else {
            picks[dim] = {{}, selector.range.begin, selector.range.step};
        }
    }
    scatter(target, dimsOf(selection), picks, values, valid);
}

}  // namespace anyfire::ops
