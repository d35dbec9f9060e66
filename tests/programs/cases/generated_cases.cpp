// Seeded random programs. They use only operations whose results are exact, in any order.
#include <algorithm>
#include <numeric>

#include "system/text.hpp"
#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {
namespace {

const std::vector<afp_type> numberTypes = {AFP_F32, AFP_F32, AFP_F32, AFP_F64,
                                           AFP_S32, AFP_U32, AFP_S64};

enum class Kind { Stores, Reductions, Stages, Scan, Compaction, Scatter, Recurrence };

Case randomNest(Dice& dice, Kind kind) {
    constexpr int64_t mostPoints = 30000;
    const std::vector<int64_t> lengths = {2,   3,   4,   7,   16,   17,   33,   64,
                                          100, 129, 256, 300, 1024, 1100, 5000, 14000};
    std::vector<int64_t> extents;
    int64_t points = 1;
    for (int64_t tries = 1 + dice.below(6); tries > 0; --tries) {
        if (const int64_t length = dice.among(lengths); points * length <= mostPoints) {
            extents.push_back(length);
            points *= length;
        }
    }
    const auto axes = static_cast<int>(extents.size());
    if (kind == Kind::Stores || kind == Kind::Scatter) {
        return Case(extents);
    }
    if (kind == Kind::Compaction) {
        return Case(extents, 0, axes);
    }
    const auto begin = static_cast<int>(dice.below(axes));
    return Case(extents, begin,
                begin + 1 + (dice.oneIn(3) ? static_cast<int>(dice.below(axes - begin)) : 0));
}

/// Grows each value from its sink downwards, so that none is dead.
class Generator {
  public:
    explicit Generator(uint64_t seed)
        : dice_(seed), kind_(static_cast<Kind>(seed % 7)), test_(randomNest(dice_, kind_)) {}

    Case generate() {
        const afp_type type = dice_.among(numberTypes);
        switch (kind_) {
            case Kind::Scan: addScan(type); break;
            case Kind::Scatter: addScatter(type); break;
            case Kind::Recurrence: addRecurrence(type); break;
            case Kind::Compaction: {
                const int kept = value(type, 3);
                test_.compact(kept, truth(2));
                break;
            }
            default: addStores(); break;
        }
        return test_;
    }

  private:
    afp_combiner combiner() {
        return dice_.among<afp_combiner>({AFP_SUM, AFP_SUM, AFP_MIN, AFP_MAX});
    }

    afp_access access(bool isSink) {
        std::vector<int> axes(test_.extents().size());
        std::iota(axes.begin(), axes.end(), 0);
        const auto anyAxis = [&] {
            return static_cast<int>(dice_.below(static_cast<int64_t>(test_.extents().size())));
        };
        if (dice_.oneIn(isSink ? 8 : 4)) {
            std::swap(axes[0], axes[anyAxis()]);
        }
        while (!isSink && dice_.oneIn(3)) {
            std::erase(axes, anyAxis());
        }
        afp_access made = test_.over(axes);
        if (dice_.oneIn(6)) {
            made = test_.reversed(made, anyAxis());
        }
        if (dice_.oneIn(8)) {
            made = Case::spaced(made, 2 + dice_.below(3));
        }
        while (!isSink && dice_.oneIn(4)) {
            const int axis = anyAxis();
            made = test_.rotated(made, axis, made.stride[axis] != 0 ? dice_.below(100000) : 0);
        }
        return made;
    }

    int load(afp_type type, int depth) {
        constexpr int64_t span = 16;
        int index = AFP_NONE;
        if (depth > 0 && dice_.oneIn(3)) {
            index =
                lowBits(dice_.oneIn(2) ? AFP_S32 : AFP_S64, value(AFP_S32, depth - 1), span - 1);
        }
        const int guard = depth > 0 && dice_.oneIn(3) ? truth(depth - 1) : AFP_NONE;
        const afp_access from = Case::spanning(access(false), index != AFP_NONE ? span : 0);
        const uint64_t seed = dice_.bits();
        const Filler filler =
            isFloat(type) ? reals(type, -50, 50, seed) : integers(type, -50, 50, seed);
        return test_.load(type, from, filler, index, guard);
    }

    int convert(afp_type type, int source) {
        return test_.typeOf(source) == type ? source : test_.cast(type, source);
    }

    /// A small whole number, which depends on the source.
    int lowBits(afp_type type, int source, int64_t mask = 7) {
        const int whole = convert(AFP_S32, source);
        return convert(type, test_.apply(AFP_OP_bit_and, whole, test_.scalar(AFP_S32, mask)));
    }

    int truth(int depth) {
        const afp_type type = dice_.among(numberTypes);
        const int left = value(type, depth);
        return test_.apply(dice_.oneIn(2) ? AFP_OP_lt : AFP_OP_le, left, value(type, 0));
    }

