/* Arrays: their lifetime, contents and properties, and the C++ operators. */
#ifndef AF_ARRAY_H
#define AF_ARRAY_H

#include <af/defines.h>
#include <af/device.h>
#include <af/exception.h>
#include <af/index.h>
#include <af/seq.h>
#include <af/util.h>
#include <af/dim4.hpp>
#include <af/traits.hpp>

AF_BEGIN_C

/* Copies column-major host data. */
AFAPI af_err af_create_array(af_array* arr, const void* data, unsigned ndims, const dim_t* dims,
                             af_dtype type);
/* The elements are not initialised. */
AFAPI af_err af_create_handle(af_array* arr, unsigned ndims, const dim_t* dims, af_dtype type);
/* A second handle, which shares the buffer until one of the two is assigned to. */
AFAPI af_err af_retain_array(af_array* out, af_array in);
/* A handle to a new buffer. */
AFAPI af_err af_copy_array(af_array* out, af_array in);
/* Releasing null does nothing. */
AFAPI af_err af_release_array(af_array arr);
/* How many handles share the buffer; 0 while the array is lazy. */
AFAPI af_err af_get_data_ref_count(int* count, af_array in);

/* Copies all elements, or only the first, to the host. */
AFAPI af_err af_get_data_ptr(void* data, af_array arr);
AFAPI af_err af_get_scalar(void* value, af_array arr);
/* Overwrites the buffer, so handles that share it see the change. */
AFAPI af_err af_write_array(af_array arr, const void* data, size_t bytes, af_source src);

/* Computes lazy arrays now. Those evaluated together share their common work. */
AFAPI af_err af_eval(af_array in);
AFAPI af_err af_eval_multiple(int num, af_array* arrays);
AFAPI af_err af_set_manual_eval_flag(bool flag);
AFAPI af_err af_get_manual_eval_flag(bool* flag);

AFAPI af_err af_get_dims(dim_t* d0, dim_t* d1, dim_t* d2, dim_t* d3, af_array arr);
AFAPI af_err af_get_elements(dim_t* count, af_array arr);
/* Trailing ones do not count; 0 if there are no elements. */
AFAPI af_err af_get_numdims(unsigned* count, af_array arr);
AFAPI af_err af_is_empty(bool* result, af_array arr);
AFAPI af_err af_is_scalar(bool* result, af_array arr);
AFAPI af_err af_is_vector(bool* result, af_array arr);
AFAPI af_err af_is_column(bool* result, af_array arr);
AFAPI af_err af_is_row(bool* result, af_array arr);
AFAPI af_err af_is_sparse(bool* result, af_array arr);

AFAPI af_err af_get_type(af_dtype* type, af_array arr);
AFAPI af_err af_is_bool(bool* result, af_array arr);
AFAPI af_err af_is_integer(bool* result, af_array arr);
AFAPI af_err af_is_floating(bool* result, af_array arr);
AFAPI af_err af_is_realfloating(bool* result, af_array arr);
AFAPI af_err af_is_real(bool* result, af_array arr);
AFAPI af_err af_is_complex(bool* result, af_array arr);
AFAPI af_err af_is_half(bool* result, af_array arr);
AFAPI af_err af_is_single(bool* result, af_array arr); /* f32 or c32 */
AFAPI af_err af_is_double(bool* result, af_array arr); /* f64 or c64 */

AF_END_C

#ifdef __cplusplus

#include <initializer_list>
#include <type_traits>

/* X(..., Scalar) for each host type that may be an operand beside an array. */
#define AF_FOR_EACH_SCALAR(X, ...)     \
    X(__VA_ARGS__, bool)               \
    X(__VA_ARGS__, char)               \
    X(__VA_ARGS__, signed char)        \
    X(__VA_ARGS__, unsigned char)      \
    X(__VA_ARGS__, short)              \
    X(__VA_ARGS__, unsigned short)     \
    X(__VA_ARGS__, int)                \
    X(__VA_ARGS__, unsigned)           \
    X(__VA_ARGS__, long)               \
    X(__VA_ARGS__, unsigned long)      \
    X(__VA_ARGS__, long long)          \
    X(__VA_ARGS__, unsigned long long) \
    X(__VA_ARGS__, float)              \
    X(__VA_ARGS__, double)             \
    X(__VA_ARGS__, cfloat)             \
    X(__VA_ARGS__, cdouble)

