#include "plan/lowering.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace anyfire::plan {
namespace {

using graph::IndexMap;
using graph::Kind;
using graph::Layout;

bool contains(const std::vector<int>& list, int wanted) {
    return std::find(list.begin(), list.end(), wanted) != list.end();
}

/// A loop nest that starts with as few axes as it can, and is split where views call for it.
struct Axes {
    graph::Nest nest;
    int rowBegin = 0;
    int rowEnd = 0;

    explicit Axes(const Group& group) {
        const auto append = [&](int64_t extent) { nest.extent[nest.count++] = extent; };
        if (!group.row) {
            append(group.elements);
            return;
        }
        if (group.row->inner > 1) {
            append(group.row->inner);
        }
        rowBegin = nest.count;
        append(group.row->length);
        rowEnd = nest.count;
        if (const int64_t outer = group.elements / group.row->inner / group.row->length;
            outer > 1) {
            append(outer);
        }
    }

    void split(const graph::Split& split) {
        for (int axis = nest.count; axis > split.axis; --axis) {
            nest.extent[axis] = nest.extent[axis - 1];
        }
        nest.extent[split.axis] = split.lowExtent;
        nest.extent[split.axis + 1] /= split.lowExtent;
        ++nest.count;
        rowBegin += split.axis < rowBegin ? 1 : 0;
        rowEnd += split.axis < rowEnd ? 1 : 0;
    }

    /// Numbers the rows in order.
    IndexMap rowNumbers() const {
        graph::Nest kept = nest;
        std::fill(kept.extent.begin() + rowBegin, kept.extent.begin() + rowEnd, 1);
        return IndexMap::dense(kept);
    }
};

/// What stopped an attempt: `item` asked for a split, or has to be stored first.
struct Obstacle {
    int item = none;
    std::optional<graph::Split> split;
};

/// One try at lowering a group over fixed axes. Each item is computed at an index map, which says
/// for each point of the nest which of the item's elements is wanted.
class Attempt {
  public:
    Attempt(const Items& items, const Group& group, const Axes& axes)
        : items_(items),
          group_(group),
          axes_(axes),
          program_(axes.nest, axes.rowBegin, axes.rowEnd) {}

    std::optional<Obstacle> run() {
        for (const int task : group_.tasks) {
            lowerTask(task);
        }
        lowerNextStates();
        return obstacle_;
    }

    Lowered finish() { return {std::move(program_), none, std::move(computed_)}; }

  private:
    struct Known {
        int item;
        int term;
        int value;
        IndexMap map;
    };

    int stop(const Obstacle& obstacle) {
        if (!obstacle_) {
            obstacle_ = obstacle;
        }
        return none;
    }

    IndexMap mapOr(int item, const graph::Composition& composition) {
        if (!composition.map) {
            stop({item, composition.split});
        }
        return composition.map.value_or(IndexMap{});
    }

    IndexMap through(int item, const IndexMap& map, const Layout& layout) {
        return mapOr(item, graph::compose(axes_.nest, map, layout));
    }

    IndexMap homeOf(int task) const {
        const bool isFull = items_[task].elements() == group_.elements;
        return isFull ? IndexMap::dense(axes_.nest) : axes_.rowNumbers();
    }

    int accessTo(int item, const IndexMap& map, int64_t span = 0) {
        return program_.addAccess(program_.addBuffer(item, items_[item].type()), map, span);
    }

    /// The access of a gather or a scatter, which goes to operand 0's buffer whatever its strides.
    int indexedAccess(int id, const IndexMap& map) {
        const Item& item = items_[id];
        const Item& array = items_[item.operands[0]];
        const int raw = array.kind == Kind::view ? array.operands[0] : item.operands[0];
        return accessTo(raw, through(id, map, item.layout), static_cast<int64_t>(item.node->bits));
    }

    void lowerTask(int id) {
        const Item& item = items_[id];
        const IndexMap home = homeOf(id);
        if (isSink(item.kind)) {
            lowerSink(id, home);
            return;
        }
        isPerRow_ = item.elements() != group_.elements && !graph::isReduction(item.kind);
        const int value = graph::isReduction(item.kind) ? reduce(id) : compute(id, home);
        known_.push_back({id, term_, value, home});
        if (!obstacle_ && !contains(group_.unstored, id)) {
            program_.addSink({AFP_STORE, AFP_SUM, value, accessTo(id, home), none, none, none});
        }
    }

