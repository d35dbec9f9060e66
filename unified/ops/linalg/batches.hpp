// Libraries take a batch with one stride for each operand; an array's has up to three.
#pragma once

#include <array>

#include "common/dims.hpp"
#include "common/error.hpp"

namespace anyfire::ops {

/// A number for each of two inputs and their result.
using Triple = std::array<int64_t, 3>;

struct BatchRun {
    int64_t count = 1;
    Triple step{};
};

/// Dims from `first` up of a result, merged into as few evenly spaced runs as the strides allow.
class Batches {
  public:
    /// A stride is 0 along a dim that its operand repeats.
    Batches(const Dims& dims, int first, const std::array<Strides, 3>& strides);

    /// The longest run, to be handed to the library whole.
    const BatchRun& run() const { return runs_[0]; }

    /// Calls visit(offsets) with each place where that run starts.
    template <class Visit>
    void forEachStart(const Visit& visit) const {
        for (int64_t outer = 0; outer < runs_[2].count; ++outer) {
            for (int64_t inner = 0; inner < runs_[1].count; ++inner) {
                visit(offsetsAt(inner, outer));
            }
        }
    }

  private:
    Triple offsetsAt(int64_t inner, int64_t outer) const;

    std::array<BatchRun, maxDims - 1> runs_{};
};

/// `strides`, with 0 along each dim of extent 1.
Strides repeatingStrides(const Dims& dims, Strides strides);

/// `dims`, with those from `first` up replaced by what the batches of both inputs stretch to. Fails
/// with `code` if they do not.
Dims withBatchesOf(Dims dims, int first, const Dims& left, const Dims& right, af_err code);

}  // namespace anyfire::ops