#define AF_ASSIGNMENTS(Target, Operand)     \
    Target& operator=(const Operand& rhs);  \
    Target& operator+=(const Operand& rhs); \
    Target& operator-=(const Operand& rhs); \
    Target& operator*=(const Operand& rhs); \
    Target& operator/=(const Operand& rhs);

/* What an array and an indexed part of one both answer; see the C function of like name. */
#define AF_ARRAY_QUERIES            \
    dtype type() const;             \
    dim4 dims() const;              \
    dim_t dims(unsigned dim) const; \
    unsigned numdims() const;       \
    dim_t elements() const;         \
    size_t bytes() const;           \
    size_t allocated() const;       \
    bool isempty() const;           \
    bool isscalar() const;          \
    bool isvector() const;          \
    bool iscolumn() const;          \
    bool isrow() const;             \
    bool issparse() const;          \
    bool isbool() const;            \
    bool isinteger() const;         \
    bool isfloating() const;        \
    bool isrealfloating() const;    \
    bool iscomplex() const;         \
    bool ishalf() const;            \
    bool issingle() const;          \
    bool isdouble() const;          \
    bool isreal() const { return !iscomplex(); }

/* One index of a dimension, or a range of them with both ends included. */
#define AF_SLICING(one, many)                  \
    array_proxy one(int position);             \
    const array_proxy one(int position) const; \
    array_proxy many(int first, int last);     \
    const array_proxy many(int first, int last) const;

namespace af {

/* A value: copies are cheap, and assigning to one leaves the others as they were. */
class AFAPI array {
    template <typename T>
    using IfFundamental = typename std::enable_if<std::is_fundamental<T>::value>::type;

  public:
    class array_proxy;

    /* An empty f32 array. It needs no backend until it is used. */
    array();
    array(const array& other);
    array(array&& other) noexcept;
    array& operator=(array&& other) noexcept;
    ~array();

