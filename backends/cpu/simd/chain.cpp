#include "cpu/simd/chain.hpp"

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/chain.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/table-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
const ChainKernels* findChain(afp_type) { return nullptr; }
#else
template <class T>
struct Chain {
    using D = ScalableTag<T>;
    using V = Vec<D>;
    // Eight vectors are as many as the calling conventions pass in registers.
    using Code = void (*)(const Link*, const void* const*, size_t, V, V, V, V, V, V, V, V);
    static constexpr size_t width = laneCount<D>;
    static constexpr size_t groupLanes = 8 * width;
    static_assert(groupLanes <= paddedLanes);

    template <Source From>
    class Input {
      public:
        HWY_INLINE Input(Link::Place place, const void* const* addresses, size_t offset) {
            if constexpr (From == Source::Tile) {
                data_ =
                    static_cast<const char*>(addresses[place.index]) + (offset & place.offsetMask);
            } else if constexpr (From == Source::Uniform) {
                data_ = static_cast<const char*>(addresses[place.index]);
            }
        }

        HWY_INLINE const T* data() const { return reinterpret_cast<const T*>(data_); }

        HWY_INLINE V vector(size_t index, V previous) const {
            if constexpr (From == Source::Tile) {
                return LoadU(D(), data() + index * width);
            } else if constexpr (From == Source::Uniform) {
                return Set(D(), *data());
            } else {
                return previous;
            }
        }

      private:
        const char* data_ = nullptr;
    };

    template <class Op, class A, class B, class C>
    static HWY_INLINE V applyTo(size_t index, V previous, A a, B b, C c) {
        return Op::apply(D(), a.vector(index, previous), b.vector(index, previous),
                         c.vector(index, previous));
    }

    template <class Op, Source A, Source B, Source C>
    static void operate(const Link* link, const void* const* addresses, size_t offset, V v0, V v1,
                        V v2, V v3, V v4, V v5, V v6, V v7) {
        const Input<A> a(link->places[0], addresses, offset);
        const Input<B> b(link->places[1], addresses, offset);
        const Input<C> c(link->places[2], addresses, offset);
        v0 = applyTo<Op>(0, v0, a, b, c);
        v1 = applyTo<Op>(1, v1, a, b, c);
        v2 = applyTo<Op>(2, v2, a, b, c);
        v3 = applyTo<Op>(3, v3, a, b, c);
        v4 = applyTo<Op>(4, v4, a, b, c);
        v5 = applyTo<Op>(5, v5, a, b, c);
        v6 = applyTo<Op>(6, v6, a, b, c);
        v7 = applyTo<Op>(7, v7, a, b, c);
        ++link;
        reinterpret_cast<Code>(link->code)(link, addresses, offset, v0, v1, v2, v3, v4, v5, v6, v7);
    }

    template <class... Vectors>
    static HWY_INLINE void storeAll(T* target, Vectors... vectors) {
        ((StoreU(vectors, D(), target), target += width), ...);
    }

    template <bool Last>
    static void store(const Link* link, const void* const* addresses, size_t offset, V v0, V v1,
                      V v2, V v3, V v4, V v5, V v6, V v7) {
        const Input<Source::Tile> target(link->places[0], addresses, offset);
        storeAll(const_cast<T*>(target.data()), v0, v1, v2, v3, v4, v5, v6, v7);
        if constexpr (!Last) {
            ++link;
            reinterpret_cast<Code>(link->code)(link, addresses, offset, v0, v1, v2, v3, v4, v5, v6,
                                               v7);
        }
    }

    static void run(const Link* links, const void* const* addresses, size_t lanes) {
        const auto first = reinterpret_cast<Code>(links->code);
        const V none = Zero(D());
        for (size_t next = 0; next < lanes; next += groupLanes) {
            const size_t offset = insideTile(next, groupLanes, lanes) * sizeof(T);
            first(links, addresses, offset, none, none, none, none, none, none, none, none);
        }
        leaveVectorCode();
    }

    /// Turns the sources into template arguments, one operand at a time.
    template <class Op, Source... Known>
    static LinkCode specialise(const std::array<Source, 3>& sources) {
        constexpr size_t known = sizeof...(Known);
        if constexpr (known == 3) {
            return reinterpret_cast<LinkCode>(&operate<Op, Known...>);
        } else if constexpr (known >= Op::arity) {
            return specialise<Op, Known..., Source::Previous>(sources);
        } else {
            if constexpr (Op::arity > 1) {
                if (sources[known] == Source::Uniform) {
                    return specialise<Op, Known..., Source::Uniform>(sources);
                }
            }
            return sources[known] == Source::Tile
                       ? specialise<Op, Known..., Source::Tile>(sources)
                       : specialise<Op, Known..., Source::Previous>(sources);
        }
    }

    template <afp_op... Ops>
    static LinkCode among(afp_op op, const std::array<Source, 3>& sources) {
        LinkCode code = nullptr;
        ((code = op == Ops ? specialise<Operation<Ops> >(sources) : code), ...);
        return code;
    }

    /// Operations that call a library gain nothing here, since a call spills every register.
    static LinkCode operation(afp_op op, const std::array<Source, 3>& sources) {
        if constexpr (std::is_same_v<T, float>) {
            if (const LinkCode code = among<AFP_OP_exp, AFP_OP_log, AFP_OP_erf>(op, sources)) {
                return code;
            }
        }
        return among<AFP_OP_add, AFP_OP_sub, AFP_OP_mul, AFP_OP_div, AFP_OP_fma, AFP_OP_min,
                     AFP_OP_max, AFP_OP_neg, AFP_OP_abs, AFP_OP_sqrt, AFP_OP_rsqrt>(op, sources);
    }

    /// The compiler assumes that a callee has done this, but links take vectors and so do not.
    static HWY_INLINE void leaveVectorCode() {
#if HWY_ARCH_X86
        asm volatile("vzeroupper");
#endif
    }

    static const ChainKernels* kernels() {
        static const ChainKernels table = {operation, reinterpret_cast<LinkCode>(&store<false>),
                                           reinterpret_cast<LinkCode>(&store<true>), run};
        return &table;
    }
};

const ChainKernels* findChain(afp_type type) {
    switch (type) {
        case AFP_F32: return Chain<float>::kernels();
        case AFP_F64: return Chain<double>::kernels();
        default: return nullptr;
    }
}
#endif

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

const ChainKernels* chainKernels(afp_type type) { return ANYFIRE_DISPATCH(findChain)(type); }

}  // namespace anyfire::cpu
#endif
