// Who sees a write: handles, copies, views and lazy arrays.
#include <af/internal.h>

#include <thread>

#include "values.hpp"

namespace anyfire::test {
namespace {

using af::seq;

BACKEND_SUITE(Sharing);

TEST_P(Sharing, AssignmentCopiesOnlyWhatIsShared) {
    af::array out = upload(counting({3, 3}));
    const void* const buffer = af::getRawPtr(out);
    af::array state = arrayOf({1, 2, 3});
    for (int step = 0; step < 3; ++step) {
        state = state * 2;
        out.col(step) = state;
    }
    out.col(0) = out.col(2);
    out.col(1) += 1;
    EXPECT_EQ(af::getRawPtr(out), buffer);

    const af::array copy = out;
    const af::array view = out.col(0);
    const af::array lazy = out.col(0) * 2;
    out(0, 0) = -1;
    EXPECT_TRUE(holds(af::flat(out), {-1, 16, 24, 5, 9, 13, 8, 16, 24}));
    EXPECT_TRUE(holds(copy.col(0), {8, 16, 24}));
    EXPECT_TRUE(holds(view, {8, 16, 24}));
    EXPECT_TRUE(holds(lazy, {16, 32, 48}));
}

TEST_P(Sharing, SmallReadersMoveOutInsteadOfALargeTarget) {
    const Reals start = counting({600, 200});
    af::array m = upload(start);
    const void* const buffer = af::getRawPtr(m);
    m.col(1) = m.col(0) * 2 + m.col(2);
    m.col(3) += af::abs(m.col(0));
    const af::array view = m.col(4);
    const af::array total = af::sum(m.col(4));
    const af::array picked = m(arrayOf({2400, 2401}, s32));
    m.col(4) = 0;
    m.col(5).row(0) = -1;
    EXPECT_EQ(af::getRawPtr(m), buffer);

    EXPECT_TRUE(matches(view, tabulate(600, [](const Point& p) { return 2400 + p[0]; })));
    EXPECT_TRUE(holds(total, {600 * 2400 + 600 * 599 / 2.0}));
    EXPECT_TRUE(holds(picked, {2400, 2401}));
    Reals expected = start;
    for (dim_t row = 0; row < 600; ++row) {
        expected[{row, 1}] = start[{row, 0}] * 2 + start[{row, 2}];
        expected[{row, 3}] += start[{row, 0}];
        expected[{row, 4}] = 0;
    }
    expected[{0, 5}] = -1;
    EXPECT_TRUE(matches(m, expected));
}

TEST_P(Sharing, SoDoExpressionsThatTheRightSideDoesNotRead) {
    af::array m = upload(counting({600, 200}));
    const void* const buffer = af::getRawPtr(m);
    af::array total = af::constant(0, 600);
    std::vector<af::array> doubled;
    for (int column = 0; column < 3; ++column) {
        total += m.col(column);
        doubled.push_back(m.col(column) * 2);
        m.col(column) = 0;
        EXPECT_EQ(af::getRawPtr(m), buffer);
    }
    EXPECT_TRUE(matches(total, tabulate(600, [](const Point& p) { return 3 * p[0] + 1800; })));
    EXPECT_TRUE(matches(doubled[1], tabulate(600, [](const Point& p) { return 2 * p[0] + 1200; })));
}

TEST_P(Sharing, SoDoCopiesAndReshapesWhoseOriginalsAreGone) {
    af::array m = upload(counting({600, 200}));
    const void* const buffer = af::getRawPtr(m);
    std::vector<af::array> kept;
    {
        const af::array view = m.col(0);
        const af::array shifted = m.col(0) + 0.5;
        kept = {view, shifted, m.col(0).T(), af::moddims(m.col(0), 20, 30)};
    }
    m.col(0) = 0;
    EXPECT_EQ(af::getRawPtr(m), buffer);
    EXPECT_TRUE(matches(kept[0], counting(600)));
    EXPECT_TRUE(matches(kept[1] - 0.5, counting(600)));
    EXPECT_TRUE(matches(kept[2], counting({1, 600})));
    EXPECT_TRUE(matches(kept[3], counting({20, 30})));
}

TEST_P(Sharing, SmallSelectionsDoNotKeepALargeParentAlive) {
    const auto bytesInUse = [] {
        size_t bytes = 0;
        af::deviceMemInfo(nullptr, nullptr, &bytes, nullptr);
        return bytes;
    };
    const size_t before = bytesInUse();
    af::array parent = upload(counting({500, 500}));
    const af::array kept[] = {parent(arrayOf({7}, s32)), parent(seq(0, 2, 2)), af::diag(parent)};
    const size_t parentBytes = parent.bytes();
    parent = af::array();
    EXPECT_LT(bytesInUse() - before, parentBytes);
    EXPECT_TRUE(holds(kept[0], {7}));
    EXPECT_TRUE(holds(kept[1], {0, 2}));
}

TEST_P(Sharing, OneIndexPicksAFewElementsOfABlock) {
    const af::array block = upload(counting({20, 20}))(seq(1, 10), seq(2, 11));
    EXPECT_TRUE(holds(block(23), {84}));
    EXPECT_TRUE(holds(block(seq(99, 9, -45)), {230, 145, 50}));
    EXPECT_TRUE(holds(block(arrayOf({10, 100}, s32)), {61, 230}));
}

TEST_P(Sharing, ForcedWritesReachCopiesAndViewsButNoLazyArray) {
    af::array a = arrayOf({1, 2, 3, 4});
    const af::array copy = a;
    const af::array view = a(seq(2, 3));
    const af::array square = af::moddims(a, 2, 2);
    const af::array lazy = a * 2;
    const af::array lazyOfView = view * 2;

    const float fresh[] = {5, 6, 7};
    a.write(fresh, sizeof(fresh));
    EXPECT_TRUE(holds(copy, {5, 6, 7, 4}));
    EXPECT_TRUE(holds(view, {7, 4}));

    const af::array later = a * 2;
    af::copy(a, arrayOf({9}), 3);
    EXPECT_TRUE(holds(view, {7, 9}));
    EXPECT_TRUE(matches(square, Reals({2, 2}, {5, 6, 7, 9})));
    EXPECT_TRUE(holds(lazy, {2, 4, 6, 8}));
    EXPECT_TRUE(holds(lazyOfView, {6, 8}));
    EXPECT_TRUE(holds(later, {10, 12, 14, 8}));
}

TEST_P(Sharing, WritingToAViewLeavesItsParentAlone) {
    const af::array parent = arrayOf({1, 2, 3});
    af::array view = parent(seq(1, 2));
    const float fresh = 9;
    view.write(&fresh, sizeof(fresh));
    EXPECT_TRUE(holds(view, {9, 3}));
    EXPECT_TRUE(holds(parent, {1, 2, 3}));
}

TEST_P(Sharing, AWriteThatIsTooLongIsRefused) {
    af::array a = arrayOf({1, 2, 3, 4});
    const float tooMany[16] = {};
    EXPECT_EQ(errorOf([&] { a.write(tooMany, sizeof(tooMany)); }), AF_ERR_SIZE);
    EXPECT_TRUE(holds(a, {1, 2, 3, 4}));
}

TEST_P(Sharing, InCAnUnsharedLeftSideChangesToo) {
    const af::array lhs = arrayOf({1, 2});
    const af::array rhs = arrayOf({7});
    const af_seq first{0, 0, 1};
    const af_seq second{1, 1, 1};
    af_array out = nullptr;
    ASSERT_EQ(af_assign_seq(&out, lhs.get(), 1, &first, rhs.get()), AF_SUCCESS);
    const af::array sharer(out);
    EXPECT_TRUE(holds(lhs, {7, 2}));

    ASSERT_EQ(af_assign_seq(&out, lhs.get(), 1, &second, rhs.get()), AF_SUCCESS);
    EXPECT_TRUE(holds(af::array(out), {7, 7}));
    EXPECT_TRUE(holds(lhs, {7, 2}));
}

TEST_P(Sharing, StoresThroughAPointerReachOnlyItsArray) {
    af::array a = arrayOf({1, 2});
    const af::array copy = a;
    const af::array before = a * 2;
    float* const pointer = a.device<float>();
    const af::array during = a * 2;
    const af::array samePlace = af::real(a);

    // A second array over the same memory stands in for the user's kernel.
    af::array alias(2, pointer, afDevice);
    const float fresh[] = {5, 6};
    alias.write(fresh, sizeof(fresh));
    EXPECT_TRUE(holds(a, {5, 6}));
    EXPECT_TRUE(holds(copy, {1, 2}));
    EXPECT_TRUE(holds(before, {2, 4}));
    EXPECT_TRUE(holds(during, {2, 4}));
    EXPECT_TRUE(holds(samePlace, {1, 2}));

    a(a > 5) = 0;
    EXPECT_EQ(a.device<float>(), pointer);
    EXPECT_TRUE(holds(alias, {5, 0}));
    a.unlock();
}

TEST_P(Sharing, ThreadsWriteDisjointPartsOfOneBuffer) {
    constexpr int count = 4;
    const af::array whole = upload(Reals({16, count}));
    std::vector<std::thread> threads;
    for (int column = 0; column < count; ++column) {
        threads.emplace_back([=, copy = whole, backend = GetParam()]() mutable {
            af::setBackend(backend);
            for (int round = 1; round <= 50; ++round) {
                const af::array reader = copy + 1;
                af::copy(copy, af::constant(round + column, 16), af::span, column);
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    EXPECT_TRUE(matches(whole, tabulate({16, count}, [](const Point& p) { return 50 + p[1]; })));
}

BACKEND_SUITE(Handles);

TEST_P(Handles, AReleasedHandleStaysRefusedWhenItsSlotIsReused) {
    af_array stale = nullptr;
    ASSERT_EQ(af_create_handle(&stale, 0, nullptr, f32), AF_SUCCESS);
    ASSERT_EQ(af_release_array(stale), AF_SUCCESS);
    const af::array successor = arrayOf({1});
    EXPECT_EQ(af_release_array(stale), AF_ERR_INVALID_ARRAY);
    EXPECT_EQ(
        lastError(),
        "af_release_array: argument 'arr': got a handle that was released, wanted a live array");
    EXPECT_TRUE(holds(successor, {1}));
}

TEST_P(Handles, AnyThreadMayReleaseThem) {
    const af::array original = arrayOf({1});
    std::vector<af_array> copies(5000);
    std::thread([&] {
        for (af_array& copy : copies) {
            EXPECT_EQ(af_retain_array(&copy, original.get()), AF_SUCCESS);
        }
    }).join();
    std::thread([&] {
        thread_local const af::array releasedAtThreadExit = original;
        for (af_array copy : copies) {
            EXPECT_EQ(af_release_array(copy), AF_SUCCESS);
        }
    }).join();
    int users = 0;
    ASSERT_EQ(af_get_data_ref_count(&users, original.get()), AF_SUCCESS);
    EXPECT_EQ(users, 1);
}

TEST_P(Handles, AnotherBackendsArrayIsRefusedButDescribed) {
    if (GetParam() == AF_BACKEND_CPU) {
        GTEST_SKIP() << "the other backends' runs pair themselves with this one";
    }
    const af::array foreign = arrayOf({1});
    af::setBackend(AF_BACKEND_CPU);
    EXPECT_EQ(errorOf([&] { return foreign + 1; }), AF_ERR_ARR_BKND_MISMATCH);
    EXPECT_EQ(af::getBackendId(foreign), GetParam());
}

}  // namespace
}  // namespace anyfire::test
