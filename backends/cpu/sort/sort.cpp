// Every sort is one of unsigned integers: each key's rank, with its position below it if that is
// wanted. Positions also break ties, which makes the sort stable.
#include "cpu/sort/sort.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "cpu/memory.hpp"
#include "cpu/simd/quicksort.hpp"
#include "cpu/sort/sample_sort.hpp"
#include "cpu/workers.hpp"
#include "support/failure.hpp"

namespace anyfire::cpu {
namespace {

/// Maps a key's bits to an unsigned number with the same order, and back.
template <class Bits, bool IsFloat>
class Ranking {
  public:
    static constexpr Bits all = std::numeric_limits<Bits>::max();
    static constexpr Bits sign = all - all / 2;

    Ranking(bool isSigned, bool descending)
        : flipped_((isSigned ? sign : 0) ^ (descending ? all : 0)) {}

    Bits rank(Bits key) const {
        if constexpr (IsFloat) {
            // Both zeros rank alike, and so do all NaNs.
            const Bits size = key & ~sign;
            const Bits ordered = (key & sign) != 0 ? Bits(0 - size) : size;
            key = size > infinity ? Bits(all / 2) : ordered;
        }
        return key ^ flipped_;
    }

    Bits key(Bits rank) const {
        const Bits ordered = rank ^ flipped_;
        return IsFloat && (ordered & sign) != 0 ? Bits(Bits(0 - ordered) | sign) : ordered;
    }

    /// Whether other keys have the same rank, so that key() may give back one of those.
    static bool sharesRank(Bits key) { return IsFloat && Bits((key & ~sign) - 1) >= infinity; }

    /// Whether key() would not give back this very key.
    static bool isLost(Bits key) {
        return IsFloat && (key == sign || Bits(key & ~sign) > infinity);
    }

  private:
    static constexpr int fractionBits = sizeof(Bits) == 2 ? 10 : sizeof(Bits) == 4 ? 23 : 52;
    static constexpr Bits infinity = Bits(uint64_t{all / 2} >> fractionBits << fractionBits);

    Bits flipped_;
};

template <class Bits, bool IsFloat>
class Sorter {
  public:
    Sorter(const afp_device& device, const afp_sort& request, bool isSigned)
        : device_(device),
          request_(request),
          ranking_(isSigned, request.descending != 0),
          length_(static_cast<size_t>(request.length)) {}

    void run() const {
        const bool placed = request_.positions.memory != nullptr;
        const size_t itemBytes = placed ? sizeof(uint64_t) : ranksFitOutput ? 0 : sizeof(Rank);
        constexpr size_t longColumn = 65536;
        const bool shared = length_ >= longColumn && threadCount() > 2 &&
                            2 * request_.columns <= int64_t{threadCount()};
        const size_t items = length_ * static_cast<size_t>(request_.columns);
        const Tasks tasks(request_.columns, shared ? 0 : nanosecondsToSort(items));
        const size_t workerBytes = (length_ * itemBytes + 63) / 64 * 64;
        const Scratch scratch(device_, workerBytes * tasks.workers());
        tasks.run([&](Tasks::Share& share) {
            void* room = scratch.as<std::byte>() + share.worker * workerBytes;
            while (share.next()) {
                for (int64_t index = share.first; index < share.end; ++index) {
                    if (placed) {
                        sortWithPositions(column(index), static_cast<uint64_t*>(room), shared);
                    } else {
                        sortKeys(column(index), static_cast<Rank*>(room), shared);
                    }
                }
            }
        });
    }

  private:
    using Rank = std::conditional_t<sizeof(Bits) == 8, uint64_t, uint32_t>;
    using Order = Ranking<Bits, IsFloat>;
    static constexpr bool ranksFitOutput = std::is_same_v<Rank, Bits>;

    struct Column {
        const Bits* keys;
        Bits* sorted;
        uint32_t* positions;
    };

    Column column(int64_t index) const {
        const auto at = [&]<class T>(const afp_pointer& pointer, T*) {
            T* start = static_cast<T*>(pointer.memory);
            return start == nullptr ? start : start + pointer.offset + index * request_.length;
        };
        Column made = {};
        made.keys = at(request_.keys, made.keys);
        made.sorted = at(request_.sorted_keys, made.sorted);
        made.positions = at(request_.positions, made.positions);
        return made;
    }

    template <class Item, class Make, class Finish>
    void sortItems(Item* items, bool shared, Make make, Finish finish) const {
        if (shared) {
            sampleSort<Item>(device_, {length_, make, items, finish});
        } else {
            make(items, 0, length_);
            quicksort(items, length_);
            finish(0, length_);
        }
    }

