#include "tests/programs/reference.hpp"

#include <cmath>
#include <cstring>

#include "tests/programs/operations.hpp"

namespace anyfire::programs {
namespace {

/// A combiner's running result. Floats are held more precisely than their type.
class Total {
  public:
    Total(afp_combiner combiner, afp_type type) : combiner_(combiner), type_(type) {
        const long double identities[] = {0, 1, INFINITY, -INFINITY};
        number_ = identities[combiner];
        whole_ = elementOf(type, number_);
    }

    /// Says whether the position of MIN or MAX moves to this value.
    bool add(Element value) {
        const long double number = numberOf(type_, value);
        if (combiner_ == AFP_SUM || combiner_ == AFP_PRODUCT) {
            number_ = combiner_ == AFP_SUM ? number_ + number : number_ * number;
            whole_ = wrap(
                type_, combiner_ == AFP_SUM ? whole_.bits + value.bits : whole_.bits * value.bits);
            return false;
        }
        const bool moves = combiner_ == AFP_MIN
                               ? number <= number_
                               : number > number_ || (number == number_ && !found_);
        if (moves) {
            number_ = number;
            whole_ = value;
            found_ = true;
        }
        return moves;
    }

    Element result() const { return isFloat(type_) ? elementOf(type_, number_) : whole_; }

  private:
    afp_combiner combiner_;
    afp_type type_;
    long double number_;
    Element whole_;
    bool found_ = false;
};

class Interpreter {
  public:
    explicit Interpreter(const Case& test)
        : test_(test),
          program_(test.program()),
          buffers_(test.buffers()),
          values_(program_.value_count),
          previous_(program_.value_count),
          positions_(program_.value_count) {}

    std::vector<Buffer> run() {
        do {
            reduceRow();
            sinkRow();
        } while (step(~test_.rowAxes()));
        if (const afp_sink& sink = program_.sinks[0]; sink.kind == AFP_COMPACT) {
            write(sink.count_access, 0, {compacted_});
        }
        return std::move(buffers_);
    }

  private:
    /// Moves to the next point along these axes; false when it comes back to the first.
    bool step(uint32_t axes) {
        for (int axis = 0; axis < program_.axis_count; ++axis) {
            if ((axes >> axis & 1) != 0) {
                if (++point_[axis] < program_.extent[axis]) {
                    return true;
                }
                point_[axis] = 0;
            }
        }
        return false;
    }

    int64_t numberAt(int slot) const {
        const afp_access& access = program_.accesses[slot];
        int64_t number = access.origin;
        for (int axis = 0; axis < program_.axis_count; ++axis) {
            number += access.stride[axis] *
                      ((point_[axis] + access.rotation[axis]) % program_.extent[axis]);
        }
        return number;
    }

    Buffer& bufferOf(int slot) { return buffers_[program_.accesses[slot].buffer]; }

    void write(int slot, int64_t index, Element element) {
        bufferOf(slot).set(numberAt(slot) + index, element);
    }

    Element operand(int id) const { return id == AFP_NONE ? Element{} : values_[id]; }
    bool holds(int id, bool ifAbsent) const {
        return id == AFP_NONE ? ifAbsent : values_[id].bits != 0;
    }

    int64_t indexOf(int id) const {
        return id == AFP_NONE ? 0 : integerOf(program_.values[id].type, values_[id]);
    }

    Element random(const afp_value& value) const {
        const uint64_t size = afp_size_of(value.type);
        const uint64_t block = 256 * (16 / size);
        const auto e = static_cast<uint64_t>(numberAt(value.slot));
        const uint64_t n = operand(value.operands[1]).bits + block * (e / block) + e % 256;
        const uint64_t own = e % block / 256;
        const uint64_t picks[] = {own, own & ~uint64_t{1}, own | 1};
        const auto words = philox({static_cast<uint32_t>(n), static_cast<uint32_t>(n >> 32), 0, 0},
                                  operand(value.operands[0]).bits);
        Element result;
        std::memcpy(&result.bits,
                    reinterpret_cast<const char*>(words.data()) + picks[value.code] * size, size);
        return result;
    }

