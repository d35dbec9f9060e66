#include "interpreter.hpp"

#include <cmath>
#include <cstring>
#include <optional>
#include <span>

namespace example {
namespace {

bool isFloat(afp_type type) { return type == AFP_F32 || type == AFP_F64; }

/// Calls `visit` with a zero of the type, and says whether it is one that we take.
template <class Visit>
bool withType(afp_type type, Visit visit) {
    switch (type) {
        case AFP_F32: visit(float()); return true;
        case AFP_F64: visit(double()); return true;
        case AFP_B8: visit(int8_t()); return true;
        case AFP_S32: visit(int32_t()); return true;
        case AFP_S64: visit(int64_t()); return true;
        default: return false;
    }
}

double read(afp_type type, const void* address) {
    double result = 0;
    withType(type, [&](auto element) {
        std::memcpy(&element, address, sizeof element);
        result = static_cast<double>(element);
    });
    return result;
}

void write(afp_type type, void* address, double value) {
    withType(type, [&](auto element) {
        element = static_cast<decltype(element)>(value);
        std::memcpy(address, &element, sizeof element);
    });
}

std::optional<double> apply(int op, double a, double b) {
    switch (op) {
        case AFP_OP_add: return a + b;
        case AFP_OP_sub: return a - b;
        case AFP_OP_mul: return a * b;
        case AFP_OP_div: return a / b;
        case AFP_OP_neg: return -a;
        case AFP_OP_abs: return std::fabs(a);
        case AFP_OP_sqrt: return std::sqrt(a);
        case AFP_OP_exp: return std::exp(a);
        case AFP_OP_log: return std::log(a);
        case AFP_OP_eq: return a == b;
        case AFP_OP_lt: return a < b;
        case AFP_OP_le: return a <= b;
        default: return std::nullopt;
    }
}

bool canEvaluate(const afp_value& value, const afp_program& program) {
    switch (value.kind) {
        case AFP_SCALAR:
        case AFP_COORDINATE:
        case AFP_SELECT: return true;
        case AFP_LOAD: return value.type != AFP_S64;  // A double cannot hold them all.
        case AFP_CAST: return isFloat(value.type);
        case AFP_REDUCE: return isFloat(value.type) && value.code == AFP_SUM;
        case AFP_APPLY:
            return isFloat(program.values[value.operands[0]].type) && apply(value.code, 1, 1);
        default: return false;
    }
}

}  // namespace

const char* whatIsLacking(const afp_program& program) {
    // With no accepts() in the table, the front sends only stores and reductions.
    for (const afp_value& value : std::span(program.values, program.value_count)) {
        if (!withType(value.type, [](auto) {}) || !canEvaluate(value, program)) {
            return "the example plugin has only basic arithmetic and sums of floats";
        }
    }
    return nullptr;
}

Program::Program(const afp_program& source)
    : axisCount_(source.axis_count),
      rowBegin_(source.row_begin),
      rowEnd_(source.row_end),
      extent_(source.extent, source.extent + source.axis_count),
      values_(source.values, source.values + source.value_count),
      accesses_(source.accesses, source.accesses + source.access_count),
      sinks_(source.sinks, source.sinks + source.sink_count),
      bufferTypes_(source.buffer_types, source.buffer_types + source.buffer_count) {}

void Program::run(const afp_arguments& arguments) const {
    Point point{};
    do {
        Values values{};
        do {
            for (size_t i = 0; i < values_.size(); ++i) {
                const double exact = evaluate(i, values, point, arguments);
                values[i] = values_[i].type == AFP_F32 && values_[i].kind != AFP_REDUCE
                                ? static_cast<float>(exact)
                                : exact;
            }
            // A sum's place is the same all along the row, so its last running total stays there.
            for (const afp_sink& sink : sinks_) {
                const afp_access& access = accesses_[sink.access];
                write(bufferTypes_[access.buffer], addressAt(access, point, arguments),
                      values[sink.value]);
            }
        } while (advance(point, true));
    } while (advance(point, false));
}

/// Steps the axes of the row, or the others. False once they have all come back to zero.
bool Program::advance(Point& point, bool alongRow) const {
    for (int axis = 0; axis < axisCount_; ++axis) {
        if ((axis >= rowBegin_ && axis < rowEnd_) == alongRow) {
            if (++point[axis] < extent_[axis]) {
                return true;
            }
            point[axis] = 0;
        }
    }
    return false;
}

int64_t Program::indexAt(const afp_access& access, const Point& point) const {
    int64_t index = access.origin;
    for (int axis = 0; axis < axisCount_; ++axis) {
        index += access.stride[axis] * ((point[axis] + access.rotation[axis]) % extent_[axis]);
    }
    return index;
}

void* Program::addressAt(const afp_access& access, const Point& point,
                         const afp_arguments& arguments, int64_t extra) const {
    const afp_pointer& buffer = arguments.buffers[access.buffer];
    const int64_t element = buffer.offset + indexAt(access, point) + extra;
    return static_cast<char*>(buffer.memory) + element * afp_size_of(bufferTypes_[access.buffer]);
}

double Program::evaluate(size_t index, const Values& values, const Point& point,
                         const afp_arguments& arguments) const {
    const afp_value& value = values_[index];
    const auto operand = [&](int place, double absent = 0) {
        return value.operands[place] == AFP_NONE ? absent : values[value.operands[place]];
    };
    switch (value.kind) {
        case AFP_SCALAR: return read(value.type, &arguments.scalars[value.slot]);
        case AFP_COORDINATE: return static_cast<double>(indexAt(accesses_[value.slot], point));
        case AFP_LOAD:
            if (operand(1, 1) == 0) {
                return 0;
            }
            return read(value.type, addressAt(accesses_[value.slot], point, arguments,
                                              static_cast<int64_t>(operand(0))));
        case AFP_APPLY: return *apply(value.code, operand(0), operand(1));
        case AFP_SELECT: return operand(0) != 0 ? operand(1) : operand(2);
        case AFP_REDUCE: return values[index] + operand(0);
        default: return operand(0);  // A cast, which run() rounds.
    }
}

}  // namespace example
