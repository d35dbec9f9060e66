// Log-gamma with its derivatives: fits a gamma distribution to each of many samples at once, by
// Newton's method on the likelihood.
#include <anyfire.h>
#include <arrayfire.h>

#include <cstdio>

namespace {

// What the fit needs to know of each column.
struct Summary {
    af::array mean;
    af::array meanLog;
};

// For each observation, with the scale at its best for this shape.
af::array logLikelihood(const Summary& data, const af::array& shape) {
    return (shape - 1) * data.meanLog - shape * (1 + af::log(data.mean / shape)) -
           af::lgamma(shape);
}

af::array fitShape(const Summary& data) {
    const af::array spread = af::log(data.mean) - data.meanLog;
    af::array shape = 0.5 / spread;
    for (int step = 0; step < 6; ++step) {
        const af::array slope = af::log(shape) - anyfire::digamma(shape) - spread;
        const af::array curvature = 1 / shape - anyfire::polygamma(1, shape);
        shape -= slope / curvature;
        shape.eval();
    }
    return shape;
}

}  // namespace

int main() try {
    // A sum of three exponential variables has a gamma distribution of shape 3.
    const af::array samples = af::sum(-af::log(1 - af::randu(20000, 32, 3)), 2);
    const Summary data{af::mean(samples, 0), af::mean(af::log(samples), 0)};
    const af::array shape = fitShape(data);
    std::printf("fitted shapes run from %.3f to %.3f; the true one is 3\n", af::min<double>(shape),
                af::max<double>(shape));

    const af::array best = logLikelihood(data, shape);
    const af::array isPeak =
        best > logLikelihood(data, shape * 1.02) && best > logLikelihood(data, shape * 0.98);
    return af::allTrue<bool>(isPeak && af::abs(shape - 3) < 0.15) ? 0 : 1;
} catch (const af::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
