/* A program is plain data: a loop nest, a typed SSA list evaluated at each of its points, and
 * sinks.
 *
 * Axis 0 is innermost. Axes [row_begin, row_end) form the row: reductions, scans and carried state
 * run along it, in order with the lowest axis fastest, and each point of the other axes has its
 * own.
 *
 * Types. Arithmetic happens in s32, u32, s64, u64, f32 and f64 only. Other types are just loaded,
 * stored, cast, selected and, where the op table says so, taken apart or put together. Nothing is
 * contracted, except that a product may fuse into the accumulator of a float sum. */
#ifndef ANYFIRE_PLUGIN_PROGRAM_H
#define ANYFIRE_PLUGIN_PROGRAM_H

#include <anyfire/plugin/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AFP_MAX_AXES 8
#define AFP_MAX_VALUES 1024
#define AFP_MAX_ACCESSES 160
#define AFP_MAX_BUFFERS 48
#define AFP_MAX_SCALARS 96
#define AFP_MAX_SINKS 16

/* An absent operand, access or buffer. */
#define AFP_NONE (-1)

typedef enum afp_op {
#define AFP_OP(name, ...) AFP_OP_##name,
#include <anyfire/ops.def>
#undef AFP_OP
    AFP_OP_COUNT
} afp_op;

/* MIN and MAX skip NaN, and start from the type's extremes (infinities for floats). */
typedef enum afp_combiner { AFP_SUM, AFP_PRODUCT, AFP_MIN, AFP_MAX } afp_combiner;

/* Maps a point of the loop nest to a number:
 *     origin + sum over axes of stride[a] * ((coordinate[a] + rotation[a]) mod extent[a])
 * With a buffer, that is an element's distance from the buffer argument's pointer. */
typedef struct afp_access {
    int32_t buffer;
    int64_t origin;
    int64_t stride[AFP_MAX_AXES];   /* may be zero or negative */
    int64_t rotation[AFP_MAX_AXES]; /* in [0, extent); always zero in a sink */
    /* An index operand added to this access lies in [0, span) wherever it is used; else 0. */
    int64_t span;
} afp_access;

typedef enum afp_value_kind {
    /* The launch's scalars[slot]. */
    AFP_SCALAR,
    /* The number that accesses[slot] gives, as s32 or s64. */
    AFP_COORDINATE,
    /* The element at accesses[slot], plus operand 0 (s32 or s64) if present. Where operand 1 (b8)
     * is present and false, no memory is read and the value is zero. */
    AFP_LOAD,
    /* Bits of Philox4x32-10, as u8, u16, u32 or u64. A call gives K = 16 / sizeof(type) values, low
     * bytes and low words first. With e the number from accesses[slot], this is value
     * (e mod 256K) div 256 of the call with counter {n low, n high, 0, 0}, where
     * n = operand 1 + 256K * (e div 256K) + e mod 256. Operand 0 is the key. Both operands are u64
     * scalars. `code` is an afp_random_pick. */
    AFP_RANDOM,
    /* The op table's row `code` on the operands. */
    AFP_APPLY,
    /* Operand 0 converted between real types. To b8 it is "not zero"; from b8 it is the byte, as
     * s8. Integers wrap. Floats round to nearest; to an integer they truncate and saturate, and NaN
     * gives 0, except that types below 32 bits wrap the s32 result. f16 converts to and from f32
     * only, and from f64 through f32. */
    AFP_CAST,
    /* Operand 0's bits as another type of the same size, which is not complex. */
    AFP_BITCAST,
    /* Operand 1 where operand 0 (b8) is not zero, else operand 2. */
    AFP_SELECT,
    /* Operand 0 combined over the row with the afp_combiner `code`; the same at each point of the
     * row. The order is fixed for a given program, whatever the thread count, and a float sum is a
     * tree rather than one running total. */
    AFP_REDUCE,
    /* Where in the row the AFP_REDUCE value in operand 0 found its result, as u32: the last such
     * place for MIN, the first for MAX, and 0 for a row of NaN. */
    AFP_POSITION,
    /* Operand 0 (which is the same along the row) at the row's first point; after that, operand 1
     * as it was at the point before. Operand 1 is the only forward reference in a program. */
    AFP_CARRY
} afp_value_kind;

/* Which of its call's values an AFP_RANDOM takes, where j is its own. Normals come from pairs. */
typedef enum afp_random_pick {
    AFP_PICK_OWN,   /* j */
    AFP_PICK_FIRST, /* j & ~1 */
    AFP_PICK_SECOND /* j | 1 */
} afp_random_pick;

typedef struct afp_value {
    afp_value_kind kind;
    afp_type type;
    int32_t code;
    int32_t slot;
    int32_t operands[3];
    /* Bit a is set if the value can change along axis a. Backends hoist by this. */
    uint32_t varies;
} afp_value;

typedef enum afp_sink_kind {
    /* Writes `value` at `access`. If the access has stride 0 along the whole row, the value is the
     * same along it, and is written once. Any other store writes each element once. */
    AFP_STORE,
    /* Writes the running `combiner` of `value` along the row at `access`. It starts afresh at each
     * point where `flag` (b8, optional) is true. An exclusive scan leaves out the point's own
     * value. */
    AFP_SCAN_INCLUSIVE,
    AFP_SCAN_EXCLUSIVE,
    /* Writes `value` wherever `flag` is true, in order and densely, from the access's origin, and
     * their number as one s64 at `count_access`. The row is the whole nest, and the buffer has room
     * for every point. */
    AFP_COMPACT,
    /* Writes `value` at `access` plus `index` (s32 or s64), unless `flag` (optional) is false. Of
     * several writes to one element, one wins whole. */
    AFP_SCATTER,
    /* As AFP_SCATTER, but merges with what is there by `combiner`, in any order. */
    AFP_SCATTER_COMBINE
} afp_sink_kind;

typedef struct afp_sink {
    afp_sink_kind kind;
    afp_combiner combiner;
    int32_t value;
    int32_t access;
    int32_t flag;
    int32_t index;
    int32_t count_access;
} afp_sink;

/* What a program needs beyond stores and reductions, which every plugin runs. A scan, a compaction
 * or a scatter is its program's only sink, and neither those nor carried state meet a reduction. */
typedef enum afp_feature {
    AFP_FEATURE_STAGES = 1, /* a reduction feeds another, or a value that varies along the row */
    AFP_FEATURE_SCAN = 2,
    AFP_FEATURE_COMPACT = 4,
    AFP_FEATURE_SCATTER = 8,
    AFP_FEATURE_CARRY = 16
} afp_feature;

/* The front has merged the axes that can be merged and dropped those of extent 1, keeping at least
 * one axis, and one row axis if there is a row. No extent is 0, no value is dead, and no element
 * that a program writes is also read by it. */
typedef struct afp_program {
    uint32_t features;
    int32_t axis_count;
    int32_t row_begin; /* equal to row_end if there is no row */
    int32_t row_end;
    int64_t extent[AFP_MAX_AXES];
    const afp_value* values;
    const afp_access* accesses;
    const afp_sink* sinks;
    const afp_type* buffer_types;
    int32_t value_count;
    int32_t access_count;
    int32_t sink_count;
    int32_t buffer_count;
    int32_t scalar_count;
} afp_program;

/* One launch's inputs. A scalar is its type's bytes at the start of the slot; none is complex. */
typedef struct afp_arguments {
    const afp_pointer* buffers;
    const uint64_t* scalars;
} afp_arguments;

#ifdef __cplusplus
}
#endif

#endif
