#include <cblas.h>
#include <fftw3.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "cases.hpp"

// Fortran takes every argument by address, and then the length of each string.
using Count = const int&;
extern "C" {
void sgetrf_(Count rows, Count columns, float* a, Count, int* pivots, int& info);
void sgetrs_(const char*, Count order, Count columns, const float* a, Count, const int* pivots,
             float* b, Count, int& info, size_t);
void spotrf_(const char*, Count order, float* a, Count, int& info, size_t);
void sgeqrf_(Count rows, Count columns, float* a, Count, float* tau, float* work, Count, int& info);
void sgesdd_(const char*, Count rows, Count columns, float* a, Count, float* values, float* u,
             Count, float* vt, Count, float* work, Count, int* integerWork, int& info, size_t);
}

namespace anyfire::bench {
namespace {

Call gemm(const Product& p) {
    return [p] {
        cblas_sgemm(CblasColMajor, p.isLeftTransposed ? CblasTrans : CblasNoTrans, CblasNoTrans,
                    p.order, p.order, p.order, 1, p.left, p.order, p.right, p.order, p.beta,
                    p.product, p.order);
    };
}

template <class Routine>
Call onCopy(const Problem& p, Routine routine) {
    return [=]() mutable {
        std::copy_n(p.matrix, p.order * p.order, p.factors);
        int info = 0;
        routine(info);
    };
}

template <class Routine>
Call withWorkspace(const Problem& p, Routine routine) {
    float wanted = 0;
    int ignored = 0;
    routine(&wanted, -1, ignored);
    std::vector<float> work(static_cast<size_t>(wanted));
    return onCopy(p, [=](int& info) mutable { routine(work.data(), work.size(), info); });
}

Call lu(const Problem& p) {
    return onCopy(
        p, [p](int& info) { sgetrf_(p.order, p.order, p.factors, p.order, p.pivots, info); });
}

Call solve(const Problem& p) {
    return [p, factorise = lu(p)] {
        factorise();
        std::copy_n(p.right, p.order, p.column);
        int info = 0;
        sgetrs_("N", p.order, 1, p.factors, p.order, p.pivots, p.column, p.order, info, 1);
    };
}

Call cholesky(const Problem& p) {
    return onCopy(p, [p](int& info) { spotrf_("U", p.order, p.factors, p.order, info, 1); });
}

Call qr(const Problem& p) {
    return withWorkspace(p, [p](float* work, int size, int& info) {
        sgeqrf_(p.order, p.order, p.factors, p.order, p.column, work, size, info);
    });
}

Call svd(const Problem& p) {
    std::vector<int> integers(8 * p.order);
    return withWorkspace(p, [p, integers](float* work, int size, int& info) mutable {
        sgesdd_("A", p.order, p.order, p.factors, p.order, p.column, p.u, p.order, p.vt, p.order,
                work, size, integers.data(), info, 1);
    });
}

Call fft2(void* signal, void* spectrum, int side) {
    fftwf_init_threads();
    fftwf_plan_with_nthreads(side >= 256 ? openblas_get_num_threads() : 1);
    const std::shared_ptr<fftwf_plan_s> plan(
        fftwf_plan_dft_2d(side, side, static_cast<fftwf_complex*>(signal),
                          static_cast<fftwf_complex*>(spectrum), FFTW_FORWARD, FFTW_ESTIMATE),
        fftwf_destroy_plan);
    return [plan] { fftwf_execute(plan.get()); };
}

}  // namespace
}  // namespace anyfire::bench

int main(int argc, char** argv) {
    using namespace anyfire::bench;
    return run(argc, argv,
               {AF_BACKEND_CPU, 2048, [] {}, gemm, lu, solve, cholesky, qr, svd, fft2, nullptr});
}
