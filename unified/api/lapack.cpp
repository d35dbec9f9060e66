#include <af/lapack.h>

#include "api/writes.hpp"
#include "ops/data.hpp"
#include "ops/linalg/factorisations.hpp"
#include "ops/linalg/norms.hpp"
#include "ops/linalg/solvers.hpp"

using namespace anyfire;
using api::borrow;
using api::give;
using api::guard;

namespace {

void requireNoOptions(af_mat_prop options) {
    if (options != AF_MAT_NONE) {
        badArgument(AF_ERR_NOT_SUPPORTED, "options", options, "AF_MAT_NONE");
    }
}

void giveSvd(af_array* u, af_array* s, af_array* vt, const ops::Array& matrix) {
    if (matrix.dims().rank() > 2) {
        badArgument(AF_ERR_ARG, "in", toString(matrix.dims()), "one matrix");
    }
    const auto factors = ops::svd(matrix, AFP_VECTORS_FULL);
    give({{u, factors[0]}, {s, factors[1]}, {vt, factors[2]}});
}

}  // namespace

af_err af_is_lapack_available(bool* available) {
    return guard(__func__, [&] {
        requireNotNull("out", available);
        *available = ops::canFactorise();
    });
}

af_err af_lu(af_array* lower, af_array* upper, af_array* pivot, af_array in) {
    return guard(__func__, [&] {
        const auto factors = ops::lu(borrow(in, "in"));
        give({{lower, factors[0]}, {upper, factors[1]}, {pivot, factors[2]}});
    });
}

af_err af_lu_inplace(af_array* pivot, af_array in, bool is_lapack_piv) {
    return guard(__func__, [&] {
        requireNotNull("pivot", pivot);
        const ops::Pivots form = is_lapack_piv ? ops::Pivots::swaps : ops::Pivots::permutation;
        const auto [packed, pivots] = ops::packedLu(borrow(in, "in"), form);
        api::rebind(in, packed);
        give(pivot, pivots);
    });
}

af_err af_qr(af_array* q, af_array* r, af_array* tau, af_array in) {
    return guard(__func__, [&] {
        const auto factors = ops::qr(borrow(in, "in"));
        give({{q, factors[0]}, {r, factors[1]}, {tau, factors[2]}});
    });
}

af_err af_qr_inplace(af_array* tau, af_array in) {
    return guard(__func__, [&] {
        requireNotNull("tau", tau);
        const auto [packed, scales] = ops::packedQr(borrow(in, "in"));
        api::rebind(in, packed);
        give(tau, scales);
    });
}

af_err af_cholesky(af_array* out, int* info, af_array in, bool is_upper) {
    return guard(__func__, [&] {
        requireNotNull("info", info);
        // The other half is cleared in the copy that is made anyway.
        const ops::Array matrix = borrow(in, "in");
        const auto [factor, badMinor] = ops::cholesky(
            is_upper ? ops::upperTriangle(matrix) : ops::lowerTriangle(matrix), is_upper);
        give(out, factor);
        *info = badMinor;
    });
}

af_err af_cholesky_inplace(int* info, af_array in, bool is_upper) {
    return guard(__func__, [&] {
        requireNotNull("info", info);
        const auto [packed, badMinor] = ops::cholesky(borrow(in, "in"), is_upper);
        api::rebind(in, packed);
        *info = badMinor;
    });
}

af_err af_svd(af_array* u, af_array* s, af_array* vt, af_array in) {
    return guard(__func__, [&] { giveSvd(u, s, vt, borrow(in, "in")); });
}

af_err af_svd_inplace(af_array* u, af_array* s, af_array* vt, af_array in) {
    return guard(__func__, [&] {
        const ops::Array matrix = borrow(in, "in");
        if (!matrix.isEmpty() && matrix.dims(0) < matrix.dims(1)) {
            badArgument(AF_ERR_SIZE, "in", toString(matrix.dims()), "no more columns than rows");
        }
        giveSvd(u, s, vt, matrix);
    });
}

af_err af_solve(af_array* x, af_array a, af_array b, af_mat_prop options) {
    return guard(__func__, [&] { give(x, ops::solve(borrow(a, "a"), borrow(b, "b"), options)); });
}

af_err af_solve_lu(af_array* x, af_array a, af_array pivot, af_array b, af_mat_prop options) {
    return guard(__func__, [&] {
        requireNoOptions(options);
        give(x, ops::solveLu(borrow(a, "a"), borrow(pivot, "pivot"), borrow(b, "b")));
    });
}

af_err af_inverse(af_array* out, af_array in, af_mat_prop options) {
    return guard(__func__, [&] {
        requireNoOptions(options);
        give(out, ops::inverse(borrow(in, "in")));
    });
}

af_err af_pinverse(af_array* out, af_array in, double tolerance, af_mat_prop options) {
    return guard(__func__, [&] {
        requireNoOptions(options);
        give(out, ops::pseudoinverse(borrow(in, "in"), tolerance));
    });
}

af_err af_det(double* real, double* imag, af_array in) {
    return guard(__func__, [&] {
        requireNotNull("real", real);
        const ops::HostNumber value = ops::determinant(borrow(in, "in"));
        *real = value.real;
        if (imag != nullptr) {
            *imag = value.imag;
        }
    });
}

af_err af_rank(unsigned* rank, af_array in, double tolerance) {
    return guard(__func__, [&] {
        requireNotNull("rank", rank);
        *rank = ops::matrixRank(borrow(in, "in"), tolerance);
    });
}

af_err af_norm(double* out, af_array in, af_norm_type type, double p, double q) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        *out = ops::norm(borrow(in, "in"), type, p, q);
    });
}
