#include "cpu/program/pass_builder.hpp"

#include <cstring>

#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::cpu {
namespace {

bool isInteger(afp_type type) {
    return type != AFP_F16 && type != AFP_F32 && type != AFP_F64 && type != AFP_C32 &&
           type != AFP_C64;
}

[[noreturn]] void refuse(const char* what, int code, int type) {
    throw support::Failure(AFP_UNSUPPORTED, text("{} {} does not take type {}", what, code, type));
}

}  // namespace

int addRegister(Plan& plan, afp_type type, Shape shape, int level) {
    plan.registers.push_back({afp_size_of(type), shape, level});
    return static_cast<int>(plan.registers.size()) - 1;
}

PassBuilder::PassBuilder(const afp_program& program, Plan& plan, SharedValues& shared,
                         PassOptions options)
    : program_(program),
      plan_(plan),
      schedule_(options.schedule),
      shared_(shared),
      level_(options.level),
      prefetchLevel_(options.prefetchLevel),
      wantedLater_(std::move(options.wantedLater)),
      registerOf_(program.value_count, AFP_NONE) {}

int PassBuilder::value(int id) {
    if (id == AFP_NONE) {
        return AFP_NONE;
    }
    if (registerOf_[id] == AFP_NONE) {
        if (shared_.kept[id] != AFP_NONE && &schedule_ == &plan_.schedule) {
            registerOf_[id] = recall(shared_.kept[id]);
        } else {
            registerOf_[id] = compute(id);
            keepIfWanted(id, registerOf_[id]);
        }
    }
    return registerOf_[id];
}

int PassBuilder::compute(int id) {
    const afp_value& node = program_.values[id];
    switch (node.kind) {
        case AFP_SCALAR: {
            const int result = addResult(node.type, {});
            const auto point = [result, slot = node.slot](Frame& frame) {
                frame.values[result] = &frame.arguments->scalars[slot];
            };
            return emit(result, makeInstruction(point), {});
        }
        case AFP_COORDINATE: return coordinate(addressing(program_.accesses[node.slot]), node.type);
        case AFP_LOAD: return load(node);
        case AFP_RANDOM: return random(node);
        case AFP_CARRY: return carry(node);
        case AFP_REDUCE:
        case AFP_POSITION: return reduced(id);
        case AFP_BITCAST: return value(node.operands[0]);
        case AFP_CAST:
            return cast(value(node.operands[0]), program_.values[node.operands[0]].type, node.type);
        case AFP_SELECT:
        case AFP_APPLY: {
            std::vector<int> reads;
            for (const int operand : node.operands) {
                if (operand != AFP_NONE) {
                    reads.push_back(value(operand));
                }
            }
            if (node.kind == AFP_SELECT) {
                return map(selectKernel(afp_size_of(node.type)), {AFP_SELECT, node.type, node.type},
                           std::move(reads));
            }
            return apply(static_cast<afp_op>(node.code), program_.values[node.operands[0]].type,
                         node.type, std::move(reads));
        }
        default: refuse("value kind", node.kind, node.type);
    }
}

int PassBuilder::reduced(int id) {
    const int source = shared_.reduced[id];
    if (!schedule_.packsRows()) {
        return source;
    }
    const afp_type type = program_.values[id].type;
    const Shape shape = schedule_.tiling == Tiling::Interleaved ? Full : Current;
    const int result = addRegister(plan_, type, shape, schedule_.keptLoops);
    return emit(result, makeExpansion(schedule_, result, source, afp_size_of(type)), {source});
}

void PassBuilder::keepIfWanted(int id, int result) {
    constexpr size_t mostRowBytes = size_t{256} * 1024;
    constexpr size_t mostFrameBytes = size_t{1024} * 1024;
    Register& place = plan_.registers[result];
    if (wantedLater_.empty() || !wantedLater_[id] || !isCostly(program_.values[id]) ||
        place.shape != Current || place.level != level_) {
        return;
    }
    const size_t stepBytes = tileBytes(schedule_.lanes(), place.elementBytes);
    const size_t rowBytes = stepBytes * static_cast<size_t>(schedule_.rowSteps);
    if (rowBytes <= mostRowBytes && plan_.layout.bytes() <= mostFrameBytes) {
        place.slot = plan_.layout.reserve(rowBytes);
        place.bytesPerRowStep = stepBytes;
        shared_.kept[id] = result;
    }
}

int PassBuilder::recall(int kept) {
    // The same place under a new register, so that each pass knows only its own.
    plan_.registers.push_back(Register(plan_.registers[kept]));
    const int result = static_cast<int>(plan_.registers.size()) - 1;
    return emit(result, makeInstruction([result](Frame& frame) { frame.define(result); }), {});
}

Addressing* PassBuilder::addressing(const afp_access& access) {
    return &plan_.addressings.emplace_back(program_, schedule_, access);
}

