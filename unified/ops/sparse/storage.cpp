#include "ops/sparse/storage.hpp"

#include "ops/algorithm/rows.hpp"
#include "ops/algorithm/scatter_add.hpp"
#include "ops/algorithm/sorting.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/indexing.hpp"
#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {
namespace {

/// How often each of 0 to bins - 1 occurs in a column; greater numbers are skipped.
Array tally(const Array& numbers, int64_t bins) {
    const Array zeros = constant(0, Dims(bins), s32);
    return scatterAdd(zeros, numbers, scalarLike(zeros, 1), 0);
}

/// From ascending line numbers to where each line begins.
Array toOffsets(const Array& lines, int64_t lineCount) {
    return scan(AFP_SUM, tally(lines, lineCount + 1), 0, false);
}

/// A value's line is the number of lines that end at or before it.
Array toLines(const Array& offsets, int64_t valueCount) {
    const Array ends = slice(offsets, 0, {1, offsets.elements() - 1});
    return scan(AFP_SUM, tally(ends, valueCount), 0, true);
}

void requireOffsets(std::string_view name, const Array& offsets, int64_t valueCount) {
    const Array place = position(offsets.dims());
    const Array ascends = select(place == 0, offsets == 0, offsets >= preceding(offsets, 0));
    const Array endsRight = logicalOr(place < static_cast<double>(offsets.elements() - 1),
                                      offsets == static_cast<double>(valueCount));
    if (!holds(Reduction::allTrue, logicalAnd(ascends, endsRight))) {
        badArgument(AF_ERR_ARG, name, "offsets out of order or range",
                    text("them to ascend from 0 to {}, the number of values", valueCount));
    }
}

void requireLines(std::string_view name, const Array& lines, int64_t lineCount) {
    if (!holds(Reduction::allTrue, isInRange(lines, lineCount))) {
        badArgument(AF_ERR_ARG, name, "an index out of range", text("0 to {}", lineCount - 1));
    }
}

Array checkedIndices(std::string_view name, const Array& indices, int64_t count) {
    if (indices.type() != s32 && !indices.isEmpty()) {
        badArgument(AF_ERR_ARG, name, nameOf(indices.type()), "s32");
    }
    if (indices.elements() != count) {
        badArgument(AF_ERR_SIZE, name, text("{} elements", indices.elements()), text("{}", count));
    }
    return dense(cast(flat(indices), s32));
}

void requireConvertibleTo(af_storage format) {
    if (format != AF_STORAGE_CSR && format != AF_STORAGE_COO) {
        badArgument(AF_ERR_ARG, "storage", format, "AF_STORAGE_CSR or AF_STORAGE_COO");
    }
}

}  // namespace

IndexCounts indexCounts(const Dims& dims, af_storage format, int64_t valueCount) {
    if (format != AF_STORAGE_CSR && format != AF_STORAGE_CSC && format != AF_STORAGE_COO) {
        badArgument(AF_ERR_ARG, "storage", format, "AF_STORAGE_CSR, _CSC or _COO");
    }
    const auto fits = [](int64_t count) { return count >= 0 && count < INT32_MAX; };
    if (!fits(dims[0]) || !fits(dims[1]) || !fits(valueCount)) {
        fail(AF_ERR_SIZE, text("sparse matrix: got {}x{} with {} values, wanted each from 0 to "
                               "2^31 - 2, since indices are s32",
                               dims[0], dims[1], valueCount));
    }
    return {format == AF_STORAGE_CSR ? dims[0] + 1 : valueCount,
            format == AF_STORAGE_CSC ? dims[1] + 1 : valueCount};
}

void requireSparseType(Type type) {
    requireValid(type);
    requireLibraryType("type", type);
}

