#pragma once

#include "ops/random/engine.hpp"

namespace anyfire::ops {

/// Floats lie in [0, 1), and integers cover their type.
Array randomUniform(RandomEngine& engine, const Dims& dims, Type type);

/// Floating types only. Each part of a complex value has variance 1.
Array randomNormal(RandomEngine& engine, const Dims& dims, Type type);

}  // namespace anyfire::ops
