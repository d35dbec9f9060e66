#include <algorithm>
#include <climits>
#include <cstring>
#include <memory>
#include <vector>

#include "cpu/deep_stack.hpp"
#include "cpu/math/blas_runtime.hpp"
#include "cpu/math/fortran.hpp"
#include "cpu/math/openblas_memory.hpp"
#include "cpu/math/routines.hpp"
#include "support/optional_library.hpp"
#include "system/text.hpp"

namespace anyfire::cpu {
namespace {

using support::addressOf;
using support::Failure;

constexpr const char* sonames[] = {"libopenblas.so.0", "libflexiblas.so.3", "libmkl_rt.so.3",
                                   "libmkl_rt.so.2", "liblapack.so.3"};

constexpr support::OptionalLibrary lapackLibrary{
    "LAPACK",
    sonames,
    "ANYFIRE_LAPACK_LIBRARY",
    "factorisations and solvers",
    "install OpenBLAS (apt install libopenblas0, or dnf install openblas)",
    requireRoomToLoad};

using Info = int&;

// The complex form of gesdd takes one more workspace.
using RealSvd = void(Letter job, Count rows, Count columns, Out a, Count, Out values, Out u, Count,
                     Out vt, Count, Out work, Count, int* integerWork, Info, LetterLength);
using ComplexSvd = void(Letter job, Count rows, Count columns, Out a, Count, Out values, Out u,
                        Count, Out vt, Count, Out work, Count, Out realWork, int* integerWork, Info,
                        LetterLength);

struct Lapack {
    explicit Lapack(const support::Library& source) : library(source) { adoptBlas(library); }