    void lowerSink(int id, const IndexMap& map) {
        const Item& item = items_[id];
        const int code = item.node->code;
        const auto combiner = code == none ? AFP_SUM : static_cast<afp_combiner>(code);
        afp_sink sink{AFP_STORE, combiner, none, none, none, none, none};
        if (item.kind == Kind::scatter) {
            sink.value = operand(id, 3, map);
            sink.index = operand(id, 1, map);
            sink.flag = operand(id, 2, map);
            sink.access = indexedAccess(id, map);
            if (sink.index != none) {
                sink.kind = code == none ? AFP_SCATTER : AFP_SCATTER_COMBINE;
            }
        } else {
            sink.value = operand(id, 0, map);
            sink.flag = operand(id, 1, map);
            sink.access = accessTo(id, map);
            sink.kind = item.kind == Kind::scanInclusive ? AFP_SCAN_INCLUSIVE : AFP_SCAN_EXCLUSIVE;
            if (item.kind == Kind::compact) {
                sink.kind = AFP_COMPACT;
                sink.count_access = accessTo(item.operands[2], IndexMap{});
            }
        }
        program_.addSink(sink);
    }

    /// Only the states that something reads are computed, and computing one may read another.
    void lowerNextStates() {
        std::vector<int> values(group_.nextStates.size(), none);
        for (size_t next = 0; next < carriedStates_.size(); ++next) {
            const int state = carriedStates_[next];
            values[state] = valueOf(group_.nextStates[state], IndexMap::dense(axes_.nest));
        }
        program_.closeCarries(values);
    }

    int reduce(int id) {
        const Item& item = items_[id];
        const int terms = valueOf(item.operands[0], IndexMap::dense(axes_.nest));
        const Type type = items_[item.operands[0]].type();
        const int reduced = add(AFP_REDUCE, type, {terms, none, none}, item.node->code);
        return item.kind == Kind::reduce ? reduced : add(AFP_POSITION, u32, {reduced, none, none});
    }

    int add(afp_value_kind kind, Type type, std::array<int, 3> operands, int code = 0,
            int slot = none) {
        if (!program_.hasRoom()) {
            stop({heaviest_});
        }
        return obstacle_ ? none : program_.addValue(kind, type, operands, code, slot);
    }

    /// An operand of `id`, broadcast to its dims; none if it has no such operand.
    int operand(int id, int which, const IndexMap& map) {
        const Item& item = items_[id];
        const int source = item.operands[which];
        if (source == none) {
            return none;
        }
        if (items_[source].elements() == item.elements() || items_[source].kind == Kind::scalar) {
            return valueOf(source, map);
        }
        return valueOf(source,
                       through(id, map, Layout::broadcast(items_[source].dims(), item.dims())));
    }

    std::array<int, 3> operands(int id, const IndexMap& map) {
        return {operand(id, 0, map), operand(id, 1, map), operand(id, 2, map)};
    }

    int valueOf(int id, const IndexMap& map) {
        if (obstacle_) {
            return none;
        }
        const Item& item = items_[id];
        if (item.kind == Kind::scalar) {
            return scalar({item.entry}, item.type());
        }
        bool isKnownElsewhere = false;
        for (const Known& known : known_) {
            if (known.item == id && known.map == map) {
                return known.value;
            }
            isKnownElsewhere |= known.item == id && known.term == term_;
        }
        if (item.isTask && contains(group_.tasks, id)) {
            // Another point of the nest computes that element, and may not have yet.
            return stop({});
        }
        if (item.isTask || item.kind == Kind::stored) {
            return add(AFP_LOAD, item.type(), {none, none, none}, 0, accessTo(id, map));
        }
        if (item.isWorthStoring && (isKnownElsewhere || isCostlyToRepeat(item, map))) {
            return stop({id});
        }

        const int before = program_.valueCount();
        const int value = compute(id, map);
        known_.push_back({id, term_, value, map});
        computed_.push_back(id);
        const int size = program_.valueCount() - before;
        if (!obstacle_ && size > heaviestSize_ && !item.node->isTraced) {
            heaviest_ = id;
            heaviestSize_ = size;
        }
        return value;
    }

    /// Whether a broadcast would have each element of a costly item computed many times over.
    /// Backends hoist a single value by themselves, and small work is not worth another launch.
    bool isCostlyToRepeat(const Item& item, const IndexMap& map) const {
        constexpr int64_t manyTimes = 8;
        constexpr int64_t smallWork = 1 << 16;
        if (item.cost < costlyOp || item.elements() == 1 || group_.elements < smallWork ||
            isPerRow_) {
            return false;
        }
        int64_t repeats = 1;
        for (int axis = 0; axis < axes_.nest.count; ++axis) {
            repeats *= map.stride[axis] == 0 ? axes_.nest.extent[axis] : 1;
        }
        return repeats >= manyTimes;
    }

