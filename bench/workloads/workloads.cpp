#include "bench/workloads/workloads.hpp"

namespace anyfire::bench {
namespace {

using af::array;

/// Makes arrays of these shapes, uniform in [low, low + 1).
std::function<Arrays()> uniform(const std::vector<af::dim4>& shapes, float low = 0) {
    return [=] {
        Arrays made;
        for (const af::dim4& shape : shapes) {
            made.push_back(af::randu(shape) + low);
            made.back().eval();
        }
        return made;
    };
}

array neighbours(const array& a) {
    return af::shift(a, 1, 0) + af::shift(a, -1, 0) + af::shift(a, 0, 1) + af::shift(a, 0, -1);
}

array total(const array& a) { return af::sum(af::flat(a)); }

Arrays triad(const Arrays& in) { return {in[0] * in[1] + in[2]}; }

Arrays blackScholes(const Arrays& in) {
    const array& spot = in[0];
    const array& strike = in[1];
    const array& years = in[2];
    const float rate = 0.02f;
    const float volatility = 0.3f;
    const auto normal = [](const array& x) { return 0.5f + 0.5f * af::erf(x * 0.70710678f); };
    const array d1 = (af::log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) /
                     (volatility * af::sqrt(years));
    const array d2 = d1 - volatility * af::sqrt(years);
    const array discounted = strike * af::exp(-rate * years);
    return {spot * normal(d1) - discounted * normal(d2),
            discounted * normal(-d2) - spot * normal(-d1)};
}

Arrays pi(dim_t samples) {
    const array x = af::randu(samples);
    const array y = af::randu(samples);
    return {af::count(x * x + y * y < 1)};
}

Arrays distance(const Arrays& in) { return {af::sum((in[0] - in[1]) * (in[0] - in[1]))}; }

Arrays softmax(const Arrays& in) {
    const array e = af::exp(in[0] - af::max(in[0], 0));
    return {e / af::sum(e, 0)};
}

Arrays standardize(const Arrays& in) {
    const auto n = static_cast<float>(in[0].dims(1));
    const array d = in[0] - af::sum(in[0], 1) / n;
    return {d / af::sqrt(af::sum(d * d, 1) / n)};
}

Arrays heat(const Arrays& in) { return {in[0] + 0.1f * (neighbours(in[0]) - 4 * in[0])}; }

Arrays nearest(const Arrays& in) {
    const dim_t features = in[0].dims(1);
    const array d = af::moddims(in[0], in[0].dims(0), 1, features) -
                    af::moddims(in[1], 1, in[1].dims(0), features);
    array least;
    array centre;
    af::min(least, centre, af::sum(d * d, 2), 1);
    return {centre};
}

Arrays nbody(const Arrays& in) {
    const array dx = in[0].T() - in[0];
    const array dy = in[1].T() - in[1];
    const array dz = in[2].T() - in[2];
    const array r2 = dx * dx + dy * dy + dz * dz + 0.01f;
    const array w = 1.f / (r2 * af::sqrt(r2));
    return {af::sum(dx * w, 0), af::sum(dy * w, 0), af::sum(dz * w, 0)};
}

Arrays conjugateGradientStep(const Arrays& in) {
    const array& x = in[0];
    const array& r = in[1];
    const array& p = in[2];
    const array q = 4.1f * p - neighbours(p);
    const array rr = total(r * r);
    const array alpha = rr / total(p * q);
    const array next = r - alpha * q;
    return {x + alpha * p, next, next + (total(next * next) / rr) * p};
}

array sruStep(const array& state, const array& x, const array& gate, const array& weight) {
    const array f = 1.f / (1.f + af::exp(-(gate + weight * state)));
    return f * state + (1.f - f) * x;
}

Arrays sru(const Arrays& in) {
    const auto step = [&](const array& state, const Arrays& slices) {
        return sruStep(state, slices[0], slices[1], in[2]);
    };
    return {recur(step, af::constant(0, in[2].dims()), {in[0], in[1]}, 1)};
}

Arrays sruLoop(const Arrays& in) {
    array state = af::constant(0, in[2].dims());
    array out(in[0].dims());
    for (int t = 0; t < in[0].dims(1); ++t) {
        state = sruStep(state, in[0].col(t), in[1].col(t), in[2]);
        state.eval();
        out.col(t) = state;
    }
    return {out};
}

Arrays scan(const Arrays& in) { return {af::accum(in[0])}; }
Arrays sort(const Arrays& in) { return {af::sort(in[0])}; }
Arrays select(const Arrays& in) { return {in[0](in[0] > 0.5f)}; }
Arrays histogram(const Arrays& in) { return {af::histogram(in[0], 256, 0, 1)}; }
Arrays transpose(const Arrays& in) { return {in[0].T()}; }

}  // namespace

Arrays Workload::run(const Arrays& inputs) const {
    Arrays results = compute(inputs);
    if (results.size() == 1) {
        results[0].eval();
        return results;
    }
    std::vector<array*> each;
    for (array& result : results) {
        each.push_back(&result);
    }
    af::eval(static_cast<int>(each.size()), each.data());
    return results;
}

std::vector<Workload> workloads(const Sizes& sizes) {
    const af::dim4 tiny(1000);
    const af::dim4 large(sizes.elements);
    const af::dim4 columns(4096, sizes.elements / 4096);
    const af::dim4 square(sizes.side, sizes.side);
    const af::dim4 bodies(sizes.bodies);
    const af::dim4 grid(256, 256);
    const af::dim4 sequence(sizes.lanes, sizes.steps);
    const auto sruInputs = uniform({sequence, sequence, af::dim4(sizes.lanes)});
    return {
        {"tiny", uniform({tiny, tiny, tiny}), triad},
        {"triad", uniform({large, large, large}), triad},
        {"black_scholes", uniform({large, large, large}, 0.5f), blackScholes},
        {"pi", uniform({}), [=](const Arrays&) { return pi(sizes.elements); }},
        {"distance", uniform({large, large}), distance},
        {"softmax", uniform({columns}), softmax},
        {"standardize", uniform({columns}), standardize},
        {"heat", uniform({square}), heat},
        {"nearest", uniform({af::dim4(sizes.points, 16), af::dim4(64, 16)}), nearest},
        {"nbody", uniform({bodies, bodies, bodies}), nbody},
        {"cg_step", uniform({grid, grid, grid}), conjugateGradientStep},
        {"sru", sruInputs, sru},
        {"sru_loop", sruInputs, sruLoop},
        {"scan", uniform({large}), scan},
        {"sort", uniform({large}), sort},
        {"select", uniform({large}), select},
        {"histogram", uniform({large}), histogram},
        {"transpose", uniform({square}), transpose},
    };
}

}  // namespace anyfire::bench
