#include "cpu/simd/combiners.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/combiners.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/scans-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

template <afp_combiner Kind, class T>
struct Combiner {
    using C = Combining<Kind, T>;
    using D = typename C::D;
    using V = typename C::V;
    static constexpr size_t width = C::width;
    static constexpr bool isFloat = C::isFloat;
    static constexpr size_t foldLanes = foldBytes / sizeof(T);
    static constexpr bool takesFactors = isFloat && Kind == AFP_SUM;

    static HWY_INLINE V combineAt(V total, const T* values, const T* factors, size_t lane) {
        if constexpr (takesFactors) {
            if (factors != nullptr) {
                return MulAdd(LoadU(D(), values + lane), LoadU(D(), factors + lane), total);
            }
        }
        return C::combine(total, LoadU(D(), values + lane));
    }

    static void clear(void* totals, size_t lanes) {
        for (size_t lane = 0; lane < lanes; ++lane) {
            static_cast<T*>(totals)[lane] = C::identity();
        }
    }

    static HWY_NOINLINE void merge(void* totalBytes, const void* valueBytes,
                                   const void* factorBytes, size_t lanes) {
        T* totals = static_cast<T*>(totalBytes);
        const T* values = static_cast<const T*>(valueBytes);
        const T* factors = takesFactors ? static_cast<const T*>(factorBytes) : nullptr;
        const size_t whole = lanes / width * width;
        for (size_t lane = 0; lane < whole; lane += width) {
            StoreU(combineAt(LoadU(D(), totals + lane), values, factors, lane), D(), totals + lane);
        }
        for (size_t lane = whole; lane < lanes; ++lane) {
            if constexpr (takesFactors && HWY_TARGET != HWY_SCALAR) {
                if (factors != nullptr) {
                    totals[lane] = std::fma(values[lane], factors[lane], totals[lane]);
                    continue;
                }
            }
            totals[lane] = C::combine(totals[lane], values[lane]);
        }
    }

    static HWY_NOINLINE void fold(void* totalBytes, const void* valueBytes, const void* factorBytes,
                                  size_t lanes) {
        constexpr size_t vectors = foldLanes / width;
        T* totals = static_cast<T*>(totalBytes);
        const T* values = static_cast<const T*>(valueBytes);
        const T* factors = takesFactors ? static_cast<const T*>(factorBytes) : nullptr;
        const size_t whole = width > 1 ? lanes / foldLanes * foldLanes : 0;
        if constexpr (width > 1) {
            V partial[vectors];
            for (V& vector : partial) {
                vector = Set(D(), C::identity());
            }
            for (size_t lane = 0; lane < whole; lane += foldLanes) {
                for (size_t index = 0; index < vectors; ++index) {
                    partial[index] =
                        combineAt(partial[index], values, factors, lane + index * width);
                }
            }
            for (size_t index = 0; index < vectors; ++index) {
                T* place = totals + index * width;
                StoreU(C::combine(LoadU(D(), place), partial[index]), D(), place);
            }
        }
        for (size_t lane = whole; lane < lanes; lane += foldLanes) {
            merge(totals, values + lane, factors != nullptr ? factors + lane : nullptr,
                  HWY_MIN(foldLanes, lanes - lane));
        }
    }

    template <size_t Half = foldLanes / 2>
    static void collapse(void* totalBytes) {
        T* totals = static_cast<T*>(totalBytes);
        for (size_t lane = 0; lane < Half; ++lane) {
            totals[lane] = C::combine(totals[lane], totals[lane + Half]);
        }
        if constexpr (Half > 1) {
            collapse<Half / 2>(totals);
        }
    }

    static HWY_INLINE bool replaces(T total, uint32_t position, T value) {
        if constexpr (Kind == AFP_MIN) {
            return value <= total;
        } else {
            return (value > total) | ((value == total) & (position == noPosition));
        }
    }

    static void mergeRanked(void* totalBytes, uint32_t* HWY_RESTRICT positions,
                            const void* valueBytes, const uint32_t* places, uint32_t place,
                            size_t lanes) {
        T* HWY_RESTRICT totals = static_cast<T*>(totalBytes);
        const T* HWY_RESTRICT values = static_cast<const T*>(valueBytes);
        if (places != nullptr) {
            for (size_t lane = 0; lane < lanes; ++lane) {
                const T total = totals[lane];
                const T value = values[lane];
                // One more than noPosition is zero, so that loses either way.
                const bool winsTie = Kind == AFP_MIN ? places[lane] + 1 > positions[lane] + 1
                                                     : places[lane] < positions[lane];
                const bool taken =
                    (C::combine(total, value) != total) | ((value == total) & winsTie);
                totals[lane] = taken ? value : total;
                positions[lane] = taken ? places[lane] : positions[lane];
            }
            return;
        }
        size_t lane = 0;
        if constexpr (width > 1) {
            for (; lane + width <= lanes; lane += width) {
                mergeRankedVector(totals + lane, positions + lane, LoadU(D(), values + lane),
                                  place);
            }
        }
        for (; lane < lanes; ++lane) {
            if (replaces(totals[lane], positions[lane], values[lane])) {
                totals[lane] = values[lane];
                positions[lane] = place;
            }
        }
    }

