#include <cmath>
#include <random>

#include "values.hpp"

namespace anyfire::test {
namespace {

using af::seq;
using af::span;

/// An index along one dim, and the coordinates that it selects.
struct Drawn {
    af::index index;
    std::vector<dim_t> coordinates;
};

Drawn drawIndex(std::mt19937& random, dim_t extent) {
    const auto below = [&](dim_t end) { return static_cast<dim_t>(random() % end); };
    const dim_t kind = below(4);
    const dim_t first = kind == 0 ? 0 : below(extent);
    const dim_t last = kind == 0 ? extent - 1 : below(extent);
    const dim_t step = (kind == 0 ? 1 : 1 + below(2)) * (first <= last ? 1 : -1);
    Drawn drawn;
    for (dim_t at = first; step > 0 ? at <= last : at >= last; at += step) {
        drawn.coordinates.push_back(at);
    }
    if (kind == 1) {
        drawn.index = af_make_seq(first, last, step);
    } else if (kind == 2) {
        drawn.index = af_make_seq(first - extent, last - extent, step);
    } else if (kind == 3) {
        drawn.index = arrayOf({drawn.coordinates.begin(), drawn.coordinates.end()}, s32);
    }
    return drawn;
}

BACKEND_SUITE(Indexing);

TEST_P(Indexing, RandomSelectionsReadAndWriteLikeTheHost) {
    std::mt19937 random(7);
    const int rounds = GetParam() == AF_BACKEND_CPU ? 300 : 4;
    for (int round = 0; round < rounds; ++round) {
        SCOPED_TRACE(round);
        const af::dim4 dims(1 + random() % 6, 1 + random() % 5, 1 + random() % 3, 1 + random() % 2);
        Reals host = counting(dims);
        std::vector<Drawn> drawn;
        af::dim4 selected;
        for (unsigned dim = 0; dim < 4; ++dim) {
            drawn.push_back(drawIndex(random, dims[dim]));
            selected[dim] = static_cast<dim_t>(drawn[dim].coordinates.size());
        }
        const auto source = [&](const Point& p) {
            return Point{drawn[0].coordinates[p[0]], drawn[1].coordinates[p[1]],
                         drawn[2].coordinates[p[2]], drawn[3].coordinates[p[3]]};
        };

        // Stored, lazy, or a block of a larger array.
        af::array a = upload(host);
        if (round % 3 == 1) {
            a = a + 0;
        } else if (round % 3 == 2) {
            a = af::join(0, a, a)(seq(dims[0], 2 * dims[0] - 1), span, span, span);
        }
        auto part = a(drawn[0].index, drawn[1].index, drawn[2].index, drawn[3].index);
        ASSERT_TRUE(
            matches(part, tabulate(selected, [&](const Point& p) { return host[source(p)]; })));

        const Reals values = seeded(selected, round);
        part = upload(values);
        forEachPoint(selected, [&](const Point& p) { host[source(p)] = values[p]; });
        ASSERT_TRUE(matches(a, host));
    }
}

TEST_P(Indexing, OneIndexRunsOverABlockInDenseOrder) {
    af::array block = upload(counting({4, 4}))(seq(1, 2), seq(1, 2));
    EXPECT_TRUE(holds(block(seq(1, af::end)), {6, 9, 10}));
    block(seq(1, 2)) = arrayOf({-1, -2});
    EXPECT_TRUE(matches(block, Reals({2, 2}, {5, -1, -2, 10})));
}

TEST_P(Indexing, ReadsOutOfRangeAreReflected) {
    const af::array five = arrayOf({0, 1, 2, 3, 4});
    for (const af::dtype type : {s32, f32, s64}) {
        EXPECT_TRUE(holds(five(arrayOf({5, 6, 10, -1, -2, 2}, type)), {4, 3, 4, 0, 1, 2}));
    }
    EXPECT_TRUE(holds(af::lookup(five(seq(4)), arrayOf({4, 9, -6}, s32)), {3, 2, 1}));
}

TEST_P(Indexing, WritesOutOfRangeAreDropped) {
    af::array a = arrayOf({0, 0, 0, 0, 0});
    a(arrayOf({6, -1, 1, 1e30, NAN})) = 1;
    a(arrayOf({4294967298.0, 4}, s64)) = 2;
    EXPECT_TRUE(holds(a, {0, 1, 0, 0, 2}));
}

TEST_P(Indexing, Masks) {
    af::array a = upload(counting({2, 3}));
    const af::array kept = a;
    EXPECT_TRUE(holds(a(a > 2), {3, 4, 5}));
    EXPECT_TRUE(a(a > 9).isempty());
    EXPECT_TRUE(matches(a(span, arrayOf({1, 0, 1}, b8)), Reals({2, 2}, {0, 1, 4, 5})));
    const af::array row = af::flat(a).T();
    EXPECT_TRUE(matches(row(row < 2), Reals({1, 2}, {0, 1})));

    a(a > 3) = -1;
    a(a < 0) = arrayOf({7, 8});
    a(a > 99) = 5;
    EXPECT_TRUE(matches(a, Reals({2, 3}, {0, 1, 2, 3, 7, 8})));
    EXPECT_TRUE(matches(kept, counting({2, 3})));
}

TEST_P(Indexing, TheRightSideAndTheIndexSeeTheOldValues) {
    af::array a = arrayOf({1, 2, 3, 0}, s32);
    a(a) = a;
    EXPECT_TRUE(holds(a, {0, 1, 2, 3}));
    a(seq(1, 3)) = a(seq(0, 2)) * 2;
    EXPECT_TRUE(holds(a, {0, 0, 2, 4}));
    a(seq(3, 0, -1)) = a;
    EXPECT_TRUE(holds(a, {4, 2, 0, 0}));
}

TEST_P(Indexing, AFailedAssignmentLeavesTheTargetWhole) {
    af::array m = upload(counting({3, 3}));
    EXPECT_EQ(errorOf([&] { m(seq(3)) = af::constant(1, 2); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { m(seq(1, 3), 0) = 1; }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { m(0) = af::constant(1, 1, c32); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([&] { m(arrayOf({0})) = arrayOf({1}, s32); }), AF_ERR_ARG);
    EXPECT_TRUE(matches(m, counting({3, 3})));
}

TEST_P(Indexing, BadSequencesAreRefused) {
    const af::array a = arrayOf({1, 2, 3});
    const auto errorFor = [&](af_seq sequence) {
        af_array out = nullptr;
        return af_index(&out, a.get(), 1, &sequence);
    };
    EXPECT_EQ(errorFor({0, 3, 1}), AF_ERR_SIZE);
    EXPECT_EQ(errorFor({-4, 2, 1}), AF_ERR_ARG);
    EXPECT_EQ(errorFor({2, 0, 1}), AF_ERR_ARG);
    EXPECT_EQ(errorFor({0, 2, 0}), AF_ERR_SIZE);
    EXPECT_EQ(errorFor({0, 1, 0.5}), AF_ERR_ARG);
    EXPECT_EQ(errorFor({0, 2, NAN}), AF_ERR_ARG);
    EXPECT_EQ(errorFor({0, INFINITY, 1}), AF_ERR_SIZE);
}

}  // namespace
}  // namespace anyfire::test
