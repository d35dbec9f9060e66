#include "plan/program.hpp"

#include <algorithm>

namespace anyfire::plan {
namespace {

template <class T, class Equal = std::equal_to<T>>
int findOrAppend(std::vector<T>& list, const T& wanted, Equal equal = {}) {
    for (int index = static_cast<int>(list.size()); index-- > 0;) {
        if (equal(list[index], wanted)) {
            return index;
        }
    }
    list.push_back(wanted);
    return static_cast<int>(list.size()) - 1;
}

bool sameValue(const afp_value& a, const afp_value& b) {
    return a.kind == b.kind && a.type == b.type && a.code == b.code && a.slot == b.slot &&
           std::equal(a.operands, a.operands + 3, b.operands);
}

bool sameAccess(const afp_access& a, const afp_access& b) {
    return a.buffer == b.buffer && a.origin == b.origin && a.span == b.span &&
           std::equal(a.stride, a.stride + AFP_MAX_AXES, b.stride) &&
           std::equal(a.rotation, a.rotation + AFP_MAX_AXES, b.rotation);
}

uint32_t featureOf(afp_sink_kind kind) {
    switch (kind) {
        case AFP_STORE: return 0;
        case AFP_SCAN_INCLUSIVE:
        case AFP_SCAN_EXCLUSIVE: return AFP_FEATURE_SCAN;
        case AFP_COMPACT: return AFP_FEATURE_COMPACT;
        default: return AFP_FEATURE_SCATTER;
    }
}

}  // namespace

Program::Program(const graph::Nest& nest, int rowBegin, int rowEnd)
    : nest_(nest), rowBegin_(rowBegin), rowEnd_(rowEnd) {}

int Program::addBuffer(int item, Type type) {
    const int buffer = findOrAppend(bufferItems_, item);
    bufferTypes_.resize(bufferItems_.size(), toPlugin(type));
    return buffer;
}

int Program::addScalar(const ScalarSource& source, Type type) {
    return addValue(AFP_SCALAR, type, {none, none, none}, 0, findOrAppend(scalars_, source));
}

int Program::addAccess(int buffer, const graph::IndexMap& map, int64_t span) {
    afp_access access{buffer, map.origin, {}, {}, span};
    std::copy(map.stride.begin(), map.stride.end(), access.stride);
    std::copy(map.rotation.begin(), map.rotation.end(), access.rotation);
    return findOrAppend(accesses_, access, sameAccess);
}

uint32_t Program::axesOf(int access) const {
    uint32_t axes = 0;
    for (int axis = 0; axis < nest_.count; ++axis) {
        axes |= accesses_[access].stride[axis] != 0 ? 1U << axis : 0;
    }
    return axes;
}

int Program::addValue(afp_value_kind kind, Type type, std::array<int, 3> operands, int code,
                      int slot) {
    uint32_t varies = slot != none && kind != AFP_SCALAR ? axesOf(slot) : 0;
    for (const int operand : operands) {
        varies |= operand != none ? values_[operand].varies : 0;
    }
    if (kind == AFP_REDUCE) {
        varies &= ~rowAxes();
    } else if (kind == AFP_CARRY) {
        varies = (1U << nest_.count) - 1;
    }
    const afp_value value{
        kind, toPlugin(type), code, slot, {operands[0], operands[1], operands[2]}, varies};
    return findOrAppend(values_, value, sameValue);
}

void Program::closeCarries(std::span<const int> nextStates) {
    for (afp_value& value : values_) {
        if (value.kind == AFP_CARRY) {
            value.operands[1] = nextStates[value.code];
            value.code = 0;
        }
    }
}

bool Program::hasRoom() const {
    constexpr size_t margin = 3;
    return values_.size() + margin <= AFP_MAX_VALUES &&
           accesses_.size() + margin <= AFP_MAX_ACCESSES &&
           bufferItems_.size() + margin <= AFP_MAX_BUFFERS && scalars_.size() < AFP_MAX_SCALARS;
}

uint32_t Program::features() const {
    uint32_t features = 0;
    std::vector<bool> followsReduction(values_.size());
    for (size_t index = 0; index < values_.size(); ++index) {
        const afp_value& value = values_[index];
        const bool follows = std::any_of(value.operands, value.operands + 3, [&](int operand) {
            return operand != none && followsReduction[operand];
        });
        if (follows && (value.kind == AFP_REDUCE || (value.varies & rowAxes()) != 0)) {
            features |= AFP_FEATURE_STAGES;
        }
        features |= value.kind == AFP_CARRY ? AFP_FEATURE_CARRY : 0;
        followsReduction[index] = follows || value.kind == AFP_REDUCE;
    }
    for (const afp_sink& sink : sinks_) {
        features |= featureOf(sink.kind);
        if (followsReduction[sink.value] && (axesOf(sink.access) & rowAxes()) != 0) {
            features |= AFP_FEATURE_STAGES;
        }
    }
    return features;
}

afp_program Program::view() const {
    afp_program program{};
    program.features = features();
    program.axis_count = nest_.count;
    program.row_begin = rowBegin_;
    program.row_end = rowEnd_;
    std::fill_n(program.extent, AFP_MAX_AXES, 1);
    std::copy_n(nest_.extent.begin(), nest_.count, program.extent);
    program.values = values_.data();
    program.accesses = accesses_.data();
    program.sinks = sinks_.data();
    program.buffer_types = bufferTypes_.data();
    program.value_count = valueCount();
    program.access_count = static_cast<int32_t>(accesses_.size());
    program.sink_count = static_cast<int32_t>(sinks_.size());
    program.buffer_count = static_cast<int32_t>(bufferItems_.size());
    program.scalar_count = static_cast<int32_t>(scalars_.size());
    return program;
}

}  // namespace anyfire::plan
