#include <af/data.h>
#include <af/internal.h>

#include "cpp/scalar.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

array joinAll(int dim, std::initializer_list<af_array> parts) {
    return make(af_join_many, dim, parts.size(), parts.begin());
}

}  // namespace

template <typename T>
array constant(T value, const dim4& dims, dtype ty) {
    return Scalar(value).fill(dims, ty);
}

template <typename T>
array constant(T value, dim_t d0, dtype ty) {
    return constant(value, dim4(d0), ty);
}

template <typename T>
array constant(T value, dim_t d0, dim_t d1, dtype ty) {
    return constant(value, dim4(d0, d1), ty);
}

template <typename T>
array constant(T value, dim_t d0, dim_t d1, dim_t d2, dtype ty) {
    return constant(value, dim4(d0, d1, d2), ty);
}

template <typename T>
array constant(T value, dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) {
    return constant(value, dim4(d0, d1, d2, d3), ty);
}

#define INSTANTIATE(T)                                            \
    template AFAPI array constant(T, const dim4&, dtype);         \
    template AFAPI array constant(T, dim_t, dtype);               \
    template AFAPI array constant(T, dim_t, dim_t, dtype);        \
    template AFAPI array constant(T, dim_t, dim_t, dim_t, dtype); \
    template AFAPI array constant(T, dim_t, dim_t, dim_t, dim_t, dtype);
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE)

array identity(const dim4& dims, dtype ty) {
    return make(af_identity, AF_MAX_DIMS, dims.get(), ty);
}
array identity(dim_t d0, dtype ty) { return identity(dim4(d0), ty); }
array identity(dim_t d0, dim_t d1, dtype ty) { return identity(dim4(d0, d1), ty); }
array identity(dim_t d0, dim_t d1, dim_t d2, dtype ty) { return identity(dim4(d0, d1, d2), ty); }

array identity(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) {
    return identity(dim4(d0, d1, d2, d3), ty);
}

array range(const dim4& dims, int seq_dim, dtype ty) {
    return make(af_range, AF_MAX_DIMS, dims.get(), seq_dim, ty);
}

array range(dim_t d0, dim_t d1, dim_t d2, dim_t d3, int seq_dim, dtype ty) {
    return range(dim4(d0, d1, d2, d3), seq_dim, ty);
}

array iota(const dim4& dims, const dim4& tile_dims, dtype ty) {
    return make(af_iota, AF_MAX_DIMS, dims.get(), AF_MAX_DIMS, tile_dims.get(), ty);
}

array moddims(const array& in, unsigned ndims, const dim_t* dims) {
    return make(af_moddims, in, ndims, dims);
}

array moddims(const array& in, const dim4& dims) { return moddims(in, AF_MAX_DIMS, dims.get()); }

array moddims(const array& in, dim_t d0, dim_t d1, dim_t d2, dim_t d3) {
    return moddims(in, dim4(d0, d1, d2, d3));
}

array flat(const array& in) { return make(af_flat, in); }
array flip(const array& in, unsigned dim) { return make(af_flip, in, dim); }
array shift(const array& in, int x, int y, int z, int w) { return make(af_shift, in, x, y, z, w); }

array reorder(const array& in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return make(af_reorder, in, x, y, z, w);
}

array tile(const array& in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return make(af_tile, in, x, y, z, w);
}

array tile(const array& in, const dim4& times) {
    for (const dim_t count : times.dims) {
        if (!std::in_range<unsigned>(count)) {
            fail(AF_ERR_ARG, "af::tile: argument 'times': got " + std::to_string(count) +
                                 ", wanted 0 to 4294967295");
        }
    }
    return tile(in, times[0], times[1], times[2], times[3]);
}

array pad(const array& in, const dim4& before, const dim4& after, borderType fill) {
    return make(af_pad, in, AF_MAX_DIMS, before.get(), AF_MAX_DIMS, after.get(), fill);
}

array join(int dim, const array& a, const array& b) { return make(af_join, dim, a, b); }

array join(int dim, const array& a, const array& b, const array& c) {
    return joinAll(dim, {a.get(), b.get(), c.get()});
}

array join(int dim, const array& a, const array& b, const array& c, const array& d) {
    return joinAll(dim, {a.get(), b.get(), c.get(), d.get()});
}

array diag(const array& in, int diagonal, bool extract) {
    return make(extract ? af_diag_extract : af_diag_create, in, diagonal);
}

array lower(const array& in, bool is_unit_diag) { return make(af_lower, in, is_unit_diag); }
array upper(const array& in, bool is_unit_diag) { return make(af_upper, in, is_unit_diag); }

array select(const array& cond, const array& a, const array& b) {
    return make(af_select, cond, a, b);
}

void replace(array& a, const array& cond, const array& b) { call(af_replace, a, cond, b); }

#define WITH_SCALAR(Host, suffix)                             \
    array select(const array& cond, Host a, const array& b) { \
        return make(af_select_scalar_l##suffix, cond, a, b);  \
    }                                                         \
    array select(const array& cond, const array& a, Host b) { \
        return make(af_select_scalar_r##suffix, cond, a, b);  \
    }                                                         \
    void replace(array& a, const array& cond, Host b) {       \
        call(af_replace_scalar##suffix, a, cond, b);          \
    }

WITH_SCALAR(const double&, )
WITH_SCALAR(long long, _long)
WITH_SCALAR(unsigned long long, _ulong)

array createStridedArray(const void* data, dim_t offset, dim4 dims, dim4 strides, dtype ty,
                         source location) {
    return make(af_create_strided_array, data, offset, AF_MAX_DIMS, dims.get(), strides.get(), ty,
                location);
}

dim4 getStrides(const array& in) {
    dim4 strides;
    call(af_get_strides, &strides[0], &strides[1], &strides[2], &strides[3], in);
    return strides;
}

dim_t getOffset(const array& in) { return ask(af_get_offset, in); }
void* getRawPtr(const array& in) { return ask(af_get_raw_ptr, in); }
bool isLinear(const array& in) { return ask(af_is_linear, in); }
bool isOwner(const array& in) { return ask(af_is_owner, in); }

}  // namespace af
