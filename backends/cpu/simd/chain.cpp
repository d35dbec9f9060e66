#include "cpu/simd/chain.hpp"

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/chain.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/links-inl.hpp"
#include "cpu/simd/traffic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
const ChainKernels* findChain(size_t) { return nullptr; }
#else
bool isReal(afp_type type) { return type == AFP_F16 || type == AFP_F32 || type == AFP_F64; }

bool isSigned(afp_type type) {
    return type == AFP_B8 || type == AFP_S8 || type == AFP_S16 || type == AFP_S32 ||
           type == AFP_S64;
}

template <class Word>
struct Chain {
    using L = Links<Word>;
    using V = typename L::V;
    using Signed = hwy::MakeSigned<Word>;
    using Real = hwy::MakeFloat<Word>;

    template <class Action, Source... From>
    static LinkCode codeOf() {
        return reinterpret_cast<LinkCode>(&L::template operate<Action, From...>);
    }

    /// Turns the sources into template arguments, one operand at a time. To keep the code small,
    /// only the commonest actions are made in forms that `Start` from memory alone.
    template <class Action, bool Starts, Source... Known>
    static LinkCode specialise(const Sources& sources) {
        constexpr size_t known = sizeof...(Known);
        if constexpr (known < Action::arity) {
            switch (sources[known]) {
                case Source::Tile:
                    return specialise<Action, Starts, Known..., Source::Tile>(sources);
                case Source::Uniform:
                    return specialise<Action, Starts, Known..., Source::Uniform>(sources);
                default: return specialise<Action, Starts, Known..., Source::Previous>(sources);
            }
        } else if constexpr (((Known == Source::Previous || (Starts && Known == Source::Tile)) ||
                              ...)) {
            return codeOf<Action, Known...>();
        } else {
            return nullptr;
        }
    }

    template <class T, afp_op Op>
    static LinkCode row(const Sources& sources) {
        constexpr bool starts =
            std::is_same_v<T, Real> && (Op == AFP_OP_add || Op == AFP_OP_sub || Op == AFP_OP_mul);
        return specialise<typename L::template TableRow<Operation<Op>, T>, starts>(sources);
    }

    template <class T, afp_op... Ops>
    static LinkCode among(afp_op op, const Sources& sources) {
        LinkCode code = nullptr;
        ((code = op == Ops ? row<T, Ops>(sources) : code), ...);
        return code;
    }

    /// Operations that call a library gain nothing here, since a call spills every register.
    static LinkCode realOperation(afp_op op, const Sources& sources) {
        if constexpr (std::is_same_v<Real, float>) {
            if (const LinkCode code =
                    among<float, AFP_OP_exp, AFP_OP_log, AFP_OP_erf>(op, sources)) {
                return code;
            }
        }
        return among<Real, AFP_OP_add, AFP_OP_sub, AFP_OP_mul, AFP_OP_div, AFP_OP_fma, AFP_OP_min,
                     AFP_OP_max, AFP_OP_neg, AFP_OP_abs, AFP_OP_sqrt, AFP_OP_rsqrt, AFP_OP_floor,
                     AFP_OP_trunc, AFP_OP_isnan, AFP_OP_eq, AFP_OP_ne, AFP_OP_lt, AFP_OP_le>(
            op, sources);
    }

    template <class T>
    static LinkCode whereSignMatters(afp_op op, const Sources& sources) {
        return among<T, AFP_OP_min, AFP_OP_max, AFP_OP_lt, AFP_OP_le, AFP_OP_shr>(op, sources);
    }

    static LinkCode operation(afp_op op, afp_type type, const Sources& sources) {
        if (type == AFP_B8) {
            return among<Word, AFP_OP_both, AFP_OP_either, AFP_OP_is_false>(op, sources);
        }
        if (afp_size_of(type) != sizeof(Word) || type == AFP_C32) {
            return nullptr;
        }
        if (isReal(type)) {
            return realOperation(op, sources);
        }
        if (const LinkCode code = isSigned(type) ? whereSignMatters<Signed>(op, sources)
                                                 : whereSignMatters<Word>(op, sources)) {
            return code;
        }
        return among<Word, AFP_OP_add, AFP_OP_sub, AFP_OP_mul, AFP_OP_bit_and, AFP_OP_bit_or,
                     AFP_OP_bit_xor, AFP_OP_bit_not, AFP_OP_shl, AFP_OP_eq, AFP_OP_ne>(op, sources);
    }

    template <V (*Function)(V)>
    static LinkCode unary() {
        return codeOf<typename L::template Unary<Function> >();
    }

    /// Calls `body` with an unsigned integer of this size, which is no more than a word's.
    template <class Body>
    static LinkCode bySize(size_t bytes, Body body) {
        switch (bytes) {
            case 1: return body(uint8_t{});
            case 2: return body(uint16_t{});
            case 4: return body(uint32_t{});
            default: return body(Word{});
        }
    }

