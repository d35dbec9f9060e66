// Arrays to text, and to and from files.
#include <af/util.h>

#include <iostream>

#include "api/handles.hpp"
#include "ops/file/reader.hpp"
#include "ops/file/writer.hpp"
#include "ops/primitives/primitives.hpp"
#include "ops/printing.hpp"

using namespace anyfire;
using namespace anyfire::api;
using ops::file::Reader;
using ops::file::Record;

namespace {

std::string textOf(const char* label, af_array arr, ops::PrintFormat format) {
    // Enough for every digit of the smallest f64.
    constexpr int maxPrecision = 1074;
    requireNotNull("label", label);
    requireInRange("precision", format.precision, 0, maxPrecision);
    if (describe(arr, "arr").isSparse) {
        return ops::toText(label, borrowSparse(arr, "arr"), format);
    }
    return ops::toText(label, borrowInPlace(arr, "arr"), format);
}

/// Through std::cout, which programs redirect.
void print(const std::string& lines) { std::cout << lines << std::flush; }

Reader openArrays(const char* filename) {
    requireNotNull("filename", filename);
    return Reader(filename);
}

int indexOf(Reader& file, const char* key) {
    requireNotNull("key", key);
    return file.indexOf(key);
}

ops::Array load(Reader& file, int index) {
    const Record& record = file.at(index);
    // First, so that an array too large for the device is refused before it is read.
    ops::Array array = ops::allocate(record.dims, record.type);
    if (!array.isEmpty()) {
        const auto data = std::make_unique_for_overwrite<char[]>(record.bytes());
        file.readData(record, data.get());
        const runtime::Device& device = array.device();
        device.check(device.plugin().copy_to_device(
            device.handle(), array.storage().buffer->memory(), 0, data.get(), record.bytes()));
    }
    return array;
}

}  // namespace

af_err af_print_array(af_array arr) {
    return guard(__func__, [&] {
        const bool sparse = describe(arr, "arr").isSparse;
        print(textOf(sparse ? "No Name Sparse Array" : "No Name Array", arr, {}));
    });
}

af_err af_print_array_gen(const char* label, af_array arr, int precision) {
    return guard(__func__, [&] { print(textOf(label, arr, {precision})); });
}

af_err af_array_to_string(char** text, const char* label, af_array arr, int precision,
                          bool transpose) {
    return guard(__func__, [&] {
        requireNotNull("text", text);
        *text = hostString(textOf(label, arr, {precision, transpose}));
    });
}

af_err af_save_array(int* index, const char* key, af_array arr, const char* filename, bool append) {
    return guard(__func__, [&] {
        requireNotNull("index", index);
        requireNotNull("key", key);
        requireNotNull("filename", filename);
        const ops::Array array = borrowInPlace(arr, "arr");
        const Record record{key, array.type(), array.dims()};
        const auto bytes = static_cast<size_t>(record.bytes());
        const auto data = std::make_unique_for_overwrite<char[]>(bytes);
        ops::download(array, data.get());
        *index = ops::file::save(filename, record, {data.get(), bytes}, append);
    });
}

af_err af_read_array_index(af_array* out, const char* filename, unsigned index) {
    return guard(__func__, [&] {
        Reader file = openArrays(filename);
        if (index >= static_cast<unsigned>(file.count())) {
            badArgument(AF_ERR_ARG, "index", index,
                        text("less than the file's {} arrays", file.count()));
        }
        give(out, load(file, static_cast<int>(index)));
    });
}

af_err af_read_array_key(af_array* out, const char* filename, const char* key) {
    return guard(__func__, [&] {
        Reader file = openArrays(filename);
        const int index = indexOf(file, key);
        if (index < 0) {
            badArgument(AF_ERR_INVALID_ARRAY, "key", text("'{}'", system::printable(key)),
                        text("one that is in '{}'", system::printable(filename)));
        }
        give(out, load(file, index));
    });
}

af_err af_read_array_key_check(int* index, const char* filename, const char* key) {
    return guard(__func__, [&] {
        Reader file = openArrays(filename);
        giveValue(index, "index", indexOf(file, key));
    });
}

af_err af_get_size_of(size_t* bytes, af_dtype type) {
    return guard(__func__, [&] {
        requireValid(type);
        giveValue(bytes, "bytes", sizeOf(type));
    });
}
