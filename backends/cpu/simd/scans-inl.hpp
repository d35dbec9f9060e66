// The scan kernels.
#if defined(ANYFIRE_CPU_SCANS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYFIRE_CPU_SCANS_INL
#undef ANYFIRE_CPU_SCANS_INL
#else
#define ANYFIRE_CPU_SCANS_INL
#endif

#include <algorithm>

#include "cpu/simd/combining-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {

template <afp_combiner Kind, class T>
class Scans {
    using C = Combining<Kind, T>;
    using D = typename C::D;
    using V = typename C::V;
    static constexpr size_t width = C::width;
    static constexpr bool isFloat = C::isFloat;
    using Lanes = RebindToSigned<D>;
    using Lane = TFromD<Lanes>;

  public:
    static void along(const ScanTile& tile) {
        T* result = static_cast<T*>(tile.result);
        const T* values = static_cast<const T*>(tile.values);
        const size_t last = tile.lanes - 1;
        T total = *static_cast<T*>(tile.totals);
        // A product that starts afresh could overflow where the running one does not.
        if (tile.restarts != nullptr || (isFloat && Kind == AFP_PRODUCT)) {
            for (size_t lane = 0; lane <= last; ++lane) {
                result[lane] = step(total, values[lane], tile, lane);
            }
        } else if (tile.exclusive) {
            result[0] = total;
            total = C::combine(inclusiveAlong(result + 1, total, values, last), values[last]);
        } else {
            total = inclusiveAlong(result, total, values, tile.lanes);
        }
        *static_cast<T*>(tile.totals) = total;
    }

    static void across(const ScanTile& given) {
        const ScanTile tile = given;
        T* result = static_cast<T*>(tile.result);
        T* totals = static_cast<T*>(tile.totals);
        const T* values = static_cast<const T*>(tile.values);
        size_t lane = 0;
        for (; lane + width <= tile.lanes; lane += width) {
            V before = LoadU(D(), totals + lane);
            if (tile.restarts != nullptr) {
                before = IfThenElse(loadTruth(D(), tile.restarts + lane), none(), before);
            }
            const V after = C::combine(before, LoadU(D(), values + lane));
            StoreU(after, D(), totals + lane);
            StoreU(tile.exclusive ? before : after, D(), result + lane);
        }
        for (; lane < tile.lanes; ++lane) {
            result[lane] = step(totals[lane], values[lane], tile, lane);
        }
    }

    static void interleaved(const ScanTile& tile) {
        T* result = static_cast<T*>(tile.result);
        T* totals = static_cast<T*>(tile.totals);
        const T* values = static_cast<const T*>(tile.values);
        const size_t rows = tile.sliceLanes;
        const size_t lastSlice = tile.lanes - rows;
        const size_t delay = tile.exclusive ? rows : 0;
        std::copy_n(totals, delay, result);
        if (rows >= width) {
            inclusiveInColumns(result + delay, totals, values, rows, tile.lanes - delay);
        } else {
            inclusiveInVectors(result + delay, totals, values, rows, tile.lanes - delay);
        }
        std::copy_n(result + lastSlice, rows, totals);
        for (size_t row = 0; row < delay; ++row) {
            totals[row] = C::combine(totals[row], values[lastSlice + row]);
        }
    }

    /// An exclusive scan is an inclusive one of the lanes before, with nothing at each row's start.
    static void wholeRows(const ScanTile& tile) {
        const size_t length = tile.sliceLanes;
        const size_t delay = tile.exclusive ? 1 : 0;
        const size_t lanes = tile.lanes - delay;
        *static_cast<T*>(tile.result) = C::identity();
        T* result = static_cast<T*>(tile.result) + delay;
        const T* values = static_cast<const T*>(tile.values);
        size_t lane = 0;
        T running = C::identity();
        if constexpr (width > 1) {
            alignas(64) Lane firstPlaces[width];
            for (size_t index = 0, place = delay; index < width; ++index, ++place) {
                place = place < length ? place : 0;
                firstPlaces[index] = static_cast<Lane>(place);
            }
            auto places = Load(Lanes(), firstPlaces);
            const auto advance = lanesOf(width % length);
            V carried = none();
            for (; lane + width <= lanes; lane += width) {
                V local = where(Lt(places, lanesOf(delay)), none(), load(values + lane));
#pragma GCC unroll 4
                for (size_t reach = 1; reach < width; reach *= 2) {
                    const V further = C::combine(shifted(local, reach), local);
                    local = where(Lt(places, lanesOf(reach)), local, further);
                }
                local = where(Gt(places, Iota(Lanes(), 0)), C::combine(carried, local), local);
                StoreU(local, D(), result + lane);
                carried = lastLane(local);
                places = Add(places, advance);
                places =
                    IfThenElse(Lt(places, lanesOf(length)), places, Sub(places, lanesOf(length)));
            }
            running = GetLane(carried);
        }
        for (size_t place = (lane + delay) % length; lane < lanes; ++lane) {
            running = place == 0 ? C::identity() : running;
            running = place < delay ? running : C::combine(running, values[lane]);
            result[lane] = running;
            place = place + 1 < length ? place + 1 : 0;
        }
    }

