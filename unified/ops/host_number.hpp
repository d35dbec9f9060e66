#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// A real or complex number on the host.
struct HostNumber {
    double real = 0;
    double imag = 0;

    bool isZero() const { return real == 0 && imag == 0; }
};

/// Waits for the only element of an array of any type.
HostNumber fetchNumber(const Array& single);

}  // namespace anyfire::ops
