#include "cpu/math/math.hpp"

#include "cpu/math/routines.hpp"
#include "support/library_calls.hpp"

namespace anyfire::cpu {

using support::hostSlot;
using support::slot;

const afp_math mathTable = {
    .size = sizeof(afp_math),
    .gemm = hostSlot<gemm>,
    .solve_triangular = hostSlot<solveTriangular>,
    .lu = hostSlot<lu>,
    .solve_lu = hostSlot<solveLu>,
    .qr = hostSlot<qr>,
    .form_q = hostSlot<formQ>,
    .cholesky = hostSlot<cholesky>,
    .svd = hostSlot<svd>,
    .fft = hostSlot<fft>,
    .convolve = slot<convolve>,
    .csr_product = slot<csrProduct>,
};

void reportMathLibraries(const support::Report& report, afp_open_depth depth) {
    reportBlas(report, depth);
    reportLapack(report, depth);
    reportFftw(report, depth);
}

}  // namespace anyfire::cpu