    support::Library library;
    FortranRoutine<void(Count rows, Count columns, Out a, Count, Out pivots, Info)> getrf{library,
                                                                                          "getrf_"};
    FortranRoutine<void(Letter, Count order, Count columns, In a, Count, In pivots, Out b, Count,
                        Info, LetterLength)>
        getrs{library, "getrs_"};
    FortranRoutine<void(Count rows, Count columns, Out a, Count, Out tau, Out work, Count, Info)>
        geqrf{library, "geqrf_"};
    FortranRoutine<void(Count rows, Count columns, Count reflectors, Out a, Count, In tau, Out work,
                        Count, Info)>
        orgqr{library, "orgqr_", "ungqr_"};
    FortranRoutine<void(Letter half, Count order, Out a, Count, Info, LetterLength)> potrf{
        library, "potrf_"};
    FortranRoutine<RealSvd> realGesdd{library, "gesdd_"};
    FortranRoutine<ComplexSvd> complexGesdd{library, "gesdd_"};
};

const Lapack& lapack() {
    static const Lapack* const loaded = lapackLibrary.load<Lapack>();
    return *loaded;
}

/// Calls routine(info), and gives the info unless it blames an argument.
template <class Routine>
int call(const char* name, const Routine& routine) {
    const BlasCaller caller(lapack().library);
    int info = 0;
    routine(info);
    if (info < 0) {
        throw Failure(AFP_FAILED, text("LAPACK's {} refused argument {}", name, -info));
    }
    return info;
}

[[noreturn]] void refuseWorkspace(const char* name) {
    throw Failure(AFP_FAILED,
                  text("the matrix is too large: LAPACK counts {}'s workspace in 32 bits", name));
}

std::unique_ptr<char[]> uninitialised(int64_t count, afp_type type) {
    return std::make_unique_for_overwrite<char[]>(count * afp_size_of(type));
}

/// Asks routine(work, size, info) how much workspace it wants, and then runs it with that.
/// LAPACK's answer can wrap around to less than the `least` that it goes on to demand.
template <class Routine>
int callWithWorkspace(const char* name, afp_type type, int64_t least, const Routine& routine) {
    double answer[2] = {};
    call(name, [&](Info info) { routine(answer, -1, info); });
    double wanted = answer[0];
    if (!support::isDouble(type)) {
        float single = 0;
        std::memcpy(&single, answer, sizeof single);
        // A large count may have been rounded down to fit a float.
        wanted = single * (1 + 1e-6);
    }
    if (wanted < 0 || wanted >= INT_MAX) {
        refuseWorkspace(name);
    }
    const int size = std::max(static_cast<int>(wanted) + 1, static_cast<int>(least));
    const auto work = uninitialised(size, type);
    return call(name, [&](Info info) { routine(work.get(), size, info); });
}

support::OptionalLibrary::Trial tryLapack() {
    float matrix[4] = {1, 2, 3, 4};
    int pivots[2] = {};
    call("getrf", [&](Info info) { lapack().getrf[AFP_F32](2, 2, matrix, 2, pivots, info); });

    const support::Library& library = lapack().library;
    const auto readVersion = library.find<void (*)(int&, int&, int&)>("ilaver_");
    if (readVersion == nullptr) {
        return {library.path()};
    }
    int version[3] = {};
    readVersion(version[0], version[1], version[2]);
    return {library.path(), text("{}.{}.{}", version[0], version[1], version[2])};
}

}  // namespace

void lu(afp_device*, const afp_matrix* matrix, afp_pointer pivots) {
    // OpenBLAS's threaded getrf recurses with half a MiB in each frame. Small ones are unthreaded.
    constexpr size_t stackBytes = size_t{7} << 20;
    constexpr int64_t fewestThreaded = 10000;
    call("getrf", [&](Info info) {
        const auto factorise = [&] {
            lapack().getrf[matrix->type](matrix->rows, matrix->columns, addressOf(*matrix),
                                         matrix->rows, addressOf(pivots, AFP_S32), info);
        };
        if (matrix->rows * matrix->columns < fewestThreaded) {
            factorise();
        } else {
            withStack(stackBytes, factorise);
        }
    });
}

void solveLu(afp_device*, const afp_matrix* factors, afp_pointer pivots, const afp_matrix* right) {
    call("getrs", [&](Info info) {
        lapack().getrs[factors->type]('N', factors->rows, right->columns, addressOf(*factors),
                                      factors->rows, addressOf(pivots, AFP_S32), addressOf(*right),
                                      right->rows, info, 1);
    });
}

void qr(afp_device*, const afp_matrix* matrix, afp_pointer tau) {
    const afp_type type = matrix->type;
    callWithWorkspace("geqrf", type, matrix->columns, [&](Out work, Count size, Info info) {
        lapack().geqrf[type](matrix->rows, matrix->columns, addressOf(*matrix), matrix->rows,
                             addressOf(tau, type), work, size, info);
    });
}

void formQ(afp_device*, const afp_matrix* matrix, int64_t reflectors, afp_pointer tau) {
    const afp_type type = matrix->type;
    callWithWorkspace("orgqr", type, matrix->columns, [&](Out work, Count size, Info info) {
        lapack().orgqr[type](matrix->rows, matrix->columns, reflectors, addressOf(*matrix),
                             matrix->rows, addressOf(tau, type), work, size, info);
    });
}

void cholesky(afp_device*, const afp_matrix* matrix, int32_t isUpper, int32_t* badMinor) {
    *badMinor = call("potrf", [&](Info info) {
        lapack().potrf[matrix->type](isUpper ? 'U' : 'L', matrix->rows, addressOf(*matrix),
                                     matrix->rows, info, 1);
    });
    // OpenBLAS does not notice NaN, which reaches the diagonal where it first matters.
    for (int32_t row = 0; *badMinor == 0 && row < matrix->rows; ++row) {
        if (support::isNanAt(support::diagonalAt(*matrix, row), matrix->type)) {
            *badMinor = row + 1;
        }
    }
}

void svd(afp_device*, const afp_svd* request) {
    const afp_matrix& matrix = request->matrix;
    const afp_type type = matrix.type;
    const int64_t rows = matrix.rows;
    const int64_t columns = matrix.columns;
    const char job = "NSA"[request->vectors];

    // The sizes are from gesdd's documentation. It computes them in 32 bits without checking.
    int64_t realCount = 7 * columns;
    if (request->vectors != AFP_VECTORS_NONE) {
        realCount = columns * std::max(5 * columns + 7, 2 * (rows + columns) + 1);
        const int64_t realTypeCount = 4 * columns * columns + 7 * columns + rows;
        if ((support::isComplex(type) ? realCount : realTypeCount) > INT_MAX) {
            refuseWorkspace("gesdd");
        }
    }
    const auto realWork =
        uninitialised(support::isComplex(type) ? realCount : 0, support::partType(type));
    std::vector<int> integerWork(8 * columns);
    void* values = addressOf(request->values, support::partType(type));
    void* u = addressOf(request->u, type);
    void* vt = addressOf(request->vt, type);

    const int unconverged =
        callWithWorkspace("gesdd", type, 1, [&](Out work, Count size, Info info) {
            if (support::isComplex(type)) {
                lapack().complexGesdd[type](job, rows, columns, addressOf(matrix), rows, values, u,
                                            rows, vt, columns, work, size, realWork.get(),
                                            integerWork.data(), info, 1);
            } else {
                lapack().realGesdd[type](job, rows, columns, addressOf(matrix), rows, values, u,
                                         rows, vt, columns, work, size, integerWork.data(), info,
                                         1);
            }
        });
    if (unconverged != 0) {
        throw Failure(AFP_FAILED, "the singular value decomposition did not converge");
    }
}

void reportLapack(const support::Report& report, afp_open_depth depth) {
    lapackLibrary.report(report, depth, tryLapack, "blas-kernel-not-found");
}

}  // namespace anyfire::cpu
