// Which chunks a thread takes. Making one declares, in the kernel:
//   along, across   the thread's place in its group, along the inner and the outer axes
//   outerGroup      which rows the group has;  split  which segment of them
//   begin, end      that segment, in chunks
#pragma once

#include "gpu/emit/body.hpp"

namespace anyfire::gpu {

struct Confined {
    std::string place;
    std::string wasWithin;
};

/// The nearest place from 0 to `last`, where a thread that has no work of its own can read.
Confined confine(Source& source, const std::string& place, const std::string& last,
                 bool mayBeNegative);

class Tiles {
  public:
    explicit Tiles(Body& body);

    /// The thread's rows: one chunk for each of Tiling::block.
    const std::vector<Chunk>& rows() const { return rows_; }

    /// The thread's chunks of one row, from `start` and `distance` apart. The first `certain` of
    /// them are known to lie before `end`.
    std::vector<Chunk> chunks(const Chunk& row, const std::string& start, int distance,
                              int certain);

    /// The thread's chunks of a row when the segment is one tile.
    std::vector<Chunk> residentChunks(const Chunk& row);

    /// Opens a loop in which the thread takes its share of each tile, from `at` on.
    void openLoop();

  private:
    std::string hasRoom(const std::string& start, const std::string& end, int distance);
    void placeRagged(Chunk& chunk, int chunksAhead);

    Body& body_;
    Source& source_;
    const Tiling& tiling_;
    std::vector<Chunk> rows_;
};

}  // namespace anyfire::gpu
