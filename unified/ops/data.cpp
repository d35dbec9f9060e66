#include "ops/data.hpp"

#include <algorithm>
#include <cstdlib>

#include "ops/checks.hpp"
#include "ops/elementwise.hpp"
#include "ops/indexing.hpp"

namespace anyfire::ops {
namespace {

/// 0, 1, 2, ... along `dim` alone, in a type that holds `largest` too.
Array countAlong(int dim, int64_t extent, int64_t largest) {
    const Dims line = Dims(1).with(dim, extent);
    return cast(coordinate(line, dim), indexType(std::max(extent, largest)));
}

Array rowsOf(const Dims& dims) { return countAlong(0, dims[0], dims[1]); }
Array columnsOf(const Dims& dims) { return countAlong(1, dims[1], dims[0]); }

Array triangle(const Array& matrices, const Array& kept, bool unitDiagonal) {
    const Array zeroed = select(kept, matrices, scalarLike(matrices, 0));
    if (!unitDiagonal) {
        return zeroed;
    }
    const Array onDiagonal = rowsOf(matrices.dims()) == columnsOf(matrices.dims());
    return select(onDiagonal, scalarLike(matrices, 1), zeroed);
}

/// The coordinate inside [0, extent) that `place` stands for.
Array foldIntoRange(const Array& place, int64_t extent, af_border_type border) {
    const Array length = integerConstant(extent, Dims(1), place.type());
    switch (border) {
        case AF_PAD_SYM: return reflectIndex(place, extent);
        case AF_PAD_PERIODIC: {
            const Array rest = place % length;
            return select(rest < 0, rest + length, rest);
        }
        default: return clamp(place, 0, length - 1);
    }
}

/// Whether the parts alternate so quickly in memory that writing each alone would touch it all.
bool interleavesFinely(const Dims& joined, int dim, Type type, size_t partCount) {
    constexpr size_t mostParts = 8;
    constexpr size_t cacheLine = 64;
    const int64_t period = joined.elements(0, dim + 1);
    return partCount <= mostParts && period * sizeOf(type) <= cacheLine &&
           period < joined.elements();
}

/// One pass, in which each place chooses its part.
Array interleave(const Dims& joined, int dim, std::span<const Array> parts) {
    const Array places = countAlong(dim, joined[dim], 0);
    const Dims none(0, 0, 0, 0);
    Array result;
    int64_t begin = 0;
    for (const Array& part : parts) {
        if (part.isEmpty()) {
            continue;
        }
        const int64_t end = begin + part.dims(dim);
        const Array placed = part.dims(dim) == 1 ? broadcast(part, joined)
                                                 : pad(part, none.with(dim, begin),
                                                       none.with(dim, joined[dim] - end));
        result = result ? select(places < static_cast<double>(begin), result, placed) : placed;
        begin = end;
    }
    return evaluate(result);
}

}  // namespace

Array range(const Dims& dims, int dim, Type type) { return cast(coordinate(dims, dim), type); }

Array iota(const Dims& dims, const Dims& repeats, Type type) {
    return cast(tile(position(dims), repeats), type);
}

Array identity(const Dims& dims, Type type) {
    return cast(broadcast(rowsOf(dims) == columnsOf(dims), dims), type);
}

Array transpose(const Array& array, bool conjugate) {
    const Dims& dims = array.dims();
    const bool keepsOrder = dims[0] == 1 || dims[1] == 1;
    const Array turned = keepsOrder ? reshape(array, Dims(dims[1], dims[0], dims[2], dims[3]))
                                    : reorder(array, {1, 0, 2, 3});
    return conjugate ? conj(turned) : turned;
}

Array join(int dim, std::span<const Array> parts) {
    checkedDim(dim);
    const auto first =
        std::find_if(parts.begin(), parts.end(), [](const Array& part) { return !part.isEmpty(); });
    const Array& model = first != parts.end() ? *first : parts.front();
    Dims joined = model.dims().with(dim, 0);
    for (const Array& part : parts) {
        const bool linesUp = part.dims().with(dim, 0) == joined.with(dim, 0);
        if (!part.isEmpty() && part.type() != model.type()) {
            badArgument(AF_ERR_ARG, "parts",
                        text("{} and {}", nameOf(model.type()), nameOf(part.type())), "one type");
        }
        if (!part.isEmpty() && !linesUp) {
            badArgument(AF_ERR_SIZE, "parts",
                        text("{} and {}", toString(model.dims()), toString(part.dims())),
                        text("shapes that differ only in dim {}", dim));
        }
        joined[dim] += linesUp ? part.dims(dim) : 0;
        requireValid(joined);
    }
    if (joined == model.dims()) {
        return model;
    }

    // On the CPU, choosing costs more than the further passes do.
    const bool isCpu = model.device().backend() == AF_BACKEND_CPU;
    if (!isCpu && interleavesFinely(joined, dim, model.type(), parts.size())) {
        return interleave(joined, dim, parts);
    }
    Array result = allocate(joined, model.type());
    Ranges place = whole(joined);
    for (const Array& part : parts) {
        if (!part.isEmpty()) {
            place[dim].count = part.dims(dim);
            write(storedSlice(result, place), part);
            place[dim].begin += part.dims(dim);
        }
    }
    return result;
}

Array join(int dim, const Array& first, const Array& second) {
    return join(dim, std::array{first, second});
}

Array diagonalMatrix(const Array& columns, int64_t offset) {
    if (columns.dims().rank() > 2) {
        badArgument(AF_ERR_SIZE, "in", toString(columns.dims()), "a column or a matrix of columns");
    }
    const int64_t length = columns.dims(0);
    const int64_t size = length + std::abs(offset);
    const Dims square(size, size, columns.dims(1));
    requireValid(square);
    if (columns.isEmpty()) {
        return constant(0, square, columns.type());
    }
    // Above the main diagonal a value's place in the column is its row; below, its column.
    const int along = offset >= 0 ? 0 : 1;
    const Array padded = pad(columns, Dims(0, 0, 0, 0), Dims(size - length, 0, 0, 0));
    const Array values = reshape(padded, square.with(1 - along, 1));
    const Array onDiagonal = columnsOf(square) - rowsOf(square) == static_cast<double>(offset);
    return select(onDiagonal, values, scalarLike(columns, 0));
}

Array diagonalOf(const Array& matrices, int64_t offset) {
    const Dims& dims = matrices.dims();
    const int64_t row = std::max<int64_t>(-offset, 0);
    const int64_t column = std::max<int64_t>(offset, 0);
    const int64_t length = std::max<int64_t>(std::min(dims[0] - row, dims[1] - column), 0);
    const Dims result(length, 1, dims[2], dims[3]);
    if (result.elements() == 0) {
        return allocate(result, matrices.type());
    }
    Strides strides = dims.denseStrides();
    strides[0] = dims[0] + 1;
    const auto layout = graph::Layout::strided(result, strides, row + column * dims[0]);
    Array diagonal = view(matrices, result, layout);
    return matrices.isStored() ? storedIfSmall(diagonal, matrices) : diagonal;
}

Array lowerTriangle(const Array& matrices, bool unitDiagonal) {
    return triangle(matrices, rowsOf(matrices.dims()) >= columnsOf(matrices.dims()), unitDiagonal);
}

Array upperTriangle(const Array& matrices, bool unitDiagonal) {
    return triangle(matrices, rowsOf(matrices.dims()) <= columnsOf(matrices.dims()), unitDiagonal);
}

Array pad(const Array& array, const Dims& before, const Dims& after, af_border_type border) {
    Dims padded = array.dims();
    for (int dim = 0; dim < maxDims; ++dim) {
        padded[dim] += before[dim] + after[dim];
    }
    requireValid(padded);
    if (padded == array.dims()) {
        return array;
    }
    if (array.isEmpty()) {
        if (border != AF_PAD_ZERO && padded.elements() > 0) {
            badArgument(AF_ERR_SIZE, "in", toString(array.dims()), "an element to fill with");
        }
        return constant(0, padded, array.type());
    }

    Picks picks;
    Array valid;
    for (int dim = 0; dim < maxDims; ++dim) {
        if (padded[dim] == array.dims(dim)) {
            continue;
        }
        const Array counted = countAlong(dim, padded[dim], 0);
        const Array place = counted - integerConstant(before[dim], Dims(1), counted.type());
        if (border == AF_PAD_ZERO) {
            const Array inside = isInRange(place, array.dims(dim));
            valid = valid ? logicalAnd(valid, inside) : inside;
            picks[dim].begin = -before[dim];
        } else {
            picks[dim].index = foldIntoRange(place, array.dims(dim), border);
        }
    }
    return gather(array, padded, picks, valid);
}

Array lookup(const Array& array, const Array& indices, int dim) {
    requireOneLongDim("indices", indices);
    Selection selection = selectAll(array.dims());
    selection[dim].positions = requirePositions(indices);
    return readSelection(array, selection);
}

}  // namespace anyfire::ops
