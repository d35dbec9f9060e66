// Plugins that fail, run out of memory, or have only the required slots.
#include <set>
#include <span>

#include "support.hpp"

namespace anyfire::test {
namespace {

constexpr dim_t side = 12;

/// Positive definite, so that every factorisation takes it.
const Reals matrixValues = tabulate({side, side}, [](const Point& at) {
    return at[0] == at[1] ? 100.0 + at[0] : static_cast<double>((at[0] + at[1]) % 5);
});

/// The arrays that a program holds when a call fails.
struct Held {
    af::array stored = upload(matrixValues);
    af::array lazy = stored * 2;
    af::array view = stored.cols(1, 2);
    af::array pending = af::sum(lazy);
    /// No other array shares its buffer, so it is written in place.
    af::array target = upload(matrixValues);

    std::vector<std::vector<double>> values() const {
        return {download(stored).values, download(lazy).values, download(view).values,
                download(pending).values, download(target).values};
    }
};

struct Job {
    const char* name;
    af::array (*run)(Held& held);
};

af::array waitForEvents(Held& held) {
    af::event done;
    done.mark();
    done.enqueue();
    done.block();
    af::sync();
    return held.pending;
}

af::array useAnotherDevice(Held& held) {
    const ScopedBackend scope(selection().name + ":1");
    return upload(download(held.lazy + 1));
}

af::array useRawMemory(Held& held) {
    af::freePinned(af::pinned(side, f32));
    af::freeV2(af::allocV2(side));
    held.lazy.device<float>();
    held.lazy.unlock();
    held.stored.copy();
    af::deviceGC();
    return held.lazy;
}

af::array decompose(Held& held) {
    af::array left;
    af::array values;
    af::array right;
    af::qr(left, right, values, held.lazy);
    af::cholesky(right, held.stored);
    af::svd(left, values, right, af::matmul(left, right));
    return values;
}

af::array sumByKey(Held& held) {
    af::array keys;
    af::array sums;
    af::sumByKey(keys, sums, af::range(af::dim4(side), 0, s32) / 3, held.lazy);
    return sums;
}

const Job jobs[] = {
    {"Upload", [](Held&) { return upload(matrixValues).copy(); }},
    {"Stages", [](Held& held) { return held.lazy / af::tile(held.pending, side); }},
    {"Join", [](Held& held) { return af::join(1, held.lazy, held.view); }},
    {"Scan", [](Held& held) { return af::accum(held.lazy, 1); }},
    {"Sort", [](Held& held) { return af::sort(held.lazy, 1); }},
    {"Mask", [](Held& held) { return af::array(held.stored(held.lazy > 4)); }},
    {"Histogram", [](Held& held) { return af::histogram(held.lazy, 8, 0, 8); }},
    {"ByKey", sumByKey},
    {"Unique", [](Held& held) { return af::setUnique(af::flat(held.lazy)); }},
    {"Random",
     [](Held&) {
         af::setSeed(1);
         return af::randu(side);
     }},
    {"Product", [](Held& held) { return af::matmul(held.lazy, held.view); }},
    {"Solve", [](Held& held) { return af::solve(held.stored, held.view); }},
    {"SolveTriangle", [](Held& held) { return af::solve(held.stored, held.view, AF_MAT_UPPER); }},
    {"Decompose", decompose},
    {"Transform", [](Held& held) { return af::abs(af::fft2(held.lazy)); }},
    {"Convolve",
     [](Held& held) {
         return af::convolve2(held.lazy, held.view, AF_CONV_DEFAULT, AF_CONV_SPATIAL);
     }},
    {"Sparse", [](Held& held) { return af::matmul(af::sparse(held.stored), held.view); }},
    {"Events", waitForEvents},
    {"AnotherDevice", useAnotherDevice},
    {"RawMemory", useRawMemory}};

/// These leave their result in `target`, so only their last step may change it.
const Job writes[] = {{"AssignToRange",
                       [](Held& held) {
                           held.target.cols(3, 4) = held.view + 1;
                           return held.target;
                       }},
                      {"AssignToMask",
                       [](Held& held) {
                           held.target(held.lazy > 4) = 7;
                           return held.target;
                       }},
                      {"AssignToIndices",
                       [](Held& held) {
                           held.target(af::where(held.stored == 3)) = 9;
                           return held.target;
                       }},
                      {"TransposeInPlace",
                       [](Held& held) {
                           af::transposeInPlace(held.target);
                           return held.target;
                       }},
                      {"CholeskyInPlace", [](Held& held) {
                           af::choleskyInPlace(held.target);
                           return held.target;
                       }}};

Reals resultOnCpu(const Job& job) {
    const ScopedBackend scope(job.run == useAnotherDevice ? "faulty" : "cpu");
    Held held;
    return download(job.run(held));
}

af_err codeFor(afp_result fault) {
    switch (fault) {
        case AFP_OUT_OF_MEMORY: return AF_ERR_NO_MEM;
        case AFP_DEVICE_LOST: return AF_ERR_DRIVER;
        default: return AF_ERR_RUNTIME;
    }
}

void emptyPools(const std::string& backend) {
    for (const char* device : {":0", ":1"}) {
        const ScopedBackend scope(backend + device);
        af::deviceGC();
    }
}

/// Fails the job's call with that number, and gives its slot; nothing if there are fewer calls.
std::string failOneCall(const std::string& backend, const Job& job, afp_result fault, int number) {
    const Reals expected = resultOnCpu(job);
    setBackend(backend + ":0");
    const auto before = Held().values();
    Held held;
    af::deviceGC();

    std::string failed;
    controlsOf(backend).beforeCall = [&](std::string_view slot) {
        if (number-- != 0) {
            return AFP_OK;
        }
        failed = slot;
        return fault;
    };
    af::array result;
    const Refusal refusal = refusalOf([&] { result = job.run(held); });
    const Refusal later = refusalOf([&] { download(result); });
    controlsOf(backend).beforeCall = nullptr;

    SCOPED_TRACE(failed + ": " + refusal.words + later.words);
    const bool mayBeAbsorbed = failed.empty() || failed.starts_with("release") ||
                               (failed == "allocate" && fault == AFP_OUT_OF_MEMORY);
    if (const Refusal& first = refusal.code != AF_SUCCESS ? refusal : later; !mayBeAbsorbed) {
        EXPECT_EQ(first.code, codeFor(fault));
        EXPECT_TRUE(mentions(first.words, faultWords));
    }
    if (refusal.code != AF_SUCCESS) {
        EXPECT_EQ(held.values(), before);
        result = job.run(held);
    }
    EXPECT_TRUE(matches(result, expected, 1e-4));
    return failed;
}

/// Gives the slots that failed.
std::set<std::string> failEachCall(const std::string& backend, const Job& job, afp_result fault) {
    std::set<std::string> slots;
    for (int number = 0; !testing::Test::HasFailure(); ++number) {
        emptyPools(backend);
        const long live = controlsOf(backend).liveObjects;
        std::string slot;
        // A new thread has no plans yet, and discards them when it ends.
        onThreads(1, [&](int) {
            SCOPED_TRACE(std::string(job.name) + ", call " + std::to_string(number));
            slot = failOneCall(backend, job, fault, number);
        });
        emptyPools(backend);
        EXPECT_EQ(controlsOf(backend).liveObjects, live)
            << job.name << " leaks when " << slot << " fails";
        if (slot.empty()) {
            break;
        }
        slots.insert(slot);
    }
    return slots;
}

std::set<std::string> failEveryJob(const std::string& backend, afp_result fault) {
    std::set<std::string> slots;
    for (const std::span<const Job> group :
         {std::span<const Job>(jobs), std::span<const Job>(writes)}) {
        for (const Job& job : group) {
            slots.merge(failEachCall(backend, job, fault));
        }
    }
    return slots;
}

const std::set<std::string> requiredSlots{"allocate",     "release",        "copy_to_device",
                                          "copy_to_host", "copy_on_device", "synchronize",
                                          "prepare",      "launch"};

TEST(AFailedCall, BecomesAnErrorLeaksNothingAndLeavesArraysWhole) {
    std::set<std::string> all = requiredSlots;
    all.insert({"sort", "signal", "queue_wait", "host_wait", "allocate_pinned", "release_pinned",
                "gemm", "solve_triangular", "lu", "solve_lu", "qr", "form_q", "cholesky", "svd",
                "fft", "convolve", "csr_product"});
    for (const afp_result fault : {AFP_FAILED, AFP_OUT_OF_MEMORY, AFP_DEVICE_LOST}) {
        EXPECT_EQ(failEveryJob("faulty", fault), all);
    }
}

// Each job's last attempt has no fault, so this also shows that all of them work there.
TEST(AFailedCall, IsAsHarmlessOnTheWayThroughTheHost) {
    EXPECT_EQ(failEveryJob("bare", AFP_FAILED), requiredSlots);
}

TEST(TheExamplePlugin, GetsScansSortsAndProductsFromTheHost) {
    const ScopedBackend scope("example");
    const af::array matrix = upload(Reals({2, 2}, {4, 1, 3, 2})) * 2;
    EXPECT_TRUE(matches(af::accum(matrix), Reals({2, 2}, {8, 10, 6, 10})));
    EXPECT_TRUE(matches(af::sort(matrix), Reals({2, 2}, {2, 8, 4, 6})));
    EXPECT_TRUE(matches(af::matmul(matrix, matrix), Reals({2, 2}, {76, 24, 72, 28})));
    EXPECT_TRUE(matches(af::accum(matrix) - af::sort(matrix), Reals({2, 2}, {6, 2, 2, 4})));
}

[[noreturn]] void failToOpenOnce() {
    controlsOf("faulty").beforeCall = [](std::string_view) { return AFP_FAILED; };
    setBackend("cpu");
    EXPECT_TRUE(mentions(refusalOf([] { setBackend("faulty"); }).words, faultWords));
    EXPECT_EQ(selection().name, "cpu");
    controlsOf("faulty").beforeCall = nullptr;
    rescan();
    setBackend("faulty");
    EXPECT_EQ(af::sum<double>(af::constant(1, side)), side);
    std::exit(testing::Test::HasFailure());
}

TEST(ADeviceThatDoesNotOpen, LeavesTheBackendAsItWas) { EXPECT_CLEAN_EXIT(failToOpenOnce()); }

TEST(ALostDevice, GivesAClearErrorAndLeavesOtherBackendsUsable) {
    const ScopedBackend cpu("cpu");
    const af::array safe = af::constant(2, side);
    {
        const ScopedBackend faulty("faulty:0");
        Held lost;
        controlsOf("faulty").beforeCall = [](std::string_view) { return AFP_DEVICE_LOST; };
        for (const Job& job : jobs) {
            const Refusal refusal = refusalOf([&] { download(job.run(lost)); });
            EXPECT_EQ(refusal.code, AF_ERR_DRIVER) << job.name;
            EXPECT_TRUE(mentions(refusal.words, faultWords)) << refusal.words;
        }
    }
    EXPECT_EQ(af::sum<double>(safe), 2 * side);
    af::sync();
    controlsOf("faulty").beforeCall = nullptr;
}

class SmallDevice : public testing::Test {
  protected:
    static constexpr dim_t mebibyte = 1 << 20;

