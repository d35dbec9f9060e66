#include "cpu/simd/movement.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/movement.cpp"
#include <hwy/foreach_target.h>
// Every other Highway header comes after that one.
#include <hwy/cache_control.h>

#include "cpu/simd/traffic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

struct Wide {
    uint64_t words[2];
};

template <class T>
constexpr bool hasShuffles = (HWY_TARGET != HWY_SCALAR) && std::is_integral_v<T>;

template <class T>
HWY_INLINE void readEvery(T* HWY_RESTRICT to, const T* HWY_RESTRICT from, int64_t stride,
                          size_t lanes) {
    for (size_t lane = 0; lane < lanes; ++lane) {
        to[lane] = from[static_cast<int64_t>(lane) * stride];
    }
}

template <class T>
void read(void* tile, const void* source, int64_t stride, size_t lanes) {
    T* to = static_cast<T*>(tile);
    const T* from = static_cast<const T*>(source);
    // A stride that the compiler knows becomes vector loads and shuffles.
    switch (stride) {
        case 1: std::memcpy(to, from, lanes * sizeof(T)); break;
        case 0: readEvery(to, from, 0, lanes); break;
        case -1: readEvery(to, from, -1, lanes); break;
        case 2: readEvery(to, from, 2, lanes); break;
        case 3: readEvery(to, from, 3, lanes); break;
        default: readEvery(to, from, stride, lanes); break;
    }
}

template <class T>
void readWhere(void* tile, const void* source, int64_t stride, const uint8_t* flags, size_t lanes) {
    // Guards mark edges and parts, so they hold for long runs.
    T* to = static_cast<T*>(tile);
    for (size_t begin = 0; begin < lanes;) {
        const void* stop = std::memchr(flags + begin, 0, lanes - begin);
        const size_t end = stop != nullptr ? static_cast<const uint8_t*>(stop) - flags : lanes;
        if (end > begin) {
            const T* from = static_cast<const T*>(source) + static_cast<int64_t>(begin) * stride;
            read<T>(to + begin, from, stride, end - begin);
        }
        for (begin = end; begin < lanes && flags[begin] == 0; ++begin) {
            to[begin] = T{};
        }
    }
}

template <class T>
void write(void* target, int64_t stride, const void* tile, size_t lanes) {
    if (stride == 1) {
        std::memcpy(target, tile, lanes * sizeof(T));
        return;
    }
    T* HWY_RESTRICT to = static_cast<T*>(target);
    const T* HWY_RESTRICT from = static_cast<const T*>(tile);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < lanes; ++lane) {
        to[static_cast<int64_t>(lane) * stride] = from[lane];
    }
}

template <class T, class Index>
void gatherBy(T* to, const T* from, const Index* indices, const uint8_t* flags, size_t lanes) {
    if (flags == nullptr) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < lanes; ++lane) {
            to[lane] = from[indices[lane]];
        }
        return;
    }
    for (size_t lane = 0; lane < lanes; ++lane) {
        to[lane] = flags[lane] != 0 ? from[indices[lane]] : T{};
    }
}

template <class T>
void gather(void* tile, const void* base, const Indices& indices, size_t lanes) {
    T* to = static_cast<T*>(tile);
    const T* from = static_cast<const T*>(base);
    if (indices.wide) {
        gatherBy(to, from, static_cast<const int64_t*>(indices.data), indices.flags, lanes);
    } else {
        gatherBy(to, from, static_cast<const int32_t*>(indices.data), indices.flags, lanes);
    }
}

template <class T, class Index>
void scatterBy(T* to, const T* from, const Index* indices, const uint8_t* flags, size_t lanes) {
    if (flags == nullptr) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < lanes; ++lane) {
            to[indices[lane]] = from[lane];
        }
        return;
    }
    for (size_t lane = 0; lane < lanes; ++lane) {
        if (flags[lane] != 0) {
            to[indices[lane]] = from[lane];
        }
    }
}

template <class T>
void scatter(void* base, const Indices& indices, const void* tile, size_t lanes) {
    T* to = static_cast<T*>(base);
    const T* from = static_cast<const T*>(tile);
    if (indices.wide) {
        scatterBy(to, from, static_cast<const int64_t*>(indices.data), indices.flags, lanes);
    } else {
        scatterBy(to, from, static_cast<const int32_t*>(indices.data), indices.flags, lanes);
    }
}

