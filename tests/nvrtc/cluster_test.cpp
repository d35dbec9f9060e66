// A GPU that is shared out may hold smaller clusters than its architecture allows.
#include <gtest/gtest.h>

#include "gpu/engine.hpp"
#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {
namespace {

/// An H100 that runs nothing, and takes a kernel's source for its binary.
class SharedGpu final : public gpu::Device {
  public:
    explicit SharedGpu(int largestCluster) : largestCluster_(largestCluster) {}

    int launchedCluster() const { return launchedCluster_; }

    const gpu::Traits& traits() const override { return traits_; }
    const afp_host& host() const override { return host_; }
    std::string compile(const std::string& source) override { return source; }
    afp_memory allocate(size_t /*bytes*/) override { return nullptr; }
    void zero(afp_memory /*memory*/, size_t /*bytes*/) override {}

    std::unique_ptr<gpu::Kernel> load(const std::string& source, const char* /*entry*/) override {
        const std::string attribute = "__cluster_dims__(";
        const size_t place = source.find(attribute);
        const bool hasClusters = place != std::string::npos;
        return std::make_unique<Kernel>(
            *this, hasClusters ? std::stoi(source.substr(place + attribute.size())) : 1);
    }

  private:
    struct Kernel final : gpu::Kernel {
        Kernel(SharedGpu& owner, int size) : device(owner), clusterSize(size) {}

        uint32_t maxGroupSize() const override { return 1024; }
        bool fitsOneCluster(const gpu::Grid& /*grid*/) const override {
            return clusterSize <= device.largestCluster_;
        }
        void launch(const gpu::Grid& /*grid*/,
                    std::span<const gpu::Argument> /*arguments*/) override {
            device.launchedCluster_ = clusterSize;
        }

        SharedGpu& device;
        int clusterSize;
    };

    gpu::Traits traits_{.architecture = 90,
                        .computeUnits = 132,
                        .maxGroupSize = 1024,
                        .localMemoryBytes = 227 << 10,
                        .parameterBytes = 4096};
    afp_host host_{};
    int largestCluster_;
    int launchedCluster_ = 0;
};

int clusterOfALongRow(int largestCluster) {
    Case test({200'000}, 0, 1);
    const int value = test.load(AFP_F32, test.everywhere(), integers(AFP_F32, 0, 9));
    test.store(test.apply(AFP_OP_sub, value, test.reduce(AFP_MAX, value)), test.everywhere());

    SharedGpu device(largestCluster);
    gpu::Engine engine(device);
    afp_prepared* prepared = engine.prepare(test.program());
    const afp_pointer buffers[2] = {};
    gpu::launch(*prepared, {buffers, nullptr});
    gpu::discard(prepared);
    return device.launchedCluster();
}

TEST(Clusters, AreNoLargerThanTheDeviceHolds) {
    EXPECT_EQ(clusterOfALongRow(16), 16);
    EXPECT_EQ(clusterOfALongRow(8), 8);
    EXPECT_EQ(clusterOfALongRow(4), 1);
}

}  // namespace
}  // namespace anyfire::programs
