// What the plugins' afp_math tables share.
#pragma once

#include <anyfire/plugin/math.h>

#include <array>
#include <cmath>
#include <cstring>
#include <string_view>

#include "support/failure.hpp"
#include "support/library.hpp"

namespace anyfire::support {

/// A table slot made of a function that throws.
template <auto function, class... Arguments>
afp_result slot(Arguments... arguments) {
    return guarded([&] { function(arguments...); });
}

/// Tells the front to find another way. Nothing may have been changed.
[[noreturn]] inline void decline(const char* reason) { throw Failure(AFP_UNSUPPORTED, reason); }

constexpr bool isComplex(afp_type type) { return type == AFP_C32 || type == AFP_C64; }
constexpr bool isDouble(afp_type type) { return type == AFP_F64 || type == AFP_C64; }

constexpr afp_type partType(afp_type type) { return isDouble(type) ? AFP_F64 : AFP_F32; }

/// Where memory is an address, as on the CPU and in CUDA.
inline void* addressOf(const afp_pointer& pointer, afp_type type) {
    return static_cast<char*>(pointer.memory) +
           pointer.offset * static_cast<int64_t>(afp_size_of(type));
}

inline void* addressOf(const afp_matrix& matrix) { return addressOf(matrix.data, matrix.type); }

/// A host number for a library that takes it by address: in double precision for f64 and c64, and
/// otherwise in single.
class Scalar {
  public:
    Scalar(afp_type type, double real, double imag = 0)
        : isDouble_(isDouble(type)),
          singles_{static_cast<float>(real), static_cast<float>(imag)},
          doubles_{real, imag} {}

    const void* get() const { return isDouble_ ? static_cast<const void*>(doubles_) : singles_; }

  private:
    bool isDouble_;
    alignas(8) float singles_[2];
    alignas(16) double doubles_[2];
};

/// Whether the host number at `value`, or its real part, is NaN.
inline bool isNanAt(const void* value, afp_type type) {
    const auto isNanAs = [value](auto number) {
        std::memcpy(&number, value, sizeof number);
        return std::isnan(number);
    };
    return isDouble(type) ? isNanAs(0.0) : isNanAs(0.0F);
}

inline void* diagonalAt(const afp_matrix& matrix, int64_t row) {
    return addressOf({matrix.data.memory, matrix.data.offset + row * (matrix.rows + 1)},
                     matrix.type);
}

/// One routine in its f32, c32, f64 and c64 forms, which take all numbers by address and so share a
/// signature.
template <class Function>
class ForEachType {
  public:
    /// A form's name is the prefix, its letter, and the stem; `complexStem` is for the few that are
    /// named differently.
    ForEachType(const Library& library, std::string_view prefix, std::string_view letters,
                std::string_view stem, std::string_view complexStem = {}) {
        for (const afp_type type : {AFP_F32, AFP_C32, AFP_F64, AFP_C64}) {
            std::string name(prefix);
            name += letters[type];
            name += isComplex(type) && !complexStem.empty() ? complexStem : stem;
            forms_[type] = library.need<Function>(name.c_str());
        }
    }

    Function operator[](afp_type type) const { return forms_.at(type); }

  private:
    std::array<Function, 4> forms_{};
};

/// All of a transform's request that its plan depends on.
struct FftShape {
    explicit FftShape(const afp_fft& request);
    bool operator==(const FftShape&) const = default;

    afp_type inputType() const { return kind == AFP_FFT_FROM_REAL ? partType(type) : type; }
    afp_type outputType() const { return kind == AFP_FFT_TO_REAL ? partType(type) : type; }
    bool isInverse() const { return kind == AFP_FFT_INVERSE || kind == AFP_FFT_TO_REAL; }
    bool isReal() const { return kind == AFP_FFT_FROM_REAL || kind == AFP_FFT_TO_REAL; }

    /// A half spectrum has fewer than length[0].
    int64_t inputRows() const { return kind == AFP_FFT_TO_REAL ? length[0] / 2 + 1 : length[0]; }
    int64_t outputRows() const { return kind == AFP_FFT_FROM_REAL ? length[0] / 2 + 1 : length[0]; }
    /// In one transform.
    int64_t columns() const { return length[1] * length[2]; }
    bool hasDenseInput() const {
        return inputStride == 1 && inputDistance == inputRows() * columns();
    }

    afp_type type;
    afp_fft_kind kind;
    int rank;
    std::array<int64_t, 3> length;
    int64_t batches;
    int64_t inputStride;
    int64_t inputDistance;
};

inline FftShape::FftShape(const afp_fft& request)
    : type(request.type),
      kind(request.kind),
      rank(request.rank),
      length{request.length[0], request.length[1], request.length[2]},
      batches(request.batches),
      inputStride(request.input_stride),
      inputDistance(request.input_distance) {}

}  // namespace anyfire::support