template <class T>
size_t compress(void* target, const void* tile, const uint8_t* flags, size_t lanes) {
    T* to = static_cast<T*>(target);
    const T* from = static_cast<const T*>(tile);
    size_t kept = 0;
    size_t lane = 0;
    if constexpr (hasShuffles<T> && sizeof(T) >= 4) {
        const ScalableTag<T> d;
        for (; lane + Lanes(d) <= lanes; lane += Lanes(d)) {
            const auto wanted = loadTruth(d, flags + lane);
            StoreU(Compress(LoadU(d, from + lane), wanted), d, to + kept);
            kept += CountTrue(d, wanted);
        }
    }
    for (; lane < lanes; ++lane) {
        to[kept] = from[lane];
        kept += flags[lane] != 0 ? 1 : 0;
    }
    return kept;
}

#if HWY_TARGET != HWY_SCALAR
/// Fills each `Side` lanes from a place that is `gap` after the last.
template <size_t Side, class D, class T>
HWY_INLINE Vec<D> loadPieces(D d, const T* from, int64_t gap) {
    if constexpr (laneCount<D> == Side) {
        return LoadU(d, from);
    } else {
        const Half<D> half;
        const T* upper = from + gap * static_cast<int64_t>(laneCount<Half<D>> / Side);
        return Combine(d, loadPieces<Side>(half, upper, gap), loadPieces<Side>(half, from, gap));
    }
}

/// Transposes `Height` rows of `Side` columns. Each round moves one bit between the column number
/// and the row number. Zipping is the cheaper way, but stays within 16 bytes, so a wider vector
/// takes several squares at once.
template <size_t Height, size_t Side, class T>
HWY_INLINE void transposeSquares(T* to, int64_t toStride, const T* from, int64_t fromStride) {
    const FixedTag<T, Height> d;
    Vec<decltype(d)> rows[Side];
#pragma GCC unroll 16
    for (size_t row = 0; row < Side; ++row) {
        rows[row] = loadPieces<Side>(d, from + static_cast<int64_t>(row) * fromStride,
                                     fromStride * static_cast<int64_t>(Side));
    }
#pragma GCC unroll 4
    for (size_t round = 1; round < Side; round *= 2) {
        Vec<decltype(d)> next[Side];
        for (size_t row = 0; row < Side / 2; ++row) {
            if constexpr (Side * sizeof(T) == 16) {
                next[2 * row] = InterleaveLower(d, rows[row], rows[row + Side / 2]);
                next[2 * row + 1] = InterleaveUpper(d, rows[row], rows[row + Side / 2]);
            } else {
                next[row] = ConcatEven(d, rows[2 * row + 1], rows[2 * row]);
                next[row + Side / 2] = ConcatOdd(d, rows[2 * row + 1], rows[2 * row]);
            }
        }
#pragma GCC unroll 16
        for (size_t row = 0; row < Side; ++row) {
            rows[row] = next[row];
        }
    }
    for (size_t row = 0; row < Side; ++row) {
        StoreU(rows[row], d, to + static_cast<int64_t>(row) * toStride);
    }
}
#endif

template <class T, size_t Height = HWY_MAX_BYTES / sizeof(T)>
void transpose(void* target, int64_t targetStride, const void* source, int64_t sourceStride,
               size_t rows, size_t columns) {
    T* to = static_cast<T*>(target);
    const T* from = static_cast<const T*>(source);
    if constexpr (hasShuffles<T> && Height >= 2 && Height * sizeof(T) >= 16) {
        constexpr size_t side = sizeof(T) < 4 ? 16 / sizeof(T) : Height;
        if (rows < Height || columns < side) {
            transpose<T, Height / 2>(target, targetStride, source, sourceStride, rows, columns);
            return;
        }
#if HWY_TARGET != HWY_SCALAR
        for (size_t nextRow = 0; nextRow < rows; nextRow += Height) {
            const auto row = static_cast<int64_t>(insideTile(nextRow, Height, rows));
            for (size_t nextColumn = 0; nextColumn < columns; nextColumn += side) {
                const auto column = static_cast<int64_t>(insideTile(nextColumn, side, columns));
                transposeSquares<Height, side>(to + column * targetStride + row, targetStride,
                                               from + row * sourceStride + column, sourceStride);
            }
        }
#endif
    } else {
        constexpr size_t band = 32;
        for (size_t first = 0; first < rows; first += band) {
            const auto row = static_cast<int64_t>(first);
            for (int64_t column = 0; column < static_cast<int64_t>(columns); ++column) {
                read<T>(to + column * targetStride + row, from + row * sourceStride + column,
                        sourceStride, std::min(band, rows - first));
            }
        }
    }
}

