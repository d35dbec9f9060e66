// Exit, fork and running out of memory, on the real backends.
#include <anyfire/kernel.hpp>
#include <atomic>
#include <latch>
#include <optional>
#include <thread>

#include "support.hpp"

namespace anyfire::test {
namespace {

constexpr dim_t side = 512;  // enough for BLAS to use its own threads
constexpr dim_t length = side * side;

bool computes() { return af::sum<double>(upload(Reals({2}, {1, 2})) * 2) == 6; }

DeviceInfo activeDevice() { return status(af::getActiveBackend()).devices.at(af::getDevice()); }

/// Queues a kernel that no cache can have, so that a driver's compiler is at work.
void compileSomethingNew(af::array& target) {
    static std::atomic<int> serial = 0;
    const bool isCuda = af::getActiveBackend() == AF_BACKEND_CUDA;
    const std::string head =
        isCuda ? "extern \"C\" __global__ void set(" : "__kernel void set(__global ";
    const std::string value = std::to_string(getpid()) + "." + std::to_string(++serial) + "1f";
    Kernel(head + "float* x) { *x = " + value + "; }", "set")(Grid::covering(1, 1),
                                                              writable(target));
}

void work(bool usesLibraries) {
    af::array values = af::constant(1, length);
    if (af::getActiveBackend() != AF_BACKEND_CPU) {
        compileSomethingNew(values);
    }
    af::sum(values * 2).eval();
    if (usesLibraries) {
        const af::array square = af::moddims(values, side, side);
        af::fft(af::matmul(square, square).col(0)).eval();
    }
}

/// An OpenCL CPU device takes too long to compile its libraries' kernels.
bool librariesAreQuick() {
    return af::getActiveBackend() != AF_BACKEND_OPENCL || activeDevice().kind != AFP_DEVICE_CPU;
}

/// Made before the library's first use, and so destroyed after all that the library and drivers
/// have.
struct LastOfAll {
    ~LastOfAll() {
        if (arrays.empty()) {
            return;
        }
        // A driver may have shut down by now, but only to refuse.
        double sum = 0;
        const Refusal refusal = refusalOf([&] { sum = af::sum<double>(arrays[0]); });
        const bool mayRefuse = af::getActiveBackend() != AF_BACKEND_CPU;
        if (sum != length && !(mayRefuse && mentions(refusal.words, "exiting"))) {
            std::fprintf(stderr, "at exit: got %g, %s\n", sum, refusal.words.c_str());
            _exit(1);
        }
    }

