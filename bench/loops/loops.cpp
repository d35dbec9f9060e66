#include "bench/loops/loops.hpp"

#include <cmath>

namespace anyfire::bench::loops {

void triad(const float* a, const float* b, const float* c, float* out, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; ++i) {
        out[i] = a[i] * b[i] + c[i];
    }
}

void distance(const float* a, const float* b, float* out, int64_t n) {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; ++i) {
        total += (a[i] - b[i]) * (a[i] - b[i]);
    }
    *out = total;
}

void heat(const float* a, float* out, int64_t n) {
    const int64_t side = std::llround(std::sqrt(n));
#pragma omp parallel for
    for (int64_t column = 0; column < side; ++column) {
        const float* here = a + column * side;
        const float* before = a + (column + side - 1) % side * side;
        const float* after = a + (column + 1) % side * side;
        const auto step = [=](int64_t i, float above, float below) {
            const float around = above + below + before[i] + after[i];
            out[column * side + i] = here[i] + 0.1F * (around - 4 * here[i]);
        };
        step(0, here[side - 1], here[1]);
#pragma omp simd
        for (int64_t i = 1; i < side - 1; ++i) {
            step(i, here[i - 1], here[i + 1]);
        }
        step(side - 1, here[side - 2], here[0]);
    }
}

void choose(const double* a, const double* b, double* out, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; ++i) {
        out[i] = a[i] > b[i] ? a[i] - b[i] : a[i] * b[i];
    }
}

void blend(const uint8_t* a, const uint8_t* b, uint8_t* out, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; ++i) {
        out[i] = static_cast<uint8_t>(static_cast<float>(a[i]) * 0.25F +
                                      static_cast<float>(b[i]) * 0.75F);
    }
}

void hash(const uint32_t* a, uint32_t* out, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; ++i) {
        uint32_t mixed = (a[i] ^ a[i] >> 16) * 0x45D9F3BU;
        mixed = (mixed ^ mixed >> 16) * 0x45D9F3BU;
        out[i] = mixed ^ mixed >> 16;
    }
}

void polynomial(const float* a, float* out, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; ++i) {
        float sum = a[i];
#pragma GCC unroll 32
        for (int term = 1; term < polynomialDegree; ++term) {
            sum = (sum + 1.0F / static_cast<float>(term)) * a[i];
        }
        out[i] = sum;
    }
}

void escape(const float* re, const float* im, float* out, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; ++i) {
        float x = re[i];
        float y = im[i];
        float steps = 0;
#pragma GCC unroll 32
        for (int step = 0; step < escapeSteps; ++step) {
            const float nextX = x * x - y * y - re[i];
            y = 2 * x * y + im[i];
            x = nextX;
            steps += x * x + y * y < 4 ? 1.0F : 0.0F;
        }
        out[i] = steps;
    }
}

void gravity(const float* x, const float* y, const float* z, float* out, int64_t n) {
#pragma omp parallel for
    for (int64_t body = 0; body < n; ++body) {
        float force = 0;
#pragma omp simd reduction(+ : force)
        for (int64_t other = 0; other < n; ++other) {
            const float dx = x[body] - x[other];
            const float dy = y[body] - y[other];
            const float dz = z[body] - z[other];
            const float r2 = dx * dx + dy * dy + dz * dz + 0.01F;
            force += dx / (r2 * std::sqrt(r2));
        }
        out[body] = force;
    }
}

}  // namespace anyfire::bench::loops
