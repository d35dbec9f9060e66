/* Printing, array files, and facts about the library. */
#ifndef AF_UTIL_H
#define AF_UTIL_H

#include <af/defines.h>

AF_BEGIN_C

AFAPI af_err af_print_array(af_array arr);
AFAPI af_err af_print_array_gen(const char* label, af_array arr, int precision);
/* Free the text with af_free_host. Without `transpose`, each printed line is a column. */
AFAPI af_err af_array_to_string(char** text, const char* label, af_array arr, int precision,
                                bool transpose);

/* A file holds a list of arrays, each under a key. `*index` is the array's place in the list. */
AFAPI af_err af_save_array(int* index, const char* key, af_array arr, const char* filename,
                           bool append);
AFAPI af_err af_read_array_index(af_array* out, const char* filename, unsigned index);
AFAPI af_err af_read_array_key(af_array* out, const char* filename, const char* key);
/* `*index` is -1 if no array has the key. */
AFAPI af_err af_read_array_key_check(int* index, const char* filename, const char* key);

/* The version of the ArrayFire interface that the library provides. */
AFAPI af_err af_get_version(int* major, int* minor, int* patch);
AFAPI const char* af_get_revision(void);
AFAPI af_err af_get_size_of(size_t* bytes, af_dtype type);
AFAPI af_err af_set_enable_stacktrace(int is_enabled);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI void print(const char* label, const array& arr);
AFAPI void print(const char* label, const array& arr, int precision);
/* Free the text with freeHost. */
AFAPI const char* toString(const char* label, const array& arr, int precision = 4,
                           bool transpose = true);
AFAPI void toString(char** text, const char* label, const array& arr, int precision = 4,
                    bool transpose = true);

AFAPI int saveArray(const char* key, const array& arr, const char* filename, bool append = false);
AFAPI array readArray(const char* filename, unsigned index);
AFAPI array readArray(const char* filename, const char* key);
AFAPI int readArrayCheck(const char* filename, const char* key);

AFAPI size_t getSizeOf(dtype type);

}  // namespace af

/* af_print(x) and af_print(x, precision) print an expression under its own source text. */
#define af_print(...) AF_PRINT_LABELLED(__VA_ARGS__, 4, unused);
#define AF_PRINT_LABELLED(expression, precision, ...) af::print(#expression, expression, precision)

#endif

#endif
