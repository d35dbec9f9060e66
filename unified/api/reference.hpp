// What a handle refers to. Handles share a cell, which points to an array; lazy nodes hold that
// array itself. So a write can give the cell a copy, which every handle sees and no lazy node does.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "ops/primitives/array.hpp"
#include "ops/sparse/matrix.hpp"

namespace anyfire::api {

struct Description {
    Dims dims;
    Type type = f32;
    runtime::Device* device = nullptr;
    bool isSparse = false;
};

/// A sparse matrix, a cell's array, or a window onto the buffer of that array. Copies share the
/// cell. One Reference is used by one thread at a time; a cell, by any number.
class Reference {
  public:
    Reference() = default;
    explicit Reference(ops::Array array);
    explicit Reference(ops::SparseMatrix matrix);

    Description describe() const;
    /// Null unless it is sparse.
    const std::shared_ptr<const ops::SparseMatrix>& sparse() const { return sparse_; }

    // The rest is for dense arrays only.

    ops::Array array() const;
    /// Whether it came from indexing another.
    bool isPart() const { return window_ && window_->isPart; }
    /// Whether it began as a lazy array that is small beside the buffers that it reads.
    bool isSmallExpression() const;
    /// How many References share the cell, this one included.
    long sharers() const { return cell_.use_count(); }
    bool sharesCellWith(const Reference& other) const { return cell_ == other.cell_; }
    /// How many lazy arrays, and arrays in other cells, hold the same stored data.
    long otherReaders() const;

    /// A reference to `derived` that shares this cell, if `derived` is stored in its buffer.
    std::optional<Reference> windowOnto(const ops::Array& derived, bool isPart) const;

    /// Stores the cell's array in a buffer that nothing outside the cell reads. The cell keeps that
    /// buffer until the lock is released.
    [[nodiscard]] std::unique_lock<std::mutex> makeWritable() const;

  private:
    struct Cell;

    struct Window {
        Dims dims;
        int64_t offset = 0;  // from the first element of the cell's array
        Strides strides{};
        bool isPart = false;
        // Weak, so that it does not count as a reader. While it lives, uses share one node.
        mutable std::weak_ptr<graph::Node> node;
    };

    std::shared_ptr<Cell> cell_;
    std::optional<Window> window_;
    std::shared_ptr<const ops::SparseMatrix> sparse_;
};

}  // namespace anyfire::api
