// LU, QR, Cholesky and singular value decompositions. All run at once, and leave their input alone.
#pragma once

#include <anyfire/plugin/math.h>

#include <array>

#include <vector>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

enum class Pivots {
    swaps,       // LAPACK's: row i was swapped with this one, counting from 1
    permutation  // the input's rows in the order of the factors', counting from 0
};

/// Waits for the device.
std::vector<int32_t> downloadSwaps(const Array& swaps);

/// Both factors in one matrix, and the pivots.
std::array<Array, 2> packedLu(const Array& matrix, Pivots pivots);
/// Lower, upper and the permutation.
std::array<Array, 3> lu(const Array& matrix);

/// R above the reflectors, and tau.
std::array<Array, 2> packedQr(const Array& matrix);
/// A square Q, R and tau.
std::array<Array, 3> qr(const Array& matrix);

struct Cholesky {
    /// The factor, with the input's other half beside it.
    Array packed;
    /// 0, or the order of the first minor that is not positive definite.
    int badMinor = 0;
};

Cholesky cholesky(const Array& matrix, bool isUpper);

/// u, the singular values and vt of each matrix of a batch; u and vt are null if not asked for.
/// Fails for NaN or infinite input, on which libraries hang or give nonsense.
std::array<Array, 3> svd(const Array& matrices, afp_singular_vectors vectors);

/// Whether the active device can factorise, itself or through the host.
bool canFactorise();

/// Fails unless the type and size are ones that LAPACK takes.
void requireFactorisable(std::string_view name, const Array& matrices);
/// Fails with AF_ERR_BATCH for more than one matrix.
void requireOneMatrix(std::string_view name, const Array& matrix);
/// Fails with AF_ERR_SIZE.
void requireSquare(std::string_view name, const Array& matrices);

}  // namespace anyfire::ops
