/* The types and constants that the other headers share.
 *
 * Every C function returns an af_err; after a failure af_get_last_error gives the reason. A result
 * written to `*out` is a new handle, which the caller releases. The C++ functions throw
 * af::exception instead. Arrays are column-major, with at most four dimensions. */
#ifndef AF_DEFINES_H
#define AF_DEFINES_H

#include <af/compilers.h>
#include <af/version.h>

#include <stdbool.h>
#include <stdlib.h>

#define AF_MAX_DIMS 4

typedef void* af_array;
typedef long long dim_t;

typedef AF_DEPRECATED("use long long") long long intl;
typedef AF_DEPRECATED("use unsigned long long") unsigned long long uintl;

/* clang-format off */

typedef AF_ENUM(af_err) {
    AF_SUCCESS = 0,
    AF_ERR_NO_MEM = 101,
    AF_ERR_DRIVER = 102,
    AF_ERR_RUNTIME = 103,
    AF_ERR_INVALID_ARRAY = 201,
    AF_ERR_ARG = 202,
    AF_ERR_SIZE = 203,
    AF_ERR_TYPE = 204,
    AF_ERR_DIFF_TYPE = 205,         /* two arguments must have one type */
    AF_ERR_BATCH = 207,
    AF_ERR_DEVICE = 208,
    AF_ERR_NOT_SUPPORTED = 301,
    AF_ERR_NOT_CONFIGURED = 302,
    AF_ERR_NONFREE = 303,
    AF_ERR_NO_DBL = 401,            /* the device has no f64 */
    AF_ERR_NO_GFX = 402,
    AF_ERR_NO_HALF = 403,           /* the device has no f16 */
    AF_ERR_LOAD_LIB = 501,          /* a backend, or a library that it needs, is unavailable */
    AF_ERR_LOAD_SYM = 502,
    AF_ERR_ARR_BKND_MISMATCH = 503, /* the array belongs to another backend */
    AF_ERR_INTERNAL = 998,
    AF_ERR_UNKNOWN = 999
} af_err;

typedef AF_ENUM(af_dtype) {
    f32 = 0,
    c32 = 1, /* two f32 */
    f64 = 2,
    c64 = 3, /* two f64 */
    b8 = 4,  /* one byte; true if not zero */
    s32 = 5,
    u32 = 6,
    u8 = 7,
    s64 = 8,
    u64 = 9,
    s16 = 10,
    u16 = 11,
    f16 = 12,
    s8 = 13
} af_dtype;

/* Where a pointer points. */
typedef AF_ENUM(af_source) {
    afDevice = 0,
    afHost = 1
} af_source;

/* Other people's plugins get ids from 16 up. */
typedef AF_ENUM(af_backend) {
    AF_BACKEND_DEFAULT = 0,
    AF_BACKEND_CPU = 1,
    AF_BACKEND_CUDA = 2,
    AF_BACKEND_OPENCL = 4,
    AF_BACKEND_ONEAPI = 8
} af_backend;

/* Scans, selection, statistics and random numbers */

typedef AF_ENUM(af_binary_op) {
    AF_BINARY_ADD = 0,
    AF_BINARY_MUL = 1,
    AF_BINARY_MIN = 2,
    AF_BINARY_MAX = 3
} af_binary_op;

typedef AF_ENUM(af_topk_function) {
    AF_TOPK_DEFAULT = 0, /* the largest */
    AF_TOPK_MIN = 1,
    AF_TOPK_MAX = 2,
    AF_TOPK_STABLE = 4,  /* equal values keep their order */
    AF_TOPK_STABLE_MIN = 5,
    AF_TOPK_STABLE_MAX = 6
} af_topk_function;

typedef AF_ENUM(af_var_bias) {
    AF_VARIANCE_DEFAULT = 0,   /* divide by N */
    AF_VARIANCE_SAMPLE = 1,    /* divide by N - 1 */
    AF_VARIANCE_POPULATION = 2 /* divide by N */
} af_var_bias;

