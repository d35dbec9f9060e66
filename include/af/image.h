/* The few image functions that AnyFire has. */
#ifndef AF_IMAGE_H
#define AF_IMAGE_H

#include <af/defines.h>

AF_BEGIN_C

/* u32 counts in equal bins. Values outside the range go to the first or last bin. */
AFAPI af_err af_histogram(af_array* out, af_array in, unsigned bins, double low, double high);

/* Central differences along dimensions 0 and 1, one-sided at the edges. */
AFAPI af_err af_gradient(af_array* d0, af_array* d1, af_array in);

/* Lays out each window of size w, taken at stride s after padding by p, as a column or a row. */
AFAPI af_err af_unwrap(af_array* out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px,
                       dim_t py, bool is_column);
/* The way back, to size o; overlaps add up. The _v2 form writes into `*out` unless it is null. */
AFAPI af_err af_wrap(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
                     dim_t sy, dim_t px, dim_t py, bool is_column);
AFAPI af_err af_wrap_v2(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy,
                        dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI array histogram(const array& in, unsigned bins, double low, double high);
/* From the least value to the greatest. */
AFAPI array histogram(const array& in, unsigned bins);
AFAPI void grad(array& d0, array& d1, const array& in);
AFAPI array unwrap(const array& in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px = 0,
                   dim_t py = 0, bool is_column = true);
AFAPI array wrap(const array& in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy,
                 dim_t px = 0, dim_t py = 0, bool is_column = true);

}  // namespace af
#endif

#endif
