// The heat equation on a plate whose columns are shared out among MPI ranks. Each rank then checks
// its strip against the whole plate, solved in one process.
//
//     mpirun -n 3 heat_mpi
#include <anyfire/mpi.hpp>
#include <cmath>
#include <cstdio>

namespace {

constexpr int rows = 128;
constexpr int columnsPerRank = 48;
constexpr int steps = 50;

// `left` and `right` are the columns just outside the strip. Top and bottom wrap around.
af::array step(const af::array& strip, const af::array& left, const af::array& right) {
    const af::array wide = af::join(1, left, strip, right);
    const int width = static_cast<int>(strip.dims(1));
    const af::array neighbours = af::shift(strip, 1) + af::shift(strip, -1) +
                                 wide.cols(0, width - 1) + wide.cols(2, width + 1);
    af::array next = strip + 0.2 * (neighbours - 4 * strip);
    next.eval();
    return next;
}

bool solveAndCompare(int rank, int ranks) {
    anyfire::mpi::bindToLocalDevice();
    const int before = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int after = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    const af::seq mine(rank * columnsPerRank, (rank + 1) * columnsPerRank - 1);

    af::array plate = af::randu(rows, ranks * columnsPerRank);  // the same on every rank
    af::array strip = plate(af::span, mine);
    const af::array cold = af::constant(0, rows);
    for (int i = 0; i < steps; ++i) {
        const af::array left = anyfire::mpi::exchange(strip.col(columnsPerRank - 1), after, before);
        const af::array right = anyfire::mpi::exchange(strip.col(0), before, after);
        strip = step(strip, left, right);
        plate = step(plate, cold, cold);
    }

    const af::array differing = af::count(af::flat(strip != plate(af::span, mine)));
    const unsigned mismatches = anyfire::mpi::allReduce(differing).scalar<unsigned>();
    const double heat = anyfire::mpi::allReduce(af::sum(af::flat(strip))).scalar<float>();
    if (rank == 0) {
        std::printf("%d ranks hold %.2f units of heat; %u cells differ from one process's\n", ranks,
                    heat, mismatches);
        std::printf("MPI read %s\n", anyfire::mpi::usesDeviceMemory() ? "the arrays' own memory"
                                                                      : "copies on the host");
    }
    return mismatches == 0 && std::abs(heat / af::sum<double>(plate) - 1) < 1e-5;
}

}  // namespace

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool matches = solveAndCompare(rank, ranks);
    MPI_Finalize();
    return matches ? 0 : 1;
} catch (const af::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return MPI_Abort(MPI_COMM_WORLD, 1);
}
