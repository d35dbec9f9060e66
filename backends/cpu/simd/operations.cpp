// One loop for each row of the op table and each type that it takes.
#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/operations.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/table-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

template <class Op, class T>
void applyToLanes(void* result, const Operand* operands, size_t lanes) {
    const ScalableTag<T> d;
    constexpr size_t width = laneCount<decltype(d)>;
    const Reader<T, width> first(operands[0]);
    const Reader<T, width> second(operands[Op::arity > 1 ? 1 : 0]);
    const Reader<T, width> third(operands[Op::arity > 2 ? 2 : 0]);
    for (size_t next = 0; next < lanes; next += width) {
        const size_t lane = insideTile(next, width, lanes);
        const auto a = LoadU(d, first.at(lane));
        const auto b = Op::arity > 1 ? LoadU(d, second.at(lane)) : a;
        const auto c = Op::arity > 2 ? LoadU(d, third.at(lane)) : a;
        if constexpr (Op::result == Result::TRUTH) {
            storeTruth(Op::apply(d, a, b, c), d, static_cast<uint8_t*>(result) + lane);
        } else if constexpr (Op::result == Result::PAIR) {
            StoreInterleaved2(a, b, d, static_cast<T*>(result) + 2 * lane);
        } else {
            StoreU(Op::apply(d, a, b, c), d, static_cast<T*>(result) + lane);
        }
    }
}

template <class Op, class T>
void applyToPairs(void* result, const Operand* operands, size_t lanes) {
    struct Pair {
        T parts[2];
    };
    const ScalableTag<T> d;
    constexpr size_t width = laneCount<decltype(d)>;
    const Reader<Pair, width> pairs(operands[0]);
    for (size_t next = 0; next < lanes; next += width) {
        const size_t lane = insideTile(next, width, lanes);
        Vec<decltype(d)> real;
        Vec<decltype(d)> imaginary;
        LoadInterleaved2(d, reinterpret_cast<const T*>(pairs.at(lane)), real, imaginary);
        StoreU(Op::apply(d, real, imaginary, real), d, static_cast<T*>(result) + lane);
    }
}

template <class Op>
MapKernel kernelForType(afp_type type) {
    if constexpr (Op::domain == Domain::INTEGER || Op::domain == Domain::NUMBER) {
        switch (type) {
            case AFP_S32: return applyToLanes<Op, int32_t>;
            case AFP_U32: return applyToLanes<Op, uint32_t>;
            case AFP_S64: return applyToLanes<Op, int64_t>;
            case AFP_U64: return applyToLanes<Op, uint64_t>;
            default: break;
        }
    }
    if constexpr (Op::domain == Domain::FLOAT || Op::domain == Domain::NUMBER) {
        if (type == AFP_F32 || type == AFP_F64) {
            return type == AFP_F32 ? applyToLanes<Op, float> : applyToLanes<Op, double>;
        }
    } else if constexpr (Op::domain == Domain::PAIR) {
        if (type == AFP_C32 || type == AFP_C64) {
            return type == AFP_C32 ? applyToPairs<Op, float> : applyToPairs<Op, double>;
        }
    } else if constexpr (Op::domain == Domain::TRUTH) {
        if (type == AFP_B8) {
            return applyToLanes<Op, uint8_t>;
        }
    }
    return nullptr;
}

MapKernel findOperation(afp_op op, afp_type type) {
    switch (op) {
#define AFP_OP(name, ...) \
    case AFP_OP_##name:   \
        return kernelForType<Operation<AFP_OP_##name>>(type);
#include <anyfire/ops.def>
#undef AFP_OP
        default: return nullptr;
    }
}

template <class T>
void selectLanes(void* result, const Operand* operands, size_t lanes) {
    const ScalableTag<T> d;
    constexpr size_t width = laneCount<decltype(d)>;
    const Reader<uint8_t, width> condition(operands[0]);
    const Reader<T, width> yes(operands[1]);
    const Reader<T, width> no(operands[2]);
    for (size_t next = 0; next < lanes; next += width) {
        const size_t lane = insideTile(next, width, lanes);
        const auto chosen = IfThenElse(loadTruth(d, condition.at(lane)), LoadU(d, yes.at(lane)),
                                       LoadU(d, no.at(lane)));
        StoreU(chosen, d, static_cast<T*>(result) + lane);
    }
}

void selectWideLanes(void* result, const Operand* operands, size_t lanes) {
    struct Wide {
        uint64_t words[2];
    };
    const Reader<uint8_t, 1> condition(operands[0]);
    const Reader<Wide, 1> yes(operands[1]);
    const Reader<Wide, 1> no(operands[2]);
    for (size_t lane = 0; lane < lanes; ++lane) {
        static_cast<Wide*>(result)[lane] = *(*condition.at(lane) != 0 ? yes.at(lane) : no.at(lane));
    }
}

MapKernel findSelect(size_t elementBytes) {
    switch (elementBytes) {
        case 1: return selectLanes<uint8_t>;
        case 2: return selectLanes<uint16_t>;
        case 4: return selectLanes<uint32_t>;
        case 8: return selectLanes<uint64_t>;
        default: return selectWideLanes;
    }
}

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

MapKernel operationKernel(afp_op op, afp_type operandType) {
    return ANYFIRE_DISPATCH(findOperation)(op, operandType);
}

MapKernel selectKernel(size_t elementBytes) { return ANYFIRE_DISPATCH(findSelect)(elementBytes); }

}  // namespace anyfire::cpu
#endif
