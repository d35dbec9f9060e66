// af::dim4 and af::seq.
#include <af/data.h>
#include <af/seq.h>
#include <af/dim4.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <sstream>

#include "common/dims.hpp"
#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

template <typename Operation>
dim4& update(dim4& lhs, const dim4& rhs, Operation operation) {
    std::transform(lhs.dims, lhs.dims + AF_MAX_DIMS, rhs.dims, lhs.dims, operation);
    return lhs;
}

// Zero or less for a sequence that runs against its step.
dim_t lengthOf(const af_seq& range) {
    if (range.step == 0) {
        return 1;
    }
    // The slack keeps an end point that rounding puts just out of reach, as in 0, 0.1, ..., 0.3.
    constexpr double slack = 1e-9;
    constexpr double limit = 0x1p62;
    const double steps = std::floor((range.end - range.begin) / range.step + slack);
    return std::isnan(steps) ? 0 : static_cast<dim_t>(std::clamp(steps, -limit, limit)) + 1;
}

[[noreturn]] void refuse(af_err code, const af_seq& range, const std::string& reason) {
    std::ostringstream message;
    message << "af::seq(" << range.begin << ", " << range.end << ", " << range.step << ") "
            << reason;
    fail(code, message.str());
}

}  // namespace

dim4::dim4() : dims{} {}

dim4::dim4(dim_t first, dim_t second, dim_t third, dim_t fourth)
    : dims{first, second, third, fourth} {}

dim4::dim4(unsigned ndims, const dim_t* lengths) : dim4(1) {
    if (ndims > 0 && lengths == nullptr) {
        fail(AF_ERR_ARG, "af::dim4: argument 'lengths': got a null pointer");
    }
    std::copy_n(lengths, std::min<unsigned>(ndims, AF_MAX_DIMS), dims);
}

dim4::dim4(const dim4& other) = default;

dim4& dim4::operator=(dim4 other) noexcept {
    std::copy_n(other.dims, AF_MAX_DIMS, dims);
    return *this;
}

dim_t& dim4::operator[](unsigned dim) { return dims[dim]; }
const dim_t& dim4::operator[](unsigned dim) const { return dims[dim]; }

dim_t dim4::elements() const { return dims[0] * dims[1] * dims[2] * dims[3]; }
dim_t dim4::elements() { return std::as_const(*this).elements(); }

dim_t dim4::ndims() const { return anyfire::Dims(dims[0], dims[1], dims[2], dims[3]).rank(); }
dim_t dim4::ndims() { return std::as_const(*this).ndims(); }

bool dim4::operator==(const dim4& other) const {
    return std::equal(dims, dims + AF_MAX_DIMS, other.dims);
}
bool dim4::operator!=(const dim4& other) const { return !(*this == other); }
dim4& dim4::operator+=(const dim4& other) { return update(*this, other, std::plus()); }
dim4& dim4::operator-=(const dim4& other) { return update(*this, other, std::minus()); }
dim4& dim4::operator*=(const dim4& other) { return update(*this, other, std::multiplies()); }
dim4 operator+(const dim4& lhs, const dim4& rhs) { return dim4(lhs) += rhs; }
dim4 operator-(const dim4& lhs, const dim4& rhs) { return dim4(lhs) -= rhs; }
dim4 operator*(const dim4& lhs, const dim4& rhs) { return dim4(lhs) *= rhs; }

bool isSpan(const af_seq& range) {
    return range.begin == af_span.begin && range.end == af_span.end && range.step == af_span.step;
}

size_t seqElements(const af_seq& range) {
    return range.step == 0 ? std::numeric_limits<size_t>::max()
                           : std::max<dim_t>(lengthOf(range), 0);
}

dim_t calcDim(const af_seq& range, const dim_t& parent) {
    if (isSpan(range)) {
        return parent;
    }
    const auto length = static_cast<double>(parent);
    const auto fromFront = [length](double position) {
        return position < 0 ? position + length : position;
    };
    const af_seq resolved{fromFront(range.begin), fromFront(range.end), range.step};
    const bool outside = std::max(resolved.begin, resolved.end) >= length;
    if (outside || std::min(resolved.begin, resolved.end) < 0 || lengthOf(resolved) < 1) {
        refuse(outside ? AF_ERR_SIZE : AF_ERR_ARG, range,
               "does not fit a dimension of length " + std::to_string(parent));
    }
    return lengthOf(resolved);
}

int end = -1;
seq span(af_span);

void seq::init(double begin, double end, double step) {
    s = {begin, end, step};
    // An end that counts from the back makes the direction unknown until the sequence is used.
    size = step == 0 ? 0 : lengthOf({0, std::abs(end - begin), std::abs(step)});
}

seq::seq(const af_seq& range) : m_gfor(false) { *this = range; }

seq::seq(double length) : seq(af_seq{0, length < 0 ? length : length - 1, 1}) {}

seq::seq(double begin, double end, double step) : seq(af_seq{begin, end, step}) {
    const bool comparable = (begin < 0) == (end < 0);
    if (step == 0 ? begin != end : comparable && (end < begin) != (step < 0)) {
        refuse(AF_ERR_ARG, s, "has a step that does not lead from its first value to its last");
    }
}

seq::seq(seq other, bool is_gfor) : s(other.s), size(other.size), m_gfor(is_gfor) {}

seq::~seq() = default;

seq& seq::operator=(const af_seq& range) {
    init(range.begin, range.end, range.step);
    return *this;
}

seq::operator array() const {
    const dim_t length = lengthOf(s);
    if (isSpan(s) || length < 0) {
        refuse(AF_ERR_ARG, s, "has values only as an index");
    }
    // Inside gfor, dimension 3 runs over the iterations.
    const array counter = m_gfor ? range(dim4(1, 1, 1, length), 3) : range(dim4(length), 0);
    return s.begin + s.step * counter;
}

}  // namespace af
