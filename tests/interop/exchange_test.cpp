#include <af/cuda.h>
#include <dlpack/dlpack.h>

#include <anyfire/exchange.hpp>
#include <numeric>

#include "tests/support/backends.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Exchange);

using Floats = std::vector<float>;

Floats counting(int count) {
    Floats values(count);
    std::iota(values.begin(), values.end(), 0.0f);
    return values;
}

Floats valuesOf(const af::array& array) {
    Floats values(array.elements());
    array.host(values.data());
    return values;
}

/// Another library's row-major 2 x 3 tensor of 0 to 5.
struct HostTensor {
    HostTensor() {
        managed.dl_tensor = {values.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 0};
        managed.manager_ctx = this;
        managed.deleter = [](DLManagedTensor* self) {
            ++static_cast<HostTensor*>(self->manager_ctx)->deletions;
        };
    }

    Floats values = counting(6);
    int64_t shape[5] = {2, 3, 1, 1, 1};
    int deletions = 0;
    DLManagedTensor managed{};
};

TEST_P(Exchange, CopiesToAnotherBackendAndBack) {
    const std::string home = backendName({GetParam(), 0});
    const af::array original = af::array(2, 3, counting(6).data()) + 1;
    const af::array onHost = copyTo(original, "cpu");
    EXPECT_EQ(af::getBackendId(onHost), AF_BACKEND_CPU);
    EXPECT_EQ(af::getActiveBackend(), GetParam());

    const af::array back = copyTo(onHost, home);
    EXPECT_EQ(back.dims(), original.dims());
    EXPECT_EQ(valuesOf(back), (Floats{1, 2, 3, 4, 5, 6}));
    EXPECT_TRUE(copyTo(af::array(), "cpu").isempty());
    EXPECT_NE(errorOf([&] { copyTo(original, "no-such-backend"); }), AF_SUCCESS);
    EXPECT_EQ(af::getActiveBackend(), GetParam());
}

TEST_P(Exchange, CopiesSparseArraysAndLeavesTheSourceAlone) {
    const af::array dense(2, 3, counting(6).data());
    const std::string home = backendName({GetParam(), 0});
    const af::array back = copyTo(copyTo(af::sparse(dense), "cpu"), home);
    ASSERT_TRUE(back.issparse());
    EXPECT_EQ(valuesOf(af::dense(back)), counting(6));

    af::array copy = copyTo(dense, home);
    copy(0) = 9;
    EXPECT_EQ(valuesOf(dense), counting(6));
}

TEST_P(Exchange, TensorSharesMemoryAndOutlivesItsArray) {
    af::array array(2, 3, counting(6).data());
    const af::array copy = array;
    DLManagedTensor* tensor = toDlpack(array);
    ASSERT_EQ(tensor->dl_tensor.ndim, 2);
    EXPECT_EQ(tensor->dl_tensor.shape[1], 3);
    EXPECT_EQ(tensor->dl_tensor.strides[1], 2);

    const af::array twin = fromDlpack(tensor);
    const af::array before = twin + 0;
    array(0) = 9;
    array = af::array();
    EXPECT_EQ(valuesOf(twin), (Floats{9, 1, 2, 3, 4, 5}));
    EXPECT_EQ(valuesOf(before), counting(6));
    EXPECT_EQ(valuesOf(copy), counting(6));
}

TEST_P(Exchange, ViewsAndEveryTypeGoThroughDlpack) {
    af::array part = af::array(4, 3, counting(12).data())(af::seq(1, 2), af::seq(1, 2));
    EXPECT_EQ(valuesOf(fromDlpack(toDlpack(part))), (Floats{5, 6, 9, 10}));

    const std::vector<char> bytes(16);
    for (af_dtype type : {f32, c32, f64, c64, b8, s32, u32, u8, s64, u64, s16, u16, f16, s8}) {
        af_array handle = nullptr;
        const dim_t one = 1;
        ASSERT_EQ(af_create_array(&handle, bytes.data(), 1, &one, type), AF_SUCCESS);
        EXPECT_EQ(fromDlpack(toDlpack(af::array(handle))).type(), type);
    }
    EXPECT_EQ(fromDlpack(toDlpack(af::array(0, 3))).dims(), af::dim4(0, 3));
}

TEST_P(Exchange, CudasHandlesNeedCuda) {
    cudaStream_t stream = nullptr;
    const bool isCuda = GetParam() == AF_BACKEND_CUDA;
    EXPECT_EQ(afcu_get_stream(&stream, 0), isCuda ? AF_SUCCESS : AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(stream != nullptr, isCuda);
    EXPECT_EQ(afcu_set_native_id(99), isCuda ? AF_ERR_ARG : AF_ERR_NOT_SUPPORTED);
}

TEST(Dlpack, ImportKeepsIndicesAndDeletesOnce) {
    af::setBackend(AF_BACKEND_CPU);
    HostTensor tensor;
    {
        af::array array = fromDlpack(&tensor.managed);
        EXPECT_EQ(valuesOf(array), (Floats{0, 3, 1, 4, 2, 5}));
        EXPECT_EQ(valuesOf(af::sum(array, 1)), (Floats{3, 12}));
        array(1, 0) = 7;
        EXPECT_EQ(tensor.values[3], 7);
        EXPECT_EQ(tensor.deletions, 0);
    }
    EXPECT_EQ(tensor.deletions, 1);
}

TEST(Dlpack, ImportTakesNegativeAndZeroStrides) {
    af::setBackend(AF_BACKEND_CPU);
    HostTensor tensor;
    int64_t strides[] = {0, -2};
    tensor.managed.dl_tensor.strides = strides;
    tensor.managed.dl_tensor.byte_offset = 5 * sizeof(float);
    EXPECT_EQ(valuesOf(fromDlpack(&tensor.managed)), (Floats{5, 5, 3, 3, 1, 1}));
}

TEST(Dlpack, RefusedTensorStaysItsOwners) {
    const auto resultWith = [](void (*spoil)(DLTensor&)) {
        HostTensor tensor;
        spoil(tensor.managed.dl_tensor);
        af_array out = nullptr;
        const af_err result = anyfire_from_dlpack(&out, &tensor.managed);
        EXPECT_EQ(tensor.deletions, 0);
        return result;
    };
    EXPECT_EQ(resultWith([](DLTensor& t) { t.ndim = 5; }), AF_ERR_ARG);
    EXPECT_EQ(resultWith([](DLTensor& t) { t.data = nullptr; }), AF_ERR_ARG);
    EXPECT_EQ(resultWith([](DLTensor& t) { t.byte_offset = 1; }), AF_ERR_ARG);
    EXPECT_EQ(resultWith([](DLTensor& t) { t.shape[0] = -1; }), AF_ERR_SIZE);
    EXPECT_EQ(resultWith([](DLTensor& t) { t.shape[0] = t.shape[1] = INT64_MAX; }), AF_ERR_SIZE);
    EXPECT_EQ(resultWith([](DLTensor& t) { t.dtype.code = kDLBfloat; }), AF_ERR_TYPE);
    EXPECT_EQ(resultWith([](DLTensor& t) { t.device.device_type = kDLMetal; }),
              AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(anyfire_from_dlpack(nullptr, nullptr), AF_ERR_ARG);
}

}  // namespace
}  // namespace anyfire::test
