// usage: soak SECONDS CORES BACKEND...
// Runs mixed work with changing shapes, types, threads and backends, checks each answer, and prints
// the process's memory 60 times. It pauses so as to use at most CORES cores, such as 0.1.
#include <anyfire.h>
#include <arrayfire.h>
#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <future>
#include <random>
#include <thread>
#include <vector>

namespace {

using Random = std::minstd_rand;
using Seconds = std::chrono::duration<double>;

void require(bool holds, const char* claim) {
    if (!holds) {
        throw std::runtime_error(std::string("it is not so that ") + claim);
    }
}

double total(const af::array& values) { return af::sum<double>(values); }

// Each job gets a matrix of ones.

void elementwise(const af::array& ones, Random& random) {
    const auto addend = static_cast<int>(random() % 5);
    require(total(ones * 2 + addend) == ones.elements() * (2.0 + addend), "arithmetic is right");
}

void reduce(const af::array& ones, Random& random) {
    const auto dim = static_cast<int>(random() % 2);
    require(total(af::sum(ones, dim)) == ones.elements(), "partial sums add up");
}

void scan(const af::array& ones, Random&) {
    require(af::max<double>(af::accum(ones)) == ones.dims(0), "a scan ends at its length");
}

void assign(const af::array& ones, Random&) {
    af::array changed = ones;
    changed.col(0) = 0;
    require(total(changed) == total(ones) - ones.dims(0), "only the copy is written");
}

void sortRandom(const af::array& ones, Random&) {
    const af::array values = af::randu(ones.elements());
    require(af::sort(values)(0).scalar<float>() == af::min<float>(values), "the least is first");
}

void failAndMark(const af::array& ones, Random&) {
    af_array result = nullptr;
    require(af_sum(&result, ones.get(), 7) == AF_ERR_ARG, "a bad call is refused");
    af::event done;
    done.mark();
    done.block();
}

void multiply(const af::array& ones, Random&) {
    const af::array real = ones.as(f64);
    require(af::max<double>(af::matmulNT(real, real)) == ones.dims(1), "a product is right");
}

void transform(const af::array& ones, Random&) {
    const double peak = af::max<double>(af::abs(af::fft(ones.as(f32))));
    require(std::abs(peak - ones.dims(0)) < 0.1, "a constant's spectrum is one peak");
}

using Job = void (*)(const af::array& ones, Random& random);

struct Menu {
    std::string backend;
    std::vector<Job> jobs{elementwise, reduce, scan, assign, sortRandom, failAndMark};
    std::vector<af::dtype> types{f32, s32};
};

Menu menuFor(const std::string& backend) {
    const anyfire::ScopedBackend scope(backend);
    const anyfire::Selection chosen = anyfire::selection();
    const anyfire::DeviceInfo device = anyfire::status(chosen.backend).devices.at(chosen.device);
    Menu menu{backend};
    // OpenCL on a CPU takes seconds to compile a kernel, and would do nothing else all run.
    if (chosen.backend != AF_BACKEND_OPENCL || device.kind != AFP_DEVICE_CPU) {
        menu.jobs.insert(menu.jobs.end(), {multiply, transform});
        menu.types.insert(menu.types.end(), {f64, u8, s16, u32, s64});
    }
    return menu;
}

template <class Item>
const Item& pick(const std::vector<Item>& items, Random& random) {
    return items[random() % items.size()];
}

constexpr int jobsPerTurn = 32;

void takeTurn(const std::vector<Menu>& menus, unsigned seed) {
    Random random(seed);
    for (int job = 0; job < jobsPerTurn; ++job) {
        const Menu& menu = pick(menus, random);
        anyfire::setBackend(menu.backend);
        const af::dim4 dims(200 + random() % 100, 100 + random() % 100);
        af::array ones = af::constant(1, dims, pick(menu.types, random));
        ones.eval();
        pick(menu.jobs, random)(ones, random);
    }
}

/// One turn on this thread, which lasts, and on up to three that do not. Gives the number of jobs.
long runRound(const std::vector<Menu>& menus, std::mt19937& seeds) {
    std::vector<std::future<void>> others(seeds() % 4);
    for (std::future<void>& other : others) {
        other = std::async(std::launch::async, takeTurn, menus, seeds());
    }
    takeTurn(menus, seeds());
    for (std::future<void>& other : others) {
        other.get();
    }
    return (std::ssize(others) + 1) * jobsPerTurn;
}

long entriesIn(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

void printRow(const std::vector<Menu>& menus, double seconds, long jobs) {
    constexpr double mebibyte = 1 << 20;
    size_t pooled = 0;
    for (const Menu& menu : menus) {
        const anyfire::ScopedBackend scope(menu.backend);
        size_t bytes = 0;
        af::deviceMemInfo(&bytes, nullptr, nullptr, nullptr);
        pooled += bytes;
    }
    double pages = 0;
    double residentPages = 0;
    std::ifstream("/proc/self/statm") >> pages >> residentPages;
    const struct mallinfo2 heap = mallinfo2();
    std::printf("%8.0f %10ld %12.1f %9.1f %9.1f %6ld %8ld\n", seconds, jobs,
                residentPages * getpagesize() / mebibyte, (heap.uordblks + heap.hblkhd) / mebibyte,
                pooled / mebibyte, entriesIn("/proc/self/fd"), entriesIn("/proc/self/task"));
    std::fflush(stdout);
}

void soak(double seconds, double cores, const std::vector<Menu>& menus) {
    constexpr int rows = 60;
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] { return Seconds(std::chrono::steady_clock::now() - start).count(); };
    std::mt19937 seeds(1);
    long jobs = 0;
    std::puts(" seconds       jobs resident MiB  heap MiB  pool MiB  files  threads");
    for (int row = 1; row <= rows; ++row) {
        while (elapsed() < seconds * row / rows) {
            jobs += runRound(menus, seeds);
            const double used = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
            std::this_thread::sleep_for(Seconds(std::min(used / cores, seconds) - elapsed()));
        }
        printRow(menus, elapsed(), jobs);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const double seconds = argc > 3 ? std::strtod(argv[1], nullptr) : 0;
    const double cores = argc > 3 ? std::strtod(argv[2], nullptr) : 0;
    if (!(seconds > 0 && cores > 0)) {
        std::fputs("usage: soak SECONDS CORES BACKEND...   (as in: soak 3600 0.5 cpu cuda)\n",
                   stderr);
        return 2;
    }
    try {
        std::vector<Menu> menus;
        for (int place = 3; place < argc; ++place) {
            menus.push_back(menuFor(argv[place]));
        }
        soak(seconds, cores, menus);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "soak: %s\n", error.what());
        return 1;
    }
}
