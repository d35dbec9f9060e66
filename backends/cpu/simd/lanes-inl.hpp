// What the vector kernels share. Like every -inl file, it is compiled once for each target.
#if defined(ANYFIRE_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYFIRE_CPU_LANES_INL
#undef ANYFIRE_CPU_LANES_INL
#else
#define ANYFIRE_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "cpu/simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {

using namespace hwy::HWY_NAMESPACE;

template <class D>
inline constexpr size_t laneCount = MaxLanes(D());

/// Where the vector that would begin at `lane` does begin, so that it ends inside the tile.
inline size_t insideTile(size_t lane, size_t width, size_t lanes) {
    const size_t last = lanes > width ? lanes - width : 0;
    return lane < last ? lane : last;
}

/// Reads an operand without a branch: a uniform one is a single vector, read again and again.
template <class T, size_t Width>
class Reader {
  public:
    HWY_INLINE explicit Reader(const Operand& operand)
        : data_(static_cast<const T*>(operand.data)), mask_(operand.uniform ? 0 : ~size_t{0}) {
        if (operand.uniform) {
            const T value = *data_;
            for (T& lane : copies_) {
                lane = value;
            }
            data_ = copies_;
        }
    }
    Reader(const Reader&) = delete;

    HWY_INLINE const T* at(size_t lane) const { return data_ + (lane & mask_); }

  private:
    const T* data_;
    size_t mask_;
    alignas(64) T copies_[Width];
};

/// Loads unsigned integers, zero-extended to the lanes of `d`.
template <class D, class Stored>
HWY_INLINE Vec<D> loadWidened(D d, const Stored* from) {
    const auto narrow = LoadU(Rebind<Stored, D>(), from);
    if constexpr (sizeof(Stored) == sizeof(TFromD<D>)) {
        return narrow;
    } else if constexpr (sizeof(TFromD<D>) == 8 && sizeof(Stored) < 4) {
        return PromoteTo(d, PromoteTo(Rebind<uint32_t, D>(), narrow));
    } else {
        return PromoteTo(d, narrow);
    }
}

/// Stores the low bytes of each unsigned lane.
template <class D, class Stored>
HWY_INLINE void storeNarrowed(Vec<D> lanes, D d, Stored* to) {
    if constexpr (sizeof(Stored) == sizeof(TFromD<D>)) {
        StoreU(lanes, d, to);
    } else {
        StoreU(TruncateTo(Rebind<Stored, D>(), lanes), Rebind<Stored, D>(), to);
    }
}

/// The mask of lanes whose byte is not zero.
template <class D>
HWY_INLINE Mask<D> loadTruth(D d, const uint8_t* bytes) {
    const RebindToUnsigned<D> du;
    return RebindMask(d, Not(Eq(loadWidened(du, bytes), Zero(du))));
}

/// Writes a mask as bytes of 0 and 1.
template <class D>
HWY_INLINE void storeTruth(Mask<D> mask, D, uint8_t* bytes) {
    const RebindToUnsigned<D> du;
    storeNarrowed(IfThenElseZero(RebindMask(du, mask), Set(du, 1)), du, bytes);
}

/// Applies a scalar function, for what has no vector form or what the compiler vectorises itself.
template <class V, class Function>
HWY_INLINE V eachLane(V a, V b, Function function) {
    const DFromV<V> d;
    TFromV<V> left[laneCount<DFromV<V>>];
    TFromV<V> right[laneCount<DFromV<V>>];
    StoreU(a, d, left);
    StoreU(b, d, right);
#pragma GCC unroll 1
    for (size_t lane = 0; lane < laneCount<DFromV<V>>; ++lane) {
        left[lane] = function(left[lane], right[lane]);
    }
    return LoadU(d, left);
}

}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
