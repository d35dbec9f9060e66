// A program's own OpenCL calls, through the system's ICD loader, on AnyFire's objects.
#include <af/opencl.h>

#include "tests/support/backends.hpp"

namespace anyfire::test {
namespace {

class OpenClHandles : public EveryBackend {};
INSTANTIATE_TEST_SUITE_P(, OpenClHandles, testing::Values(AF_BACKEND_OPENCL), backendName);

cl_uint referencesTo(cl_context context) {
    cl_uint count = 0;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    return count;
}

TEST_P(OpenClHandles, BelongTogether) {
    cl_device_id device = nullptr;
    ASSERT_EQ(clGetCommandQueueInfo(afcl::getQueue(), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                    &device, nullptr),
              CL_SUCCESS);
    EXPECT_EQ(device, afcl::getDeviceId());
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    EXPECT_NE(type & afcl::getDeviceType(), 0u);

    af::sync();
    const cl_uint before = referencesTo(afcl::getContext());
    EXPECT_EQ(referencesTo(afcl::getContext(true)), before + 1);
    clReleaseContext(afcl::getContext());

    EXPECT_EQ(afcl_set_device_context(device, afcl::getContext()), AF_SUCCESS);
    EXPECT_EQ(afcl_set_device_context(device, nullptr), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(afcl_set_device_id(nullptr), AF_ERR_ARG);
}

TEST_P(OpenClHandles, BuffersPassBothWaysInQueueOrder) {
    const af::array ours = af::range(af::dim4(100)) * 2;
    cl_mem theirs =
        clCreateBuffer(afcl::getContext(), CL_MEM_READ_WRITE, ours.bytes(), nullptr, nullptr);
    void* memory = nullptr;
    ASSERT_EQ(af_get_device_ptr(&memory, ours.get()), AF_SUCCESS);
    ASSERT_EQ(clEnqueueCopyBuffer(afcl::getQueue(), static_cast<cl_mem>(memory), theirs, 0, 0, 400,
                                  0, nullptr, nullptr),
              CL_SUCCESS);
    ours.unlock();

    EXPECT_EQ(errorOf([&] { afcl::array(10000, theirs, f32, true); }), AF_ERR_SIZE);
    EXPECT_EQ(af::sum<float>(afcl::array(100, theirs, f32, true)), 9900);
    EXPECT_EQ(af::sum<float>(afcl::array(10, 10, theirs, f32)), 9900);
}

TEST_P(OpenClHandles, BuffersMayLieAnywhereInHostMemory) {
    constexpr int count = 4096;
    std::vector<float> host(count + 1, 1.0f);
    cl_mem buffer = clCreateBuffer(afcl::getContext(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   count * sizeof(float), &host[1], nullptr);
    ASSERT_NE(buffer, nullptr);
    af::array array = afcl::array(count, buffer, f32);
    EXPECT_EQ(af::sum<float>(array), count);
    array(af::span) = af::range(count);
    EXPECT_EQ(af::sum<float>(array), count * (count - 1) / 2);
    af::sync();
}

}  // namespace
}  // namespace anyfire::test