    std::vector<af::array> arrays;
} lastOfAll;

[[noreturn]] void exitWithQueuedWork() {
    thread_local const af::array ofThisThread = af::constant(1, length).copy();
    lastOfAll.arrays = {ofThisThread, ofThisThread * 2, af::sum(ofThisThread)};
    {
        const ScopedBackend another("cpu");
        work(true);
    }
    work(librariesAreQuick());
    af::array last = ofThisThread.copy();
    if (af::getActiveBackend() != AF_BACKEND_CPU) {
        compileSomethingNew(last);
    }
    std::exit(0);
}

[[noreturn]] void exitWithRunningThreads(af_backend backend) {
    constexpr int threads = 4;
    static auto* const haveWorked = new std::latch(threads);
    for (int thread = 0; thread < threads; ++thread) {
        std::thread([backend, usesLibraries = librariesAreQuick()] {
            af::setBackend(backend);
            work(usesLibraries);
            haveWorked->count_down();
            const Refusal refusal = refusalOf([&] {
                for (;;) {
                    work(usesLibraries);
                }
            });
            if (!mentions(refusal.words, "exiting")) {
                std::fprintf(stderr, "at exit: %s\n", refusal.words.c_str());
                _exit(1);
            }
        }).detach();
    }
    haveWorked->wait();
    std::exit(0);
}

BACKEND_SUITE(Process);

TEST_P(Process, ExitsWithLiveArraysAndQueuedWork) { EXPECT_CLEAN_EXIT(exitWithQueuedWork()); }

TEST_P(Process, ExitsWithRunningThreads) { EXPECT_CLEAN_EXIT(exitWithRunningThreads(GetParam())); }

TEST_P(Process, ForksAndGoesOnInBothOrSaysWhyNot) {
    ASSERT_TRUE(computes());
    std::optional<af::array> kept = upload(Reals({2}, {1, 2})) * 2;
    std::optional<af::event> marked(std::in_place);
    marked->mark();
    std::fflush(nullptr);
    const auto child = [&]() -> bool {
        const Refusal refusal = refusalOf([&] { af::sum<double>(*kept); });
        const bool isClear = GetParam() == AF_BACKEND_CPU
                                 ? refusal.code == AF_SUCCESS
                                 : mentions(refusal.words, "forked-after-init");
        kept.reset();
        marked.reset();
        af::deviceGC();
        af::setBackend(AF_BACKEND_CPU);
        // Through the exit handlers, which a driver's missing threads must not hold up.
        std::exit(isClear && computes() ? 0 : 1);
    };
    EXPECT_EQ(inChild(child), 0);
    EXPECT_EQ(af::sum<double>(*kept), 6);
}

/// Takes each lock that the whole process shares.
bool takeSharedLocks() {
    const std::vector<af::array> handles(300, af::array(4));
    af::event().mark();
    af::randomEngine engine;
    af::freeV2(af::allocV2(4));
    af::sort(af::randu({8}, f32, engine));
    af::fft(af::matmul(af::constant(1, 8, 8), af::constant(1, 8))).eval();
    af::deviceGC();
    return computes();
}

TEST(AFork, WhileOtherThreadsWorkLeavesTheChildTheCpu) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP()
        << "AddressSanitizer's malloc hangs in any child that is forked while a thread is in it";
#endif
    const ScopedBackend scope("cpu");
    ASSERT_TRUE(takeSharedLocks());
    work(true);
    std::atomic<bool> isOver = false;
    onThreads(4, [&](int thread) {
        setBackend("cpu");
        while (thread != 0 && !isOver) {
            takeSharedLocks();
            if (thread == 1) {
                work(true);
            }
        }
        for (int child = 0; thread == 0 && child < 100 && !testing::Test::HasFailure(); ++child) {
            EXPECT_EQ(inChild(takeSharedLocks), 0) << "child " << child;
        }
        isOver = true;
    });
}

[[noreturn]] void exitWithWhetherIdleMemoryIsKept(const char* debug) {
    setenv("AF_MEM_DEBUG", debug, 1);
    setBackend("cpu");
    af::array(4).eval();
    size_t held = 0;
    af::deviceMemInfo(&held, nullptr, nullptr, nullptr);
    std::exit(held > 0 ? 1 : 0);
}

TEST(ASwitch, IsReadAsPeopleWriteIt) {
    for (const char* on : {"1", " True", "'ON'"}) {
        EXPECT_EXIT(exitWithWhetherIdleMemoryIsKept(on), testing::ExitedWithCode(0), "") << on;
    }
    for (const char* off : {"0", "false", "No\r"}) {
        EXPECT_EXIT(exitWithWhetherIdleMemoryIsKept(off), testing::ExitedWithCode(1), "") << off;
    }
}

TEST_P(Process, OutlivesARequestBeyondAnyMemory) {
    constexpr dim_t bytes = dim_t{1} << 50;
    const Refusal refusal = refusalOf([] { af::constant(1, bytes, u8).eval(); });
    EXPECT_EQ(refusal.code, AF_ERR_NO_MEM);
    EXPECT_TRUE(mentions(refusal.words, std::to_string(bytes))) << refusal.words;
    EXPECT_TRUE(computes());
}

TEST_P(Process, OutlivesAFullDevice) {
    const DeviceInfo device = activeDevice();
    if (GetParam() != AF_BACKEND_CUDA) {
        GTEST_SKIP() << "the system or the driver may promise more memory than there is";
    }
    const af::array kept = upload(Reals({2}, {1, 2}));
    const auto piece = static_cast<dim_t>(device.memoryBytes / 16);
    std::vector<af::array> pieces;
    const Refusal refusal = refusalOf([&] {
        while (pieces.size() <= 16) {
            pieces.emplace_back(piece, u8).eval();
        }
    });
    EXPECT_EQ(refusal.code, AF_ERR_NO_MEM) << refusal.words;
    // The pool now holds the pieces, and must give them up.
    const auto half = static_cast<dim_t>(pieces.size() / 2) * piece;
    pieces.clear();
    af::array(half, u8).eval();
    af::deviceGC();
    EXPECT_EQ(af::sum<double>(kept), 3);
}

}  // namespace
}  // namespace anyfire::test
