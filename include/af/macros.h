/* Macros for debugging with printf. */
#ifndef AF_MACROS_H
#define AF_MACROS_H

#include <af/device.h>
#include <stdio.h>

/* Prints one formatted line, led by the caller's place. It needs no semicolon after it. */
#ifndef AF_MSG
#define AF_MSG(...)                            \
    {                                          \
        printf("%s:%d: ", __FILE__, __LINE__); \
        printf(__VA_ARGS__);                   \
        putchar('\n');                         \
    }
#endif

/* Prints the active device's memory use, under a label and the caller's place. */
#define AF_MEM_INFO(label)                                                                      \
    do {                                                                                        \
        size_t af_held_[2], af_used_[2];                                                        \
        const af_err af_code_ =                                                                 \
            af_device_mem_info(af_held_, af_held_ + 1, af_used_, af_used_ + 1);                 \
        if (af_code_ != AF_SUCCESS) {                                                           \
            fprintf(stderr, "%s:%d: %s: error %d\n", __FILE__, __LINE__, label, (int)af_code_); \
            break;                                                                              \
        }                                                                                       \
        printf("%s:%d: %s: %zu bytes held in %zu buffers, %zu in use in %zu\n", __FILE__,       \
               __LINE__, label, af_held_[0], af_held_[1], af_used_[0], af_used_[1]);            \
    } while (0)

#endif
