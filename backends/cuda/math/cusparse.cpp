#include <cusparse.h>

#include <memory>

#include "cuda/math/routines.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using support::addressOf;

struct Cusparse {
    explicit Cusparse(afp_device* device) {
        check(cusparseCreate(&handle), "cusparseCreate");
        check(cusparseSetStream(handle, streamOf(device)), "cusparseSetStream");
    }

    void check(cusparseStatus_t status, const char* call) const {
        if (status == CUSPARSE_STATUS_SUCCESS) {
            return;
        }
        afp_result result = status == CUSPARSE_STATUS_ALLOC_FAILED ? AFP_OUT_OF_MEMORY : AFP_FAILED;
        if (status == CUSPARSE_STATUS_NOT_SUPPORTED) {
            result = AFP_UNSUPPORTED;
        }
        throw support::Failure(result, text("{}: {}", call, cusparseGetErrorString(status)));
    }

    auto describe(const afp_csr_product& request) const {
        const afp_type type = request.right.type;
        cusparseSpMatDescr_t matrix = nullptr;
        check(cusparseCreateCsr(&matrix, request.rows, request.columns, request.value_count,
                                addressOf(request.row_starts, AFP_S32),
                                addressOf(request.column_indices, AFP_S32),
                                addressOf(request.values, type), CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, dataTypeOf(type)),
              "cusparseCreateCsr");
        return std::unique_ptr<cusparseSpMatDescr, decltype(cusparseDestroySpMat)>(
            matrix, cusparseDestroySpMat);
    }

    auto describeVector(const afp_matrix& column) const {
        cusparseDnVecDescr_t vector = nullptr;
        check(cusparseCreateDnVec(&vector, column.rows, addressOf(column), dataTypeOf(column.type)),
              "cusparseCreateDnVec");
        return std::unique_ptr<cusparseDnVecDescr, decltype(cusparseDestroyDnVec)>(
            vector, cusparseDestroyDnVec);
    }

    auto describeMatrix(const afp_matrix& dense) const {
        cusparseDnMatDescr_t matrix = nullptr;
        check(cusparseCreateDnMat(&matrix, dense.rows, dense.columns, dense.rows, addressOf(dense),
                                  dataTypeOf(dense.type), CUSPARSE_ORDER_COL),
              "cusparseCreateDnMat");
        return std::unique_ptr<cusparseDnMatDescr, decltype(cusparseDestroyDnMat)>(
            matrix, cusparseDestroyDnMat);
    }

    support::Library library = loadToolkitLibrary(system::CudaLibrary::Cusparse);
    ANYFIRE_NEED(cusparseCreate)
    ANYFIRE_NEED(cusparseSetStream)
    ANYFIRE_NEED(cusparseGetErrorString)
    ANYFIRE_NEED(cusparseCreateCsr)
    ANYFIRE_NEED(cusparseDestroySpMat)
    ANYFIRE_NEED(cusparseCreateDnVec)
    ANYFIRE_NEED(cusparseDestroyDnVec)
    ANYFIRE_NEED(cusparseCreateDnMat)
    ANYFIRE_NEED(cusparseDestroyDnMat)
    ANYFIRE_NEED(cusparseSpMV_bufferSize)
    ANYFIRE_NEED(cusparseSpMV)
    ANYFIRE_NEED(cusparseSpMM_bufferSize)
    ANYFIRE_NEED(cusparseSpMM)

    cusparseHandle_t handle = nullptr;
};

void multiplyPanel(afp_device* device, const afp_csr_product* request) {
    constexpr cusparseOperation_t operations[] = {CUSPARSE_OPERATION_NON_TRANSPOSE,
                                                  CUSPARSE_OPERATION_TRANSPOSE,
                                                  CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE};
    const cusparseOperation_t operation = operations[request->transposition];
    const cudaDataType type = dataTypeOf(request->right.type);
    const support::Scalar one(request->right.type, 1);
    const support::Scalar zero(request->right.type, 0);

    const Turn<Cusparse> cusparse(device);
    const auto sparse = cusparse->describe(*request);
    size_t bytes = 0;
    if (request->right.columns == 1) {
        const auto right = cusparse->describeVector(request->right);
        const auto product = cusparse->describeVector(request->product);
        const auto call = [&](auto function, auto* last) {
            cusparse->check(
                function(cusparse->handle, operation, one.get(), sparse.get(), right.get(),
                         zero.get(), product.get(), type, CUSPARSE_SPMV_ALG_DEFAULT, last),
                "cusparseSpMV");
        };
        call(cusparse->cusparseSpMV_bufferSize, &bytes);
        call(cusparse->cusparseSpMV, scratchOn(device, bytes).memory());
        return;
    }
    const auto right = cusparse->describeMatrix(request->right);
    const auto product = cusparse->describeMatrix(request->product);
    const auto call = [&](auto function, auto* last) {
        cusparse->check(function(cusparse->handle, operation, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                 one.get(), sparse.get(), right.get(), zero.get(), product.get(),
                                 type, CUSPARSE_SPMM_ALG_DEFAULT, last),
                        "cusparseSpMM");
    };
    call(cusparse->cusparseSpMM_bufferSize, &bytes);
    call(cusparse->cusparseSpMM, scratchOn(device, bytes).memory());
}

}  // namespace

void csrProduct(afp_device* device, const afp_csr_product* request) {
    afp_csr_product panel = *request;
    for (int64_t first = 0; first < request->right.columns; first += panelColumns) {
        panel.right = panelAt(request->right, first);
        panel.product = panelAt(request->product, first);
        multiplyPanel(device, &panel);
    }
}

}  // namespace anyfire::cuda
