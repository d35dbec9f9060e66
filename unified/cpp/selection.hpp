#pragma once

#include <af/array.h>

#include <array>
#include <memory>

#include "cpp/scalar.hpp"

namespace anyfire::cpp {

// A part of an array, named but not yet read. It holds no handle to the array, since a second
// handle would make every write copy the buffer.
class Selection {
  public:
    using Indices = std::array<af::index, AF_MAX_DIMS>;

    // If `linear`, the first index walks the elements in storage order and the rest are unused.
    Selection(af::array& root, Indices indices, bool linear);
    // A part of a part, as in a.rows(1, 2).col(0).
    Selection(const Selection& outer, Indices indices);

    af::array& root() const { return *root_; }

    // Inside gfor, values carry the loop in dimension 3, whichever dimension it indexes.
    af::array read() const;
    void write(const af::array& values) const;
    void fill(const Scalar& value) const;

  private:
    enum class Fit { Exact, Broadcast };

    // Runs `change` on the array that the indices apply to, and stores that back if it is a part.
    template <typename Change>
    void modify(Change change) const;

    // Whether `inner` narrows only dimensions that this leaves whole.
    bool leavesRoomFor(const Indices& inner) const;
    std::array<af_index_t, AF_MAX_DIMS> rawIndices() const;
    int indexCount() const { return linear_ ? 1 : AF_MAX_DIMS; }
    // The dimension that gfor's variable indexes, or -1.
    int loopDim() const;
    void assign(af::array& parent, const af::array& values, Fit fit) const;
    void assignInLoop(af::array& parent, const af::array& values, int dim) const;

    af::array* root_;
    std::shared_ptr<const Selection> outer_;
    Indices indices_;
    bool linear_ = false;
};

}  // namespace anyfire::cpp
