#include "ops/signal/interpolation.hpp"

#include <af/signal.h>

#include <vector>

#include "api/writes.hpp"

using namespace anyfire;
using namespace anyfire::api;

namespace {

struct Axis {
    af_array positions;
    int dim;
    double start = 0;
    double step = 1;
};

using Deliver = void (*)(af_array*, ops::Array);

af_err approximate(const char* function, Deliver deliver, af_array* out, af_array in,
                   std::initializer_list<Axis> axes, af_interp_type method, float offGrid) {
    return guard(function, [&] {
        std::vector<ops::SamplePositions> positions;
        for (const Axis& axis : axes) {
            positions.push_back({borrow(axis.positions, "pos"), axis.dim, axis.start, axis.step});
        }
        ops::Array result = ops::interpolate(borrow(in, "in"), positions, method, offGrid);
        deliver(out, std::move(result));
    });
}

}  // namespace

#define DEFINE_APPROX(suffix, deliver)                                                            \
    af_err af_approx1##suffix(af_array* out, af_array in, af_array pos, af_interp_type method,    \
                              float off_grid) {                                                   \
        return approximate(__func__, deliver, out, in, {{pos, 0}}, method, off_grid);             \
    }                                                                                             \
    af_err af_approx2##suffix(af_array* out, af_array in, af_array pos0, af_array pos1,           \
                              af_interp_type method, float off_grid) {                            \
        return approximate(__func__, deliver, out, in, {{pos0, 0}, {pos1, 1}}, method, off_grid); \
    }                                                                                             \
    af_err af_approx1_uniform##suffix(af_array* out, af_array in, af_array pos, int dim,          \
                                      double start, double step, af_interp_type method,           \
                                      float off_grid) {                                           \
        return approximate(__func__, deliver, out, in, {{pos, dim, start, step}}, method,         \
                           off_grid);                                                             \
    }                                                                                             \
    af_err af_approx2_uniform##suffix(af_array* out, af_array in, af_array pos0, int dim0,        \
                                      double start0, double step0, af_array pos1, int dim1,       \
                                      double start1, double step1, af_interp_type method,         \
                                      float off_grid) {                                           \
        return approximate(__func__, deliver, out, in,                                            \
                           {{pos0, dim0, start0, step0}, {pos1, dim1, start1, step1}}, method,    \
                           off_grid);                                                             \
    }

DEFINE_APPROX(, give)
DEFINE_APPROX(_v2, giveOrOverwrite)
