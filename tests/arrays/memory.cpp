#include <af/event.h>
#include <af/internal.h>
#include <af/memory.h>

#include <cstdlib>
#include <map>
#include <utility>

#include "values.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Memory);

TEST_P(Memory, LockedMemoryOutlivesItsArrayUntilItIsFreed) {
    const size_t before = buffersInUse();
    float* pointer = arrayOf({1, 2}).device<float>();
    EXPECT_EQ(buffersInUse(), before + 1);
    {
        const af::array again(2, pointer, afDevice);
        EXPECT_TRUE(again.isLocked());
        EXPECT_TRUE(holds(again, {1, 2}));
    }
    EXPECT_EQ(af_free_device_v2(pointer), AF_SUCCESS);
    EXPECT_EQ(buffersInUse(), before);
    EXPECT_EQ(af_free_device_v2(pointer), AF_ERR_ARG);
}

TEST_P(Memory, AnArrayMayNotClaimMoreThanWasAllocated) {
    void* pointer = af::allocV2(1024);
    const dim_t length = 1024;
    af_array array = nullptr;
    EXPECT_EQ(af_device_array(&array, pointer, 1, &length, f32), AF_ERR_SIZE);
    af::freeV2(pointer);
}

TEST_P(Memory, AUsersOwnPointerIsFreedUnlessItIsLocked) {
    if (GetParam() != AF_BACKEND_CPU) {
        GTEST_SKIP() << "only the CPU's memory can be allocated without its driver";
    }
    float onStack[] = {1, 2};
    {
        const af::array borrowed(2, onStack, afDevice);
        borrowed.lock();
        const af::array doubled = borrowed * 2;
        onStack[0] = 5;
        EXPECT_TRUE(holds(borrowed, {5, 2}));
        EXPECT_TRUE(holds(doubled, {2, 4}));
    }
    // A leak checker sees whether this one is freed.
    EXPECT_TRUE(holds(af::array(2, static_cast<float*>(std::calloc(2, 4)), afDevice), {0, 0}));
}

TEST_P(Memory, TooLargeARequestSaysWhatWasAskedFor) {
    void* pointer = nullptr;
    EXPECT_EQ(af_alloc_device_v2(&pointer, dim_t{1} << 50), AF_ERR_NO_MEM);
    EXPECT_NE(lastError().find("1125899906842624 bytes"), std::string::npos);
    EXPECT_TRUE(holds(arrayOf({1}), {1}));
}

TEST_P(Memory, PinnedMemoryIsHostMemory) {
    auto* pinned = static_cast<float*>(af::pinned(2, f32));
    arrayOf({3, 4}).host(pinned);
    EXPECT_EQ(pinned[1], 4);
    EXPECT_EQ(af_free_pinned(pinned), AF_SUCCESS);
    EXPECT_EQ(af_free_pinned(pinned), AF_ERR_ARG);
}

TEST_P(Memory, StridedArraysKeepTheirLayout) {
    const float data[] = {9, 1, 2, 9, 3, 4};
    af::array strided = af::createStridedArray(data, 1, {2, 2}, {1, 3, 6, 6}, f32, afHost);
    EXPECT_EQ(af::getOffset(strided), 1);
    EXPECT_FALSE(af::isLinear(strided));
    const af::array lazy = strided + 0;
    const af::array view = strided.col(1);
    af::copy(strided, arrayOf({7}), 1, 1);
    EXPECT_TRUE(holds(view, {3, 7}));
    EXPECT_TRUE(matches(lazy, Reals({2, 2}, {1, 2, 3, 4})));
}

TEST_P(Memory, MarkingAnEventRunsPendingReductions) {
    const af::array total = af::sum(upload(counting(100)));
    af::event done;
    done.block();
    done.mark();
    done.enqueue();
    done.block();
    EXPECT_GT(total.allocated(), 0U);
    EXPECT_TRUE(holds(total, {4950}));
}

/// Frees nothing until it shuts down, and then everything.
class Hoarder {
  public:
    Hoarder() {
        af_create_memory_manager(&handle);
        af_memory_manager_set_payload(handle, this);
        af_memory_manager_set_alloc_fn(handle, allocate);
        af_memory_manager_set_unlock_fn(handle, [](af_memory_manager manager, void* pointer, int) {
            of(manager).inUse[pointer] = false;
            return AF_SUCCESS;
        });
        af_memory_manager_set_shutdown_fn(handle, [](af_memory_manager manager) {
            for (const auto& entry : std::exchange(of(manager).inUse, {})) {
                af_memory_manager_native_free(manager, entry.first);
            }
            return AF_SUCCESS;
        });
    }
    ~Hoarder() { af_release_memory_manager(handle); }

    af_memory_manager handle = nullptr;
    std::map<void*, bool> inUse;
    bool refuses = false;

  private:
    static Hoarder& of(af_memory_manager manager) {
        void* payload = nullptr;
        af_memory_manager_get_payload(manager, &payload);
        return *static_cast<Hoarder*>(payload);
    }

    static af_err allocate(af_memory_manager manager, void** pointer, int, unsigned, dim_t* dims,
                           unsigned elementSize) {
        if (of(manager).refuses) {
            return AF_ERR_NO_MEM;
        }
        const af_err result =
            af_memory_manager_native_alloc(manager, pointer, dims[0] * elementSize);
        of(manager).inUse[*pointer] = true;
        return result;
    }
};

TEST_P(Memory, EachBufferReturnsToTheManagerItCameFrom) {
    af::array fromPool = arrayOf({1});
    Hoarder manager;
    ASSERT_EQ(af_set_memory_manager(manager.handle), AF_SUCCESS);
    void* pointer = nullptr;
    {
        const af::array managed = arrayOf({2});
        pointer = af::getRawPtr(managed);
        EXPECT_TRUE(manager.inUse.at(pointer));
    }
    fromPool = af::array();
    EXPECT_EQ(manager.inUse, (std::map<void*, bool>{{pointer, false}}));

    manager.refuses = true;
    EXPECT_EQ(errorOf([] { return af::array(3); }), AF_ERR_NO_MEM);
    ASSERT_EQ(af_unset_memory_manager(), AF_SUCCESS);
    EXPECT_TRUE(holds(arrayOf({3}), {3}));
}

TEST_P(Memory, ArraysOutliveTheirManager) {
    af::array survivor;
    {
        const Hoarder manager;
        ASSERT_EQ(af_set_memory_manager(manager.handle), AF_SUCCESS);
        survivor = arrayOf({1, 2, 3, 4});
    }
    const af::array newcomer = arrayOf({9, 9, 9, 9});
    EXPECT_TRUE(holds(survivor, {1, 2, 3, 4}));
}

TEST_P(Memory, APinnedManagerServesPinnedMemoryOnly) {
    Hoarder manager;
    ASSERT_EQ(af_set_memory_manager_pinned(manager.handle), AF_SUCCESS);
    void* pinned = af::pinned(4, f32);
    const af::array onDevice = arrayOf({1});
    af::freePinned(pinned);
    EXPECT_EQ(manager.inUse, (std::map<void*, bool>{{pinned, false}}));
    EXPECT_EQ(af_unset_memory_manager_pinned(), AF_SUCCESS);
}

}  // namespace
}  // namespace anyfire::test