    static std::optional<LinkCode> castReal(afp_type from, afp_type to) {
        const bool fromWord = afp_size_of(from) == sizeof(Word);
        if (isReal(to)) {
            const bool halves = afp_size_of(from) + afp_size_of(to) == sizeof(Word) * 3 / 2;
            const LinkCode code = fromWord ? unary<L::narrowFloat>() : unary<L::widenFloat>();
            return halves ? std::optional(code) : std::nullopt;
        }
        if (fromWord && to == AFP_B8) {
            return unary<L::template isNotZero<Real> >();
        }
        // Narrow integers wrap the s32 result.
        const bool saturates = sizeof(Word) == 4 ? to != AFP_U32 : to == AFP_S64;
        return fromWord && saturates ? std::optional(unary<L::floatToInteger>()) : std::nullopt;
    }

    static std::optional<std::vector<LinkCode> > cast(afp_type from, afp_type to) {
        const size_t fromBytes = afp_size_of(from);
        const size_t toBytes = afp_size_of(to);
        if (std::max(fromBytes, toBytes) > sizeof(Word)) {
            return std::nullopt;
        }
        std::vector<LinkCode> links;
        if (isReal(from)) {
            const std::optional<LinkCode> code = castReal(from, to);
            if (!code) {
                return std::nullopt;
            }
            links.push_back(*code);
        } else if (to == AFP_B8) {
            links.push_back(unary<L::template isNotZero<Word> >());
        } else if (isSigned(from) && fromBytes < toBytes) {
            links.push_back(bySize(fromBytes, []<class Narrow>(Narrow) {
                return unary<L::template extendSign<Narrow> >();
            }));
        }

        if (!isReal(from) && isReal(to)) {
            if (toBytes != sizeof(Word)) {
                return std::nullopt;
            }
            const bool fitsSigned = isSigned(from) || fromBytes < sizeof(Word);
            links.push_back(fitsSigned ? unary<L::template integerToFloat<Signed> >()
                                       : unary<L::template integerToFloat<Word> >());
        } else if (!isReal(to) && to != AFP_B8 && toBytes < sizeof(Word)) {
            links.push_back(bySize(
                toBytes, []<class Narrow>(Narrow) { return unary<L::template wrap<Narrow> >(); }));
        }
        return links;
    }

    static LinkCode load(size_t elementBytes) {
        return bySize(elementBytes, []<class Stored>(Stored) {
            return codeOf<typename L::template Pass<Stored>, Source::Tile>();
        });
    }

    static LinkCode store(size_t elementBytes, bool ends) {
        return bySize(elementBytes, [ends]<class Stored>(Stored) {
            return ends ? reinterpret_cast<LinkCode>(&L::template store<Stored, true>)
                        : reinterpret_cast<LinkCode>(&L::template store<Stored, false>);
        });
    }

    static void run(const Link* links, const void* const* addresses, size_t lanes,
                    std::span<const Inflow> inflows, std::span<const Outflow> outflows) {
        constexpr size_t group = L::groupLanes;
        const auto first = reinterpret_cast<typename L::Code>(links->code);
        // Copies keep behind the links, since their lines may straddle groups. Each is of whole
        // lines, even where the lanes are bytes.
        constexpr size_t copyLanes = std::max(group, cacheLine);
        size_t copied = 0;
        for (size_t next = 0; next < lanes; next += group) {
            for (const Inflow& flow : inflows) {
                prefetch(flow.tile + next * flow.laneBytes, group * flow.laneBytes);
            }
            const V none = Zero(typename L::D());
            first(links, addresses, insideTile(next, group, lanes), none, none, none, none, none,
                  none, none, none);
            if (!outflows.empty() && copied + 2 * copyLanes <= std::min(next + group, lanes)) {
                for (const Outflow& flow : outflows) {
                    const size_t at = bytesBeforeLine(flow.target) + copied * flow.laneBytes;
                    streamLines(flow.target + at, flow.tile + at, copyLanes * flow.laneBytes);
                }
                copied += copyLanes;
            }
        }
        for (const Outflow& flow : outflows) {
            streamRest(flow.target, flow.tile, lanes * flow.laneBytes, copied * flow.laneBytes);
        }
        leaveVectorCode();
    }

    /// The compiler assumes that a callee has done this, but links take vectors and so do not.
    static HWY_INLINE void leaveVectorCode() {
#if HWY_ARCH_X86
        asm volatile("vzeroupper");
#endif
    }

    static constexpr ChainKernels kernels = {
        operation, specialise<typename L::Select, false>, cast, load, store, run};
};

const ChainKernels* findChain(size_t wordBytes) {
    switch (wordBytes) {
        case 4: return &Chain<uint32_t>::kernels;
        case 8: return &Chain<uint64_t>::kernels;
        default: return nullptr;
    }
}
#endif

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

const ChainKernels* chainKernels(size_t wordBytes) {
    return ANYFIRE_DISPATCH(findChain)(wordBytes);
}

}  // namespace anyfire::cpu
#endif
