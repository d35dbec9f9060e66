/* The host type of f16 elements. */
#ifndef AF_HALF_H
#define AF_HALF_H

/* IEEE 754 binary16. It only stores the bits: convert with af_cast or your own half type. */
__extension__ typedef struct af_half {
    union {
        unsigned short data_ : 16;
        struct {
            unsigned short fraction : 10;
            unsigned short exponent : 5;
            unsigned short sign : 1;
        };
    };
} af_half;

#ifdef __cplusplus
namespace af {
using half = af_half;
}
#else
typedef af_half half;
#endif

#endif