    /* Elements that are not initialised. */
    explicit array(const dim4& dims, dtype ty = f32);
    explicit array(dim_t d0, dtype ty = f32);
    explicit array(dim_t d0, dim_t d1, dtype ty = f32);
    explicit array(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
    explicit array(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

    /* Copies host data, or takes ownership of device data. */
    template <typename T>
    explicit array(const dim4& dims, const T* data, source src = afHost);
    template <typename T>
    explicit array(dim_t d0, const T* data, source src = afHost);
    template <typename T>
    explicit array(dim_t d0, dim_t d1, const T* data, source src = afHost);
    template <typename T>
    explicit array(dim_t d0, dim_t d1, dim_t d2, const T* data, source src = afHost);
    template <typename T>
    explicit array(dim_t d0, dim_t d1, dim_t d2, dim_t d3, const T* data, source src = afHost);

    template <typename T, typename = IfFundamental<T>>
    array(const dim4& dims, std::initializer_list<T> values)
        : handle_(fromList(dims, values.begin(), values.size(), dtype_traits<T>::af_type)) {}
    template <typename T, typename = IfFundamental<T>>
    array(std::initializer_list<T> values)
        : array(dim4(static_cast<dim_t>(values.size())), values) {}

    /* The same elements in another shape. */
    array(const array& in, const dim4& dims);
    array(const array& in, dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1);

    /* These two take ownership of a C handle; get() only lends one. */
    explicit array(af_array handle);
    void set(af_array handle);
    af_array get();
    af_array get() const;

    AF_ARRAY_QUERIES
    int nonzeros() const;

    /* T must match the element type. Free the result of host<T>() with freeHost. */
    template <typename T>
    T* host() const;
    void host(void* data) const;
    template <typename T>
    T scalar() const;
    template <typename T>
    void write(const T* data, size_t bytes, source src = afHost);

    /* Locks the buffer until unlock(). */
    template <typename T>
    T* device() const;
    void lock() const;
    void unlock() const;
    bool isLocked() const;

    void eval() const;
    array copy() const;
    const array as(dtype type) const;
    array T() const; /* transposed */
    array H() const; /* transposed and conjugated */

    /* One index walks the elements in storage order. */
    array_proxy operator()(const index& i);
    const array_proxy operator()(const index& i) const;
    array_proxy operator()(const index& i0, const index& i1, const index& i2 = span,
                           const index& i3 = span);
    const array_proxy operator()(const index& i0, const index& i1, const index& i2 = span,
                                 const index& i3 = span) const;
    AF_SLICING(row, rows)
    AF_SLICING(col, cols)
    AF_SLICING(slice, slices)

    /* With a scalar the array keeps its type; with an array `op=` promotes as `op` does. */
    AF_ASSIGNMENTS(array, array)
    AF_FOR_EACH_SCALAR(AF_ASSIGNMENTS, array)

    array operator-() const;
    array operator!() const;
    array operator~() const;

  private:
    static af_array fromList(const dim4& dims, const void* values, size_t count, int type);

    mutable af_array handle_;
};

/* An indexed part of an array, to read or to assign to. It must not outlive the array. */
class AFAPI array::array_proxy {
  public:
    /* `indices` holds four. If `linear`, the first walks the elements in storage order. */
    array_proxy(array& parent, af_index_t* indices, bool linear = false);
    array_proxy(const array_proxy& other);
    array_proxy(array_proxy&& other);
    ~array_proxy();

    operator array();
    operator array() const;
    /* The handle lasts until the proxy is assigned to or destroyed. */
    af_array get();
    af_array get() const;

    /* Each of these writes elements, in the parent's type. */
    array_proxy& operator=(array_proxy&& rhs);
    AF_ASSIGNMENTS(array_proxy, array_proxy)
    AF_ASSIGNMENTS(array_proxy, array)
    AF_FOR_EACH_SCALAR(AF_ASSIGNMENTS, array_proxy)

    AF_ARRAY_QUERIES

    template <typename T>
    T* host() const;
    void host(void* data) const;
    template <typename T>
    T scalar() const;

    /* device() gives a locked copy of the part; the rest act on the parent's buffer. */
    template <typename T>
    T* device() const;
    void lock() const;
    void unlock() const;
    bool isLocked() const;

    void eval() const;
    array copy() const;
    array as(dtype type) const;
    array T() const;
    array H() const;

    AF_SLICING(row, rows)
    AF_SLICING(col, cols)
    AF_SLICING(slice, slices)

  private:
    struct array_proxy_impl;
    explicit array_proxy(array_proxy_impl* impl);

    array_proxy_impl* impl_;
};

/* Elementwise operators. `+ - * /` broadcast; the others need equal shapes outside gfor. A real
 * scalar takes a floating array's type, and a floating scalar makes an integer array f32. */
#define AF_WITH_SCALAR(op, Scalar)                                \
    AFAPI array operator op(const array& lhs, const Scalar& rhs); \
    AFAPI array operator op(const Scalar& lhs, const array& rhs);
#define AF_OPERATOR(op)                                          \
    AFAPI array operator op(const array& lhs, const array& rhs); \
    AF_FOR_EACH_SCALAR(AF_WITH_SCALAR, op)

/* clang-format off */
AF_OPERATOR(+)  AF_OPERATOR(-)  AF_OPERATOR(*)  AF_OPERATOR(/)  AF_OPERATOR(%)
AF_OPERATOR(==) AF_OPERATOR(!=) AF_OPERATOR(<)  AF_OPERATOR(<=) AF_OPERATOR(>) AF_OPERATOR(>=)
AF_OPERATOR(&&) AF_OPERATOR(||)
AF_OPERATOR(&)  AF_OPERATOR(|)  AF_OPERATOR(^)  AF_OPERATOR(<<) AF_OPERATOR(>>)

#undef AF_ARRAY_QUERIES
#undef AF_ASSIGNMENTS
#undef AF_OPERATOR
#undef AF_SLICING
#undef AF_WITH_SCALAR

AFAPI void setManualEvalFlag(bool flag);
/* clang-format on */
AFAPI bool getManualEvalFlag();

AFAPI void eval(int num, array** arrays);

inline array& eval(array& a) {
    a.eval();
    return a;
}

inline const array& eval(const array& a) {
    a.eval();
    return a;
}

/* Evaluates two or more arrays together. */
template <typename... More>
void eval(const array& first, const array& second, const More&... more) {
    const array* arrays[] = {&first, &second, &more...};
    eval(static_cast<int>(2 + sizeof...(more)), const_cast<array**>(arrays));
}

}  // namespace af

#endif

#endif
