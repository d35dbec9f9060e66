// Expressions written out as OpenMP loops. Each has `n` elements in every argument.
#pragma once

#include <cstdint>

namespace anyfire::bench::loops {

void triad(const float* a, const float* b, const float* c, float* out, int64_t n);
void distance(const float* a, const float* b, float* out, int64_t n);
/// On a periodic square of n elements.
void heat(const float* a, float* out, int64_t n);
void choose(const double* a, const double* b, double* out, int64_t n);
void blend(const uint8_t* a, const uint8_t* b, uint8_t* out, int64_t n);
void hash(const uint32_t* a, uint32_t* out, int64_t n);

inline constexpr int polynomialDegree = 24;
void polynomial(const float* a, float* out, int64_t n);

inline constexpr int escapeSteps = 8;
void escape(const float* re, const float* im, float* out, int64_t n);

/// The force along x on each of n bodies.
void gravity(const float* x, const float* y, const float* z, float* out, int64_t n);

}  // namespace anyfire::bench::loops
