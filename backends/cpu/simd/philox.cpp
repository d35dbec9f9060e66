#include "cpu/simd/philox.hpp"

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/philox.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

// Each 32-bit word has a 64-bit lane, whose upper half is never cleared: the multiplier ignores it.
using D = ScalableTag<uint64_t>;
using V = Vec<D>;
constexpr size_t width = laneCount<D>;

// Independent calls in flight, to hide the multiplier's latency; as many as the registers hold.
constexpr size_t inFlight = HWY_TARGET == HWY_AVX2 ? 2 : 4;
constexpr size_t rounds = 10;

HWY_INLINE V multiplyLowWords(V a, uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR
    return V(uint64_t{static_cast<uint32_t>(a.raw)} * factor);
#else
    const Repartition<uint32_t, D> words;
    return MulEven(BitCast(words, a), Set(words, factor));
#endif
}

void calls(uint32_t* words, uint64_t key, const uint64_t* counters, size_t count) {
    const D d;
    const Rebind<uint32_t, D> narrow;
    V keys[rounds][2];
    for (size_t round = 0; round < rounds; ++round) {
        keys[round][0] = Set(d, key + round * 0x9E3779B9);
        keys[round][1] = Set(d, (key >> 32) + round * 0xBB67AE85);
    }
    for (size_t first = 0; first < count; first += inFlight * width) {
        V state[inFlight][4];
        for (size_t call = 0; call < inFlight; ++call) {
            state[call][0] = LoadU(d, counters + first + call * width);
            state[call][1] = ShiftRight<32>(state[call][0]);
            state[call][2] = Zero(d);
            state[call][3] = Zero(d);
        }
#pragma GCC unroll 10
        for (const auto& roundKey : keys) {
            for (auto& word : state) {
                const V left = multiplyLowWords(word[0], 0xD2511F53);
                const V right = multiplyLowWords(word[2], 0xCD9E8D57);
                word[0] = Xor3(word[1], roundKey[0], ShiftRight<32>(right));
                word[1] = right;
                word[2] = Xor3(word[3], roundKey[1], ShiftRight<32>(left));
                word[3] = left;
            }
        }
        for (size_t call = 0; call < inFlight; ++call) {
            for (size_t word = 0; word < 4; ++word) {
                StoreU(TruncateTo(narrow, state[call][word]), narrow,
                       words + word * philoxCalls + first + call * width);
            }
        }
    }
}

template <class T>
void splitWords(T* HWY_RESTRICT values, const uint32_t* HWY_RESTRICT words) {
    constexpr size_t perWord = sizeof(uint32_t) / sizeof(T);
    for (size_t value = 0; value < 4 * perWord; ++value) {
        const uint32_t* source = words + value / perWord * philoxCalls;
        const auto shift = static_cast<uint32_t>(value % perWord * 8 * sizeof(T));
        for (size_t call = 0; call < philoxCalls; ++call) {
            values[value * philoxCalls + call] = static_cast<T>(source[call] >> shift);
        }
    }
}

void joinWords(uint64_t* HWY_RESTRICT values, const uint32_t* HWY_RESTRICT words) {
    for (size_t value = 0; value < 2; ++value) {
        const uint32_t* low = words + 2 * value * philoxCalls;
        for (size_t call = 0; call < philoxCalls; ++call) {
            values[value * philoxCalls + call] = low[call] | uint64_t{low[philoxCalls + call]}
                                                                 << 32;
        }
    }
}

void block(void* values, uint64_t key, uint64_t first, size_t valueBytes) {
    alignas(64) uint64_t counters[philoxCalls];
    for (size_t call = 0; call < philoxCalls; ++call) {
        counters[call] = first + call;
    }
    alignas(64) uint32_t words[4 * philoxCalls];
    calls(valueBytes == 4 ? static_cast<uint32_t*>(values) : words, key, counters, philoxCalls);
    switch (valueBytes) {
        case 1: splitWords(static_cast<uint8_t*>(values), words); break;
        case 2: splitWords(static_cast<uint16_t*>(values), words); break;
        case 8: joinWords(static_cast<uint64_t*>(values), words); break;
        default: break;
    }
}

const PhiloxKernels& findPhilox() {
    static constexpr PhiloxKernels kernels = {block, calls};
    return kernels;
}

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

const PhiloxKernels& philoxKernels() { return ANYFIRE_DISPATCH(findPhilox)(); }

}  // namespace anyfire::cpu
#endif
