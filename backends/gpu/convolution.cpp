// Direct convolution. A group loads the patch under its tile into local memory once. A thread then
// sums a run of neighbouring lines, so that each sample it reads serves many sums from a register.
#include "gpu/convolution.hpp"

#include <algorithm>
#include <climits>

#include "gpu/context.hpp"
#include "gpu/dialect.hpp"
#include "gpu/open_device.hpp"
#include "gpu/plan/schedules.hpp"
#include "support/math_calls.hpp"
#include "support/per_device.hpp"
#include "support/plan_cache.hpp"
#include "system/text.hpp"

namespace anyfire::gpu {
namespace {

// x runs along memory. A filter that is larger than CHUNK_X by CHUNK_Y, or has planes, is taken a
// chunk at a time.
constexpr const char* kernelText = R"(
#define THREADS (THREADS_X * THREADS_Y)
#define TILE_X (THREADS_X * RUN_X)
#define TILE_Y (THREADS_Y * RUN_Y)
#define PATCH_X (TILE_X + CHUNK_X - 1)
#define PATCH_Y (TILE_Y + CHUNK_Y - 1)

typedef struct {
    s64 signal[3], filter[3], output[3], first[3];
    s64 signalOffset, filterOffset, outputOffset;
    s64 signalStride, filterStride, outputStride;
    u32 tilesX, tilesY;
} Sizes;

FUNCTION s32 limited(s64 value, s32 most) { return value < 0 ? 0 : value > most ? most : (s32)value; }

KERNEL(THREADS) convolve(GLOBAL const T* signal, GLOBAL const T* filter, GLOBAL T* output, Sizes n) {
    LOCAL T patch[PATCH_X * PATCH_Y];
    LOCAL T weights[CHUNK_X * CHUNK_Y];
    AWAIT_PREVIOUS();

    const u32 line = GROUP / n.tilesX;
    const u32 plane = line / n.tilesY;
    const u32 batch = plane / (u32)n.output[2];
    const s64 x = (s64)(GROUP % n.tilesX) * TILE_X;
    const s64 y = (s64)(line % n.tilesY) * TILE_Y;
    const s64 z = plane % (u32)n.output[2];
    const s32 ownX = THREAD % THREADS_X;
    const s32 ownY = THREAD / THREADS_X * RUN_Y;
    signal += n.signalOffset + batch * n.signalStride;
    filter += n.filterOffset + batch * n.filterStride;

    T sums[RUN_X][RUN_Y];
    UNROLL for (s32 i = 0; i < RUN_X; ++i) {
        UNROLL for (s32 j = 0; j < RUN_Y; ++j) sums[i][j] = 0;
    }

    const s64 filterX = ONE_CHUNK ? CHUNK_X : n.filter[0];
    const s64 filterY = ONE_CHUNK ? CHUNK_Y : n.filter[1];
    const s64 filterZ = ONE_CHUNK ? 1 : n.filter[2];
    for (s64 tapZ = 0; tapZ < filterZ; ++tapZ)
    for (s64 tapY = 0; tapY < filterY; tapY += CHUNK_Y)
    for (s64 tapX = 0; tapX < filterX; tapX += CHUNK_X) {
        const s32 tapsX = limited(filterX - tapX, CHUNK_X);
        const s32 tapsY = limited(filterY - tapY, CHUNK_Y);
        const s64 readX = x + n.first[0] + tapX;
        const s64 readY = y + n.first[1] + tapY;
        const s64 readZ = z + n.first[2] + tapZ;
        const s32 beginX = limited(-readX, PATCH_X);
        const s32 beginY = limited(-readY, PATCH_Y);
        const s32 endX = readZ >= 0 && readZ < n.signal[2] ? limited(n.signal[0] - readX, PATCH_X) : 0;
        const s32 endY = limited(n.signal[1] - readY, PATCH_Y);
        const s64 corner = (readZ * n.signal[1] + readY) * n.signal[0] + readX;

        if (!ONE_CHUNK) BARRIER();
        UNROLL for (s32 start = 0; start < PATCH_X * PATCH_Y; start += THREADS) {
            const u32 at = start + THREAD;
            const s32 i = at % PATCH_X;
            const s32 j = at / PATCH_X;
            const bool inside = i >= beginX && i < endX && j >= beginY && j < endY;
            const T sample = inside ? signal[corner + j * n.signal[0] + i] : 0;
            if (at < PATCH_X * PATCH_Y) patch[at] = sample;
        }
        // The filter's last tap meets a window's first sample.
        const s64 lastTap = ((filterZ - tapZ) * filterY - tapY) * filterX - tapX - 1;
        for (u32 at = THREAD; at < CHUNK_X * CHUNK_Y; at += THREADS) {
            const s32 i = at / CHUNK_Y;
            const s32 j = at % CHUNK_Y;
            if (i < tapsX && j < tapsY) weights[at] = filter[lastTap - j * filterX - i];
        }
        BARRIER();

        for (s32 tap = 0; tap < tapsX; ++tap) {
            UNROLL for (s32 i = 0; i < RUN_X; ++i) {
                T samples[RUN_Y + CHUNK_Y - 1];
                UNROLL for (s32 j = 0; j < RUN_Y + CHUNK_Y - 1; ++j) {
                    samples[j] = patch[(ownY + j) * PATCH_X + ownX + i * THREADS_X + tap];
                }
                UNROLL for (s32 k = 0; k < CHUNK_Y; ++k) {
                    if (k < tapsY) {
                        const T weight = weights[tap * CHUNK_Y + k];
                        UNROLL for (s32 j = 0; j < RUN_Y; ++j) {
                            sums[i][j] = fma(weight, samples[j + k], sums[i][j]);
                        }
                    }
                }
            }
        }
    }

    output += n.outputOffset + batch * n.outputStride + (z * n.output[1] + y + ownY) * n.output[0] + x;
    const s32 roomX = limited(n.output[0] - x, TILE_X);
    const s32 roomY = limited(n.output[1] - y - ownY, RUN_Y);
    UNROLL for (s32 j = 0; j < RUN_Y; ++j) {
        UNROLL for (s32 i = 0; i < RUN_X; ++i) {
            const s32 column = ownX + i * THREADS_X;
            if (column < roomX && j < roomY) output[j * n.output[0] + column] = sums[i][j];
        }
    }
}
)";

/// The kernel's struct of the same name.
struct Sizes {
    int64_t signal[3], filter[3], output[3], first[3];
    int64_t signalOffset, filterOffset, outputOffset;
    int64_t signalStride, filterStride, outputStride;
    uint32_t tilesX, tilesY;
};

/// All that one compiled kernel depends on.
struct Shape {
    afp_type type;
    int threadsX;
    int threadsY;
    int runX;
    int runY;
    int chunkX;
    int chunkY;
    bool isOneChunk = false;