typedef AF_ENUM(af_random_engine_type) {
    AF_RANDOM_ENGINE_PHILOX_4X32_10 = 100,
    AF_RANDOM_ENGINE_PHILOX = 100,
    AF_RANDOM_ENGINE_DEFAULT = 100,
    AF_RANDOM_ENGINE_THREEFRY_2X32_16 = 200,
    AF_RANDOM_ENGINE_THREEFRY = 200,
    AF_RANDOM_ENGINE_MERSENNE_GP11213 = 300,
    AF_RANDOM_ENGINE_MERSENNE = 300
} af_random_engine_type;

/* Linear algebra */

typedef AF_ENUM(af_mat_prop) {
    AF_MAT_NONE = 0,
    AF_MAT_TRANS = 1,
    AF_MAT_CTRANS = 2, /* transposed and conjugated */
    AF_MAT_CONJ = 4,
    AF_MAT_UPPER = 32,
    AF_MAT_LOWER = 64,
    AF_MAT_DIAG_UNIT = 128,
    AF_MAT_SYM = 512,
    AF_MAT_POSDEF = 1024,
    AF_MAT_ORTHOG = 2048,
    AF_MAT_TRI_DIAG = 4096,
    AF_MAT_BLOCK_DIAG = 8192
} af_mat_prop;

typedef AF_ENUM(af_norm_type) {
    AF_NORM_VECTOR_1 = 0,
    AF_NORM_VECTOR_INF = 1,
    AF_NORM_VECTOR_2 = 2,
    AF_NORM_EUCLID = 2,
    AF_NORM_VECTOR_P = 3,
    AF_NORM_MATRIX_1 = 4,   /* the largest column sum */
    AF_NORM_MATRIX_INF = 5, /* the largest row sum */
    AF_NORM_MATRIX_2 = 6,   /* the largest singular value */
    AF_NORM_MATRIX_L_PQ = 7
} af_norm_type;

typedef AF_ENUM(af_storage) {
    AF_STORAGE_DENSE = 0,
    AF_STORAGE_CSR = 1,
    AF_STORAGE_CSC = 2,
    AF_STORAGE_COO = 3
} af_storage;

/* Signals */

typedef AF_ENUM(af_interp_type) {
    AF_INTERP_NEAREST = 0,
    AF_INTERP_LINEAR = 1,
    AF_INTERP_BILINEAR = 2,
    AF_INTERP_CUBIC = 3,
    AF_INTERP_LOWER = 4,
    AF_INTERP_LINEAR_COSINE = 5,
    AF_INTERP_BILINEAR_COSINE = 6,
    AF_INTERP_BICUBIC = 7,
    AF_INTERP_CUBIC_SPLINE = 8,
    AF_INTERP_BICUBIC_SPLINE = 9
} af_interp_type;

/* What lies past an array's edge. */
typedef AF_ENUM(af_border_type) {
    AF_PAD_ZERO = 0,
    AF_PAD_SYM = 1, /* a mirror image */
    AF_PAD_CLAMP_TO_EDGE = 2,
    AF_PAD_PERIODIC = 3
} af_border_type;

typedef AF_ENUM(af_conv_mode) {
    AF_CONV_DEFAULT = 0, /* as long as the signal */
    AF_CONV_EXPAND = 1   /* signal + filter - 1 */
} af_conv_mode;

typedef AF_ENUM(af_conv_domain) {
    AF_CONV_AUTO = 0,
    AF_CONV_SPATIAL = 1,
    AF_CONV_FREQ = 2
} af_conv_domain;

typedef AF_ENUM(af_conv_gradient_type) {
    AF_CONV_GRADIENT_DEFAULT = 0,
    AF_CONV_GRADIENT_FILTER = 1,
    AF_CONV_GRADIENT_DATA = 2,
    AF_CONV_GRADIENT_BIAS = 3
} af_conv_gradient_type;

/* clang-format on */

#ifdef __cplusplus
namespace af {

class array;
class dim4;

using Backend = af_backend;
using binaryOp = af_binary_op;
using borderType = af_border_type;
using convDomain = af_conv_domain;
using convGradientType = af_conv_gradient_type;
using convMode = af_conv_mode;
using dtype = af_dtype;
using interpType = af_interp_type;
using matProp = af_mat_prop;
using normType = af_norm_type;
using randomEngineType = af_random_engine_type;
using source = af_source;
using storage = af_storage;
using topkFunction = af_topk_function;
using trans = af_mat_prop;
using varBias = af_var_bias;

}  // namespace af
#endif

#endif
