#include <cusolverDn.h>

#include <cstddef>

#include "cuda/driver.hpp"
#include "cuda/math/routines.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using support::Failure;

/// Each routine is declared as its f32 form is, so all data is passed as float*.
float* dataOf(const afp_pointer& pointer, afp_type type) {
    return static_cast<float*>(support::addressOf(pointer, type));
}

float* dataOf(const afp_matrix& matrix) { return dataOf(matrix.data, matrix.type); }

int* pivotsAt(const afp_pointer& pivots) {
    return static_cast<int*>(support::addressOf(pivots, AFP_S32));
}

void require(cusolverStatus_t status, const char* call) {
    if (status != CUSOLVER_STATUS_SUCCESS) {
        throw Failure(status == CUSOLVER_STATUS_ALLOC_FAILED ? AFP_OUT_OF_MEMORY : AFP_FAILED,
                      text("cuSOLVER's {} gave status {}", call, static_cast<int>(status)));
    }
}

/// `measure` is a call of a routine's _bufferSize, which fails where the count outgrows an int.
template <class Measure>
int workspaceCount(const char* call, const Measure& measure) {
    int count = 0;
    const cusolverStatus_t status = measure(&count);
    if (status == CUSOLVER_STATUS_INVALID_VALUE || count < 0) {
        support::decline("cuSOLVER counts its workspace in 32 bits");
    }
    require(status, call);
    return count;
}

#define ANYFIRE_ROUTINE(stem, ...)                                      \
    support::ForEachType<decltype(&::cusolverDnS##stem)> stem {         \
        library, "cusolverDn", "SCDZ", #stem __VA_OPT__(, ) __VA_ARGS__ \
    }

struct Cusolver {
    explicit Cusolver(afp_device* device) {
        require(cusolverDnCreate(&handle), "create");
        require(cusolverDnSetStream(handle, streamOf(device)), "setStream");
    }

    support::Library library = loadToolkitLibrary(system::CudaLibrary::Cusolver);
    ANYFIRE_NEED(cusolverDnCreate)
    ANYFIRE_NEED(cusolverDnSetStream)
    ANYFIRE_ROUTINE(getrf);
    ANYFIRE_ROUTINE(getrf_bufferSize);
    ANYFIRE_ROUTINE(getrs);
    ANYFIRE_ROUTINE(geqrf);
    ANYFIRE_ROUTINE(geqrf_bufferSize);
    ANYFIRE_ROUTINE(orgqr, "ungqr");
    ANYFIRE_ROUTINE(orgqr_bufferSize, "ungqr_bufferSize");
    ANYFIRE_ROUTINE(potrf);
    ANYFIRE_ROUTINE(potrf_bufferSize);
    ANYFIRE_ROUTINE(gesvd);
    ANYFIRE_ROUTINE(gesvd_bufferSize);

    cusolverDnHandle_t handle = nullptr;
};

/// Waits for the work before it.
template <class Plain>
Plain read(afp_device* device, const void* source, size_t bytes = sizeof(Plain)) {
    Plain value{};
    CUstream stream = streamOf(device);
    check(driver().cuMemcpyDtoHAsync(&value, reinterpret_cast<CUdeviceptr>(source), bytes, stream),
          "cuMemcpyDtoHAsync");
    check(driver().cuStreamSynchronize(stream), "cuStreamSynchronize");
    return value;
}

/// How a call went, and room for one real number that is wanted along with it.
struct Outcome {
    int info;
    double extra;
};

/// Device memory for one call: its workspace, and the number in which it says how things went.
class Workspace {
  public:
    Workspace(afp_device* device, afp_type type, size_t count)
        : device_(device), scratch_(scratchOn(device, infoBytes + count * afp_size_of(type))) {}

    int* info() const { return static_cast<int*>(scratch_.memory()); }
    float* work() const {
        return static_cast<float*>(scratch_.memory()) + infoBytes / sizeof(float);
    }

    /// Waits for the call. `extra` is a number of `type` on the device, or null.
    Outcome readOutcome(const void* extra = nullptr, afp_type type = AFP_F64) const {
        if (extra != nullptr) {
            check(driver().cuMemcpyDtoDAsync(addressOf(scratch_.memory(), offsetof(Outcome, extra)),
                                             reinterpret_cast<CUdeviceptr>(extra),
                                             afp_size_of(type), streamOf(device_)),
                  "cuMemcpyDtoDAsync");
        }
        const auto outcome = read<Outcome>(device_, info());
        if (outcome.info < 0) {
            throw Failure(AFP_FAILED, text("cuSOLVER refused argument {}", -outcome.info));
        }
        return outcome;
    }

  private:
    /// Keeps the workspace as aligned as a fresh allocation.
    static constexpr size_t infoBytes = 256;

    afp_device* device_;
    gpu::Scratch scratch_;
};

/// Counts from 1, for a Cholesky factor whose diagonal is NaN from there on.
int32_t firstNanOnDiagonal(afp_device* device, const afp_matrix& factor) {
    int64_t low = 0;
    int64_t high = factor.rows - 1;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        const auto bits = read<double>(device, support::diagonalAt(factor, middle),
                                       afp_size_of(support::partType(factor.type)));
        if (support::isNanAt(&bits, factor.type)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return static_cast<int32_t>(low + 1);
}

}  // namespace

