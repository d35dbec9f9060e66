// A program's values and stores as kernel text, at whichever points a schedule asks for. A value is
// written once for all the points in scope that it cannot tell apart.
#pragma once

#include "gpu/emit/source.hpp"
#include "gpu/plan/form.hpp"

namespace anyfire::gpu {

using Names = std::vector<std::string>;

/// `lanes` neighbouring points along `laneAxis`. Where `valid` is false it is not written.
struct Chunk {
    Chunk() { at.fill("0"); }

    /// The first point's coordinates.
    std::array<std::string, AFP_MAX_AXES> at;
    int32_t laneAxis = AFP_NONE;
    int lanes = 1;
    /// Conditions; empty where they always hold.
    std::string innerValid;
    std::string outerValid;
    /// For each lane, whether it may be read; empty where the coordinates are kept within the nest.
    Names laneValid;
    /// Its place across the strip, for Tiling::overlap.
    std::string stripPlace;
    /// Its number along the inner axes, and the thread's first chunk in the tile.
    std::string index;
    std::string tileStart;
    /// Which of the thread's chunks in the tile it is.
    int step = 0;

    std::string valid() const;
    /// As innerValid, for one lane.
    const std::string& innerValidAt(int lane) const {
        return laneValid.empty() ? innerValid : laneValid[lane];
    }
};

/// Both conditions, either of which may be empty.
std::string both(const std::string& left, const std::string& right);

/// "if (condition) ", or nothing for an empty one.
std::string onlyIf(const std::string& condition);

/// One of the kernel's numbers.
std::string number(int32_t place);

class Body {
  public:
    Body(Source& source, const Form& form);

    Source& source() const { return source_; }
    const Form& form() const { return form_; }

    std::string value(int32_t id, const Chunk& chunk, int lane);
    Names values(int32_t id, const Chunk& chunk);

    bool isKnown(int32_t id, const Chunk& chunk, int lane) const;

    /// Gives a value that the schedule has worked out itself.
    void bind(int32_t id, const Chunk& chunk, int lane, const std::string& name);

    /// The values that `roots` are computed from, in order, as far back as reductions and carries.
    std::vector<int32_t> sourcesOf(const std::vector<int32_t>& roots) const;

    /// Before a loop over the inner axes: writes those of `ids` that do not change in it.
    void hoist(const std::vector<int32_t>& ids, const std::vector<Chunk>& chunks);

    /// Writes the loads among `ids` first, so that they are all in flight together.
    void preload(const std::vector<int32_t>& ids, const std::vector<Chunk>& chunks);

    /// CUDA: asks for the plain loads among `ids` to be brought into the L2 cache.
    void prefetch(const std::vector<int32_t>& ids, const Chunk& chunk);

    bool variesAlong(int32_t id, const Axes& axes) const {
        return (varies_[id] & axes.mask()) != 0;
    }
    bool movesAlong(int32_t access, const Axes& axes) const;

    /// A pointer to the element that an access names.
    std::string address(int32_t access, const Chunk& chunk, int lane);

    /// An element's distance from where the access starts.
    std::string offset(const AccessForm& access, const Chunk& chunk, int lane);

    /// Writes one element for each lane, if the chunk is valid and `condition` holds.
    void store(int32_t access, const Chunk& chunk, const Names& lanes,
               const std::string& condition = {});

    /// Sets the chunk's coordinates along `axes` from its number among them.
    void locate(Chunk& chunk, const Axes& axes, std::string index);

  private:
    std::string keyOf(int32_t id, const Chunk& chunk, int lane) const;
    std::string compute(int32_t id, const Chunk& chunk, int lane);
    std::string load(int32_t id, const Chunk& chunk, int lane);
    std::string random(const afp_value& value, const Chunk& chunk, int lane);
    std::string coordinate(int32_t access, const Chunk& chunk, int lane);
    std::string isOwnSector(int32_t access, const Chunk& chunk);

    Source& source_;
    const Form& form_;
    std::vector<uint32_t> varies_;
};

}  // namespace anyfire::gpu