    bool operator==(const Shape&) const = default;

    int tileX() const { return threadsX * runX; }
    int tileY() const { return threadsY * runY; }
    uint32_t threads() const { return threadsX * threadsY; }

    size_t localBytes() const {
        const int patch = (tileX() + chunkX - 1) * (tileY() + chunkY - 1);
        return (patch + chunkX * chunkY) * afp_size_of(type);
    }
};

constexpr size_t kernelsToKeep = 64;

Shape shapeFor(const afp_convolution& request, const Traits& traits) {
    const int64_t* filter = request.filter_extent;
    const auto upTo = [](int64_t extent, int most) {
        return static_cast<int>(std::min<int64_t>(extent, most));
    };
    const bool isImage = request.output_extent[1] >= 8 || filter[1] > 1;
    Shape shape = isImage
                      ? Shape{request.type, 64, 4, 1, 16, upTo(filter[0], 32), upTo(filter[1], 17)}
                      : Shape{request.type, 256, 1, 8, 1, upTo(filter[0], 256), 1};
    while (shape.runY > 2 && shape.tileY() / 2 >= request.output_extent[1]) {
        shape.runY /= 2;
    }
    while (shape.threads() > traits.maxGroupSize) {
        (shape.threadsY > 1 ? shape.threadsY : shape.threadsX) /= 2;
    }
    const size_t room = staticLocalBytes(traits);
    while (shape.localBytes() > room && shape.runX * shape.runY > 1) {
        (shape.runY > 1 ? shape.runY : shape.runX) /= 2;
    }
    if (shape.localBytes() > room) {
        support::decline("the device has too little local memory for a convolution");
    }
    shape.isOneChunk = filter[0] == shape.chunkX && filter[1] == shape.chunkY && filter[2] == 1;
    return shape;
}

std::string sourceOf(const Shape& shape, const Traits& traits) {
    const std::pair<const char*, int> constants[] = {
        {"THREADS_X", shape.threadsX},  {"THREADS_Y", shape.threadsY}, {"RUN_X", shape.runX},
        {"RUN_Y", shape.runY},          {"CHUNK_X", shape.chunkX},     {"CHUNK_Y", shape.chunkY},
        {"ONE_CHUNK", shape.isOneChunk}};
    std::string source = prelude(traits) + text("typedef {} T;\n", typeName(shape.type));
    for (const auto& [name, value] : constants) {
        source += text("#define {} {}\n", name, value);
    }
    // On a CPU, unrolling gains little and takes seconds to compile.
    source += text("#define UNROLL _Pragma(\"unroll{}\")\n", traits.isCpu ? " 1" : "");
    return source + kernelText;
}

struct Kernels : support::PlanCache<Shape, Kernel> {
    explicit Kernels(afp_device*) {}
};

}  // namespace

