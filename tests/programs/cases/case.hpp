// A program with its arguments, and the means to write one briefly.
#pragma once

#include <anyfire/plugin/program.h>

#include <functional>
#include <vector>

#include "tests/programs/cases/element.hpp"

namespace anyfire::programs {

/// SplitMix64: the same numbers on every platform.
class Dice {
  public:
    explicit Dice(uint64_t seed) : state_(seed) {}

    uint64_t bits();
    int64_t below(int64_t bound) {
        return static_cast<int64_t>(bits() % static_cast<uint64_t>(bound));
    }
    bool oneIn(int64_t chances) { return below(chances) == 0; }
    double between(double low, double high);

    template <class T>
    T among(const std::vector<T>& choices) {
        return choices[bits() % choices.size()];
    }

  private:
    uint64_t state_;
};

/// How far a float result may be from the reference. NaN always matches NaN.
struct Tolerance {
    double ulps = 0;
    double absolute = 0;
    bool zerosAreEqual = false;
};

inline constexpr Tolerance eitherZero = {0, 0, true};

struct Buffer {
    afp_type type;
    /// The argument points this many elements in; as many again follow the last one in use.
    int64_t margin;
    std::vector<unsigned char> bytes;
    Tolerance tolerance;
    std::string label;

    int64_t size() const { return static_cast<int64_t>(bytes.size() / afp_size_of(type)); }
    /// These count from the argument's pointer, and throw outside the buffer.
    Element get(int64_t index) const;
    void set(int64_t index, Element element);
};

/// Gives a buffer's elements, from their index.
using Filler = std::function<Element(int64_t)>;

/// Whole numbers from `low` to `high`, whose sums are exact in any order.
Filler integers(afp_type type, int64_t low, int64_t high, uint64_t seed = 1);
Filler reals(afp_type type, double low, double high, uint64_t seed = 1);
Filler anyBits(afp_type type, uint64_t seed = 1);
/// True, as any byte but zero, once in so many.
Filler flags(int64_t oneIn, uint64_t seed = 1);

/// Values are named by their number. Each load and each sink makes a buffer of its own.
class Case {
  public:
    explicit Case(std::vector<int64_t> extents, int rowBegin = 0, int rowEnd = 0);

    /// Dense in this order of axes, and the same along the others.
    afp_access over(const std::vector<int>& axes) const;
    afp_access everywhere() const;
    afp_access oncePerRow() const;
    afp_access reversed(afp_access access, int axis) const;
    afp_access rotated(afp_access access, int axis, int64_t by) const;
    static afp_access spaced(afp_access access, int64_t factor);
    static afp_access spanning(afp_access access, int64_t span);

    int scalar(afp_type type, long double number);
    int scalarBits(afp_type type, Element element);
    int coordinate(afp_type type, const afp_access& access);
    int load(afp_type type, const afp_access& access, const Filler& filler, int index = AFP_NONE,
             int guard = AFP_NONE);
    /// Another load from the buffer that `load` reads.
    int reload(int load, afp_access access, int guard = AFP_NONE);
    int random(afp_type type, const afp_access& access, int key, int counter,
               afp_random_pick pick = AFP_PICK_OWN);
    int apply(afp_op op, int a, int b = AFP_NONE, int c = AFP_NONE);
    int cast(afp_type type, int value);
    int bitcast(afp_type type, int value);
    int select(int condition, int yes, int no);
    int reduce(afp_combiner combiner, int value);
    int position(int reduce);
    int carry(int initial);
    void setNext(int carry, int next) { values_[carry].operands[1] = next; }

    void store(int value, const afp_access& access, Tolerance tolerance = {},
               std::string label = {});
    void scan(afp_sink_kind kind, afp_combiner combiner, int value, const afp_access& access,
              int flag = AFP_NONE, Tolerance tolerance = eitherZero);
    void compact(int value, int flag);
    void scatter(int value, const afp_access& access, int index, int flag = AFP_NONE);
    void scatterCombine(afp_combiner combiner, int value, const afp_access& access, int index,
                        int flag = AFP_NONE);

    afp_type typeOf(int value) const { return values_[value].type; }
    uint32_t variesOf(int value) const { return values_[value].varies; }
    uint32_t rowAxes() const { return (1U << rowEnd_) - (1U << rowBegin_); }
    const std::vector<int64_t>& extents() const { return extents_; }
    int64_t points() const;

    /// It points into this case.
    afp_program program() const;
    const std::vector<Buffer>& buffers() const { return buffers_; }
    const std::vector<uint64_t>& scalars() const { return scalars_; }

  private:
    int addValue(afp_value value);
    int addAccess(const afp_access& access);
    int addBuffer(afp_type type, afp_access access, const Filler& filler);
    void addSink(afp_sink sink, const afp_access& access, const Filler& filler,
                 Tolerance tolerance);
    uint32_t axesOf(const afp_access& access) const;
    uint32_t features() const;

    std::vector<int64_t> extents_;
    int rowBegin_;
    int rowEnd_;
    std::vector<afp_value> values_;
    std::vector<afp_access> accesses_;
    std::vector<afp_sink> sinks_;
    std::vector<afp_type> bufferTypes_;
    std::vector<Buffer> buffers_;
    std::vector<uint64_t> scalars_;
};

/// A case that is built only when it is wanted.
struct NamedCase {
    std::string name;
    std::function<Case()> make;
};

using Cases = std::vector<NamedCase>;

Cases operationCases();
Cases accessCases();
Cases rowCases();
Cases generatedCases(int count);

/// All of those, with ANYFIRE_TEST_PROGRAMS generated ones, or else `generated`.
Cases allCases(int generated = 24);

std::string shapeName(const std::vector<int64_t>& extents);

}  // namespace anyfire::programs