int PassBuilder::addResult(afp_type type, const std::vector<int>& reads, const Addressing* access) {
    Shape shape = access != nullptr ? access->shape() : Uniform;
    int level = access != nullptr ? access->level() : 0;
    for (const int read : reads) {
        if (read != AFP_NONE) {
            shape = std::max(shape, plan_.registers[read].shape);
            level = std::max(level, plan_.registers[read].level);
        }
    }
    return addRegister(plan_, type, shape, level);
}

int PassBuilder::addTileRegister(afp_type type) {
    return addRegister(plan_, type, schedule_.tileShape(), level_);
}

int PassBuilder::emit(int result, InstructionPointer instruction, std::vector<int> reads) {
    steps_.push_back(
        {std::move(instruction), plan_.registers[result].level, std::move(reads), {result}});
    return result;
}

void PassBuilder::addToEveryStep(InstructionPointer instruction, std::vector<int> reads,
                                 std::vector<int> writes) {
    steps_.push_back({std::move(instruction), level_, std::move(reads), std::move(writes)});
}

int PassBuilder::map(MapKernel kernel, const Step::Work& work, std::vector<int> reads) {
    const int result = addResult(work.type, reads);
    const Shape shape = plan_.registers[result].shape;
    std::array<int, 3> from{};
    std::array<bool, 3> uniform{};
    for (size_t operand = 0; operand < from.size(); ++operand) {
        from[operand] = reads[operand < reads.size() ? operand : 0];
        uniform[operand] = plan_.registers[from[operand]].shape == Uniform;
    }
    const auto run = [=](Frame& frame) {
        const Operand operands[] = {{frame.values[from[0]], uniform[0]},
                                    {frame.values[from[1]], uniform[1]},
                                    {frame.values[from[2]], uniform[2]}};
        kernel(frame.define(result), operands, frame.lanes[shape]);
    };
    emit(result, makeInstruction(run), std::move(reads));
    steps_.back().work = work;
    return result;
}

int PassBuilder::apply(afp_op op, afp_type operandType, afp_type type, std::vector<int> reads) {
    const MapKernel kernel = operationKernel(op, operandType);
    if (kernel == nullptr) {
        refuse("operation", op, operandType);
    }
    return map(kernel, {AFP_APPLY, operandType, type, op}, std::move(reads));
}

int PassBuilder::cast(int source, afp_type from, afp_type to) {
    const bool sameBits =
        from == to || (isInteger(from) && isInteger(to) && afp_size_of(from) == afp_size_of(to));
    if (sameBits && to != AFP_B8) {
        return source;
    }
    if ((from == AFP_F16 && to != AFP_F32) || (to == AFP_F16 && from != AFP_F32)) {
        return cast(cast(source, from, AFP_F32), AFP_F32, to);
    }
    const MapKernel kernel = castKernel(from, to);
    if (kernel == nullptr) {
        refuse("a cast to type", to, from);
    }
    return map(kernel, {AFP_CAST, from, to}, {source});
}

int PassBuilder::spread(int source) {
    if (source == AFP_NONE || plan_.registers[source].shape != Uniform ||
        schedule_.tileShape() == Uniform) {
        return source;
    }
    const auto [entry, isNew] = spreadOf_.try_emplace(source, plan_.registers.size());
    const int result = entry->second;
    if (isNew) {
        const Register single = plan_.registers[source];
        plan_.registers.push_back({single.elementBytes, Full, single.level});
        const auto fill = [=, read = movers(single.elementBytes).read](Frame& frame) {
            read(frame.define(result), frame.values[source], 0, frame.lanes[Full]);
        };
        emit(result, makeInstruction(fill), {source});
    }
    return result;
}

int PassBuilder::coordinate(const Addressing* numbers, afp_type type) {
    const int result = addResult(type, {}, numbers);
    return emit(result, makeCoordinate(numbers, result, afp_size_of(type)), {});
}

IndexedAccess PassBuilder::indexed(const afp_access& access, int id) {
    const Addressing* numbers = addressing(access);
    if (numbers->shape() == Uniform && id != AFP_NONE) {
        return {numbers, lanesOf(id), program_.values[id].type == AFP_S64};
    }
    int index = coordinate(numbers, AFP_S64);
    if (id != AFP_NONE) {
        const int wide = cast(value(id), program_.values[id].type, AFP_S64);
        index = apply(AFP_OP_add, AFP_S64, AFP_S64, {index, wide});
    }
    return {addressing({access.buffer}), spread(index), true};
}

