/* Reading and writing parts of arrays. */
#ifndef AF_INDEX_H
#define AF_INDEX_H

#include <af/defines.h>
#include <af/seq.h>

/* One dimension's index: a sequence or an array of positions. Several arrays select their cross
 * product. */
typedef struct af_index_t {
    union {
        af_array arr;
        af_seq seq;
    } idx;
    bool isSeq;
    bool isBatch; /* the loop variable of a gfor */
} af_index_t;

AF_BEGIN_C

/* Sequences give a view, which shares the input's buffer until either is assigned to. */
AFAPI af_err af_index(af_array* out, af_array in, unsigned ndims, const af_seq* indices);
AFAPI af_err af_index_gen(af_array* out, af_array in, dim_t ndims, const af_index_t* indices);
AFAPI af_err af_lookup(af_array* out, af_array in, af_array indices, unsigned dim);

/* `*out` becomes `lhs` with the selected part replaced. The write is in place if nothing shares
 * the buffer of `lhs`, and always if `*out == lhs` on entry. */
AFAPI af_err af_assign_seq(af_array* out, af_array lhs, unsigned ndims, const af_seq* indices,
                           af_array rhs);
AFAPI af_err af_assign_gen(af_array* out, af_array lhs, dim_t ndims, const af_index_t* indices,
                           af_array rhs);

/* For languages that cannot lay out an af_index_t: a list of four, which start as spans. */
AFAPI af_err af_create_indexers(af_index_t** indexers);
AFAPI af_err af_release_indexers(af_index_t* indexers);
AFAPI af_err af_set_array_indexer(af_index_t* indexers, af_array idx, dim_t dim);
AFAPI af_err af_set_seq_indexer(af_index_t* indexers, const af_seq* idx, dim_t dim, bool is_batch);
AFAPI af_err af_set_seq_param_indexer(af_index_t* indexers, double begin, double end, double step,
                                      dim_t dim, bool is_batch);

AF_END_C

#ifdef __cplusplus
namespace af {

/* Whatever may stand between the parentheses of a(...). */
class AFAPI index {
  public:
    /* A span. */
    index();
    index(int position);
    index(const seq& range);
    index(const af_seq& range);
    /* Positions, or a b8 mask. */
    index(const array& positions);

    index(const index& other);
    index(index&& other);
    index& operator=(const index& other);
    index& operator=(index&& other);
    ~index();

    bool isspan() const;
    const af_index_t& get() const;

  private:
    af_index_t index_;
};

/* The slices of `in` at `idx` along `dim`; -1 is the first dimension longer than 1. */
AFAPI array lookup(const array& in, const array& idx, int dim = -1);

/* Writes `src` into part of the buffer of `dst`, so copies of `dst` see it too. */
AFAPI void copy(array& dst, const array& src, const index& idx0, const index& idx1 = span,
                const index& idx2 = span, const index& idx3 = span);

}  // namespace af
#endif

#endif