SparseMatrix checkedSparse(const SparseMatrix& parts) {
    const int64_t valueCount = parts.values.elements();
    const IndexCounts counts = indexCounts(parts.dims, parts.format, valueCount);
    requireSparseType(parts.values.type());
    SparseMatrix matrix{parts.dims, parts.format, dense(flat(parts.values)),
                        checkedIndices("row_idx", parts.rows, counts.rows),
                        checkedIndices("col_idx", parts.columns, counts.columns)};
    if (matrix.format == AF_STORAGE_CSR) {
        requireOffsets("row_idx", matrix.rows, valueCount);
    } else {
        requireLines("row_idx", matrix.rows, matrix.dims[0]);
    }
    if (matrix.format == AF_STORAGE_CSC) {
        requireOffsets("col_idx", matrix.columns, valueCount);
    } else {
        requireLines("col_idx", matrix.columns, matrix.dims[1]);
    }
    return matrix;
}

SparseMatrix emptySparse(const Dims& dims, af_storage format, Type type) {
    const IndexCounts counts = indexCounts(dims, format, 0);
    return {dims, format, allocate(Dims(0), type), dense(constant(0, Dims(counts.rows), s32)),
            dense(constant(0, Dims(counts.columns), s32))};
}

SparseMatrix toSparse(const Array& matrix, af_storage format) {
    requireConvertibleTo(format);
    if (matrix.dims().elements(2, maxDims) != 1) {
        badArgument(AF_ERR_SIZE, "dense", toString(matrix.dims()), "a matrix");
    }
    requireSparseType(matrix.type());
    const Array ordered = dense(format == AF_STORAGE_CSR ? transpose(matrix) : matrix);
    const Array numbers = positionsOf(isNonZero(ordered));
    return fromPlaceNumbers(matrix.dims(), format, numbers, gatherFlat(ordered, numbers));
}

SparseMatrix convertSparse(const SparseMatrix& matrix, af_storage format) {
    requireConvertibleTo(format);
    if (matrix.format == format) {
        return matrix;
    }
    const Keyed sorted = sortByKey(placeNumbers(toCoordinates(matrix), format), matrix.values, 0);
    return fromPlaceNumbers(matrix.dims, format, sorted.keys, sorted.values);
}

SparseMatrix toCoordinates(const SparseMatrix& matrix) {
    SparseMatrix coordinates = matrix;
    coordinates.format = AF_STORAGE_COO;
    if (matrix.format == AF_STORAGE_CSR) {
        coordinates.rows = toLines(matrix.rows, matrix.values.elements());
    } else if (matrix.format == AF_STORAGE_CSC) {
        coordinates.columns = toLines(matrix.columns, matrix.values.elements());
    }
    return coordinates;
}

Array placeNumbers(const SparseMatrix& coordinates, af_storage format) {
    const Array rows = cast(coordinates.rows, s64);
    const Array columns = cast(coordinates.columns, s64);
    if (format == AF_STORAGE_CSR) {
        return rows * static_cast<double>(coordinates.dims[1]) + columns;
    }
    return columns * static_cast<double>(coordinates.dims[0]) + rows;
}

SparseMatrix fromPlaceNumbers(const Dims& dims, af_storage format, const Array& numbers,
                              const Array& values) {
    indexCounts(dims, format, values.elements());
    const int lineDim = format == AF_STORAGE_CSR ? 0 : 1;
    const auto lineLength = static_cast<double>(dims[1 - lineDim]);
    Array lines = cast(numbers / lineLength, s32);
    const Array within = cast(numbers % lineLength, s32);
    evaluate(std::array{values, lines, within});
    if (format != AF_STORAGE_COO) {
        lines = toOffsets(lines, dims[lineDim]);
    }
    return {dims, format, values, lineDim == 0 ? lines : within, lineDim == 0 ? within : lines};
}

Array addToDense(const Array& base, const SparseMatrix& matrix) {
    const SparseMatrix coordinates = toCoordinates(matrix);
    return addAt(base, matrix.values.dims(), {{{coordinates.rows}, {coordinates.columns}}},
                 matrix.values);
}

Array toDense(const SparseMatrix& matrix) {
    return addToDense(constant(0, matrix.dims, matrix.values.type()), matrix);
}

}  // namespace anyfire::ops
