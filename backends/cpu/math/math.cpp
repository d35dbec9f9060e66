#include "cpu/math/math.hpp"

#include "cpu/math/routines.hpp"

namespace anyfire::cpu {

using support::slot;

const afp_math mathTable = {
    .size = sizeof(afp_math),
    .gemm = slot<gemm>,
    .solve_triangular = slot<solveTriangular>,
    .lu = slot<lu>,
    .solve_lu = slot<solveLu>,
    .qr = slot<qr>,
    .form_q = slot<formQ>,
    .cholesky = slot<cholesky>,
    .svd = slot<svd>,
    .fft = slot<fft>,
    .convolve = slot<convolve>,
    .csr_product = slot<csrProduct>,
};

void reportMathLibraries(const support::Report& report, afp_open_depth depth) {
    reportBlas(report, depth);
    reportLapack(report, depth);
    reportFftw(report, depth);
}

}  // namespace anyfire::cpu