    static HWY_INLINE void mergeRankedVector(T* totals, uint32_t* positions, V value,
                                             uint32_t place) {
        const RebindToUnsigned<D> du;
        const Rebind<uint32_t, D> narrow;
        Vec<decltype(du)> position;
        if constexpr (sizeof(T) == 8) {
            position = PromoteTo(du, LoadU(narrow, positions));
        } else {
            position = LoadU(narrow, positions);
        }
        const V total = LoadU(D(), totals);
        Mask<D> taken;
        if constexpr (Kind == AFP_MIN) {
            taken = Or(Lt(value, total), Eq(value, total));
        } else {
            const auto unset = RebindMask(D(), Eq(position, Set(du, noPosition)));
            taken = Or(Gt(value, total), And(Eq(value, total), unset));
        }
        StoreU(IfThenElse(taken, value, total), D(), totals);
        position = IfThenElse(RebindMask(du, taken), Set(du, place), position);
        if constexpr (sizeof(T) == 8) {
            StoreU(TruncateTo(narrow, position), narrow, positions);
        } else {
            StoreU(position, narrow, positions);
        }
    }

    /// The last lane that holds `wanted` for MIN, the first for MAX; `lanes` if none does.
    static size_t locate(const T* values, T wanted, size_t lanes) {
        const auto laneAt = [lanes](size_t seen) {
            return Kind == AFP_MIN ? lanes - 1 - seen : seen;
        };
        size_t seen = 0;
        for (; seen + width <= lanes; seen += width) {
            const T* vector = values + (Kind == AFP_MIN ? lanes - width - seen : seen);
            if (!AllFalse(D(), Eq(LoadU(D(), vector), Set(D(), wanted)))) {
                break;
            }
        }
        for (; seen < lanes; ++seen) {
            if (values[laneAt(seen)] == wanted) {
                return laneAt(seen);
            }
        }
        return lanes;
    }

    static void foldRanked(void* totalBytes, uint32_t* position, const void* valueBytes,
                           uint32_t place, size_t lanes) {
        T& total = *static_cast<T*>(totalBytes);
        const T* values = static_cast<const T*>(valueBytes);
        alignas(64) T extremes[foldLanes];
        clear(extremes, foldLanes);
        fold(extremes, values, nullptr, lanes);
        collapse(extremes);
        if (replaces(total, *position, extremes[0])) {
            if (const size_t lane = locate(values, extremes[0], lanes); lane < lanes) {
                total = values[lane];
                *position = place + static_cast<uint32_t>(lane);
            }
        }
    }

    /// A whole vector that begins with the lanes from `lanes` to `end`.
    static HWY_INLINE const T* padded(const T* lanes, const T* end, T (&spare)[width]) {
        if (HWY_LIKELY(lanes + width <= end)) {
            return lanes;
        }
        const size_t present = std::min(static_cast<size_t>(end - lanes), width);
        std::fill(std::copy_n(lanes, present, spare), spare + width, T{});
        return spare;
    }

    /// Every lane gets the result.
    static HWY_INLINE V combineLanes(V lanes) {
        if constexpr (width > 1) {
            const RebindToSigned<D> di;
#pragma GCC unroll 4
            for (size_t reach = width / 2; reach > 0; reach /= 2) {
                const auto partner = IndicesFromVec(D(), Xor(Iota(di, 0), Set(di, reach)));
                lanes = C::combine(lanes, TableLookupLanes(lanes, partner));
            }
        }
        return lanes;
    }

    /// As locate, without branches on the data, and with 0 if no lane holds `wanted`.
    static HWY_INLINE uint32_t locateInShortRow(const T* row, const T* end, V wanted,
                                                size_t length) {
        const RebindToSigned<D> di;
        const auto limit = Set(di, length);
        auto places = Iota(di, 0);
        auto best = Zero(di);
        T spare[width];
        for (size_t lane = 0; lane < length; lane += width) {
            const auto holds =
                RebindMask(di, Eq(LoadU(D(), padded(row + lane, end, spare)), wanted));
            const auto merit = Kind == AFP_MIN ? places : Sub(limit, places);
            best = Max(best, IfThenElseZero(And(holds, Lt(places, limit)), merit));
            places = Add(places, Set(di, width));
        }
        const auto merit = static_cast<uint32_t>(GetLane(MaxOfLanes(di, best)));
        return Kind == AFP_MIN || merit == 0 ? merit : static_cast<uint32_t>(length) - merit;
    }

