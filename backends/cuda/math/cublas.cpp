#include <cublas_v2.h>

#include "cuda/math/routines.hpp"
#include "system/environment.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using support::addressOf;
using support::Scalar;

// The header overloads these two for C++, so their types must be spelled out.
using GemmEx = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                  int, const void*, const void*, cudaDataType, int, const void*,
                                  cudaDataType, int, const void*, void*, cudaDataType, int,
                                  cublasComputeType_t, cublasGemmAlgo_t);
using BatchedGemmEx = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                         int, int, const void*, const void*, cudaDataType, int,
                                         long long, const void*, cudaDataType, int, long long,
                                         const void*, void*, cudaDataType, int, long long, int,
                                         cublasComputeType_t, cublasGemmAlgo_t);

struct Cublas {
    explicit Cublas(afp_device* device) {
        check(cublasCreate(&handle), "cublasCreate");
        check(cublasSetStream(handle, streamOf(device)), "cublasSetStream");
        // Otherwise the partial sums of an f16 product may be added up in f16.
        check(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
              "cublasSetMathMode");
    }

    void check(cublasStatus_t status, const char* call) const {
        if (status == CUBLAS_STATUS_SUCCESS) {
            return;
        }
        afp_result result = status == CUBLAS_STATUS_ALLOC_FAILED ? AFP_OUT_OF_MEMORY : AFP_FAILED;
        if (status == CUBLAS_STATUS_NOT_SUPPORTED) {
            result = AFP_UNSUPPORTED;
        }
        throw support::Failure(result, text("{}: {}", call, cublasGetStatusString(status)));
    }

    cublasComputeType_t arithmeticFor(afp_type type) const {
        if (support::isDouble(type)) {
            return CUBLAS_COMPUTE_64F;
        }
        return allowsTf32 && type != AFP_F16 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    }

    support::Library library = loadToolkitLibrary(system::CudaLibrary::Cublas);
    ANYFIRE_NEED(cublasCreate_v2)
    ANYFIRE_NEED(cublasSetStream_v2)
    ANYFIRE_NEED(cublasSetMathMode)
    ANYFIRE_NEED(cublasGetStatusString)
    GemmEx gemm = library.need<GemmEx>("cublasGemmEx");
    BatchedGemmEx batchedGemm = library.need<BatchedGemmEx>("cublasGemmStridedBatchedEx");
    support::ForEachType<decltype(&::cublasStrsm_v2)> trsm{library, "cublas", "SCDZ", "trsm_v2"};

    const bool allowsTf32 = system::isSwitchedOn("ANYFIRE_TF32");
    cublasHandle_t handle = nullptr;
};

static_assert(sizeof(static_cast<GemmEx>(&::cublasGemmEx)) != 0 &&
                  sizeof(static_cast<BatchedGemmEx>(&::cublasGemmStridedBatchedEx)) != 0,
              "the casts compile only if the types match the header's");

cublasOperation_t operationOf(const afp_operand& operand) {
    constexpr cublasOperation_t operations[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
    return operations[operand.transposition];
}

}  // namespace

void gemm(afp_device* device, const afp_gemm* request) {
    const afp_type type = request->type;
    const cudaDataType dataType = dataTypeOf(type);
    const Scalar alpha(type, request->alpha[0], request->alpha[1]);
    const Scalar beta(type, request->beta[0], request->beta[1]);
    const afp_operand& a = request->a;
    const afp_operand& b = request->b;
    const afp_operand& c = request->c;

    const Turn<Cublas> cublas(device);
    if (request->batches == 1) {
        cublas->check(
            cublas->gemm(cublas->handle, operationOf(a), operationOf(b), request->rows,
                         request->columns, request->depth, alpha.get(), addressOf(a.data, type),
                         dataType, a.leading, addressOf(b.data, type), dataType, b.leading,
                         beta.get(), addressOf(c.data, type), dataType, c.leading,
                         cublas->arithmeticFor(type), CUBLAS_GEMM_DEFAULT),
            "cublasGemmEx");
        return;
    }
    cublas->check(
        cublas->batchedGemm(cublas->handle, operationOf(a), operationOf(b), request->rows,
                            request->columns, request->depth, alpha.get(), addressOf(a.data, type),
                            dataType, a.leading, a.batch_stride, addressOf(b.data, type), dataType,
                            b.leading, b.batch_stride, beta.get(), addressOf(c.data, type),
                            dataType, c.leading, c.batch_stride, request->batches,
                            cublas->arithmeticFor(type), CUBLAS_GEMM_DEFAULT),
        "cublasGemmStridedBatchedEx");
}

void solveTriangular(afp_device* device, const afp_triangular_solve* request) {
    const afp_operand& triangle = request->triangle;
    const Scalar one(request->right.type, 1);
    const Turn<Cublas> cublas(device);
    for (int64_t first = 0; first < request->right.columns; first += panelColumns) {
        const afp_matrix right = panelAt(request->right, first);
        cublas->check(cublas->trsm[right.type](
                          cublas->handle, CUBLAS_SIDE_LEFT,
                          request->is_upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
                          operationOf(triangle),
                          request->has_unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
                          right.rows, right.columns, static_cast<const float*>(one.get()),
                          static_cast<const float*>(addressOf(triangle.data, right.type)),
                          triangle.leading, static_cast<float*>(addressOf(right)), right.rows),
                      "cublasTrsm");
    }
}

}  // namespace anyfire::cuda
