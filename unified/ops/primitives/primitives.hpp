// The few operations that the planner and the plugins know; all others are composed from these.
//
// They check sizes but not types, and apply none of ArrayFire's rules. Operands share a device, and
// arrays made from nothing are on the active one. Empty arrays work everywhere, keeping shape and
// type. All of them are lazy unless they say otherwise.
#pragma once

#include <optional>
#include <span>

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

// ---- Stored arrays ----

/// Dense and uninitialised. Checks dims, type, and that the device has f64 if it is needed.
Array allocate(const Dims& dims, Type type);
Array upload(const void* host, const Dims& dims, Type type);
/// In dense order. Waits for the device.
void download(const Array& array, void* host);
/// An array over existing memory, on the buffer's device.
Array fromStorage(Storage storage, const Dims& dims, Type type);

/// Stores each lazy one densely, in as few programs as it can.
void evaluate(std::span<const Array> arrays);
const Array& evaluate(const Array& array);
/// Runs this thread's held reductions that are still lazy.
void evaluatePending();

/// Where the elements lie, with any strides (also negative or zero). Views of stored data are
/// resolved without a copy; anything else is evaluated.
Storage locate(const Array& array);
/// The same values, stored densely: the array itself where it can be.
Array dense(const Array& array);
/// The same values in a new dense buffer, at once.
Array copy(const Array& array);
/// The same values on another device, of any backend, at once.
Array copyTo(runtime::Device& device, const Array& array);

/// Stored, and no other Array, lazy or not, refers to its buffer.
bool isUnshared(const Array& array);
/// Whether computing `array` reads `buffer`.
bool reads(const Array& array, const runtime::Buffer& buffer);

// ---- Sources ----

/// Converts as cast() does. A complex type gets an imaginary part of 0.
Array constant(double value, const Dims& dims, Type type);
/// Exact for 64-bit integers; wraps into narrower types, so it serves u64 as well.
Array integerConstant(int64_t value, const Dims& dims, Type type);
/// One element of the type and on the device of `like`.
Array scalarLike(const Array& like, double value);
/// The value, if the array is known to be one real constant throughout.
std::optional<double> constantValue(const Array& array);

/// s32 if it can count to `largest`, else s64.
Type indexType(int64_t largest);
/// Each element's number in dense order, as indexType(elements).
Array position(const Dims& dims);
/// Each element's coordinate along `dim`, as indexType(dims[dim]).
Array coordinate(const Dims& dims, int dim);

/// AFP_RANDOM over the elements in dense order, as u8, u16, u32 or u64.
Array randomBits(const Dims& dims, Type type, uint64_t key, uint64_t counter,
                 afp_random_pick pick = AFP_PICK_OWN);

// ---- Elementwise; operands broadcast ----

/// A row of the op table. The operands have one type in the row's domain, or one that widens into
/// it (computeType); the result is narrowed again. real and imag of a pair cost nothing.
Array apply(afp_op op, const Array& a, const Array& b = {}, const Array& c = {});
/// Between any two types, by AFP_CAST's rules. A real gets an imaginary part of 0; a complex keeps
/// its real part, except that to b8 it is "not zero".
Array cast(const Array& array, Type type);
Array bitcast(const Array& array, Type type);

/// In its computeType.
inline Array widened(const Array& array) { return cast(array, computeType(array.type())); }

/// The result of widened arithmetic in its own type again. b8 arithmetic is byte arithmetic, so
/// that result is wrapped and not tested for zero.
Array narrowed(const Array& array, Type type);
/// `condition` is b8; the other two have one type, which may be any.
Array select(const Array& condition, const Array& ifTrue, const Array& ifFalse);

// ---- Views, which move no data ----

/// The elements at begin, begin + step, ..., `count` of them.
struct Range {
    int64_t begin = 0;
    int64_t count = 0;
    int64_t step = 1;
};
using Ranges = std::array<Range, maxDims>;

/// All of an array of this shape.
Ranges whole(const Dims& dims);

/// The general view: `layout` maps the result's dense order to the array's, and stays inside it.
Array view(const Array& array, const Dims& dims, const graph::Layout& layout);
/// Of dense stored data, this is stored too and shares the buffer.
Array reshape(const Array& array, const Dims& dims);
Array flat(const Array& array);

/// A vector's values as an array that is long only along `dim`.
Array layAlong(const Array& vector, int dim);

Array broadcast(const Array& array, const Dims& dims);
Array slice(const Array& array, const Ranges& ranges);
Array slice(const Array& array, int dim, const Range& range);
/// As slice(), but evaluates the array, and is stored too: it shares the buffer, so it can be
/// written to.
Array storedSlice(const Array& array, const Ranges& ranges);
/// The result's dim i is the array's dim order[i].
Array reorder(const Array& array, const std::array<int, maxDims>& order);
Array flip(const Array& array, int dim);
Array tile(const Array& array, const Dims& repeats);
/// Moves each element forward by `amounts`, which may be negative, wrapping around.
Array shift(const Array& array, const Strides& amounts);

// ---- Indexed reads and writes ----

/// For one dim of the array, the coordinate that each point of `dims` refers to: `index` (any
/// integer type, broadcast to `dims`), or if that is null, begin + step * the point's own
/// coordinate.
struct Pick {
    Array index;
    int64_t begin = 0;
    int64_t step = 1;
};
using Picks = std::array<Pick, maxDims>;

/// Zero where `valid` (b8, optional) is false. Everywhere else the picks must be in range. The
/// source is evaluated at once.
Array gather(const Array& source, const Dims& dims, const Picks& picks, const Array& valid = {});
/// By number in dense order; the result has the index's shape.
Array gatherFlat(const Array& source, const Array& index, const Array& valid = {});

// These two run at once, and change the stored `target` in place for all who share its buffer.
// `values` has the target's type and is broadcast. What reads the target is stored first.

void write(const Array& target, const Array& values);
/// Skips points where `valid` is false. A combiner needs a type that is its own computeType.
void scatter(const Array& target, const Dims& dims, const Picks& picks, const Array& values,
             const Array& valid = {}, std::optional<afp_combiner> combiner = {});

// ---- Along rows. Real types only; narrow ones are widened and the result narrowed again. ----

/// Dims [first, last), taken together.
struct DimSpan {
    DimSpan(int dim) : first(dim), last(dim + 1) {}
    DimSpan(int first, int last) : first(first), last(last) {}
    static DimSpan all() { return {0, maxDims}; }

    int first;
    int last;
};

/// The shape with each of those dims made 1.
Dims withoutRows(Dims dims, DimSpan along);

/// The reduced dims become 1. An empty row gives the combiner's identity.
Array reduce(afp_combiner combiner, const Array& array, DimSpan along);
/// AFP_POSITION for AFP_MIN or AFP_MAX. Evaluated with the matching reduce(), both share a pass.
Array reducePosition(afp_combiner combiner, const Array& array, DimSpan along);

/// At once. It starts afresh wherever `starts` (b8, optional) is true.
Array scan(afp_combiner combiner, const Array& array, DimSpan along, bool inclusive,
           const Array& starts = {});

/// At once: the values (of any type) where `flags` (b8) is true, in dense order, as a column.
Array compact(const Array& values, const Array& flags);

struct Sorted {
    Array keys;
    Array positions;  // u32; null unless asked for
};

/// At once: sorts along dim 0. Stable, and NaN ranks above +Inf.
Sorted sortColumns(const Array& keys, bool descending, bool withPositions);

}  // namespace anyfire::ops