    static void foldRows(void* resultBytes, uint32_t* positions, const void* valueBytes,
                         const void* factorBytes, size_t length, size_t lanes) {
        T* results = static_cast<T*>(resultBytes);
        const T* values = static_cast<const T*>(valueBytes);
        const T* factors = takesFactors ? static_cast<const T*>(factorBytes) : nullptr;
        const size_t whole = (length - 1) / width * width;
        const auto inRow = FirstN(D(), length - whole);
        T spareValues[width];
        T spareFactors[width];
        for (size_t first = 0; first < lanes; first += length) {
            const size_t last = first + whole;
            V total = Set(D(), C::identity());
            for (size_t lane = first; lane < last; lane += width) {
                total = combineAt(total, values, factors, lane);
            }
            const T* lastValues = padded(values + last, values + lanes, spareValues);
            const T* lastFactors = factors != nullptr
                                       ? padded(factors + last, factors + lanes, spareFactors)
                                       : nullptr;
            total = combineLanes(
                IfThenElse(inRow, combineAt(total, lastValues, lastFactors, 0), total));
            *results++ = GetLane(total);
            if ((Kind == AFP_MIN || Kind == AFP_MAX) && positions != nullptr) {
                *positions++ = locateInShortRow(values + first, values + lanes, total, length);
            }
        }
    }

    /// What a scatter finds in memory, unlike a total, may be NaN.
    static HWY_INLINE T combineWithFound(T found, T value) {
        const bool skipped = (Kind == AFP_MIN || Kind == AFP_MAX) && found != found;
        return skipped ? value : C::combine(found, value);
    }

    static HWY_INLINE void combineAtomically(T* place, T value) {
        T found;
        __atomic_load(place, &found, __ATOMIC_RELAXED);
        T wanted = combineWithFound(found, value);
        while (!__atomic_compare_exchange(place, &found, &wanted, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED)) {
            wanted = combineWithFound(found, value);
        }
    }

    template <class Index>
    static void scatterBy(T* base, const Index* indices, const uint8_t* flags, const T* values,
                          bool shared, size_t lanes) {
        if (flags == nullptr && !shared) {
#pragma GCC unroll 4
            for (size_t lane = 0; lane < lanes; ++lane) {
                base[indices[lane]] = combineWithFound(base[indices[lane]], values[lane]);
            }
            return;
        }
        for (size_t lane = 0; lane < lanes; ++lane) {
            if (flags != nullptr && flags[lane] == 0) {
                continue;
            }
            if (shared) {
                combineAtomically(base + indices[lane], values[lane]);
            } else {
                base[indices[lane]] = combineWithFound(base[indices[lane]], values[lane]);
            }
        }
    }

    static void scatter(void* base, const Indices& indices, const void* values, bool shared,
                        size_t lanes) {
        T* to = static_cast<T*>(base);
        const T* from = static_cast<const T*>(values);
        if (indices.wide) {
            scatterBy(to, static_cast<const int64_t*>(indices.data), indices.flags, from, shared,
                      lanes);
        } else {
            scatterBy(to, static_cast<const int32_t*>(indices.data), indices.flags, from, shared,
                      lanes);
        }
    }

    static constexpr Combiners makeTable() {
        using S = Scans<Kind, T>;
        Combiners made = {.clear = clear,
                          .merge = merge,
                          .fold = fold,
                          .collapse = collapse<>,
                          .foldRows = foldRows,
                          .scanAlong = S::along,
                          .scanAcross = S::across,
                          .scanInterleaved = S::interleaved,
                          .scanWholeRows = S::wholeRows,
                          .scatter = scatter};
        if constexpr (Kind == AFP_MIN || Kind == AFP_MAX) {
            made.mergeRanked = mergeRanked;
            made.foldRanked = foldRanked;
        }
        return made;
    }
};

template <afp_combiner Kind, class T>
constexpr Combiners tableOf = Combiner<Kind, T>::makeTable();

template <afp_combiner Kind>
const Combiners* findForType(afp_type type) {
    // Sums and products wrap, so a sign makes no difference to their bits.
    constexpr bool ordered = Kind == AFP_MIN || Kind == AFP_MAX;
    switch (type) {
        case AFP_S32: return &tableOf<Kind, std::conditional_t<ordered, int32_t, uint32_t>>;
        case AFP_U32: return &tableOf<Kind, uint32_t>;
        case AFP_S64: return &tableOf<Kind, std::conditional_t<ordered, int64_t, uint64_t>>;
        case AFP_U64: return &tableOf<Kind, uint64_t>;
        case AFP_F32: return &tableOf<Kind, float>;
        case AFP_F64: return &tableOf<Kind, double>;
        default: return nullptr;
    }
}

const Combiners* findCombiners(afp_combiner combiner, afp_type type) {
    switch (combiner) {
        case AFP_SUM: return findForType<AFP_SUM>(type);
        case AFP_PRODUCT: return findForType<AFP_PRODUCT>(type);
        case AFP_MIN: return findForType<AFP_MIN>(type);
        case AFP_MAX: return findForType<AFP_MAX>(type);
        default: return nullptr;
    }
}

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

const Combiners* combiners(afp_combiner combiner, afp_type type) {
    return ANYFIRE_DISPATCH(findCombiners)(combiner, type);
}

}  // namespace anyfire::cpu
#endif