/// For fewer `times` than a vector has lanes. Takes whole vectors, and says how many elements.
template <class T>
HWY_INLINE size_t repeatByShuffles(T* to, const T* from, size_t times, size_t count) {
    const ScalableTag<T> d;
    const RebindToSigned<decltype(d)> di;
    constexpr size_t width = laneCount<decltype(d)>;
    // Lane i takes element i / times, in fixed point, which is exact for numbers this small.
    constexpr int point = 16;
    const auto reciprocal = static_cast<int32_t>((size_t{1} << point) / times + 1);
    const auto firstPlaces = Mul(Iota(di, 0), Set(di, reciprocal));
    const auto advance = Set(di, reciprocal * static_cast<int32_t>(width));
    size_t done = 0;
    for (; done + width <= count; done += width) {
        const auto elements = LoadU(d, from + done);
        auto places = firstPlaces;
        for (size_t vector = 0; vector < times; ++vector, to += width) {
            StoreU(TableLookupLanes(elements, IndicesFromVec(d, ShiftRight<point>(places))), d, to);
            places = Add(places, advance);
        }
    }
    return done;
}

template <class T>
void repeat(void* tile, const void* source, size_t times, size_t lanes) {
    T* to = static_cast<T*>(tile);
    const T* from = static_cast<const T*>(source);
    size_t first = 0;
    if constexpr (hasShuffles<T>) {
        const ScalableTag<T> d;
        if constexpr (sizeof(T) >= 4) {
            if (times < Lanes(d)) {
                const size_t done = repeatByShuffles(to, from, times, lanes / times);
                from += done;
                first = done * times;
            }
        }
        // What runs over into the next stretch is overwritten by it.
        for (; first + times + Lanes(d) <= lanes; first += times) {
            const auto copies = Set(d, *from++);
            for (size_t lane = first; lane < first + times; lane += Lanes(d)) {
                StoreU(copies, d, to + lane);
            }
        }
    }
    for (; first < lanes; first += times) {
        std::fill_n(to + first, times, *from++);
    }
}

template <class T>
void count(void* tile, int64_t start, int64_t stride, const int64_t* table, size_t lanes) {
    if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
        T* HWY_RESTRICT to = static_cast<T*>(tile);
        if (table != nullptr) {
            for (size_t lane = 0; lane < lanes; ++lane) {
                to[lane] = static_cast<T>(start + table[lane]);
            }
            return;
        }
        T next = static_cast<T>(start);
        for (size_t lane = 0; lane < lanes; ++lane) {
            to[lane] = next;
            next += static_cast<T>(stride);
        }
    }
}

template <class T>
constexpr Movers moversOf = {read<T>,     readWhere<T>, write<T>,  gather<T>, scatter<T>,
                             compress<T>, transpose<T>, repeat<T>, count<T>};

const Movers& findMovers(size_t elementBytes) {
    switch (elementBytes) {
        case 1: return moversOf<uint8_t>;
        case 2: return moversOf<uint16_t>;
        case 4: return moversOf<uint32_t>;
        case 8: return moversOf<uint64_t>;
        default: return moversOf<Wide>;
    }
}

size_t countTrue(const uint8_t* flags, size_t lanes) {
    const ScalableTag<uint8_t> d;
    size_t total = 0;
    size_t lane = 0;
    for (; lane + Lanes(d) <= lanes; lane += Lanes(d)) {
        total += CountTrue(d, loadTruth(d, flags + lane));
    }
    for (; lane < lanes; ++lane) {
        total += flags[lane] != 0 ? 1 : 0;
    }
    return total;
}

void stream(void* target, const void* source, size_t bytes) {
    streamRest(static_cast<std::byte*>(target), static_cast<const std::byte*>(source), bytes, 0);
}

void finishStreaming() { hwy::FlushStream(); }

const ByteKernels& findByteKernels() {
    static constexpr ByteKernels kernels = {countTrue, stream, finishStreaming};
    return kernels;
}

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

const Movers& movers(size_t elementBytes) { return ANYFIRE_DISPATCH(findMovers)(elementBytes); }

const ByteKernels& byteKernels() { return ANYFIRE_DISPATCH(findByteKernels)(); }

}  // namespace anyfire::cpu
#endif