    int compute(int id, const IndexMap& map) {
        const Item& item = items_[id];
        const Type type = item.type();
        const int code = item.node->code;
        switch (item.kind) {
            case Kind::scalar: return scalar({item.entry}, type);
            case Kind::position:
                return add(AFP_COORDINATE, type, {none, none, none}, 0,
                           program_.addAccess(none, map));
            case Kind::random: {
                const std::array<int, 3> stream = operands(id, map);
                return add(AFP_RANDOM, type, stream, code, program_.addAccess(none, map));
            }
            case Kind::apply: return add(AFP_APPLY, type, operands(id, map), code);
            case Kind::cast:
                if (items_[item.operands[0]].type() == type) {
                    return operand(id, 0, map);
                }
                return add(AFP_CAST, type, operands(id, map));
            case Kind::bitcast: return add(AFP_BITCAST, type, operands(id, map));
            case Kind::select: return add(AFP_SELECT, type, operands(id, map));
            case Kind::view: return valueOf(item.operands[0], through(id, map, item.layout));
            case Kind::rotate: {
                const auto rotated =
                    graph::composeRotation(axes_.nest, map, item.dims(), item.layout.stride);
                return valueOf(item.operands[0], mapOr(id, rotated));
            }
            case Kind::gather: {
                const std::array<int, 3> indexAndGuard{operand(id, 1, map), operand(id, 2, map),
                                                       none};
                return add(AFP_LOAD, type, indexAndGuard, 0, indexedAccess(id, map));
            }
            case Kind::fold: return fold(id, map);
            case Kind::carry:
                carriedStates_.push_back(code);
                return add(AFP_CARRY, type, operands(id, map), code);
            default: return stop({});
        }
    }

    int scalar(const ScalarSource& source, Type type) {
        return program_.hasRoom() ? program_.addScalar(source, type) : stop({heaviest_});
    }

    int fold(int id, const IndexMap& map) {
        const Item& item = items_[id];
        const graph::Row row = item.node->row;
        const auto combiner = static_cast<afp_combiner>(item.node->code);
        Layout firstTerms;
        firstTerms.then(row.inner, 1).then(item.elements() / row.inner, row.inner * row.length);
        IndexMap termMap = through(id, map, firstTerms);

        const int outerTerm = term_;
        int total = startOfFold(combiner, item.type());
        for (int64_t position = 0; position < row.length; ++position) {
            term_ = ++termCount_;
            total = accumulate(combiner, total, item.operands[0], termMap);
            termMap.origin += row.inner;
        }
        term_ = outerTerm;
        return total;
    }

    /// A float minimum or maximum starts from an infinity, which is what a row of NaN must give.
    int startOfFold(afp_combiner combiner, Type type) {
        if ((combiner != AFP_MIN && combiner != AFP_MAX) || !isRealFloat(type)) {
            return none;
        }
        const double start =
            std::numeric_limits<double>::infinity() * (combiner == AFP_MIN ? 1 : -1);
        const uint64_t bits = type == f64 ? std::bit_cast<uint64_t>(start)
                                          : std::bit_cast<uint32_t>(static_cast<float>(start));
        return scalar({none, bits}, type);
    }

    int accumulate(afp_combiner combiner, int total, int id, const IndexMap& map) {
        const Item& term = items_[id];
        if (total == none) {
            return valueOf(id, map);
        }
        const bool isProduct = term.kind == Kind::apply && term.node->code == AFP_OP_mul;
        if (combiner == AFP_SUM && isProduct && isRealFloat(term.type()) && !term.isTask) {
            return add(AFP_APPLY, term.type(), {operand(id, 0, map), operand(id, 1, map), total},
                       AFP_OP_fma);
        }
        static constexpr std::array combining{AFP_OP_add, AFP_OP_mul, AFP_OP_min, AFP_OP_max};
        return add(AFP_APPLY, term.type(), {total, valueOf(id, map), none}, combining[combiner]);
    }

    const Items& items_;
    const Group& group_;
    const Axes& axes_;
    Program program_;
    std::vector<Known> known_;
    std::vector<int> computed_;
    std::vector<int> carriedStates_;
    std::optional<Obstacle> obstacle_;
    /// Which term of a fold is being written out. Its terms read items at different maps by design.
    int term_ = 0;
    int termCount_ = 0;
    /// The item that took the most values, and so the one to store if the program overflows.
    int heaviest_ = none;
    int heaviestSize_ = 1;
    /// The task in hand is computed once for each row, not at every point.
    bool isPerRow_ = false;
};

}  // namespace

Lowered lower(const Items& items, const Group& group) {
    Axes axes(group);
    int lastToSplit = none;
    for (;;) {
        Attempt attempt(items, group, axes);
        const std::optional<Obstacle> obstacle = attempt.run();
        if (!obstacle) {
            return attempt.finish();
        }
        const bool isStorable = obstacle->item != none && !items[obstacle->item].isTask &&
                                !items[obstacle->item].node->isTraced;
        if (!obstacle->split || axes.nest.count == graph::maxAxes) {
            // A task's own views always fit, unless an operand's split got in their way.
            return {std::nullopt, isStorable ? obstacle->item : lastToSplit};
        }
        lastToSplit = isStorable ? obstacle->item : lastToSplit;
        axes.split(*obstacle->split);
    }
}

}  // namespace anyfire::plan
