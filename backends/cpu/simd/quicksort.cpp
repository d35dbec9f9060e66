// Highway's vqsort, from its headers: its library takes half our start-up time to load, and makes a
// system call for each sort.
#include "cpu/simd/quicksort.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/quicksort.cpp"
#include <hwy/foreach_target.h>
// Every other Highway header comes after that one.
#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void sortKeys(T* keys, size_t count) {
#if HWY_TARGET == HWY_SCALAR
    std::sort(keys, keys + count);
#else
    const detail::SharedTraits<detail::TraitsLane<detail::OrderAscending<T> > > traits;
    // Only vectors of unknown length need the buffer, but later versions always use it.
    alignas(64) T buffer[8192 / sizeof(T)];
    Sort(SortTag<T>(), traits, keys, count, buffer);
#endif
}

void sortNarrow(uint32_t* keys, size_t count) { sortKeys(keys, count); }

void sortWide(uint64_t* keys, size_t count) { sortKeys(keys, count); }

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

void quicksort(uint32_t* keys, size_t count) { ANYFIRE_DISPATCH(sortNarrow)(keys, count); }

void quicksort(uint64_t* keys, size_t count) { ANYFIRE_DISPATCH(sortWide)(keys, count); }

}  // namespace anyfire::cpu

#if HWY_MAJOR == 1 && HWY_MINOR == 0 && HWY_PATCH < 5
// The one thing that these versions' headers take from the library: a seed for choosing pivots.
// An unlucky one costs little, since vqsort falls back to heapsort.
void hwy::Sorter::Fill24Bytes(const void* keys, size_t count, void* seed) {
    constexpr uint64_t mixer = 0x9E3779B97F4A7C15;
    const uint64_t words[] = {reinterpret_cast<uintptr_t>(keys) * mixer, count * mixer,
                              reinterpret_cast<uintptr_t>(seed) * mixer};
    std::memcpy(seed, words, sizeof(words));
}
#endif
#endif
