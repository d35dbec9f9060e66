// Shows which backend was chosen and why, then runs one computation on every backend that works,
// and says what is wrong with each of the others.
#include <anyfire.h>
#include <arrayfire.h>

#include <cmath>
#include <cstdio>
#include <string>

namespace {

// One seed gives the same random numbers on every backend.
double estimatePi() {
    constexpr dim_t points = 1000000;
    af::setSeed(1);
    const af::array x = af::randu(points);
    const af::array y = af::randu(points);
    return 4 * af::count<double>(x * x + y * y < 1) / points;
}

}  // namespace

int main() try {
    const anyfire::Selection chosen = anyfire::selection();
    std::printf("Using %s: %s\n", chosen.name.c_str(), chosen.reason.c_str());
    const double pi = estimatePi();

    bool allAgree = std::abs(pi - af::Pi) < 0.01;
    for (const std::string& name : anyfire::installedBackends()) {
        const anyfire::Status status = anyfire::status(name);
        if (!status.available) {
            std::printf("%-8s%s\n", name.c_str(), status.summary.c_str());
            for (const std::string& fix : status.fixes) {
                std::printf("%-8sFix: %s\n", "", fix.c_str());
            }
            continue;
        }
        const anyfire::ScopedBackend scope(name);
        const double here = estimatePi();
        std::printf("%-8spi is about %.6f\n", name.c_str(), here);
        allAgree = allAgree && here == pi;
    }
    return allAgree ? 0 : 1;
} catch (const af::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
