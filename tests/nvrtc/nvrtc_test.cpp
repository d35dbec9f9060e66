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

// The older GPUs have neither clusters nor early launches, and the oldest no atomic sum of f64.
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
    {"M40",
     {.architecture = 52,
      .computeUnits = 24,
      .maxGroupSize = 1024,
      .localMemoryBytes = 48 << 10,
      .parameterBytes = 4096},
     3},
};

class Nvrtc : public testing::TestWithParam<Gpu> {
  protected:
    void SetUp() override {
        const std::vector<system::CudaInstall> installs = system::findCudaInstalls();
        const auto architecture = static_cast<int>(GetParam().traits.architecture);
        const auto found = std::ranges::find_if(installs, [&](const auto& install) {
            return !install.nvrtcBuiltins.empty() &&
                   std::ranges::binary_search(cuda::askArchitectures(install), architecture);
        });
        if (found == installs.end()) {
            GTEST_SKIP() << "no CUDA install on this machine has an NVRTC for this GPU";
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

    void expectCompiles(const Case& test) const {
        const gpu::Traits& traits = GetParam().traits;
        const afp_program program = test.program();
        if (gpu::isWorthRunning(program, traits)) {
            const gpu::Plan plan = gpu::makePlan(program, traits, gpu::Alignment::All);
            expectCompiles(gpu::emit(plan.form, traits));
        }
    }

  private:
    system::CudaInstall install_;
};

TEST_P(Nvrtc, CompilesThePrograms) {
    const Cases cases = allCases();
    for (size_t index = 0; index < cases.size(); index += GetParam().caseStep) {
        SCOPED_TRACE(cases[index].name);
        expectCompiles(cases[index].make());
    }
}

TEST_P(Nvrtc, CompilesAtomicSumsOfDoubles) {
    constexpr int64_t bins = 10;
    Case test({5000});
    const int index = test.load(AFP_S32, test.everywhere(), integers(AFP_S32, 0, bins - 1));
    const int term = test.load(AFP_F64, test.everywhere(), integers(AFP_F64, 0, 9));
    test.scatterCombine(AFP_SUM, term, Case::spanning(test.over({}), bins), index);
    expectCompiles(test);
}

// Each group of a cluster has room for every other's results.
TEST_P(Nvrtc, ManyWideReductionsOfLongRowsFitLocalMemory) {
    for (const int64_t length : {2000, 4000, 8000, 16000}) {
        SCOPED_TRACE(length);
        Case test({33, length}, 1, 2);
        const int term =
            test.cast(AFP_F64, test.load(AFP_F32, test.everywhere(), integers(AFP_F32, 0, 9)));
        int value = term;
        for (int stage = 0; stage < 12; ++stage) {
            value = test.apply(AFP_OP_sub, term, test.reduce(AFP_MAX, value));
        }
        test.store(test.cast(AFP_F32, value), test.everywhere());
        expectCompiles(test);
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
