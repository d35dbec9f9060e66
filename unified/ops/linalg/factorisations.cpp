#include "ops/linalg/factorisations.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/host_number.hpp"
#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {
namespace {

int64_t shorterSide(const Array& matrix) { return std::min(matrix.dims(0), matrix.dims(1)); }

void requireOneFactorisable(const Array& matrix) {
    requireOneMatrix("in", matrix);
    requireFactorisable("in", matrix);
}

Array nothing(Type type) { return allocate(Dims(), type); }

Array permutationOf(const Array& swaps, int64_t rows) {
    const std::vector<int32_t> partners = downloadSwaps(swaps);
    std::vector<int32_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    for (size_t row = 0; row < partners.size(); ++row) {
        // Some libraries pick a row outside the matrix from a column of NaN.
        const int64_t partner = std::clamp<int64_t>(partners[row], 1, rows) - 1;
        std::swap(order[row], order[partner]);
    }
    return upload(order.data(), Dims(rows), s32);
}

std::array<Array, 2> factorLu(const Array& matrix, Pivots pivots) {
    const Array packed = copy(matrix);
    const Array swaps = allocate(Dims(shorterSide(matrix)), s32);
    const afp_matrix factors = matrixAt(packed);
    callLibrary(matrix.device(), &afp_math::lu, &factors, pointerAt(swaps));
    return {packed, pivots == Pivots::swaps ? swaps : permutationOf(swaps, matrix.dims(0))};
}

std::array<Array, 2> factorQr(const Array& matrix) {
    const Array packed = copy(matrix);
    const Array tau = allocate(Dims(shorterSide(matrix)), matrix.type());
    const afp_matrix factors = matrixAt(packed);
    callLibrary(matrix.device(), &afp_math::qr, &factors, pointerAt(tau));
    return {packed, tau};
}

std::array<Array, 3> expandedQr(const Array& matrix) {
    const auto [packed, tau] = factorQr(matrix);
    const int64_t rows = matrix.dims(0);
    const int64_t reflectors = tau.elements();
    const Array kept = slice(packed, 1, {0, reflectors});
    const Array q = copy(pad(kept, Dims(0, 0, 0, 0), Dims(0, rows - reflectors, 0, 0)));
    const afp_matrix square = matrixAt(q);
    callLibrary(matrix.device(), &afp_math::form_q, &square, reflectors, pointerAt(tau));
    return {q, upperTriangle(packed), tau};
}

bool isFiniteThroughout(const Array& matrices) {
    // Only a finite number less itself is 0.
    const Array zeros = matrices - matrices;
    const Array terms = isComplex(zeros.type()) ? real(zeros) + imag(zeros) : zeros;
    return fetchNumber(reduce(AFP_SUM, terms, DimSpan::all())).isZero();
}

void requireFinite(const Array& matrices) {
    if (!isFiniteThroughout(matrices)) {
        fail(AF_ERR_ARG, "the matrix holds NaN or infinity, so it has no singular values");
    }
}

std::array<Array, 3> tallSvd(const Array& matrices, afp_singular_vectors vectors) {
    const Dims& dims = matrices.dims();
    const Array work = copy(matrices);
    const Array values = allocate(dims.with(0, dims[1]).with(1, 1), partType(work.type()));
    Array u;
    Array vt;
    if (vectors != AFP_VECTORS_NONE) {
        u = allocate(vectors == AFP_VECTORS_FULL ? dims.with(1, dims[0]) : dims, work.type());
        vt = allocate(dims.with(0, dims[1]), work.type());
    }
    for (int64_t batch = 0; batch < batchCount(work); ++batch) {
        afp_svd request{matrixAt(work, batch), vectors, pointerAt(values, batch)};
        if (u) {
            request.u = pointerAt(u, batch);
            request.vt = pointerAt(vt, batch);
        }
        callLibrary(work.device(), &afp_math::svd, &request);
    }
    return {u, values, vt};
}

std::array<Array, 3> anySvd(const Array& matrices, afp_singular_vectors vectors) {
    requireFinite(matrices);
    if (matrices.dims(0) >= matrices.dims(1)) {
        return tallSvd(matrices, vectors);
    }
    const auto [u, values, vt] = tallSvd(transpose(matrices), vectors);
    if (!u) {
        return {u, values, vt};
    }
    return {transpose(vt), values, transpose(u)};
}

/// Refuses a square factor that is too large before any work is spent on it.
void requireRoomForSquare(int64_t side) {
    if (side * side > maxLibrarySize) {
        fail(AF_ERR_SIZE,
             text("a {0}x{0} factor is past LAPACK's limit of {1} elements", side, maxLibrarySize));
    }
}

}  // namespace

