#include <af/util.h>

#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {

void print(const char* label, const array& arr, int precision) {
    call(af_print_array_gen, label, arr, precision);
}

void print(const char* label, const array& arr) { print(label, arr, 4); }

void toString(char** text, const char* label, const array& arr, int precision, bool transpose) {
    call(af_array_to_string, text, label, arr, precision, transpose);
}

const char* toString(const char* label, const array& arr, int precision, bool transpose) {
    return ask(af_array_to_string, label, arr, precision, transpose);
}

int saveArray(const char* key, const array& arr, const char* filename, bool append) {
    return ask(af_save_array, key, arr, filename, append);
}

array readArray(const char* filename, unsigned index) {
    return make(af_read_array_index, filename, index);
}

array readArray(const char* filename, const char* key) {
    return make(af_read_array_key, filename, key);
}

int readArrayCheck(const char* filename, const char* key) {
    return ask(af_read_array_key_check, filename, key);
}

size_t getSizeOf(dtype type) { return ask(af_get_size_of, type); }

}  // namespace af
