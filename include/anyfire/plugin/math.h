/* The optional part of the plugin ABI: matrix products, factorisations, transforms and convolution.
 *
 * These are the few primitives that libraries offer; the front composes the rest from them. Any
 * slot may be null, and any call may give AFP_UNSUPPORTED. The front then asks for less, where a
 * request says so, or runs the operation on the CPU plugin through host copies.
 *
 * Matrices are column-major, and sizes count elements. No size is 0, and a matrix's sides and
 * leading dimension fit 32 bits. The type is f32, f64, c32 or c64 unless a request says otherwise.
 */
#ifndef ANYFIRE_PLUGIN_MATH_H
#define ANYFIRE_PLUGIN_MATH_H

#include <anyfire/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Only complex matrices are ever given AFP_ADJOINT, the conjugate transpose. */
typedef enum afp_transposition { AFP_PLAIN, AFP_TRANSPOSED, AFP_ADJOINT } afp_transposition;

typedef struct afp_operand {
    afp_pointer data;
    afp_transposition transposition;
    int64_t leading;      /* from one stored column to the next */
    int64_t batch_stride; /* never negative; 0 repeats one matrix */
} afp_operand;

/* c = alpha a b + beta c, `batches` times. c is plain and overlaps neither factor; it is not read
 * if beta is 0. The type may also be f16, summed in f32: the front widens it if that is declined.
 */
typedef struct afp_gemm {
    afp_type type;
    int64_t rows;
    int64_t columns;
    int64_t depth;
    int64_t batches; /* fits 32 bits */
    double alpha[2]; /* real and imaginary parts */
    double beta[2];
    afp_operand a;
    afp_operand b;
    afp_operand c;
} afp_gemm;

/* A matrix whose columns follow one another with no gap. */
typedef struct afp_matrix {
    afp_type type;
    int64_t rows;
    int64_t columns;
    afp_pointer data;
} afp_matrix;

/* Replaces `right` with x, where triangle x = right. Only the named half of the triangle is read.
 */
typedef struct afp_triangular_solve {
    afp_operand triangle; /* square; its batch_stride is unused */
    int32_t is_upper;     /* as stored, before any transposition */
    int32_t has_unit_diagonal;
    afp_matrix right;
} afp_triangular_solve;

typedef enum afp_singular_vectors {
    AFP_VECTORS_NONE,
    AFP_VECTORS_THIN, /* u has as many columns as the matrix */
    AFP_VECTORS_FULL  /* u is square */
} afp_singular_vectors;

/* matrix = u diag(values) vt. The matrix is finite, has no more columns than rows, and is
 * destroyed. */
typedef struct afp_svd {
    afp_matrix matrix;
    afp_singular_vectors vectors;
    afp_pointer values; /* real, largest first */
    afp_pointer u;
    afp_pointer vt;
} afp_svd;

typedef enum afp_fft_kind {
    AFP_FFT_FORWARD,
    AFP_FFT_INVERSE,
    AFP_FFT_FROM_REAL, /* forward; the output has length[0] / 2 + 1 rows */
    AFP_FFT_TO_REAL    /* the inverse of that, which may destroy its input */
} afp_fft_kind;

/* Unscaled transforms. The output is dense, and starts a buffer unless it is the input itself,
 * which a complex transform of dense input may be. If other input is declined, the front asks again
 * with a dense copy in a buffer of its own. */
typedef struct afp_fft {
    afp_type type; /* of the complex side */
    afp_fft_kind kind;
    int32_t rank;
    int64_t length[3]; /* at least 2 up to `rank`, fastest first; then 1 */
    int64_t batches;
    afp_pointer input;
    int64_t input_stride;   /* positive: from one element of a transform to the next */
    int64_t input_distance; /* positive: from one transform to the next */
    afp_pointer output;
    size_t plans_to_keep;
} afp_fft;

/* output[p] = the sum over q of filter[q] * signal[p + shift - q], for points of three dims, with
 * zeros around the signal. All three are dense, and f32 or f64. */
typedef struct afp_convolution {
    afp_type type;
    int64_t signal_extent[3];
    int64_t filter_extent[3];
    int64_t output_extent[3];
    int64_t shift[3];
    int64_t batches;
    afp_pointer signal;
    afp_pointer filter;
    afp_pointer output;
    int64_t signal_batch_stride;
    int64_t filter_batch_stride;
    int64_t output_batch_stride;
} afp_convolution;

/* product = sparse right, for a CSR matrix with valid s32 indices that count from 0. If it is
 * declined, the front computes it with a program. */
typedef struct afp_csr_product {
    int64_t rows; /* as stored, before any transposition */
    int64_t columns;
    int64_t value_count;
    afp_transposition transposition;
    afp_pointer values;
    afp_pointer row_starts;
    afp_pointer column_indices;
    afp_matrix right;
    afp_matrix product;
} afp_csr_product;

struct afp_math {
    uint32_t size; /* sizeof(afp_math) as the plugin was built; later slots count as null */

    afp_result (*gemm)(afp_device* device, const afp_gemm* request);
    afp_result (*solve_triangular)(afp_device* device, const afp_triangular_solve* request);

    /* These work in place, as LAPACK's getrf, getrs, geqrf, orgqr and potrf do. A singular matrix
     * is no failure. Pivots are s32 and count from 1. */
    afp_result (*lu)(afp_device* device, const afp_matrix* matrix, afp_pointer pivots);
    afp_result (*solve_lu)(afp_device* device, const afp_matrix* factors, afp_pointer pivots,
                           const afp_matrix* right);
    afp_result (*qr)(afp_device* device, const afp_matrix* matrix, afp_pointer tau);
    afp_result (*form_q)(afp_device* device, const afp_matrix* matrix, int64_t reflectors,
                         afp_pointer tau);
    /* Waits, and sets `bad_minor` to 0 or the order of a minor that is not positive definite. */
    afp_result (*cholesky)(afp_device* device, const afp_matrix* matrix, int32_t is_upper,
                           int32_t* bad_minor);
    afp_result (*svd)(afp_device* device, const afp_svd* request);

    afp_result (*fft)(afp_device* device, const afp_fft* request);
    afp_result (*convolve)(afp_device* device, const afp_convolution* request);
    afp_result (*csr_product)(afp_device* device, const afp_csr_product* request);
};

#ifdef __cplusplus
}
#endif

#endif
