#include <af/blas.h>
#include <af/lapack.h>

#include <span>

#include "cpp/scalar.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

using Chain = std::span<const array* const>;

struct Split {
    size_t position = 0;
    double multiplications = 0;
};

// Chains have at most four factors, so trying every order is cheap.
Split cheapestSplit(Chain chain) {
    Split best;
    const double outer = double(chain.front()->dims(0)) * double(chain.back()->dims(1));
    for (size_t position = 1; position < chain.size(); ++position) {
        const double multiplications = outer * double(chain[position]->dims(0)) +
                                       cheapestSplit(chain.first(position)).multiplications +
                                       cheapestSplit(chain.subspan(position)).multiplications;
        if (position == 1 || multiplications < best.multiplications) {
            best = {position, multiplications};
        }
    }
    return best;
}

array multiply(Chain chain) {
    if (chain.size() == 1) {
        return *chain.front();
    }
    const size_t position = cheapestSplit(chain).position;
    return matmul(multiply(chain.first(position)), multiply(chain.subspan(position)));
}

}  // namespace

array matmul(const array& lhs, const array& rhs, matProp opt_lhs, matProp opt_rhs) {
    return make(af_matmul, lhs, rhs, opt_lhs, opt_rhs);
}

array matmulNT(const array& lhs, const array& rhs) {
    return matmul(lhs, rhs, AF_MAT_NONE, AF_MAT_TRANS);
}

array matmulTN(const array& lhs, const array& rhs) {
    return matmul(lhs, rhs, AF_MAT_TRANS, AF_MAT_NONE);
}

array matmulTT(const array& lhs, const array& rhs) {
    return matmul(lhs, rhs, AF_MAT_TRANS, AF_MAT_TRANS);
}

array matmul(const array& a, const array& b, const array& c) {
    const array* chain[] = {&a, &b, &c};
    return multiply(chain);
}

array matmul(const array& a, const array& b, const array& c, const array& d) {
    const array* chain[] = {&a, &b, &c, &d};
    return multiply(chain);
}

array dot(const array& lhs, const array& rhs, matProp opt_lhs, matProp opt_rhs) {
    return make(af_dot, lhs, rhs, opt_lhs, opt_rhs);
}

template <typename T>
T dot(const array& lhs, const array& rhs, matProp opt_lhs, matProp opt_rhs) {
    return askScalar(af_dot_all, lhs, rhs, opt_lhs, opt_rhs).to<T>();
}

array transpose(const array& in, bool conjugate) { return make(af_transpose, in, conjugate); }
void transposeInPlace(array& in, bool conjugate) { call(af_transpose_inplace, in, conjugate); }

bool isLAPACKAvailable() { return ask(af_is_lapack_available); }

void lu(array& lower, array& upper, array& pivot, const array& in) {
    makeThree(lower, upper, pivot, af_lu, in);
}

void luInPlace(array& pivot, array& in, bool is_lapack_piv) {
    pivot = make(af_lu_inplace, in, is_lapack_piv);
}

void lu(array& packed, array& pivot, const array& in, bool is_lapack_piv) {
    array factors = in;
    luInPlace(pivot, factors, is_lapack_piv);
    packed = std::move(factors);
}

void qr(array& q, array& r, array& tau, const array& in) { makeThree(q, r, tau, af_qr, in); }

void qrInPlace(array& tau, array& in) { tau = make(af_qr_inplace, in); }

void qr(array& packed, array& tau, const array& in) {
    array factors = in;
    qrInPlace(tau, factors);
    packed = std::move(factors);
}

int cholesky(array& out, const array& in, bool is_upper) {
    int info = 0;
    out = make(af_cholesky, &info, in, is_upper);
    return info;
}

int choleskyInPlace(array& in, bool is_upper) { return ask(af_cholesky_inplace, in, is_upper); }

void svd(array& u, array& s, array& vt, const array& in) { makeThree(u, s, vt, af_svd, in); }

void svdInPlace(array& u, array& s, array& vt, array& in) {
    makeThree(u, s, vt, af_svd_inplace, in);
}

array solve(const array& a, const array& b, matProp options) {
    return make(af_solve, a, b, options);
}

array solveLU(const array& a, const array& pivot, const array& b, matProp options) {
    return make(af_solve_lu, a, pivot, b, options);
}

array inverse(const array& in, matProp options) { return make(af_inverse, in, options); }

array pinverse(const array& in, double tolerance, matProp options) {
    return make(af_pinverse, in, tolerance, options);
}

template <typename T>
T det(const array& in) {
    return askScalar(af_det, in).to<T>();
}

unsigned rank(const array& in, double tolerance) { return ask(af_rank, in, tolerance); }

double norm(const array& in, normType type, double p, double q) {
    return ask(af_norm, in, type, p, q);
}

#define INSTANTIATE(T)                                                  \
    template AFAPI T dot(const array&, const array&, matProp, matProp); \
    template AFAPI T det(const array&);
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(cfloat)
INSTANTIATE(cdouble)

}  // namespace af
