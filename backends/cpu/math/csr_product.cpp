#include <complex>

#include "cpu/math/routines.hpp"
#include "cpu/workers.hpp"

namespace anyfire::cpu {
namespace {

using support::addressOf;

/// A row is summed in double precision, since it may be long.
template <class T, class Sum>
void multiply(const afp_csr_product& request) {
    const afp_type type = request.right.type;
    const auto* values = static_cast<const T*>(addressOf(request.values, type));
    const auto* starts = static_cast<const int32_t*>(addressOf(request.row_starts, AFP_S32));
    const auto* indices = static_cast<const int32_t*>(addressOf(request.column_indices, AFP_S32));
    const auto* right = static_cast<const T*>(addressOf(request.right));
    auto* product = static_cast<T*>(addressOf(request.product));

    const double nanoseconds = 1.5 * (request.value_count + request.rows) * request.right.columns;
    Tasks(request.rows, nanoseconds).forEachRange([&](int64_t first, int64_t end) {
        for (int64_t column = 0; column < request.right.columns; ++column) {
            const T* factors = right + column * request.right.rows;
            for (int64_t row = first; row < end; ++row) {
                Sum sum = 0;
                for (int32_t at = starts[row]; at < starts[row + 1]; ++at) {
                    sum += Sum(values[at]) * Sum(factors[indices[at]]);
                }
                product[row + column * request.rows] = T(sum);
            }
        }
    });
}

}  // namespace

void csrProduct(afp_device*, const afp_csr_product* request) {
    if (request->transposition != AFP_PLAIN) {
        support::decline("a transposed product is a scatter, which programs do");
    }
    switch (request->right.type) {
        case AFP_F32: return multiply<float, double>(*request);
        case AFP_F64: return multiply<double, double>(*request);
        case AFP_C32: return multiply<std::complex<float>, std::complex<double>>(*request);
        default: return multiply<std::complex<double>, std::complex<double>>(*request);
    }
}

}  // namespace anyfire::cpu
