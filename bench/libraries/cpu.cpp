#include <cblas.h>
#include <fftw3.h>

#include <algorithm>
#include <memory>

#include "cases.hpp"

extern "C" void sgetrf_(const int* rows, const int* columns, float* matrix, const int* leading,
                        int* pivots, int* info);

namespace anyfire::bench {
namespace {

Call matmul(const float* left, const float* right, float* product, int order) {
    return [=] {
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, order, order, order, 1, left, order,
                    right, order, 0, product, order);
    };
}

Call lu(const float* matrix, float* factors, int* pivots, int order) {
    return [=] {
        std::copy_n(matrix, order * order, factors);
        int info = 0;
        sgetrf_(&order, &order, factors, &order, pivots, &info);
    };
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
    return run(argc, argv, {AF_BACKEND_CPU, [] {}, matmul, lu, fft2, {8, 64, 512, 2048}});
}
