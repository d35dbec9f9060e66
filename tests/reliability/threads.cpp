#include <barrier>
#include <future>
#include <latch>
#include <random>

#include "support.hpp"

namespace anyfire::test {
namespace {

constexpr int threadCount = 32;
constexpr dim_t rows = 512;
constexpr dim_t columns = 64;
constexpr double elements = rows * columns;

/// What all threads use on one device. The lazy arrays are made anew for each round, so that
/// threads race to evaluate them.
struct Shared {
    std::string place;
    double value = 0;
    af::array stored;   // `value` everywhere
    af::array lazy;     // 2 value + 1
    af::array pending;  // the sums of lazy's columns
    af::array view;     // stored's first column

    void renew(double next) {
        const ScopedBackend scope(place);
        value = next;
        stored = upload(Reals({rows, columns}, std::vector(rows * columns, value)));
        lazy = stored * 2 + 1;
        pending = af::sum(lazy);
        view = stored.col(0);
    }
};

void expectAll(const af::array& array, double value) {
    std::vector<float> values(array.elements());
    array.host(values.data());
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    EXPECT_EQ(*least, value);
    EXPECT_EQ(*most, value);
}

const std::function<void(const Shared&)> jobs[] = {
    [](const Shared& all) { expectAll(all.lazy, 2 * all.value + 1); },
    [](const Shared& all) { expectAll(all.pending, rows * (2 * all.value + 1)); },
    [](const Shared& all) { expectAll(all.lazy - all.stored, all.value + 1); },
    [](const Shared& all) { expectAll(all.view, all.value); },
    [](const Shared& all) { EXPECT_EQ(af::sum<double>(all.stored), elements * all.value); },
    [](const Shared& all) { expectAll(af::sort(all.view), all.value); },
    [](const Shared& all) {
        EXPECT_EQ(download(af::accum(all.view)).values.back(), rows * all.value);
    },
    [](const Shared& all) {
        af::array own = all.stored;
        own.col(0) = -1;
        expectAll(own.col(0), -1);
        expectAll(all.stored, all.value);
    },
    [](const Shared& all) {
        af::event done;
        done.mark();
        done.block();
        af::deviceGC();
        EXPECT_TRUE(mentions(refusalOf([&] { af::sum(all.lazy, 7); }).words, "got 7"));
    }};

std::vector<Shared> placesWith(af_backend backend) {
    std::vector<Shared> places{{"cpu"}, {"faulty:0"}, {"faulty:1"}};
    for (int device = 0; device < af::getDeviceCount(); ++device) {
        places.push_back({anyfire::backendName(backend) + ":" + std::to_string(device)});
    }
    return places;
}

BACKEND_SUITE(Threads);

TEST_P(Threads, SwitchBackendsAndDevicesAndShareArrays) {
    std::vector<Shared> places = placesWith(GetParam());
    double round = 0;
    const auto renew = [&]() noexcept {
        ++round;
        for (Shared& shared : places) {
            shared.renew(round);
        }
    };
    std::barrier together(threadCount, renew);
    onThreads(threadCount, [&](int thread) {
        std::minstd_rand random(thread + 1);
        for (int step = 0; step < 100; ++step) {
            if (step % 5 == 0) {
                together.arrive_and_wait();
            }
            const Shared& shared = places[random() % places.size()];
            const Refusal refusal = refusalOf([&] {
                setBackend(shared.place);
                jobs[random() % std::size(jobs)](shared);
            });
            EXPECT_EQ(refusal.words, "") << shared.place;
        }
    });
}

TEST_P(Threads, ShareTheMathsLibraries) {
    if (GetParam() == AF_BACKEND_OPENCL &&
        status(GetParam()).devices[af::getDevice()].kind == AFP_DEVICE_CPU) {
        GTEST_SKIP() << "an OpenCL CPU device takes too long to compile its libraries' kernels";
    }
    onThreads(threadCount, [](int thread) {
        af::setBackend(GetParam());
        // More lengths than there are plans kept.
        const dim_t side = 64 + 8 * (thread % 8);
        for (int value = 1; value <= 4; ++value) {
            const af::array matrix = af::constant(value, side, side);
            expectAll(af::matmul(matrix, matrix), side * value * value);
            EXPECT_NEAR(af::max<double>(af::abs(af::fft(matrix))), side * value, 1e-2);
            expectAll(af::solve(af::identity(side, side) * 2, matrix), value / 2.0);
        }
    });
}

TEST_P(Threads, HandArraysOnToThreadsThatOutliveTheirMakers) {
    std::vector<af::array> sums(threadCount);
    onThreads(threadCount, [&](int thread) {
        af::setBackend(GetParam());
        sums[thread] = af::sum(upload(Reals({rows}, std::vector(rows, 1.0))) * thread);
    });
    onThreads(threadCount, [&](int thread) {
        af::setBackend(GetParam());
        expectAll(std::exchange(sums[thread], af::array()), rows * thread);
    });
}

[[noreturn]] void startAllAtOnce() {
    std::latch start(threadCount);
    onThreads(threadCount, [&](int thread) {
        start.arrive_and_wait();
        const char* const choices[] = {"auto", "cpu", "opencl,cpu", "cuda,faulty:1"};
        setBackend(choices[thread % std::size(choices)]);
        expectAll(af::constant(thread, rows), thread);
    });
    std::exit(testing::Test::HasFailure());
}

TEST(FirstUse, MayComeFromAllThreadsAtOnce) { EXPECT_CLEAN_EXIT(startAllAtOnce()); }

// A lock held around any of these calls would make this hang.
TEST(AThreadStuckInThePlugin, HoldsUpNoOther) {
    setBackend("faulty:0");
    for (const std::string_view stuckIn : {"allocate", "prepare", "launch", "copy_to_host"}) {
        Shared shared{"faulty:0"};
        shared.renew(1);
        af::deviceGC();
        std::atomic<bool> isFirst = true;
        std::latch isStuck(1);
        std::latch othersAreDone(1);
        controlsOf("faulty").beforeCall = [&](std::string_view slot) {
            if (slot == stuckIn && isFirst.exchange(false)) {
                isStuck.count_down();
                othersAreDone.wait();
            }
            return AFP_OK;
        };
        auto stuck = std::async(std::launch::async, [&] {
            setBackend(shared.place);
            jobs[0](shared);
        });
        isStuck.wait();
        for (const auto& job : jobs) {
            job(shared);
        }
        othersAreDone.count_down();
        stuck.get();
        controlsOf("faulty").beforeCall = nullptr;
    }
}

}  // namespace
}  // namespace anyfire::test
