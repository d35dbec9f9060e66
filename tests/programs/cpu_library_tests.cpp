// Where the CPU plugin has to work around the ways of oneTBB, SLEEF, OpenBLAS and FFTW.
#include <anyfire/plugin/math.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <complex>
#include <future>
#include <thread>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "tests/programs/device.hpp"
#include "tests/programs/reference.hpp"
#include "tests/programs/suites.hpp"

namespace anyfire::programs {
namespace {

/// In a new process, where no threads or libraries have started. It must print nothing.
void expectHoldsInNewProcess(bool (*claim)()) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(_exit(claim() ? 0 : 1), testing::ExitedWithCode(0), "^$");
}

/// Its results are inexact, subnormal and invalid.
Case delicateArithmetic(int64_t points) {
    Case test({points});
    const afp_access all = test.everywhere();
    const int x = test.load(AFP_F32, all, reals(AFP_F32, -1, 1));
    const int invalid = test.apply(AFP_OP_isnan, test.apply(AFP_OP_sqrt, x));
    test.store(test.apply(AFP_OP_mul, x, test.scalar(AFP_F32, 1e-39)), all);
    test.store(invalid, all);
    return test;
}

void upsetFloatingPoint() {
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
}

bool ignoresTheCallersFloatingPointMode() {
    // The large one starts the threads, and the small one stays on this thread.
    for (const Case& test : {delicateArithmetic(300001), delicateArithmetic(5)}) {
        const std::vector<Buffer> wanted = interpret(test);
        upsetFloatingPoint();
        const std::vector<Buffer> got = run(test);
        const bool isRestored = std::fegetround() == FE_UPWARD;
        std::fesetenv(FE_DFL_ENV);
        if (!isRestored || got[1].bytes != wanted[1].bytes || got[2].bytes != wanted[2].bytes) {
            return false;
        }
    }
    return true;
}

void aLaneDoesNotDependOnItsNeighbours() {
    constexpr int64_t points = 20000;
    for (const afp_type type : {AFP_F32, AFP_F64}) {
        for (const afp_op op : {AFP_OP_sin, AFP_OP_cos, AFP_OP_tan}) {
            const auto resultsBeside = [&](double neighbour) {
                Case test({points});
                const int x = test.load(type, test.everywhere(), [=](int64_t index) {
                    return index % 2 == 0 ? reals(type, -8, 8)(index) : elementOf(type, neighbour);
                });
                test.store(test.apply(op, x), test.everywhere());
                return run(test).back();
            };
            const Buffer calm = resultsBeside(1);
            const Buffer crowded = resultsBeside(1e30);
            int changed = 0;
            for (int64_t index = 0; index < points; index += 2) {
                changed += calm.get(index) == crowded.get(index) ? 0 : 1;
            }
            EXPECT_EQ(changed, 0) << nameOf(type) << ", operation " << op;
        }
    }
}

bool hundredsOfThreadsMayMultiply() {
    constexpr int64_t side = 160;
    std::vector<double> ones(side * side, 1);
    std::promise<void> start;
    std::atomic<bool> allRight = true;
    const auto multiply = [&, started = start.get_future().share()] {
        std::vector<double> product(ones.size());
        const afp_operand factor = {{ones.data(), 0}, AFP_PLAIN, side, 0};
        const afp_operand result = {{product.data(), 0}, AFP_PLAIN, side, 0};
        const afp_gemm request = {AFP_F64, side, side, side, 4, {1}, {0}, factor, factor, result};
        started.wait();
        if (plugin().math->gemm(device(), &request) != AFP_OK || product.back() != side) {
            allRight = false;
        }
    };
    std::vector<std::thread> threads(400);
    for (std::thread& thread : threads) {
        thread = std::thread(multiply);
    }
    start.set_value();
    for (std::thread& thread : threads) {
        thread.join();
    }
    return allRight;
}

void aTransformMayBeInPlaceAfterOneThatWasNot() {
    constexpr int64_t length = 1024;
    // A whole number of cache lines apart, so that only the sharing of memory tells the plans
    // apart.
    std::vector<std::complex<double>> memory(2 * length);
    for (int64_t index = 0; index < length; ++index) {
        memory[index] = static_cast<double>(index % 7);
    }
    const afp_pointer signal = {memory.data(), 0};
    for (const afp_pointer& output : {afp_pointer{&memory[length], 0}, signal}) {
        const afp_fft request = {AFP_C64, AFP_FFT_FORWARD, 1, {length, 1, 1}, 1, signal, 1,
                                 length,  output,          4};
        check(plugin().math->fft(device(), &request));
    }
    for (int64_t index = 0; index < length; ++index) {
        ASSERT_LT(std::abs(memory[index] - memory[length + index]), 1e-9) << index;
    }
}

}  // namespace

void addCpuLibraryTests() {
    addTest("Cpu", "IgnoresTheCallersFloatingPointMode",
            [] { expectHoldsInNewProcess(ignoresTheCallersFloatingPointMode); });
    addTest("Cpu", "ALaneDoesNotDependOnItsNeighbours", aLaneDoesNotDependOnItsNeighbours);
    addTest("Cpu", "HundredsOfThreadsMayMultiply",
            [] { expectHoldsInNewProcess(hundredsOfThreadsMayMultiply); });
    addTest("Cpu", "ATransformMayBeInPlaceAfterOneThatWasNot",
            aTransformMayBeInPlaceAfterOneThatWasNot);
}

}  // namespace anyfire::programs
