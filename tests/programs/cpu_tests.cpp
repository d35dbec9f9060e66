// What only the CPU plugin promises, and sizes that the reference cannot reach.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "tests/programs/device.hpp"
#include "tests/programs/reference.hpp"
#include "tests/programs/suites.hpp"

namespace anyfire::programs {
namespace {

/// Its last bits depend on the order of the additions.
Case inexactSum(const std::vector<int64_t>& extents, int rowAxis) {
    Case test(extents, rowAxis, rowAxis + 1);
    const int terms = test.load(AFP_F32, test.everywhere(), reals(AFP_F32, -1, 1));
    test.store(test.reduce(AFP_SUM, terms), test.oncePerRow());
    return test;
}

/// The child of a fork has one thread.
void sumsAreTheSameInAForkedChild() {
    for (const Case& test : {inexactSum({300001}, 0), inexactSum({300, 1001}, 1)}) {
        const Buffer wanted = run(test).back();
        const pid_t child = fork();
        ASSERT_GE(child, 0);
        if (child == 0) {
            alarm(60);
            _exit(run(test).back().bytes == wanted.bytes ? 0 : 1);
        }
        int status = -1;
        ASSERT_EQ(waitpid(child, &status, 0), child);
        EXPECT_EQ(status, 0);
    }
}

void threadsMayLaunchAtOnce() {
    Case test({150001}, 0, 1);
    test.scan(AFP_SCAN_INCLUSIVE, AFP_SUM, test.load(AFP_U32, test.everywhere(), anyBits(AFP_U32)),
              test.everywhere());
    const Buffer wanted = interpret(test).back();
    std::vector<std::thread> threads(6);
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (int round = 0; round < 5; ++round) {
                EXPECT_TRUE(run(test).back().bytes == wanted.bytes);
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
}

/// Pages that are only read all share one, so this takes no memory.
void reachesPast32Bits() {
    constexpr int64_t length = 1001;
    constexpr int64_t far = (int64_t{1} << 32) + 5;
    constexpr size_t bytes = 2 * far + length;
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) {
        GTEST_SKIP() << "this process may not map 8 GiB";
    }
    static_cast<uint8_t*>(pages)[2 * far + 77] = 9;

    Case test({length, 3}, 0, 2);
    const int near = test.load(AFP_U8, test.over({}), {});
    afp_access columns = test.everywhere();
    columns.stride[1] = far;
    const int found =
        test.cast(AFP_S64, test.apply(AFP_OP_add, test.cast(AFP_U32, near),
                                      test.cast(AFP_U32, test.reload(near, columns))));
    const int weighted = test.apply(AFP_OP_mul, found, test.coordinate(AFP_S64, columns));
    test.store(test.reduce(AFP_SUM, weighted), test.oncePerRow());
    DeviceBuffers buffers(test.buffers());
    launch(test, {{pages, 0}, buffers.pointers()[1]});
    EXPECT_EQ(buffers.download()[1].get(0).bits, uint64_t{9} * (2 * far + 77));
    munmap(pages, bytes);
}

void countsPast31Bits() {
    constexpr int64_t points = (int64_t{1} << 31) + 1001;
    Case test({points}, 0, 1);
    test.store(test.reduce(AFP_SUM, test.scalar(AFP_U32, 1)), test.oncePerRow());
    EXPECT_EQ(run(test).back().get(0).bits, uint64_t{points});
}

/// Counts the leading elements that are their own index times `factor`.
template <class T>
int64_t multiplesAtStart(const Buffer& buffer, int64_t factor, int64_t points) {
    const T* numbers = reinterpret_cast<const T*>(buffer.bytes.data()) + buffer.margin;
    int64_t right = 0;
    while (right < points && numbers[right] == static_cast<T>(right * factor)) {
        ++right;
    }
    return right;
}

/// These go past the caches: the first on its own, and the others from within a chain.
void largeStoresAreComplete() {
    constexpr int64_t points = 4000001;
    Case test({points});
    const int index = test.coordinate(AFP_S32, test.everywhere());
    const int tripled = test.apply(AFP_OP_mul, index, test.scalar(AFP_S32, 3));
    for (const int value : {index, tripled, test.cast(AFP_U8, tripled)}) {
        test.store(value, test.everywhere());
    }
    const std::vector<Buffer> got = run(test);
    EXPECT_EQ(multiplesAtStart<int32_t>(got[0], 1, points), points);
    EXPECT_EQ(multiplesAtStart<int32_t>(got[1], 3, points), points);
    EXPECT_EQ(multiplesAtStart<uint8_t>(got[2], 3, points), points);
    for (size_t number = 0; number < got.size(); ++number) {
        for (const int64_t outside : {int64_t{-1}, points}) {
            EXPECT_EQ(got[number].get(outside), test.buffers()[number].get(outside));
        }
    }
}

/// Each buffer ends at a page that faults, and then begins after one.
void touchesNothingOutsideItsBuffers() {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    for (const int64_t points : {1, 7, 127, 128, 129, 1000, 1025, 1151}) {
        Case test({points}, 0, 1);
        const afp_access all = test.everywhere();
        const int a = test.load(AFP_F32, all, {});
        const int square = test.apply(AFP_OP_mul, test.apply(AFP_OP_add, a, a), a);
        test.store(test.select(test.load(AFP_B8, all, {}), square, a), all);
        test.store(test.apply(AFP_OP_pair, square, a), all);
        test.store(test.apply(AFP_OP_isnan, a), all);
        test.store(test.reduce(AFP_SUM, a), test.oncePerRow());

        const size_t room = (static_cast<size_t>(points) * 8 / page + 1) * page;
        const size_t bytes = test.buffers().size() * (room + page) + page;
        auto* pages =
            static_cast<char*>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        ASSERT_NE(pages, MAP_FAILED);
        for (const bool atEnd : {true, false}) {
            std::vector<afp_pointer> pointers;
            for (const Buffer& buffer : test.buffers()) {
                char* start = pages + page + pointers.size() * (room + page);
                ASSERT_EQ(mprotect(start, room, PROT_READ | PROT_WRITE), 0);
                const auto used = static_cast<size_t>(buffer.size() - 2 * buffer.margin) *
                                  afp_size_of(buffer.type);
                pointers.push_back({atEnd ? start + room - used : start, 0});
            }
            EXPECT_NO_THROW(launch(test, pointers));
        }
        munmap(pages, bytes);
    }
}

void tooLargeAnAllocationSaysSo() {
    afp_memory memory = nullptr;
    EXPECT_EQ(plugin().allocate(device(), size_t{1} << 62, &memory), AFP_OUT_OF_MEMORY);
    EXPECT_STREQ(plugin().last_error(), "cannot allocate 4611686018427387904 bytes of host memory");
}

}  // namespace

void addCpuTests() {
    addTest("Cpu", "SumsAreTheSameInAForkedChild", sumsAreTheSameInAForkedChild);
    addTest("Cpu", "ThreadsMayLaunchAtOnce", threadsMayLaunchAtOnce);
    addTest("Cpu", "ReachesPast32Bits", reachesPast32Bits);
    addTest("Cpu", "CountsPast31Bits", countsPast31Bits);
    addTest("Cpu", "LargeStoresAreComplete", largeStoresAreComplete);
    addTest("Cpu", "TouchesNothingOutsideItsBuffers", touchesNothingOutsideItsBuffers);
    addTest("Cpu", "TooLargeAnAllocationSaysSo", tooLargeAnAllocationSaysSo);
}

}  // namespace anyfire::programs
