// Arrays made from a shape, and arrays rearranged. All are lazy unless they say otherwise.
#pragma once

#include <span>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// Each element's coordinate along `dim`.
Array range(const Dims& dims, int dim, Type type);
/// Each element's number in dense order, with the whole repeated `repeats` times.
Array iota(const Dims& dims, const Dims& repeats, Type type);
/// Ones on the diagonal of each matrix of the batch.
Array identity(const Dims& dims, Type type);

/// Swaps dims 0 and 1.
Array transpose(const Array& array, bool conjugate = false);

/// At once. Empty parts are skipped; the others have one type and differ only along `dim`.
Array join(int dim, std::span<const Array> parts);
Array join(int dim, const Array& first, const Array& second);

/// A square matrix for each column, with the column on diagonal `offset` (positive is above).
Array diagonalMatrix(const Array& columns, int64_t offset = 0);
/// Diagonal `offset` of each matrix, as length x 1 x batch.
Array diagonalOf(const Array& matrices, int64_t offset = 0);

/// Zeros on the other side of the diagonal, and with `unitDiagonal` ones on it.
Array lowerTriangle(const Array& matrices, bool unitDiagonal = false);
Array upperTriangle(const Array& matrices, bool unitDiagonal = false);

/// `before` and `after` count the elements added on each side of each dim, so mind that a Dims
/// defaults to 1: Dims(2, 0, 0, 0) pads only dim 0.
Array pad(const Array& array, const Dims& before, const Dims& after,
          af_border_type border = AF_PAD_ZERO);

/// The slices along `dim` that a vector of indices names. One out of range is reflected into it.
Array lookup(const Array& array, const Array& indices, int dim);

}  // namespace anyfire::ops
