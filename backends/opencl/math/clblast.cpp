#include <clblast_c.h>

#include <algorithm>
#include <array>
#include <climits>
#include <mutex>

#include "opencl/api.hpp"
#include "opencl/math/routines.hpp"
#include "opencl/native.hpp"
#include "support/optional_library.hpp"

namespace anyfire::opencl {
namespace {

constexpr const char* sonames[] = {"libclblast.so.1"};

constexpr support::OptionalLibrary clblastLibrary{
    "CLBlast", sonames, "ANYFIRE_CLBLAST_LIBRARY", "matrix products on OpenCL",
    "install CLBlast (apt install libclblast1, or dnf install clblast)"};

struct Clblast {
    explicit Clblast(const support::Library& source) : library(source) {}

    support::Library library;
    ANYFIRE_NEED(CLBlastSgemm)
    ANYFIRE_NEED(CLBlastDgemm)
    ANYFIRE_NEED(CLBlastCgemm)
    ANYFIRE_NEED(CLBlastZgemm)
    ANYFIRE_NEED(CLBlastSgemmStridedBatched)
    ANYFIRE_NEED(CLBlastDgemmStridedBatched)
    ANYFIRE_NEED(CLBlastCgemmStridedBatched)
    ANYFIRE_NEED(CLBlastZgemmStridedBatched)
};

const Clblast& clblast() {
    static const Clblast* const loaded = clblastLibrary.load<Clblast>();
    return *loaded;
}

CLBlastTranspose transposeOf(const afp_operand& operand) {
    constexpr CLBlastTranspose ways[] = {CLBlastTransposeNo, CLBlastTransposeYes,
                                         CLBlastTransposeConjugate};
    return ways[operand.transposition];
}

cl_mem memoryOf(const afp_operand& operand) { return static_cast<cl_mem>(operand.data.memory); }

/// CLBlast's kernels index with int. `rows` and `columns` are after any transposition.
bool isWithinReach(const afp_operand& operand, int64_t rows, int64_t columns, int64_t batches) {
    const int64_t storedColumns = operand.transposition == AFP_PLAIN ? columns : rows;
    const int64_t lastMatrix = operand.data.offset + (batches - 1) * operand.batch_stride;
    return lastMatrix + storedColumns * operand.leading <= INT_MAX;
}

template <class Number>
Number numberOf(const double (&parts)[2]) {
    if constexpr (std::is_floating_point_v<Number>) {
        return static_cast<Number>(parts[0]);
    } else {
        Number pair;
        std::copy_n(parts, 2, pair.s);
        return pair;
    }
}

template <class Number, class Single, class Batched>
CLBlastStatusCode multiply(Single single, Batched batched, const afp_gemm& request,
                           cl_command_queue queue) {
    const afp_operand& a = request.a;
    const afp_operand& b = request.b;
    const afp_operand& c = request.c;
    const auto alpha = numberOf<Number>(request.alpha);
    const auto beta = numberOf<Number>(request.beta);
    if (request.batches == 1) {
        return single(CLBlastLayoutColMajor, transposeOf(a), transposeOf(b), request.rows,
                      request.columns, request.depth, alpha, memoryOf(a), a.data.offset, a.leading,
                      memoryOf(b), b.data.offset, b.leading, beta, memoryOf(c), c.data.offset,
                      c.leading, &queue, nullptr);
    }
    return batched(CLBlastLayoutColMajor, transposeOf(a), transposeOf(b), request.rows,
                   request.columns, request.depth, alpha, memoryOf(a), a.data.offset, a.leading,
                   a.batch_stride, memoryOf(b), b.data.offset, b.leading, b.batch_stride, beta,
                   memoryOf(c), c.data.offset, c.leading, c.batch_stride, request.batches, &queue,
                   nullptr);
}

CLBlastStatusCode multiply(const afp_gemm& request, cl_command_queue queue) {
    const Clblast& library = clblast();
    // Threads that miss CLBlast's caches together corrupt them. A call only queues work.
    static std::mutex oneAtATime;
    const std::lock_guard lock(oneAtATime);
    switch (request.type) {
        case AFP_F32:
            return multiply<float>(library.CLBlastSgemm, library.CLBlastSgemmStridedBatched,
                                   request, queue);
        case AFP_F64:
            return multiply<double>(library.CLBlastDgemm, library.CLBlastDgemmStridedBatched,
                                    request, queue);
        case AFP_C32:
            return multiply<cl_float2>(library.CLBlastCgemm, library.CLBlastCgemmStridedBatched,
                                       request, queue);
        case AFP_C64:
            return multiply<cl_double2>(library.CLBlastZgemm, library.CLBlastZgemmStridedBatched,
                                        request, queue);
        default: support::decline("CLBlast would sum f16 in f16");
    }
}

/// The largest tile in CLBlast's tunings.
constexpr int64_t tileSide = 128;

int64_t inWholeTiles(int64_t side) { return (side + tileSide - 1) / tileSide * tileSide; }

bool fitsOneCall(const afp_gemm& request) {
    // A batch is a grid's third dimension, which some devices limit to this.
    constexpr int64_t mostBatches = 65535;
    // Unless a product is this small, CLBlast may pad all three matrices to whole tiles, in one
    // buffer that it indexes with int and that comes from outside our pool.
    constexpr double neverPadded = 64 * 64 * 64;
    constexpr double mostPaddedElements = 1 << 28;

    const auto rows = static_cast<double>(inWholeTiles(request.rows));
    const auto columns = static_cast<double>(inWholeTiles(request.columns));
    const auto depth = static_cast<double>(inWholeTiles(request.depth));
    const double padded =
        (rows * depth + depth * columns + rows * columns) * static_cast<double>(request.batches);
    const double products =
        static_cast<double>(request.rows * request.columns) * static_cast<double>(request.depth);
    return request.batches <= mostBatches &&
           (products < neverPadded || padded <= mostPaddedElements);
}

void skipRows(afp_operand& operand, int64_t rows) {
    operand.data.offset += rows * (operand.transposition == AFP_PLAIN ? 1 : operand.leading);
}

void skipColumns(afp_operand& operand, int64_t columns) {
    operand.data.offset += columns * (operand.transposition == AFP_PLAIN ? operand.leading : 1);
}

/// Cuts the batch, or else the longest side.
std::array<afp_gemm, 2> halvesOf(const afp_gemm& whole) {
    afp_gemm first = whole;
    afp_gemm second = whole;
    const int64_t longest = std::max({whole.rows, whole.columns, whole.depth});
    const int64_t half = inWholeTiles(longest / 2);
    if (whole.batches > 1) {
        first.batches /= 2;
        second.batches -= first.batches;
        for (afp_operand* operand : {&second.a, &second.b, &second.c}) {
            operand->data.offset += first.batches * operand->batch_stride;
        }
    } else if (longest == whole.rows) {
        first.rows = half;
        second.rows -= half;
        skipRows(second.a, half);
        skipRows(second.c, half);
    } else if (longest == whole.columns) {
        first.columns = half;
        second.columns -= half;
        skipColumns(second.b, half);
        skipColumns(second.c, half);
    } else {
        first.depth = half;
        second.depth -= half;
        skipColumns(second.a, half);
        skipRows(second.b, half);
        second.beta[0] = 1;
        second.beta[1] = 0;
    }
    return {first, second};
}

void multiplyInParts(const afp_gemm& request, cl_command_queue queue) {
    if (fitsOneCall(request)) {
        // Its statuses include OpenCL's.
        checkOn(queue, multiply(request, queue), "CLBlast's gemm");
        return;
    }
    for (const afp_gemm& half : halvesOf(request)) {
        multiplyInParts(half, queue);
    }
}

}  // namespace

void gemm(afp_device* device, const afp_gemm* request) {
    if (!isWithinReach(request->a, request->rows, request->depth, request->batches) ||
        !isWithinReach(request->b, request->depth, request->columns, request->batches) ||
        !isWithinReach(request->c, request->rows, request->columns, request->batches)) {
        support::decline("CLBlast indexes with 32 bits");
    }
    multiplyInParts(*request, queueOf(device));
}

void reportClblast(const support::Report& report, afp_open_depth depth) {
    clblastLibrary.report(report, depth,
                          [] { return support::OptionalLibrary::Trial{clblast().library.path()}; });
}

}  // namespace anyfire::opencl