int PassBuilder::load(const afp_value& load) {
    const afp_access& access = program_.accesses[load.slot];
    LoadRequest request = {};
    request.index = value(load.operands[0]);
    request.guard = value(load.operands[1]);
    const bool gathers =
        request.index != AFP_NONE && plan_.registers[request.index].shape != Uniform;
    if (gathers) {
        const IndexedAccess lanes = indexed(access, load.operands[0]);
        request.from = lanes.base;
        request.index = lanes.index;
        request.indexIsWide = lanes.indexIsWide;
        request.guard = spread(request.guard);
    } else {
        Addressing* from = addressing(access);
        request.from = from;
        request.prefetches = prefetchLevel_ > 0 && shared_.wantsPrefetch[load.slot];
        if (request.prefetches) {
            shared_.wantsPrefetch[load.slot] = false;
            from->lookAhead(schedule_, access, std::min(prefetchLevel_, from->level()));
        }
        request.indexIsWide =
            request.index != AFP_NONE && program_.values[load.operands[0]].type == AFP_S64;
        request.guardIsUniform =
            request.guard != AFP_NONE && plan_.registers[request.guard].shape == Uniform;
    }
    const std::vector<int> reads = {request.index, request.guard};
    request.result = addResult(load.type, reads, request.from);
    request.shape = plan_.registers[request.result].shape;
    if (gathers) {
        return emit(request.result, makeGather(request), reads);
    }

    if (request.index == AFP_NONE && request.guard == AFP_NONE && schedule_.isTransposed(access)) {
        emit(request.result, makePanelLoad(request, access, schedule_, plan_.layout), reads);
        steps_.back().seldomWrites = true;
        return request.result;
    }
    // Tiles that are used again and again are copied together, lest they compete for cache sets.
    constexpr int64_t manyUses = 8;
    const bool reused = plan_.registers[request.result].level < level_ &&
                        schedule_.loops[level_ - 1].count >= manyUses;
    request.inPlace = request.from->isDense() && !reused;
    emit(request.result, makeLoad(request), reads);
    steps_.back().seldomWrites = request.inPlace;
    if (request.prefetches && request.from->isDense()) {
        steps_.back().prefetches = request.from;
    }
    return request.result;
}

int PassBuilder::random(const afp_value& random) {
    const Addressing* numbers = addressing(program_.accesses[random.slot]);
    const int key = value(random.operands[0]);
    const int counter = value(random.operands[1]);
    const int result = addResult(random.type, {}, numbers);
    const RandomRequest request = {result, afp_size_of(random.type),
                                   static_cast<afp_random_pick>(random.code), key, counter};
    if (numbers->denseLanes() >= paddedLanes) {
        const auto cache =
            randomCaches_.try_emplace({key, counter, random.type}, plan_.layout).first;
        return emit(result, makeDenseRandom(request, numbers, cache->second), {key, counter});
    }
    const int lanes = coordinate(numbers, AFP_S64);
    return emit(result, makeScatteredRandom(request, lanes, numbers->shape()),
                {key, counter, lanes});
}

/// The state takes turns between two tiles, so that one carry may be another's next value.
int PassBuilder::carry(const afp_value& carry) {
    const int initial = lanesOf(carry.operands[0]);
    const int result = addTileRegister(carry.type);
    const size_t elementBytes = afp_size_of(carry.type);
    const size_t bytes = tileBytes(schedule_.lanes(), elementBytes);
    const size_t tiles = plan_.layout.reserve(2 * bytes);
    openCarries_.push_back({carry.operands[1], tiles, bytes});
    const auto take = [=](Frame& frame) {
        void* state = frame.at<void>(tiles + static_cast<size_t>(frame.rowStep % 2) * bytes);
        if (frame.rowStep == 0) {
            std::memcpy(state, frame.values[initial], frame.lanes[Current] * elementBytes);
        }
        frame.values[result] = state;
    };
    emit(result, makeInstruction(take), {initial});
    steps_.back().seldomWrites = true;
    return result;
}

void PassBuilder::store(const afp_access& access, int source) {
    Addressing* to = addressing(access);
    to->lookAhead(schedule_, access, to->level());
    if (to->shape() != Uniform) {
        source = spread(source);
    }
    const bool streams =
        plan_.streams && (&schedule_ == &plan_.schedule || schedule_.rowSteps == 1);
    Register& place = plan_.registers[source];
    const int level = std::max(to->level(), place.level);
    if (to->isDense() && !streams && place.shape == Current && place.level == level &&
        place.bytesPerRowStep == 0) {
        place.target = to;
    }
    steps_.push_back({makeStore(to, source, streams), level, {source}});
    steps_.back().streamsTo = streams && to->isDense() ? to : nullptr;
}

Pass PassBuilder::finish() {
    while (!openCarries_.empty()) {
        const Carry carry = openCarries_.back();
        openCarries_.pop_back();
        const int next = lanesOf(carry.next);
        const size_t elementBytes = plan_.registers[next].elementBytes;
        const auto handOn = [=](Frame& frame) {
            const auto turn = static_cast<size_t>((frame.rowStep + 1) % 2);
            std::memcpy(frame.at<void>(carry.tiles + turn * carry.tileBytes), frame.values[next],
                        frame.lanes[Current] * elementBytes);
        };
        addToEveryStep(makeInstruction(handOn), {next});
    }
    return assemble(std::move(steps_), plan_);
}

}  // namespace anyfire::cpu
