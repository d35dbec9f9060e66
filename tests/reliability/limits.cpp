// Hosts that leave the maths libraries little stack or address space.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "support.hpp"

namespace anyfire::test {
namespace {

constexpr dim_t order = 400;  // enough for OpenBLAS to use its own threads

bool solves() {
    const af::array matrix = af::identity(order, order) * float{order} + 1;
    const af::array solution = af::solve(matrix, af::constant(2.0 * order, order));
    return af::max<double>(af::abs(solution - 1)) < 1e-4;
}

[[noreturn]] void solveOnASmallStack() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t{1} << 20);
    pthread_setattr_default_np(&attributes);
    bool solved = false;
    std::jthread([&] {
        setBackend("cpu");
        solved = solves();
    }).join();
    std::exit(solved ? 0 : 1);
}

TEST(ASmallStack, IsEnoughToSolve) { EXPECT_CLEAN_EXIT(solveOnASmallStack()); }

void leaveAddressSpace(rlim_t mebibytes) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit{pages * getpagesize() + (mebibytes << 20), RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
}

[[noreturn]] void solveNearALimit() {
    alarm(60);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    setBackend("cpu");
    af::sum<double>(af::randu(1 << 20));  // starts our own threads
    leaveAddressSpace(100);
    const Refusal refusal = refusalOf(solves);
    // Another BLAS may need no more than there is.
    const bool saysWhy = refusal.code == AF_SUCCESS ||
                         (refusal.code == AF_ERR_NO_MEM && mentions(refusal.words, "ulimit -v"));
    leaveAddressSpace(1000);
    const bool recovers = solves();
    // From then on OpenBLAS has all that it needs.
    leaveAddressSpace(100);
    std::exit(saysWhy && recovers && solves() ? 0 : 1);
}

TEST(LittleAddressSpace, GivesAnErrorAndNeverAHang) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer cannot work under a limit on address space";
#endif
    EXPECT_CLEAN_EXIT(solveNearALimit());
}

}  // namespace
}  // namespace anyfire::test