    int reduction(afp_type type, int depth) {
        const afp_combiner how = combiner();
        int term = lowBits(type, value(type, depth));
        if (how == AFP_SUM && dice_.oneIn(2)) {
            term = test_.apply(AFP_OP_mul, term, lowBits(type, value(type, 0)));
        }
        const int reduced = test_.reduce(how, term);
        return how != AFP_SUM && dice_.oneIn(2) ? convert(type, test_.position(reduced)) : reduced;
    }

    int leaf(afp_type type) {
        const bool roomForBuffers = test_.buffers().size() < 20;
        if (!made_.empty() && (dice_.oneIn(3) || !roomForBuffers)) {
            return convert(type, dice_.among(made_));
        }
        switch (dice_.below(8)) {
            case 0:
            case 1: return test_.scalar(type, dice_.between(1, 9));
            case 2: return convert(type, test_.coordinate(AFP_S32, access(false)));
            case 3: return convert(type, load(dice_.oneIn(2) ? AFP_U8 : AFP_S16, 0));
            default: return load(type, 0);
        }
    }

    int operation(afp_type type, int depth) {
        // No result here depends on the sign of a zero, which min and max leave open.
        const afp_op op = isFloat(type)
                              ? dice_.among<afp_op>({AFP_OP_add, AFP_OP_sub, AFP_OP_mul, AFP_OP_fma,
                                                     AFP_OP_min, AFP_OP_max, AFP_OP_sqrt})
                              : dice_.among<afp_op>({AFP_OP_add, AFP_OP_sub, AFP_OP_mul, AFP_OP_div,
                                                     AFP_OP_min, AFP_OP_bit_xor});
        const int a = value(type, depth - 1);
        if (op == AFP_OP_sqrt) {
            return test_.apply(op, test_.apply(AFP_OP_abs, a));
        }
        const int b = value(type, depth - 1);
        return test_.apply(op, a, b, op == AFP_OP_fma ? value(type, depth / 2) : AFP_NONE);
    }

    int grow(afp_type type, int depth) {
        if (depth == 0) {
            return leaf(type);
        }
        switch (dice_.below(10)) {
            case 0: return convert(type, value(dice_.among(numberTypes), depth - 1));
            case 1: return load(type, depth / 2);
            case 2: {
                const int condition = truth(depth / 2);
                const int yes = value(type, depth - 1);
                return test_.select(condition, yes, value(type, depth / 2));
            }
            case 3:
            case 4:
                return kind_ == Kind::Stages ? reduction(type, depth - 1) : operation(type, depth);
            default: return operation(type, depth);
        }
    }

    int value(afp_type type, int depth) { return made_.emplace_back(grow(type, depth)); }

    void addStores() {
        const int64_t sinks = 1 + dice_.below(3);
        for (int64_t sink = 0; sink < sinks; ++sink) {
            const afp_type type = dice_.among(numberTypes);
            if (kind_ != Kind::Stores && (sink == 0 || dice_.oneIn(2))) {
                const int total = reduction(type, 2);
                test_.store(test_.apply(AFP_OP_add, total, total), test_.oncePerRow(), eitherZero);
            } else {
                const int stored = value(type, 3);
                test_.store(stored, access(true), eitherZero);
            }
        }
    }

    void addScan(afp_type type) {
        const int term = lowBits(type, value(type, 3));
        const int flag = dice_.oneIn(2) ? truth(1) : AFP_NONE;
        const afp_sink_kind kind = dice_.oneIn(2) ? AFP_SCAN_INCLUSIVE : AFP_SCAN_EXCLUSIVE;
        const afp_combiner how = combiner();
        test_.scan(kind, how, term, access(true), flag);
    }

    void addScatter(afp_type type) {
        const int term = lowBits(type, value(type, 2));
        const int index = lowBits(AFP_S32, value(type, 2), 63);
        const int flag = dice_.oneIn(2) ? truth(1) : AFP_NONE;
        afp_access target = Case::spanning(access(false), 64);
        std::fill_n(target.rotation, AFP_MAX_AXES, 0);
        test_.scatterCombine(combiner(), term, target, index, flag);
    }

    void addRecurrence(afp_type type) {
        const int state = test_.carry(test_.load(type, test_.oncePerRow(), integers(type, 0, 9)));
        made_.push_back(state);
        const int next = lowBits(type, test_.apply(AFP_OP_add, state, value(type, 3)), 255);
        test_.setNext(state, next);
        test_.store(next, access(true));
    }

    Dice dice_;
    Kind kind_;
    Case test_;
    std::vector<int> made_;
};

}  // namespace

Cases generatedCases(int count) {
    Cases cases;
    for (int seed = 0; seed < count; ++seed) {
        cases.push_back({text("generated_{}", seed),
                         [seed] { return Generator(static_cast<uint64_t>(seed)).generate(); }});
    }
    return cases;
}

}  // namespace anyfire::programs
