#include "gpu/emit/body.hpp"

#include <algorithm>

#include "gpu/emit/operations.hpp"
#include "gpu/plan/schedules.hpp"
#include "support/failure.hpp"
#include "system/strings.hpp"

namespace anyfire::gpu {
namespace {

constexpr std::string_view members = "xyzw";

bool isBoundBySchedule(const afp_value& value) {
    return value.kind == AFP_REDUCE || value.kind == AFP_POSITION || value.kind == AFP_CARRY;
}

std::string startOf(int32_t access) { return text("p.start{}", access); }

std::string extentOf(int32_t axis) { return number(numberOf(axis, AxisNumber::Extent)); }

std::string choose(const std::string& condition, const std::string& yes, const std::string& no) {
    return condition.empty() ? yes : text("{} ? {} : {}", condition, yes, no);
}

}  // namespace

std::string Chunk::valid() const { return both(innerValid, outerValid); }

std::string both(const std::string& left, const std::string& right) {
    return left.empty() || right.empty() ? left + right : text("{} && {}", left, right);
}

std::string onlyIf(const std::string& condition) {
    return condition.empty() ? "" : text("if ({}) ", condition);
}

std::string number(int32_t place) { return text("p.number[{}]", place); }

Body::Body(Source& source, const Form& form) : source_(source), form_(form) {
    for (const afp_value& value : form.values) {
        uint32_t varies = value.kind == AFP_CARRY ? ~0U : value.varies;
        for (const int32_t operand : value.operands) {
            if (operand != AFP_NONE && !isBoundBySchedule(value)) {
                varies |= varies_[operand];
            }
        }
        varies_.push_back(varies);
    }
}

std::string Body::keyOf(int32_t id, const Chunk& chunk, int lane) const {
    std::string key = text("#{}", id);
    for (int32_t axis = 0; axis < AFP_MAX_AXES; ++axis) {
        if ((varies_[id] >> axis & 1) != 0) {
            key += ' ' + chunk.at[axis];
            if (axis == chunk.laneAxis && lane != 0) {
                key += text("+{}", lane);
            }
        }
    }
    return key;
}

bool Body::isKnown(int32_t id, const Chunk& chunk, int lane) const {
    return source_.recall(keyOf(id, chunk, lane)) != nullptr;
}

void Body::bind(int32_t id, const Chunk& chunk, int lane, const std::string& name) {
    source_.remember(keyOf(id, chunk, lane), name);
}

std::string Body::value(int32_t id, const Chunk& chunk, int lane) {
    if (const std::string* name = source_.recall(keyOf(id, chunk, lane))) {
        return *name;
    }
    // Operands go first and in order, so that a long chain needs no deep recursion.
    std::vector<int32_t> pending = {id};
    std::string name;
    while (!pending.empty()) {
        const afp_value& next = form_.values[pending.back()];
        const auto* missing = std::find_if(
            std::begin(next.operands), std::end(next.operands),
            [&](int32_t operand) { return operand != AFP_NONE && !isKnown(operand, chunk, lane); });
        if (missing != std::end(next.operands) && !isBoundBySchedule(next)) {
            pending.push_back(*missing);
            continue;
        }
        name = source_.let(typeName(next.type), compute(pending.back(), chunk, lane));
        bind(pending.back(), chunk, lane, name);
        pending.pop_back();
    }
    return name;
}

Names Body::values(int32_t id, const Chunk& chunk) {
    Names names;
    for (int lane = 0; lane < chunk.lanes; ++lane) {
        names.push_back(value(id, chunk, lane));
    }
    return names;
}

std::string Body::compute(int32_t id, const Chunk& chunk, int lane) {
    const afp_value& value = form_.values[id];
    if (isBoundBySchedule(value)) {
        throw support::Failure(AFP_FAILED, "a program uses a row's result before it is known");
    }
    Names operands;
    for (const int32_t operand : value.operands) {
        if (operand != AFP_NONE) {
            operands.push_back(this->value(operand, chunk, lane));
        }
    }
    const afp_type from =
        value.operands[0] != AFP_NONE ? form_.values[value.operands[0]].type : value.type;
    switch (value.kind) {
        case AFP_SCALAR: {
            const afp_type bits = unsignedOfSize(afp_size_of(value.type));
            return bitcast(source_, text("({})p.scalar[{}]", typeName(bits), value.slot), bits,
                           value.type);
        }
        case AFP_COORDINATE: return coordinate(value.slot, chunk, lane);
        case AFP_LOAD: return load(id, chunk, lane);
        case AFP_RANDOM: return random(value, chunk, lane);
        case AFP_APPLY: return apply(source_, static_cast<afp_op>(value.code), from, operands);
        case AFP_CAST: return cast(source_, operands[0], from, value.type);
        case AFP_BITCAST: return bitcast(source_, operands[0], from, value.type);
        default: return text("{} != 0 ? {} : {}", operands[0], operands[1], operands[2]);
    }
}

std::string Body::offset(const AccessForm& access, const Chunk& chunk, int lane) {
    // The slowest axes come first, so that lanes and neighbours share the start of the sum.
    std::string sum = "0";
    for (int32_t axis = AFP_MAX_AXES - 1; axis >= 0; --axis) {
        if (access.stride[axis] == alwaysZero) {
            continue;
        }
        std::string place = chunk.at[axis];
        if (axis == chunk.laneAxis && lane != 0) {
            place = text("({} + {})", place, lane);
        }
        if (access.rotation[axis] != alwaysZero) {
            const std::string turned =
                source_.let("Index", text("{} + {}", place, number(access.rotation[axis])));
            place =
                source_.let("Index", text("{0} < {1} ? {0} : {0} - {1}", turned, extentOf(axis)));
        }
        if (access.stride[axis] != alwaysOne) {
            place = text("{} * {}", place, number(access.stride[axis]));
        }
        sum = source_.let("Index", sum == "0" ? place : text("{} + {}", sum, place));
    }
    return sum;
}

std::string Body::coordinate(int32_t access, const Chunk& chunk, int lane) {
    return text("(Index){} + {}", startOf(access), offset(form_.accesses[access], chunk, lane));
}

std::string Body::address(int32_t access, const Chunk& chunk, int lane) {
    const AccessForm& form = form_.accesses[access];
    if (lane != 0 && form.stride[chunk.laneAxis] == alwaysOne &&
        form.rotation[chunk.laneAxis] == alwaysZero) {
        return text("({} + {})", address(access, chunk, 0), lane);
    }
    const std::string buffer = source_.isCuda() ? "" : text("b{} + ", form.buffer);
    return text("({}{} + {})", buffer, startOf(access), offset(form, chunk, lane));
}

std::string Body::load(int32_t id, const Chunk& chunk, int lane) {
    const afp_value& value = form_.values[id];
    const bool mayLieOutside = !chunk.laneValid.empty() && variesAlong(id, form_.tiling.inner);
    const AccessForm& access = form_.accesses[value.slot];
    const int32_t index = value.operands[0];
    const int32_t guard = value.operands[1];
    if (chunk.lanes > 1 && access.packedAxis == chunk.laneAxis && index == AFP_NONE &&
        guard == AFP_NONE) {
        // Under a rotation, the lanes lie in the two packs that start this many lanes away.
        const int place = lane + access.laneShift;
        const int start = place / chunk.lanes * chunk.lanes - access.laneShift;
        const std::string type = packName(source_.traits().dialect, value.type, chunk.lanes);
        // An aligned pack that holds one of a buffer's elements can be read whole.
        const std::string read =
            text("*(const GLOBAL {}*){}", type, address(value.slot, chunk, start));
        const std::string nothing = source_.isCuda() ? type + "{}" : text("({})(0)", type);
        const std::string pack =
            source_.let(type, choose(mayLieOutside ? chunk.innerValid : "", read, nothing));
        return text("{}.{}", pack, members[place % chunk.lanes]);
    }
    const std::string element = text("{}[{}]", address(value.slot, chunk, lane),
                                     index == AFP_NONE ? "0" : this->value(index, chunk, lane));
    const std::string isWanted = guard == AFP_NONE ? "" : this->value(guard, chunk, lane) + " != 0";
    return choose(both(mayLieOutside ? chunk.laneValid[lane] : "", isWanted), element,
                  zero(source_, value.type));
}

std::string Body::random(const afp_value& value, const Chunk& chunk, int lane) {
    const AccessForm& access = form_.accesses[value.slot];
    const int perCall = static_cast<int>(16 / afp_size_of(value.type));
    std::string call;
    std::string place;
    if (access.isDenseRandom != 0 && !chunk.tileStart.empty()) {
        call = text("{} + ({} + {})", startOf(value.slot), chunk.tileStart,
                    chunk.step / perCall * perCall * randomStride);
        place = text("{}", chunk.step % perCall);
    } else {
        const std::string element = source_.let("u64", coordinate(value.slot, chunk, lane));
        place = source_.let("u32", text("{} / {} % {}", element, randomStride, perCall));
        call = text("({} - {} * {})", element, place, randomStride);
    }
    if (value.code != AFP_PICK_OWN) {
        place += value.code == AFP_PICK_FIRST ? " & ~1" : " | 1";
    }
    const std::string key = this->value(value.operands[0], chunk, lane);
    const std::string counter = text("{} + {}", this->value(value.operands[1], chunk, lane), call);
    return pickRandom(source_, value.type, source_.let("uint4", philox(source_, key, counter)),
                      place);
}

std::vector<int32_t> Body::sourcesOf(const std::vector<int32_t>& roots) const {
    std::vector<char> isNeeded(form_.values.size());
    for (const int32_t root : roots) {
        if (root != AFP_NONE) {
            isNeeded[root] = 1;
        }
    }
    std::vector<int32_t> ids;
    for (auto id = static_cast<int32_t>(isNeeded.size()) - 1; id >= 0; --id) {
        if (isNeeded[id] == 0 || isBoundBySchedule(form_.values[id])) {
            continue;
        }
        ids.push_back(id);
        for (const int32_t operand : form_.values[id].operands) {
            if (operand != AFP_NONE) {
                isNeeded[operand] = 1;
            }
        }
    }
    std::reverse(ids.begin(), ids.end());
    return ids;
}

void Body::hoist(const std::vector<int32_t>& ids, const std::vector<Chunk>& chunks) {
    for (const int32_t id : ids) {
        if (!variesAlong(id, form_.tiling.inner)) {
            for (const Chunk& chunk : chunks) {
                values(id, chunk);
            }
        }
    }
}

void Body::preload(const std::vector<int32_t>& ids, const std::vector<Chunk>& chunks) {
    for (const int32_t id : ids) {
        if (form_.values[id].kind == AFP_LOAD) {
            for (const Chunk& chunk : chunks) {
                values(id, chunk);
            }
        }
    }
}

void Body::prefetch(const std::vector<int32_t>& ids, const Chunk& chunk) {
    for (const int32_t id : ids) {
        const afp_value& value = form_.values[id];
        if (value.kind == AFP_LOAD && value.operands[0] == AFP_NONE &&
            value.operands[1] == AFP_NONE && variesAlong(id, form_.tiling.inner)) {
            source_.line(R"({}asm volatile("prefetch.global.L2 [%0];" : : "l"({}));)",
                         onlyIf(chunk.valid()), address(value.slot, chunk, 0));
        }
    }
}

bool Body::movesAlong(int32_t access, const Axes& axes) const {
    return std::any_of(axes.begin(), axes.end(), [&](int32_t axis) {
        return form_.accesses[access].stride[axis] != alwaysZero;
    });
}

// A sector is written by the strip in which it starts.
std::string Body::isOwnSector(int32_t access, const Chunk& chunk) {
    const Tiling& tiling = form_.tiling;
    if (tiling.overlap == 0) {
        return {};
    }
    const size_t chunkBytes =
        afp_size_of(form_.bufferTypes[form_.accesses[access].buffer]) * tiling.lanes;
    return text("(u32)({}) - (u32)(size_t){} / {} % {} < {}", chunk.stripPlace,
                address(access, chunk, 0), chunkBytes, tiling.overlap,
                tiling.stripChunks() - tiling.overlap);
}

void Body::store(int32_t access, const Chunk& chunk, const Names& lanes,
                 const std::string& condition) {
    const AccessForm& form = form_.accesses[access];
    const std::string isWanted =
        both(both(chunk.outerValid, condition), isOwnSector(access, chunk));
    const auto storeEach = [&] {
        for (int lane = 0; lane < chunk.lanes; ++lane) {
            source_.line("{}*{} = {};", onlyIf(both(chunk.innerValidAt(lane), isWanted)),
                         address(access, chunk, lane), lanes[lane]);
        }
    };
    if (chunk.lanes == 1 || form.packedAxis != chunk.laneAxis) {
        storeEach();
        return;
    }
    const std::string type =
        packName(source_.traits().dialect, form_.bufferTypes[form.buffer], chunk.lanes);
    const std::string pack = text("{}({})", source_.isCuda() ? "make_" + type : "(" + type + ")",
                                  system::join(lanes, ", "));
    const std::string isWhole = form_.tiling.isRagged != 0
                                    ? both(chunk.laneValid.front(), chunk.laneValid.back())
                                    : chunk.innerValid;
    source_.line("{}*(GLOBAL {}*){} = {};", onlyIf(both(isWhole, isWanted)), type,
                 address(access, chunk, 0), pack);
    if (form_.tiling.isRagged != 0) {
        source_.open("else {}", onlyIf(chunk.innerValid));
        storeEach();
        source_.close();
    }
}

void Body::locate(Chunk& chunk, const Axes& axes, std::string index) {
    const Tiling& tiling = form_.tiling;
    for (const int32_t axis : axes) {
        const int lanes = axis == tiling.laneAxis ? tiling.lanes : 1;
        std::string place = index;
        if (axis != *(axes.end() - 1)) {
            const std::string count =
                lanes == 1 ? extentOf(axis) : text("({} / {}u)", extentOf(axis), lanes);
            const std::string quotient =
                form_.signature.isWide != 0
                    ? text("(u64){} / (u64){}", index, count)
                    : text("(MUL_HIGH((u32){0}, (u32){1}) + (u32){0}) >> {2}", index,
                           number(numberOf(axis, AxisNumber::Magic)),
                           number(numberOf(axis, AxisNumber::Shift)));
            index = source_.let("Index", quotient);
            place = source_.let("Index", text("{} - {} * {}", place, index, count));
        }
        chunk.at[axis] = lanes == 1 ? place : source_.let("Index", text("{} * {}", place, lanes));
        if (axis == tiling.laneAxis) {
            chunk.laneAxis = axis;
            chunk.lanes = lanes;
        }
    }
}

}  // namespace anyfire::gpu
