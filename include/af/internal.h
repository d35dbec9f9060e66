/* How an array lies in its buffer. Offsets and strides count elements. */
#ifndef AF_INTERNAL_H
#define AF_INTERNAL_H

#include <af/defines.h>
#include <af/dim4.hpp>

AF_BEGIN_C

AFAPI af_err af_create_strided_array(af_array* arr, const void* data, dim_t offset, unsigned ndims,
                                     const dim_t* dims, const dim_t* strides, af_dtype type,
                                     af_source location);
AFAPI af_err af_get_strides(dim_t* s0, dim_t* s1, dim_t* s2, dim_t* s3, af_array arr);
AFAPI af_err af_get_offset(dim_t* offset, af_array arr);
/* The start of the buffer, without the offset. It is neither copied nor locked. */
AFAPI af_err af_get_raw_ptr(void** ptr, af_array arr);
AFAPI af_err af_get_allocated_bytes(size_t* bytes, af_array arr);
/* Linear: the elements have no gaps. Owner: the array is not a view. */
AFAPI af_err af_is_linear(bool* result, af_array arr);
AFAPI af_err af_is_owner(bool* result, af_array arr);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI array createStridedArray(const void* data, dim_t offset, dim4 dims, dim4 strides, dtype ty,
                               source location);
AFAPI dim4 getStrides(const array& in);
AFAPI dim_t getOffset(const array& in);
AFAPI void* getRawPtr(const array& in);
AFAPI bool isLinear(const array& in);
AFAPI bool isOwner(const array& in);

}  // namespace af
#endif

#endif
