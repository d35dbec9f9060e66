#include "cpu/math/blas_runtime.hpp"
#include "cpu/math/fortran.hpp"
#include "cpu/math/openblas_memory.hpp"
#include "cpu/math/routines.hpp"
#include "cpu/workers.hpp"
#include "support/optional_library.hpp"

namespace anyfire::cpu {
namespace {

using support::addressOf;
using support::Scalar;

// libblas.so.3 comes last: on some systems it is the reference code, a hundred times slower.
constexpr const char* sonames[] = {"libopenblas.so.0", "libflexiblas.so.3", "libmkl_rt.so.3",
                                   "libmkl_rt.so.2", "libblas.so.3"};

constexpr support::OptionalLibrary blasLibrary{
    "BLAS",
    sonames,
    "ANYFIRE_BLAS_LIBRARY",
    "matrix products and solvers",
    "install OpenBLAS (apt install libopenblas0, or dnf install openblas)",
    requireRoomToLoad};

/// Up to this many multiplications, OpenBLAS keeps a real gemm on the calling thread.
constexpr int64_t mostUnthreadedWork = int64_t{64} * 64 * 64;

struct Blas {
    explicit Blas(const support::Library& source) : library(source) { adoptBlas(library); }

    support::Library library;
    FortranRoutine<void(Letter, Letter, Count rows, Count columns, Count depth, In alpha, In a,
                        Count, In b, Count, In beta, Out c, Count, LetterLength, LetterLength)>
        gemm{library, "gemm_"};
    FortranRoutine<void(Letter, Count rows, Count columns, In alpha, In a, Count, In x, Count,
                        In beta, Out y, Count, LetterLength)>
        gemv{library, "gemv_"};
    FortranRoutine<void(Letter side, Letter half, Letter transposition, Letter diagonal, Count rows,
                        Count columns, In alpha, In a, Count, Out b, Count, LetterLength,
                        LetterLength, LetterLength, LetterLength)>
        trsm{library, "trsm_"};
};

const Blas& blas() {
    static const Blas* const loaded = blasLibrary.load<Blas>();
    return *loaded;
}

char letterOf(afp_transposition transposition) { return "NTC"[transposition]; }

void* matrixOf(const afp_operand& operand, afp_type type, int64_t batch) {
    return addressOf({operand.data.memory, operand.data.offset + batch * operand.batch_stride},
                     type);
}

void multiplyOne(const Blas& library, const afp_gemm& request, int64_t batch) {
    const afp_type type = request.type;
    const Scalar alpha(type, request.alpha[0], request.alpha[1]);
    const Scalar beta(type, request.beta[0], request.beta[1]);
    const void* a = matrixOf(request.a, type, batch);
    const void* b = matrixOf(request.b, type, batch);
    void* c = matrixOf(request.c, type, batch);
    const bool isPlainA = request.a.transposition == AFP_PLAIN;
    const bool isPlainB = request.b.transposition == AFP_PLAIN;

    // gemm first packs its operands, which for a single vector costs more than the product.
    if (request.columns == 1 && request.b.transposition != AFP_ADJOINT) {
        library.gemv[type](
            letterOf(request.a.transposition), isPlainA ? request.rows : request.depth,
            isPlainA ? request.depth : request.rows, alpha.get(), a, request.a.leading, b,
            isPlainB ? 1 : request.b.leading, beta.get(), c, 1, 1);
    } else if (request.rows == 1 && request.a.transposition != AFP_ADJOINT &&
               request.b.transposition != AFP_ADJOINT) {
        library.gemv[type](isPlainB ? 'T' : 'N', isPlainB ? request.depth : request.columns,
                           isPlainB ? request.columns : request.depth, alpha.get(), b,
                           request.b.leading, a, isPlainA ? request.a.leading : 1, beta.get(), c,
                           request.c.leading, 1);
    } else {
        library.gemm[type](letterOf(request.a.transposition), letterOf(request.b.transposition),
                           request.rows, request.columns, request.depth, alpha.get(), a,
                           request.a.leading, b, request.b.leading, beta.get(), c,
                           request.c.leading, 1, 1);
    }
}

/// MKL loads its kernels only at the first call, and ends the process if they are missing.
support::OptionalLibrary::Trial tryBlas() {
    const Blas& library = blas();
    const BlasCaller caller(library.library);
    const float factor[4] = {1, 0, 0, 1};
    float product[4] = {};
    library.gemm[AFP_F32]('N', 'N', 2, 2, 2, &factor[0], factor, 2, factor, 2, &factor[1], product,
                          2, 1, 1);
    return {library.library.path(), openBlasConfig(library.library)};
}

}  // namespace

void gemm(afp_device*, const afp_gemm* request) {
    if (request->type == AFP_F16) {
        support::decline("BLAS has no f16");
    }
    const Blas& library = blas();
    // Either BLAS's threads share one product, or ours share a batch of small ones.
    const auto multiplyRange = [&](int64_t first, int64_t end) {
        const BlasCaller caller(library.library);
        for (int64_t batch = first; batch < end; ++batch) {
            multiplyOne(library, *request, batch);
        }
    };
    const int64_t area = request->rows * request->columns;
    if (request->batches == 1 || area > mostUnthreadedWork / request->depth) {
        multiplyRange(0, request->batches);
        return;
    }
    const double nanosecondsEach = 100 + 0.03 * area * request->depth;
    Tasks(request->batches, nanosecondsEach * request->batches).forEachRange(multiplyRange);
}

void solveTriangular(afp_device*, const afp_triangular_solve* request) {
    const afp_matrix& right = request->right;
    const afp_operand& triangle = request->triangle;
    const BlasCaller caller(blas().library);
    blas().trsm[right.type]('L', request->is_upper ? 'U' : 'L', letterOf(triangle.transposition),
                            request->has_unit_diagonal ? 'U' : 'N', right.rows, right.columns,
                            Scalar(right.type, 1).get(), addressOf(triangle.data, right.type),
                            triangle.leading, addressOf(right), right.rows, 1, 1, 1, 1);
}

void reportBlas(const support::Report& report, afp_open_depth depth) {
    blasLibrary.report(report, depth, tryBlas, "blas-kernel-not-found");
}

}  // namespace anyfire::cpu