    Element evaluate(int id, bool firstInRow) {
        const afp_value& value = program_.values[id];
        const int32_t* in = value.operands;
        switch (value.kind) {
            case AFP_SCALAR: return {test_.scalars()[value.slot]};
            case AFP_COORDINATE:
                return wrap(value.type, static_cast<uint64_t>(numberAt(value.slot)));
            case AFP_LOAD:
                return holds(in[1], true)
                           ? bufferOf(value.slot).get(numberAt(value.slot) + indexOf(in[0]))
                           : Element{};
            case AFP_RANDOM: return random(value);
            case AFP_APPLY:
                return applyOperation(static_cast<afp_op>(value.code), program_.values[in[0]].type,
                                      operand(in[0]), operand(in[1]), operand(in[2]));
            case AFP_CAST:
                return castElement(program_.values[in[0]].type, value.type, operand(in[0]));
            case AFP_BITCAST: return operand(in[0]);
            case AFP_SELECT: return operand(holds(in[0], false) ? in[1] : in[2]);
            case AFP_POSITION: return {positions_[in[0]]};
            case AFP_CARRY: return firstInRow ? operand(in[0]) : previous_[in[1]];
            default: return values_[id];
        }
    }

    /// Visits each point of the row, with the values before `end` known there.
    template <class Visit>
    void walkRow(int end, Visit visit) {
        uint64_t place = 0;
        do {
            for (int id = 0; id < end; ++id) {
                values_[id] = evaluate(id, place == 0);
            }
            visit(place++);
            if ((program_.features & AFP_FEATURE_CARRY) != 0) {
                previous_ = values_;
            }
        } while (step(test_.rowAxes()));
    }

    void reduceRow() {
        for (int id = 0; id < program_.value_count; ++id) {
            const afp_value& value = program_.values[id];
            if (value.kind == AFP_REDUCE) {
                Total total(static_cast<afp_combiner>(value.code), value.type);
                positions_[id] = 0;
                walkRow(value.operands[0] + 1, [&](uint64_t place) {
                    positions_[id] = total.add(values_[value.operands[0]]) ? place : positions_[id];
                });
                values_[id] = total.result();
            }
        }
    }

    void sinkRow() {
        const afp_sink& first = program_.sinks[0];
        const bool scans = (program_.features & AFP_FEATURE_SCAN) != 0;
        const Total fresh(first.combiner, scans ? program_.values[first.value].type : AFP_U8);
        Total running = fresh;
        walkRow(program_.value_count, [&](uint64_t) {
            if (scans) {
                running = holds(first.flag, false) ? fresh : running;
                const Element before = running.result();
                running.add(values_[first.value]);
                write(first.access, 0,
                      first.kind == AFP_SCAN_EXCLUSIVE ? before : running.result());
                return;
            }
            for (int index = 0; index < program_.sink_count; ++index) {
                if (holds(program_.sinks[index].flag, true)) {
                    sinkPoint(program_.sinks[index]);
                }
            }
        });
    }

    void sinkPoint(const afp_sink& sink) {
        Buffer& buffer = bufferOf(sink.access);
        Element element = values_[sink.value];
        if (sink.kind == AFP_COMPACT) {
            buffer.set(program_.accesses[sink.access].origin + static_cast<int64_t>(compacted_++),
                       element);
            return;
        }
        if (sink.kind == AFP_SCATTER_COMBINE) {
            Total total(sink.combiner, buffer.type);
            total.add(buffer.get(numberAt(sink.access) + indexOf(sink.index)));
            total.add(element);
            element = total.result();
        }
        write(sink.access, indexOf(sink.index), element);
    }

    const Case& test_;
    afp_program program_;
    std::vector<Buffer> buffers_;
    std::vector<Element> values_;
    std::vector<Element> previous_;
    std::vector<uint64_t> positions_;
    int64_t point_[AFP_MAX_AXES] = {};
    uint64_t compacted_ = 0;
};

}  // namespace

std::vector<Buffer> interpret(const Case& test) { return Interpreter(test).run(); }

}  // namespace anyfire::programs
