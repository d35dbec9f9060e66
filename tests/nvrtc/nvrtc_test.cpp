// Compiles the kernels of the programs suite, and the sort's, with the real NVRTC.
#include "cuda/nvrtc.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "gpu/emit/emit.hpp"
#include "gpu/plan/plan.hpp"
#include "gpu/sort/kernels.hpp"
#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {
namespace {

struct Gpu {
    std::string name;
    gpu::Traits traits;
    /// Every this many cases are compiled.
    size_t caseStep;
};

// The older GPU has neither clusters nor early launches.
const Gpu gpus[] = {
    {"H100",
     {.architecture = 90,
      .computeUnits = 132,
      .maxGroupSize = 1024,
      .localMemoryBytes = 227 << 10,
      .parameterBytes = 4096},
     1},
    {"T4",
     {.architecture = 75,
      .computeUnits = 40,
      .maxGroupSize = 1024,
      .localMemoryBytes = 64 << 10,
      .parameterBytes = 4096},
     3},
};

class Nvrtc : public testing::TestWithParam<Gpu> {
  protected:
    void SetUp() override {
        const std::vector<system::CudaInstall> installs = system::findCudaInstalls();
        const auto found = std::ranges::find_if(
            installs, [](const auto& install) { return !install.nvrtcBuiltins.empty(); });
        if (found == installs.end()) {
            GTEST_SKIP() << "no CUDA install on this machine has NVRTC";
        }
        install_ = *found;
    }

    void expectCompiles(const std::string& source) const {
        const cuda::Target target{static_cast<int>(GetParam().traits.architecture)};
        try {
            EXPECT_TRUE(cuda::compile(install_, target, source).starts_with("\177ELF"));
        } catch (const std::exception& failure) {
            ADD_FAILURE() << failure.what();
        }
    }

  private:
    system::CudaInstall install_;
};

TEST_P(Nvrtc, CompilesThePrograms) {
    const gpu::Traits& traits = GetParam().traits;
    const Cases cases = allCases();
    for (size_t index = 0; index < cases.size(); index += GetParam().caseStep) {
        SCOPED_TRACE(cases[index].name);
        const Case test = cases[index].make();
        const afp_program program = test.program();
        if (gpu::isWorthRunning(program, traits)) {
            const gpu::Plan plan = gpu::makePlan(program, traits, gpu::Alignment::All);
            expectCompiles(gpu::emit(plan.form, traits));
        }
    }
}

TEST_P(Nvrtc, CompilesTheSort) {
    using enum gpu::SortStep;
    for (const gpu::SortStep step : {Merge, Whole, Histogram, Distribute}) {
        for (const afp_type keyType : {AFP_U8, AFP_F32, AFP_S64}) {
            SCOPED_TRACE(gpu::entryName(step));
            const gpu::SortForm form{.step = step,
                                     .keyType = keyType,
                                     .hasPositions = keyType != AFP_U8,
                                     .groupSize = 256,
                                     .keysPerThread = 4,
                                     .looksBack = step == Histogram || step == Distribute};
            expectCompiles(gpu::sortSource(form, GetParam().traits));
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, Nvrtc, testing::ValuesIn(gpus),
                         [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace anyfire::programs
