#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace anyfire {

inline constexpr int maxDims = 4;

/// No array, lazy or stored, has more elements; so sizes in bytes and indices cannot overflow.
inline constexpr int64_t maxElements = int64_t{1} << 56;

using Strides = std::array<int64_t, maxDims>;

/// The shape of a column-major array.
class Dims {
  public:
    constexpr Dims() : Dims(0) {}
    constexpr explicit Dims(int64_t d0, int64_t d1 = 1, int64_t d2 = 1, int64_t d3 = 1)
        : extents_{d0, d1, d2, d3} {}

    constexpr int64_t operator[](int dim) const { return extents_[dim]; }
    constexpr int64_t& operator[](int dim) { return extents_[dim]; }
    constexpr bool operator==(const Dims&) const = default;

    constexpr int64_t elements() const {
        return extents_[0] * extents_[1] * extents_[2] * extents_[3];
    }

    /// The product of dims [first, last).
    constexpr int64_t elements(int first, int last) const {
        int64_t product = 1;
        for (int dim = first; dim < last; ++dim) {
            product *= extents_[dim];
        }
        return product;
    }

    constexpr Dims with(int dim, int64_t extent) const {
        Dims changed = *this;
        changed[dim] = extent;
        return changed;
    }

    constexpr Strides denseStrides() const {
        return {1, elements(0, 1), elements(0, 2), elements(0, 3)};
    }

    /// At most one dim is not 1.
    bool isLine() const;

    /// ArrayFire's numdims: 0 if empty, else up to the last dim longer than 1, and at least 1.
    int rank() const;

  private:
    std::array<int64_t, maxDims> extents_;
};

/// The lowest and highest element that some strides reach, counted from the first.
struct Reach {
    int64_t lowest = 0;
    int64_t highest = 0;
};
Reach reachOf(const Dims& dims, const Strides& strides);

/// "3x4x1x1".
std::string toString(const Dims& dims);

/// Fails with AF_ERR_SIZE for a negative extent or more than maxElements.
void requireValid(const Dims& dims);

/// The shape that both stretch to; AF_ERR_SIZE unless each pair of extents is equal or holds a 1.
Dims broadcastDims(const Dims& left, const Dims& right);

}  // namespace anyfire
