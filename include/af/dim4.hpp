/* The shape of an array. */
#ifndef AF_DIM4_HPP
#define AF_DIM4_HPP

#include <af/defines.h>
#include <af/seq.h>

#ifdef __cplusplus

#include <istream>
#include <ostream>
#include <vector> /* programs written for ArrayFire count on it */

namespace af {

class AFAPI dim4 {
  public:
    dim_t dims[4];

    /* All zeros. */
    dim4();
    dim4(dim_t first, dim_t second = 1, dim_t third = 1, dim_t fourth = 1);
    /* The first `ndims` lengths, then ones. */
    dim4(unsigned ndims, const dim_t* lengths);
    dim4(const dim4& other);
    dim4(dim4&& other) noexcept = default;
    dim4& operator=(dim4 other) noexcept;

    dim_t& operator[](unsigned dim);
    const dim_t& operator[](unsigned dim) const;
    dim_t* get() { return dims; }
    const dim_t* get() const { return dims; }

    dim_t elements();
    dim_t elements() const;
    /* Trailing ones do not count; 0 if there are no elements. */
    dim_t ndims();
    dim_t ndims() const;

    bool operator==(const dim4& other) const;
    bool operator!=(const dim4& other) const;
    dim4& operator+=(const dim4& other);
    dim4& operator-=(const dim4& other);
    dim4& operator*=(const dim4& other);
};

AFAPI dim4 operator+(const dim4& lhs, const dim4& rhs);
AFAPI dim4 operator-(const dim4& lhs, const dim4& rhs);
AFAPI dim4 operator*(const dim4& lhs, const dim4& rhs);

/* As text, a shape is four numbers with spaces between them. */
inline std::ostream& operator<<(std::ostream& stream, const dim4& shape) {
    return stream << shape[0] << ' ' << shape[1] << ' ' << shape[2] << ' ' << shape[3];
}

inline std::istream& operator>>(std::istream& stream, dim4& shape) {
    return stream >> shape[0] >> shape[1] >> shape[2] >> shape[3];
}

AFAPI bool isSpan(const af_seq& range);
/* How many values the sequence has, taking negative ends as they stand. */
AFAPI size_t seqElements(const af_seq& range);
/* How many elements the sequence selects from a dimension of length `parent`. */
AFAPI dim_t calcDim(const af_seq& range, const dim_t& parent);

}  // namespace af

#endif

#endif
