// The code of a chain's links.
#if defined(ANYFIRE_CPU_LINKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYFIRE_CPU_LINKS_INL
#undef ANYFIRE_CPU_LINKS_INL
#else
#define ANYFIRE_CPU_LINKS_INL
#endif

#include "cpu/simd/chain.hpp"
#include "cpu/simd/table-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {

/// An action says how its operands are stored, and has a function of that many vectors of words.
template <class Word>
struct Links {
    using D = ScalableTag<Word>;
    using V = Vec<D>;
    // Eight vectors are as many as the calling conventions pass in registers.
    using Code = void (*)(const Link*, const void* const*, size_t, V, V, V, V, V, V, V, V);
    static constexpr size_t width = laneCount<D>;
    static constexpr size_t groupLanes = 8 * width;
    static_assert(groupLanes <= paddedLanes);

    template <class Stored>
    static HWY_INLINE Stored* address(Link::Place place, const void* const* addresses,
                                      size_t lane) {
        return static_cast<Stored*>(const_cast<void*>(addresses[place.index])) +
               (lane & place.laneMask);
    }

    template <class Stored, Source From>
    class Input {
      public:
        HWY_INLINE Input(Link::Place place, const void* const* addresses, size_t lane) {
            if constexpr (From != Source::Previous) {
                data_ = address<Stored>(place, addresses, From == Source::Tile ? lane : 0);
            }
        }

        HWY_INLINE V vector(size_t index, V previous) const {
            if constexpr (From == Source::Tile) {
                return loadWidened(D(), data_ + index * width);
            } else if constexpr (From == Source::Uniform) {
                return Set(D(), *data_);
            } else {
                return previous;
            }
        }

      private:
        const Stored* data_ = nullptr;
    };

    template <class Action, class A, class B, class C>
    static HWY_INLINE V applyTo(size_t index, V previous, A a, B b, C c) {
        return Action::apply(a.vector(index, previous), b.vector(index, previous),
                             c.vector(index, previous));
    }

    template <class Action, Source A = Source::Previous, Source B = Source::Previous,
              Source C = Source::Previous>
    static void operate(const Link* link, const void* const* addresses, size_t lane, V v0, V v1,
                        V v2, V v3, V v4, V v5, V v6, V v7) {
        const Input<typename Action::First, A> a(link->places[0], addresses, lane);
        const Input<typename Action::Later, B> b(link->places[1], addresses, lane);
        const Input<typename Action::Later, C> c(link->places[2], addresses, lane);
        v0 = applyTo<Action>(0, v0, a, b, c);
        v1 = applyTo<Action>(1, v1, a, b, c);
        v2 = applyTo<Action>(2, v2, a, b, c);
        v3 = applyTo<Action>(3, v3, a, b, c);
        v4 = applyTo<Action>(4, v4, a, b, c);
        v5 = applyTo<Action>(5, v5, a, b, c);
        v6 = applyTo<Action>(6, v6, a, b, c);
        v7 = applyTo<Action>(7, v7, a, b, c);
        ++link;
        reinterpret_cast<Code>(link->code)(link, addresses, lane, v0, v1, v2, v3, v4, v5, v6, v7);
    }

    template <class Stored, class... Vectors>
    static HWY_INLINE void storeAll(Stored* target, Vectors... vectors) {
        ((storeNarrowed(vectors, D(), target), target += width), ...);
    }

    template <class Stored, bool Ends>
    static void store(const Link* link, const void* const* addresses, size_t lane, V v0, V v1, V v2,
                      V v3, V v4, V v5, V v6, V v7) {
        storeAll(address<Stored>(link->places[0], addresses, lane), v0, v1, v2, v3, v4, v5, v6, v7);
        if constexpr (!Ends) {
            ++link;
            reinterpret_cast<Code>(link->code)(link, addresses, lane, v0, v1, v2, v3, v4, v5, v6,
                                               v7);
        }
    }

    template <class FirstStored = Word, class LaterStored = FirstStored>
    struct Operands {
        using First = FirstStored;
        using Later = LaterStored;
    };

    template <class T>
    static HWY_INLINE auto as(V words) {
        return BitCast(Rebind<T, D>(), words);
    }

    template <class M>
    static HWY_INLINE V onesWhere(M mask) {
        return IfThenElseZero(RebindMask(D(), mask), Set(D(), 1));
    }

    template <class Op, class T>
    struct TableRow : Operands<std::conditional_t<Op::domain == Domain::TRUTH, uint8_t, Word>> {
        static constexpr size_t arity = Op::arity;
        static HWY_INLINE V apply(V a, V b, V c) {
            const auto result = Op::apply(Rebind<T, D>(), as<T>(a), as<T>(b), as<T>(c));
            if constexpr (Op::result == Result::TRUTH) {
                return onesWhere(result);
            } else {
                return BitCast(D(), result);
            }
        }
    };

    struct Select : Operands<uint8_t, Word> {
        static constexpr size_t arity = 3;
        static HWY_INLINE V apply(V condition, V yes, V no) {
            return IfThenElse(Eq(condition, Zero(D())), no, yes);
        }
    };

    template <class Stored>
    struct Pass : Operands<Stored> {
        static HWY_INLINE V apply(V a, V, V) { return a; }
    };

    template <V (*Function)(V)>
    struct Unary : Operands<> {
        static HWY_INLINE V apply(V a, V, V) { return Function(a); }
    };

    template <class Narrow>
    static HWY_INLINE V extendSign(V a) {
        constexpr int spare = 8 * (sizeof(Word) - sizeof(Narrow));
        return BitCast(D(), ShiftRight<spare>(ShiftLeft<spare>(as<hwy::MakeSigned<Word>>(a))));
    }

    template <class Narrow>
    static HWY_INLINE V wrap(V a) {
        return And(a, Set(D(), hwy::LimitsMax<Narrow>()));
    }

    template <class T>
    static HWY_INLINE V isNotZero(V a) {
        return onesWhere(truth(as<T>(a)));
    }

    template <class From>
    static HWY_INLINE V integerToFloat(V a) {
        return BitCast(D(), ConvertTo(RebindToFloat<D>(), as<From>(a)));
    }

    static HWY_INLINE V floatToInteger(V a) {
        const auto real = as<hwy::MakeFloat<Word>>(a);
        return BitCast(D(), ConvertTo(RebindToSigned<D>(), IfThenZeroElse(IsNaN(real), real)));
    }

    /// The float type of half the width.
    using Short = std::conditional_t<sizeof(Word) == 4, hwy::float16_t, float>;

    static HWY_INLINE V widenFloat(V a) {
        const Rebind<Short, D> narrow;
        const auto bits = TruncateTo(RebindToUnsigned<decltype(narrow)>(), a);
        return BitCast(D(), PromoteTo(RebindToFloat<D>(), BitCast(narrow, bits)));
    }

    static HWY_INLINE V narrowFloat(V a) {
        const Rebind<Short, D> narrow;
        const auto real = DemoteTo(narrow, as<hwy::MakeFloat<Word>>(a));
        return PromoteTo(D(), BitCast(RebindToUnsigned<decltype(narrow)>(), real));
    }
};

}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