void lu(afp_device* device, const afp_matrix* matrix, afp_pointer pivots) {
    const Turn<Cusolver> solver(device);
    const afp_type type = matrix->type;
    const int size = workspaceCount("getrf_bufferSize", [&](int* count) {
        return solver->getrf_bufferSize[type](solver->handle, matrix->rows, matrix->columns,
                                              dataOf(*matrix), matrix->rows, count);
    });
    const Workspace space(device, type, size);
    require(solver->getrf[type](solver->handle, matrix->rows, matrix->columns, dataOf(*matrix),
                                matrix->rows, space.work(), pivotsAt(pivots), space.info()),
            "getrf");
}

void solveLu(afp_device* device, const afp_matrix* factors, afp_pointer pivots,
             const afp_matrix* right) {
    const Turn<Cusolver> solver(device);
    const Workspace space(device, factors->type, 0);
    for (int64_t first = 0; first < right->columns; first += panelColumns) {
        const afp_matrix panel = panelAt(*right, first);
        require(solver->getrs[factors->type](
                    solver->handle, CUBLAS_OP_N, factors->rows, panel.columns, dataOf(*factors),
                    factors->rows, pivotsAt(pivots), dataOf(panel), panel.rows, space.info()),
                "getrs");
    }
}

void qr(afp_device* device, const afp_matrix* matrix, afp_pointer tau) {
    const Turn<Cusolver> solver(device);
    const afp_type type = matrix->type;
    const int size = workspaceCount("geqrf_bufferSize", [&](int* count) {
        return solver->geqrf_bufferSize[type](solver->handle, matrix->rows, matrix->columns,
                                              dataOf(*matrix), matrix->rows, count);
    });
    const Workspace space(device, type, size);
    require(solver->geqrf[type](solver->handle, matrix->rows, matrix->columns, dataOf(*matrix),
                                matrix->rows, dataOf(tau, type), space.work(), size, space.info()),
            "geqrf");
}

void formQ(afp_device* device, const afp_matrix* matrix, int64_t reflectors, afp_pointer tau) {
    const Turn<Cusolver> solver(device);
    const afp_type type = matrix->type;
    const int size = workspaceCount("orgqr_bufferSize", [&](int* count) {
        return solver->orgqr_bufferSize[type](solver->handle, matrix->rows, matrix->columns,
                                              reflectors, dataOf(*matrix), matrix->rows,
                                              dataOf(tau, type), count);
    });
    const Workspace space(device, type, size);
    require(solver->orgqr[type](solver->handle, matrix->rows, matrix->columns, reflectors,
                                dataOf(*matrix), matrix->rows, dataOf(tau, type), space.work(),
                                size, space.info()),
            "orgqr");
}

void cholesky(afp_device* device, const afp_matrix* matrix, int32_t isUpper, int32_t* badMinor) {
    const Turn<Cusolver> solver(device);
    const afp_type type = matrix->type;
    const cublasFillMode_t half = isUpper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    const int size = workspaceCount("potrf_bufferSize", [&](int* count) {
        return solver->potrf_bufferSize[type](solver->handle, half, matrix->rows, dataOf(*matrix),
                                              matrix->rows, count);
    });
    const Workspace space(device, type, size);
    require(solver->potrf[type](solver->handle, half, matrix->rows, dataOf(*matrix), matrix->rows,
                                space.work(), size, space.info()),
            "potrf");
    // cuSOLVER does not notice NaN, which spreads down the diagonal from where it first matters.
    const Outcome outcome =
        space.readOutcome(support::diagonalAt(*matrix, matrix->rows - 1), support::partType(type));
    const bool hasNan = outcome.info == 0 && support::isNanAt(&outcome.extra, type);
    *badMinor = hasNan ? firstNanOnDiagonal(device, *matrix) : outcome.info;
}

void svd(afp_device* device, const afp_svd* request) {
    const Turn<Cusolver> solver(device);
    const afp_matrix& matrix = request->matrix;
    const afp_type type = matrix.type;
    const afp_type realType = support::partType(type);
    const signed char job = "NSA"[request->vectors];
    const int size = workspaceCount("gesvd_bufferSize", [&](int* count) {
        return solver->gesvd_bufferSize[type](solver->handle, matrix.rows, matrix.columns, count);
    });
    const Workspace space(device, type, size);
    const Workspace unconverged(device, realType, matrix.columns);
    require(
        solver->gesvd[type](solver->handle, job, job, matrix.rows, matrix.columns, dataOf(matrix),
                            matrix.rows, dataOf(request->values, realType),
                            dataOf(request->u, type), matrix.rows, dataOf(request->vt, type),
                            matrix.columns, space.work(), size, unconverged.work(), space.info()),
        "gesvd");
    if (space.readOutcome().info != 0) {
        throw Failure(AFP_FAILED, "the singular value decomposition did not converge");
    }
}

}  // namespace anyfire::cuda
