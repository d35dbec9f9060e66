#include "ops/primitives/recurrence.hpp"

#include <unordered_map>

#include "ops/primitives/nodes.hpp"
#include "plan/evaluate.hpp"

namespace anyfire::ops {
namespace {

using graph::Kind;

/// A step is traced on stand-ins the size of one slice, then built again over all steps at once.
class Trace {
  public:
    explicit Trace(int dim) : dim_(dim) {}

    Array standInFor(const Array& whole) {
        Array standIn =
            Draft(Kind::carry, whole.type(), whole.dims().with(dim_, 1), whole).finish();
        wholes_.emplace(standIn.node(), whole);
        return standIn;
    }

    void replace(const Array& standIn, const Array& whole) { wholes_.at(standIn.node()) = whole; }

    Array overAllSteps(const Array& slice) {
        if (!slice) {
            return slice;
        }
        if (slice.dims(dim_) != 1) {
            badArgument(AF_ERR_SIZE, "step", text("an array of {}", toString(slice.dims())),
                        text("only arrays of extent 1 along dim {}", dim_));
        }
        if (!slice.node()->isTraced) {
            return slice;
        }
        if (const auto found = wholes_.find(slice.node()); found != wholes_.end()) {
            return found->second;
        }
        return wholes_.emplace(slice.node(), rebuild(slice)).first->second;
    }

  private:
    Array rebuild(const Array& slice) {
        const graph::Node& node = *slice.node();
        const auto operand = [&](int which) {
            return overAllSteps(lazyOperand(slice, node.kind, which));
        };
        if (++rebuilt_ > AFP_MAX_VALUES) {
            fail(AF_ERR_NOT_SUPPORTED,
                 text("a recurrence's step is limited to {} operations", AFP_MAX_VALUES));
        }
        switch (node.kind) {
            case Kind::apply:
                return apply(static_cast<afp_op>(node.code), operand(0), operand(1), operand(2));
            case Kind::cast: return cast(operand(0), node.type);
            case Kind::bitcast: return bitcast(operand(0), node.type);
            case Kind::select: return select(operand(0), operand(1), operand(2));
            default: break;
        }
        if (node.kind == Kind::view && isBroadcast(slice)) {
            return operand(0);
        }
        fail(AF_ERR_NOT_SUPPORTED,
             "a recurrence's step can only do elementwise work on its states and inputs");
    }

    static bool isBroadcast(const Array& view) {
        const Dims from = lazyOperand(view, Kind::view, 0).dims();
        for (int dim = 0; dim < maxDims; ++dim) {
            if (from[dim] != 1 && from[dim] != view.dims(dim)) {
                return false;
            }
        }
        const graph::Layout& layout = *view.node()->layout;
        const graph::Layout stretched = graph::Layout::broadcast(from, view.dims());
        return layout.origin == 0 && layout.extent == stretched.extent &&
               layout.stride == stretched.stride;
    }

    int dim_;
    int rebuilt_ = 0;
    std::unordered_map<graph::NodePtr, Array> wholes_;
};

Dims commonDims(Dims dims, const std::vector<Array>& arrays) {
    for (const Array& array : arrays) {
        dims = broadcastDims(dims, array.dims());
    }
    return dims;
}

void requireCount(std::string_view name, size_t count, size_t most) {
    if (count < 1 || count > most) {
        badArgument(AF_ERR_ARG, name, text("{} arrays", count), text("1 to {}", most));
    }
}

void requireStatesMatch(const std::vector<Array>& next, const std::vector<Array>& initial) {
    if (next.size() != initial.size()) {
        badArgument(AF_ERR_ARG, "step", text("{} states from it", next.size()),
                    std::to_string(initial.size()));
    }
    for (size_t state = 0; state < next.size(); ++state) {
        if (next[state].type() != initial[state].type()) {
            badArgument(AF_ERR_TYPE, "step",
                        text("{} for state {}", nameOf(next[state].type()), state),
                        text("{}, as it was initially", nameOf(initial[state].type())));
        }
    }
}

/// A node of its own with all the dims, even if the step just passed something through.
graph::NodePtr ownNode(const Array& array, const Dims& dims) {
    return Draft(Kind::cast, array.type(), dims, array).finish().node();
}

}  // namespace

std::vector<Array> recur(const RecurrenceStep& step, const std::vector<Array>& initial,
                         const std::vector<Array>& inputs, int dim) {
    requireInRange("dim", dim, 0, maxDims - 1);
    requireCount("initial", initial.size(), maxRecurrenceStates);
    requireCount("inputs", inputs.size(), AFP_MAX_ACCESSES);
    Dims dims = commonDims(commonDims(Dims(1), initial), inputs);

    Trace trace(dim);
    std::vector<Array> states;
    for (const Array& state : initial) {
        if (state.dims(dim) != 1) {
            badArgument(AF_ERR_SIZE, "initial", toString(state.dims()),
                        text("extent 1 along dim {}", dim));
        }
        states.push_back(trace.standInFor(broadcast(state, dims.with(dim, 1))));
    }
    std::vector<Array> slices;
    for (const Array& input : inputs) {
        slices.push_back(trace.standInFor(input));
    }
    const StepResult traced = step(states, slices);
    requireStatesMatch(traced.states, initial);
    requireCount("step", traced.outputs.size(), maxRecurrenceOutputs);
    dims = commonDims(commonDims(dims, traced.states), traced.outputs);

    for (size_t state = 0; state < states.size(); ++state) {
        trace.replace(states[state], Draft(Kind::carry, initial[state].type(), dims, initial[state])
                                         .code(static_cast<int>(state))
                                         .row(rowOf(dims, dim))
                                         .finish());
    }
    const auto overAllSteps = [&](const std::vector<Array>& ofOneStep) {
        std::vector<graph::NodePtr> nodes;
        for (const Array& array : ofOneStep) {
            nodes.push_back(ownNode(trace.overAllSteps(array), dims));
        }
        return nodes;
    };
    const std::vector<graph::NodePtr> outputs = overAllSteps(traced.outputs);
    if (dims.elements() > 0) {
        plan::evaluateRecurrence(outputs, overAllSteps(traced.states));
    }
    return {outputs.begin(), outputs.end()};
}

}  // namespace anyfire::ops