    SmallDevice() {
        emptyPools("faulty");
        controls_.capacity = controls_.allocatedBytes + 10 * mebibyte;
    }
    ~SmallDevice() override { controls_.capacity = SIZE_MAX; }

    static af::array filled(dim_t mebibytes) {
        af::array ones = af::constant(1, mebibytes * mebibyte, u8);
        ones.eval();
        return ones;
    }

  private:
    ScopedBackend scope_{"faulty:0"};
    PluginControls& controls_ = controlsOf("faulty");
};

TEST_F(SmallDevice, EmptiesThePoolAndTriesAgain) {
    filled(6);
    EXPECT_EQ(af::count<double>(filled(8)), 8 * mebibyte);
}

TEST_F(SmallDevice, RunsReductionsThatAloneHoldTheirInputs) {
    const af::array count = af::count(filled(6));
    EXPECT_EQ(af::count<double>(filled(8)), 8 * mebibyte);
    EXPECT_EQ(count.scalar<unsigned>(), 6 * mebibyte);
}

TEST_F(SmallDevice, SaysWhatWasAskedForAndWhatIsHeld) {
    const af::array held = filled(6);
    const Refusal refusal = refusalOf([] { filled(8); });
    EXPECT_EQ(refusal.code, AF_ERR_NO_MEM);
    for (const std::string& part : {std::to_string(8 * mebibyte), std::to_string(6 * mebibyte),
                                    std::string("First faulty device")}) {
        EXPECT_TRUE(mentions(refusal.words, part)) << refusal.words;
    }
    EXPECT_EQ(af::count<double>(held), 6 * mebibyte);
}

TEST_F(SmallDevice, TakesAnArrayThatFitsOnlyAtItsExactSize) {
    controlsOf("faulty").capacity -= mebibyte / 2;
    EXPECT_EQ(refusalOf([] { af::array(9 * mebibyte + 1024, u8).eval(); }).words, "");
}

}  // namespace
}  // namespace anyfire::test
