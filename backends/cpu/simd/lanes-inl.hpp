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

/// The mask of lanes whose byte is not zero.
template <class D>
HWY_INLINE Mask<D> loadTruth(D d, const uint8_t* bytes) {
    const RebindToUnsigned<D> du;
    const auto narrow = LoadU(Rebind<uint8_t, D>(), bytes);
    if constexpr (sizeof(TFromD<D>) == 1) {
        return RebindMask(d, Not(Eq(narrow, Zero(du))));
    } else if constexpr (sizeof(TFromD<D>) == 8) {
        const auto wide = PromoteTo(du, PromoteTo(Rebind<uint32_t, D>(), narrow));
        return RebindMask(d, Not(Eq(wide, Zero(du))));
    } else {
        return RebindMask(d, Not(Eq(PromoteTo(du, narrow), Zero(du))));
    }
}

/// Writes a mask as bytes of 0 and 1.
template <class D>
HWY_INLINE void storeTruth(Mask<D> mask, D, uint8_t* bytes) {
    const RebindToUnsigned<D> du;
    const Rebind<uint8_t, D> narrow;
    const auto ones = IfThenElseZero(RebindMask(du, mask), Set(du, 1));
    if constexpr (sizeof(TFromD<D>) == 1) {
        StoreU(ones, narrow, bytes);
    } else {
        StoreU(TruncateTo(narrow, ones), narrow, bytes);
    }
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
