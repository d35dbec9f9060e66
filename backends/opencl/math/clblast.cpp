#include <clblast_c.h>

#include <algorithm>
#include <climits>
#include <mutex>

#include "opencl/math/routines.hpp"
#include "opencl/native.hpp"
#include "support/optional_library.hpp"
#include "system/text.hpp"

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

/// A batch is a grid's third dimension, which some devices limit to this.
constexpr int64_t mostBatches = 65535;

}  // namespace

void gemm(afp_device* device, const afp_gemm* request) {
    if (!isWithinReach(request->a, request->rows, request->depth, request->batches) ||
        !isWithinReach(request->b, request->depth, request->columns, request->batches) ||
        !isWithinReach(request->c, request->rows, request->columns, request->batches)) {
        support::decline("CLBlast indexes with 32 bits");
    }
    afp_gemm part = *request;
    for (int64_t left = request->batches; left > 0; left -= part.batches) {
        part.batches = std::min(left, mostBatches);
        const CLBlastStatusCode status = multiply(part, queueOf(device));
        if (status != CLBlastSuccess) {
            const bool isFull = static_cast<cl_int>(status) == CL_MEM_OBJECT_ALLOCATION_FAILURE;
            throw support::Failure(isFull ? AFP_OUT_OF_MEMORY : AFP_FAILED,
                                   text("CLBlast's gemm gave status {}", static_cast<int>(status)));
        }
        for (afp_operand* operand : {&part.a, &part.b, &part.c}) {
            operand->data.offset += part.batches * operand->batch_stride;
        }
    }
}

void reportClblast(const support::Report& report, afp_open_depth depth) {
    clblastLibrary.report(report, depth,
                          [] { return support::OptionalLibrary::Trial{clblast().library.path()}; });
}

}  // namespace anyfire::opencl
