// A wavelet matrix (Claude, Navarro and Ordóñez, 2015), queried level by level as it is built. Each
// level moves the keys that are low in one bit to the front, keeping their order. A range's low
// keys then lie together, and so do its high ones, and the query follows whichever hold its rank.
#include "ops/algorithm/range_select.hpp"

#include "ops/data.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// Where the keys go when the low ones move to the front.
class Partition {
  public:
    /// `isLow` is one longer than the keys.
    explicit Partition(const Array& isLow)
        : lowsBefore_(scan(AFP_SUM, cast(isLow, indexType(isLow.elements())), 0, false)) {}

    Array lowsBefore(const Array& place) const { return gatherFlat(lowsBefore_, place); }

    /// Where the first key from `place` on that is low, or else that is high, ends up.
    Array follow(const Array& place, const Array& isLow) const {
        const Array lows = lowsBefore(place);
        const Array allLows = slice(lowsBefore_, 0, {lowsBefore_.elements() - 1, 1});
        return select(isLow, lows, place - lows + allLows);
    }

  private:
    Array lowsBefore_;
};

}  // namespace

Array selectInRanges(const Array& keys, const Array& first, int64_t length, const Array& rank) {
    const int topBit = 8 * static_cast<int>(sizeOf(keys.type())) - 1;
    const Type type = indexType(keys.elements() + 1);
    const Array places = cast(position(Dims(keys.elements())), type);

    const Dims queries = broadcastDims(first.dims(), rank.dims());
    Array begin = broadcast(cast(first, type), queries);
    Array end = begin + integerConstant(length, Dims(1), type);
    Array wanted = broadcast(cast(rank, type), queries);
    Array level = flat(keys);
    for (int bit = topBit; bit >= 0; --bit) {
        const bool isSignBit = bit == topBit && !isUnsigned(keys.type());
        const Array isLow = ((widened(level) >> bit) & 1) == (isSignBit ? 1 : 0);
        const Partition partition(pad(isLow, Dims(0, 0, 0, 0), Dims(1, 0, 0, 0)));

        const Array lows = partition.lowsBefore(end) - partition.lowsBefore(begin);
        const Array isAmongLows = wanted < lows;
        begin = partition.follow(begin, isAmongLows);
        end = partition.follow(end, isAmongLows);
        wanted = select(isAmongLows, wanted, wanted - lows);
        evaluate(std::array{begin, end, wanted});

        const Array moved = allocate(level.dims(), level.type());
        scatter(moved, level.dims(), {Pick{partition.follow(places, isLow)}}, level);
        level = moved;
    }
    // The keys that are left in a range agree in every bit.
    return evaluate(gatherFlat(level, begin));
}

}  // namespace anyfire::ops
