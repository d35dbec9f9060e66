// The work of time_binding.py, called from C++.
#include <arrayfire.h>

#include <algorithm>
#include <cstdio>

namespace {

constexpr int batches = 15;

template <class Work>
double microsecondsOf(const Work& work, int calls) {
    double best = af::Inf;
    for (int batch = 0; batch < batches; ++batch) {
        const af::timer start = af::timer::start();
        for (int call = 0; call < calls; ++call) {
            work();
        }
        af::sync();
        best = std::min(best, af::timer::stop(start));
    }
    return best / calls * 1e6;
}

void timeSize(dim_t count, int calls) {
    af::array x = af::randu(count);
    af::array y = af::randu(count);
    af::eval(x, y);
    std::printf("%lld elements: map %.1f us, sum %.1f us\n", count,
                microsecondsOf([&] { (x * 2.0 + y).eval(); }, calls),
                microsecondsOf([&] { af::sum<double>(x * y); }, calls));
}

}  // namespace

int main() try {
    timeSize(1 << 10, 100);
    timeSize(1 << 24, 5);
    return 0;
} catch (const af::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
