// A program's own calls to the CUDA runtime, on AnyFire's stream and memory.
#include <af/cuda.h>
#include <anyfire.h>
#include <cuda_runtime.h>

#include "tests/support/backends.hpp"

namespace anyfire::test {
namespace {

class CudaHandles : public EveryBackend {};
INSTANTIATE_TEST_SUITE_P(, CudaHandles, testing::Values(AF_BACKEND_CUDA), backendName);

TEST_P(CudaHandles, NameTheDeviceThatHoldsTheArray) {
    const af::array array = af::range(100);
    cudaPointerAttributes attributes{};
    ASSERT_EQ(cudaPointerGetAttributes(&attributes, array.device<float>()), cudaSuccess);
    array.unlock();
    const int device = af::getDevice();
    EXPECT_EQ(attributes.type, cudaMemoryTypeDevice);
    EXPECT_EQ(attributes.device, afcu::getNativeId(device));
    afcu::setNativeId(attributes.device);
    EXPECT_EQ(af::getDevice(), device);
}

TEST_P(CudaHandles, WorkOnTheStreamKeepsItsPlace) {
    constexpr int count = 1 << 24;
    constexpr int rounds = 100;
    af::array counter = af::constant(0, count, s32);
    const af::array copy = af::constant(-1, count, s32);
    for (int round = 0; round < rounds; ++round) {
        counter += 1;
        ASSERT_EQ(cudaMemcpyAsync(copy.device<int>(), counter.device<int>(), copy.bytes(),
                                  cudaMemcpyDeviceToDevice, afcu::getStream(af::getDevice())),
                  cudaSuccess);
        copy.unlock();
        counter.unlock();
        counter = copy * 1;
    }
    EXPECT_EQ(af::count<unsigned>(counter != rounds), 0u);
}

TEST_P(CudaHandles, KernelSourceCanIncludeTheToolkitsHeaders) {
    const Kernel square(R"(
        #include <cuda_fp16.h>
        extern "C" __global__ void square(__half* x) {
            x[threadIdx.x] = __hmul(x[threadIdx.x], x[threadIdx.x]);
        })",
                        "square");
    af::array x = af::range(4).as(f16);
    square(Grid(1, 4), writable(x));
    EXPECT_EQ(af::sum<float>(x), 14);
}

}  // namespace
}  // namespace anyfire::test
