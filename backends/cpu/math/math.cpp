#include "cpu/math/math.hpp"

#include "cpu/floating_point.hpp"
#include "cpu/math/routines.hpp"
#include "support/library_calls.hpp"

namespace anyfire::cpu {
namespace {

template <auto function, class... Arguments>
afp_result librarySlot(Arguments... arguments) {
    const DefaultFloatingPoint environment;
    return support::hostSlot<function>(arguments...);
}

template <auto function, class... Arguments>
afp_result ownSlot(Arguments... arguments) {
    const DefaultFloatingPoint environment;
    return support::slot<function>(arguments...);
}

}  // namespace

const afp_math mathTable = {
    .size = sizeof(afp_math),
    .gemm = librarySlot<gemm>,
    .solve_triangular = librarySlot<solveTriangular>,
    .lu = librarySlot<lu>,
    .solve_lu = librarySlot<solveLu>,
    .qr = librarySlot<qr>,
    .form_q = librarySlot<formQ>,
    .cholesky = librarySlot<cholesky>,
    .svd = librarySlot<svd>,
    .fft = librarySlot<fft>,
    .convolve = ownSlot<convolve>,
    .csr_product = ownSlot<csrProduct>,
};

void reportMathLibraries(const support::Report& report, afp_open_depth depth) {
    const DefaultFloatingPoint environment;
    reportBlas(report, depth);
    reportLapack(report, depth);
    reportFftw(report, depth);
}

}  // namespace anyfire::cpu
