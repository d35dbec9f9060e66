#include <anyfire/mpi.hpp>

#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {
namespace {

int rank = 0;
int ranks = 0;

class World : public testing::Environment {
    void SetUp() override {
        int level = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
    void TearDown() override { MPI_Finalize(); }
};

const auto* const world = testing::AddGlobalTestEnvironment(new World);

BACKEND_SUITE(Mpi);

Reals valuesOf(int owner) { return seededIntegers({5, 3}, owner, 0, 9); }

TEST_P(Mpi, RanksTakeTheDevicesInTurn) {
    EXPECT_EQ(mpi::bindToLocalDevice(), rank % af::getDeviceCount());
    EXPECT_EQ(af::getDevice(), rank % af::getDeviceCount());
}

TEST_P(Mpi, AskingAboutDeviceMemoryKeepsTheThreadLevel) {
    int before = 0;
    int after = 0;
    MPI_Query_thread(&before);
    EXPECT_FALSE(mpi::detail::isSwitchedOn("no_such_variable"));
    if (GetParam() != AF_BACKEND_CUDA) {
        EXPECT_EQ(mpi::usesDeviceMemory(), GetParam() == AF_BACKEND_CPU);
    }
    MPI_Query_thread(&after);
    EXPECT_EQ(after, before);
}

// Long enough that MPI leaves its short-message path, and that the device is still at work.
TEST_P(Mpi, LongArraysArriveWhole) {
    constexpr int count = 1 << 22;
    const af::array places = af::range(count, 1, 1, 1, -1, s32);
    const int previous = (rank + ranks - 1) % ranks;
    const af::array got = mpi::exchange(places + rank, (rank + 1) % ranks, previous);
    EXPECT_EQ(af::count<unsigned>(got != places + previous), 0u);
    EXPECT_EQ(af::count<unsigned>(mpi::allReduce(got, MPI_MAX) != places + (ranks - 1)), 0u);
}

TEST_P(Mpi, AllReduceLeavesItsArgumentAlone) {
    const Reals total = tabulate({5, 3}, [](const Point& point) {
        double sum = 0;
        for (int owner = 0; owner < ranks; ++owner) {
            sum += valuesOf(owner)[point];
        }
        return sum;
    });
    for (const af::dtype type : {f32, f64, f16, s8, u8, s16, u16, s32, u32, s64, u64}) {
        const af::array mine = upload(valuesOf(rank), type);
        const af::array sum = mpi::allReduce(mine);
        EXPECT_EQ(sum.type(), type);
        EXPECT_TRUE(matches(sum, total)) << type;
        EXPECT_TRUE(matches(mine, valuesOf(rank))) << type;
        EXPECT_FALSE(sum.isLocked());
    }
}

TEST_P(Mpi, ComplexArraysAreOnlySummed) {
    const af::array one = upload(Complexes(1, {{1, -2}}));
    EXPECT_TRUE(matches(mpi::allReduce(one), Complexes(1, {Complex(1, -2) * double(ranks)})));
    EXPECT_EQ(errorOf([&] { mpi::allReduce(one, MPI_PROD); }), AF_ERR_TYPE);
}

TEST_P(Mpi, ExchangePassesViewsAlongAChain) {
    const int next = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    const int previous = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const Reals expected = tabulate({1, 3}, [](const Point& point) {
        return rank > 0 ? valuesOf(rank - 1)[{2, point[1]}] : 0;
    });
    EXPECT_TRUE(matches(mpi::exchange(upload(valuesOf(rank)).row(2), next, previous), expected));
    EXPECT_TRUE(mpi::exchange(af::array(), next, previous).isempty());
}

TEST_P(Mpi, ExchangeRefusesAShortMessage) {
    const int next = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    const int previous = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    EXPECT_EQ(errorOf([&] { mpi::exchange(upload(Reals(rank + 1)), next, previous); }),
              rank > 0 ? AF_ERR_SIZE : AF_SUCCESS);
}

}  // namespace
}  // namespace anyfire::test