void convolve(afp_device* device, const afp_convolution* request) {
    OpenDevice& gpu = OpenDevice::from(device);
    const Shape shape = shapeFor(*request, gpu.traits());
    const int64_t* output = request->output_extent;
    const int64_t tilesX = ceilDivide(output[0], shape.tileX());
    const int64_t tilesY = ceilDivide(output[1], shape.tileY());
    const int64_t groups = tilesX * tilesY * output[2] * request->batches;
    if (groups > INT_MAX) {
        support::decline("the convolution has more tiles than one launch can hold");
    }
    const auto kernel = support::perDevice<Kernels>(device).get(shape, kernelsToKeep, [&] {
        return gpu.engine().kernel(sourceOf(shape, gpu.traits()), "convolve");
    });
    if (kernel->maxGroupSize() < shape.threads()) {
        support::decline("the device has too few registers for this convolution");
    }

    Sizes sizes{.signalOffset = request->signal.offset,
                .filterOffset = request->filter.offset,
                .outputOffset = request->output.offset,
                .signalStride = request->signal_batch_stride,
                .filterStride = request->filter_batch_stride,
                .outputStride = request->output_batch_stride,
                .tilesX = static_cast<uint32_t>(tilesX),
                .tilesY = static_cast<uint32_t>(tilesY)};
    for (int dim = 0; dim < 3; ++dim) {
        sizes.signal[dim] = request->signal_extent[dim];
        sizes.filter[dim] = request->filter_extent[dim];
        sizes.output[dim] = output[dim];
        sizes.first[dim] = request->shift[dim] - (request->filter_extent[dim] - 1);
    }
    const Argument arguments[] = {memoryArgument(request->signal.memory),
                                  memoryArgument(request->filter.memory),
                                  memoryArgument(request->output.memory), valueArgument(sizes)};
    kernel->launch(lineOfGroups(gpu.traits(), groups, static_cast<int>(shape.threads())),
                   arguments);
}

}  // namespace anyfire::gpu