  private:
    static HWY_INLINE V none() { return Set(D(), C::identity()); }
    static HWY_INLINE auto lanesOf(size_t number) {
        return Set(Lanes(), static_cast<Lane>(number));
    }

    static HWY_INLINE V where(Mask<Lanes> mask, V yes, V no) {
        return IfThenElse(RebindMask(D(), mask), yes, no);
    }

    /// Without the NaNs that MIN and MAX skip.
    static HWY_INLINE V load(const T* values) {
        const V loaded = LoadU(D(), values);
        return isFloat && (Kind == AFP_MIN || Kind == AFP_MAX) ? C::combine(none(), loaded)
                                                               : loaded;
    }

    /// Each lane takes the value of the one `reach` before it, if there is one.
    static HWY_INLINE V shifted(V lanes, size_t reach) {
        const auto source = And(Sub(Iota(Lanes(), 0), lanesOf(reach)), lanesOf(width - 1));
        return IfThenElse(FirstN(D(), reach), none(),
                          TableLookupLanes(lanes, IndicesFromVec(D(), source)));
    }

    static HWY_INLINE V lastLane(V lanes) {
        return TableLookupLanes(lanes, IndicesFromVec(D(), lanesOf(width - 1)));
    }

    /// Scans `rows` interleaved rows within one vector.
    static HWY_INLINE V withinVector(V local, size_t rows) {
#pragma GCC unroll 4
        for (size_t reach = rows; reach < width; reach *= 2) {
            local = C::combine(shifted(local, reach), local);
        }
        return local;
    }

    static HWY_INLINE T step(T& total, T value, const ScanTile& tile, size_t lane) {
        const bool restarts = tile.restarts != nullptr && tile.restarts[lane] != 0;
        const T before = restarts ? C::identity() : total;
        total = C::combine(before, value);
        return tile.exclusive ? before : total;
    }

    /// The lanes are scanned from nothing and `start` joins last, which keeps long sums accurate.
    static T inclusiveAlong(T* result, T start, const T* values, size_t lanes) {
        size_t lane = 0;
        T running = C::identity();
        if constexpr (width > 1) {
            V carried = none();
            for (; lane + width <= lanes; lane += width) {
                const V local = withinVector(load(values + lane), 1);
                StoreU(C::combine(Set(D(), start), C::combine(carried, local)), D(), result + lane);
                carried = C::combine(carried, lastLane(local));
            }
            running = GetLane(carried);
        }
        for (; lane < lanes; ++lane) {
            running = C::combine(running, values[lane]);
            result[lane] = C::combine(start, running);
        }
        return C::combine(start, running);
    }

    /// For at least a vector of interleaved rows.
    static void inclusiveInColumns(T* result, const T* starts, const T* values, size_t rows,
                                   size_t lanes) {
        for (size_t next = 0; next < rows; next += width) {
            const size_t first = insideTile(next, width, rows);
            V running = LoadU(D(), starts + first);
            for (size_t lane = first; lane < lanes; lane += rows) {
                running = C::combine(running, LoadU(D(), values + lane));
                StoreU(running, D(), result + lane);
            }
        }
    }

    /// For fewer.
    static void inclusiveInVectors(T* result, const T* starts, const T* values, size_t rows,
                                   size_t lanes) {
        size_t lane = 0;
        if constexpr (width > 1) {
            alignas(64) T firstCarried[width];
            alignas(64) Lane sources[width];
            for (size_t index = 0, row = 0; index < width; ++index, ++row) {
                row = row < rows ? row : 0;
                firstCarried[index] = starts[row];
                sources[index] = static_cast<Lane>(width - rows + row);
            }
            const auto lastOfSameRow = IndicesFromVec(D(), Load(Lanes(), sources));
            V carried = Load(D(), firstCarried);
            for (; lane + width <= lanes; lane += width) {
                const V scanned = C::combine(carried, withinVector(load(values + lane), rows));
                StoreU(scanned, D(), result + lane);
                carried = TableLookupLanes(scanned, lastOfSameRow);
            }
        }
        for (; lane < lanes; ++lane) {
            result[lane] =
                C::combine(lane < rows ? starts[lane] : result[lane - rows], values[lane]);
        }
    }
};

}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
