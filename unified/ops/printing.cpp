#include "ops/printing.hpp"

#include <cstring>
#include <vector>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {
namespace {

template <class T>
T load(const std::byte* place) {
    T value;
    std::memcpy(&value, place, sizeof(T));
    return value;
}

std::string numberText(const std::byte* place, Type type, int precision) {
    switch (type) {
        case f32: return text("{:.{}f}", load<float>(place), precision);
        case f64: return text("{:.{}f}", load<double>(place), precision);
        case b8:
        case s8: return std::to_string(load<int8_t>(place));
        case u8: return std::to_string(load<uint8_t>(place));
        case s16: return std::to_string(load<int16_t>(place));
        case u16: return std::to_string(load<uint16_t>(place));
        case s32: return std::to_string(load<int32_t>(place));
        case u32: return std::to_string(load<uint32_t>(place));
        case s64: return std::to_string(load<int64_t>(place));
        case u64: return std::to_string(load<uint64_t>(place));
        default: {
            const Type part = partType(type);
            return text("({},{})", numberText(place, part, precision),
                        numberText(place + sizeOf(part), part, precision));
        }
    }
}

std::string shapeLine(const Dims& dims) {
    return text("[{} {} {} {}]\n", dims[0], dims[1], dims[2], dims[3]);
}

/// The array's elements on the host, walked line by line.
class Table {
  public:
    Table(const Array& array, PrintFormat format)
        : type_(array.type()),
          dims_(array.dims()),
          strides_(dims_.denseStrides()),
          precision_(format.precision),
          bytes_(dims_.elements() * sizeOf(type_)) {
        download(array, bytes_.data());
        if (format.byRows) {
            std::swap(dims_[0], dims_[1]);
            std::swap(strides_[0], strides_[1]);
        }
    }

    void appendTo(std::string& out) const { appendBlock(out, dims_.rank() - 1, 0); }

  private:
    void appendBlock(std::string& out, int dim, int64_t first) const {
        constexpr int roomBesideDecimals = 6;
        for (int64_t index = 0; index < dims_[dim]; ++index) {
            const int64_t element = first + index * strides_[dim];
            if (dim > 0) {
                appendBlock(out, dim - 1, element);
            } else {
                out +=
                    text("{:>{}} ", numberText(&bytes_[element * sizeOf(type_)], type_, precision_),
                         precision_ + roomBesideDecimals);
            }
        }
        out += '\n';
    }

    Type type_;
    Dims dims_;
    Strides strides_;
    int precision_;
    std::vector<std::byte> bytes_;
};

std::string_view formatName(af_storage format) {
    switch (format) {
        case AF_STORAGE_CSR: return "AF_STORAGE_CSR";
        case AF_STORAGE_CSC: return "AF_STORAGE_CSC";
        case AF_STORAGE_COO: return "AF_STORAGE_COO";
        default: return "AF_STORAGE_DENSE";
    }
}

}  // namespace

std::string toText(std::string_view label, const Array& array, PrintFormat format) {
    std::string out = text("{}\n{}", label, shapeLine(array.dims()));
    if (array.isEmpty()) {
        return out + "<empty>\n";
    }
    Table(array.type() == f16 ? cast(array, f32) : array, format).appendTo(out);
    return out;
}

std::string toText(std::string_view label, const SparseMatrix& matrix, PrintFormat format) {
    return text("{}\nStorage Format : {}\n{}", label, formatName(matrix.format),
                shapeLine(matrix.dims)) +
           toText(text("{}: Values", label), matrix.values, format) +
           toText(text("{}: RowIdx", label), matrix.rows, format) +
           toText(text("{}: ColIdx", label), matrix.columns, format);
}

}  // namespace anyfire::ops
