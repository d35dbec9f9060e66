// Direct convolution. Each task copies the patch that its tile of the output reads, zeros and all,
// so that the vector loop meets no edge.
#include <algorithm>
#include <memory>

#include "cpu/math/routines.hpp"
#include "cpu/simd/window_sums.hpp"
#include "cpu/workers.hpp"

namespace anyfire::cpu {
namespace {

using support::addressOf;

/// A tile's patch stays in the second-level cache, and the lines that one row reads in the first.
constexpr int64_t tileElements = 16384;
constexpr int64_t widestImageTile = 512;

int64_t blocksOf(int64_t length, int64_t block) { return (length + block - 1) / block; }

template <class T>
class Convolution {
  public:
    explicit Convolution(const afp_convolution& request)
        : request_(request),
          width_(std::min(request.output_extent[0],
                          request.filter_extent[1] > 1 ? widestImageTile : tileElements)),
          height_(std::min(request.output_extent[1], tileElements / width_)),
          patchWidth_(width_ + request.filter_extent[0] - 1),
          patchHeight_(height_ + request.filter_extent[1] - 1) {}

    void run() const {
        const int64_t* filter = request_.filter_extent;
        const double perElement = 0.5 + 0.05 * filter[0] * filter[1] * filter[2];
        const int64_t tiles = across() * down() * request_.output_extent[2] * request_.batches;
        Tasks(tiles, perElement * width_ * height_ * tiles).run([&](Tasks::Share& share) {
            const int64_t size = patchWidth_ * patchHeight_ * filter[2];
            const auto patch = std::make_unique<T[]>(size + windowSumsSlack);
            while (share.next()) {
                for (int64_t tile = share.first; tile < share.end; ++tile) {
                    runTile(tile, patch.get());
                }
            }
        });
    }

  private:
    int64_t across() const { return blocksOf(request_.output_extent[0], width_); }
    int64_t down() const { return blocksOf(request_.output_extent[1], height_); }

    T* batchOf(const afp_pointer& pointer, int64_t offset) const {
        return static_cast<T*>(addressOf(pointer, request_.type)) + offset;
    }

    /// The first of the signal's coordinates that output coordinate `at` reads.
    int64_t firstRead(int dim, int64_t at) const {
        return at + request_.shift[dim] - (request_.filter_extent[dim] - 1);
    }

    void copyLine(T* line, const T* signal, int64_t x, int64_t y, int64_t z) const {
        const int64_t* extent = request_.signal_extent;
        const bool isInside = y >= 0 && y < extent[1] && z >= 0 && z < extent[2];
        const int64_t begin = std::clamp<int64_t>(-x, 0, patchWidth_);
        const int64_t end = isInside ? std::clamp(extent[0] - x, begin, patchWidth_) : begin;
        std::fill(line, line + begin, T{});
        if (begin < end) {
            std::copy_n(signal + ((z * extent[1] + y) * extent[0] + x + begin), end - begin,
                        line + begin);
        }
        std::fill(line + end, line + patchWidth_, T{});
    }

    void runTile(int64_t tile, T* patch) const {
        const int64_t* output = request_.output_extent;
        const int64_t* filter = request_.filter_extent;
        const int64_t x = tile % across() * width_;
        const int64_t y = tile / across() % down() * height_;
        const int64_t plane = tile / across() / down();
        const int64_t z = plane % output[2];
        const int64_t batch = plane / output[2];
        const int64_t lines = std::min(height_, output[1] - y);

        const T* signal = batchOf(request_.signal, batch * request_.signal_batch_stride);
        for (int64_t layer = 0; layer < filter[2]; ++layer) {
            for (int64_t line = 0; line < lines + filter[1] - 1; ++line) {
                copyLine(patch + (layer * patchHeight_ + line) * patchWidth_, signal,
                         firstRead(0, x), firstRead(1, y) + line, firstRead(2, z) + layer);
            }
        }

        const Window window{batchOf(request_.filter, batch * request_.filter_batch_stride),
                            {filter[0], filter[1], filter[2]},
                            patchWidth_,
                            patchWidth_ * patchHeight_};
        T* target = batchOf(request_.output, batch * request_.output_batch_stride) +
                    (z * output[1] + y) * output[0] + x;
        const WindowSums sums = windowSums(request_.type);
        for (int64_t line = 0; line < lines; ++line) {
            sums(target + line * output[0], patch + line * patchWidth_, window,
                 std::min(width_, output[0] - x));
        }
    }

    const afp_convolution& request_;
    int64_t width_;
    int64_t height_;
    int64_t patchWidth_;
    int64_t patchHeight_;
};

}  // namespace

void convolve(afp_device*, const afp_convolution* request) {
    if (request->type == AFP_F64) {
        Convolution<double>(*request).run();
    } else {
        Convolution<float>(*request).run();
    }
}

}  // namespace anyfire::cpu
