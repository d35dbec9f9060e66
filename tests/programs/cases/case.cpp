#include "tests/programs/cases/case.hpp"

#include <cstring>
#include <numeric>
#include <stdexcept>

#include "system/environment.hpp"
#include "system/text.hpp"

namespace anyfire::programs {
namespace {

Dice diceFor(uint64_t seed, int64_t index) {
    return Dice(Dice(seed).bits() + static_cast<uint64_t>(index));
}

size_t byteOffset(const Buffer& buffer, int64_t index) {
    if (index + buffer.margin < 0 || index + buffer.margin >= buffer.size()) {
        throw std::out_of_range(text("the case itself reaches element {}", index));
    }
    return static_cast<size_t>(index + buffer.margin) * afp_size_of(buffer.type);
}

afp_type resultType(afp_op op, afp_type operand) {
    enum Result { SAME, TRUTH, PART, PAIR };
    static constexpr Result results[] = {
#define AFP_OP(name, arity, domain, result, ...) result,
#include <anyfire/ops.def>
#undef AFP_OP
    };
    switch (results[op]) {
        case TRUTH: return AFP_B8;
        case PART: return operand == AFP_C32 ? AFP_F32 : AFP_F64;
        case PAIR: return operand == AFP_F32 ? AFP_C32 : AFP_C64;
        default: return operand;
    }
}

constexpr int none = AFP_NONE;

}  // namespace

uint64_t Dice::bits() {
    uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

double Dice::between(double low, double high) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
}

Element Buffer::get(int64_t index) const {
    Element element;
    std::memcpy(&element.bits, bytes.data() + byteOffset(*this, index),
                std::min<size_t>(8, afp_size_of(type)));
    if (type == AFP_C64) {
        std::memcpy(&element.high, bytes.data() + byteOffset(*this, index) + 8, 8);
    }
    return element;
}

void Buffer::set(int64_t index, Element element) {
    std::memcpy(bytes.data() + byteOffset(*this, index), &element, afp_size_of(type));
}

Filler integers(afp_type type, int64_t low, int64_t high, uint64_t seed) {
    return [=](int64_t index) {
        const int64_t number = low + diceFor(seed, index).below(high - low + 1);
        return isFloat(type) ? elementOf(type, number) : wrap(type, static_cast<uint64_t>(number));
    };
}

Filler reals(afp_type type, double low, double high, uint64_t seed) {
    return [=](int64_t index) { return elementOf(type, diceFor(seed, index).between(low, high)); };
}

Filler anyBits(afp_type type, uint64_t seed) {
    return [=](int64_t index) {
        Dice dice = diceFor(seed, index);
        return Element{wrap(type, dice.bits()).bits, type == AFP_C64 ? dice.bits() : 0};
    };
}

Filler flags(int64_t oneIn, uint64_t seed) {
    return [=](int64_t index) {
        Dice dice = diceFor(seed, index);
        return wrap(AFP_B8, dice.oneIn(oneIn) ? 1 + dice.bits() % 255 : 0);
    };
}

Case::Case(std::vector<int64_t> extents, int rowBegin, int rowEnd)
    : extents_(std::move(extents)), rowBegin_(rowBegin), rowEnd_(rowEnd) {}

afp_access Case::over(const std::vector<int>& axes) const {
    afp_access access = {none};
    int64_t stride = 1;
    for (const int axis : axes) {
        access.stride[axis] = stride;
        stride *= extents_[axis];
    }
    return access;
}

afp_access Case::everywhere() const {
    std::vector<int> axes(extents_.size());
    std::iota(axes.begin(), axes.end(), 0);
    return over(axes);
}

afp_access Case::oncePerRow() const {
    std::vector<int> axes;
    for (int axis = 0; axis < static_cast<int>(extents_.size()); ++axis) {
        if (axis < rowBegin_ || axis >= rowEnd_) {
            axes.push_back(axis);
        }
    }
    return over(axes);
}

afp_access Case::reversed(afp_access access, int axis) const {
    access.origin += access.stride[axis] * (extents_[axis] - 1);
    access.stride[axis] = -access.stride[axis];
    return access;
}

afp_access Case::rotated(afp_access access, int axis, int64_t by) const {
    access.rotation[axis] = (by % extents_[axis] + extents_[axis]) % extents_[axis];
    return access;
}

afp_access Case::spaced(afp_access access, int64_t factor) {
    access.origin *= factor;
    for (int64_t& stride : access.stride) {
        stride *= factor;
    }
    return access;
}

afp_access Case::spanning(afp_access access, int64_t span) {
    access.span = span;
    return access;
}

int64_t Case::points() const {
    return std::accumulate(extents_.begin(), extents_.end(), int64_t{1}, std::multiplies<>());
}

uint32_t Case::axesOf(const afp_access& access) const {
    uint32_t axes = 0;
    for (size_t axis = 0; axis < extents_.size(); ++axis) {
        axes |= access.stride[axis] != 0 ? 1U << axis : 0;
    }
    return axes;
}

int Case::addValue(afp_value value) {
    for (const int operand : value.operands) {
        value.varies |= operand != none ? values_[operand].varies : 0;
    }
    if (value.kind == AFP_REDUCE) {
        value.varies &= ~rowAxes();
    }
    values_.push_back(value);
    return static_cast<int>(values_.size()) - 1;
}

int Case::addAccess(const afp_access& access) {
    accesses_.push_back(access);
    return static_cast<int>(accesses_.size()) - 1;
}

/// Gives the access, which now names a buffer that is just large enough for it.
int Case::addBuffer(afp_type type, afp_access access, const Filler& filler) {
    int64_t elements = access.origin + std::max<int64_t>(access.span, 1);
    for (size_t axis = 0; axis < extents_.size(); ++axis) {
        elements += std::max<int64_t>(access.stride[axis], 0) * (extents_[axis] - 1);
    }
    // Backends may choose by alignment, so half the shapes have none to speak of.
    const int64_t margin = points() % 2 == 0 ? 64 : 1 + static_cast<int64_t>(buffers_.size() % 5);
    Buffer buffer = {type, margin};
    buffer.bytes.assign(static_cast<size_t>(elements + 2 * margin) * afp_size_of(type), 0x5A);
    for (int64_t index = 0; filler && index < elements; ++index) {
        buffer.set(index, filler(index));
    }
    access.buffer = static_cast<int>(buffers_.size());
    buffers_.push_back(std::move(buffer));
    bufferTypes_.push_back(type);
    return addAccess(access);
}

int Case::scalar(afp_type type, long double number) {
    return scalarBits(type, elementOf(type, number));
}

int Case::scalarBits(afp_type type, Element element) {
    scalars_.push_back(element.bits);
    return addValue(
        {AFP_SCALAR, type, 0, static_cast<int>(scalars_.size()) - 1, {none, none, none}});
}

int Case::coordinate(afp_type type, const afp_access& access) {
    return addValue(
        {AFP_COORDINATE, type, 0, addAccess(access), {none, none, none}, axesOf(access)});
}

int Case::load(afp_type type, const afp_access& access, const Filler& filler, int index,
               int guard) {
    const int slot = addBuffer(type, access, filler);
    return addValue({AFP_LOAD, type, 0, slot, {index, guard, none}, axesOf(access)});
}

int Case::reload(int load, afp_access access, int guard) {
    access.buffer = accesses_[values_[load].slot].buffer;
    return addValue(
        {AFP_LOAD, typeOf(load), 0, addAccess(access), {none, guard, none}, axesOf(access)});
}

int Case::random(afp_type type, const afp_access& access, int key, int counter,
                 afp_random_pick pick) {
    return addValue(
        {AFP_RANDOM, type, pick, addAccess(access), {key, counter, none}, axesOf(access)});
}

int Case::apply(afp_op op, int a, int b, int c) {
    return addValue({AFP_APPLY, resultType(op, typeOf(a)), op, none, {a, b, c}});
}

int Case::cast(afp_type type, int value) {
    return addValue({AFP_CAST, type, 0, none, {value, none, none}});
}

int Case::bitcast(afp_type type, int value) {
    return addValue({AFP_BITCAST, type, 0, none, {value, none, none}});
}

int Case::select(int condition, int yes, int no) {
    return addValue({AFP_SELECT, typeOf(yes), 0, none, {condition, yes, no}});
}

int Case::reduce(afp_combiner combiner, int value) {
    return addValue({AFP_REDUCE, typeOf(value), combiner, none, {value, none, none}});
}

int Case::position(int reduce) {
    return addValue({AFP_POSITION, AFP_U32, 0, none, {reduce, none, none}});
}

int Case::carry(int initial) {
    const uint32_t everyAxis = (1U << extents_.size()) - 1;
    return addValue({AFP_CARRY, typeOf(initial), 0, none, {initial, none, none}, everyAxis});
}

void Case::addSink(afp_sink sink, const afp_access& access, const Filler& filler,
                   Tolerance tolerance) {
    sink.access = addBuffer(typeOf(sink.value), access, filler);
    buffers_.back().tolerance = tolerance;
    sinks_.push_back(sink);
}

void Case::store(int value, const afp_access& access, Tolerance tolerance, std::string label) {
    addSink({AFP_STORE, AFP_SUM, value, none, none, none, none}, access, {}, tolerance);
    buffers_.back().label = std::move(label);
}

void Case::scan(afp_sink_kind kind, afp_combiner combiner, int value, const afp_access& access,
                int flag, Tolerance tolerance) {
    addSink({kind, combiner, value, none, flag, none, none}, access, {}, tolerance);
}

void Case::compact(int value, int flag) {
    const int count = addBuffer(AFP_S64, over({}), {});
    addSink({AFP_COMPACT, AFP_SUM, value, none, flag, none, count}, everywhere(), {}, {});
}

void Case::scatter(int value, const afp_access& access, int index, int flag) {
    addSink({AFP_SCATTER, AFP_SUM, value, none, flag, index, none}, access, {}, {});
}

void Case::scatterCombine(afp_combiner combiner, int value, const afp_access& access, int index,
                          int flag) {
    addSink({AFP_SCATTER_COMBINE, combiner, value, none, flag, index, none}, access,
            integers(typeOf(value), 1, 3, 77), eitherZero);
}

uint32_t Case::features() const {
    uint32_t features = 0;
    std::vector<bool> reduced;
    for (const afp_value& value : values_) {
        bool afterReduction = false;
        for (const int operand : value.operands) {
            afterReduction |= value.kind != AFP_CARRY && operand != none && reduced[operand];
        }
        if (afterReduction && (value.kind == AFP_REDUCE || (value.varies & rowAxes()) != 0)) {
            features |= AFP_FEATURE_STAGES;
        }
        features |= value.kind == AFP_CARRY ? AFP_FEATURE_CARRY : 0;
        reduced.push_back(afterReduction || value.kind == AFP_REDUCE);
    }
    for (const afp_sink& sink : sinks_) {
        const bool spread =
            reduced[sink.value] && (axesOf(accesses_[sink.access]) & rowAxes()) != 0;
        switch (sink.kind) {
            case AFP_STORE: features |= spread ? AFP_FEATURE_STAGES : 0; break;
            case AFP_COMPACT: features |= AFP_FEATURE_COMPACT; break;
            case AFP_SCATTER:
            case AFP_SCATTER_COMBINE: features |= AFP_FEATURE_SCATTER; break;
            default: features |= AFP_FEATURE_SCAN; break;
        }
    }
    return features;
}

afp_program Case::program() const {
    afp_program program = {.features = features(),
                           .axis_count = static_cast<int32_t>(extents_.size()),
                           .row_begin = rowBegin_,
                           .row_end = rowEnd_,
                           .values = values_.data(),
                           .accesses = accesses_.data(),
                           .sinks = sinks_.data(),
                           .buffer_types = bufferTypes_.data(),
                           .value_count = static_cast<int32_t>(values_.size()),
                           .access_count = static_cast<int32_t>(accesses_.size()),
                           .sink_count = static_cast<int32_t>(sinks_.size()),
                           .buffer_count = static_cast<int32_t>(buffers_.size()),
                           .scalar_count = static_cast<int32_t>(scalars_.size())};
    std::copy(extents_.begin(), extents_.end(), program.extent);
    return program;
}

Cases allCases(int generated) {
    const auto wanted =
        system::parseInteger(system::variable("ANYFIRE_TEST_PROGRAMS").value_or(""));
    Cases all;
    for (const Cases& some : {operationCases(), accessCases(), rowCases(),
                              generatedCases(static_cast<int>(wanted.value_or(generated)))}) {
        all.insert(all.end(), some.begin(), some.end());
    }
    return all;
}

std::string shapeName(const std::vector<int64_t>& extents) {
    std::string name;
    for (const int64_t extent : extents) {
        name += text("{}{}", name.empty() ? "" : "x", extent);
    }
    return name;
}

}  // namespace anyfire::programs
