// Times expressions on the CPU backend against the same work in hand-written OpenMP loops.
#include <arrayfire.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <thread>
#include <vector>

#include "bench/loops/loops.hpp"

namespace anyfire::bench {
namespace {

using af::array;
using In = const std::vector<array>&;

array triad(In in) { return in[0] * in[1] + in[2]; }

array distance(In in) { return af::sum(af::flat((in[0] - in[1]) * (in[0] - in[1]))); }

array heat(In in) {
    const array& a = in[0];
    const array around =
        af::shift(a, 1, 0) + af::shift(a, -1, 0) + af::shift(a, 0, 1) + af::shift(a, 0, -1);
    return a + 0.1F * (around - 4 * a);
}

array choose(In in) { return af::select(in[0] > in[1], in[0] - in[1], in[0] * in[1]); }

array blend(In in) { return (in[0].as(f32) * 0.25F + in[1].as(f32) * 0.75F).as(u8); }

array hash(In in) {
    array mixed = (in[0] ^ in[0] >> 16U) * 0x45D9F3BU;
    mixed = (mixed ^ mixed >> 16U) * 0x45D9F3BU;
    return mixed ^ mixed >> 16U;
}

array polynomial(In in) {
    array sum = in[0];
    for (int term = 1; term < loops::polynomialDegree; ++term) {
        sum = (sum + 1.0F / static_cast<float>(term)) * in[0];
    }
    return sum;
}

array escape(In in) {
    array x = in[0];
    array y = in[1];
    array steps = af::constant(0, x.dims());
    for (int step = 0; step < loops::escapeSteps; ++step) {
        const array nextX = x * x - y * y - in[0];
        y = 2 * x * y + in[1];
        x = nextX;
        steps += (x * x + y * y < 4).as(f32);
    }
    return steps;
}

array gravity(In in) {
    const array dx = in[0].T() - in[0];
    const array dy = in[1].T() - in[1];
    const array dz = in[2].T() - in[2];
    const array r2 = dx * dx + dy * dy + dz * dz + 0.01F;
    return af::sum(dx / (r2 * af::sqrt(r2)), 0);
}

double medianMicroseconds(const std::function<void()>& work) {
    using Clock = std::chrono::steady_clock;
    // The other side's threads spin for a while before they sleep.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::vector<double> times;
    const auto deadline = Clock::now() + std::chrono::milliseconds(40);
    while (times.size() < 7 || Clock::now() < deadline) {
        const auto start = Clock::now();
        work();
        times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

/// Prints both times, and says whether the results agree.
template <class T, class... Inputs>
bool compare(const char* name, const af::dim4& dims, array (*compute)(In),
             void (*loop)(const T*, Inputs...)) {
    constexpr size_t inputCount = sizeof...(Inputs) - 1;
    std::vector<array> inputs;
    for (size_t index = 0; index < inputCount; ++index) {
        inputs.push_back(af::randu(dims, static_cast<af::dtype>(af::dtype_traits<T>::af_type)));
        inputs.back().eval();
    }
    const double ours = medianMicroseconds([&] { compute(inputs).eval(); });

    // The loop works in the arrays' own memory, so both sides have the same kind of pages.
    const array wanted = compute(inputs);
    wanted.eval();
    const array got = af::constant(0, wanted.dims(), wanted.type());
    T* const out = got.device<T>();
    std::vector<const T*> in;
    in.reserve(inputCount);
    for (const array& input : inputs) {
        in.push_back(input.device<T>());
    }
    const double theirs = medianMicroseconds([&] {
        [&]<size_t... Index>(std::index_sequence<Index...>) {
            loop(in[Index]..., out, dims.elements());
        }
        (std::make_index_sequence<inputCount>());
    });
    got.unlock();
    for (const array& input : inputs) {
        input.unlock();
    }

    // The loops contract, and add in another order.
    const double error = af::sum<double>(af::abs(got.as(f64) - wanted.as(f64)));
    const bool agrees = error <= 1e-2 * af::sum<double>(af::abs(wanted.as(f64)));
    std::printf("%-11s %9lld %11.1f %11.1f %6.2f%s\n", name, dims.elements(), ours, theirs,
                ours / theirs, agrees ? "" : "  the results differ");
    return agrees;
}

}  // namespace

bool compareAll() {
    af::setBackend(AF_BACKEND_CPU);
    std::printf("%-11s %9s %11s %11s %6s\n", "", "elements", "AnyFire, us", "loop, us", "ratio");
    bool agree = true;
    for (const dim_t side : {5001, 1001}) {
        const af::dim4 square(side, side);
        agree &= compare("triad", square, triad, loops::triad);
        agree &= compare("distance", square, distance, loops::distance);
        agree &= compare("heat", square, heat, loops::heat);
        agree &= compare("choose", square, choose, loops::choose);
        agree &= compare("blend", square, blend, loops::blend);
        agree &= compare("hash", square, hash, loops::hash);
        agree &= compare("polynomial", square, polynomial, loops::polynomial);
        agree &= compare("escape", square, escape, loops::escape);
        agree &= compare("gravity", af::dim4(side), gravity, loops::gravity);
    }
    return agree;
}

}  // namespace anyfire::bench

int main() { return anyfire::bench::compareAll() ? 0 : 1; }
