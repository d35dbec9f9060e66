// How many programs an expression becomes, and what it leaves in memory.
#include <map>

#include "bench/workloads/workloads.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {
namespace {

using af::array;

BACKEND_SUITE(Fusion);

uint64_t programsOf(const std::function<void()>& work) {
    const uint64_t before = programCount();
    work();
    return programCount() - before;
}

size_t heldBytes() {
    size_t bytes = 0;
    af::deviceMemInfo(&bytes, nullptr, nullptr, nullptr);
    return bytes;
}

bench::Workload workload(const std::string& name) {
    for (const bench::Workload& candidate : bench::workloads(bench::smallSizes)) {
        if (candidate.name == name) {
            return candidate;
        }
    }
    throw std::invalid_argument(name);
}

TEST_P(Fusion, WorkloadsAreOneProgramEach) {
    for (const char* name : {"triad", "black_scholes", "distance", "pi", "heat", "nearest", "nbody",
                             "softmax", "sru", "scan", "select", "transpose"}) {
        const bench::Workload work = workload(name);
        const Arrays inputs = work.makeInputs();
        EXPECT_EQ(programsOf([&] { work.run(inputs); }), 1) << name;
    }
}

TEST_P(Fusion, ConjugateGradientStepIsOneProgramPerDependentSum) {
    const bench::Workload work = workload("cg_step");
    const Arrays inputs = work.makeInputs();
    EXPECT_LE(programsOf([&] { work.run(inputs); }), 3);
}

TEST_P(Fusion, PairwiseArraysAndSoftmaxTermsAreNeverStored) {
    // Room for a GPU's partial sums. Storing any of these arrays would take 1 MiB or more.
    constexpr size_t scratch = (1 << 20) - 1;
    for (const char* name : {"nbody", "nearest", "softmax"}) {
        const bench::Workload work = workload(name);
        const Arrays inputs = work.makeInputs();
        af::deviceGC();
        size_t allowed = heldBytes() + scratch;
        for (const array& result : work.run(inputs)) {
            allowed += result.bytes();
        }
        EXPECT_LE(heldBytes(), allowed) << name;
    }
}

TEST_P(Fusion, ALoopWithChangingScalarsPlansOnce) {
    const array x = upload(seeded(af::dim4(100), 1));
    (x * 0.5f + 1.f).eval();
    const uint64_t plans = planCount();
    for (int pass = 0; pass < 20; ++pass) {
        (x * static_cast<float>(pass) + 2.f).eval();
    }
    EXPECT_EQ(planCount(), plans);
}

TEST_P(Fusion, AnExpressionThatKeepsGrowingNeedsFewPlans) {
    const array one = upload(Reals(af::dim4(3), {1, 1, 1}));
    array total = one;
    const uint64_t plans = planCount();
    for (int pass = 1; pass <= 300; ++pass) {
        total = total + one;
        if (pass % 3 == 0) {
            ASSERT_EQ(af::sum<float>(total), 3 * (pass + 1));
        }
    }
    EXPECT_LE(planCount() - plans, 6);
}

TEST_P(Fusion, UnevaluatedSumsKeepFewTermsAlive) {
    constexpr int terms = 80;
    for (const auto& [elements, allowed] : {std::pair{4, 34}, std::pair{300'000, 8}}) {
        const std::vector<float> ones(elements, 1);
        const size_t before = buffersInUse();
        array total(elements, ones.data());
        size_t most = 0;
        for (int pass = 1; pass < terms; ++pass) {
            total += array(elements, ones.data());
            most = std::max(most, buffersInUse() - before);
        }
        EXPECT_LE(most, allowed);
        EXPECT_TRUE(matches(total, tabulate(elements, [](const Point&) { return terms; })));
    }
}

TEST_P(Fusion, AVeryLongChainIsCutIntoPrograms) {
    array x = upload(Reals(af::dim4(2), {0, 1}), s32);
    for (int pass = 0; pass < 5000; ++pass) {
        x = x + 1;
    }
    EXPECT_TRUE(matches(x, Reals(af::dim4(2), {5000, 5001})));
}

TEST_P(Fusion, EachStepOfAStencilIsStoredOnce) {
    Reals expected = seededIntegers(af::dim4(50), 2, -3, 3);
    array x = upload(expected, s32);
    constexpr int steps = 12;
    for (int step = 0; step < steps; ++step) {
        x = af::shift(x, 1) - af::shift(x, -1);
        const Reals last = expected;
        expected = tabulate(last.dims, [&](const Point& p) {
            return last.values[(p[0] + 49) % 50] - last.values[(p[0] + 1) % 50];
        });
    }
    EXPECT_EQ(programsOf([&] { x.eval(); }), steps);
    EXPECT_TRUE(matches(x, expected));
}

TEST_P(Fusion, AnExtremeAndItsPositionShareAPass) {
    const array x = upload(Reals(af::dim4(4), {3, 9, 9, 1}));
    array value;
    array position;
    const uint64_t programs = programsOf([&] {
        af::max(value, position, x, 0);
        EXPECT_EQ(position.scalar<unsigned>(), 1);
        EXPECT_EQ(value.scalar<float>(), 9);
    });
    EXPECT_EQ(programs, 1);
}

TEST_P(Fusion, SyncRunsHeldReductionsAndNotDroppedOnes) {
    const array x = upload(Reals(af::dim4(4), {1, 2, 3, 4}));
    af::sync();
    const auto sync = [] { af::sync(); };
    af::sum(x);
    EXPECT_EQ(programsOf(sync), 0);
    const array held = af::sum(x);
    EXPECT_EQ(programsOf(sync), 1);
    EXPECT_EQ(programsOf([&] { EXPECT_EQ(held.scalar<float>(), 10); }), 0);
}

}  // namespace
}  // namespace anyfire::test
