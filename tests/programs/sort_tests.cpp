// afp_plugin::sort, against a stable sort of the keys' exact values.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "system/text.hpp"
#include "tests/programs/device.hpp"
#include "tests/programs/suites.hpp"

namespace anyfire::programs {
namespace {

struct Shape {
    int64_t length;
    int64_t columns;
};

Buffer makeBuffer(afp_type type, int64_t elements) {
    constexpr int64_t margin = 3;
    const auto bytes = static_cast<size_t>(elements + 2 * margin) * afp_size_of(type);
    return {type, margin, std::vector<unsigned char>(bytes, 0x5A)};
}

/// Any bits, ties, near neighbours, and for floats both zeros and NaNs with payloads.
Element awkwardKey(afp_type type, Dice& dice) {
    const uint64_t sign = dice.bits() << (8 * afp_size_of(type) - 1);
    switch (type == AFP_B8 ? -1 : dice.below(6)) {
        case -1: return {dice.bits() % 2};
        case 0: return wrap(type, sign);
        case 1: return wrap(type, elementOf(type, NAN).bits | sign | dice.bits() % 64);
        case 2: return elementOf(type, dice.oneIn(2) ? INFINITY : -INFINITY);
        case 3: return wrap(type, elementOf(type, 3).bits + dice.bits() % 100);
        default: return wrap(type, dice.bits());
    }
}

/// From the keys in the first buffer, fills in the sorted keys and their positions.
void sortOnHost(std::vector<Buffer>& buffers, Shape shape, bool descending) {
    for (int64_t first = 0; first < shape.length * shape.columns; first += shape.length) {
        std::vector<long double> numbers;
        for (int64_t index = 0; index < shape.length; ++index) {
            const long double number = numberOf(buffers[0].type, buffers[0].get(first + index));
            // Beyond every double: NaN ranks above infinity.
            numbers.push_back(std::isnan(number) ? 2e400L : std::clamp(number, -1e400L, 1e400L));
        }
        std::vector<uint32_t> order(numbers.size());
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.data(), order.data() + order.size(),
                         [descending, keys = numbers.data()](uint32_t a, uint32_t b) {
                             return descending ? keys[b] < keys[a] : keys[a] < keys[b];
                         });
        for (int64_t index = 0; index < shape.length; ++index) {
            buffers[1].set(first + index, buffers[0].get(first + order[index]));
            buffers[2].set(first + index, {order[index]});
        }
    }
}

void checkSort(afp_type type, Shape shape, bool descending, bool awkward) {
    SCOPED_TRACE(
        text("{} x {}, {}", shape.length, shape.columns, descending ? "descending" : "ascending"));
    const int64_t keys = shape.length * shape.columns;
    std::vector<Buffer> blank = {makeBuffer(type, keys), makeBuffer(type, keys),
                                 makeBuffer(AFP_U32, keys)};
    Dice dice(static_cast<uint64_t>(keys));
    for (int64_t index = 0; index < keys; ++index) {
        blank[0].set(index,
                     awkward ? awkwardKey(type, dice) : elementOf(type, dice.between(0, 100)));
    }
    std::vector<Buffer> wanted = blank;
    sortOnHost(wanted, shape, descending);

    for (const bool withPositions : {false, true}) {
        DeviceBuffers buffers(blank);
        const std::vector<afp_pointer>& at = buffers.pointers();
        const afp_sort request = {type,
                                  descending,
                                  shape.length,
                                  shape.columns,
                                  at[0],
                                  at[1],
                                  withPositions ? at[2] : afp_pointer{}};
        check(plugin().sort(device(), &request));
        const std::vector<Buffer>& got = buffers.download();
        EXPECT_TRUE(got[0].bytes == wanted[0].bytes) << "the input changed";
        EXPECT_TRUE(got[1].bytes == wanted[1].bytes)
            << "wrong keys; with positions: " << withPositions;
        EXPECT_TRUE(got[2].bytes == (withPositions ? wanted : blank)[2].bytes) << "wrong positions";
    }
}

void checkType(afp_type type) {
    if (plugin().sort == nullptr) {
        GTEST_SKIP() << "the plugin has no sort, as it may";
    }
    bool descending = type % 2 == 0;
    for (const Shape shape : {Shape{1, 3}, {5, 301}, {100, 37}, {5003, 2}, {70001, 1}}) {
        checkSort(type, shape, descending, true);
        descending = !descending;
    }
    if (afp_size_of(type) >= 4) {
        checkSort(type, {66001, 1}, descending, false);
    }
}

}  // namespace

void addSortTests() {
    for (int number = 0; number < AFP_TYPE_COUNT; ++number) {
        if (const auto type = static_cast<afp_type>(number); !isComplex(type)) {
            addTest("Sort", nameOf(type), [type] { checkType(type); });
        }
    }
}

}  // namespace anyfire::programs