    void sortKeys(const Column& column, Rank* ranks, bool shared) const {
        if constexpr (ranksFitOutput) {
            ranks = column.sorted;
        }
        std::atomic<bool> anyLost = false;
        const auto make = [&](Rank* items, size_t first, size_t count) {
            const Order order = ranking_;
            const Bits* keys = column.keys + first;
            Bits lost = 0;
            for (size_t item = 0; item < count; ++item) {
                lost |= Order::isLost(keys[item]) ? 1 : 0;
                items[item] = order.rank(keys[item]);
            }
            if (lost != 0) {
                anyLost.store(true, std::memory_order_relaxed);
            }
        };
        sortItems(ranks, shared, make, [&](size_t first, size_t count) {
            const Order order = ranking_;
            Bits* sorted = column.sorted;
            const Rank* from = ranksFitOutput ? reinterpret_cast<const Rank*>(sorted) : ranks;
            for (size_t item = first; item < first + count; ++item) {
                sorted[item] = order.key(static_cast<Bits>(from[item]));
            }
        });
        if (anyLost) {
            restoreSharedRanks(column);
        }
    }

    /// Writes the zeros and the NaNs again as they were, in the order in which they came.
    void restoreSharedRanks(const Column& column) const {
        const auto firstLike = [&](Bits key) {
            return std::lower_bound(
                column.sorted, column.sorted + length_, key,
                [&](Bits a, Bits b) { return ranking_.rank(a) < ranking_.rank(b); });
        };
        Bits* zeros = firstLike(0);
        Bits* nans = firstLike(Order::all);
        for (size_t item = 0; item < length_; ++item) {
            if (const Bits key = column.keys[item]; Order::sharesRank(key)) {
                *(Bits(key & ~Order::sign) == 0 ? zeros : nans)++ = key;
            }
        }
    }

    void sortWithPositions(const Column& column, uint64_t* items, bool shared) const {
        const int positionBits = std::bit_width(length_ - 1);
        const uint64_t positionMask = (uint64_t{1} << positionBits) - 1;
        // A 64-bit rank leaves no room for a position, so its lowest bits are sorted afterwards.
        uint64_t lowest = 0;
        int droppedBits = 0;
        if constexpr (sizeof(Bits) == 8) {
            uint64_t highest = 0;
            lowest = Order::all;
            for (size_t item = 0; item < length_; ++item) {
                lowest = std::min(lowest, ranking_.rank(column.keys[item]));
                highest = std::max(highest, ranking_.rank(column.keys[item]));
            }
            droppedBits = std::max(0, positionBits - std::countl_zero(highest - lowest));
        }

        const auto make = [=, order = ranking_](uint64_t* made, size_t first, size_t count) {
            for (size_t item = 0; item < count; ++item) {
                const uint64_t rank = order.rank(column.keys[first + item]) - lowest;
                made[item] = rank >> droppedBits << positionBits | (first + item);
            }
        };
        const auto finish = [=, order = ranking_](size_t first, size_t count) {
            for (size_t item = first; item < first + count; ++item) {
                const auto position = static_cast<uint32_t>(items[item] & positionMask);
                const Bits key =
                    order.key(static_cast<Bits>((items[item] >> positionBits) + lowest));
                const bool known = droppedBits == 0 && !Order::sharesRank(key);
                column.positions[item] = position;
                column.sorted[item] = known ? key : column.keys[position];
            }
        };
        sortItems(items, shared, make, finish);

        for (size_t first = 0, end = 0; droppedBits > 0 && first < length_; first = end) {
            end = first + 1;
            while (end < length_ && (items[end] ^ items[first]) <= positionMask) {
                ++end;
            }
            if (end - first > 1) {
                for (size_t item = first; item < end; ++item) {
                    const uint64_t rank = ranking_.rank(column.sorted[item]) - lowest;
                    const uint64_t low = rank & ((uint64_t{1} << droppedBits) - 1);
                    items[item] = low << positionBits | column.positions[item];
                }
                quicksort(items + first, end - first);
                finish(first, end - first);
            }
        }
    }

    const afp_device& device_;
    const afp_sort& request_;
    Order ranking_;
    size_t length_;
};

}  // namespace

void sort(const afp_device& device, const afp_sort& request) {
    if (request.length <= 0 || request.columns <= 0) {
        return;
    }
    if (request.positions.memory != nullptr && request.length > int64_t{1} << 32) {
        throw support::Failure(AFP_UNSUPPORTED, "a column's positions do not fit 32 bits");
    }
    const afp_type type = request.key_type;
    switch (type) {
        case AFP_B8:
        case AFP_S8:
        case AFP_U8: Sorter<uint8_t, false>(device, request, type != AFP_U8).run(); break;
        case AFP_S16:
        case AFP_U16: Sorter<uint16_t, false>(device, request, type == AFP_S16).run(); break;
        case AFP_S32:
        case AFP_U32: Sorter<uint32_t, false>(device, request, type == AFP_S32).run(); break;
        case AFP_S64:
        case AFP_U64: Sorter<uint64_t, false>(device, request, type == AFP_S64).run(); break;
        case AFP_F16: Sorter<uint16_t, true>(device, request, true).run(); break;
        case AFP_F32: Sorter<uint32_t, true>(device, request, true).run(); break;
        case AFP_F64: Sorter<uint64_t, true>(device, request, true).run(); break;
        default: throw support::Failure(AFP_UNSUPPORTED, "only real keys can be sorted");
    }
}

}  // namespace anyfire::cpu