void requireFactorisable(std::string_view name, const Array& matrices) {
    if (!isFloating(matrices.type())) {
        badArgument(AF_ERR_ARG, name, nameOf(matrices.type()), "f32, f64, c32 or c64");
    }
    requireLibraryType(name, matrices.type());
    if (matrices.dims().elements(0, 2) > maxLibrarySize) {
        badArgument(AF_ERR_SIZE, name, toString(matrices.dims()),
                    text("a matrix within LAPACK's limit of {} elements", maxLibrarySize));
    }
}

void requireOneMatrix(std::string_view name, const Array& matrix) {
    if (matrix.dims().rank() > 2) {
        badArgument(AF_ERR_BATCH, name, toString(matrix.dims()), "one matrix");
    }
}

void requireSquare(std::string_view name, const Array& matrices) {
    if (matrices.dims(0) != matrices.dims(1)) {
        badArgument(AF_ERR_SIZE, name, toString(matrices.dims()), "a square matrix");
    }
}

std::vector<int32_t> downloadSwaps(const Array& swaps) {
    std::vector<int32_t> partners(swaps.elements());
    download(swaps, partners.data());
    return partners;
}

std::array<Array, 2> packedLu(const Array& matrix, Pivots pivots) {
    requireOneFactorisable(matrix);
    if (matrix.isEmpty()) {
        return {matrix, nothing(s32)};
    }
    const auto body = [&](const Array& input) { return factorLu(input, pivots); };
    return hereOrOnHost(&afp_math::lu, body, matrix);
}

std::array<Array, 3> lu(const Array& matrix) {
    const auto [packed, permutation] = packedLu(matrix, Pivots::permutation);
    if (matrix.isEmpty()) {
        return {nothing(matrix.type()), nothing(matrix.type()), permutation};
    }
    const Range shared{0, shorterSide(matrix)};
    return {lowerTriangle(slice(packed, 1, shared), true), upperTriangle(slice(packed, 0, shared)),
            permutation};
}

std::array<Array, 2> packedQr(const Array& matrix) {
    requireOneFactorisable(matrix);
    if (matrix.isEmpty()) {
        return {matrix, nothing(matrix.type())};
    }
    return hereOrOnHost(&afp_math::qr, factorQr, matrix);
}

std::array<Array, 3> qr(const Array& matrix) {
    if (matrix.isEmpty()) {
        const Array none = nothing(matrix.type());
        return {none, none, none};
    }
    requireOneFactorisable(matrix);
    requireRoomForSquare(matrix.dims(0));
    return hereOrOnHost(&afp_math::qr, expandedQr, matrix);
}

Cholesky cholesky(const Array& matrix, bool isUpper) {
    if (matrix.isEmpty()) {
        return {matrix};
    }
    requireOneFactorisable(matrix);
    requireSquare("in", matrix);
    int32_t badMinor = 0;
    const auto body = [&](const Array& input) {
        Array packed = copy(input);
        const afp_matrix factor = matrixAt(packed);
        callLibrary(input.device(), &afp_math::cholesky, &factor, int32_t{isUpper}, &badMinor);
        return packed;
    };
    const Array packed = hereOrOnHost(&afp_math::cholesky, body, matrix);
    return {packed, badMinor};
}

std::array<Array, 3> svd(const Array& matrices, afp_singular_vectors vectors) {
    if (matrices.isEmpty()) {
        return {nothing(matrices.type()), nothing(partType(matrices.type())),
                nothing(matrices.type())};
    }
    requireLibraryType("in", matrices.type());
    requireFactorisable("in", matrices);
    if (vectors == AFP_VECTORS_FULL) {
        requireRoomForSquare(std::max(matrices.dims(0), matrices.dims(1)));
    }
    const auto body = [&](const Array& input) { return anySvd(input, vectors); };
    return hereOrOnHost(&afp_math::svd, body, matrices);
}

bool canFactorise() {
    const float one = 1;
    const Array trial = upload(&one, Dims(1), f32);
    try {
        packedLu(trial, Pivots::swaps);
        return true;
    } catch (const Error& error) {
        if (error.code() != AF_ERR_LOAD_LIB && error.code() != AF_ERR_NOT_SUPPORTED) {
            throw;
        }
        return false;
    }
}

}  // namespace anyfire::ops
