// Causal linear attention, in memory linear in the length of the sequence.
//
// Output t is a weighted mean of the values at steps s <= t, with weights phi(k[s]) . phi(q[t]).
// Written directly, that needs a steps x steps matrix. Here the sequence is cut into chunks: a step
// meets its own chunk through a small masked matrix, and all earlier ones through a running sum.
#include <arrayfire.h>

#include <cstdio>

namespace {

constexpr dim_t chunkLength = 64;

af::array phi(const af::array& x) { return af::select(x > 0, x + 1, af::exp(x)); }

// A row of ones under the values makes the same products sum the weights.
af::array withOnes(const af::array& v) { return af::join(0, v, af::constant(1, 1, v.dims(1))); }

af::array normalised(const af::array& sums) {
    const int last = static_cast<int>(sums.dims(0)) - 1;
    return sums.rows(0, last - 1) / sums.row(last);
}

// From features x steps to features x chunkLength x chunks, with zeros after the last step.
af::array inChunks(const af::array& x) {
    const dim_t chunks = (x.dims(1) + chunkLength - 1) / chunkLength;
    const af::dim4 after(0, chunks * chunkLength - x.dims(1), 0, 0);
    return af::moddims(af::pad(x, af::dim4(0, 0, 0, 0), after, AF_PAD_ZERO), x.dims(0), chunkLength,
                       chunks);
}

// Each argument is features x steps.
af::array attention(const af::array& queries, const af::array& keys, const af::array& values) {
    const af::array q = inChunks(phi(queries));
    const af::array k = inChunks(phi(keys));
    const af::array v = inChunks(withOnes(values));
    const af::array history = af::scan(af::matmulNT(v, k), 2, AF_BINARY_ADD, false);
    const af::array sums = af::matmul(history, q) + af::matmul(v, af::upper(af::matmulTN(k, q)));
    const af::array steps = af::moddims(sums, sums.dims(0), sums.elements() / sums.dims(0));
    return normalised(steps.cols(0, static_cast<int>(queries.dims(1)) - 1));
}

af::array quadraticAttention(const af::array& q, const af::array& k, const af::array& v) {
    return normalised(af::matmul(withOnes(v), af::upper(af::matmulTN(phi(k), phi(q)))));
}

}  // namespace

int main() try {
    constexpr dim_t features = 16;
    constexpr dim_t steps = 50000;  // whose full matrix would take 10 GB
    const af::array q = af::randn(features, steps);
    const af::array k = af::randn(features, steps);
    const af::array v = af::randn(features, steps);
    const af::array out = attention(q, k, v);

    // It is causal, so its start is the attention of the sequence's start.
    const auto start = [](const af::array& x) -> af::array { return x.cols(0, 499); };
    const af::array error = af::abs(start(out) - quadraticAttention(start(q), start(k), start(v)));
    std::printf("%lld steps; the first 500 differ from the definition by at most %.1e\n", steps,
                af::max<double>(error));
    return af::allTrue<bool>(error < 1e-4) ? 0 : 1;
} catch (const af::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
